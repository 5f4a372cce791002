"""Reading an answer that is a number, vector, set, curve or interval, and holding it to a finished form."""

import re

from services.maths.algebra.forms import is_worked_out
from services.maths.notation.printed import split_list
from services.maths.notation.senior import SIGNATURES, parse_senior, respell_senior
from services.maths.notation.tree import Node
from services.maths.problems import Undecided, Unreadable, WrongForm
from services.maths.senior.sets import NumberSet
from services.maths.verifying.answers import EVERYTHING, NOTHING, both_signs, malformed
from services.maths.verifying.results import require_finished, unfinished

QUADRANTS = {f"第{name}象限": str(number) for number, name in enumerate("一二三四", 1)}
_PLAIN_CALLS = ("exp", "arcsin", "arccos", "arctan")
_COUNTER = re.compile(r"(?<=\d)\s*[个种项条]$")
_WHOLE_K = re.compile(r"[,;(\s]*(?:其中)?k\s*(?:\\in|∈)\s*Z\s*\)?")
_FOR_EVERY_N = re.compile(r"[,(]\s*n\s*(?:\\in|∈)\s*⊕\s*\)?$")


def alternatives(answer: str) -> list[Node]:
    """Each value of `1或2`, `±3` or `x₁=1，x₂=2`, still with its name."""
    text = _FOR_EVERY_N.sub("", respell_senior(_COUNTER.sub("", answer)))
    parts = split_list(re.sub("或者?|和|且", ";", text.replace("⟨", "(⟨").replace("⟩", "⟩)")))
    nodes = [parse_senior(variant) for part in parts for variant in both_signs(part)]
    numbered = [node.args[0].text for node in nodes if node.kind == "relation" and "_" in node.args[0].text]
    if not nodes:
        raise Unreadable("the answer is empty")
    if "且" in answer:
        raise malformed("且 gives one unknown two values at once")
    if len(set(numbered)) < len(numbered) and numbered[0][0] == "x":
        raise malformed("a numbered root has two values")
    return nodes


def without_turns(answer: str) -> str:
    """A general solution without its k∈Z, and out of its braces."""
    text, found = _WHOLE_K.subn("", respell_senior(answer))
    if not found and "k" in text:
        raise Undecided("the answer does not say that k is a whole number")
    return re.sub(r"^\\\{\s*[a-z]\s*(?:\||\\mid)(.*)\\\}$", r"\1", text.strip())


def read_set(answer: str, *, is_range: bool) -> Node:
    """A range may also be written as an inequality."""
    if NOTHING.fullmatch(answer):
        return Node("set")
    if EVERYTHING.fullmatch(answer):
        return Node("name", text="R")
    node = parse_senior(re.sub(r",\s*(?=[或且])", "", answer))
    if node.marks == ("∈",) and node.args[0].kind == "name" and is_range:
        return node.args[1]
    if node.is_statement():
        letters = node.names() - {"e"}
        if not is_range or len(letters) != 1:
            raise Unreadable("a set was expected")
        return Node("builder", (Node("name", text=letters.pop()), node))
    return node


def is_plain(node: Node) -> bool:
    """It leaves nothing of senior maths to work out."""
    is_work = (
        part.text in SIGNATURES and part.text not in _PLAIN_CALLS
        for part in node.walk()
        if part.kind == "call"
    )
    return (
        not any(is_work)
        and not node.has("apply", "slope", "indexed", "arrow", "dots")
        and "∩" not in {n.text for n in node.walk()}
    )


def require_finished_number(node: Node) -> None:
    if not is_plain(node):
        raise Undecided("the answer has the right value but is not worked out")
    inner = [part.args[-1] for part in node.walk() if part.kind == "fraction" or part.marks[-1:] == ("/",)]
    inner += [child for part in node.walk() if part.kind in ("power", "call") for child in part.args]
    if sum(part.text == "i" for part in node.walk()) > 1 or any("i" in part.names() for part in inner):
        raise unfinished()
    if not node.has("infinity") and not any(part.text in _PLAIN_CALLS for part in node.walk()):
        require_finished([node])


def require_finished_curve(equation: Node) -> None:
    if not is_plain(equation) or not all(map(is_worked_out, equation.args)):
        raise Undecided("the answer is the right equation but is not worked out")


def require_finished_set(node: Node, members: NumberSet, pieces: list[NumberSet]) -> None:
    """`pieces` are the sets that the answer unites."""
    if not is_plain(node):
        raise Undecided("the answer is the right set but is not worked out")
    for part in node.walk():
        if part.kind in ("set", "tuple", "interval"):
            for end in part.args:
                require_finished_number(end)
        elif part.kind == "relation" and part.marks != ("∈",) and not node.names() & {"Z", "N", "N+"}:
            if [side.kind for side in part.args if side.names() - {"e"}] != ["name"]:
                raise Undecided("the answer is itself a condition to be solved")
            for side in part.args:
                require_finished_number(side)
    if node.has("builder") and node.names() & {"Z", "N", "N+"}:
        if members.is_finite():
            raise Undecided("the answer is the right set but does not list its elements")
    elif members.cuts and not members.is_finite() and not node.names() & {"Z", "N", "N+"}:
        if len(members.as_intervals().boundary) < len(members.cuts):
            raise _not_as_written()
    elif node.has("builder") and len(members.elements() if members.is_finite() else ()) < len(members.cuts):
        raise _not_as_written()
    if any(not (one & other).is_empty() for at, one in enumerate(pieces) for other in pieces[:at]):
        raise _not_as_written()


def _not_as_written() -> WrongForm:
    return WrongForm(
        "The answer holds the same numbers, but is not written as a set is.", "答案不是集合的规范写法。"
    )
