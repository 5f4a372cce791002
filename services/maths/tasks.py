"""What is to be computed, whether a stem or a check said so."""

from dataclasses import dataclass

from services.maths.notation.tree import Node


@dataclass(frozen=True)
class Task:
    """`kind` is a check's, or one of senior maths: `find` the `formulas` under the `assumptions`, find the
    `roots` of the assumptions, or `judge` statements by them. Several formulas answer several blanks."""

    kind: str
    formulas: tuple[Node, ...]
    unknowns: tuple[str, ...] = ()
    assumptions: tuple[Node, ...] = ()
