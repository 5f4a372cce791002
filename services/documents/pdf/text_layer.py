"""The rows of the pages that have text."""

from dataclasses import replace
from typing import Any

from services.documents import symbols
from services.documents.builder import DocumentBuilder
from services.documents.model import Image, Line
from services.documents.pdf.boxes import Box
from services.documents.pdf.figures import find_figures
from services.documents.pdf.files import FIGURE_DPI, draw
from services.documents.pdf.furniture import MARGIN, running_matter
from services.documents.pdf.layout import piece_of, read_rows, runs_of
from services.documents.pdf.marks import Glyph, Marks, read_marks
from services.documents.pdf.paragraphs import Row
from services.documents.pdf.rules import read_rules

# A scan often has a typed title or footer, so a little text is not yet a text layer.
_FEWEST_CHARACTERS = 50


def read_text_layer(pdf: Any, builder: DocumentBuilder) -> list[list[Row] | None]:
    """The rows of each page; None for a page that shows something but has no usable text."""
    pages = [read_marks(page) for page in pdf]
    runs = [{piece_of(run): run for run in runs_of(marks.glyphs, 5 * marks.em)} for marks in pages]
    found = running_matter([(marks.sheet, list(page)) for marks, page in zip(pages, runs, strict=True)])
    running = {glyph for page in runs for piece, run in page.items() if piece in found for glyph in run}
    if any(marks.glyphs and not _is_unread(marks) for marks in pages):
        builder.warn(
            "pdf_formulas",
            "A PDF records where characters stand, not formulas, tables or underlining. Check those and the "
            "figures against the pages (convert_pdf), or use the paper's Word file.",
            "PDF 不保存公式、表格和下划线的结构，请对照原卷逐题核对公式和插图；如有 Word 版，请优先使用。",
        )
    return [
        None if _is_unread(marks) else _page_rows(at + 1, pdf[at], marks, running, builder)
        for at, marks in enumerate(pages)
    ]


def _is_unread(marks: Marks) -> bool:
    unknown = sum(glyph.text == symbols.UNKNOWN for glyph in marks.glyphs)
    pictured = (
        sum(box.width * box.height for box in marks.images) > marks.sheet.width * marks.sheet.height / 3
    )
    outlined = len(marks.paths) > 200
    return unknown * 3 > len(marks.glyphs) or (
        len(marks.glyphs) < _FEWEST_CHARACTERS and (pictured or outlined)
    )


def _page_rows(
    number: int, page: Any, marks: Marks, running: set[Glyph], builder: DocumentBuilder
) -> list[Row]:
    em, figures = marks.em, find_figures(marks)
    glyphs = [g for g in marks.glyphs if g not in running and not any(map(g.within, figures))]
    paths = [path for path in marks.paths if not any(map(path.meets, figures))]
    runs = runs_of(read_rules(glyphs, paths, em), em)
    for box in figures:
        if min(box.width, box.height) > em / 2 and not _is_in_margin(box, marks.sheet):
            picture = builder.picture(
                Image(draw(page, FIGURE_DPI, box), "image/png"), (box.width, box.height)
            )
            runs.append([Glyph(picture, box, _baseline_of(box, glyphs, em), em, "markup")])
    rows = read_rows(number, runs, marks.sheet, em) if runs else []
    return [replace(row, line=_warn_of_symbols(row.line, builder)) for row in rows]


def _is_in_margin(box: Box, sheet: Box) -> bool:
    return box.bottom < sheet.height * MARGIN * 0.7 or box.top > sheet.height * (1 - MARGIN * 0.7)


def _baseline_of(figure: Box, glyphs: list[Glyph], em: float) -> float:
    """A figure stands on the line of the text just before it, such as its option's letter."""
    before = Box(figure.left - 2 * em, figure.top, figure.left, figure.bottom + em / 2)
    return max((glyph.baseline for glyph in glyphs if glyph.within(before)), default=figure.bottom - em / 2)


def _warn_of_symbols(line: Line, builder: DocumentBuilder) -> Line:
    if symbols.UNKNOWN not in line.text:
        return line
    mark = builder.warn(
        "symbol_unread",
        f"A character of the PDF has no meaning recorded and shows as {symbols.UNKNOWN}. Retype it.",
        f"有符号未能识别，显示为 {symbols.UNKNOWN}，请对照原卷补上。",
    )
    return replace(line, text=line.text + mark)
