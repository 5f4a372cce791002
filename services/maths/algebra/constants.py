"""One spelling for numbers that hold logarithms or inverse cosines, so that equal ones cancel."""

from typing import Any

import sympy  # type: ignore[import-untyped]

CIRCULAR = (sympy.sin, sympy.cos, sympy.tan, sympy.cot)  # sympy makes tan(x-π/4) a cotangent
_INVERSES = (sympy.acos, sympy.asin, sympy.atan)
_FACTORED_BELOW = 10**12


def plain(value: Any) -> Any:
    if value.has(*_INVERSES):
        value = value.replace(_is_circular_number, _algebraic)
    if value.has(sympy.log):
        value = over_primes(value).replace(
            lambda part: part.is_Pow and part.base.is_positive and part.exp.has(sympy.log),
            lambda power: sympy.exp(sympy.cancel(over_primes(power.exp * sympy.log(power.base)))),
        )
    return value


def over_sines(value: Any) -> Any:
    """Without tangents and cotangents."""
    value = value.replace(sympy.tan, lambda angle: sympy.sin(angle) / sympy.cos(angle))
    return value.replace(sympy.cot, lambda angle: sympy.cos(angle) / sympy.sin(angle))


def over_primes(value: Any) -> Any:
    """ln 12 becomes 2 ln 2 + ln 3."""

    def is_small(part: Any) -> bool:
        inside = part.args[0] if isinstance(part, sympy.log) else sympy.S.Zero
        return bool(inside.is_Rational and 0 < inside.p < _FACTORED_BELOW and inside.q < _FACTORED_BELOW)

    def opened(logarithm: Any) -> Any:
        return sympy.Add(*(times * sympy.log(p) for p, times in sympy.factorrat(logarithm.args[0]).items()))

    return sympy.expand_log(value).replace(is_small, opened)


def _is_circular_number(part: Any) -> bool:
    return isinstance(part, CIRCULAR) and part.is_number and part.has(*_INVERSES)


def _algebraic(applied: Any) -> Any:
    angle = sympy.expand(applied.args[0])
    if isinstance(applied, sympy.tan | sympy.cot):
        sine, cosine = (_algebraic(function(angle, evaluate=False)) for function in (sympy.sin, sympy.cos))
        return sine / cosine if isinstance(applied, sympy.tan) else cosine / sine
    if all(angle.coeff(inverse).is_Integer for inverse in angle.atoms(*_INVERSES)):
        return sympy.expand_trig(applied.func(angle))
    near = applied.evalf(30)
    if (
        not all((2 * angle.coeff(inverse)).is_Integer for inverse in angle.atoms(*_INVERSES))
        or abs(near) < 1e-20
    ):
        return applied
    doubled = sympy.expand_trig(sympy.cos(sympy.expand(2 * angle)))
    square = (1 + doubled if isinstance(applied, sympy.cos) else 1 - doubled) / 2
    return sympy.sqrt(sympy.expand(square)) * (1 if near > 0 else -1)
