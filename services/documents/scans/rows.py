"""From what scanned pages show to their printed lines, column by column."""

import io
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from services.documents.builder import DocumentBuilder
from services.documents.markup import BLANK
from services.documents.model import Image, Line
from services.documents.pdf.boxes import Box, Piece, bounds, levels, scale_for
from services.documents.pdf.columns import find_gutters
from services.documents.pdf.furniture import running_matter
from services.documents.pdf.paragraphs import Row, paragraphs, rows_of
from services.documents.rasters import open_raster
from services.documents.scans.model import DPI, PagesUnread, ScannedPage, Scans, Thing
from services.documents.scans.stretches import CHINESE, LAST_LETTER, NUMBERED, OPENER
from services.documents.tables import Cell, table_lines

_UNDOTTED = re.compile(r"(?:^|(?<=\t))([A-D])[,，\s]\s*(?![.．])")


@dataclass(eq=False)
class _Item(Piece):
    """Text, a figure or a table, as rich text."""

    unsure: bool = False
    is_figure: bool = False
    rows: tuple[tuple[str, ...], ...] = ()


def scanned_rows(
    numbers: Sequence[int], count: int, scans: Scans, builder: DocumentBuilder
) -> dict[int, list[Row]]:
    """`count` is that of all the file's pages."""
    if unread := [number for number in numbers if number not in scans]:
        raise PagesUnread(*unread)
    some = ", ".join(map(str, numbers)) * (len(numbers) < count)
    builder.warn(
        "ocr_text",
        f"OCR read {f'page {some}' if some else 'this'}, so any character may be wrong. Questions that may "
        "hold a formula are `unchecked`, and print as their picture. See get_question's `originals`.",
        f"{some and f'第 {some} 页的'}文字是从图片自动识别的，可能有错字，请对照原卷。"
        "可能含公式的题标为“未校对”，校对之前按原卷图片打印。",
    )
    pages = {number: _Page(number, scans[number], builder) for number in numbers}
    running = running_matter([(page.sheet, [*page.texts]) for page in pages.values()])
    for page in pages.values():
        found = [item.box for item in page.texts if item in running and len(item.text) > 3]
        top = max((box.bottom for box in found if box.y < page.sheet.y), default=0)
        bottom = min((box.top for box in found if box.y > page.sheet.y), default=page.sheet.bottom)
        # What is as far out as a header or a footer is no part of the paper either.
        running.update(
            item for item in page.texts if not (top < item.box.y < bottom or OPENER.match(item.text))
        )
        for item in filter(running.__contains__, page.texts):
            builder.set_aside(Line(item.text))
    return {number: page.rows(running) for number, page in pages.items()}


class _Page:
    def __init__(self, number: int, page: ScannedPage, builder: DocumentBuilder) -> None:
        self.number, self.page, self.builder = number, page, builder
        self.sheet, self.em = page.seen.sheet, page.seen.em
        self.texts = [_Item(t.text, t.box, t.size, t.unsure) for t in page.seen.things if t.text]

    def rows(self, running: set[Piece]) -> list[Row]:
        items = [item for item in self.texts if item not in running]
        with open_raster(self.page.jpeg) as picture:
            items += [self._figure(thing, picture) for thing in self.page.seen.things if not thing.text]
        for cells in self.page.seen.tables:
            if table := self._table(cells, items):
                items = [*(item for item in items if not table.box.holds(item.box)), table]
        gutters = find_gutters([*items], self.sheet, self.em) if items else []
        columns: dict[int, list[_Item]] = defaultdict(list)
        for item in items:
            columns[bisect(gutters, item.box.left + self.em / 2)].append(item)
        return [row for _, column in sorted(columns.items()) for row in self._column(column)]

    def _figure(self, thing: Thing, picture: Any) -> _Item:
        picture.crop([side * DPI / 72 for side in thing.box]).save(file := io.BytesIO(), "JPEG", quality=88)
        scale = scale_for(self.em)
        size = thing.box.width * scale, thing.box.height * scale
        text = self.builder.picture(Image(file.getvalue(), "image/jpeg"), size)
        return _Item(text, thing.box, self.em, thing.unsure, is_figure=True)

    def _table(self, cells: list[Box], items: list[_Item]) -> _Item | None:
        """None if it only arranges the page."""
        xs, ys = (levels([cell[side] for cell in cells], self.em / 2) for side in (0, 1))
        rows: list[list[Cell]] = [[] for _ in ys]
        for cell in sorted(cells):
            inner = cell.grown(-self.em / 4)
            column, row = bisect(xs, inner.left + self.em / 4) - 1, bisect(ys, inner.top + self.em / 4) - 1
            held = [item for item in items if cell.grown(1).holds(item.box)]
            lines = [
                replace(each, full=cell.right - _box(each).right < 1.3 * self.em)
                for each in self._column(held)
            ]
            spans = max(1, bisect(xs, inner.right) - column), max(1, bisect(ys, inner.bottom) - row)
            rows[row].append(Cell(paragraphs(lines), column, *spans))
        whole, box = table_lines(rows, bordered=True), bounds(cells).grown(2)
        if not (whole and whole[0].rows):
            return None
        unsure = any(item.unsure for item in items if box.holds(item.box))
        return _Item(whole[0].text, box, self.em, unsure, rows=whole[0].rows)

    def _column(self, items: list[_Item]) -> list[Row]:
        lines, floating = _lines(items, self.em)
        whole = [_joined(line, self.em) for line in lines]
        rows = rows_of(self.number, [*whole], self.em) if whole else []
        for row, item in zip(rows, whole, strict=True):
            row.line = replace(row.line, unsure=item.unsure, rows=item.rows)
            is_stopped = any(
                0 < f.box.left - item.box.right < 3.5 * self.em < item.box.width / 3
                and f.box.shared_height(item.box) > 0
                for f in floating
            )
            row.full = (row.full or is_stopped) and not item.rows and not item.is_figure
        for figure in sorted(floating, key=lambda figure: -figure.box.left):
            beside = [row for row in rows if not row.line.anchor and figure.box.shared_height(_box(row)) > 0]
            starts = (
                r
                for r in beside
                if NUMBERED.match(r.line.text) and _box(r).y < figure.box.y - figure.box.height / 8
            )
            anchor = next(starts, beside[0])
            # It may be a part of another question whose words stop at it, as before a system of equations.
            for row in (r for r in beside if r is not anchor and NUMBERED.match(r.line.text)):
                is_met = abs(figure.box.left - _box(row).right) < 2 * self.em
                row.line = replace(row.line, unsure=row.line.unsure or is_met)
            line = Line(figure.text, anchor="above", box=(self.number, *figure.box), unsure=figure.unsure)
            rows.insert(rows.index(anchor) + 1, Row(line))
        return rows


