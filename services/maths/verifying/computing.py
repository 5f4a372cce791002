"""From a stem to its task, and from any task to its result."""

import re
from collections.abc import Iterator
from dataclasses import replace

from services.maths.notation.printed import split_list
from services.maths.problems import OverLimit, Undecided, Unreadable
from services.maths.science.quantities import Quantity
from services.maths.science.reactions import Balanced
from services.maths.science.stems import read_science
from services.maths.senior.counting import read_counting
from services.maths.senior.finding import compute_senior
from services.maths.senior.reading import read_senior
from services.maths.senior.results import SeniorResult
from services.maths.tasks import Task
from services.maths.verifying.results import Result, compute_junior
from services.maths.verifying.stems import read_stem

SENIOR_KINDS = ("find", "roots", "judge")
JUNIOR_KINDS = ("value", "simplify", "expand", "factor", "solve", "inequality")


class NotRead(Unreadable):
    """No wording fits the stem, as against one that fits and cannot be computed."""


def solve_stem(stem: str) -> tuple[Task, Result]:
    """By the first reading that can be computed."""
    problems: list[Undecided] = []
    for task in _readings(stem, unread := list[Undecided]()):
        try:
            return task, compute(task, stem)
        except OverLimit:
            raise
        except Undecided as error:
            problems.append(error)
    raise problems[0] if problems else NotRead(str(unread[-1]))


def _readings(stem: str, unread: list[Undecided]) -> Iterator[Task]:
    for read in (read_stem, read_science, read_counting, read_senior):
        try:
            yield read(stem)
        except Undecided as error:
            unread.append(error)


def compute(task: Task, stem: str = "") -> Result:
    if has_blanks(task):
        return Several([compute(blank, stem) for blank in blanks_of(task)])
    if task.kind == "quantity":
        return Quantity(task, stem)
    if task.kind == "balance":
        return Balanced(task.formulas[0].text)
    return compute_senior(task) if task.kind in SENIOR_KINDS else compute_junior(task)


def has_blanks(task: Task) -> bool:
    return len(task.formulas) > 1 and task.kind not in ("solve", "inequality")


def blanks_of(task: Task) -> list[Task]:
    return [replace(task, formulas=(formula,)) for formula in task.formulas]


class Several(Result):
    """One result for each blank, answered in order."""

    def __init__(self, results: list[Result]) -> None:
        if sum(isinstance(result, SeniorResult) and result.has_choices for result in results) > 1:
            raise Undecided("several blanks each have several values, which may not combine freely")
        self.results = results

    def written(self, *, decimals: bool = False) -> str:
        return "；".join(result.written(decimals=decimals) for result in self.results)

    def matches(self, answer: str) -> bool:
        return all(
            result.matches(part) for result, part in zip(self.results, self._parts(answer), strict=True)
        )

    def same(self, first: str, second: str) -> bool:
        pairs = zip(self.results, self._parts(first), self._parts(second), strict=True)
        return all(result.same(one, other) for result, one, other in pairs)

    def character(self) -> object:
        return [result.character() for result in self.results]

    def _parts(self, answer: str) -> list[str]:
        for parts in (split_list(answer, ";"), split_list(re.sub("[和与]", ",", answer))):
            if len(parts) == len(self.results):
                return parts
        raise Unreadable(f"the answer does not have {len(self.results)} parts; part them with ；")
