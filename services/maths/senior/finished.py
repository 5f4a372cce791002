"""Whether a senior answer of the right value is also finished, as a teacher would demand."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Expr
from services.maths.algebra.forms import factors_of, is_worked_out
from services.maths.notation.senior import SIGNATURES
from services.maths.notation.tree import Node
from services.maths.problems import Undecided, WrongForm
from services.maths.senior.sets import NumberSet
from services.maths.senior.values import Thing, as_set
from services.maths.verifying.results import require_finished, unfinished

_PLAIN_CALLS = ("exp", "arcsin", "arccos", "arctan")
_WHOLES = {"Z", "N", "N+"}


@dataclass(frozen=True)
class Finish:
    """Each method returns only when its answer is finished."""

    value: Callable[[Node], Thing]

    def formula(self, node: Node) -> None:
        if not _is_plain(node) or not is_worked_out(node) or any(map(self._is_left_undone, node.walk())):
            raise _not_worked_out()
        if node.has("degrees") and node.has("pi"):
            raise Undecided("the answer mixes degrees and radians")

    def number(self, node: Node) -> None:
        if node.has("infinity"):
            return
        if not _is_plain(node):
            raise _not_worked_out()
        inner = [
            part.args[-1] for part in node.walk() if part.kind == "fraction" or part.marks[-1:] == ("/",)
        ]
        inner += [child for part in node.walk() if part.kind in ("power", "call") for child in part.args]
        if sum(part.text == "i" for part in node.walk()) > 1 or any("i" in part.names() for part in inner):
            raise unfinished()
        if not any(part.text in _PLAIN_CALLS for part in node.walk()):
            require_finished([node])
        self.formula(node)

    def set(self, node: Node, members: NumberSet) -> None:
        if not _is_plain(node):
            raise _not_worked_out()
        for part in node.walk():
            self._ends(part, is_of_wholes=bool(node.names() & _WHOLES))
        pieces = [as_set(self.value(piece)) for piece in node.args] if node.kind == "sets" else []
        overlaps = any(not (one & other).is_empty() for at, one in enumerate(pieces) for other in pieces[:at])
        if members.is_finite():
            has_idle_ends = len(members.elements()) < len(members.cuts)
        else:
            has_idle_ends = not node.names() & _WHOLES and len(members.as_intervals().boundary) < len(
                members.cuts
            )
        if members.is_finite() and node.has("builder") and node.names() & _WHOLES:
            raise Undecided("the answer is the right set but does not list its elements")
        if overlaps or has_idle_ends:
            raise WrongForm(
                "The answer holds the same numbers, but is not written as a set is.",
                "答案不是集合的规范写法。",
            )
        is_bounded = any(len(part.marks) > 1 and part.kind == "relation" for part in node.walk())
        if members.is_finite() and (pieces or is_bounded):
            raise _not_worked_out()

    def _ends(self, part: Node, *, is_of_wholes: bool) -> None:
        if part.kind == "relation" and part.marks != ("∈",) and not is_of_wholes:
            if [side.kind for side in part.args if side.names() - {"e"}] != ["name"]:
                raise Undecided("the answer is itself a condition to be solved")
        elif part.kind not in ("set", "tuple", "interval"):
            return
        for end in part.args:
            self.number(end)

    def _is_left_undone(self, part: Node) -> bool:
        """A function with a plainer value, like terms or powers, a factor 1, or something that cancels."""
        if part.kind == "call" and part.text not in ("sqrt", "root", "abs"):
            return not self.value(part).atoms(sympy.Function)
        if part.kind == "sum" and len(part.args) > 1:
            written = [self._opened(term) for term in part.args]
            apart = sum(len(sympy.Add.make_args(term)) for term in written)
            return 0 in written or apart > len(sympy.Add.make_args(self._opened(part)))
        if part.kind not in ("product", "fraction") or part.is_literal():
            return False
        above, under = ([f for f, below in factors_of(part) if below == side] for side in (False, True))
        common = sympy.gcd(*(sympy.Mul(*map(self._opened, side)) for side in (above, under)))
        is_idle = part.kind == "product" and part.args[0].text == "1" and part.marks[1] != "/"
        bases = [factor.args[0] if factor.kind == "power" else factor for factor in (*above, *under)]
        return is_idle or len(set(bases)) < len(bases) or not common.is_Rational or bool(abs(common) > 1)

    def _opened(self, node: Node) -> Expr:
        """Multiplied out, with i as a plain letter."""
        return sympy.expand(self.value(node)).xreplace({sympy.I: sympy.Symbol("i")})


def _is_plain(node: Node) -> bool:
    """It leaves nothing of senior maths to work out."""
    calls = {part.text for part in node.walk() if part.kind in ("call", "sets")} - set(_PLAIN_CALLS)
    return not calls & {*SIGNATURES, "∩"} and not node.has("apply", "slope", "indexed", "arrow", "dots")


def _not_worked_out() -> Undecided:
    return Undecided("the answer has the right value but is not worked out")
