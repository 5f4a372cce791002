"""Reading a supplied check, and telling whether it is a model of the stem at all."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction

from services.maths.notation.parser import parse
from services.maths.notation.tree import Node
from services.maths.problems import Undecided
from services.maths.schemas import Check
from services.maths.verifying.stems import Task, is_assignment


class Ungrounded(Undecided):
    zh = "所列算式只是重复答案，或用了题干里没有的数"


def read_check(check: Check, declared: Collection[str] = ()) -> Task:
    names = [*check.vars, *declared]
    formulas = tuple(parse(text, names) for text in check.exprs)
    return Task(check.kind, formulas, tuple(check.vars), tuple(parse(text, names) for text in check.assume))


def require_work(task: Task, *, from_template: bool) -> None:
    """A template's `a*x+b=0` is no restating just because it drew a 1."""
    if from_template and any(node.has("product") for node in task.formulas):
        return
    given = {node.args[0].text: node.args[1] for node in task.assumptions if is_assignment(node)}
    if all(says_outright(formula.bind(given)) for formula in task.formulas):
        raise Ungrounded("the check only restates an answer; give the computation that the stem describes")


def require_stem_numbers(task: Task, check: Check, stem: str) -> None:
    stem = re.sub(r"!\[[^\]]*\]\([^)]*\)(?:\{[^{}]*\})?", "", stem)
    printed = {Fraction(text) for text in re.findall(r"[0-9]{1,30}(?:\.[0-9]{1,30})?", stem)}
    printed |= {Fraction(text) / 100 for text in re.findall(r"([0-9]{1,30}(?:\.[0-9]{1,30})?)\s*\\?%", stem)}
    declared = {Fraction(0)}
    for constant in check.constants:
        with suppress(Undecided):
            declared |= set(_numbers(parse(constant)))
    used = {value for node in task.formulas for value in _numbers(node)}
    assumed = {value for node in task.assumptions for value in _numbers(node)}
    if foreign := (used | assumed) - printed - declared:
        listed = ", ".join(f"{float(value):g}" for value in sorted(foreign))
        raise Ungrounded(f"the check uses {listed}, found in neither the stem nor `constants`")
    if printed and used and not (used | assumed) & printed:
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
