"""What splitting a paper gives. Positions count from 1, in the paper's order."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Option(NamedTuple):
    label: str
    text: str


@dataclass
class SplitSection:
    """A heading. `count` and `score` (of each question) are what it states, not what was found."""

    title: str
    type: str | None = None
    count: int | None = None
    score: float | None = None
    positions: list[int] = field(default_factory=list)


@dataclass
class SplitQuestion:
    """`number` is as printed and may repeat; `section` is the title of the heading above, or empty."""

    position: int
    number: str
    type: str = "open"
    stem: str = ""
    options: list[Option] = field(default_factory=list)
    answer: str = ""
    analysis: str = ""
    passage: str = ""
    score: float | None = None
    source: str = ""
    year: int | None = None
    section: str = ""
    # The lines of the paper's text that it came from (from 1), to place a reader's warnings.
    lines: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class SplitWarning:
    """`message` is for agents, `zh` for pages; `position` is None when it concerns the whole paper."""

    position: int | None
    code: str
    message: str
    zh: str


@dataclass
class SplitPaper:
    title: str = ""
    sections: list[SplitSection] = field(default_factory=list)
    questions: list[SplitQuestion] = field(default_factory=list)
    warnings: list[SplitWarning] = field(default_factory=list)

    def position_at(self, line: int | None) -> int | None:
        """The question that a line of the paper's text went into, if any."""
        return next((question.position for question in self.questions if line in question.lines), None)
