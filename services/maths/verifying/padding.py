"""A check without the steps that only hand a number on, as in `abs(5)`, `5+3-3` or `2*x=2*5`."""

from dataclasses import replace
from functools import lru_cache

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Expr
from services.maths.notation.tree import Node, number, relation
from services.maths.problems import Undecided, Undefined
from services.maths.senior.evaluating import Evaluator

_STEPS = ("call", "sum", "product", "fraction", "power")
# Picking one of several numbers is what these are for.
_PICKS = ("median", "mode")
_COUNTS = ("comb", "perm")


def without_padding(node: Node) -> Node:
    # A chance is one count over another, however small they are.
    if node.is_literal() or (node.marks == ("*", "/") and all(part.text in _COUNTS for part in node.args)):
        return node
    if (inner := _handed_on(node)) is not None:
        return without_padding(inner)
    node = replace(node, args=tuple(map(without_padding, node.args)))
    return _without_like_steps(node) if node.kind == "relation" and len(node.args) == 2 else node


def _handed_on(node: Node) -> Node | None:
    """The part whose value it takes, but for the sign, and would still take if that part were another."""
    is_pick = node.text in _PICKS and len(set(node.args)) > 1
    if node.kind not in _STEPS or is_pick or (size := _size(node)) is None:
        return None
    parts = list(node.unsigned().walk())[1:]
    for part in (part for part in parts if _size(part) == size):
        other = Node("sum", (part, number(1)), marks=("+", "+"))
        alike = [one for one in parts if one == part]
        if any(_size(_swapped(node, old, other)) == _size(other) for old in ([part], alike)):
            return part
    return None


def _without_like_steps(node: Node) -> Node:
    """Its sides may do the same to the unknown and to one number, or scale what is zero."""
    left, right = node.args[0].bare(), node.args[1]
    holding = [part for part in left.args if part.names()]
    keeps_zero = left.kind == "product" or left.text in ("abs", "sqrt") or left.kind == "power"
    if node.marks == ("=",) and right.text == "0" and keeps_zero and len(holding) == 1:
        return _without_like_steps(relation(holding[0].bare(), "=", right))
    for side, other in (node.args, node.args[::-1]):
        if len(side.names()) == 1 and side.args and not other.names():
            (name,) = side.names()
            for part in other.walk():
                if part.is_literal() and side.bind({name: part}) == other:
                    return relation(Node("name", text=name), node.marks[0], part)
    return node


def _swapped(node: Node, old: list[Node], new: Node) -> Node:
    if any(node is one for one in old):
        return new
    return replace(node, args=tuple(_swapped(child, old, new) for child in node.args))


@lru_cache(maxsize=1024)
def _size(node: Node) -> Expr | None:
    """The absolute value of a real number or a quantity, if it is one whatever its letters are."""
    is_costly = node.has("dots", "builder") or (node.names() and node.has("call"))
    if is_costly or node.is_statement() or node.has("chemical", "reaction"):
        return None
    try:
        value = Evaluator().thing(_lettered(node))
    except (Undecided, Undefined):
        return None
    is_real = isinstance(value, sympy.Expr) and value.is_real
    return abs(value) if is_real and not {x.name for x in value.free_symbols} & node.names() else None


def _lettered(node: Node) -> Node:
    """With a letter for each unit."""
    if node.kind == "unit":
        return Node("name", text=f"[{node.text}]")
    if node.kind == "measure":
        return Node("product", tuple(map(_lettered, node.args)), marks=("*", "*"))
    return replace(node, args=tuple(map(_lettered, node.args)))
