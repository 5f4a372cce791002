"""Reading an answer as a key prints it: a value, a list of solutions or a range."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from services.maths.notation.parser import parse
from services.maths.notation.printed import open_systems, split_list
from services.maths.notation.tree import Node, number, relation
from services.maths.problems import Unreadable, WrongForm

_OPENING = re.compile(
    r"^(?:答案?:|解:|解得:?|(?:原?(?:方程|不等式)组?的)?(?:解集?|根)[是为]:?|原式\s*=|等于|=)\s*"
)
NOTHING = re.compile(
    r"(?:[原此该]?(?:分式)?(?:方程|不等式)组?)?(?:无|没有)(?:实数?)?[解根]|空集|∅|\\(?:emptyset|varnothing)"
)
EVERYTHING = re.compile(r"(?:全体|一切|任意|所有)实数|R|\\math(?:bb|bf)\s*\{?R\}?")
_EITHER_SIGN = re.compile(r"\\pm(?![A-Za-z])|±")
_WHEN = re.compile("当([^时]*)时")
_INTERVAL = re.compile(r"([(\[])(.*)([)\]])")
_INFINITY = re.compile(r"([+-]?)\s*(?:\\infty|∞)")
_ALWAYS, _NEVER = relation(number(0), "=", number(0)), relation(number(0), "=", number(1))


def trim(answer: str) -> str:
    return _OPENING.sub("", answer.strip(" \n.。;,"))


def read_values(answer: str) -> list[Node]:
    """Usually one; two for ±."""
    return [parse(text) for text in both_signs(re.sub(r"^零$", "0", answer))]


class Steps(NamedTuple):
    """An answer to 先化简，再求值."""

    simplified: str | None
    substituted: list[Node]  # what stands in 当…时
    value: str


def split_steps(answer: str) -> Steps:
    clauses = [part.strip(" ,") for clause in _WHEN.findall(answer) for part in re.split("[且和]", clause)]
    substituted = [parse(part) for clause in clauses for part in split_list(clause)]
    parts = [trim(part) for part in split_list(_WHEN.sub(",", answer))]
    if len(parts) == 2 and parse(parts[0]).names():
        return Steps(parts[0], substituted, parts[1])
    return Steps(None, [], answer)


def read_solutions(answer: str, unknowns: Sequence[str]) -> list[tuple[Node, ...]]:
    if NOTHING.fullmatch(answer):
        return []
    if re.search(r"\d,\d{3}(?!\d)", answer):
        raise Unreadable("a comma may part two numbers or group the digits of one")
    text = re.sub(r"(?<=\\end\{cases\})\s*(?=\\begin)", ";", answer)
    text = re.sub(r"^\\\{(.*)\\\}$", r"\1", open_systems(text).strip())
    if len(unknowns) == 1:
        return [(root,) for root in _read_roots(text, unknowns)]
    alternatives = re.split("或者?|\\bor\\b", text)
    if len(alternatives) == 1:
        return _read_system(text, unknowns)
    if any("=" in part and not all(name in part for name in unknowns) for part in alternatives):
        raise malformed("或 stands between the values of one solution")
    return [solution for part in alternatives for solution in _read_system(part, unknowns)]


def malformed(fault: str) -> WrongForm:
    return WrongForm(f"The answer is not well formed: {fault}.", "答案的写法不成立。")


def _parts(text: str) -> list[str]:
    if not (parts := split_list(re.sub("或者?|和|且|\\bor\\b|\\band\\b", ";", text))):
        raise Unreadable("the answer is empty")
    return parts


def _read_roots(text: str, unknowns: Sequence[str]) -> list[Node]:
    """A root comes once for each name that it is given: `x_1=x_2=1` gives two."""
    roots, numbered = [], []
    for node in (parse(variant, unknowns) for part in _parts(text) for variant in both_signs(part)):
        names = [name.text for name in node.args[:-1]] if node.kind == "relation" else [""]
        roots += [_assigned(node, unknowns)[1]] * len(names)
        numbered += [name for name in names if name not in ("", *unknowns)]
    if "且" in text:
        raise malformed("且 gives one unknown two values at once")
    if len(set(numbered)) < len(numbered):
        raise malformed("a numbered root has two values")
    return roots


def _read_system(text: str, unknowns: Sequence[str]) -> list[tuple[Node, ...]]:
    parts = _parts(text)
    if all(part.startswith("(") and part.endswith(")") for part in parts):
        tuples = [tuple(map(parse, split_list(part[1:-1]))) for part in parts]
        if any(len(values) != len(unknowns) for values in tuples):
            raise Unreadable("a solution does not give every unknown")
        return tuples
    nodes = [parse(part, unknowns) for part in parts]
    pairs = [_assigned(node, unknowns) for node in nodes]
    numbered: dict[str, list[tuple[str, Node]]] = {}
    for node, pair in zip(nodes, pairs, strict=True):
        for name in node.args[:-1] or [node]:
            numbered.setdefault(name.text.removeprefix(pair[0]), []).append(pair)
    # x₁ goes with y₁ wherever it stands. Without subscripts, neighbours go together.
    size = len(unknowns)
    groups = [dict(same[at : at + size]) for same in numbered.values() for at in range(0, len(same), size)]
    if any(set(group) != set(unknowns) for group in groups):
        raise Unreadable("a solution does not name every unknown")
    return [tuple(group[name] for name in unknowns) for group in groups]


def read_range(answer: str, unknown: str) -> Node:
    """The answer as a statement about the unknown."""
    if NOTHING.fullmatch(answer):
        return _NEVER
    answer = re.sub(rf"^{re.escape(unknown)}\s*(?:\\in(?![a-z])|∈|[为是取])\s*", "", answer)
    if EVERYTHING.fullmatch(answer):
        return _ALWAYS
    answer = re.sub(rf"^\\?\{{\s*{re.escape(unknown)}\s*(?:\||\\mid)(.*?)\\?\}}$", r"\1", answer)
    if re.search(r"[<>=≤≥≠⩽⩾]|\\(?:[lgn]e|[lg]t)", answer):
        return parse(re.sub(r",\s*(?=[或且])", "", answer), [unknown])
    pieces = re.split(r"\\cup|∪", answer)
    return Node("or", tuple(_interval(piece.strip(), Node("name", text=unknown)) for piece in pieces))


def _interval(text: str, unknown: Node) -> Node:
    found = _INTERVAL.fullmatch(text)
    if not found or len(ends := split_list(found[2], ",")) != 2:
        raise Unreadable("the answer is neither an inequality nor an interval")
    bounds = [_ALWAYS]
    for end, mark, direction in zip(ends, (found[1], found[3]), "><", strict=True):
        if not (infinite := _INFINITY.fullmatch(end)):
            bounds.append(relation(unknown, direction + "=" * (mark in "[]"), parse(end)))
        elif (infinite[1] == "-") != (direction == ">") or mark in "[]":
            raise Unreadable("an interval's infinite end is miswritten")
    return Node("and", tuple(bounds))


def both_signs(text: str) -> list[str]:
    signs = len(_EITHER_SIGN.findall(text))
    if signs > 1:
        raise Unreadable("there is more than one ±")
    return [_EITHER_SIGN.sub(sign, text) for sign in "+-"] if signs else [text]


def _assigned(node: Node, unknowns: Sequence[str]) -> tuple[str, Node]:
    """The unknown and the value in `x=1`, `x_1=x_2=1` or a bare `1`."""
    if node.kind != "relation":
        return "", node
    *named, value = node.args
    names = {part.text if part.text in unknowns else part.text.partition("_")[0] for part in named}
    plain = set(node.marks) == {"="} and all(part.kind == "name" for part in named)
    if not plain or len(names) != 1 or not names <= set(unknowns):
        raise Unreadable("the answer does not give the value of an unknown")
    return names.pop(), value
