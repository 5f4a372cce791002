"""Where an excerpt is. Plain data, which is stored in place of its picture."""

from dataclasses import dataclass
from typing import NamedTuple

from services.documents.pdf.boxes import Box

# Two offsets in a paragraph's words.
Span = tuple[int, int]


class Spot(NamedTuple):
    file: str  # its SHA-256
    # Of a PDF, from 1. 0 is the picture of a scanned page, and None a figure that fills the box.
    page: int | None
    box: Box


@dataclass(frozen=True)
class Paragraph:
    spots: tuple[Spot, ...]
    size: float = 0  # of most text on its page
    # Its skeleton's words, if some of them are not to be seen: those of others, and those not for pupils.
    words: str = ""
    foreign: tuple[Span, ...] = ()
    withheld: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Excerpt:
    paragraphs: tuple[Paragraph, ...]
    # Other lines that reach into these.
    intruders: tuple[Spot, ...] = ()
    # False if the paragraphs lack a part of what they stand for.
    is_whole: bool = True

    @property
    def files(self) -> set[str]:
        return {spot.file for paragraph in self.paragraphs for spot in paragraph.spots}
