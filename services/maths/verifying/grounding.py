"""Whether a check is a model of the stem at all, and not its answer said again."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from services.maths.algebra.forms import is_worked_out
from services.maths.notation.parser import parse
from services.maths.notation.tree import Node
from services.maths.problems import Undecided
from services.maths.schemas import Check
from services.maths.science.quantities import require_stem_units
from services.maths.senior.scene import is_definition_of_function
from services.maths.tasks import Task
from services.maths.verifying.computing import JUNIOR_KINDS
from services.maths.verifying.padding import without_padding
from services.maths.verifying.stems import is_assignment

_KEEP_A_NUMBER = ("re", "conj", "mean", "median", "mode")


class Ungrounded(Undecided):
    zh = "所列算式只是重复答案，或用了题干里没有的数"


def require_work(task: Task, *, from_template: bool) -> None:
    """A template's `a*x+b=0` is no restating just because it drew a 1."""
    if task.kind == "balance" or (from_template and any(node.has("product") for node in task.formulas)):
        return
    bare = (lambda node: node) if from_template else without_padding
    if task.kind in JUNIOR_KINDS:
        given = {node.args[0].text: node.args[1] for node in task.assumptions if is_assignment(node)}
        restates = all(says_outright(bare(formula.bind(given))) for formula in task.formulas)
    else:
        # An equation that is asked for is a curve, and its sides spell it.
        asked = [side for node in task.formulas for side in (node.args if node.marks == ("=",) else [node])]
        restates = not any(_is_work(bare(node)) for node in (*asked, *task.assumptions))
        restates |= any(
            is_definition_of_function(n) and n.args[1] == n.args[0].args[0] for n in task.assumptions
        )
    if restates:
        raise Ungrounded("the check only restates an answer; give the computation that the stem describes")


def _is_work(node: Node) -> bool:
    """Whether anything in it is left to compute, other than the sums and products that spell one value."""
    if node.kind == "relation":
        is_solved = all(side.kind == "name" or not side.names() - {"e", "i"} for side in node.args)
        if node.has("apply") or not (is_solved or says_outright(node)):
            return True
    elif node.kind == "call" and node.text not in ("sqrt", "ln", "abs", "curve"):
        return node.text not in _KEEP_A_NUMBER or len(node.args) > 1 or not says_outright(node.args[0])
    elif node.kind in ("apply", "slope", "arrow", "chemical") or node.text == "∩":
        return True
    elif node.kind in ("sum", "product", "fraction", "power") and len(node.args) > 1:
        return not _spells_a_value(node) or any(map(_is_work, node.args))
    return any(map(_is_work, node.args))


def _spells_a_value(node: Node) -> bool:
    """As 3+4i, 2√3, e/2 or 2x+1 do."""
    has_operands = node.has("measure", "tuple") or node.names() - {"x", "y", "e", "i"}
    has_brackets = node.kind != "fraction" and any(
        len(part.bare().marks) > 1 and part.bare().kind == "sum" for part in node.args
    )
    is_i_once = sum(part.text == "i" for part in node.walk()) <= 1
    is_raised = node.kind == "power" and not node.names()
    return not (has_operands or has_brackets or is_raised) and is_i_once and is_worked_out(node)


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
    working = {n for node in (*task.formulas, *task.assumptions) for n in _numbers(without_padding(node))}
    if printed and (used or (assumed and task.kind not in JUNIOR_KINDS)) and not working & printed:
        raise Ungrounded("the check uses none of the stem's numbers, so it only restates an answer")


def says_outright(node: Node) -> bool:
    """`5`, `x=5`, `x=1 or x=2`, `1<x<3`, `x-5=0`."""
    node = node.bare()
    if node.kind == "relation" and node.args[-1].text == "0" and node.args[0].kind == "sum":
        return sorted(term.kind for term in node.args[0].args) == ["name", "number"]
    if node.is_statement():
        return all(
            part.bare().kind == "name" or part.is_literal() or says_outright(part) for part in node.args
        )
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
