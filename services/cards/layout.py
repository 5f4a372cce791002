"""Where everything is on a card, in millimetres from the page's top left. Printing and reading share it.

Cards that were printed must stay readable, so the constants here never change.
"""

import re
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel

BUBBLE_WIDTH, BUBBLE_HEIGHT = 5.0, 3.0
EDGE = 8.0
MARKER = 10.2
CODE, CODE_GAP = 23.1, 4.0
# The printed samples of too light a mark: as a rubber leaves it, and as a hard pencil makes it.
# What a copier or a camera does to them, it has done to the pupil's marks.
GREYS = (0.22, 0.36)
MOST_PAGES = 50
_CODE_TEXT = re.compile(r"T:([0-9A-Z]{9})(\d\d)([0-9A-Z]{3})")
_DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

Kind = Literal["choice", "score", "digit"]


class Box(NamedTuple):
    x: float
    y: float
    w: float
    h: float

    def corners(self) -> list[tuple[float, float]]:
        """Clockwise from the top left."""
        right, bottom = self.x + self.w, self.y + self.h
        return [(self.x, self.y), (right, self.y), (right, bottom), (self.x, bottom)]


class Bubble(BaseModel):
    value: str
    x: float
    y: float


class Row(BaseModel):
    """The bubbles that give one answer, one score or one digit of the pupil's number."""

    kind: Kind
    # The question's printed number, or the digit's position from 1.
    number: int
    bubbles: list[Bubble]
    # Rows that stand together and look alike have the same one.
    block: int
    several: bool = False


class Area(BaseModel):
    """What a picture of a question's answer shows. A long answer has several."""

    number: int
    box: Box


class Page(BaseModel):
    width: float
    height: float
    rows: list[Row] = []
    areas: list[Area] = []

    @property
    def markers(self) -> list[Box]:
        """Clockwise from the top left; each one's place here is its ArUco id."""
        inner = Box(EDGE, EDGE, self.width - 2 * EDGE - MARKER, self.height - 2 * EDGE - MARKER)
        return [Box(x, y, MARKER, MARKER) for x, y in inner.corners()]

    @property
    def codes(self) -> list[Box]:
        """Two, so that a thumb on one loses nothing: beside the top right and the bottom left marker."""
        inset = EDGE + MARKER + CODE_GAP
        return [
            Box(self.width - inset - CODE, EDGE, CODE, CODE),
            Box(inset, self.height - EDGE - CODE, CODE, CODE),
        ]

    @property
    def black(self) -> Box:
        """The printed sample of a good mark."""
        return self.sample(-3.5)

    @property
    def white(self) -> Box:
        """Bare paper, after the samples."""
        return self.sample(4.25)

    def sample(self, place: float) -> Box:
        """In the foot's row of wrong marks, which begins with `GREYS`."""
        return Box(self.width / 2 + 38 + 8 * place, self.height - 29.5, BUBBLE_WIDTH, BUBBLE_HEIGHT)


class Layout(BaseModel):
    pages: list[Page]


class Code(NamedTuple):
    """What a page's QR codes say."""

    # The printing's code and three more characters.
    set_id: str
    # From 1.
    page: int
    # The pupil's place in the set, from 1; 0 where pupils bubble their number.
    seat: int

    def text(self, corner: int) -> str:
        """`corner` is the code's place in `Page.codes`."""
        seat = "".join(_DIGITS[self.seat // 36**power % 36] for power in (2, 1, 0))
        return f"T:{self.set_id}{2 * (self.page - 1) + corner:02}{seat}"

    @classmethod
    def read(cls, text: str) -> tuple[Self, int] | None:
        """With its corner. None for any other QR code."""
        if not (found := _CODE_TEXT.fullmatch(text)):
            return None
        index, corner = divmod(int(found[2]), 2)
        return cls(found[1], index + 1, int(found[3], 36)), corner
