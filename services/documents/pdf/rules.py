"""Short horizontal lines among the text: the bars of fractions and roots, and blanks to fill in."""

import re

from services.documents.latex import tidy
from services.documents.markup import BLANK
from services.documents.pdf.boxes import Box
from services.documents.pdf.marks import Glyph

_THICKEST = 2.2
_RESERVED = {sign: "\\" + sign for sign in "{}%#&$_"} | {"\\": r"\backslash ", "^": r"\wedge ", "−": "-"}


def read_rules(glyphs: list[Glyph], paths: list[Box], em: float) -> list[Glyph]:
    """The glyphs, with each fraction, root or blank as one. Inner bars are shorter, so they go first."""
    rules = [box for box in paths if box.height < _THICKEST and box.width > em / 4]
    uprights = [box.grown(1) for box in paths if box.width < _THICKEST and box.height > em]
    for rule in sorted(rules, key=lambda box: box.width)[:500]:
        if any(upright.meets(rule) for upright in uprights):
            continue  # a table's border
        reach = Box(rule.left - em, rule.top - 1.3 * em, rule.right + em, rule.bottom + 1.6 * em)
        near = [glyph for glyph in glyphs if glyph.within(reach)]
        if found := _root(rule, near, em) or _fraction(rule, near, em) or _blank(rule, near, em):
            whole, parts = found
            at = min(map(glyphs.index, parts), default=len(glyphs))
            glyphs = [glyph for glyph in [*glyphs[:at], whole, *glyphs[at:]] if glyph not in parts]
    return glyphs


def _spanned(rule: Box, near: list[Glyph], first: float, last: float) -> list[Glyph]:
    """The glyphs along a rule whose baselines lie between two distances below it."""
    along = [glyph for glyph in near if rule.left < glyph.middle < rule.right]
    return sorted((g for g in along if first < g.baseline - rule.top < last), key=lambda g: g.box.left)


def _root(rule: Box, near: list[Glyph], em: float) -> tuple[Glyph, list[Glyph]] | None:
    signs = [glyph for glyph in near if glyph.text == "√" and abs(glyph.box.right - rule.left) < em / 4]
    under = _spanned(rule, near, 0, 1.3 * em)
    if not signs or not under:
        return None
    main = max(under, key=lambda glyph: glyph.size)
    box = Box(signs[0].box.left, rule.top, rule.right, main.box.bottom)
    return Glyph(rf"\sqrt{{{_latex(under)}}}", box, main.baseline, main.size, "latex"), [signs[0], *under]


def _fraction(rule: Box, near: list[Glyph], em: float) -> tuple[Glyph, list[Glyph]] | None:
    above, below = _spanned(rule, near, -0.95 * em, 0), _spanned(rule, near, 0, 1.35 * em)
    if not above or not below:
        return None
    lowered = [g for g in _spanned(rule, near, 1.35 * em, 1.8 * em) if g.size < 0.85 * em]
    below = sorted(below + lowered, key=lambda glyph: glyph.box.left)
    parts = above + below
    filled = max(side[-1].box.right - side[0].box.left for side in (above, below)) > rule.width - em
    # Underlined words have neighbours on their own baseline; a numerator has none so close.
    beside = [
        g for g in near if g not in parts and g.box.meets(rule.grown(em / 8)._replace(top=rule.top - em))
    ]
    if not filled or any(abs(g.baseline - above[0].baseline) < 0.5 and g.kind == "text" for g in beside):
        return None
    size = max(glyph.size for glyph in parts)
    latex = rf"\frac{{{_latex(above)}}}{{{_latex(below)}}}"
    return Glyph(latex, rule, rule.top + 0.28 * em, max(size, em), "latex"), parts


def _blank(rule: Box, near: list[Glyph], em: float) -> tuple[Glyph, list[Glyph]] | None:
    level = [glyph for glyph in near if abs(rule.top - glyph.baseline) < em / 3]
    if rule.width < 1.5 * em or not level or _spanned(rule, near, -em / 2, em / 3):
        return None
    return Glyph(BLANK, rule, level[0].baseline, em, "markup"), []


def script_of(glyph: Glyph, baseline: float, size: float) -> str:
    """Whether a glyph is raised ("sup") or lowered ("sub") on a line of this baseline and size."""
    if glyph.size > 0.85 * size or abs(glyph.baseline - baseline) < 0.07 * size:
        return ""
    return "sup" if glyph.baseline < baseline else "sub"


def _latex(glyphs: list[Glyph]) -> str:
    main = max(glyphs, key=lambda glyph: glyph.size)
    latex, before = "", ""
    for glyph in glyphs:
        text = glyph.text if glyph.kind == "latex" else _RESERVED.get(glyph.text, glyph.text)
        script = script_of(glyph, main.baseline, main.size)
        if script and script == before:
            latex = f"{latex[:-1]}{text}}}"
        else:
            latex += {"": "{}", "sup": "^{{{}}}", "sub": "_{{{}}}"}[script].format(text)
        before = script
    return tidy(re.sub("([\u4e00-\u9fff]+)", r"\\text{\1}", latex))
