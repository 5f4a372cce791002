"""Exponential, logarithmic and trigonometric equations, each reduced to algebraic ones."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.constants import CIRCULAR, over_primes, over_sines, plain
from services.maths.algebra.exact import Expr, sign
from services.maths.problems import OverLimit, Undecided

Window: TypeAlias = tuple[Expr, Expr] | None
Solver: TypeAlias = Callable[[Expr, Expr, Window], Iterator[Expr]]

_MAX_DEGREE = 12
_MAX_TURNS = 24
_MIXED = (
    "an equation mixes kinds of function, as x+ln(x)=2 does. Solved are polynomials in one exponential, "
    "logarithm or angle, sums of logarithms, and products of these"
)


def kernels(expression: Expr, unknown: Expr) -> set[Expr]:
    """Its exponentials, logarithms and circular functions of the unknown."""
    powers = {power for power in expression.atoms(sympy.Pow) if power.exp.has(unknown)}
    return powers | {f for f in expression.atoms(sympy.exp, sympy.log, *CIRCULAR) if f.has(unknown)}


def zeros(expression: Expr, unknown: Expr, window: Window, solve: Solver) -> Iterator[Expr]:
    """Every zero, and perhaps some more. Those of circular functions are sought within the window only."""
    top = sympy.together(over_primes(over_sines(expression))).as_numer_denom()[0]
    if sympy.expand(top) == 0:
        raise Undecided("an equation holds for every value")
    for factor in sympy.Mul.make_args(sympy.factor(top)):
        while factor.is_Pow and factor.exp.is_Rational:
            factor = factor.base
        found = kernels(factor, unknown)
        if not found:
            yield from solve(factor, unknown, window)
        elif all(isinstance(kernel, CIRCULAR) for kernel in found):
            yield from _circular_zeros(factor, unknown, window, solve)
        else:
            reduce = _logarithmic if any(isinstance(k, sympy.log) for k in found) else _exponential
            for simpler in reduce(factor, unknown, solve):
                yield from (sympy.expand(plain(root)) for root in zeros(simpler, unknown, window, solve))


def frequency(expression: Expr, unknown: Expr) -> Expr:
    """The greatest number of which the unknown's coefficient in every angle is a whole multiple."""
    rates = [kernel.args[0].diff(unknown) for kernel in kernels(expression, unknown)]
    if not is_periodic(expression, unknown) or not all(
        r.is_number and (r / rates[0]).is_Rational for r in rates
    ):
        raise Undecided(_MIXED)
    return abs(rates[0]) * sympy.gcd_list([abs(rate / rates[0]) for rate in rates])


def is_periodic(expression: Expr, unknown: Expr) -> bool:
    """The unknown stands in angles only."""
    angles = {kernel: sympy.Dummy() for kernel in expression.atoms(*CIRCULAR) if kernel.has(unknown)}
    alone = set(angles) == kernels(expression, unknown)
    return bool(angles) and alone and not expression.xreplace(angles).has(unknown)


def _exponential(expression: Expr, unknown: Expr, solve: Solver) -> Iterator[Expr]:
    """A sum of exponentials is a polynomial in one of them."""
    terms: dict[Expr, Expr] = {}
    for term in sympy.Add.make_args(sympy.expand(expression)):
        coefficient, rest = term.as_independent(unknown, as_Add=False)
        powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(rest) if factor != 1]
        if not all(base.is_number and base.is_positive for base, _ in powers):
            raise Undecided(_MIXED)
        exponent = sympy.expand(over_primes(sympy.Add(*(sympy.log(base) * power for base, power in powers))))
        terms[exponent] = terms.get(exponent, 0) + coefficient
    first, *others = terms
    if not others:
        return
    unit = others[0] - first
    ratios = [sympy.cancel((exponent - first) / unit) for exponent in terms]
    if not all(ratio.is_Rational for ratio in ratios):
        raise Undecided(_MIXED)
    step, power = sympy.gcd_list(ratios), sympy.Dummy(real=True)
    degrees = [(ratio - min(ratios)) / step for ratio in ratios]
    _require_low(max(degrees))
    polynomial = sympy.Add(*(c * power**degree for c, degree in zip(terms.values(), degrees, strict=True)))
    yield from (unit * step - sympy.log(root) for root in solve(polynomial, power, None) if sign(root) > 0)


