"""Reads LaTeX into parts.

KaTeX reads the LaTeX, so what a page draws is what prints, and no LaTeX reaches a typesetter.
"""

import re
import unicodedata
from dataclasses import replace
from functools import lru_cache

from lxml import etree

from services.printing.brackets import paired
from services.printing.parts import ARC, LINE, NOTHING, Part, row_of
from services.richtext.katex import KatexError, to_mathml


class Unprintable(Exception):
    pass


_APPLY = "\u2061"  # MathML's invisible mark after a function's name
_ACCENTS = dict(
    zip(
        "^~˙¨ˉˊˋˇ˘˚˝⃗", "\u0302\u0303\u0307\u0308\u0304\u0301\u0300\u030c\u0306\u030a\u030b\u20d7", strict=True
    )
)
_SPANS = {"⌢": ARC, "⏠": ARC, "⌒": ARC, "⏡": "⏝"}
_SPACES = {"\u200a": 0.06, "\u2009": 0.17, "\u2005": 0.22, "\u2005\u200a": 0.28, "\xa0": 0.25}
_BARS = {"∣": "|", "∥": "‖"}  # as brackets they are other characters than as relations
_WIDEST_SPACE = 30


@lru_cache(maxsize=8192)
def read_formula(latex: str) -> Part:
    try:
        root = etree.fromstring(to_mathml(latex))
        return _row(list(root[0][0])[:-1])  # span, math, semantics; the last child repeats the source
    except (KatexError, etree.XMLSyntaxError) as error:
        raise Unprintable(str(error)) from error
    except RecursionError as error:
        raise Unprintable("it is nested too deeply") from error


def _row(elements: list[etree._Element]) -> Part:
    parts: list[Part] = []
    for element in elements:
        if element.text == _APPLY and parts:
            parts[-1] = _as_function(parts[-1])
        elif (part := _part(element)) != NOTHING:
            # An empty base carries the scripts of a chemical formula; they belong to what stands before.
            if (
                part.kind == "scripts"
                and part.children[0] == NOTHING
                and parts
                and parts[-1].kind == "letter"
            ):
                part = replace(part, children=(parts.pop(), *part.children[1:]))
            parts += part.children if part.kind == "row" else [part]
    return row_of(paired(parts))


def _as_function(part: Part) -> Part:
    return Part("function", part.text) if part.kind == "letter" else part


def _part(element: etree._Element) -> Part:
    tag, children = etree.QName(element).localname, list(element)
    if tag in ("mi", "mn", "mo", "mtext") and not children:
        return _token(tag, element)
    if tag in ("msub", "msup", "msubsup", "munder", "mover", "munderover"):
        return _attached(tag, element)
    if tag == "mspace":
        return _space(element)
    if tag == "mtable":
        return _grid(element)
    if tag == "mfrac":
        bare = element.get("linethickness") == "0px"
        return Part("fraction", children=tuple(map(_part, children)), style="bare" * bare)
    if tag == "mroot":
        return Part("root", children=tuple(map(_part, children)))
    if tag == "mrow" and children and "true" in (children[0].get("fence"), children[-1].get("fence")):
        return _fenced(children)
    return _wrapped(tag, element, _row(children))


def _wrapped(tag: str, element: etree._Element, body: Part) -> Part:
    notation = element.get("notation", "")
    if tag == "msqrt":
        return Part("root", children=(body, NOTHING))
    if tag == "mphantom":
        return Part("phantom", children=(body,))
    if tag == "mpadded" and body.kind == "phantom":
        return NOTHING  # a strut
    if tag == "mstyle" and element.get("displaystyle") == "false" and body.kind == "fraction":
        return Part("small", children=(body,))
    if "strike" in notation:
        return Part("strike", children=(body,))
    return Part("box", children=(body,)) if notation == "box" else body


