"""A senior stem as its words, with F for each formula, `,` for punctuation and `?` for a blank."""

import re
from contextlib import suppress
from typing import NamedTuple

from services.maths.notation.printed import open_systems, split_list
from services.maths.notation.senior import parse_senior, respell_senior, shared_memberships, typed_sets
from services.maths.notation.tree import Node
from services.maths.problems import Undecided, Unreadable
from services.maths.verifying.stems import BLANK, PART_NUMBER, bare_text, require_degree_signs

_HAN = "\u4e00-\u9fff"
_ASIDE = re.compile(rf"[{_HAN}<>=≤≥≠⩽⩾∈]|\\(?:in|[lg]eq?(?:slant)?|neq?)(?![a-z])")
_PIECE = re.compile(rf"(?P<word>[{_HAN}?])|(?P<stop>[,;、。]|(?<!\d)\.|\.(?!\d)|(?<=[{_HAN}]):)|.", re.DOTALL)
_OPENERS, _CLOSERS = "([{⟨", ")]}⟩"


class Skeleton(NamedTuple):
    words: str
    formulas: dict[int, Node]  # by their places in `words`


def skeleton_of(stem: str) -> Skeleton:
    if re.search(r"\d,\d{3}(?!\d)", stem) and re.search(r"\d\$?[，、]\$?\d", stem):
        raise Unreadable("a comma may part two numbers or group the digits of one")
    text = open_systems(respell_senior(bare_text(typed_sets(stem))))
    if PART_NUMBER.search(text.replace("'", "f")) or re.search(r"(?<!\\)log\s*\(", text):
        raise Unreadable("a number in brackets may label a part, or a logarithm has no base")
    if re.search("向量|→", text) and re.search(r"×|\\times", text):
        raise Unreadable("× between vectors may be the cross product")
    text = re.sub(r"(?<=[曲直]线)\s*[A-Za-z]\s*:", "", text)
    text = re.sub(rf"{BLANK}|\(\s*$", "?", text.rstrip(" .。\n"))
    text = re.sub(r"(?<![<>!])=\s*(?:\?|$|(?=[,;]))", "等于?", _opened_asides(text))
    words, texts, formula, depth = "", {}, "", 0
    for piece in _PIECE.finditer(text + ","):
        if depth or not piece.lastgroup:
            depth += (piece[0] in _OPENERS) - (piece[0] in _CLOSERS)
            formula += piece[0]
            continue
        if formula.strip():
            texts[len(words)] = formula
            words += "F"
        formula = ""
        words += piece["word"] or "," * (not words.endswith(","))
    if depth:
        raise Unreadable("a bracket is never closed")
    formulas = {place: parse_senior(formula) for place, formula in texts.items()}
    for tree in formulas.values():
        require_degree_signs(tree)
    for run in re.finditer("F(?:,F)+", words):
        places = range(run.start(), run.end(), 2)
        formulas.update(zip(places, shared_memberships([formulas[place] for place in places]), strict=True))
    return Skeleton(words.rstrip(","), formulas)


def printed_trees(stem: str) -> list[Node]:
    """The formulas that can be read among any stem's words."""
    trees = []
    with suppress(Undecided):
        text = _opened_asides(re.sub(BLANK, "", respell_senior(bare_text(typed_sets(stem)))))
        for piece in re.split(f"[{_HAN}。]+:?|\\.(?!\\d)", text):
            for part in split_list(piece):
                with suppress(Undecided):
                    trees.append(parse_senior(part.removesuffix("=")))
    return trees


def _opened_asides(text: str) -> str:
    """A bracket that holds words or a condition is a clause of its own."""
    characters, opened = list(text), []
    for place, character in enumerate(text):
        if character in _OPENERS:
            opened.append(place)
        elif character in _CLOSERS and opened:
            start = opened.pop()
            is_aside = not opened and text[start] + character == "()" and not text[:start].endswith("cases")
            if is_aside and _ASIDE.search(text, start, place):
                characters[start] = characters[place] = ","
    return "".join(characters)
