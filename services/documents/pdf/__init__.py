"""Reading a PDF's text layer, with its figures cut from the page."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from services.documents import symbols
from services.documents.builder import DocumentBuilder
from services.documents.model import Document, Image, Line
from services.documents.pdf.figures import find_figures
from services.documents.pdf.files import draw, open_pdf
from services.documents.pdf.layout import Row, Run, read_rows, runs_of
from services.documents.pdf.marks import Box, Glyph, Marks, read_marks
from services.documents.pdf.rules import read_rules

FIGURE_DPI = 200

# A scan often has a typed title or footer, so a little text is not yet a text layer.
_FEWEST_CHARACTERS = 50
_MARGIN = 0.09
_PAGE_NUMBER = re.compile(r"[-—·\s]*#(?:/#)?[-—·\s]*|.{0,24}第#页.{0,12}|Page#(?:of#)?")
_OPENS_PARAGRAPH = re.compile(
    r"\d{1,3}\s*(?:[．、]|\.(?!\d{1,3}(?!\d)))|[A-H]\s*[.．、]|[(（]\s*(?:\d{1,2}|[A-H]|[ivⅰ-ⅴ]+|[一二三四五六])\s*[)）]"
    r"|[一二三四五六七八九十]+\s*[、.．]|[【①-⑳]|第\s*\S{1,3}\s*[题卷部节]\s|!\[|(?:答案|解析|解)[:：]|故选"
)
_SPREAD_OPTIONS = re.compile(r"[A-H]\s*[.．、].*\t[B-H]\s*[.．、].*")


@dataclass
class PdfText:
    """`unread_pages` are those, counted from 1, that show something but have no usable text."""

    document: Document
    page_count: int
    unread_pages: list[int]

    @property
    def has_text_layer(self) -> bool:
        return bool(self.document.lines) and len(self.unread_pages) * 2 <= self.page_count


def read_pdf(data: bytes) -> PdfText:
    builder = DocumentBuilder()
    with open_pdf(data) as pdf:
        pages = [read_marks(page) for page in pdf]
        unread = [number for number, marks in enumerate(pages, 1) if _is_unread(marks)]
        running = _running_matter(pages)
        rows: list[tuple[int, Row]] = []
        for number, marks in enumerate(pages, 1):
            if number not in unread:
                rows += [(number, row) for row in _page_rows(pdf[number - 1], marks, running, builder)]
    _warn(builder, unread, has_text=bool(rows))
    return PdfText(
        builder.finish([_warn_of_symbols(line, builder) for line in _paragraphs(rows)]), len(pages), unread
    )


def _is_unread(marks: Marks) -> bool:
    unknown = sum(glyph.text == symbols.UNKNOWN for glyph in marks.glyphs)
    pictured = (
        sum(box.width * box.height for box in marks.images) > marks.sheet.width * marks.sheet.height / 3
    )
    outlined = len(marks.paths) > 200
    return unknown * 3 > len(marks.glyphs) or (
        len(marks.glyphs) < _FEWEST_CHARACTERS and (pictured or outlined)
    )


def _margin_lines(marks: Marks) -> list[tuple[str, Run]]:
    """The text at the head and foot of a page, with every number as #."""
    top, bottom = marks.sheet.height * _MARGIN, marks.sheet.height * (1 - _MARGIN)
    runs = runs_of([glyph for glyph in marks.glyphs if not top < glyph.baseline < bottom], 5 * marks.em)
    return [(re.sub(r"\d+", "#", "".join(glyph.text for glyph in run)), run) for run in runs]


def _running_matter(pages: list[Marks]) -> set[Glyph]:
    """Page numbers, and headers and footers that most pages repeat."""
    lines = [_margin_lines(marks) for marks in pages]
    counts = Counter(text for page in lines for text in {text for text, _ in page})
    repeated = {text for text, count in counts.items() if count > max(1, len(pages) / 2) and len(text) > 5}
    found: set[Glyph] = set()
    for marks, page in zip(pages, lines, strict=True):
        for text, run in page:
            # A lone number is the page's only where nothing is printed beside it, as over a fraction.
            alone = not any(g.box.meets(run[0].box.grown(marks.em / 2)) for g in marks.glyphs if g not in run)
            if text in repeated or (_PAGE_NUMBER.fullmatch(text) and alone):
                found.update(run)
    return found


def _page_rows(page: Any, marks: Marks, running: set[Glyph], builder: DocumentBuilder) -> list[Row]:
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
    return read_rows(runs, marks.sheet, em) if runs else []


def _is_in_margin(box: Box, sheet: Box) -> bool:
    return box.bottom < sheet.height * _MARGIN * 0.7 or box.top > sheet.height * (1 - _MARGIN * 0.7)


def _baseline_of(figure: Box, glyphs: list[Glyph], em: float) -> float:
    """A figure stands on the line of the text just before it, such as its option's letter."""
    before = Box(figure.left - 2 * em, figure.top, figure.left, figure.bottom + em / 2)
    return max((glyph.baseline for glyph in glyphs if glyph.within(before)), default=figure.bottom - em / 2)


def _paragraphs(rows: list[tuple[int, Row]]) -> list[Line]:
    """Each row comes with its page. A paragraph's box is that of its part in the column where it starts."""
    lines: list[Line] = []
    goes_on = False
    for page, row in rows:
        box = (page, row.box.left, row.box.top, row.box.right, row.box.bottom)
        if goes_on and not _OPENS_PARAGRAPH.match(row.text):
            last = lines[-1]
            spaced = last.text[-1:].isascii() and row.text[:1].isascii()
            held = last.box or box
            if held[0] == page and held[2] < row.box.top:
                held = (
                    page,
                    min(held[1], row.box.left),
                    held[2],
                    max(held[3], row.box.right),
                    row.box.bottom,
                )
            lines[-1] = replace(last, text=last.text + " " * spaced + row.text, box=held)
        else:
            lines.append(Line(row.text, centred=row.centred, size=row.size, indent=row.indent, box=box))
        # Options that are spread over the width end at the margin without having been wrapped there.
        goes_on = row.full and not _SPREAD_OPTIONS.fullmatch(row.text)
    return lines


def _warn_of_symbols(line: Line, builder: DocumentBuilder) -> Line:
    if symbols.UNKNOWN not in line.text:
        return line
    mark = builder.warn(
        "symbol_unread",
        f"A character of the PDF has no meaning recorded and shows as {symbols.UNKNOWN}. Retype it.",
        f"有符号未能识别，显示为 {symbols.UNKNOWN}，请对照原卷补上。",
    )
    return replace(line, text=line.text + mark)


def _warn(builder: DocumentBuilder, unread: list[int], *, has_text: bool) -> None:
    if has_text:
        builder.warn(
            "pdf_formulas",
            "A PDF records where characters stand, not formulas, tables or underlining. Check those and the "
            "figures against the pages (convert_pdf), or use the paper's Word file.",
            "PDF 不保存公式、表格和下划线的结构，请对照原卷逐题核对公式和插图；如有 Word 版，请优先使用。",
        )
    if unread:
        listed = ", ".join(map(str, unread))
        builder.warn(
            "scanned_pages",
            f"These pages are a scan, with no text to read: {listed}. See them with convert_pdf's `pages`.",
            f"第 {listed} 页是扫描图片，没有可读取的文字，未导入。",
        )
