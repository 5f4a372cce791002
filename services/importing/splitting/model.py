"""What splitting a paper gives. Positions count from 1, in the paper's order."""

from dataclasses import dataclass, field

from services.bank.saving import NewQuestion
from services.core.problems import Problem


class SplitQuestion(NewQuestion):
    position: int
    # As printed; it may repeat.
    number: str
    # The title of the heading above, or empty.
    section: str
    # The headings that stand directly above that one, such as 第一部分 above 第一节.
    outer: tuple[str, ...] = ()
    # The numbers of its lines, the one that starts it first. The gaps of a passage may start at one line.
    lines: list[int] = []  # noqa: RUF012 (a pydantic field)

    @property
    def title(self) -> str:
        """Its section's, as a paper stores it."""
        return "\n".join((*self.outer, self.section))


@dataclass
class SplitPaper:
    title: str = ""
    questions: list[SplitQuestion] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
