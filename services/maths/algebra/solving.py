"""Whole real solution sets. Elimination finds every candidate; each is then tried in the original."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cmp_to_key
from itertools import pairwise, product

import sympy  # type: ignore[import-untyped]

from services.maths.algebra import transcendental
from services.maths.algebra.exact import Claim, Condition, Expr, sign
from services.maths.algebra.transcendental import Window
from services.maths.problems import OverLimit, Undecided

_MAX_CASES = 6


@dataclass(frozen=True)
class Region:
    """The values of one unknown at which a claim holds."""

    unknown: Expr
    claim: Claim

    def contains(self, value: Expr) -> bool:
        return self.claim.holds({self.unknown: value})

    def cuts(self) -> list[Expr]:
        """Between two neighbouring cuts no comparison changes."""
        expressions = dict.fromkeys(condition.expression for condition in self.claim.conditions())
        window = window_of(self.claim.required(), self.unknown)
        return ordered(root for found in expressions for root in candidates(found, self.unknown, window))

    def equals(self, other: "Region") -> bool:
        cuts = ordered([*self.cuts(), *other.cuts()])
        return all(self.contains(value) == other.contains(value) for value in [*cuts, *between(cuts)])

    def as_set(self) -> Expr:
        cuts = self.cuts()
        gaps = zip(pairwise([-sympy.oo, *cuts, sympy.oo]), between(cuts), strict=True)
        intervals = [sympy.Interval.open(*ends) for ends, inside in gaps if self.contains(inside)]
        return sympy.Union(*intervals, sympy.FiniteSet(*filter(self.contains, cuts)))

    def points(self) -> list[Expr]:
        cuts = self.cuts()
        if any(map(self.contains, between(cuts))):
            raise Undecided("there are infinitely many solutions")
        return list(filter(self.contains, cuts))


def ordered(values: Iterable[Expr]) -> list[Expr]:
    """Ascending, each value once."""
    ascending = sorted(dict.fromkeys(values), key=cmp_to_key(compare))
    return ascending[:1] + [later for earlier, later in pairwise(ascending) if compare(later, earlier)]


def solve_system(claim: Claim, equations: Sequence[Expr], unknowns: Sequence[Expr]) -> list[tuple[Expr, ...]]:
    tops = [sympy.expand(sympy.together(equation).as_numer_denom()[0]) for equation in equations]
    if not all(top.is_polynomial(*unknowns) for top in tops):
        raise Undecided("only systems of polynomial or fractional equations are solved")
    # One more unknown, the reciprocal of the denominators, keeps out what clearing them let in.
    excluded = [c.expression for c in claim.conditions() if c.mark == "!="]
    nonzero = sympy.Mul(*(sympy.together(e).as_numer_denom()[0] for e in excluded))
    reciprocal = sympy.Dummy()
    tops.append(sympy.expand(reciprocal * nonzero - 1))
    possible = []
    for unknown in unknowns:
        others = [other for other in unknowns if other != unknown]
        last = sympy.groebner(tops, reciprocal, *others, unknown, order="lex", extension=True).exprs[-1]
        if last.free_symbols - {unknown}:
            raise Undecided("the equations do not fix every unknown")
        possible.append(ordered(candidates(last, unknown)))
    return [found for found in product(*possible) if claim.holds(dict(zip(unknowns, found, strict=True)))]


def window_of(conditions: Iterable[Condition], unknown: Expr) -> Window:
    """Two numbers between which the linear conditions hold the unknown."""
    lows, highs = list[Expr](), list[Expr]()
    for condition in conditions:
        expression = condition.expression
        if condition.mark[0] not in "<>" or expression.free_symbols != {unknown}:
            continue
        if expression.is_polynomial(unknown) and (slope := expression.diff(unknown)).is_number and slope:
            is_low = (sign(slope) > 0) == (condition.mark[0] == ">")
            (lows if is_low else highs).append(-expression.xreplace({unknown: sympy.S.Zero}) / slope)
    return (ordered(lows)[-1], ordered(highs)[0]) if lows and highs else None


def all_of(parts: Iterable[Claim | Condition]) -> Claim:
    return Claim("and", tuple(parts))


def compare(first: Expr, second: Expr) -> int:
    return sign(first - second)


def between(cuts: list[Expr]) -> list[Expr]:
    if not cuts:
        return [sympy.Integer(0)]
    return [sympy.floor(cuts[0]) - 1, *map(inside, cuts, cuts[1:]), sympy.floor(cuts[-1]) + 2]


def inside(low: Expr, high: Expr) -> Expr:
    middle = (low + high) / 2
    if middle.is_Rational:
        return middle
    near = sympy.floor(middle.evalf(30) * 10**6) / sympy.Integer(10**6)
    return near if sign(near - low) > 0 and sign(high - near) > 0 else middle


def candidates(expression: Expr, unknown: Expr, window: Window = None) -> Iterator[Expr]:
    """Every place where the expression starts or stops being zero, and perhaps some more."""
    bends = [part for part in expression.atoms(sympy.Abs, sympy.sign) if part.has(unknown)]
    if len(bends) > _MAX_CASES:
        raise OverLimit(f"there are more than {_MAX_CASES} absolute values")
    if bends:
        bend = min(bends, key=sympy.default_sort_key)
        content = bend.args[0]
        yield from candidates(content, unknown, window)
        size = content if isinstance(bend, sympy.Abs) else sympy.Integer(1)
        for case in (size, -size):
            yield from candidates(expression.xreplace({bend: case}), unknown, window)
    elif transcendental.kernels(top := _numerator(expression), unknown):
        yield from transcendental.zeros(top, unknown, window, candidates)
    elif top.has(unknown):
        if not top.is_polynomial(unknown):
            top = _without_radicals(top, unknown)
        yield from _real_roots(top, unknown)


def _numerator(expression: Expr) -> Expr:
    return sympy.expand(expression.as_numer_denom()[0])


def _without_radicals(expression: Expr, unknown: Expr) -> Expr:
    """A polynomial that is zero wherever the expression is."""
    while radicals := [
        power
        for power in expression.atoms(sympy.Pow)
        if power.base.has(unknown) and power.exp.is_Rational and not power.exp.is_Integer
    ]:
        outermost = max(radicals, key=lambda power: (sympy.count_ops(power.base), str(power)))
        base, index, root = outermost.base, outermost.exp.q, sympy.Dummy()
        same = {p: root**p.exp.p for p in radicals if p.base == base and p.exp.q == index}
        renamed = _numerator(expression.xreplace(same))
        if not renamed.is_polynomial(root):
            break
        expression = _numerator(sympy.resultant(renamed, _numerator(root**index - base), root))
    if expression == 0 or not expression.is_polynomial(unknown):
        raise Undecided("an equation is not made of powers, fractions, roots and absolute values")
    return expression


def _real_roots(polynomial: Expr, unknown: Expr) -> list[Expr]:
    poly = sympy.Poly(polynomial, unknown)
    if poly.degree() < 1:
        return []
    if not sign(poly.LC()):
        raise Undecided("a leading coefficient is zero")
    if poly.degree() == 1:
        return [sympy.radsimp(-poly.nth(0) / poly.nth(1))]
    if poly.degree() == 2:
        a, b, c = poly.all_coeffs()
        discriminant = sympy.expand(b * b - 4 * a * c)
        if sign(discriminant) < 0:
            return []
        root = sympy.sqrtdenest(sympy.sqrt(discriminant))
        return [sympy.radsimp((-b + side * root) / (2 * a)) for side in (-1, 1)]
    factors = [factor for factor, _ in poly.factor_list()[1]]
    if len(factors) > 1 or factors[0].degree() < poly.degree():
        return [root for factor in factors for root in _real_roots(factor.as_expr(), unknown)]
    if not (poly.domain.is_ZZ or poly.domain.is_QQ):
        raise Undecided("an equation of high degree has irrational coefficients")
    return list(poly.real_roots())
