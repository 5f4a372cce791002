"""A formula as Typst maths. The helpers that it calls are in preamble.typ."""

import re

from services.printing.parts import ARC, LINE, NOTHING, Part
from services.printing.pdf.literals import string, symbols

_VARIANTS = {
    "normal": "upright({})",
    "bold": "bold(upright({}))",
    "bold-italic": "bold({})",
    "double-struck": "bb({})",
    "script": "cal({})",
    "fraktur": "frak({})",
    "sans-serif": "sans(upright({}))",
    "monospace": "mono({})",
}
_WRAPPERS = {"box": "boxed", "strike": "cancel", "circle": "circled", "phantom": "unseen", "small": "inline"}
_SPANS = {LINE: "line", ARC: "paren", "⏝": "paren", "⏞": "brace", "⏟": "brace"}
_ARROWS = {"→": "\u20d7", "←": "\u20d6", "↔": "\u20e1", "⇀": "\u20d1", "↼": "\u20d0"}
_ALIGNMENTS = {"l": "left", "c": "center", "r": "right"}
_CLASSES = {"⊥": "relation", "⊙": "normal", "↑": "normal", "↓": "normal"}  # as schools use them
_EMPTY = "#none;"


def typst_maths(part: Part) -> str:
    inner = [typst_maths(child) for child in part.children] if part.kind != "grid" else []
    match part.kind:
        case "row":
            return "".join(inner) or _EMPTY
        case "letter" if not part.text.isalnum():  # such as △, which Typst would space as an operator
            return f'class("normal",{symbols(part.text)})'
        case "letter":
            return _VARIANTS.get(part.style, "{}").format(symbols(part.text))
        case "number":
            digits = f"{part.text} " if re.fullmatch(r"[0-9]+(\.[0-9]+)?", part.text) else string(part.text)
            return _VARIANTS.get(part.style, "{}").format(digits) if part.style != "normal" else digits
        case "operator" if part.text in _CLASSES:
            return f'class("{_CLASSES[part.text]}",{symbols(part.text)})'
        case "operator":
            return f'class("normal",{symbols(part.text)})' if part.style else symbols(part.text)
        case "function":
            return f"op({string(part.text)})"
        case "text":
            return f"bold({string(part.text)})" if "bold" in part.style else string(part.text)
        case "space":
            return f"#h({float(part.text)}em);"
        case "newline":
            return "#linebreak();"
        case "fraction":
            return f"{'stacked' if part.style else 'frac'}({inner[0]},{inner[1]})"
        case "root":
            return f"sqrt({inner[0]})" if part.children[1] == NOTHING else f"root({inner[1]},{inner[0]})"
        case "scripts" | "limits":
            return _attached(part, inner)
        case "accent":
            return f"accent({inner[0]},#{string(part.text[0])})"
        case "over" | "under":
            return _spanned(part, inner[0])
        case "fenced":
            return f"fenced(#{string(part.text)},{inner[0]},#{string(part.style)})"
        case "grid":
            return _grid(part)
        case _:
            return f"{_WRAPPERS[part.kind]}({inner[0]})"


def _attached(part: Part, inner: list[str]) -> str:
    base, below, above = part.children
    if part.kind == "scripts" and below == NOTHING and set(_signs(above)) == {"′"}:
        return f"attach({inner[0]},tr:primes(#{len(_signs(above))}))"
    placed = f"{part.kind}({inner[0]})"
    if part.style == "stretch":
        return f"labelled(#{string(base.text)},{inner[1]},{inner[2]})"
    marks = [f"{side}:{mark}" for side, mark in zip("bt", inner[1:], strict=True) if mark != _EMPTY]
    return f"attach({','.join([placed, *marks])})"


def _signs(part: Part) -> list[str]:
    return [child.text for child in part.children] if part.kind == "row" else [part.text]


def _spanned(part: Part, base: str) -> str:
    if part.text in _SPANS:
        return f"{part.kind}{_SPANS[part.text]}({base})"
    if part.kind == "over" and part.text in _ARROWS:
        return f"accent({base},#{string(_ARROWS[part.text])})"
    return f"attach(limits({base}),{'t' if part.kind == 'over' else 'b'}:stretch({symbols(part.text)}))"


def _grid(part: Part) -> str:
    joint = "&" if part.style == "aligned" else ","
    rows = [joint.join(f"display({typst_maths(cell)})" for cell in row.children) for row in part.children]
    alignment = _ALIGNMENTS[part.text[0] if len(set(part.text)) == 1 else "l"]
    return f"mat(delim:#none,align:#{alignment},{';'.join(rows)})"
