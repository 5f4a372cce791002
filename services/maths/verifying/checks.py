"""Reading and computing a supplied check."""

import re
from collections.abc import Collection

from services.maths.notation.parser import parse
from services.maths.notation.senior import NUMBER_SETS, SIGNATURES, parse_senior, typed_sets
from services.maths.notation.tree import Node
from services.maths.problems import Undecided
from services.maths.schemas import Check
from services.maths.science.quantities import read_assumption, read_quantity
from services.maths.tasks import Task
from services.maths.verifying.computing import JUNIOR_KINDS, compute
from services.maths.verifying.results import Result
from services.maths.verifying.stems import is_assignment

_FORMS = ("simplify", "expand", "factor")
_SENIOR = re.compile(rf"^\s*[fgh]\([xt]\)\s*=|(?<![A-Za-z])(?:{'|'.join(SIGNATURES)})\(")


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
