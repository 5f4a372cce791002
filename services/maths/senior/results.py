"""The results of senior tasks: values, sets, curves and general solutions."""

from abc import abstractmethod
from collections.abc import Sequence
from string import ascii_letters

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.eliminating import TURNS
from services.maths.algebra.equality import equivalent
from services.maths.algebra.exact import Expr, sign
from services.maths.algebra.solving import all_of
from services.maths.notation.printed import open_systems, split_list
from services.maths.notation.senior import parse_senior
from services.maths.notation.tree import Node, call
from services.maths.problems import Miswritten, Undecided, Unreadable
from services.maths.senior import answers
from services.maths.senior.evaluating import Evaluator
from services.maths.senior.finished import Finish
from services.maths.senior.scene import Scene, sequence_name
from services.maths.senior.sets import NumberSet, interval, is_whole
from services.maths.senior.values import (
    INDEX,
    Curve,
    Thing,
    Vector,
    as_real,
    as_set,
    is_zero,
    open_letters,
    same,
    tidy,
)
from services.maths.senior.worlds import World
from services.maths.senior.writing import latex_of
from services.maths.tasks import Task
from services.maths.verifying.answers import NOTHING, both_signs, malformed
from services.maths.verifying.results import Result


class SeniorResult(Result):
    worlds: list[World]
    has_choices = False


def _same_things(ones: Sequence[Thing], others: Sequence[Thing]) -> bool:
    return all(any(same(one, other) for other in others) for one in ones) and all(
        any(same(one, other) for one in ones) for other in others
    )


class _Found(SeniorResult):
    """Every value that what is asked can take."""

    def __init__(self, task: Task, scene: Scene, things: list[Thing]) -> None:
        self.asked, self.things, self.has_choices = task.formulas[0], things, len(things) > 1
        # An answer may use the question's letters, but nothing that the question defines.
        self.blank = Scene(sequences=dict(scene.sequences), unknowns=scene.unknowns)
        self.finish, self.labels = Finish(self.evaluated), _labels(self.asked, scene)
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

    def members(self, node: Node) -> NumberSet:
        try:
            return as_set(self.evaluated(node))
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
        is_label = name.kind in ("name", "indexed", "slope") and name.text in self.labels
        if node.marks != ("=",) or not (is_asked or is_label):
            raise Unreadable("the answer does not give the value that is asked for")
        return node.args[1]


def _labels(asked: Node, scene: Scene) -> set[str]:
    """The letters by which an answer may name what was asked for in words, as d names a 公差."""
    if asked.kind != "call":
        return set()
    if asked.text in ("term", "total"):
        name = sequence_name(asked.args[0])
        return {name} if asked.text == "term" else {"S", *(s for s, of in scene.sums.items() if of == name)}
    if asked.text in ("zeros", "argmax", "argmin"):
        return {asked.args[1].text + number for number in ("", "_1", "_2", "_3", "_4")}
    return set(ascii_letters) - asked.names() - scene.definitions.keys()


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
        if any(isinstance(thing, NumberSet) for _, thing in stated):
            raise Unreadable("the answer is a set, and the result is not")
        if any(open_letters(thing) for _, thing in stated):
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
        if isinstance(thing, Vector) and node.kind != "tuple":
            raise Undecided("the answer has the right value but is not worked out")
        for part in node.args if node.kind == "tuple" else [node]:
            self.finish.number(part)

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
        self.finish.formula(node)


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
        self.finish.number(node)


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
        asked = self.asked
        ranging = (
            asked.args[0] if asked.kind == "builder" else asked.args[1] if asked.text == "domain" else None
        )
        node = answers.read_set(answer, "y" if asked.text == "image" else ranging.text if ranging else None)
        return [(node, self.members(node))]

    def require_form(self, node: Node, thing: Thing) -> None:
        self.finish.set(node, thing)


class Curves(_Found):
    def read(self, answer: str) -> list[tuple[Node, Thing]]:
        nodes = [parse_senior(text) for part in answer.split("或") for text in both_signs(part)]
        stated = [(node, self.evaluated(call("curve", node))) for node in nodes]
        if any(open_letters(curve) for _, curve in stated):
            raise Unreadable("the answer has a letter that the result does not")
        return stated

    def is_right(self, stated: list[Thing]) -> bool:
        """Two lines may come as one equation, as asymptotes do."""
        if len(self.things) == 1 and len(stated) == 2 and not super().is_right(stated):
            both = Curve(sympy.expand(stated[0].expression * stated[1].expression))
            return both.is_conic() and same(self.things[0], both)
        return super().is_right(stated)

    def require_form(self, node: Node, thing: Thing) -> None:
        for side in node.args:
            self.finish.formula(side)


class Intervals(_Found):
    """Where a function rises or falls."""

    def read(self, answer: str) -> list[tuple[Node, Thing]]:
        nodes = answers.alternatives(answer)
        if "或" in answer or any(node.kind == "sets" for node in nodes):
            pieces = [piece for node in nodes for piece in (node.args if node.kind == "sets" else [node])]
            if self.is_right([self.members(piece) for piece in pieces]):
                raise Undecided("the answer joins intervals of monotonicity with ∪ or 或")
        return [(node, self.members(node)) for node in nodes]

    def is_part(self, answer: str) -> bool:
        """Whether each stated interval lies within one of the result's."""
        (stretches,) = self.things
        closures = [interval(low, high, "[]") & stretches.domain for low, high in stretches.ends]
        return all(any((members - one).is_empty() for one in closures) for _, members in self.read(answer))

    def is_right(self, stated: list[Thing]) -> bool:
        (stretches,) = self.things

        def fits(ends: tuple[Expr, Expr], members: NumberSet) -> bool:
            closure = interval(*ends, "[]") & stretches.domain
            return (interval(*ends, "()") - members).is_empty() and (members - closure).is_empty()

        is_covered = all(any(fits(ends, members) for members in stated) for ends in stretches.ends)
        return is_covered and len(stated) == len(stretches.ends)

    def require_form(self, node: Node, thing: Thing) -> None:
        self.finish.set(node, thing)
