"""Reading an answer that is a number, vector, set, curve or interval."""

import re

from services.maths.notation.printed import split_list
from services.maths.notation.senior import parse_senior, respell_senior
from services.maths.notation.tree import Node
from services.maths.problems import Undecided, Unreadable
from services.maths.verifying.answers import EVERYTHING, NOTHING, both_signs, malformed

QUADRANTS = {f"第{name}象限": str(number) for number, name in enumerate("一二三四", 1)}
_WHOLE_K = re.compile(r"[,;(\s]*(?:其中)?k\s*(?:\\in|∈)\s*Z\s*\)?")
_FOR_EVERY_N = re.compile(r"[,(]\s*n\s*(?:\\in|∈)\s*⊕\s*\)?$")


def alternatives(answer: str) -> list[Node]:
    """Each value of `1或2`, `±3` or `x₁=1，x₂=2`, still with its name."""
    text = _FOR_EVERY_N.sub("", respell_senior(answer))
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


def read_set(answer: str, letter: str | None) -> Node:
    """The range of a letter may also be written as an inequality in it."""
    if NOTHING.fullmatch(answer) and (letter or not re.search("[解根]", answer)):
        return Node("set")
    if EVERYTHING.fullmatch(answer):
        return Node("name", text="R")
    node = parse_senior(re.sub(r",\s*(?=[或且])", "", answer))
    if node.marks == ("∈",) and node.args[0].text == letter:
        return node.args[1]
    if node.is_statement():
        if not letter or node.names() - {"e"} != {letter}:
            raise Unreadable("a set was expected")
        return Node("builder", (Node("name", text=letter), node))
    return node
