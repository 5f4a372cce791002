"""A check stands in for the words of a stem, never for the formulas that the stem prints."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import sympy  # type: ignore[import-untyped]

from services.maths.notation.tree import STATEMENTS, Node
from services.maths.problems import Undecided, Undefined
from services.maths.science.formulas import plain_chemistry
from services.maths.science.reactions import Balanced
from services.maths.senior.evaluating import Evaluator
from services.maths.senior.judging import holds_in
from services.maths.senior.results import SeniorResult
from services.maths.senior.scene import is_definition_of_function
from services.maths.senior.skeleton import printed_trees
from services.maths.senior.values import as_number, is_zero
from services.maths.senior.worlds import World
from services.maths.tasks import Task
from services.maths.verifying.computing import Several, compute
from services.maths.verifying.grounding import says_outright
from services.maths.verifying.results import Range, Result, Solutions
from services.maths.verifying.stems import printed_formulas

_SOLVE = re.compile("解[^,，。$]{0,12}(?:方程|不等式)")
_WORK_OUT = re.compile("计算|化简|展开|因式")


class Disagrees(Undecided):
    zh = "所列算式与题干里印的式子不一致"


def require_agreement(task: Task, result: Result, stem: str) -> None:
    for one in result.results if isinstance(result, Several) else [result]:
        if isinstance(one, SeniorResult):
            _require_statements(one, stem)
        elif isinstance(one, Balanced):
            _require_substances(one, stem)
    formulas = [formula for formula in printed_formulas(stem) if not says_outright(formula)]
    # The junior grammar reads no e or i.
    formulas += [
        tree for tree in printed_trees(stem) if tree.names() & {"e", "i"} and not says_outright(tree)
    ]
    relations = [formula for formula in formulas if formula.kind == "relation" and formula.names()]
    if isinstance(result, Solutions | Range):
        _require_relations(task, result, relations, is_the_task=bool(_SOLVE.search(stem)))
    elif relations and _SOLVE.search(stem) and not _solves_as_printed(task, relations):
        raise Disagrees("the stem prints something to solve, and the check does not solve it")
    elif len(formulas) == 1 and not relations and formulas[0].args and _WORK_OUT.search(stem):
        _require_part(task, formulas[0])


def _require_substances(result: Balanced, stem: str) -> None:
    printed = re.sub(r"[\s{}$]", "", plain_chemistry(stem))
    if re.search("[A-Z].*(?:[=→]|arrow).*[A-Z]", printed) and any(
        one.body not in printed for one in result.reaction.species
    ):
        raise Disagrees("the check has a substance that the stem's equation lacks")


def _require_statements(result: SeniorResult, stem: str) -> None:
    """What the stem states about the check's own letters must not be false in it."""
    given = re.split("则|那么|求", stem)[0]
    for statement in filter(Node.is_statement, printed_trees(given)):
        for world in result.worlds:
            if _is_refuted(statement, world):
                raise Disagrees(
                    "the check contradicts a formula that the stem prints. Copy the stem's formulas into "
                    "`assume`, and give other unknowns letters that the stem does not use"
                )


def _is_refuted(statement: Node, world: World) -> bool:
    # A formula in y, or x=2, is a curve, which no one point need satisfy.
    is_curve = "y" in statement.names() or ("x" in statement.names() and says_outright(statement))
    try:
        if not is_definition_of_function(statement):
            return not is_curve and not holds_in(world, statement)
        inner, _ = world.evaluator().inner(statement.args[0].args[0].text)
        gap = inner.real(statement.args[0]) - inner.real(statement.args[1])
        return len(gap.free_symbols) <= 1 and not is_zero(gap)
    except Undefined:
        return True
    except Undecided:
        return False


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


def _solves_as_printed(task: Task, printed: list[Node]) -> bool:
    """Whether a senior check holds each printed relation, typed in any way."""
    if task.kind not in ("roots", "find"):
        return False
    own = [n for tree in (*task.formulas, *task.assumptions) for n in tree.walk() if n.kind == "relation"]
    held = set()
    for node in own:
        with suppress(Undecided, Undefined):
            held.add(Evaluator().claim(node))
    return all(node in own or Evaluator().claim(node) in held for node in printed)


def _require_part(task: Task, printed: Node) -> None:
    wanted = Evaluator().thing(printed)
    parts = [node for tree in (*task.formulas, *task.assumptions) for node in tree.walk()]
    for part in parts:
        with suppress(Undecided, Undefined):
            is_plain = not part.has("unit", "chemical", "reaction", *STATEMENTS)
            if is_plain and sympy.cancel(as_number(Evaluator().thing(part)) - as_number(wanted)) == 0:
                return
    raise Disagrees("the expression that the stem prints is no part of the check")


def _letters(formulas: Iterable[Node]) -> set[str]:
    return {name for formula in formulas for name in formula.names()}
