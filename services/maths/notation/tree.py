"""A formula as it was written, before anything is computed or cancelled."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

MAX_CHARACTERS = 500
MAX_NODES = 200
MAX_DEPTH = 30
MAX_DIGITS = 30
MAX_EXPONENT = 64
MAX_BITS = 4096
# On the way to a result, so that 3^2024 ÷ 3^2023 can cancel.
MAX_WORKING_BITS = 65_536
MAX_UNKNOWNS = 4
STATEMENTS = ("relation", "and", "or", "not")


@dataclass(frozen=True)
class Node:
    """`marks` are the sign before each term of a `sum`, the operator before each factor of a `product`
    (`*`, `/`, or empty when it is implied), or the comparisons between the sides of a `relation`."""

    kind: str
    args: tuple["Node", ...] = ()
    text: str = ""
    marks: tuple[str, ...] = ()

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.args:
            yield from child.walk()

    def has(self, *kinds: str) -> bool:
        return any(node.kind in kinds for node in self.walk())

    def names(self) -> set[str]:
        return {node.text for node in self.walk() if node.kind == "name"}

    def bare(self) -> "Node":
        """Without the brackets round it."""
        return self.args[0].bare() if self.kind == "group" else self

    def unsigned(self) -> "Node":
        """Without brackets or a leading sign."""
        node = self.bare()
        return node.args[0].unsigned() if node.kind == "sum" and len(node.args) == 1 else node

    def bind(self, values: Mapping[str, "Node"]) -> "Node":
        if self.kind == "name" and self.text in values:
            return values[self.text]
        return replace(self, args=tuple(child.bind(values) for child in self.args))

    def is_whole(self) -> bool:
        return self.kind == "number" and self.text.isdigit()

    def is_statement(self) -> bool:
        node = self.bare()
        return node.kind in STATEMENTS or (node.kind == "call" and node.text == "is_int")

    def is_literal(self) -> bool:
        """One number, however it is spelled: nothing is left to work out."""
        node = self.unsigned()
        if node.kind == "fraction" or node.marks == ("*", "/"):
            top, bottom = (part.unsigned() for part in node.args)
            whole = top.is_whole() and bottom.is_whole() and int(bottom.text) > 1
            return whole and Fraction(int(top.text), int(bottom.text)).denominator == int(bottom.text)
        return node.kind in ("number", "mixed", "percent")


def number(value: Fraction | int | str) -> Node:
    return Node("number", text=str(value))


def call(name: str, *args: Node) -> Node:
    return Node("call", args, name)


def relation(left: Node, mark: str, right: Node) -> Node:
    return Node("relation", (left, right), marks=(mark,))
