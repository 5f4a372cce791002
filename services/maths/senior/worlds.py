"""Every way in which what is given can be true. What is asked must then be worked out in each."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.eliminating import Case, cases
from services.maths.algebra.exact import Claim, Condition, Expr, Point
from services.maths.algebra.solving import all_of
from services.maths.notation.tree import Node
from services.maths.problems import Undecided, Undefined
from services.maths.senior import binding
from services.maths.senior.calculus import solutions
from services.maths.senior.evaluating import Evaluator
from services.maths.senior.scene import Scene
from services.maths.senior.sets import NumberSet
from services.maths.senior.values import as_set, is_zero


@dataclass(frozen=True)
class World:
    scene: Scene
    case: Case
    # The letters that the givens constrain.
    unknowns: frozenset[str]

    def evaluator(self) -> Evaluator:
        return Evaluator(scene=self.scene, point=self.case.point)


def worlds(scene: Scene) -> list[World]:
    return _extended(scene, Case({}, ()), list(scene.facts), None)


@contextmanager
def no_verdict_without_a_value() -> Iterator[None]:
    try:
        yield
    except Undefined as error:
        raise Undecided(f"something in the question has no value: {error}") from error


def require_no_identities(asked: Node | None, world: World) -> None:
    """f(x+2)=f(x) holds for every x, and f(x)=3 for one. Only a question about x shows which is meant."""
    scene = world.scene
    for variable in scene.variables() & world.unknowns:
        is_asked = asked and variable in asked.names() and not asked.has("apply", "slope")
        if not is_asked and any(
            fact.has("apply", "slope") and variable in fact.names() for fact in scene.facts
        ):
            raise Undecided(f"a condition may hold for every {variable} or for one")
    if "n" in world.unknowns and scene.sequences and (asked is None or asked.text != "n"):
        raise Undecided("a condition may hold for every n or for one")


def require_no_clash(evaluator: Evaluator, world: World) -> None:
    if clash := evaluator.studied & {*world.unknowns, *world.scene.definitions}:
        raise Undecided(f"{min(clash)} is both a variable and an unknown; give the unknown another letter")


def require_directions(evaluator: Evaluator) -> None:
    if any(sympy.expand(square) == 0 for square in evaluator.directions):
        raise Undecided("a vector that is said to be parallel or perpendicular may be zero")


def _extended(scene: Scene, known: Case, facts: list[Node], waiting: Undecided | None) -> list[World]:
    """A fact that cannot be read while its letters are open, such as a median, waits for the others."""
    evaluator = Evaluator(scene=scene, point=known.point)
    claims, later, trouble = [evaluator.standing_conditions()], [], None
    for fact in facts:
        mark = len(evaluator.domain)
        try:
            claims.append(evaluator.claim(fact))
        except Undecided as error:
            del evaluator.domain[mark:]
            evaluator.terms.clear()
            later.append(fact)
            trouble = trouble or error
    if waiting and len(later) == len(facts):
        raise trouble or waiting
    if not waiting:
        claims += _parity_conditions(evaluator)
    for name in sorted(evaluator.free):
        binding.restrict(evaluator, name)
    found = []
    for case in cases(all_of([*known.conditions, *evaluator.domain, *claims])):
        point = {x: value.xreplace(case.point) for x, value in known.point.items()} | dict(case.point)
        merged = Case(point, case.conditions)
        found += _extended(scene, merged, later, trouble) if later else [_checked(scene, merged)]
    return found


def _checked(scene: Scene, case: Case) -> World:
    evaluator = Evaluator(scene=scene, point=case.point)
    for fact in scene.facts:
        evaluator.claim(fact)
    if case.example is not None:
        require_directions(evaluator)
    unknowns = frozenset(evaluator.free)
    if clash := unknowns & evaluator.studied:
        raise Undecided(f"{min(clash)} is both a variable and an unknown")
    for name in unknowns - scene.complexes - scene.unknowns if scene.is_complex else ():
        if name[0] not in "zwx" and evaluator.thing(Node("name", text=name)).has(sympy.I):
            raise Undecided(
                f"the question does not say whether {name} is real; add {name}∈R or complex({name})"
            )
    if (
        scene.functions
        and unknowns & scene.restrictions.keys()
        and not any(f.has("apply", "slope") for f in scene.facts)
    ):
        raise Undecided("a range may belong to the function or to the unknown")
    _require_positive_bases(evaluator)
    # A definition may have no value, although nothing uses it.
    defined = [evaluator.thing(Node("name", text=name)) for name in scene.definitions]
    # And it may have one for only some values of its letters, as y=√(x-1) has.
    unknowns |= {x.name for condition in evaluator.domain for x in condition.expression.free_symbols}
    if scene.universe:
        universe = as_set(evaluator.thing(scene.universe))
        if any(isinstance(one, NumberSet) and not (one - universe).is_empty() for one in defined):
            raise Undecided("a set reaches outside the universe, and may be meant to lie within it")
    for name, parity in _whole_line_parities(scene).items():
        inner, variable = evaluator.inner("x")
        if not is_zero(_asymmetry(inner, name, parity, variable)):
            raise Undefined("the function is not odd or even as it is said to be")
    return World(scene, case, unknowns)


def _require_positive_bases(evaluator: Evaluator) -> None:
    """The a of f(x)=a^x is by custom positive and not 1, although (-3)² is 9 too."""
    for function in evaluator.scene.functions.values():
        for base, exponent in (node.args for node in function.body.walk() if node.kind == "power"):
            letters = base.names() - {"e"}
            if letters and function.variable in exponent.names() - letters:
                value = Evaluator(scene=evaluator.scene, point=evaluator.point).real(base)
                if value.is_nonpositive or value == 1:
                    raise Undecided(
                        "the base of an exponential function may be meant to be positive and not 1"
                    )


def _whole_line_parities(scene: Scene) -> dict[str, int]:
    return {
        name: parity
        for name, parity in scene.parities.items()
        if scene.functions[name].variable not in scene.restrictions
    }


def _parity_conditions(evaluator: Evaluator) -> list[Claim]:
    """What an odd or even function must do at a few places. `_checked` proves the rest."""
    conditions, scene = [], evaluator.scene
    for name in scene.parities.keys() - _whole_line_parities(scene).keys():
        variable = scene.functions[name].variable
        _require_one_side(evaluator, variable)
        at_zero = evaluator.binding({variable: sympy.S.Zero})
        if scene.parities[name] < 0 and all(map(at_zero.holds, scene.restrictions[variable])):
            conditions.append(Condition(at_zero.real(scene.functions[name].body), "="))
    for name, parity in _whole_line_parities(scene).items():
        inner, variable = evaluator.inner("x")
        gap = _asymmetry(inner, name, parity, variable)
        if not all(_spares_all_but_zero(condition, variable) for condition in inner.domain):
            raise Undecided("the domain of an odd or even function is not known to be symmetric")
        places: list[Point] = [{variable: sympy.Integer(place)} for place in (1, 2, 3)]
        conditions += [Condition(gap.xreplace(place), "=") for place in places]
    return [all_of(conditions)]


def _require_one_side(evaluator: Evaluator, letter: str) -> None:
    """Only then is the rest of an odd or even function the mirror image of its formula."""
    inner, variable = evaluator.inner(letter)
    stated = [inner.claim(node) for node in evaluator.scene.restrictions[letter]]
    if not any(solutions(variable, all_of([*stated, Condition(variable, mark)])).is_empty() for mark in "<>"):
        raise Undecided("the range of an odd or even function's formula lies on both sides of zero")


def _spares_all_but_zero(condition: Condition, variable: Expr) -> bool:
    for side in (1, -1):
        there = condition.expression.xreplace({variable: side * sympy.Dummy(positive=True)})
        if condition.mark[0] == "<" or not (
            there.is_positive or (condition.mark == "!=" and there.is_negative)
        ):
            return False
    return True


def _asymmetry(evaluator: Evaluator, name: str, parity: int, variable: Expr) -> Expr:
    applied = Node("apply", (Node("name", text="x"),), name)
    here, opposite = (evaluator.binding({"x": side * variable}).real(applied) for side in (1, -1))
    return opposite - parity * here
