"""Exact values of formulas, built node by node. No text ever reaches sympy."""

import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeAlias

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.constants import plain
from services.maths.algebra.series import write_out
from services.maths.notation.tree import MAX_BITS, MAX_EXPONENT, MAX_WORKING_BITS, Node
from services.maths.problems import OverLimit, Undecided, Undefined, Unreadable

Expr: TypeAlias = Any  # sympy has no type annotations
Point = Mapping[Expr, Expr]

_COMPARE: dict[str, Callable[[int, int], bool]] = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge,
}  # fmt: skip


@dataclass(frozen=True)
class Condition:
    """`expression`, compared with zero by `mark`."""

    expression: Expr
    mark: str

    def holds(self, point: Point) -> bool:
        return _COMPARE[self.mark](sign(self.expression.xreplace(point)), 0)


@dataclass(frozen=True)
class Claim:
    """A comparison, or `and`, `or` or `not` over other claims."""

    kind: str
    parts: tuple["Claim | Condition", ...]

    def holds(self, point: Point) -> bool:
        results = (part.holds(point) for part in self.parts)
        return any(results) if self.kind == "or" else all(results) != (self.kind == "not")

    def required(self) -> list[Condition]:
        """The conditions that hold whenever it does, by its outer `and`."""
        parts = self.parts if self.kind == "and" else ()
        return [c for part in parts for c in (part.required() if isinstance(part, Claim) else [part])]

    def conditions(self) -> list[Condition]:
        return [c for part in self.parts for c in (part.conditions() if isinstance(part, Claim) else [part])]


def symbol(name: str) -> Expr:
    return sympy.Symbol(name, real=True)


def rational(value: Fraction) -> Expr:
    return sympy.Rational(value.numerator, value.denominator)


def sign(value: Expr) -> int:
    """Of a real constant. Zero is proved algebraically, never taken from small digits."""
    if value.is_Rational:
        return int(value.p > 0) - int(value.p < 0)
    try:
        near = value.evalf(30, strict=True)
    except sympy.PrecisionExhausted:
        near = None
    if near is not None and not (near.is_real and near.is_finite):
        raise Undecided("a value is not a real number")
    if near is not None and abs(near) > 1e-25:
        return 1 if near > 0 else -1
    if _is_zero(value):
        return 0
    raise Undecided("two numbers agree to many digits but could not be proved equal")


def _is_zero(value: Expr) -> bool:
    if sympy.expand(value) == 0 or sympy.expand(value := plain(value)) == 0:
        return True
    if value.has(sympy.log):
        return bool(sympy.cancel(sympy.expand_log(value, factor=True)) == 0 or sympy.simplify(value) == 0)
    try:
        return bool(sympy.minimal_polynomial(value, sympy.Dummy()).is_Symbol)
    except (sympy.polys.polyerrors.BasePolynomialError, NotImplementedError):
        return bool(sympy.simplify(value) == 0)


