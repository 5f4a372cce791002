"""What reading one scanned page gives. Plain data, which is stored, so that no page is read twice."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from services.documents.pdf.boxes import Box

# What a page's picture is taken to have, whatever the size of the sheet was.
DPI = 200


class Letter(NamedTuple):
    text: str
    middle: float
    # Those of its line.
    top: float
    bottom: float
    confidence: float = 1
    spaced: bool = False  # a space stands before it

    @property
    def level(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> Box:
        return Box(self.middle, self.level, self.middle, self.level)


@dataclass(frozen=True)
class Thing:
    """A stretch of rich text, or without text a figure."""

    box: Box
    text: str = ""
    size: float = 0
    # OCR was not sure of it, or it has ink that its text does not explain.
    unsure: bool = False


@dataclass(frozen=True)
class Sighting:
    """What a straightened page shows, in points."""

    sheet: Box
    em: float
    things: list[Thing]
    # The cells of each ruled table.
    tables: list[list[Box]]
    letters: list[Letter]


@dataclass(frozen=True)
class ScannedPage:
    jpeg: bytes
    seen: Sighting


# The pages of a file that have been read, by their numbers.
Scans = Mapping[int, ScannedPage]


class PagesUnread(Exception):
    """Raised with the numbers of the pages that OCR must read first."""
