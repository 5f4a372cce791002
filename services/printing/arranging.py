"""Where the figures of a question stand: beside its text, or side by side under it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, groupby

from services.printing.lines import one_line
from services.printing.model import HANG, TEXT_SIZE, Question
from services.printing.plates import Plate, ends_sentence, take_plates
from services.printing.rejoining import rejoined
from services.printing.supplies import Supplies
from services.printing.widths import natural_width
from services.richtext import Node, parse

GAP = 12.0  # between two figures, and between a figure and its text
LABEL_WIDTH = 2.4 * TEXT_SIZE
_NARROWEST_TEXT = 0.46  # as a share of the column
_LINE = 1.6 * TEXT_SIZE
_SMALLEST_SCALE = 0.75
_SMALL_FIGURE = 90  # points; one this low is never made smaller
_TALLEST_BAND = 0.5  # as a share of the page, since a band is never broken
_option = lru_cache(maxsize=26)(one_line)  # those of the question in hand, which are measured many times


@dataclass
class Band:
    """A stretch of a question, as wide as the column: text, figures, or text with figures at its right."""

    blocks: list[Node] = field(default_factory=list)
    plates: list[Plate] = field(default_factory=list)
    # The options follow its blocks.
    has_options: bool = False

    @property
    def has_text(self) -> bool:
        return bool(self.blocks or self.has_options)

    @property
    def plates_width(self) -> float:
        return sum(plate.width + GAP for plate in self.plates)


def arrange(question: Question, supplies: Supplies) -> list[Band]:
    """The first band starts with a paragraph, which takes the number."""
    if question.is_picture:
        return [Band(parse(question.stem).children)]
    room = supplies.layout.text_width - HANG
    parts = take_plates(rejoined(parse(question.stem).children), supplies, room)
    if not (parts and isinstance(parts[0], Node) and parts[0].kind == "paragraph"):
        parts.insert(0, Node("paragraph"))
    bands = [*_one_a_line(parts, room), *[Band(has_options=True)] * bool(question.options)]
    # Several figures are compared with each other, and often have small print.
    may_shrink = question.tight and sum(isinstance(part, Plate) for part in parts) == 1
    at = 0
    while at < len(bands):
        if span := _beside(bands, at, question, room, supplies.layout.text_height * _TALLEST_BAND):
            band = _joined(bands[span.start : span.stop])
            bands[span.start : span.stop] = [_tightened(band, question, room) if may_shrink else band]
            at = span.start
        at += 1
    runs = groupby(bands, lambda band: bool(band.plates))
    return [band for pictured, run in runs for band in (run if pictured else [_joined(list(run))])]


def rough_height(bands: Sequence[Band], question: Question, room: float) -> float | None:
    """None if it has anything but plates and lines of words."""
    height = 0.0
    for band in bands:
        own = Band(band.blocks), Band(has_options=band.has_options)
        narrow = room - band.plates_width if band.has_text else room
        if not all(_may_narrow(part, question, narrow) for part in own):
            return None
        height += max(
            sum(_height(part, question, narrow) for part in own), 0, *(p.height for p in band.plates)
        )
    return height


def option_columns(options: Sequence[Sequence[Node]], room: float) -> int:
    """All in one row, two a row or one a row: the first that no option overflows."""
    widest = max(natural_width(Node("cell", children=list(nodes))) for nodes in options) + LABEL_WIDTH
    broken = any(node.kind == "break" for nodes in options for node in nodes)
    return next((n for n in (min(max(len(options), 2), 5), 2) if widest * n <= room and not broken), 1)


def _one_a_line(parts: list[Node | Plate], room: float) -> Iterator[Band]:
    """A band for each block, and for each row of figures."""
    row = Band()
    for part in parts:
        if row.plates and (isinstance(part, Node) or row.plates_width + part.width > room):
            yield row
            row = Band()
        if isinstance(part, Node):
            yield Band([part])
        else:
            row.plates.append(part)
    yield from [row] * bool(row.plates)


def _joined(bands: Sequence[Band]) -> Band:
    return Band(
        [block for band in bands for block in band.blocks],
        [plate for band in bands for plate in band.plates],
        any(band.has_options for band in bands),
    )


def _beside(bands: list[Band], at: int, question: Question, room: float, tallest: float) -> range | None:
    """The bands around a row of figures that save most room by standing at its left, if any do."""
    row = bands[at]
    narrow = room - row.plates_width
    if not row.plates or narrow < room * _NARROWEST_TEXT or _is_read_in_place(bands, at):
        return None
    height = max(plate.height for plate in row.plates)

    def reach(places: range) -> list[tuple[float, float]]:
        """For 0, 1, 2 … neighbours on one side: how tall they are at the figures' side, and without them."""
        heights = [(0.0, 0.0)]
        for place in places:
            if not _may_narrow(bands[place], question, narrow):
                break
            heights.append((_height(bands[place], question, narrow), _height(bands[place], question, room)))
        return list(accumulate(heights, lambda a, b: (a[0] + b[0], a[1] + b[1])))

    above, below = reach(range(at - 1, -1, -1)), reach(range(at + 1, len(bands)))
    costs = [
        # Of equal ways, the one that starts with the text above, and then the shorter.
        (round(max(height, up[0] + down[0]) - up[1] - down[1]), not before, before + after, before, after)
        for before, up in enumerate(above)
        for after, down in enumerate(below)
        if max(height, up[0] + down[0]) <= tallest
    ]
    cost, *_, before, after = min(costs, default=(height, 0, 0))
    return range(at - before, at + after + 1) if cost < height - _LINE / 2 else None


