"""The functions that take values: of complex numbers, counting, vectors, sets and statistics."""

from collections import Counter
from collections.abc import Callable
from functools import cmp_to_key

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Expr, sign
from services.maths.algebra.solving import compare
from services.maths.problems import OverLimit, Undecided
from services.maths.senior.sets import WHOLES, NumberSet, interval
from services.maths.senior.values import (
    Outcomes,
    Thing,
    as_constant,
    as_number,
    as_real,
    as_set,
    as_vector,
    halves,
    tidy,
)

_MAX_COUNT = 500
_MAX_CHOSEN = 8
_QUADRANTS = ((1, 1), (-1, 1), (-1, -1), (1, -1))


def conjugate(value: Thing) -> Expr:
    real, imaginary = halves(as_number(value))
    return real - imaginary * sympy.I


def natural(value: Thing, most: int = _MAX_COUNT) -> int:
    constant = as_constant(value)
    if not constant.is_Integer or constant < 0:
        raise Undecided("a count or subscript is not a natural number")
    if constant > most:
        raise OverLimit(f"a count or subscript is above {most}")
    return int(constant)


def arrangements(among: Thing, chosen: Thing) -> Expr:
    """The caller requires `among` to be a whole number that is no less than `chosen`."""
    among = as_real(among)
    times = natural(chosen, _MAX_CHOSEN if among.free_symbols else _MAX_COUNT)
    return sympy.Mul(*(among - taken for taken in range(times)))


def _count(members: Thing) -> Expr:
    return sympy.Integer(members.size if isinstance(members, Outcomes) else len(as_set(members).elements()))


def _quadrant(point: Thing) -> Expr:
    signs = tuple(sign(as_constant(part)) for part in as_vector(point).parts)
    if signs not in _QUADRANTS:
        raise Undecided("the point lies in no quadrant")
    return sympy.Integer(_QUADRANTS.index(signs) + 1)


def _whole_numbers(low: Thing, high: Thing) -> NumberSet:
    low, high = as_constant(low), as_constant(high)
    if sign(high - low) <= 0:
        raise Undecided("ints takes the lower end first")
    return WHOLES & interval(low, high, "[]")


def _complement(universe: Thing, part: Thing) -> NumberSet:
    if not (as_set(part) - as_set(universe)).is_empty():
        raise Undecided("a set is not within the universe of its complement")
    return as_set(universe) - as_set(part)


def _mean(*data: Thing) -> Expr:
    return sympy.Add(*map(as_real, data)) / len(data)


def _variance(*data: Thing) -> Expr:
    """Divided by n, as school books do."""
    mean = _mean(*data)
    return sympy.expand(_mean(*((value - mean) ** 2 for value in data)))


def _ascending(data: tuple[Thing, ...]) -> list[Expr]:
    return sorted((tidy(as_constant(value)) for value in data), key=cmp_to_key(compare))


def _median(*data: Thing) -> Expr:
    ascending = _ascending(data)
    return (ascending[len(data) // 2] + ascending[(len(data) - 1) // 2]) / 2


def _mode(*data: Thing) -> Expr:
    first, *others = Counter(_ascending(data)).most_common(2)
    if others and others[0][1] == first[1]:
        raise Undecided("the data have no single mode")
    return first[0]


def _inverse(function: Callable[[Expr], Expr], *, is_bounded: bool = True) -> Callable[[Thing], Expr]:
    def applied(value: Thing) -> Expr:
        constant = as_constant(value)
        if is_bounded and sign(1 - constant**2) < 0:
            raise Undecided("a sine or cosine lies outside ±1")
        return function(tidy(constant))

    return applied


PLAIN_FUNCTIONS: dict[str, Callable[..., Thing]] = {
    "exp": lambda value: sympy.exp(as_real(value)),
    "arcsin": _inverse(sympy.asin),
    "arccos": _inverse(sympy.acos),
    "arctan": _inverse(sympy.atan, is_bounded=False),
    "re": lambda value: halves(as_number(value))[0],
    "im": lambda value: halves(as_number(value))[1],
    "conj": conjugate,
    "factorial": lambda value: sympy.factorial(natural(value)),
    "xof": lambda point: as_vector(point).parts[0],
    "yof": lambda point: as_vector(point).parts[1],
    "quadrant": _quadrant,
    "count": _count,
    "ints": _whole_numbers,
    "complement": _complement,
    "mean": _mean,
    "median": _median,
    "mode": _mode,
    "variance": _variance,
    "std": lambda *data: sympy.sqrt(_variance(*data)),
    "spread": lambda *data: _ascending(data)[-1] - _ascending(data)[0],
}