@dataclass
class Builder:
    """Builds values, noting in `domain` what they need in order to exist before anything cancels.

    Inner conditions come before the outer ones that rely on them.
    """

    values: Mapping[str, Expr] = field(default_factory=dict)
    domain: list[Condition] = field(default_factory=list)

    def value(self, node: Node) -> Expr:
        return _bounded(self._build(write_out(node) if node.has("dots") else node), MAX_BITS)

    def claim(self, node: Node) -> Claim:
        node = node.bare()
        if node.kind == "relation":
            sides = [self.value(side) for side in node.args]
            pairs = zip(sides, node.marks, sides[1:], strict=False)
            return Claim("and", tuple(Condition(left - right, mark) for left, mark, right in pairs))
        if not node.is_statement():
            raise Unreadable("an equation or inequality was expected")
        if node.kind == "call":
            value = self.value(node.args[0])
            return Claim("and", (Condition(value - sympy.floor(value), "="),))
        return Claim(node.kind, tuple(map(self.claim, node.args)))

    def require(self, expression: Expr, mark: str, otherwise: str) -> None:
        condition = Condition(expression, mark)
        if expression.free_symbols:
            self.domain.append(condition)
        elif not condition.holds({}):
            raise Undefined(otherwise)

    def _build(self, node: Node) -> Expr:
        if node.is_statement():
            raise Unreadable("a value was expected, not an equation or inequality")
        if node.kind == "number":
            return rational(Fraction(node.text))
        if node.kind == "name":
            return self.values[node.text] if node.text in self.values else symbol(node.text)
        return self._combine(node, [self._build(child) for child in node.args])

    def _combine(self, node: Node, parts: list[Expr]) -> Expr:
        match node.kind:
            case "pi":
                return sympy.pi
            case "group":
                return parts[0]
            case "percent":
                return parts[0] / 100
            case "degrees":
                return parts[0] * sympy.pi / 180
            case "mixed":
                return parts[0] + self._divide(parts[1], parts[2])
            case "fraction":
                return _bounded(self._divide(*parts))
            case "power":
                return self._power(*parts)
            case "call":
                return self._call(node.text, parts)
        return self._fold(node.kind, zip(node.marks, parts, strict=True))

    def _fold(self, kind: str, parts: Iterable[tuple[str, Expr]]) -> Expr:
        total = sympy.Integer(kind == "product")
        steps = {"+": operator.add, "-": operator.sub, "/": self._divide}
        for mark, part in parts:
            total = _bounded(steps.get(mark, operator.mul)(total, part))
            if _is_surd(total) and _bits(total) > MAX_EXPONENT:
                total = sympy.expand(sympy.radsimp(total))
        return total

    def _divide(self, top: Expr, bottom: Expr) -> Expr:
        self.require(bottom, "!=", "it divides by zero")
        return top / bottom

    def _power(self, base: Expr, exponent: Expr) -> Expr:
        if exponent.is_number and base not in (0, 1, -1):
            if _bits(base) * abs(exponent) > MAX_WORKING_BITS:
                raise OverLimit(f"a power would have more than {MAX_WORKING_BITS} bits")
            if exponent.is_Integer and exponent > MAX_EXPONENT and _is_surd(base):
                return _raised(base, int(exponent))
            is_large = abs(exponent) > MAX_EXPONENT and not (base.is_Rational and exponent.is_Integer)
            if is_large or (exponent.is_Rational and exponent.q > MAX_EXPONENT):
                raise OverLimit(f"an exponent lies outside ±{MAX_EXPONENT}")
        if not exponent.is_Rational:
            if base.is_number and sign(base) <= 0:
                raise Undecided("a power of a number that is not positive has an unknown exponent")
            self.require(base, ">", "")
            return base**exponent
        if exponent <= 0:
            self.require(base, "!=", "zero has no zeroth or negative power")
        if exponent.q % 2 == 0:
            self.require(base, ">=", "it takes an even root of a negative number")
        elif exponent.q > 1:
            direction = sympy.Integer(sign(base)) if base.is_number else sympy.sign(base)
            return direction ** (exponent.p % 2) * abs(base) ** exponent
        return base**exponent

    def _call(self, name: str, parts: list[Expr]) -> Expr:
        first = parts[0]
        if name in ("sqrt", "root"):
            index = parts[1] if name == "root" else sympy.Integer(2)
            if not index.is_Integer or index < 2:
                raise Undecided("a root's index is not a whole number above 1")
            return self._power(first, 1 / index)
        if name in ("log", "lg", "ln"):
            base = parts[1] if len(parts) > 1 else sympy.Integer(10) if name == "lg" else sympy.E
            self.require(first, ">", "it takes the logarithm of a number that is not positive")
            self.require(base, ">", "a logarithm's base is not positive")
            self.require(base - 1, "!=", "a logarithm's base is 1")
            return sympy.log(first, base)
        if name == "tan":
            self.require(sympy.cos(first), "!=", "it takes the tangent of a right angle")
        if name in ("gcd", "lcm", "mod") and not all(part.is_Integer for part in parts):
            raise Undecided(f"{name} takes whole numbers")
        if name == "mod":
            self.require(parts[1], "!=", "it divides by zero")
        functions = {
            "abs": sympy.Abs, "gcd": sympy.igcd, "lcm": sympy.ilcm, "mod": sympy.Mod, "min": sympy.Min,
            "max": sympy.Max, "floor": sympy.floor, "sin": sympy.sin, "cos": sympy.cos, "tan": sympy.tan,
        }  # fmt: skip
        result = functions[name](*parts)
        return abs(sympy.Integer(result)) if name in ("gcd", "lcm") else result


def _bits(value: Expr) -> int:
    numbers = [value] if value.is_Rational else value.atoms(sympy.Rational)
    return max((max(abs(n.p), n.q).bit_length() for n in numbers), default=1)


def _is_surd(value: Expr) -> bool:
    """An irrational or complex number made of square roots."""
    if value.is_Rational or not value.is_number or value.atoms(sympy.Function, sympy.NumberSymbol):
        return False
    return all(power.exp in (sympy.S.Half, -1) for power in value.atoms(sympy.Pow))


def _raised(surd: Expr, times: int) -> Expr:
    """By squaring, which keeps it a short sum."""
    if times == 1:
        return surd
    return sympy.expand(_raised(surd, times // 2) ** 2 * surd ** (times % 2))


def _bounded(value: Expr, limit: int = MAX_WORKING_BITS) -> Expr:
    if _bits(value) > limit:
        raise OverLimit(f"a number has more than {limit} bits")
    return value