def _tightened(band: Band, question: Question, room: float) -> Band:
    """Figures that are much taller than the text beside them are printed a little smaller."""
    narrow, tallest = room - band.plates_width, max(plate.height for plate in band.plates)
    text = _height(Band(band.blocks), question, narrow)
    text += _height(Band(has_options=True), question, narrow) if band.has_options else 0
    scale = max(_SMALLEST_SCALE, max(text, _SMALL_FIGURE) / tallest)
    return replace(band, plates=[plate.scaled(scale) for plate in band.plates]) if scale < 1 else band


def _is_read_in_place(bands: list[Band], at: int) -> bool:
    """It stands inside an unfinished sentence, or more figures follow."""
    before, after = bands[at - 1], bands[at + 1 : at + 2]
    if any(band.plates for band in after):
        return True
    if not before.blocks:
        return False
    last = before.blocks[-1]
    is_open = last.kind == "paragraph" and not ends_sentence(last)
    return is_open and not bands[at].plates[0].caption and any(band.blocks for band in after)


def _may_narrow(band: Band, question: Question, narrow: float) -> bool:
    """Lines of words wrap. Tables, pictures and long formulas do not."""
    if band.plates or any(block.kind != "paragraph" for block in band.blocks):
        return False
    lines = _options(question) if band.has_options else [block.children for block in band.blocks]
    leaves = [leaf for nodes in lines for node in nodes for leaf in node.walk()]
    if any(leaf.kind == "picture" and (not leaf.size or leaf.size[1] > 2 * _LINE) for leaf in leaves):
        return False
    return all(
        natural_width(leaf) + LABEL_WIDTH <= narrow for leaf in leaves if leaf.kind in ("math", "picture")
    )


def _height(band: Band, question: Question, room: float) -> float:
    if not band.has_options:
        return sum(_lines(block, room) for block in band.blocks) * _LINE
    options = _options(question)
    if (columns := option_columns(options, room)) > 1:
        return math.ceil(len(options) / columns) * _LINE
    return sum(_lines(Node("cell", children=nodes), room - LABEL_WIDTH) for nodes in options) * _LINE


def _lines(node: Node, room: float) -> int:
    return max(math.ceil(natural_width(node) / room), 1)


def _options(question: Question) -> list[list[Node]]:
    return [_option(text) for _, text in question.options]
