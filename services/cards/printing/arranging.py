"""Flows a printing's questions down a card's columns and pages."""

import math
from collections.abc import Sequence
from itertools import count, groupby

from services.cards.layout import BUBBLE_HEIGHT, BUBBLE_WIDTH, Area, Box, Bubble, Layout, Page, Row
from services.cards.printing.drawing import frame, rule, words
from services.cards.printing.furniture import BODY_BOTTOM, BODY_SIDE, BODY_TOP
from services.cards.printing.needs import Need, score_values

# Width, height and columns.
SIZES = {"a4": (210, 297, 1), "a3": (420, 297, 2)}
_ACROSS, _DOWN = 7.2, 5.2  # from one bubble to the next
_GUTTER, _PADDING, _LABEL, _HEADING = 12, 3, 9, 8
_A_BLOCK = 5
_STRIP, _LINE, _SQUARE = 9, 10, 8.5
_BLANKS_A_LINE = 2
_LONGEST_HEADING = 56


class Arrangement:
    """`digits` is the length of the number that pupils bubble on each page; 0 for cards that bear names."""

    def __init__(self, needs: Sequence[Need], size: str, digits: int) -> None:
        self.layout = Layout(pages=[])
        # Each page's shapes.
        self.shapes: list[list[str]] = []
        self._size, self._digits, self._blocks = SIZES[size], digits, count()
        width, _, columns = self._size
        self._width = (width - 2 * BODY_SIDE - (columns - 1) * _GUTTER) / columns
        self._column, self._x, self._y, self._heading = -1, 0.0, BODY_BOTTOM, ""
        for self._heading, section in groupby(needs, lambda need: need.heading):
            for is_bubbled, run in groupby(section, lambda need: bool(need.letters)):
                if is_bubbled:
                    self._choices(list(run))
                else:
                    for need in run:
                        self._written(need)

    def _take(self, least: float, most: float = 0, step: float = 1) -> Box:
        """Room of at least this height, under any heading that waits; in steps, up to `most`."""
        above = _HEADING * bool(self._heading)
        while self._y + above + least > BODY_BOTTOM:
            self._next_column()
        if self._heading:
            text = self._heading[:_LONGEST_HEADING] + "…" * (len(self._heading) > _LONGEST_HEADING)
            self._draw(words(Box(self._x, self._y + 1.5, self._width, above - 2), text, 10))
        top, self._heading = self._y + above, ""
        height = least + max(min(most, BODY_BOTTOM - top) - least + 1e-6, 0) // step * step
        self._y = top + height
        return Box(self._x, top, self._width, height)

    def _next_column(self) -> None:
        width, height, columns = self._size
        self._column = (self._column + 1) % columns
        self._x, self._y = BODY_SIDE + self._column * (self._width + _GUTTER), BODY_TOP
        if not self._column:
            self.layout.pages.append(Page(width=width, height=height))
            self.shapes.append([])
            if self._digits:
                self._number_grid()

    def _draw(self, *shapes: str) -> None:
        self.shapes[-1] += shapes

    def _bubbles(self, values: Sequence[str], x: float, y: float, *, down: bool = False) -> list[Bubble]:
        places = [(x, y + at * _DOWN) if down else (x + at * _ACROSS, y) for at in range(len(values))]
        made = [
            Bubble(value=v, x=round(x, 2), y=round(y, 2)) for v, (x, y) in zip(values, places, strict=True)
        ]
        for bubble in made:
            box = Box(bubble.x, bubble.y, BUBBLE_WIDTH, BUBBLE_HEIGHT)
            self._draw(frame(box), words(box, bubble.value.replace("0.5", ".5"), 6.5, "center"))
        return made

    def _number_grid(self) -> None:
        box = Box(self._x, self._y, self._width, 12 + 10 * _DOWN)
        left, block = box.x + box.w - _PADDING - self._digits * _ACROSS, next(self._blocks)
        self._draw(frame(box, 0.35), words(Box(box.x + 4, box.y + 3, 40, 6), "学　号", 12))
        hints = ("先在方格里写出学号，再涂下面的数字。", "位数不够时，前面补 0。", "每一页都要填涂。")
        for at, hint in enumerate(hints):
            self._draw(words(Box(box.x + 4, box.y + 12 + 6 * at, left - box.x - 8, 5), hint))
        for at in range(self._digits):
            x = left + at * _ACROSS
            self._draw(frame(Box(x, box.y + 2, _ACROSS, 7), 0.2))
            bubbles = self._bubbles("0123456789", x + (_ACROSS - BUBBLE_WIDTH) / 2, box.y + 11.5, down=True)
            self.layout.pages[-1].rows.append(Row(kind="digit", number=at + 1, bubbles=bubbles, block=block))
        self._y += box.h + 1

    def _choices(self, needs: Sequence[Need]) -> None:
        """In blocks of five, side by side."""
        wide = _LABEL + _ACROSS * max(len(need.letters) for need in needs) + 4
        across = max(int((self._width - _PADDING) // wide), 1)
        for start in range(0, len(needs), across * _A_BLOCK):
            band = needs[start : start + across * _A_BLOCK]
            box = self._take(min(len(band), _A_BLOCK) * _DOWN + _PADDING + 2)
            self._draw(frame(box, 0.35))
            blocks = [next(self._blocks) for _ in range(across)]
            for at, need in enumerate(band):
                x, y = box.x + 2 + at // _A_BLOCK * wide, box.y + _PADDING + 0.6 + at % _A_BLOCK * _DOWN
                self._draw(words(Box(x, y, _LABEL - 2.5, BUBBLE_HEIGHT), str(need.number), 9, "right"))
                bubbles, block = self._bubbles(need.letters, x + _LABEL, y), blocks[at // _A_BLOCK]
                row = Row(
                    kind="choice", number=need.number, bubbles=bubbles, block=block, several=need.several
                )
                area = Area(number=need.number, box=Box(x, y - 3, wide - 1, BUBBLE_HEIGHT + 6))
                self.layout.pages[-1].rows.append(row)
                self.layout.pages[-1].areas.append(area)

    def _written(self, need: Need) -> None:
        """Lines and squares go on in the next column. Plain room stays in one piece."""
        if need.squares:
            step, left = _SQUARE, math.ceil(need.squares / self._squares_across)
        elif need.blanks or need.lines:
            step, left = _LINE, need.lines or math.ceil(len(need.blanks) / _BLANKS_A_LINE)
        else:
            step, left = max(need.height, 2 * _LINE), 1
        done, around = 0, _STRIP + _PADDING
        while left:
            box = self._take(around + min(left, 4) * step, around + left * step, step)
            rows = round((box.h - around) / step)
            self._draw(frame(box, 0.35))
            self._strip(need, box, goes_on=bool(done))
            for at in range(rows):
                self._writing_row(
                    need, Box(box.x + 4, box.y + _STRIP + at * step, box.w - 8, step), done + at
                )
            self.layout.pages[-1].areas.append(Area(number=need.number, box=box))
            done, left = done + rows, left - rows

    @property
    def _squares_across(self) -> int:
        return int((self._width - 8) // _SQUARE)

    def _writing_row(self, need: Need, box: Box, index: int) -> None:
        if need.squares:
            across = self._squares_across
            left = box.x + (box.w - across * _SQUARE) / 2
            self._draw(
                *(frame(Box(left + at * _SQUARE, box.y + 1, _SQUARE, 7.5), 0.12) for at in range(across))
            )
        elif need.lines:
            self._draw(rule(Box(box.x, box.y + box.h, box.w, 0)))
        elif need.blanks:
            wide = box.w / min(len(need.blanks), _BLANKS_A_LINE)
            for at, label in enumerate(need.blanks[index * _BLANKS_A_LINE :][:_BLANKS_A_LINE]):
                line = Box(box.x + at * wide, box.y + box.h, wide - 4, 0)
                self._draw(rule(line), words(Box(line.x, line.y - 4, 20, 3), label, 7.5))

    def _strip(self, need: Need, box: Box, *, goes_on: bool) -> None:
        values = [] if goes_on else score_values(need.full)
        left, y = box.x + box.w - 1 - len(values) * _ACROSS, box.y + 2.5
        said = [f"{need.full:g} 分"] if need.full else []
        notes = "续" if goes_on else "，".join([*said, *["选做"] * need.elective])
        label = f"{need.number}." + f"（{notes}）" * bool(notes)
        self._draw(words(Box(box.x + 2, y, left - box.x - 14, BUBBLE_HEIGHT), label, 10))
        if values:
            self._draw(
                frame(Box(left - 11, box.y, box.x + box.w - left + 11, _STRIP - 1), 0.15),
                words(Box(left - 11, y, 9.5, BUBBLE_HEIGHT), "得分", 8, "center"),
            )
            bubbles = self._bubbles(values, left, y)
            row = Row(kind="score", number=need.number, bubbles=bubbles, block=next(self._blocks))
            self.layout.pages[-1].rows.append(row)
