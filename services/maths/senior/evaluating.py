"""The value of a senior formula in a scene, once some of its unknowns are known."""

from dataclasses import dataclass, field, replace
from functools import reduce
from operator import and_, or_

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Builder, Claim, Condition, Expr, Point, symbol
from services.maths.algebra.series import write_out
from services.maths.algebra.solving import all_of
from services.maths.notation.tree import Node
from services.maths.problems import Miswritten, Undecided, Unreadable
from services.maths.senior import binding, relations
from services.maths.senior.described import described_set
from services.maths.senior.library import PLAIN_FUNCTIONS, arrangements, conjugate, natural
from services.maths.senior.scene import DECLARATIONS, Scene, sequence_name
from services.maths.senior.sequences import Terms
from services.maths.senior.sets import NAMED, listed
from services.maths.senior.values import (
    INDEX,
    Thing,
    Vector,
    as_constant,
    as_number,
    as_real,
    as_set,
    as_vector,
    bounded_by,
    halves,
    tidy,
)


@dataclass
class Evaluator(Builder):
    """`values` are the bound letters. Its lists and sets are shared with inner evaluators."""

    scene: Scene = field(default_factory=Scene)
    point: Point = field(default_factory=dict)
    # Letters that were met as unknowns, and as the variable of a function that is studied.
    free: set[str] = field(default_factory=set)
    studied: set[str] = field(default_factory=set)
    # Squared lengths of vectors said to be parallel or perpendicular. Books disagree about a zero one.
    directions: list[Expr] = field(default_factory=list)
    terms: dict[str, Terms] = field(default_factory=dict)

    def thing(self, node: Node) -> Thing:
        return self._build(write_out(node) if node.has("dots") else node)

    def real(self, node: Node) -> Expr:
        return as_real(self.thing(node))

    def claim(self, node: Node) -> Claim:
        return relations.claim(self, node.bare())

    def binding(self, values: dict[str, Thing]) -> "Evaluator":
        return replace(self, values={**self.values, **values})

    def inner(self, name: str, **assumptions: bool) -> tuple["Evaluator", Expr]:
        """An evaluator with a domain of its own, in which the letter is a new variable."""
        variable = sympy.Dummy(name, real=True, **assumptions)
        return replace(self.binding({name: variable}), domain=[]), variable

    def holds(self, node: Node) -> bool:
        stated = self.claim(node)
        if letters := set().union(*(condition.expression.free_symbols for condition in stated.conditions())):
            raise Undecided(f"a condition, or the piece of a function, depends on {min(map(str, letters))}")
        return stated.holds({})

    def unknown(self, name: str) -> Expr:
        letter = INDEX if name == "n" and self.scene.sequences else symbol(name)
        return self.point.get(letter, letter)

    def sequence(self, name: str) -> Terms:
        if name not in self.scene.sequences:
            raise Unreadable(
                f"{name} is no sequence; assume arithmetic({name}), geometric({name}) or sequence({name})"
            )
        if name not in self.terms:
            self.terms[name] = Terms(
                name,
                self.scene.sequences[name],
                self.unknown,
                lambda node, bound: self.binding(bound).real(node),
            )
        return self.terms[name]

    def standing_conditions(self) -> Claim:
        """What the declarations require."""
        conditions = [c for name in self.scene.sequences for c in self.sequence(name).conditions()]
        if not self.scene.dimensions:
            loose = enumerate(self._loose_vectors())
            conditions += [Condition(self._vector(name).parts[place], ">=") for place, name in loose]
        return all_of(conditions)

    def _build(self, node: Node) -> Thing:
        match node.kind:
            case "name" | "point":
                return self._named(node)
            case "indexed":
                return self._term(node, self.real(node.args[0]))
            case "builder":
                return described_set(self, node.args[0], list(node.args[1:]))
            case "apply" | "slope":
                return binding.evaluate(self, node)
            case "call" if node.text in binding.FUNCTIONS:
                return binding.evaluate(self, node)
            case "call" if node.text in ("term", "total", "step"):
                return getattr(self.sequence(sequence_name(node.args[0])), node.text)(
                    *map(self.real, node.args[1:])
                )
        return super()._build(node)

    def _named(self, node: Node) -> Thing:
        name, scene = node.text, self.scene
        if name in self.values:
            return self.values[name]
        if name in scene.definitions:
            return self._build(scene.definitions[name])
        if scene.sequence_of(node):
            return self._term(node, sympy.Integer(name.partition("_")[2]))
        if name in scene.vectors or name in scene.points:
            return self._vector(name)
        if name not in scene.unknowns:
            if name in NAMED:
                return NAMED[name]
            if name in ("e", "i"):
                return sympy.E if name == "e" else sympy.I
        self.free.add(name)
        if scene.is_complex:
            return self.unknown(name) + self.unknown(f"the imaginary part of {name}") * sympy.I
        return self.unknown(name)

    def _term(self, node: Node, index: Expr) -> Expr:
        name = self.scene.sequence_of(node) or node.text
        terms = self.sequence(name)
        return terms.term(index) if node.text.partition("_")[0] == name else terms.total(index)

    def _loose_vectors(self) -> list[str]:
        """Without coordinates, the first point is the origin and the first two vectors set the axes."""
        scene = self.scene
        loose = [n for n in (*sorted(scene.vectors), *sorted(scene.points)[1:]) if n not in scene.definitions]
        if len(loose) > 2:
            raise Undecided("more than two vectors without coordinates need not lie in one plane")
        return loose

    def _vector(self, name: str) -> Vector:
        size = open_axes = self.scene.dimensions
        if not size:
            loose = self._loose_vectors()
            size, open_axes = 2, loose.index(name) + 1 if name in loose else 0
        parts = [self.unknown(f"the {axis} of {name}") for axis in "xyz"[:open_axes]]
        return Vector((*parts, *[sympy.S.Zero] * (size - open_axes)))

    def _combine(self, node: Node, parts: list[Thing]) -> Thing:
        match node.kind:
            case "group":
                return parts[0]
            case "infinity":
                return sympy.oo
            case "tuple":
                return Vector(
                    tuple(part if part in (sympy.oo, -sympy.oo) else as_real(part) for part in parts)
                )
            case "interval" if len(parts) == 2:
                return bounded_by(tuple(parts), node.text)
            case "interval":
                raise Unreadable("an interval has two ends")
            case "arrow":
                return as_vector(parts[1]).plus(parts[0], -1)
            case "set":
                members = listed(map(as_constant, parts))
                if len(members.cuts) < len(parts):
                    raise Miswritten("a set lists an element twice")
                return members
            case "sets":
                return reduce(and_ if node.text == "∩" else or_, map(as_set, parts))
            case "call":
                return self._call(node.text, parts)
            case "sum" if parts == [sympy.oo]:
                return -sympy.oo if node.marks == ("-",) else sympy.oo
        if any(isinstance(part, Vector) for part in parts):
            return self._with_vectors(node, parts)
        return super()._combine(node, list(map(as_number, parts)))

    def _with_vectors(self, node: Node, parts: list[Thing]) -> Thing:
        if node.kind == "sum":
            total = as_vector(parts[0]).scaled(0)
            for mark, part in zip(node.marks, parts, strict=True):
                total = total.plus(part, -1 if mark == "-" else 1)
            return total
        if node.kind == "power" and parts[1] == 2:
            return parts[0].dot(parts[0])
        marks = node.marks or ("*", "/")
        vectors = [(mark, part) for mark, part in zip(marks, parts, strict=False) if isinstance(part, Vector)]
        is_plain = all(mark != "/" for mark, _ in vectors) and (len(vectors) == 1 or vectors[1][0] == "*")
        if node.kind not in ("product", "fraction") or len(vectors) > 2 or not is_plain:
            raise Unreadable("vectors are only added, scaled, and multiplied in pairs with a dot")
        numbers = [
            (m, as_real(part)) for m, part in zip(marks, parts, strict=True) if not isinstance(part, Vector)
        ]
        scaled = vectors[0][1].scaled(self._fold("product", numbers))
        return scaled.dot(vectors[1][1]) if len(vectors) == 2 else scaled

    def _divide(self, top: Expr, bottom: Expr) -> Expr:
        if not bottom.has(sympy.I):
            return super()._divide(top, bottom)
        real, imaginary = halves(bottom)
        return sympy.expand(top * conjugate(bottom)) * super()._divide(sympy.S.One, real**2 + imaginary**2)

    def _power(self, base: Expr, exponent: Expr) -> Expr:
        exponent = as_real(exponent)
        if base.has(sympy.I) and exponent.is_Integer:
            self.require(
                sum(half**2 for half in halves(base)), "!=" if exponent <= 0 else ">=", "it divides by zero"
            )
            raised = sympy.expand(super()._power(base, abs(exponent))) if exponent else sympy.S.One
            return self._divide(sympy.S.One, raised) if exponent < 0 else raised
        if exponent.free_symbols and exponent.is_integer and base.is_number and as_real(base) != 0:
            return base**exponent
        return super()._power(as_real(base), exponent)

    def _call(self, name: str, parts: list[Thing]) -> Thing:
        first = parts[0]
        if name in PLAIN_FUNCTIONS:
            return PLAIN_FUNCTIONS[name](*parts)
        if name == "abs" and isinstance(first, Vector):
            return first.length()
        if name == "abs" and as_number(first).has(sympy.I):
            return sympy.sqrt(sympy.expand(first * conjugate(first)))
        if name == "tan" and as_real(first).free_symbols:
            # Sympy 1.14 takes tan(x+π/2+kπ) for tan(x).
            return self._divide(sympy.sin(first), sympy.cos(first))
        if name == "angle":
            cosine = self._divide(as_vector(first).dot(parts[1]), first.length() * parts[1].length())
            return sympy.acos(tidy(cosine))
        if name in ("comb", "perm"):
            ways, among = arrangements(*parts), as_real(first)
            self.require(among - parts[1], ">=", "it chooses more than there are")
            self.require(among - sympy.floor(among), "=", "it chooses among a number that is not whole")
            return ways / sympy.factorial(natural(parts[1])) if name == "comb" else ways
        if name in DECLARATIONS:
            raise Unreadable(f"{name}(…) declares something, and belongs in `assume`")
        return super()._call(name, list(map(as_real, parts)))
