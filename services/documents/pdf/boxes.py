"""Places on a page, in points from its top left corner as it is shown."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

OUR_TEXT_SIZE = 10.5  # as teachdesk prints


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def grown(self, by: float, down: float | None = None) -> "Box":
        down = by if down is None else down
        return Box(self.left - by, self.top - down, self.right + by, self.bottom + down)

    def inside(self, outer: "Box") -> "Box":
        return Box(*map(max, self[:2], outer[:2]), *map(min, self[2:], outer[2:]))

    def fitted(self, sheet: "Box") -> "Box":
        """On the sheet, and large enough to be drawn."""
        x, y = min(max(self.x, 1), sheet.right - 1), min(max(self.y, 1), sheet.bottom - 1)
        return self.union(Box(x, y, x, y).grown(1)).inside(sheet)

    def holds(self, other: "Box") -> bool:
        """Whether the other's centre is inside."""
        return self.left <= other.x <= self.right and self.top <= other.y <= self.bottom

    def shared_width(self, other: "Box") -> float:
        """Below zero, it is the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: "Box") -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def meets(self, other: "Box") -> bool:
        across = self.left <= other.right and other.left <= self.right
        return across and self.top <= other.bottom and other.top <= self.bottom

    def union(self, *others: "Box") -> "Box":
        lefts, tops, rights, bottoms = zip(self, *others, strict=True)
        return Box(min(lefts), min(tops), max(rights), max(bottoms))


@dataclass(eq=False)
class Piece:
    """Text that stands together on one line, or a figure."""

    text: str
    box: Box
    size: float = 0


def bounds(boxes: Iterable[Box]) -> Box:
    first, *others = boxes
    return first.union(*others)


def clusters(boxes: Iterable[Box], gap: float) -> list[tuple[Box, list[Box]]]:
    """Each cluster's bounds and members. A box joins every cluster whose bounds are within `gap` of it."""
    found: list[tuple[Box, list[Box]]] = []
    for box in boxes:
        whole, members = box, [box]
        while near := [
            cluster for reach in [whole.grown(gap)] for cluster in found if reach.meets(cluster[0])
        ]:
            found = [cluster for cluster in found if not any(cluster is other for other in near)]
            whole = whole.union(*(around for around, _ in near))
            members = [member for _, held in near for member in held] + members
        found.append((whole, members))
    return found


def levels(places: Iterable[float], apart: float) -> list[float]:
    """In order, without those that follow another by no more than `apart`: the lines of a table."""
    return [at for before, at in pairwise([-math.inf, *sorted(places)]) if at - before > apart]


def scale_for(size: float) -> float:
    """By which a part of a page whose text has this size is to be scaled, to stand beside our own text."""
    return min(max(OUR_TEXT_SIZE / size, 0.6), 1.6)
