"""Text with formulas in a picture, and a stem drawn as one. Import this in a worker only."""

import io
import re
import warnings
from functools import cache

from matplotlib import font_manager, rcParams
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from pylopdf_fonts_zh_cn import sans_path

_FORMULA = re.compile(r"\$\$?([^$]+)\$\$?")
_MAX_STEM = 1500
_MAX_FORMULA = 300
_LINE_WIDTH = 56
_MAX_LINES = 60
_LEADING = 0.25
_PARSER = MathTextParser("path")


@cache
def use_fonts() -> None:
    font_manager.fontManager.addfont(str(sans_path()))
    rcParams.update({"font.family": ["Noto Sans SC", "DejaVu Sans"], "mathtext.fontset": "stix"})


def lettered(text: str) -> str:
    """The text as matplotlib takes it. A formula that it cannot set prints as typed."""
    return "".join(_piece(piece, index % 2 == 1) for index, piece in enumerate(_FORMULA.split(text)))


def png(figure: Figure) -> bytes:
    written = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # a glyph that no font has is drawn as a box
        figure.savefig(written, format="png", dpi=130, bbox_inches="tight", metadata={"Software": None})
    return written.getvalue()


def draw_stem(stem: str) -> bytes:
    use_fonts()
    stem = re.sub(r"!\[[^\]]*\]\([^)]*\)(?:\{[^{}]*\})?", "［图］", stem)
    stem = re.sub(r"</?[biu]>", "", stem if len(stem) <= _MAX_STEM else stem[:_MAX_STEM] + "…")
    figure = Figure(figsize=(7, 0.5))
    top = 1.0
    for line in _wrapped(stem)[:_MAX_LINES]:
        drawn = figure.text(0, top, line or " ", size=15, va="top")
        top -= drawn.get_window_extent().height / figure.bbox.height + _LEADING
    return png(figure)


def _piece(text: str, is_formula: bool) -> str:
    if is_formula and len(text) <= _MAX_FORMULA:
        latex = re.sub(r"\\([lg]e)(?:qslant)?(?![A-Za-z])", r"\\\1q ", text.replace("\n", " "))
        latex = re.sub(r"\\begin\{cases\}(.*?)\\end\{cases\}", _system, latex)
        latex = re.sub(r"frac *(\d)(\d)", r"frac{\1}{\2}", latex)
        try:
            if latex.isascii():
                _PARSER.parse(f"${latex}$")
                return f"${latex}$"
        except (ValueError, RecursionError):
            pass
    # A backslash just before a formula would escape its dollar sign.
    return re.sub(r"\\(?=\$|$)", "＼", text.replace(r"\$", "$")).replace("$", r"\$")


def _system(cases: re.Match[str]) -> str:
    rows = cases[1].replace("&", " ").split("\\\\")
    return r"\left\{\substack{" + r"\\ ".join(row for row in rows if row.strip()) + r"}\right."


def _wrapped(text: str) -> list[str]:
    lines, width = [""], 0
    for found in re.finditer(rf"{_FORMULA.pattern}|[A-Za-z0-9.]{{1,30}}|.", text, re.DOTALL):
        piece = found[0]
        size = sum(1 if c.isascii() else 2 for c in re.sub(r"\\[A-Za-z]+|[${}^]", "", piece))
        if piece == "\n" or (width and width + size > _LINE_WIDTH and piece not in "，。；：？）、"):
            lines.append("")
            width = 0
        lines[-1] += piece.strip("\n")
        width += size
    return list(map(lettered, lines))
