"""Reading a supplied check, and telling whether it is a model of the stem at all."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction

from services.maths.algebra.forms import is_worked_out
from services.maths.notation.parser import parse
from services.maths.notation.senior import NUMBER_SETS, SIGNATURES, parse_senior, typed_sets
from services.maths.notation.tree import Node
from services.maths.problems import Undecided
from services.maths.schemas import Check
from services.maths.science.quantities import read_assumption, read_quantity, require_stem_units
from services.maths.tasks import Task
from services.maths.verifying.computing import JUNIOR_KINDS, compute
from services.maths.verifying.results import Result
from services.maths.verifying.stems import is_assignment

_FORMS = ("simplify", "expand", "factor")
_SENIOR = re.compile(rf"^\s*[fgh]\([xt]\)\s*=|(?<![A-Za-z])(?:{'|'.join(SIGNATURES)})\(")


class Ungrounded(Undecided):
    zh = "所列算式只是重复答案，或用了题干里没有的数"


def solve_check(check: Check, stem: str, declared: Collection[str] = ()) -> tuple[Task, Result]:
    """The junior grammar comes first, since it knows most about the form of an answer."""
    names = [*check.vars, *declared]
    if check.kind == "balance":
        task = Task(check.kind, tuple(Node("reaction", text=text) for text in check.exprs))
    elif check.kind == "quantity":
        formulas = tuple(read_quantity(text, names) for text in check.exprs)
        task = Task(check.kind, formulas, (), tuple(read_assumption(text, names) for text in check.assume))
    else:
        try:
            if junior := junior_task(check, names):
                return junior, compute(junior, stem)
        except Undecided:
            if check.kind in _FORMS:
                raise
        task = _senior_task(check, names)
    return task, compute(task, stem)


def junior_task(check: Check, names: Collection[str]) -> Task | None:
    """None unless its letters are plain unknowns, and not constants, functions or sets."""
    texts = [*check.exprs, *check.assume]
    if check.kind not in JUNIOR_KINDS or any(
        _SENIOR.search(text) or typed_sets(text) != text for text in texts
    ):
        return None
    formulas, assumed = (tuple(parse(text, names) for text in part) for part in (check.exprs, check.assume))
    letters = {name for node in (*formulas, *assumed) for name in node.names()}
    letters -= {*names, *(node.args[0].text for node in assumed if is_assignment(node))}
    if letters & {"e", "i"} and check.kind not in _FORMS:
        return None
    return Task(check.kind, formulas, tuple(check.vars), assumed)


def _senior_task(check: Check, names: Collection[str]) -> Task:
    def read(texts: list[str]) -> tuple[Node, ...]:
        return tuple(parse_senior(typed_sets(text), names) for text in texts)

    formulas, assumed, unknowns = read(check.exprs), read(check.assume), tuple(check.vars)
    if check.kind == "judge":
        return Task("judge", (), unknowns, (*formulas, *assumed))
    if check.kind in _FORMS:
        raise Undecided(f"kind `{check.kind}` takes plain algebra only; use kind `value`")
    if check.kind not in ("solve", "inequality"):
        return Task("find", formulas, unknowns, assumed)
    letters = unknowns or sorted(set().union(*(node.names() for node in formulas)) - {"e", "i", *NUMBER_SETS})
    if not letters or (len(letters) > 1 and (not unknowns or check.kind == "inequality")):
        raise Undecided("`vars` must name the unknowns that the answer gives; an inequality has one")
    wanted = tuple(Node("name", text=letter) for letter in letters)
    if check.kind == "solve":
        asked = Node("tuple", wanted, "()") if len(wanted) > 1 else wanted[0]
        return Task("roots", (asked,), unknowns, (*formulas, *assumed))
    own = [
        node
        for node in assumed
        if letters[0] in node.names() and "=" not in node.marks and node.kind != "call"
    ]
    described = Node("builder", (*wanted, *own, *formulas))
    return Task("find", (described,), unknowns, tuple(node for node in assumed if node not in own))


def require_work(task: Task, *, from_template: bool) -> None:
    """A template's `a*x+b=0` is no restating just because it drew a 1."""
    if task.kind == "balance" or (from_template and any(node.has("product") for node in task.formulas)):
        return
    if task.kind not in JUNIOR_KINDS:
        if not any(map(_is_work, (*task.formulas, *task.assumptions))):
            raise Ungrounded(
                "the check only restates an answer; give the computation that the stem describes"
            )
        return
    given = {node.args[0].text: node.args[1] for node in task.assumptions if is_assignment(node)}
    if all(says_outright(formula.bind(given)) for formula in task.formulas):
        raise Ungrounded("the check only restates an answer; give the computation that the stem describes")


