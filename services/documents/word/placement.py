"""Where a paragraph or a floating drawing stands on the page, in points."""

import re

from services.documents.markup import Span
from services.documents.word.ooxml import WP, Element, W, integer
from services.documents.word.styles import Properties

EMU_PER_POINT = 12700

_POINTS_PER = {"pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "px": 0.75}
_CSS_LENGTH = re.compile(r"([\w-]+):\s*(-?\d{0,6}\.?\d+)(pt|in|cm|mm|px)")
_FROM_PAGE = re.compile(r"mso-position-vertical-relative:\s*(?!text|line)\w")
# In ems. Any other space is half of one.
_SPACE_WIDTHS = {"\u3000": 1, "\u2003": 1, "\t": 2}


def css_lengths(shape: Element) -> dict[str, float]:
    found = _CSS_LENGTH.findall(shape.get("style", ""))
    return {name: float(length) * _POINTS_PER[unit] for name, length, unit in found}


def drop(frame: Element) -> float:
    """How far below the top of its paragraph a wp:anchor or VML shape is; 0 if it is placed by the page."""
    if frame.tag != WP + "anchor":
        lengths = {} if _FROM_PAGE.search(frame.get("style", "")) else css_lengths(frame)
        return round(lengths.get("margin-top", 0) + lengths.get("top", 0), 1)
    position = frame.find(WP + "positionV")
    if position is None or position.get("relativeFrom") not in ("paragraph", "line"):
        return 0
    return round(integer(position.findtext(WP + "posOffset")) / EMU_PER_POINT, 1)


def set_indent(layers: list[Properties], em: float, *, first: bool) -> float:
    """The indent of a paragraph's first or later lines. The first layer that sets it wins."""
    found: dict[str, float] = {}
    for layer in layers:
        if (indent := layer.get(W + "ind")) is None:
            continue
        for name in ("left", "start", "hanging", "firstLine"):
            characters, twips = integer(indent.get(f"{W}{name}Chars")), indent.get(W + name)
            if characters or twips is not None:
                points = characters / 100 * em or integer(twips) / 20
                side = "left" if name in ("left", "start") else "first"
                found.setdefault(side, -points if name == "hanging" else points)
    return found.get("left", 0) + (found.get("first", 0) if first else 0)


def typed_indent(spans: list[Span], em: float) -> float:
    """The width of the spaces that open a line."""
    text = "".join("_" if "u" in span.tags else span.text for span in spans)
    return em * sum(_SPACE_WIDTHS.get(space, 0.5) for space in text[: len(text) - len(text.lstrip())])
