"""A statement about numbers, vectors, sets or lines, as conditions on real numbers."""

from typing import TYPE_CHECKING

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Claim, Condition, Expr
from services.maths.algebra.solving import all_of
from services.maths.notation.senior import SET_RELATIONS
from services.maths.notation.tree import Node
from services.maths.problems import Undecided, Unreadable
from services.maths.senior.sets import NAMED, NumberSet
from services.maths.senior.values import (
    Curve,
    Thing,
    Vector,
    as_constant,
    as_number,
    as_real,
    as_set,
    as_vector,
    halves,
)

if TYPE_CHECKING:
    from services.maths.senior.evaluating import Evaluator


def claim(evaluator: "Evaluator", node: Node) -> Claim:
    if not node.is_statement():
        raise Unreadable("an equation or inequality was expected")
    if node.kind == "call":
        return _is_whole(evaluator.real(node.args[0]))
    if node.kind != "relation":
        return Claim(node.kind, tuple(map(evaluator.claim, node.args)))
    pairs = zip(node.args, node.marks, node.args[1:], strict=False)
    return all_of([_related(evaluator, left.bare(), mark, right.bare()) for left, mark, right in pairs])


def _related(evaluator: "Evaluator", left: Node, mark: str, right: Node) -> Claim:
    if mark == "∈":
        return _member(evaluator, evaluator.thing(left), right)
    first, second = evaluator.thing(left), evaluator.thing(right)
    if mark == "∉":
        return _settled(not as_set(second).contains(as_constant(first)))
    if mark in SET_RELATIONS or isinstance(first, NumberSet) or isinstance(second, NumberSet):
        return _settled(_sets_are(as_set(first), mark, as_set(second)))
    if mark in ("⊥", "∥"):
        return _aligned(evaluator, first, mark, second)
    if mark not in ("=", "!="):
        (one, stray), (other, second_stray) = halves(as_number(first)), halves(as_number(second))
        return all_of([*_zero([stray, second_stray]).parts, Condition(one - other, mark)])
    gaps = _gaps(first, second)
    if mark == "=":
        return _zero(gaps)
    return all_of([Condition(gaps[0] if len(gaps) == 1 else sum(gap**2 for gap in gaps), "!=")])


def _gaps(first: Thing, second: Thing) -> list[Expr]:
    """All are zero when the two are equal."""
    if isinstance(first, Vector):
        return list(first.plus(second, -1).parts)
    if isinstance(first, Curve) and isinstance(second, Curve):
        return first.coefficients().minors(second.coefficients())
    for angle, other in ((first, second), (second, first)):
        is_open_angle = isinstance(angle, sympy.acos) and angle.free_symbols
        if is_open_angle and as_real(other).is_number and 0 <= other <= sympy.pi:
            return [angle.args[0] - sympy.cos(other)]
    real, imaginary = halves(as_number(first) - as_number(second))
    return [real, imaginary] if imaginary != 0 else [real]


def _aligned(evaluator: "Evaluator", first: Thing, mark: str, second: Thing) -> Claim:
    apart: list[Claim | Condition] = []
    if isinstance(first, Curve) and isinstance(second, Curve):
        apart = [Condition(sum(gap**2 for gap in _gaps(first, second)), "!=")]
        first, second = first.normal(), second.normal()
    evaluator.directions += [vector.dot(vector) for vector in map(as_vector, (first, second))]
    return all_of([_zero([first.dot(second)] if mark == "⊥" else first.minors(second)), *apart])


def _member(evaluator: "Evaluator", element: Thing, among: Node) -> Claim:
    value, stray = halves(as_number(element))
    parts: list[Claim | Condition] = [_zero([stray])]
    if among.kind in ("tuple", "interval") and len(among.args) == 2:
        for end, mark, bracket in zip(map(evaluator.thing, among.args), "><", among.text, strict=True):
            if end != (-sympy.oo if mark == ">" else sympy.oo):
                parts.append(Condition(value - as_real(end), mark + "=" * (bracket in "[]")))
    elif among.text in NAMED and among.text not in evaluator.scene.definitions:
        parts += [_is_whole(value)] if among.text != "R" else []
        parts += [Condition(value, ">" if among.text == "N+" else ">=")] if among.text[0] == "N" else []
    elif value.free_symbols:
        members = as_set(evaluator.thing(among)).elements()
        parts.append(Claim("or", tuple(Condition(value - member, "=") for member in members)))
    else:
        parts.append(_settled(as_set(evaluator.thing(among)).contains(value)))
    return all_of(parts)


def _sets_are(first: NumberSet, mark: str, second: NumberSet) -> bool:
    within, holds = (first - second).is_empty(), (second - first).is_empty()
    verdicts = {
        "=": within and holds,
        "!=": not (within and holds),
        "⊆": within,
        "⊇": holds,
        "⫋": within and not holds,
    }
    if mark not in verdicts:
        raise Undecided(f"sets are not compared by {mark}")
    return verdicts[mark]


def _zero(expressions: list[Expr]) -> Claim:
    return all_of(Condition(expression, "=") for expression in expressions if expression != 0)


def _is_whole(value: Expr) -> Claim:
    return _zero([value - sympy.floor(value)])


def _settled(holds: bool) -> Claim:
    return _zero([sympy.Integer(not holds)])
