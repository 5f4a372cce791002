"""An equation as MathType stores it. Templates of both format versions use version 5's numbers."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import TypeAlias


class UnreadableEquation(ValueError):
    """The message is the cause, worded for a warning."""


class Face(IntEnum):
    """MathType's styles. A character in an explicit font is given the nearest of them."""

    TEXT = 1
    FUNCTION = 2
    VARIABLE = 3
    SYMBOL = 6
    VECTOR = 7
    FAR_EAST = 12


class Kind(IntEnum):
    ANGLE = 0
    PAREN = 1
    BRACE = 2
    BRACKET = 3
    BAR = 4
    DOUBLE_BAR = 5
    FLOOR = 6
    CEILING = 7
    OPEN_BRACKET = 8
    INTERVAL = 9
    ROOT = 10
    FRACTION = 11
    UNDERLINE = 12
    OVERLINE = 13
    ARROW = 14
    INTEGRAL = 15
    SUM = 16
    PRODUCT = 17
    COPRODUCT = 18
    UNION = 19
    INTERSECTION = 20
    INTEGRAL_LIKE = 21
    SUM_LIKE = 22
    LIMIT = 23
    HORIZONTAL_BRACE = 24
    HORIZONTAL_BRACKET = 25
    LONG_DIVISION = 26
    SUBSCRIPT = 27
    SUPERSCRIPT = 28
    BOTH_SCRIPTS = 29
    DIRAC = 30
    VECTOR = 31
    TILDE = 32
    HAT = 33
    ARC = 34
    JOINT_STATUS = 35
    STRIKE = 36
    BOX = 37


@dataclass
class Char:
    text: str
    face: int
    embellishments: list[int] = field(default_factory=list)


@dataclass
class Line:
    items: list["Node"] = field(default_factory=list)


@dataclass
class Template:
    """`slots` are what the author filled in; `signs` are the brackets or operator drawn around them."""

    kind: Kind
    variation: int
    slots: list["Node"]
    signs: list[Char]


@dataclass
class Pile:
    """Lines above one another. `alignment` is 1 left, 2 centre, 3 right, 4 at relations, 5 at decimals."""

    alignment: int
    lines: list["Node"]


@dataclass
class Matrix:
    """The rules are the lines before, between and after the rows or columns: 0 none, 1 solid, else broken."""

    alignment: int
    rows: list[list["Node"]]
    row_rules: list[int]
    column_rules: list[int]


Node: TypeAlias = Char | Line | Template | Pile | Matrix
