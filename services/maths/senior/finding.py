"""Working out what a senior task asks, in every case that its givens allow."""

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.eliminating import TURNS
from services.maths.algebra.solving import all_of
from services.maths.notation.tree import Node, call
from services.maths.problems import Undecided
from services.maths.senior import binding
from services.maths.senior.evaluating import Evaluator
from services.maths.senior.judging import Judged
from services.maths.senior.results import Curves, Families, Formula, Intervals, Numbers, OneSet, SeniorResult
from services.maths.senior.scene import Scene, set_scene
from services.maths.senior.sets import NumberSet
from services.maths.senior.values import (
    Curve,
    Stretches,
    Thing,
    Vector,
    open_letters,
    same,
    tidy,
)
from services.maths.senior.worlds import (
    World,
    no_verdict_without_a_value,
    require_no_clash,
    require_no_identities,
    worlds,
)
from services.maths.tasks import Task


def compute_senior(task: Task) -> SeniorResult:
    with no_verdict_without_a_value():
        scene = set_scene(task.assumptions, task.formulas, task.unknowns)
        found = worlds(scene)
        if not any(world.case.example is not None for world in found) and (found or task.kind != "roots"):
            raise Undecided("no values were found that meet all the conditions")
        result: SeniorResult = Judged(found) if task.kind == "judge" else _result(task, scene, found)
        result.worlds = found
        return result


def _result(task: Task, scene: Scene, found: list[World]) -> SeniorResult:
    (asked,) = task.formulas
    things: list[Thing] = []
    letters: set[str] = set()
    domain = all_of([])
    for world in sorted(found, key=lambda world: world.case.example is None):
        thing, evaluator = _worked_out(asked, world, is_roots=task.kind == "roots")
        letters |= {x.name for x in open_letters(thing) if x.name != TURNS}
        domain = all_of(evaluator.domain)
        if any(x.name == TURNS for x in open_letters(thing)) or not any(
            same(thing, other) for other in things
        ):
            if world.case.example is None:
                raise Undecided("the conditions may allow a further value, and it could not be settled")
            things.append(thing)
    if asked.text == "zeros" and len(things) == 1:
        return Numbers(task, scene, things[0].elements(), lists_roots=True)
    if any(x.name == TURNS for thing in things for x in open_letters(thing)):
        return Families(task, scene, things)
    first = things[0] if things else None
    if isinstance(first, NumberSet | Stretches) and len(things) > 1:
        raise Undecided("the conditions do not fix the set")
    if isinstance(first, NumberSet):
        return OneSet(task, scene, things)
    if isinstance(first, Stretches | Curve):
        return (Intervals if isinstance(first, Stretches) else Curves)(task, scene, things)
    if letters and len(things) > 1:
        raise Undecided("the conditions allow more than one formula")
    if letters:
        return Formula(task, scene, things, domain)
    return Numbers(task, scene, things, lists_roots=task.kind == "roots")


def _worked_out(asked: Node, world: World, *, is_roots: bool) -> tuple[Thing, Evaluator]:
    evaluator, scene = world.evaluator(), world.scene
    thing = evaluator.thing(call("curve", asked) if asked.marks == ("=",) else asked)
    require_no_clash(evaluator, world)
    require_no_identities(asked, world)
    _require_simple_roots(asked, evaluator)
    if isinstance(thing, Vector):
        if not scene.dimensions and (scene.vectors or scene.points):
            raise Undecided("a vector is asked for, but no coordinates are given")
        thing = Vector(tuple(map(tidy, thing.parts)))
    elif isinstance(thing, sympy.Expr):
        thing = tidy(thing)
    variables = {"n"} if scene.sequences else set()
    if asked.has("apply", "slope") or any(node.text in ("diff", "sum") for node in asked.walk()):
        variables |= (scene.variables() | {"x"}) - world.unknowns
    has_turns = any(x.name == TURNS for c in world.case.conditions for x in c.expression.free_symbols)
    allowed = variables | ({TURNS} if is_roots and not has_turns else set())
    if unfixed := {x.name for x in open_letters(thing)} - (
        allowed if isinstance(thing, sympy.Expr) else set()
    ):
        raise Undecided(f"the conditions do not fix {min(unfixed)}")
    for name in sorted(evaluator.free & variables):
        binding.restrict(evaluator, name)
    return thing, evaluator


def _require_simple_roots(asked: Node, evaluator: Evaluator) -> None:
    """Books count a repeated root once or twice."""
    if asked.text != "count" or asked.args[0].kind != "builder" or asked.args[0].args[0].kind != "name":
        return
    letter, *statements = asked.args[0].args
    inner, variable = evaluator.inner(letter.text)
    for equation in (node for node in statements if node.marks == ("=",)):
        top = sympy.together(inner.real(equation.args[0]) - inner.real(equation.args[1])).as_numer_denom()[0]
        if top.is_polynomial(variable) and sympy.gcd(top, top.diff(variable), extension=True).has(variable):
            raise Undecided("the equation has a repeated root, which may count once or twice")
