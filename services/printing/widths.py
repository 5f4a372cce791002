"""Estimates of how wide things print, for choosing columns before a typesetter has seen them."""

import re
import unicodedata
from functools import lru_cache

from services.printing.formulas import Unprintable, read_formula
from services.printing.lines import one_line
from services.printing.model import TEXT_SIZE
from services.printing.parts import Part
from services.richtext import Node

_UNSIZED_PICTURE = 120
_BLANK = 4.5
_SCRIPT = 0.7
# Typesetters leave a quarter of a character where Chinese meets a letter or a digit.
_BESIDE_HAN = 0.25
_HAN_MEETS_LATIN = re.compile(r"[\u4e00-\u9fff](?=[A-Za-z\d])|[A-Za-z\d](?=[\u4e00-\u9fff])")
_BRACKETS = "()[]{}|,;"


def line_width(text: str) -> float:
    """How wide rich text is when set on one line, in Chinese characters."""
    return natural_width(Node("cell", children=one_line(text))) / TEXT_SIZE


def natural_width(node: Node) -> float:
    """How many points the longest line takes."""
    return max(line_widths(node))


def line_widths(node: Node) -> list[float]:
    lines = [0.0]
    for leaf in node.walk():
        if leaf.kind in ("break", "paragraph"):
            lines.append(0)
        elif leaf.kind == "picture":
            lines[-1] += leaf.size[0] if leaf.size else _UNSIZED_PICTURE
        else:
            lines[-1] += TEXT_SIZE * _leaf_ems(leaf)
    return lines


def _leaf_ems(leaf: Node) -> float:
    if leaf.kind not in ("math", "display_math"):
        return _BLANK if leaf.kind == "blank" else _text_ems(leaf.text)
    return _latex_ems(leaf.text)


# A line is measured once for each place where its figure might stand.
@lru_cache(maxsize=256)
def _latex_ems(latex: str) -> float:
    try:
        return formula_ems(read_formula(latex))
    except Unprintable:
        return _text_ems(latex)


@lru_cache(maxsize=256)
def _text_ems(text: str) -> float:
    wide = (unicodedata.east_asian_width(character) in "WFA" for character in text)
    spacing = _BESIDE_HAN * len(_HAN_MEETS_LATIN.findall(text))
    return spacing + sum(
        1 if is_wide else 0.75 if c.isupper() else 0.52 for c, is_wide in zip(text, wide, strict=True)
    )


def formula_ems(part: Part) -> float:
    inner = [formula_ems(child) for child in part.children]
    match part.kind:
        case "space":
            return float(part.text)
        case "operator":
            return 0.45 if part.text in _BRACKETS else 1.3
        case "fraction" | "limits":
            return max(inner) + 0.3
        case "grid":
            return max(inner) + len(part.text)
        case "scripts":
            return inner[0] + _SCRIPT * max(inner[1:])
        case "root" | "fenced":
            return sum(inner) + 1
        case _:
            return sum(inner) if inner else _text_ems(part.text)