def _box(row: Row) -> Box:
    return Box(*row.line.box[1:]) if row.line.box else Box(0, 0, 0, 0)


def _lines(items: list[_Item], em: float) -> tuple[list[list[_Item]], list[_Item]]:
    """The printed lines from the top, and the figures that stand beside several."""
    lines: list[list[_Item]] = []
    texts = sorted(
        (item for item in items if not item.is_figure and not item.rows), key=lambda item: item.box.left
    )
    # The parts of a formula above and below a line join it, so lines are first made of words.
    for item in sorted(texts, key=lambda item: not _is_wording(item)):
        apart = {at: _distance(item, line, em) for at, line in enumerate(lines)}
        at = min(apart, key=apart.__getitem__, default=None)
        if at is None or apart[at] > (0.6 if _is_wording(item) else 1.05) * em:
            lines.append([item])
        else:
            item.unsure |= apart[at] > 0.45 * em and item.text != BLANK
            lines[at].append(item)
    floating, alone = [], list[list[_Item]]()
    for figure in sorted((item for item in items if item.is_figure), key=lambda item: item.box.left):
        beside = [
            line
            for line in lines
            if any(figure.box.top < i.box.y < figure.box.bottom for i in line if not i.is_figure)
        ]
        if holder := _line_of(figure, beside, em):
            holder.append(figure)
        elif beside:
            floating.append(figure)
        elif row := next((row for row in alone if row[-1].box.shared_height(figure.box) > 0), None):
            row.append(figure)
        else:
            alone.append([figure])
    lines += [*alone, *([item] for item in items if item.rows)]
    return sorted(lines, key=lambda line: line[0].box.y), floating


def _is_wording(item: _Item) -> bool:
    return bool(OPENER.match(item.text)) or len(item.text) > 20 or len(CHINESE.findall(item.text)) > 2


def _distance(item: _Item, line: list[_Item], em: float) -> float:
    """From the nearest part of the line, since a photo's lines may sag."""
    words = list(filter(_is_wording, line)) or line[:1]
    nearest = max(words, key=lambda other: other.box.shared_width(item.box))
    is_stacked = _is_wording(item) and nearest.box.shared_width(item.box) > 2 * em
    return abs(nearest.box.y - item.box.y) + em / 4 * is_stacked


def _line_of(figure: _Item, beside: list[list[_Item]], em: float) -> list[_Item] | None:
    """The line in which a figure is read: after its option's letter, or as a formula among words."""
    for line in sorted(beside, key=lambda line: abs(line[0].box.y - figure.box.y)):
        before = [item for item in line if -em < figure.box.left - item.box.right < 3 * em]
        if any(LAST_LETTER.search(item.text) for item in before):
            return line
        if figure.box.height < 3.2 * em and (len(beside) == 1 or before):
            figure.unsure = True
            return line
    return None


def _joined(line: Iterable[_Item], em: float) -> _Item:
    items = sorted(line, key=lambda item: item.box.left)
    text = items[0].text + "".join(_spaced(items, em))
    if _is_options(text):
        text = _UNDOTTED.sub(r"\1. ", text)  # OCR often misses a dot
    size = max(items, key=lambda item: 0 if item.is_figure else item.box.width).size
    unsure, is_figure = any(item.unsure for item in items), all(item.is_figure for item in items)
    return _Item(text, bounds(item.box for item in items), size, unsure, is_figure, items[0].rows)


def _is_options(text: str) -> bool:
    letters = "".join(re.findall(r"(?:^|\t)([A-D])[.．,，\s]", text))
    return letters in ("AB", "CD", "ABC", "ABCD") and bool(re.search(r"(?:^|\t)[A-D][.．]", text))


def _spaced(items: list[_Item], em: float) -> Iterator[str]:
    for before, item in pairwise(items):
        gap = item.box.left - before.box.right
        is_latin = before.text[-1].isascii() and item.text[0].isascii()
        is_blank = before.text.endswith(BLANK) != item.text.startswith(BLANK) and not is_latin
        is_wide = gap > 1.2 * em or (gap > em / 2 and bool(OPENER.match(item.text)))
        is_wide &= not (before.text[-1] in "(（" and item.text[0] in ")）")
        yield "\t" if is_wide else " " * (not is_blank and (is_latin or gap > em / 2))
        yield item.text
