"""A formula as a small tree that both formats can set."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "row", "letter", "number", "operator", "function", "text", "space", "newline",
    "fraction",  # numerator, denominator; style "bare" has no bar
    "root",  # radicand, index
    "scripts",  # base, below, above: beside the base
    "limits",  # base, below, above: under and over it; style "stretch" widens the base to fit
    "accent",  # base; `text` is the combining mark
    "over", "under",  # base; `text` is the line, brace, arc or arrow that spans it
    "fenced",  # body; `text` and `style` are the opening and closing signs
    "grid",  # rows of cells; `text` has l, c or r for each column; style "aligned" is a set of equations
    "box", "strike", "circle", "phantom", "small",
]  # fmt: skip


@dataclass(frozen=True)
class Part:
    kind: Kind
    text: str = ""
    children: tuple["Part", ...] = ()
    style: str = ""  # for letters and text, MathML's `mathvariant`


NOTHING = Part("row")
LINE, ARC = "‾", "⏜"


def row_of(parts: list[Part]) -> Part:
    return parts[0] if len(parts) == 1 else Part("row", children=tuple(parts))
