"""What is to be printed, the same for both formats. Only what stands here reaches the file."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from services.core.schemas import Model

# A4 with these margins, in points.
PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 595.3, 841.9, 56.7
TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN
TEXT_SIZE = 10.5
HANG = 21.0  # how far a question's text stands from its number
NAME_LINE = "姓名：____________　　班级：____________　　得分：________"


@dataclass(frozen=True)
class Heading:
    text: str  # rich text, one line
    level: int = 1


@dataclass(frozen=True)
class Text:
    """A reading passage, or with `prose` a lecture's Markdown."""

    text: str
    prose: bool = False


@dataclass(frozen=True)
class Note:
    """A shaded box, such as a reminder in the teacher's copy."""

    label: str
    text: str


@dataclass(frozen=True)
class Question:
    number: str  # printed as given, such as "12."
    stem: str
    options: Sequence[tuple[str, str]] = ()  # label and text
    notes: Sequence[Note] = ()  # answer and analysis; leave them out of a student's edition
    space: float = 0  # room for the student's answer, in points


Block = Heading | Text | Note | Question


@dataclass(frozen=True)
class Printout:
    """One hand-out. It starts on a new page and numbers its own pages."""

    title: str
    blocks: Sequence[Block]
    subtitle: str = ""
    name_line: bool = False
    code: str = ""  # of the printing, for the footer


class PrintWarning(Model):
    code: str = Field(description="Such as formula_unprintable, no_answer or new_printing.")
    message: str
    number: str | None = Field(None, description="The question's printed number.")
    zh: str = Field(exclude=True)


@dataclass(frozen=True)
class Printed:
    data: bytes
    pages: int | None  # Word decides a .docx's pages when it opens
    warnings: list[PrintWarning]
