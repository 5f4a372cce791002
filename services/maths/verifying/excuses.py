"""An answer that differs from the exact result, and may be right all the same."""

import re

from services.maths.algebra.exact import Builder, Expr
from services.maths.problems import Undecided
from services.maths.senior.results import Numbers
from services.maths.tasks import Task
from services.maths.verifying.answers import read_values
from services.maths.verifying.results import Result, Value

_ROUNDING = re.compile(r"精确到|保留|约|近似|估|四舍五入|取\s*\$?3\.14|≈|\\approx")
_PER_CENT = re.compile(r"(?:__|[)）少])[\s$]*\\?[%％]|百分之")


def excuse_rounding(task: Task, result: Result, answer: str, stem: str, *, by_check: bool) -> None:
    """Raises `Undecided` where the stem may have asked for a rounded answer, or where π may be 3.14."""
    asked = by_check and task.kind != "quantity" and _ROUNDING.search(stem)
    value = _one_number(result, answer)
    if value is None:
        if asked and not isinstance(result, Value):
            raise Undecided("the stem asks for a rounded answer, which only kind `quantity` checks")
        return
    near = Builder().value(read_values(answer)[0])
    has_pi = any(node.has("pi") for node in (*task.formulas, *task.assumptions)) and not value.is_Rational
    if (asked and abs(near - value) <= max(1, abs(value) / 10)) or (has_pi and abs(near / value - 1) < 0.002):
        raise Undecided("the answer may be rounded, which only kind `quantity` checks")
    if _PER_CENT.search(stem) and value in (near * 100, near / 100):
        raise Undecided("the answer and the check may differ only in counting per cent")


def _one_number(result: Result, answer: str) -> Expr | None:
    """The result, when it is one real number and the answer is a plain one."""
    if isinstance(result, Value):
        return result.value if result.value.is_number and read_values(answer)[0].is_literal() else None
    if isinstance(result, Numbers) and len(result.things) == 1 and re.fullmatch(r"-?\d+(?:\.\d+)?", answer):
        return result.things[0] if getattr(result.things[0], "is_real", False) else None
    return None
