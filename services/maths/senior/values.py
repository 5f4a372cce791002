"""What a formula may stand for besides a real number, and when two such things are the same."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, TypeAlias

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.constants import CIRCULAR, plain
from services.maths.algebra.exact import Expr, sign, symbol
from services.maths.problems import Miswritten, Undecided, Unreadable
from services.maths.senior.sets import NumberSet, interval

Thing: TypeAlias = Any  # a number, or one of the classes here
X, Y = symbol("x"), symbol("y")
INDEX = sympy.Symbol("n", integer=True, positive=True)
_TRIED = ("1", "2", "3", "4", "5", "6", "1/3", "7/5", "-2/7", "-3")


@dataclass(frozen=True)
class Vector:
    """Also a point, and an open interval until its use says which."""

    parts: tuple[Expr, ...]

    def pairs(self, other: Thing) -> list[tuple[Expr, Expr]]:
        if not isinstance(other, Vector) or len(other.parts) != len(self.parts):
            raise Unreadable("a vector meets something that is no vector of its size")
        return list(zip(self.parts, other.parts, strict=True))

    def plus(self, other: Thing, times: int = 1) -> "Vector":
        return Vector(tuple(mine + times * theirs for mine, theirs in self.pairs(other)))

    def scaled(self, factor: Expr) -> "Vector":
        return Vector(tuple(part * factor for part in self.parts))

    def dot(self, other: Thing) -> Expr:
        return sympy.expand(sum(mine * theirs for mine, theirs in self.pairs(other)))

    def length(self) -> Expr:
        return sympy.sqrt(self.dot(self))

    def minors(self, other: Thing) -> list[Expr]:
        """All are zero when the two are parallel."""
        return [a * d - b * c for (a, b), (c, d) in combinations(self.pairs(other), 2)]


@dataclass(frozen=True)
class Curve:
    """Where `expression`, in x and y, is zero."""

    expression: Expr

    def is_conic(self) -> bool:
        """Or a line."""
        return bool(self.expression.is_polynomial(X, Y)) and sympy.total_degree(self.expression, X, Y) in (
            1,
            2,
        )

    def coefficients(self) -> Vector:
        if not self.is_conic():
            raise Undecided("only lines and conics are compared by their equations")
        polynomial = sympy.Poly(self.expression, X, Y)
        return Vector(tuple(map(polynomial.coeff_monomial, (X, Y, 1, X * X, X * Y, Y * Y))))

    def normal(self) -> Vector:
        parts = self.coefficients().parts
        if any(part != 0 for part in parts[3:]):
            raise Undecided("a line was expected")
        return Vector(parts[:2])


@dataclass(frozen=True)
class Outcomes:
    """A finite set of tuples. It can only be counted."""

    size: int


@dataclass(frozen=True)
class Stretches:
    """Where a function rises, or falls. Each may be written with or without the ends in `domain`."""

    ends: tuple[tuple[Expr, Expr], ...]
    domain: NumberSet


def as_number(thing: Thing) -> Expr:
    if not isinstance(thing, sympy.Expr) or thing.is_infinite:
        raise Unreadable("a number was expected, not a set, vector, curve or ∞")
    return thing


def as_real(thing: Thing) -> Expr:
    real, imaginary = halves(as_number(thing))
    if imaginary != 0:
        raise Undecided("a real number was expected, not a complex one")
    return real


def as_constant(thing: Thing) -> Expr:
    value = as_real(thing)
    if value.free_symbols and (value := tidy(value)).free_symbols:
        raise Undecided(f"the conditions do not fix {min(map(str, value.free_symbols))}")
    return value


def as_vector(thing: Thing) -> Vector:
    if not isinstance(thing, Vector):
        raise Unreadable("a vector was expected")
    return thing


def as_set(thing: Thing) -> NumberSet:
    if isinstance(thing, Vector) and len(thing.parts) == 2:
        return bounded_by(thing.parts, "()")
    if not isinstance(thing, NumberSet):
        raise Unreadable("a set of numbers was expected")
    return thing


def bounded_by(ends: tuple[Expr, ...], brackets: str) -> NumberSet:
    low, high = (end if end in (sympy.oo, -sympy.oo) else as_constant(end) for end in ends)
    is_closed_at_infinity = (low.is_infinite and brackets[0] == "[") or (
        high.is_infinite and brackets[1] == "]"
    )
    if is_closed_at_infinity or not (
        high - low == sympy.oo or ((high - low).is_finite and sign(high - low) > 0)
    ):
        raise Miswritten("an interval's ends are miswritten")
    return interval(low, high, brackets)


def halves(value: Expr) -> tuple[Expr, Expr]:
    """The real and imaginary parts. Every letter is real, and i stands in no denominator or function."""
    if not value.has(sympy.I):
        return value, sympy.S.Zero
    opened = sympy.expand(value, denom=False, power_exp=False, log=False)
    real, imaginary = opened.as_independent(sympy.I, as_Add=True)
    if (imaginary := sympy.expand(-sympy.I * imaginary)).has(sympy.I):
        raise Undecided("a complex number could not be written as a+bi")
    return real, imaginary


def tidy(value: Expr) -> Expr:
    if value.is_Rational or value.is_infinite:
        return value
    if value.has(sympy.I):
        real, imaginary = map(tidy, halves(value))
        return real + imaginary * sympy.I
    value = plain(value)
    if value.has(*CIRCULAR, sympy.log):
        return min(value, sympy.simplify(value), key=sympy.count_ops)
    if value.free_symbols:
        return min(value, sympy.expand(value), sympy.simplify(value), key=sympy.count_ops)
    return sympy.expand(sympy.radsimp(sympy.sqrtdenest(sympy.expand(value))))


def same(first: Thing, second: Thing) -> bool:
    """Proved either way, or `Undecided`."""
    if isinstance(first, NumberSet) or isinstance(second, NumberSet):
        return as_set(first).equals(as_set(second))
    if isinstance(first, Vector):
        return all(same(*pair) for pair in first.pairs(second))
    if isinstance(first, Curve) and isinstance(second, Curve):
        return all(map(is_zero, first.coefficients().minors(second.coefficients())))
    if isinstance(first, Stretches) and isinstance(second, Stretches):
        return first.ends == second.ends
    return all(map(is_zero, halves(as_number(first) - as_number(second))))


def is_zero(value: Expr) -> bool:
    """For every value of its letters."""
    if not value.free_symbols:
        return not sign(value)
    if sympy.expand(value) == 0:
        return True
    letters = sorted(value.free_symbols, key=str)
    for trial in range(len(_TRIED)):
        numbers = [sympy.Rational(_TRIED[(trial + 3 * place) % len(_TRIED)]) for place in range(len(letters))]
        if all(n.is_Integer and n > 0 for x, n in zip(letters, numbers, strict=True) if x.is_integer):
            there = value.xreplace(dict(zip(letters, numbers, strict=True)))
            if there.is_real and sign(there):
                return False
    if sympy.simplify(plain(value)) == 0:
        return True
    raise Undecided("two expressions agree wherever they were tried, but could not be proved equal")


def open_letters(thing: Thing) -> set[Expr]:
    if isinstance(thing, Curve):
        return {x for x in thing.expression.free_symbols if x.name not in ("x", "y")}
    parts = thing.parts if isinstance(thing, Vector) else [thing] if isinstance(thing, sympy.Expr) else []
    return set().union(*(part.free_symbols for part in parts))
