"""A function of one letter, studied through the stretches on which it is monotonic."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import pairwise
from operator import or_
from typing import NamedTuple

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.constants import over_sines
from services.maths.algebra.exact import Claim, Condition, Expr, sign
from services.maths.algebra.solving import Region, all_of, between, ordered, window_of
from services.maths.algebra.transcendental import frequency, is_periodic
from services.maths.problems import Undecided
from services.maths.senior.sets import NumberSet, from_test, interval, listed
from services.maths.senior.values import Stretches, tidy


class _Piece(NamedTuple):
    low: Expr
    high: Expr
    direction: int


@dataclass(frozen=True)
class Graph:
    """Whatever the formulas allow is continuous where it is defined, but for `floor`, which is refused."""

    value: Expr
    unknown: Expr
    claim: Claim

    def __post_init__(self) -> None:
        parts = [self.value, *(condition.expression for condition in self.claim.conditions())]
        if others := set().union(*(part.free_symbols for part in parts)) - {self.unknown}:
            raise Undecided(f"a function is studied only once its parameter {min(map(str, others))} is fixed")
        if any(part.has(sympy.floor, sympy.sign, sympy.Min, sympy.Max) for part in parts):
            raise Undecided("functions with floor, min, max or an odd root are not studied")

    @cached_property
    def domain(self) -> NumberSet:
        return solutions(self.unknown, self.claim)

    def zeros(self) -> NumberSet:
        return solutions(self.unknown, all_of([self.claim, Condition(self.value, "=")]))

    def image(self) -> NumberSet:
        graph = self._one_period()
        reached = [listed(graph._at(cut) for cut in graph._cuts if graph.domain.contains(cut))]
        for (low, high, direction), middle in graph._pieces:
            if direction:
                ends = (graph._near(low, "+"), graph._near(high, "-"))[::direction]
                reached.append(interval(ends[0], ends[1], "()"))
            else:
                reached.append(listed([graph._at(middle)]))
        return reduce(or_, reached)

    def extreme(self, direction: int) -> Expr:
        image = self.image()
        if image.cuts:
            end = image.cuts[-1 if direction > 0 else 0]
            beyond = interval(end, sympy.oo, "()") if direction > 0 else interval(-sympy.oo, end, "()")
            if image.contains(end) and (image & beyond).is_empty():
                return end
        raise Undecided(f"the function has no {'greatest' if direction > 0 else 'least'} value")

    def stretches(self, direction: int) -> Stretches:
        return Stretches(tuple((p.low, p.high) for p in self._runs if p.direction == direction), self.domain)

    def turning_point(self, direction: int) -> Expr:
        """Where it has its one local maximum, for 1, or minimum."""
        found = [
            before.high
            for before, after in pairwise(self._runs)
            if (before.direction, after.direction) == (direction, -direction) and self._meet(before, after)
        ]
        if len(found) != 1:
            raise Undecided(f"the function has {len(found)} such turning points, not one")
        return found[0]

    def turning_value(self, direction: int) -> Expr:
        return self._at(self.turning_point(direction))

    def period(self) -> Expr:
        value = self.value.as_independent(self.unknown, as_Add=True)[1].as_coeff_Mul()[1]
        least = _least_period(value.args[0] ** 2 if isinstance(value, sympy.Abs) else value, self.unknown)
        for condition in self.claim.conditions():
            is_gap = condition.mark == "!=" and is_periodic(condition.expression, self.unknown)
            if not is_gap or not (least / _least_period(condition.expression**2, self.unknown)).is_Integer:
                raise Undecided("the function's domain may repeat less often than its values")
        return least

    def _one_period(self) -> "Graph":
        parts = [self.value, *(condition.expression for condition in self.claim.conditions())]
        if window_of(self.claim.required(), self.unknown) or not all(
            is_periodic(p, self.unknown) for p in parts
        ):
            return self
        length = 2 * sympy.pi / frequency(sympy.Tuple(*parts), self.unknown)
        ends = [Condition(self.unknown, ">="), Condition(self.unknown - length, "<=")]
        return replace(self, claim=all_of([*ends, self.claim]))

    @cached_property
    def _slope(self) -> Expr:
        return sympy.together(self.value.diff(self.unknown))

    @cached_property
    def _cuts(self) -> list[Expr]:
        corners = [bars.args[0] for bars in self.value.atoms(sympy.Abs)]
        changes = [Condition(part, "!=") for part in (*sympy.fraction(self._slope), *corners)]
        return Region(self.unknown, all_of([self.claim, *changes])).cuts()

    @cached_property
    def _pieces(self) -> list[tuple[_Piece, Expr]]:
        """Each with a number inside it."""
        gaps = zip(pairwise([-sympy.oo, *self._cuts, sympy.oo]), between(self._cuts), strict=True)
        return [
            (_Piece(low, high, sign(self._slope.xreplace({self.unknown: middle}))), middle)
            for (low, high), middle in gaps
            if self.domain.contains(middle)
        ]

    @cached_property
    def _runs(self) -> list[_Piece]:
        runs: list[_Piece] = []
        for piece, _ in self._pieces:
            if runs and runs[-1].direction == piece.direction and self._meet(runs[-1], piece):
                piece = piece._replace(low=runs.pop().low)
            runs.append(piece)
        return runs

    def _meet(self, before: _Piece, after: _Piece) -> bool:
        return before.high == after.low and self.domain.contains(after.low)

    def _at(self, place: Expr) -> Expr:
        return tidy(self.value.xreplace({self.unknown: place}))

    def _near(self, end: Expr, side: str) -> Expr:
        if end.is_finite and self.domain.contains(end):
            return self._at(end)
        limit = sympy.limit(self.value, self.unknown, end, side)
        if limit not in (sympy.oo, -sympy.oo) and not (
            limit.is_number and limit.is_real and limit.is_comparable
        ):
            raise Undecided("the function has no limit at an end of its domain")
        return tidy(limit)


def solutions(unknown: Expr, claim: Claim) -> NumberSet:
    region = Region(unknown, claim)
    return from_test(region.contains, ordered(region.cuts()))


def _least_period(value: Expr, unknown: Expr) -> Expr:
    """As a fraction in lowest terms of t = exp(iωx), it is one of t^k for a greatest k."""
    rate, angle, turn = frequency(value, unknown), sympy.Dummy(real=True), sympy.Dummy()
    opened = sympy.expand_trig(sympy.expand(over_sines(value).xreplace({unknown: angle / rate})))
    cosine, sine = (turn + 1 / turn) / 2, (turn - 1 / turn) / (2 * sympy.I)
    turned = opened.xreplace({sympy.cos(angle): cosine, sympy.sin(angle): sine})
    if turned.has(angle) or not turned.is_rational_function(turn):
        raise Undecided("a period is found only for fractions of sines and cosines")
    sides = sympy.fraction(sympy.cancel(sympy.together(turned), turn, extension=True))
    degrees = [degree for side in sides for (degree,) in sympy.Poly(side, turn).monoms()]
    if not (step := sympy.gcd_list(degrees)):
        raise Undecided("the function is constant")
    return 2 * sympy.pi / (rate * step)
