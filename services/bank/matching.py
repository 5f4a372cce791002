"""How question text is compared: as a duplicate, against a keyword, and as a near neighbour."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable

from services.richtext import Node, parse

# Not NFKC, which would also make 2³ equal to 23.
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(
    map(ord, "\u200b\u200c\u200d\u2060\ufeff")
)
_PICTURE_SIZE = re.compile(r'(\(asset:[0-9a-f]{64}) +"[\d.x]+"\)')
# A space counts only between two letters or digits: `1 2` is not `12`.
_IDLE_SPACE = re.compile(r"(?<![A-Za-z0-9]) | (?![A-Za-z0-9])")
_LATEX_MARKUP = re.compile(r"\\([A-Za-z]+|.)|[{}^_&~\s]")
# Commands as a teacher would type them into a search box. The others are layout, and are dropped.
_TYPED_AS = {
    "triangle": "△", "angle": "∠", "perp": "⊥", "parallel": "∥", "odot": "⊙", "circ": "°", "cong": "≌",
    "times": "×", "div": "÷", "cdot": "·", "pm": "±", "sqrt": "√", "infty": "∞", "%": "%",
    "le": "≤", "leq": "≤", "leqslant": "≤", "ge": "≥", "geq": "≥", "geqslant": "≥", "ne": "≠", "neq": "≠",
    "lt": "<", "gt": ">", "in": "∈", "cup": "∪", "cap": "∩",
    "pi": "π", "alpha": "α", "beta": "β", "gamma": "γ", "theta": "θ", "lambda": "λ", "omega": "ω",
    "Delta": "Δ",
} | {name: name for name in ("sin", "cos", "tan", "log", "lg", "ln")}  # fmt: skip
_ENDS_LINE = ("paragraph", "display_math", "cell", "break")


def fold_layout(text: str) -> str:
    """The text without the differences that never change its meaning: spacing, width, picture size."""
    spaced = " ".join(_PICTURE_SIZE.sub(r"\1)", text).translate(_HALF_WIDTH).split())
    return _IDLE_SPACE.sub("", spaced)


def fingerprint(passage: str, stem: str, options: Iterable[str]) -> str:
    """Equal for duplicates. Pictures count, since the text names each by its content."""
    parts = [fold_layout(part) for part in (passage, stem, *options)]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def search_text(parts: Iterable[str]) -> str:
    """What keywords are matched against: a line of the text as it reads, then a line of its LaTeX.

    So `H2O` and `H_{2}O` both find the same formula. A space ends each paragraph, and no term holds one.
    """
    trees = [parse(part) for part in parts if part]
    latex = [node.text for tree in trees for node in tree.walk() if node.kind in ("math", "display_math")]
    lines = (line for tree in trees for line in _as_read(tree).split("\n"))
    return "\n".join(" ".join(filter(None, map(_fold, texts))) for texts in (lines, dict.fromkeys(latex)))


def search_terms(keyword: str) -> tuple[str, ...]:
    """Words that must all occur. Apart from `$…$`, a keyword has no syntax."""
    typed = re.sub(r"\$([^$]+)\$", lambda formula: _formula_as_read(formula[1]) or formula[1], keyword)
    return tuple(dict.fromkeys(filter(None, map(_fold, typed.split()))))


def wording(searched: str) -> str:
    """The part of a search text that reads as the question does."""
    return searched.partition("\n")[0]


def similarity(first: str, second: str) -> float:
    """From 0 to 1: the share of neighbouring character pairs that two texts have in common."""
    ours, theirs = ({text[at : at + 2] for at in range(len(text))} for text in (first, second))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def _as_read(node: Node) -> str:
    if node.kind in ("math", "display_math"):
        text = _formula_as_read(node.text)
    else:
        text = node.text + "".join(map(_as_read, node.children))
    return text + "\n" if node.kind in _ENDS_LINE else text


def _formula_as_read(latex: str) -> str:
    return _LATEX_MARKUP.sub(lambda markup: _TYPED_AS.get(markup[1], ""), latex)


def _fold(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("−", "-")
    return "".join(filter(str.isprintable, folded)).replace(" ", "")
