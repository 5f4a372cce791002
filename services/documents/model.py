"""What reading a document gives. Plain data, so it can cross a process boundary."""

from dataclasses import dataclass, field
from typing import Literal

from services.core.problems import Problem
from storage.errors import AppError, InvalidInput, TooLarge

# Of a picture's width and height: left, top, right and bottom.
Shares = tuple[float, float, float, float]
# The page, from 1, then left, top, right and bottom in points.
Place = tuple[int, float, float, float, float]


@dataclass(frozen=True)
class Image:
    data: bytes
    media_type: str


class UnreadablePicture(Exception):
    def __init__(self, cause: str, zh: str) -> None:
        self.cause, self.zh = cause, zh

    def refusal(self) -> AppError:
        kind = TooLarge if "megapixels" in self.cause else InvalidInput
        return kind(f"The picture cannot be used: {self.cause}.", zh=f"图片无法使用：{self.zh}。")


@dataclass(frozen=True)
class Line:
    """A paragraph or a whole table, with what the file knew of it. A default means no or unknown."""

    # Rich text. Only a table holds line breaks.
    text: str
    # Where it starts in the document's text, from 1.
    number: int = 0
    # The automatic number that opens `text`, and the list and level that gave it.
    label: str = ""
    series: str = ""
    # The name of its paragraph style, and its level if that is a heading's.
    style: str = ""
    heading: int = 0
    # Whether all of it is bold. `text` does not mark that.
    bold: bool = False
    centred: bool = False
    # In points: the size of most of its text, and how far its first line is indented.
    size: float = 0
    indent: float = 0
    # It follows a line break inside a paragraph.
    continues: bool = False
    # The cells of a data table, as rich text.
    rows: tuple[tuple[str, ...], ...] = ()
    # It comes from a table that only arranges the page.
    in_grid: bool = False
    # A floating picture or text box: anchored in the paragraph above, or in an empty one that stood here.
    anchor: Literal["", "above", "here"] = ""
    # How far below the top of that paragraph it is shown, in points.
    drop: float = 0
    # Where it starts on a page, and its parts in later columns and pages.
    box: Place | None = None
    further: tuple[Place, ...] = ()
    # OCR read it, and was not sure, or left ink unexplained.
    unsure: bool = False


@dataclass
class Document:
    """Lines of rich text, none of them empty, with their pictures by SHA-256."""

    lines: list[Line] = field(default_factory=list)
    images: dict[str, Image] = field(default_factory=dict)
    formulas_found: int = 0
    formulas_converted: int = 0
    warnings: list[Problem] = field(default_factory=list)
    # What its pages show besides: headers, footers, watermarks.
    furniture: list[Line] = field(default_factory=list)

    @property
    def text(self) -> str:
        """Each line at its number. Where the numbers skip, as around a table, the text has empty lines."""
        rows: list[str] = []
        for line in self.lines:
            rows += [""] * (line.number - 1 - len(rows)) + line.text.split("\n")
        return "\n".join(rows)
