"""Sets given by a condition: {x | x>1}, {x | x=2k+1, k∈Z}, {y | y=x²}, and tuples to be counted."""

from dataclasses import replace
from itertools import product
from math import prod
from typing import TYPE_CHECKING

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Claim, Condition, Expr
from services.maths.algebra.solving import all_of
from services.maths.notation.tree import Node
from services.maths.problems import OverLimit, Undecided, Unreadable
from services.maths.senior.calculus import Graph, solutions
from services.maths.senior.sets import MAX_ELEMENTS, NAMED, NumberSet, interval, listed, multiples
from services.maths.senior.values import Outcomes, Thing, as_constant, as_set

if TYPE_CHECKING:
    from services.maths.senior.evaluating import Evaluator


def described_set(evaluator: "Evaluator", head: Node, conditions: list[Node]) -> Thing:
    conditions = [part for node in conditions for part in (node.args if node.kind == "and" else [node])]
    letters = [part.text for part in (head.args if head.kind == "tuple" else [head]) if part.kind == "name"]
    if len(set(letters)) != max(1, len(head.args)):
        raise Unreadable("a set is described as {x | …} or {(x, y) | …}")
    _require_own_letters(evaluator, letters, conditions)
    placed: dict[str, NumberSet] = {}
    rest = []
    for node in conditions:
        if node.marks == ("∈",) and node.args[0].kind == "name":
            members = as_set(evaluator.thing(node.args[1]))
            placed[node.args[0].text] = placed.get(node.args[0].text, members) & members
        else:
            rest.append(node)
    if any(name in evaluator.scene.definitions for name in placed.keys() - letters):
        raise Undecided("a letter with a value also ranges over a set")
    if placed.keys() == set(letters) and all(members.is_finite() for members in placed.values()):
        return _enumerated(evaluator, {name: placed[name].elements() for name in letters}, rest)
    if head.kind == "tuple":
        raise Undecided("each letter of a set of tuples must range over a finite set, as in x in ints(1, 6)")
    own = placed.pop(head.text, NAMED["R"])
    equations = [node for node in rest if node.marks == ("=",)]
    if head.text == "x" and not placed and "y" not in evaluator.scene.definitions:
        # {x | y=f(x)} is a domain.
        graphs = [node for node in equations if node.args[0].text == "y" and "y" not in node.args[1].names()]
        rest = [replace(node, args=(node.args[1],) * 2) if node in graphs[:1] else node for node in rest]
    giving = [
        node
        for node in equations
        if node.args[0] == head and (placed or "x" in node.args[1].names() - {head.text})
    ]
    if not placed and not giving:
        return own & _satisfying(evaluator, head.text, rest, own)
    if len(giving) != 1 or len(placed) > 1:
        raise Undecided("a set with a second letter is described as {x | x=2k+1, k∈Z}")
    others = [node for node in rest if node is not giving[0]]
    return own & _image(evaluator, head.text, giving[0].args[1], placed, others)


def _require_own_letters(evaluator: "Evaluator", letters: list[str], conditions: list[Node]) -> None:
    """What is said of x outside {x | …} may be meant to hold inside it."""
    evaluator.studied.update(letters)
    if evaluator.scene.restrictions.keys() & letters and not any(
        node.has("apply", "slope") for node in conditions
    ):
        raise Undecided("a range that is given outside a set may hold within it")
    if evaluator.scene.is_complex and any(node.marks == ("=",) for node in conditions):
        raise Undecided("a set's equation may be meant in complex numbers")


def _enumerated(evaluator: "Evaluator", choices: dict[str, list[Expr]], conditions: list[Node]) -> Thing:
    if prod(map(len, choices.values())) > MAX_ELEMENTS:
        raise OverLimit(f"more than {MAX_ELEMENTS} outcomes would be counted")
    kept = [
        values
        for values in product(*choices.values())
        if all(evaluator.binding(dict(zip(choices, values, strict=True))).holds(node) for node in conditions)
    ]
    return Outcomes(len(kept)) if len(choices) > 1 else listed(value for (value,) in kept)


def _claims(inner: "Evaluator", variable: Expr, conditions: list[Node], within: NumberSet) -> Claim:
    """With the bounds of `within`, between which a trigonometric condition can be solved."""
    stated = [inner.claim(node) for node in conditions]
    bounds = []
    if len(within.cuts) > 1 and (within - interval(within.cuts[0], within.cuts[-1], "[]")).is_empty():
        bounds = [Condition(variable - within.cuts[0], ">="), Condition(variable - within.cuts[-1], "<=")]
    claim = all_of([*bounds, *inner.domain, *stated])
    if others := set().union(*(c.expression.free_symbols for c in claim.conditions())) - {variable}:
        raise Undecided(f"a set is worked out only once its parameter {min(map(str, others))} is fixed")
    return claim


def _satisfying(evaluator: "Evaluator", letter: str, conditions: list[Node], within: NumberSet) -> NumberSet:
    inner, variable = evaluator.inner(letter)
    return solutions(variable, _claims(inner, variable, conditions, within))


def _image(
    evaluator: "Evaluator", head: str, formula: Node, placed: dict[str, NumberSet], conditions: list[Node]
) -> NumberSet:
    """{y | y=f(x), …}: the conditions are on the one letter or on the other."""
    loose = formula.names() - {"e", *evaluator.scene.definitions}
    if not (letters := set(placed) or loose & {"x"}) or head in loose:
        raise Undecided("a set's condition has a letter that is not fixed")
    letter = letters.pop()
    on_head = [node for node in conditions if head in node.names()]
    source = placed.get(letter, NAMED["R"])
    source &= _satisfying(evaluator, letter, [node for node in conditions if node not in on_head], source)
    inner, variable = evaluator.inner(letter)
    value = inner.real(formula)
    step, offset = value.diff(variable), value.xreplace({variable: sympy.S.Zero})
    if source.is_finite():
        reached = listed(as_constant(evaluator.binding({letter: x}).real(formula)) for x in source.elements())
    elif (
        step.is_Integer
        and step
        and offset.is_Integer
        and not inner.domain
        and (source - NAMED["Z"]).is_empty()
    ):
        moved = NumberSet(
            lambda y: source.contains((y - offset) / step),
            tuple(step * cut + offset for cut in source.cuts)[:: 1 if step > 0 else -1],
            source.period * abs(int(step)),
        )
        reached = moved & multiples(int(step), int(offset))
    else:
        reached = Graph(value, variable, all_of([_within(variable, source), *inner.domain])).image()
    return reached & _satisfying(evaluator, head, on_head, reached)


def _within(variable: Expr, members: NumberSet) -> Claim:
    span = members.as_intervals()
    if not span.is_Interval:
        raise Undecided("a variable's range has several pieces")
    ends = [(span.inf, ">" if span.left_open else ">="), (span.sup, "<" if span.right_open else "<=")]
    return all_of(Condition(variable - end, mark) for end, mark in ends if end.is_finite)
