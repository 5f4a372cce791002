"""What is to be printed, the same for both formats. Only what stands here reaches the file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pydantic import Field

from services.core.problems import Problem
from services.core.schemas import Model
from services.printing.layouts import LAYOUTS, SEAL_FIELDS, LayoutName

TEXT_SIZE = 10.5
HANG = 21.0  # how far a question's text stands from its number
SQUARES_A_ROW = 20
RULED_LINE = 26.0
SCORE_ROW = 22.0
_SCORE_COLUMN = 54.0
SPARE_SQUARES = (0.1, 0.25)  # the least and the most, beyond the length that is asked for
_FILL_IN = "_" * 12
_LONGEST_ON_SEAL = 14  # characters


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
    tight: bool = False  # paper is to be saved, so a tall figure may be printed smaller
    ruled_lines: int = 0
    characters: int = 0  # the length of a composition, which gets squares
    # The stem is a picture of the whole question, in strips of a line each. A line of words may lead.
    is_picture: bool = False

    def square_rows(self, spare: float = 0) -> int:
        return sum(math.ceil(self.characters * share / SQUARES_A_ROW) for share in (1, spare))


Block = Heading | Text | Note | Question


@dataclass(frozen=True)
class Printout:
    """One hand-out. It starts on a new page and numbers its own pages."""

    title: str
    blocks: Sequence[Block]
    subtitle: str = ""
    name_line: bool = False
    code: str = ""  # of the printing, for the footer
    # The printouts of one file all have the layout of the first.
    layout: LayoutName = "a4"
    school: str = ""
    # An exam's seal line (密封线), its 注意事项, and the parts that its marker gives a score each.
    seal: bool = False
    notices: Sequence[str] = ()
    score_columns: Sequence[str] = ()
    # It starts on an odd page, so that on two-sided paper it shares no sheet with another's.
    own_sheet: bool = False

    @property
    def names(self) -> str:
        last = "日期" if LAYOUTS[self.layout].compact else "得分"
        return f"姓名：____________　　班级：____________　　{last}：________" * self.name_line

    @property
    def seal_line(self) -> str:
        known = {"学校": self.school} if len(self.school) <= _LONGEST_ON_SEAL else {}
        return "　　".join(f"{name}：{known.get(name) or _FILL_IN}" for name in SEAL_FIELDS)

    def score_table(self) -> list[list[str]]:
        empty = [""] * len(self.score_columns)
        return [["题号", *self.score_columns], ["得分", *empty], ["评卷人", *empty]]

    def score_width(self, room: float) -> float:
        return min(_SCORE_COLUMN, room / (len(self.score_columns) + 1))


class PrintWarning(Model):
    code: str = Field(description="Such as formula_unprintable, no_answer or new_printing.")
    message: str
    number: str | None = Field(None, description="The question's printed number.")
    zh: str = Field(exclude=True)

    @classmethod
    def of(cls, problem: Problem) -> Self:
        number = None if problem.position is None else str(problem.position)
        return cls(code=problem.code, message=problem.message, number=number, zh=problem.zh)


@dataclass(frozen=True)
class Printed:
    data: bytes
    pages: int | None  # Word decides a .docx's pages when it opens
    warnings: list[PrintWarning]
