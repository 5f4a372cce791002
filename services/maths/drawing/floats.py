"""Approximate values of formulas, for drawing only."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction

from services.maths.notation.tree import MAX_EXPONENT, Node
from services.maths.problems import OverLimit, Unreadable


def _root(value: float, index: float) -> float:
    return -math.pow(-value, 1 / index) if value < 0 and index % 2 == 1 else math.pow(value, 1 / index)


def _power(base: float, exponent: float) -> float:
    if abs(exponent) > MAX_EXPONENT:
        raise OverLimit(f"an exponent lies outside ±{MAX_EXPONENT}")
    return math.pow(base, exponent)


_OPERATIONS: dict[str, Callable[..., float]] = {
    "pi": lambda: math.pi, "group": float, "percent": lambda x: x / 100, "degrees": math.radians,
    "mixed": lambda whole, a, b: whole + a / b, "fraction": lambda a, b: a / b, "power": _power,
    "sqrt": math.sqrt, "root": _root, "abs": abs, "min": min, "max": max, "floor": math.floor,
    "sin": math.sin, "cos": math.cos, "tan": math.tan, "log": math.log, "ln": math.log, "lg": math.log10,
    "mod": lambda a, b: a % b, "gcd": lambda *xs: math.gcd(*map(round, xs)),
    "lcm": lambda *xs: math.lcm(*map(round, xs)),
}  # fmt: skip


def approximate(node: Node, values: Mapping[str, float]) -> float:
    """NaN where the formula has no value."""
    try:
        return _value(node, values)
    except (ArithmeticError, ValueError):
        return math.nan


def _value(node: Node, values: Mapping[str, float]) -> float:
    if node.kind == "number":
        return float(Fraction(node.text))
    if node.kind == "name":
        if node.text not in values:
            raise Unreadable(f"{node.text!r} has no value")
        return values[node.text]
    if node.is_statement() or node.kind == "dots":
        raise Unreadable("a number was expected")
    parts = [_value(child, values) for child in node.args]
    marked = zip(node.marks, parts, strict=False)
    if node.kind == "sum":
        return sum(-part if mark == "-" else part for mark, part in marked)
    if node.kind == "product":
        return math.prod(1 / part if mark == "/" else part for mark, part in marked)
    return _OPERATIONS[node.text if node.kind == "call" else node.kind](*parts)
