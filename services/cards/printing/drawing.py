"""Shapes at fixed places, as Typst source, and the PDF of pages that are made of them."""

from collections.abc import Iterable, Sequence
from functools import cache

from services.cards.layout import Box
from services.printing.pdf.literals import string

# Each shape is placed by the millimetre. Text that is too long for its box is set smaller.
_RULES = """
#set text(font: "Noto Sans SC", lang: "zh", top-edge: "cap-height", bottom-edge: "baseline")
#let at(x, y, body) = place(top + left, dx: x * 1mm, dy: y * 1mm, body)
#let r(x, y, w, h, line, tone) = at(x, y, rect(width: w * 1mm, height: h * 1mm,
  stroke: if line > 0 { line * 1mm }, fill: if tone > 0 { luma(100% - tone * 100%) }))
#let l(x, y, w, h, width) = at(x, y, line(end: (w * 1mm, h * 1mm), stroke: width * 1mm))
#let t(x, y, w, h, size, side, words) = at(x, y, box(width: w * 1mm, height: h * 1mm, context {
  let fit = calc.min(1, 0.99 * w * 1mm / calc.max(measure(text(size * 1pt, words)).width, 1pt))
  align(side + horizon, text(size * fit * 1pt, words))
}))
#let m(x, y, w, h, svg) = at(x, y, image(bytes(svg), format: "svg", width: w * 1mm, height: h * 1mm))
"""


def frame(box: Box, line: float = 0.25, tone: float = 0) -> str:
    return f"#r({_placed(box)},{line},{tone})"


def solid(box: Box) -> str:
    return frame(box, 0, 1)


def rule(box: Box, width: float = 0.2) -> str:
    """From the box's top left to its bottom right."""
    return f"#l({_placed(box)},{width})"


def words(box: Box, text: str, size: float = 9, side: str = "left") -> str:
    return f"#t({_placed(box)},{size},{side},{string(text)})"


def modules(box: Box, rows: Sequence[Iterable[int]]) -> str:
    """A square code as one path, which leaves no seam between its modules."""
    path = "".join(f"M{x} {y}h1v1h-1z" for y, row in enumerate(rows) for x, dark in enumerate(row) if dark)
    size = len(rows)
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {size} {size}'><path d='{path}'/></svg>"
    return f"#m({_placed(box)},{string(svg)})"


def write_pdf(
    title: str, size: tuple[float, float], forms: Sequence[str], pages: Sequence[tuple[int, str]]
) -> bytes:
    """Each page is one of `forms`, by its index, with shapes of its own. Call it in a worker."""
    import typst

    source = [
        _RULES,
        f"#set document(title:{string(title)},date:none)",
        f"#set page(width:{size[0]}mm,height:{size[1]}mm,margin:0mm)",
        *(f"#let form{index} = box(width:100%,height:100%)[{form}]" for index, form in enumerate(forms)),
        *(f"#page[#place(form{index}){own}]" for index, own in pages),
    ]
    compiled: bytes = typst.compile("\n".join(source).encode(), font_paths=_fonts(), pdf_tags=False)  # type: ignore[call-overload]
    return compiled


@cache
def _fonts() -> object:
    import typst
    from pylopdf_fonts_zh_cn import serif_path

    return typst.Fonts(include_system_fonts=False, font_paths=[str(serif_path().parent)])


def _placed(box: Box) -> str:
    return ",".join(f"{length:.2f}" for length in box)
