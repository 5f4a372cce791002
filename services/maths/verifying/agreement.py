"""A check stands in for the words of a stem, never for the formulas that the stem prints."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Builder
from services.maths.notation.tree import Node
from services.maths.problems import Undecided, Undefined
from services.maths.verifying.checks import says_outright
from services.maths.verifying.results import Range, Result, Solutions, compute
from services.maths.verifying.stems import Task, printed_formulas

_SOLVE = re.compile("解[^,，。$]{0,12}(?:方程|不等式)")
_WORK_OUT = re.compile("计算|化简|展开|因式")


class Disagrees(Undecided):
    zh = "所列算式与题干里印的式子不一致"


def require_agreement(task: Task, result: Result, stem: str) -> None:
    formulas = [formula for formula in printed_formulas(stem) if not says_outright(formula)]
    relations = [formula for formula in formulas if formula.kind == "relation" and formula.names()]
    if isinstance(result, Solutions | Range):
        _require_relations(task, result, relations, is_the_task=bool(_SOLVE.search(stem)))
    elif relations and _SOLVE.search(stem):
        raise Disagrees("the stem prints something to solve, and the check solves nothing")
    elif len(formulas) == 1 and not relations and formulas[0].args and _WORK_OUT.search(stem):
        _require_part(task, formulas[0])


def _require_relations(
    task: Task, result: Solutions | Range, printed: list[Node], *, is_the_task: bool
) -> None:
    letters, theirs = _letters(task.formulas), _letters(printed)
    if is_the_task and len(letters) == len(theirs) == 1:
        printed = [node.bind({min(theirs): Node("name", text=min(letters))}) for node in printed]
    alike = [n for n in printed if n.names() <= letters and ("=" in n.marks) == (task.kind == "solve")]
    if not alike:
        if is_the_task and printed and not any(node.names() <= letters for node in printed):
            raise Disagrees("the check does not use the unknowns of the formula that the stem prints")
        return
    bounds = [node for node in task.formulas if says_outright(node) and "=" not in node.marks]
    try:
        expected = compute(replace(task, formulas=(*alike, *bounds)))
    except Undecided:  # the words say the rest, so the check need only satisfy them
        expected = compute(replace(task, formulas=(*alike, *task.formulas)))
    if not result.agrees(expected):
        raise Disagrees(
            f"the formula that the stem prints gives {expected.written()}, and the check does not. "
            "Copy that formula into `exprs`, and put what the words add into `assume`"
        )


def _require_part(task: Task, printed: Node) -> None:
    wanted = Builder().value(printed)
    for part in (node for formula in task.formulas for node in formula.walk()):
        with suppress(Undecided, Undefined):
            if sympy.cancel(Builder().value(part) - wanted) == 0:
                return
    raise Disagrees("the expression that the stem prints is no part of the check")


def _letters(formulas: Iterable[Node]) -> set[str]:
    return {name for formula in formulas for name in formula.names()}
