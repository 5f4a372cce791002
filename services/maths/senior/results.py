"""The results of senior tasks: values, sets, curves, general solutions, and statements that are judged."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.eliminating import TURNS
from services.maths.algebra.equality import equivalent
from services.maths.algebra.exact import Expr, sign
from services.maths.algebra.solving import all_of
from services.maths.notation.printed import open_systems, split_list
from services.maths.notation.senior import parse_senior, respell_senior, shared_memberships
from services.maths.notation.tree import Node, call
from services.maths.problems import Miswritten, Undecided, Undefined, Unreadable
from services.maths.senior import answers, binding
from services.maths.senior.evaluating import Evaluator
from services.maths.senior.scene import Scene, set_scene
from services.maths.senior.sets import NumberSet, interval, is_whole
from services.maths.senior.values import (
    INDEX,
    Curve,
    Stretches,
    Thing,
    Vector,
    as_real,
    as_set,
    is_zero,
    same,
    tidy,
)
from services.maths.senior.worlds import World, worlds
from services.maths.senior.writing import latex_of
from services.maths.tasks import Task
from services.maths.verifying.answers import NOTHING, both_signs, malformed
from services.maths.verifying.results import Result


class SeniorResult(Result):
    worlds: list[World]


def compute_senior(task: Task) -> SeniorResult:
    with _no_verdict_without_a_value():
        scene = set_scene(task.assumptions, task.formulas, task.unknowns)
        found = worlds(scene)
        if not any(world.case.example is not None for world in found) and (found or task.kind != "roots"):
            raise Undecided("no values were found that meet all the conditions")
        result: SeniorResult = Judged(found) if task.kind == "judge" else _result(task, scene, found)
        result.worlds = found
        return result


@contextmanager
def _no_verdict_without_a_value() -> Iterator[None]:
    try:
        yield
    except Undefined as error:
        raise Undecided(f"something in the question has no value: {error}") from error


def _result(task: Task, scene: Scene, found: list[World]) -> SeniorResult:
    (asked,) = task.formulas
    things: list[Thing] = []
    letters: set[str] = set()
    domain = all_of([])
    for world in sorted(found, key=lambda world: world.case.example is None):
        thing, evaluator = _worked_out(asked, world, is_roots=task.kind == "roots")
        letters |= {x.name for x in _open_letters(thing) if x.name != TURNS}
        domain = all_of(evaluator.domain)
        if any(x.name == TURNS for x in _open_letters(thing)) or not any(
            same(thing, other) for other in things
        ):
            if world.case.example is None:
                raise Undecided("the conditions may allow a further value, and it could not be settled")
            things.append(thing)
    if asked.text == "zeros" and len(things) == 1:
        return Numbers(task, scene, things[0].elements(), lists_roots=True)
    if any(x.name == TURNS for thing in things for x in _open_letters(thing)):
        return Families(task, scene, things)
    first = things[0] if things else None
    if isinstance(first, NumberSet | Stretches) and len(things) > 1:
        raise Undecided("the conditions do not fix the set")
    if isinstance(first, NumberSet):
        return OneSet(task, scene, things)
    if isinstance(first, Stretches | Curve):
        return (Intervals if isinstance(first, Stretches) else Curves)(task, scene, things)
    if letters and len(things) == 1:
        return Formula(task, scene, things, domain)
    return Numbers(task, scene, things, lists_roots=task.kind == "roots")


def _worked_out(asked: Node, world: World, *, is_roots: bool) -> tuple[Thing, Evaluator]:
    evaluator, scene = world.evaluator(), world.scene
    thing = evaluator.thing(call("curve", asked) if asked.marks == ("=",) else asked)
    if clash := evaluator.studied & {*world.unknowns, *scene.definitions}:
        raise Undecided(f"{min(clash)} is both a variable and an unknown; give the unknown another letter")
    _require_no_identities(asked, world)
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
    if unfixed := {x.name for x in _open_letters(thing)} - (
        allowed if isinstance(thing, sympy.Expr) else set()
    ):
        raise Undecided(f"the conditions do not fix {min(unfixed)}")
    for name in sorted(evaluator.free & variables):
        binding.restrict(evaluator, name)
    return thing, evaluator


def _require_no_identities(asked: Node | None, world: World) -> None:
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


def _open_letters(thing: Thing) -> set[Expr]:
    if isinstance(thing, Curve):
        return {x for x in thing.expression.free_symbols if x.name not in ("x", "y")}
    parts = thing.parts if isinstance(thing, Vector) else [thing] if isinstance(thing, sympy.Expr) else []
    return set().union(*(part.free_symbols for part in parts))


def _same_things(ones: Sequence[Thing], others: Sequence[Thing]) -> bool:
    return all(any(same(one, other) for other in others) for one in ones) and all(
        any(same(one, other) for one in ones) for other in others
    )


class _Found(SeniorResult):
    """Every value that what is asked can take."""

    def __init__(self, task: Task, scene: Scene, things: list[Thing]) -> None:
        self.asked, self.things = task.formulas[0], things
        # An answer may use the question's letters, but nothing that the question defines.
        self.blank = Scene(sequences=dict(scene.sequences), unknowns=scene.unknowns)
        self.in_degrees = any(node.has("degrees") for node in task.assumptions)

    @abstractmethod
    def read(self, answer: str) -> list[tuple[Node, Thing]]: ...

    @abstractmethod
    def require_form(self, node: Node, thing: Thing) -> None: ...

    def evaluated(self, node: Node) -> Thing:
        if node.has("indexed", "apply", "slope") or any("_" in name for name in node.names()):
            raise Unreadable("the answer refers to something of the question's")
        try:
            return Evaluator(scene=self.blank).thing(node)
        except Miswritten as error:
            raise malformed(str(error)) from error

    def written(self, *, decimals: bool = False) -> str:
        return "或".join(f"${latex_of(thing, decimals=decimals)}$" for thing in self.things)

    def matches(self, answer: str) -> bool:
        stated = self.read(answer)
        if not self.is_right([thing for _, thing in stated]):
            return False
        for place, (node, thing) in enumerate(stated):
            self.require_form(node, thing)
            if any(same(thing, earlier) for _, earlier in stated[:place]):
                raise Undecided("the answer gives one value twice")
        return True

    def is_right(self, stated: list[Thing]) -> bool:
        return _same_things(self.things, stated)

    def same(self, first: str, second: str) -> bool:
        ones, others = self.read(first), self.read(second)
        for node, thing in (*ones, *others):
            self.require_form(node, thing)
        return _same_things([thing for _, thing in ones], [thing for _, thing in others])

    def character(self) -> object:
        return type(self).__name__, sorted(map(_character, self.things))

    def unnamed(self, node: Node) -> Node:
        """The value in `x=1`, `x_1=1` or `a_n=2n`."""
        if node.kind != "relation":
            return node
        name, asked = node.args[0], self.asked
        is_asked = name == asked or (asked.kind == "name" and name.text.partition("_")[0] == asked.text)
        is_label = asked.kind != "name" and name.kind in ("name", "indexed", "slope")
        if node.marks != ("=",) or not (is_asked or is_label):
            raise Unreadable("the answer does not give the value that is asked for")
        return node.args[1]


def _character(thing: Thing) -> str:
    if isinstance(thing, NumberSet):
        return "empty" if thing.is_empty() else "finite" if thing.is_finite() else "infinite"
    if not isinstance(thing, sympy.Expr | Vector):
        return ""
    parts = thing.parts if isinstance(thing, Vector) else thing.as_real_imag() if thing.is_number else ()
    return str(
        ["integer" if part.is_Integer else "fraction" if part.is_Rational else "other" for part in parts]
    )


class Numbers(_Found):
    """Or vectors."""

    def __init__(self, task: Task, scene: Scene, things: list[Thing], *, lists_roots: bool) -> None:
        if all(isinstance(thing, sympy.Expr) and thing.is_real for thing in things):
            things = sorted(things, key=float)
        super().__init__(task, scene, things)
        self.lists_roots = lists_roots

    def written(self, *, decimals: bool = False) -> str:
        if not self.things:
            return "无解"
        if self.asked.text == "quadrant":
            return "或".join(list(answers.QUADRANTS)[int(number) - 1] for number in self.things)
        if self.in_degrees and all(
            isinstance(t, sympy.Expr) and t and (t * 180 / sympy.pi).is_Integer for t in self.things
        ):
            return "或".join(rf"${thing * 180 / sympy.pi}^{{\circ}}$" for thing in self.things)
        return super().written(decimals=decimals)

    def read(self, answer: str) -> list[tuple[Node, Thing]]:
        if self.lists_roots and NOTHING.fullmatch(answer):
            return []
        if self.asked.text == "quadrant":
            answer = answers.QUADRANTS.get(answer.replace(" ", ""), answer)
        nodes = (
            self._tuples(answer)
            if self.asked.kind == "tuple" and "=" in answer
            else answers.alternatives(answer)
        )
        if self.lists_roots and [node.kind for node in nodes] == ["set"]:
            nodes = list(nodes[0].args)
        stated = [(node, self.evaluated(node)) for node in map(self.unnamed, nodes)]
        if any(_open_letters(thing) for _, thing in stated):
            raise Unreadable("the answer has a letter or unit that the result does not")
        return stated

    def is_right(self, stated: list[Thing]) -> bool:
        if super().is_right(stated):
            return True
        numbers = [thing for thing in (*self.things, *stated) if isinstance(thing, sympy.Expr) and thing != 0]
        if any(a / b == sympy.pi / 180 for a in numbers for b in numbers):
            raise Undecided("the answer and the result may differ only as degrees and radians do")
        return False

    def require_form(self, node: Node, thing: Thing) -> None:
        for part in node.args if node.kind == "tuple" else [node]:
            answers.require_finished_number(part)

    def _tuples(self, answer: str) -> list[Node]:
        """From `a=1，b=2或a=2，b=1`."""
        tuples, names = [], [node.text for node in self.asked.args]
        for part in open_systems(answer).split("或"):
            nodes = [parse_senior(text) for text in split_list(part.replace("且", ","))]
            values = {node.args[0].text: node.args[1] for node in nodes if node.marks == ("=",)}
            if sorted(values) != sorted(names) or len(nodes) != len(names):
                raise Unreadable("a solution does not name every unknown once")
            tuples.append(Node("tuple", tuple(values[name] for name in names), "()"))
        return tuples


class Formula(_Found):
    """A general term in n, or a derivative in x."""

    def __init__(self, task: Task, scene: Scene, things: list[Thing], domain: Expr) -> None:
        super().__init__(task, scene, things)
        self.domain = domain

    def read(self, answer: str) -> list[tuple[Node, Thing]]:
        stated = [
            (node, as_real(self.evaluated(node))) for node in map(self.unnamed, answers.alternatives(answer))
        ]
        if any(thing.free_symbols - self.things[0].free_symbols for _, thing in stated):
            raise Unreadable("the answer has a letter that the result does not")
        return stated

    def is_right(self, stated: list[Thing]) -> bool:
        return len(stated) == 1 and (
            is_zero(self.things[0] - stated[0])
            if self.things[0].has(INDEX)
            else equivalent(self.things[0], self.domain, stated[0], all_of([]))
        )

    def require_form(self, node: Node, thing: Thing) -> None:
        if not answers.is_plain(node):
            raise Undecided("the answer has the right value but is not worked out")


class Families(_Found):
    """The general solution of a trigonometric equation: numbers, each with a step that repeats it."""

    def written(self, *, decimals: bool = False) -> str:
        families = dict.fromkeys(
            (start - step * sympy.floor(start / step), step) for start, step in map(_family, self.things)
        )
        k = sympy.Symbol("k")
        forms = [f"{latex_of(step * k)}+{latex_of(start)}".removesuffix("+0") for start, step in families]
        return (
            "或".join(f"${latex_of(sympy.Symbol(self.asked.text))}={form}$" for form in forms)
            + r"，$k\in\mathbf{Z}$"
        )

    def read(self, answer: str) -> list[tuple[Node, Thing]]:
        if NOTHING.fullmatch(answer):
            return []
        nodes = map(self.unnamed, answers.alternatives(answers.without_turns(answer)))
        return [(node, as_real(self.evaluated(node))) for node in nodes]

    def is_right(self, stated: list[Thing]) -> bool:
        return _covers(self.things, stated) and _covers(stated, self.things)

    def require_form(self, node: Node, thing: Thing) -> None:
        answers.require_finished_number(node)


def _family(thing: Expr) -> tuple[Expr, Expr]:
    """Its value at 0, and its step."""
    letters = list(thing.free_symbols)
    step = thing.diff(letters[0]) if letters else sympy.S.Zero
    if len(letters) > 1 or step.free_symbols or any(x.name not in ("k", TURNS) for x in letters):
        raise Unreadable("a general solution is written as x=a+bk, k∈Z")
    return thing.xreplace(dict.fromkeys(letters, sympy.S.Zero)), abs(step)


def _covers(ones: list[Expr], others: list[Expr]) -> bool:
    theirs = list(map(_family, ones))
    for start, step in map(_family, others):
        ratios = [step / other for _, other in theirs if other]
        if not all(ratio.is_Rational and ratio.q <= 24 for ratio in ratios):
            raise Undecided("two general solutions have no common period")
        for turn in range(sympy.ilcm(1, 1, *(ratio.q for ratio in ratios))):
            value = start + turn * step
            if not any(
                is_whole(tidy((value - a) / b)) if b else not step and not sign(value - a) for a, b in theirs
            ):
                return False
    return True


class OneSet(_Found):
    def read(self, answer: str) -> list[tuple[Node, Thing]]:
        node = answers.read_set(
            answer, is_range=self.asked.kind == "builder" or self.asked.text in ("domain", "image")
        )
        return [(node, self.members(node))]

    def members(self, node: Node) -> NumberSet:
        try:
            return as_set(self.evaluated(node))
        except Miswritten as error:
            raise malformed(str(error)) from error

    def require_form(self, node: Node, thing: Thing) -> None:
        pieces = list(map(self.members, node.args)) if node.kind == "sets" else []
        answers.require_finished_set(node, thing, pieces)


class Curves(_Found):
    def read(self, answer: str) -> list[tuple[Node, Thing]]:
        nodes = [parse_senior(text) for part in answer.split("或") for text in both_signs(part)]
        stated = [(node, self.evaluated(call("curve", node))) for node in nodes]
        if any(_open_letters(curve) for _, curve in stated):
            raise Unreadable("the answer has a letter that the result does not")
        return stated

    def require_form(self, node: Node, thing: Thing) -> None:
        answers.require_finished_curve(node)


class Intervals(_Found):
    """Where a function rises or falls."""

    def read(self, answer: str) -> list[tuple[Node, Thing]]:
        nodes = answers.alternatives(answer)
        if any(node.kind == "sets" for node in nodes):
            pieces = [piece for node in nodes for piece in (node.args if node.kind == "sets" else [node])]
            if self.is_right([self.members(piece) for piece in pieces]):
                raise Undecided("the answer joins intervals of monotonicity with ∪")
        return [(node, self.members(node)) for node in nodes]

    members: Callable[..., NumberSet] = OneSet.members

    def is_right(self, stated: list[Thing]) -> bool:
        (stretches,) = self.things

        def fits(ends: tuple[Expr, Expr], members: NumberSet) -> bool:
            closure = interval(*ends, "[]") & stretches.domain
            return (interval(*ends, "()") - members).is_empty() and (members - closure).is_empty()

        is_covered = all(any(fits(ends, members) for members in stated) for ends in stretches.ends)
        return is_covered and len(stated) == len(stretches.ends)

    def require_form(self, node: Node, thing: Thing) -> None:
        answers.require_finished_set(node, thing, [])


class Judged(SeniorResult):
    """The options are statements. The right one holds in every case that the givens allow."""

    def __init__(self, found: list[World]) -> None:
        self.worlds = found

    def written(self, *, decimals: bool = False) -> str:
        return ""

    def matches(self, answer: str) -> bool:
        nodes = shared_memberships([parse_senior(text) for text in split_list(respell_senior(answer))])
        if not nodes or not all(node.is_statement() for node in nodes):
            raise Unreadable("the option is no statement")
        with _no_verdict_without_a_value():
            return all(holds_in(world, Node("and", tuple(nodes))) for world in self.worlds)

    def same(self, first: str, second: str) -> bool:
        return False

    def character(self) -> object:
        return None


def holds_in(world: World, statement: Node) -> bool:
    """True when it holds whatever the open letters are, and false when it fails for one choice of them."""
    scene = world.scene
    _require_no_identities(None, world)
    strangers = {node.text for node in statement.walk() if node.marks == ("→",)} - scene.vectors
    strangers |= {
        end.text for node in statement.walk() if node.kind == "arrow" for end in node.args
    } - scene.points
    evaluator = world.evaluator()
    claim = evaluator.claim(statement)
    known = world.unknowns | {name for node in scene.definitions.values() for name in node.names()}
    if strangers := strangers | evaluator.free - known - ({"n"} if scene.sequences else set()):
        raise Undecided(f"the question says nothing of {min(strangers)}")
    settled = [replace(c, expression=tidy(c.expression)) for c in claim.required()]
    if len(settled) == len(claim.conditions()) and any(c.expression.free_symbols for c in settled):
        claim = all_of(settled)
    letters = set().union(*(c.expression.free_symbols for c in claim.conditions()))
    if not letters and (holds := claim.holds({})):
        return True
    if (example := world.case.example) is not None:
        if not letters:
            return holds
        for n in (1, 2, 3, 4) if letters <= {*example, INDEX} else ():
            point = {**example, INDEX: sympy.Integer(n)}
            if all_of(evaluator.domain).holds(point) and not claim.holds(point):
                return False
        if (
            all(c.mark == "=" and is_zero(c.expression) for c in claim.conditions())
            and claim.required() == claim.conditions()
        ):
            return True
    raise Undecided("a statement depends on letters that the conditions leave open")