def _token(tag: str, element: etree._Element) -> Part:
    text, variant = element.text or "", element.get("mathvariant", "")
    if text.endswith("\u0338"):  # \not
        text = unicodedata.normalize("NFC", text)
    if not text or text.endswith("\u2063"):  # nothing, or a negative space
        return NOTHING
    if text in _SPACES:
        return Part("space", str(_SPACES[text]))
    if tag == "mtext" or unicodedata.east_asian_width(text[0]) in "WF":
        if text.startswith("\\") and element.getparent().get("mathcolor") == "#cc0000":  # type: ignore[union-attr]
            raise Unprintable(f"{text} is not allowed")
        return Part("text", text, style=variant)
    if tag == "mn":
        return Part("number", text, style=variant)
    if tag == "mo":
        is_bracket = element.get("stretchy") == "false" or element.get("minsize")
        tight = element.get("lspace") == "0em"
        return Part("operator", _BARS.get(text, text) if is_bracket else text, style="tight" * tight)
    return Part("letter", _BARS.get(text, text), style=variant or ("normal" if len(text) > 1 else "italic"))


def _space(element: etree._Element) -> Part:
    if element.get("linebreak"):
        return Part("newline")
    width = re.fullmatch(r"([\d.]+)em", element.get("width", ""))
    space = Part("space", str(min(float(width[1]), _WIDEST_SPACE))) if width else NOTHING
    return Part("under", LINE, (space,)) if element.get("mathbackground") else space  # \rule


def _attached(tag: str, element: etree._Element) -> Part:
    base, *marks = map(_part, element)
    below = marks[0] if "sub" in tag or "under" in tag else NOTHING
    above = marks[-1] if "sup" in tag or "over" in tag else NOTHING
    if tag.startswith("ms"):
        if (base, below, above) == (NOTHING, NOTHING, NOTHING):
            return NOTHING
        if below == NOTHING and above.text == "∘":
            degree = Part("letter", "°", style="normal")
            return degree if base == NOTHING else row_of([base, degree])
        return Part("scripts", children=(base, below, above))
    mark = marks[0].text
    is_mark = len(marks) == 1 and marks[0].kind in ("operator", "text", "letter")
    spans = element[1].get("stretchy") == "true" or mark in _SPANS
    if is_mark and mark == "◯":
        if base.text.isdecimal() and 1 <= int(base.text[:3]) <= 20:
            return Part("text", chr(ord("①") + int(base.text) - 1))
        return Part("circle", children=(base,))
    if is_mark and element.get("accent") and (mark in _ACCENTS or not spans):
        return Part("accent", _ACCENTS.get(mark, mark), (base,))
    if is_mark and spans:
        return Part("over" if tag == "mover" else "under", _SPANS.get(mark, mark), (base,))
    return Part("limits", children=(base, below, above), style="stretch" * bool(element[0].get("minsize")))


def _fenced(children: list[etree._Element]) -> Part:
    def sign(element: etree._Element) -> str:
        is_end = element.get("fence") == "true" and element.get("lspace") is None  # \middle has spacing
        return _BARS.get(element.text or "", element.text or "") if is_end else ""

    opening = sign(children[0])
    closing = sign(children[-1]) if len(children) > bool(opening) else ""
    body = children[bool(opening) : len(children) - bool(closing)]
    return Part("fenced", opening, (_row(body),), closing)


def _grid(element: etree._Element) -> Part:
    if element.get("width") == "100%":  # a formula and its \tag
        _, body, _, label = map(_part, element[0])
        return Part("row", children=(body, Part("space", "2"), label))
    rows = [tuple(_part(cell) for cell in row if not cell.get("class")) for row in element]
    width = max(map(len, rows), default=0)
    if not width:
        return NOTHING
    stated = "".join(word[0] for word in element.get("columnalign", "center").split()) or "c"
    cells = tuple(Part("row", children=row + (NOTHING,) * (width - len(row))) for row in rows)
    aligned = element.get("columnspacing", "").startswith("0em")
    return Part("grid", stated.ljust(width, stated[-1])[:width], cells, "aligned" * aligned)
