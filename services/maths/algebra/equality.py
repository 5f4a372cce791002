"""Whether two expressions agree: no by a counterexample, yes only by algebra."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Claim, Condition, Expr, Point, sign
from services.maths.algebra.solving import Region, all_of
from services.maths.problems import Undecided

_TRIALS = 12


def equivalent(wanted: Expr, domain: Claim, stated: Expr, stated_domain: Claim) -> bool:
    """Whether `stated` equals `wanted` all over `domain`. Raises `Undecided` when neither is shown."""
    difference = wanted - stated
    conditions = [*domain.conditions(), *stated_domain.conditions()]
    unknowns = sorted(
        difference.free_symbols.union(*(c.expression.free_symbols for c in conditions)), key=str
    )
    if not unknowns:
        return sign(difference) == 0
    points = list(islice(filter(domain.holds, _points(unknowns)), _TRIALS))
    shared = list(filter(stated_domain.holds, points))
    if (points and not shared) or any(sign(difference.xreplace(point)) for point in shared):
        return False
    if not points or len(shared) < len(points) or not _defined_throughout(stated_domain, domain):
        raise Undecided("the answer may be undefined where the question's expression has a value")
    if sympy.cancel(difference) == 0 or sympy.simplify(resolve_signs(difference, domain)) == 0:
        return True
    raise Undecided("the expressions agree wherever they were tried, but could not be proved equal")


def resolve_signs(expression: Expr, domain: Claim) -> Expr:
    """Open the absolute values and roots whose contents keep one sign over the domain."""
    expression = expression.replace(
        lambda part: part.is_Pow and part.exp == sympy.S.Half,
        lambda root: sympy.sqrt(sympy.factor(root.base)),
    )
    for bars in sorted(expression.atoms(sympy.Abs), key=sympy.count_ops, reverse=True):
        if direction := steady_sign(bars.args[0], domain):
            expression = expression.xreplace({bars: direction * bars.args[0]})
    signs = {x: direction for x in expression.free_symbols if (direction := steady_sign(x, domain))}
    sizes = {x: sympy.Dummy(nonnegative=True) for x in signs}
    opened = expression.xreplace({x: signs[x] * sizes[x] for x in signs})
    return opened.xreplace({sizes[x]: signs[x] * x for x in signs})


def steady_sign(expression: Expr, domain: Claim) -> int:
    if _implied(Condition(expression, ">="), domain):
        return 1
    return -1 if _implied(Condition(expression, "<="), domain) else 0


def _implied(condition: Condition, domain: Claim) -> bool:
    """True only when proved, from the parts of the domain that concern the condition's one unknown."""
    unknowns = condition.expression.free_symbols
    if len(unknowns) != 1:
        return condition in domain.parts
    known = [
        part
        for part in domain.parts
        if all(c.expression.free_symbols <= unknowns for c in all_of([part]).conditions())
    ]
    with suppress(Undecided):
        return not Region(next(iter(unknowns)), all_of([*known, Claim("not", (condition,))])).points()
    return False


def _defined_throughout(needs: Claim, domain: Claim) -> bool:
    """A denominator of the answer may vanish only where one of the question's does."""
    excluded = sympy.Mul(
        *(
            sympy.numer(sympy.together(c.expression))
            for c in domain.conditions()
            if c.mark in ("!=", ">", "<")
        )
    )
    for need in needs.conditions():
        if need in domain.parts or need.expression.is_positive or _implied(need, domain):
            continue
        if need.mark == ">=" and need.expression.is_nonnegative:
            continue
        top = sympy.numer(sympy.together(need.expression))
        if need.mark != "!=" or not top.is_polynomial():
            return False
        if any(sympy.denom(sympy.cancel(excluded / f)).free_symbols for f, _ in sympy.factor_list(top)[1]):
            return False
    return True


def _points(unknowns: Sequence[Expr]) -> Iterator[Point]:
    draw = random.Random(0)
    for trial in range(300):
        reach = 30 if trial < 200 else 3000
        yield {x: sympy.Rational(draw.randint(-reach, reach), draw.choice((3, 7))) for x in unknowns}