def _logarithmic(expression: Expr, unknown: Expr, solve: Solver) -> Iterator[Expr]:
    """A polynomial in one logarithm, or a sum of several, which is the logarithm of a product."""
    names = {kernel: sympy.Dummy(real=True) for kernel in expression.atoms(sympy.log) if kernel.has(unknown)}
    renamed = expression.xreplace(names)
    if renamed.has(unknown):
        raise Undecided(_MIXED)
    first, name = next(iter(names.items()))
    if len(names) == 1:
        yield from (first.args[0] - _exp(root) for root in solve(renamed, name, None))
        return
    unit = renamed.diff(name)
    weights = {kernel: sympy.cancel(renamed.diff(other) / unit) for kernel, other in names.items()}
    if not unit.is_number or not all(weight.is_Rational for weight in weights.values()):
        raise Undecided(_MIXED)
    step = sympy.gcd_list(list(weights.values()))
    _require_low(sum(abs(weight / step) for weight in weights.values()))
    rest = renamed.xreplace(dict.fromkeys(names.values(), sympy.S.Zero))
    yield sympy.Mul(*(k.args[0] ** (weight / step) for k, weight in weights.items())) - _exp(
        -rest / unit / step
    )


def _exp(exponent: Expr) -> Expr:
    return sympy.exp(sympy.expand(sympy.cancel(over_primes(exponent))))


def _circular_zeros(expression: Expr, unknown: Expr, window: Window, solve: Solver) -> Iterator[Expr]:
    rate, angle = frequency(expression, unknown), sympy.Dummy(real=True)
    if window is None:
        raise Undecided("a trigonometric condition repeats for ever; bound its unknown, as in 0<=x<2*pi")
    arguments = {kernel.args[0] for kernel in kernels(expression, unknown)}
    whole = arguments.pop() if len(arguments) == 1 else rate * unknown
    rate, phase = whole.diff(unknown), whole.xreplace({unknown: sympy.S.Zero})
    turned = expression.xreplace({unknown: (angle - phase) / rate}).replace(
        lambda part: isinstance(part, CIRCULAR), lambda part: part.func(sympy.expand(part.args[0]))
    )
    _require_low(max(abs(kernel.args[0].diff(angle)) for kernel in kernels(turned, angle)))
    low, high = sorted(float((rate * end + phase) / (2 * sympy.pi)) for end in window)
    if high - low > _MAX_TURNS:
        raise OverLimit(f"an angle runs through more than {_MAX_TURNS} turns")
    for cosine in _cosines(turned, angle, solve):
        for turn in range(int(low) - 2, int(high) + 3):
            for side in (1, -1):
                root = side * sympy.acos(cosine) + 2 * turn * sympy.pi
                if low - 1e-9 <= float(root / (2 * sympy.pi)) <= high + 1e-9:
                    yield sympy.expand((root - phase) / rate)


def _cosines(expression: Expr, angle: Expr, solve: Solver) -> Iterator[Expr]:
    """Of the angles at which a polynomial in sines and cosines may be zero."""
    sine, cosine = sympy.Dummy(real=True), sympy.Dummy(real=True)
    opened = sympy.expand_trig(expression).xreplace({sympy.sin(angle): sine, sympy.cos(angle): cosine})
    opened = sympy.expand(plain(opened))
    if opened.has(angle) or not opened.is_polynomial(sine, cosine):
        raise Undecided(_MIXED)
    halves = [sympy.S.Zero, sympy.S.Zero]
    for (degree,), coefficient in sympy.Poly(opened, sine).terms():
        halves[degree % 2] += coefficient * (1 - cosine**2) ** (degree // 2)
    even, odd = map(sympy.expand, halves)
    if even == odd == 0:
        raise Undecided("an equation holds for every value")
    polynomial = even**2 - (1 - cosine**2) * odd**2 if odd != 0 else even
    yield from (root for root in solve(polynomial, cosine, None) if sign(root - 1) <= 0 <= sign(root + 1))


def _require_low(degree: Expr) -> None:
    if degree > _MAX_DEGREE:
        raise OverLimit(f"an equation reduces to one of a degree above {_MAX_DEGREE}")
