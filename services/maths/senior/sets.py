"""Sets of real numbers, compared by trying each at finitely many telling values."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import lcm

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Expr, sign
from services.maths.algebra.solving import between, inside, ordered
from services.maths.problems import OverLimit, Undecided

MAX_ELEMENTS = 5000
_MAX_PERIOD = 200


@dataclass(frozen=True)
class NumberSet:
    """Between neighbouring `cuts` it holds all fractions or none, and whole numbers by their remainder."""

    contains: Callable[[Expr], bool]
    cuts: tuple[Expr, ...] = ()
    period: int = 1

    def joined(self, other: "NumberSet", rule: Callable[[bool, bool], bool]) -> "NumberSet":
        if (period := lcm(self.period, other.period)) > _MAX_PERIOD:
            raise OverLimit(f"a set repeats only after more than {_MAX_PERIOD} numbers")
        cuts = tuple(ordered([*self.cuts, *other.cuts]))
        return NumberSet(lambda value: rule(self.contains(value), other.contains(value)), cuts, period)

    def __and__(self, other: "NumberSet") -> "NumberSet":
        return self.joined(other, lambda mine, theirs: mine and theirs)

    def __or__(self, other: "NumberSet") -> "NumberSet":
        return self.joined(other, lambda mine, theirs: mine or theirs)

    def __sub__(self, other: "NumberSet") -> "NumberSet":
        return self.joined(other, lambda mine, theirs: mine and not theirs)

    def is_empty(self) -> bool:
        telling = [value for low, high in self._gaps() for value in self._samples(low, high)]
        return not any(map(self.contains, [*self.cuts, *telling]))

    def equals(self, other: "NumberSet") -> bool:
        return (self - other).is_empty() and (other - self).is_empty()

    def is_finite(self) -> bool:
        for low, high in self._gaps():
            fraction, *wholes = self._samples(low, high)
            if self.contains(fraction) or ((high - low).is_infinite and any(map(self.contains, wholes))):
                return False
        return True

    def elements(self) -> list[Expr]:
        if not self.is_finite():
            raise Undecided("a set that is counted or listed is infinite")
        found = list(self.cuts)
        for low, high in pairwise(self.cuts):
            if any(map(self.contains, self._samples(low, high))):
                if high - low > MAX_ELEMENTS:
                    raise OverLimit(f"a set has more than {MAX_ELEMENTS} elements")
                found += map(sympy.Integer, range(sympy.floor(low) + 1, sympy.ceiling(high)))
        return sorted(filter(self.contains, found), key=float)

    def as_intervals(self) -> Expr:
        """As a sympy set of intervals and points."""
        pieces = []
        for low, high in self._gaps():
            if len(held := set(map(self.contains, self._samples(low, high)))) > 1:
                raise Undecided("a set holds some numbers of an interval and not others")
            pieces += [sympy.Interval.open(low, high)] if held.pop() else []
        return sympy.Union(*pieces, sympy.FiniteSet(*filter(self.contains, self.cuts)))

    def _gaps(self) -> Iterator[tuple[Expr, Expr]]:
        return pairwise([-sympy.oo, *self.cuts, sympy.oo])

    def _samples(self, low: Expr, high: Expr) -> list[Expr]:
        """A number of the gap that is not whole, then a whole one of each remainder."""
        if low.is_infinite:
            low = (sympy.S.Zero if high.is_infinite else sympy.floor(high)) - self.period - 1
        first = sympy.floor(low) + 1
        wholes = [first + step for step in range(self.period)]
        wholes = [whole for whole in wholes if high.is_infinite or sign(high - whole) > 0]
        return [inside(low, wholes[0] if wholes else high), *wholes]


def is_whole(value: Expr) -> bool:
    return bool(value.is_Integer or (not value.is_Rational and not sign(value - sympy.floor(value))))


def listed(values: Iterable[Expr]) -> NumberSet:
    members = tuple(ordered(values))
    return NumberSet(lambda value: any(not sign(value - member) for member in members), members)


def interval(low: Expr, high: Expr, brackets: str) -> NumberSet:
    def is_within(room: Expr, closed: bool) -> bool:
        return room == sympy.oo or sign(room) >= (0 if closed else 1)

    return NumberSet(
        lambda value: (
            is_within(value - low, brackets[0] == "[") and is_within(high - value, brackets[1] == "]")
        ),
        tuple(end for end in (low, high) if not end.is_infinite),
    )


def multiples(step: int, offset: int) -> NumberSet:
    return NumberSet(lambda value: is_whole((value - offset) / step), (), abs(step))


def from_test(contains: Callable[[Expr], bool], cuts: list[Expr]) -> NumberSet:
    """Of a test that changes at the cuts only. Each stretch is tried once."""
    at_cuts, in_gaps = list(map(contains, cuts)), list(map(contains, between(cuts)))

    def looked_up(value: Expr) -> bool:
        for place, cut in enumerate(cuts):
            if (side := sign(value - cut)) <= 0:
                return in_gaps[place] if side else at_cuts[place]
        return in_gaps[-1]

    return NumberSet(looked_up, tuple(cuts))


REALS = NumberSet(lambda value: True)
WHOLES = multiples(1, 0)
NAMED = {
    "R": REALS,
    "Z": WHOLES,
    "N": WHOLES & interval(sympy.S.Zero, sympy.oo, "[)"),
    "N+": WHOLES & interval(sympy.S.Zero, sympy.oo, "()"),
}
