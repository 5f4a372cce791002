"""What is printed on a page, while it is being explained."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from services.documents.pdf.boxes import Box, bounds

# As shares of the type size: the height of a fraction's bar over the baseline, and the largest script.
AXIS = 0.27
SCRIPT = 0.78

Point = tuple[float, float]
# "latex" and "fraction" are rebuilt from several marks. "ink" is not explained, so it stays a picture.
Kind = Literal["character", "latex", "fraction", "ink", "blank", "figure"]


@dataclass(frozen=True)
class Face:
    italic: bool = False
    bold: bool = False
    # The font is used only in formulas.
    maths: bool = False
    # The LaTeX command of a special alphabet, such as mathbb.
    alphabet: str = ""


@dataclass(eq=False, slots=True)
class Mark:
    """`box` is as high as its ink, and as wide as the room that it takes on the line."""

    text: str
    box: Box
    baseline: float
    size: float
    kind: Kind = "character"
    face: Face = Face()
    tags: tuple[str, ...] = ()
    # A space was typed before it.
    spaced: bool = False
    # Its scripts, once its line is known.
    raised: "tuple[Mark, ...]" = ()
    lowered: "tuple[Mark, ...]" = ()

    @property
    def span(self) -> Box:
        """Its box, at least as high as a capital letter."""
        left, top, right, bottom = self.box
        return Box(left, min(top, self.baseline - 0.72 * self.size), right, max(bottom, self.baseline))

    @property
    def extent(self) -> Box:
        """Its box and those of its scripts."""
        scripts = self.raised + self.lowered
        return self.box.union(*(script.extent for script in scripts)) if scripts else self.box

    @property
    def is_chinese(self) -> bool:
        return self.kind == "character" and "\u3400" <= self.text <= "\u9fff"

    def is_one_of(self, characters: str) -> bool:
        return self.kind == "character" and len(self.text) == 1 and self.text in characters

    def is_smaller(self, other: "Mark") -> bool:
        """By as much as a script is. A script's own script shrinks less."""
        return self.size < (SCRIPT if other.size > 8.6 else 0.84) * other.size

    def is_level(self, other: "Mark") -> bool:
        alike = not self.is_smaller(other) and not other.is_smaller(self)
        return alike and abs(self.baseline - other.baseline) < 0.12 * self.size


def centred(text: str, box: Box, size: float, kind: Kind, face: Face = Face()) -> Mark:
    """A mark that has no baseline of its own belongs to the line that runs through its middle."""
    return Mark(text, box, box.y + AXIS * size, size, kind, face)


def box_of(marks: Iterable[Mark]) -> Box:
    return bounds(mark.extent for mark in marks)


def usual_size(marks: Iterable[Mark]) -> float:
    return statistics.median_high([mark.size for mark in marks] or [10])


class Field:
    """Marks, found by where their centres are."""

    _BAND = 8

    def __init__(self, marks: Iterable[Mark] = ()) -> None:
        self._bands: dict[int, dict[Mark, None]] = defaultdict(dict)
        self.add(*marks)

    def __iter__(self) -> Iterator[Mark]:
        return iter([mark for band in self._bands.values() for mark in band])

    def __contains__(self, mark: Mark) -> bool:
        return mark in self._band(mark)

    def _band(self, mark: Mark) -> dict[Mark, None]:
        return self._bands[int(mark.box.y // self._BAND)]

    def add(self, *marks: Mark) -> None:
        for mark in marks:
            self._band(mark)[mark] = None

    def remove(self, marks: Iterable[Mark]) -> None:
        for mark in marks:
            self._band(mark).pop(mark, None)

    def replace(self, parts: Iterable[Mark], whole: Mark) -> None:
        self.remove(parts)
        self.add(whole)

    def within(self, box: Box) -> list[Mark]:
        """From the left."""
        bands = range(int(box.top // self._BAND), int(box.bottom // self._BAND) + 1)
        left, right = 2 * box.left, 2 * box.right
        found = [
            mark
            for band in bands
            for mark in self._bands.get(band, ())
            if left <= mark.box[0] + mark.box[2] <= right and box.top <= mark.box.y <= box.bottom
        ]
        return sorted(found, key=lambda mark: mark.box.left)

    def take(self, box: Box) -> list[Mark]:
        self.remove(taken := self.within(box))
        return taken


@dataclass(eq=False)
class Shape:
    """A drawn thing that is no straight rule. `edges` are its straight sides, if it has few."""

    box: Box
    edges: list[tuple[Point, Point]] = field(default_factory=list)


@dataclass
class Area:
    """A page or a table's cell. Whatever is explained is taken out of it, or put back as one mark."""

    box: Box
    marks: Field
    rules: list[Box] = field(default_factory=list)
    uprights: list[Box] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    # The size of the body text.
    em: float = 10

    def drawn(self) -> list[Box]:
        return [*self.rules, *self.uprights, *(shape.box for shape in self.shapes), *self.pictures]

    def discard(self, boxes: set[Box]) -> None:
        for drawn in (self.rules, self.uprights, self.pictures):
            drawn[:] = [box for box in drawn if box not in boxes]
        self.shapes = [shape for shape in self.shapes if shape.box not in boxes]

    def take(self, box: Box) -> "Area":
        """Everything whose centre is in the box."""

        rules, uprights, pictures = (
            list(filter(box.holds, b)) for b in (self.rules, self.uprights, self.pictures)
        )
        shapes = [shape for shape in self.shapes if box.holds(shape.box)]
        taken = Area(box, Field(self.marks.take(box)), rules, uprights, shapes, pictures, self.em)
        self.discard(set(taken.drawn()))
        return taken


@dataclass
class Content:
    """A whole page."""

    area: Area
    # Text that does not stand upright, text in white or pale grey, and text that is not drawn at all.
    turned: list[Mark] = field(default_factory=list)
    pale: list[Mark] = field(default_factory=list)
    unseen: list[Mark] = field(default_factory=list)