def _is_work(node: Node) -> bool:
    """Whether anything in it is left to compute, other than the sums and products that spell one value."""
    if (
        node.kind == "relation"
        and len(unknown := [side for side in node.args if side.names() - {"e", "i"}]) > 0
    ):
        is_curve = node.names() <= {"x", "y"} and not node.has("apply", "call") and node.marks == ("=",)
        if not is_curve and (len(unknown) > 1 or unknown[0].kind != "name"):
            return not says_outright(node)
    is_senior = node.kind == "call" and node.text not in ("sqrt", "ln", "abs", "curve")
    if is_senior or node.kind in ("apply", "slope", "arrow", "chemical") or node.text == "∩":
        return True
    operands = [
        part for part in node.args if part.has("measure", "tuple") or "i" in part.names() or part.is_literal()
    ]
    if node.kind in ("sum", "product", "fraction") and len(operands) > 1 and not node.is_literal():
        return (
            any(part.has("measure", "tuple") for part in operands)
            or not is_worked_out(node)
            or sum("i" in part.names() for part in operands) > 1
        )
    if (
        node.kind in ("sum", "product", "fraction", "power")
        and node.names() - {"x", "y", "e", "i"}
        and len(node.args) > 1
    ):
        return True
    if node.kind in ("power", "fraction") and node.args[node.kind == "fraction"].bare().kind == "sum":
        return True
    return any(map(_is_work, node.args))


def require_stem_numbers(task: Task, check: Check, stem: str) -> None:
    stem = re.sub(r"!\[[^\]]*\]\([^)]*\)(?:\{[^{}]*\})?", "", stem)
    printed = {Fraction(text) for text in re.findall(r"[0-9]{1,30}(?:\.[0-9]{1,30})?", stem)}
    printed |= {Fraction(text) / 100 for text in re.findall(r"([0-9]{1,30}(?:\.[0-9]{1,30})?)\s*\\?%", stem)}
    declared = {Fraction(0)}
    for constant in check.constants:
        with suppress(Undecided):
            declared |= set(_numbers(parse(constant)))
    if task.kind == "quantity":
        printed |= {Fraction(10)}  # of 3×10^8
        require_stem_units(task, stem)
    used = {value for node in task.formulas for value in _numbers(node)}
    assumed = {value for node in task.assumptions for value in _numbers(node)}
    if foreign := (used | assumed) - printed - declared:
        listed = ", ".join(f"{float(value):g}" for value in sorted(foreign))
        raise Ungrounded(f"the check uses {listed}, found in neither the stem nor `constants`")
    if printed and (used or (assumed and task.kind not in JUNIOR_KINDS)) and not (used | assumed) & printed:
        raise Ungrounded("the check uses none of the stem's numbers, so it only restates an answer")


def says_outright(node: Node) -> bool:
    """`5`, `x=5`, `x=1 or x=2`, `1<x<3`, `x-5=0`."""
    node = node.bare()
    if node.kind == "relation" and node.args[-1].text == "0" and node.args[0].kind == "sum":
        return sorted(term.kind for term in node.args[0].args) == ["name", "number"]
    if node.is_statement():
        return all(part.bare().kind == "name" or says_outright(part) for part in node.args)
    return _is_padded_literal(node)


def _is_padded_literal(node: Node) -> bool:
    """A number, perhaps with a `+0` or `*1` that makes it look computed."""
    node = node.unsigned()
    idle = {"sum": "0", "product": "1"}.get(node.kind)
    working = [part for part in node.args if part.unsigned().text != idle]
    if idle and len(working) == 1 and "/" not in node.marks:
        return _is_padded_literal(working[0])
    return node.is_literal() and node.kind in ("number", "mixed", "percent")


def _numbers(node: Node) -> Iterator[Fraction]:
    """Squares and cubes belong to a formula, not to the question's data."""
    if node.kind == "number":
        yield Fraction(node.text)
    squared = node.kind == "power" and node.args[1].text in ("2", "3")
    for child in node.args[:1] if squared else node.args:
        yield from _numbers(child)
