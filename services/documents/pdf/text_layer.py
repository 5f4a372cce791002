"""The rows of the pages that have text. What is printed but is no part of the paper is set aside."""

from dataclasses import replace
from typing import Any

from services.documents.builder import DocumentBuilder
from services.documents.markup import escape
from services.documents.model import Line
from services.documents.pdf.boxes import clusters
from services.documents.pdf.grids import joined
from services.documents.pdf.ink import trim_pictures
from services.documents.pdf.layout import read_rows
from services.documents.pdf.lookalikes import Lookalikes
from services.documents.pdf.margins import take_margins
from services.documents.pdf.marks import Area, Content, Field, Mark, box_of, centred, usual_size
from services.documents.pdf.maths.drawn import read_drawn_roots
from services.documents.pdf.paragraphs import Row
from services.documents.pdf.writing import Writer

# A scan often has a typed title or footer, so a little text is not yet a text layer.
_FEWEST_CHARACTERS = 50


def read_text_layer(pdf: Any, builder: DocumentBuilder, *, has_ocr: bool = False) -> list[list[Row] | None]:
    """The rows of each page; None for a page that shows something but has no usable text.

    What another program recognised in a scan is used only without our own OCR, which also finds the figures.
    """
    from services.documents.pdf.content import read_content  # which loads PDFium

    pages = list(pdf)
    contents = list(map(read_content, pages))
    areas = [content.area for content in contents]
    unread = [_is_unread(content) or (has_ocr and _is_recognised(content)) for content in contents]
    for number, marks in take_margins(areas):
        _set_aside(number, marks, builder)
    lookalikes = Lookalikes(pdf, areas)
    rows: list[list[Row] | None] = []
    for at, page in enumerate(pages):
        rows.append(None if unread[at] else _page_rows(at + 1, page, contents[at], lookalikes, builder))
        page.close()  # it holds the pictures that it has drawn
    return rows


def _is_unread(content: Content) -> bool:
    area, marks = content.area, [*content.area.marks, *content.unseen]
    largest = max((box.width * box.height for box, _ in clusters(area.pictures, 0.5)), default=0)
    pictured = largest > area.box.width * area.box.height / 3
    is_drawn = pictured or len(area.shapes) > 200 or len(content.turned) > _FEWEST_CHARACTERS
    unknown = sum(mark.kind == "ink" for mark in marks)
    return unknown * 3 > len(marks) or (len(marks) < _FEWEST_CHARACTERS and is_drawn)


def _is_recognised(content: Content) -> bool:
    return len(content.unseen) > len(list(content.area.marks))


def _page_rows(
    number: int, page: Any, content: Content, lookalikes: Lookalikes, builder: DocumentBuilder
) -> list[Row]:
    area, writer = content.area, Writer(page, content.area, builder)
    if _is_recognised(content):
        recognised = Area(area.box, Field([*area.marks, *content.unseen]), em=usual_size(content.unseen))
        return [_doubted(row, builder) for row in read_rows(number, recognised, writer)]
    area.rules, area.uprights = joined(area.rules), joined(area.uprights, upright=True)
    _set_aside(number, [mark for mark in content.pale if mark not in area.marks] + content.unseen, builder)
    _set_aside(number, [m for m in content.turned if not _joins_line(area, m, content.turned)], builder)
    trim_pictures(page, area)
    lookalikes.lift_labels(page, area)
    read_drawn_roots(area)
    return read_rows(number, area, writer)


def _doubted(row: Row, builder: DocumentBuilder) -> Row:
    warning = builder.warn(
        "text_recognised",
        "This page is a scan, and its text is what another program recognised in it. Its formulas may be "
        "wrong and its figures are missing. Compare it with the original.",
        "这一页是扫描图片，文字由其他软件识别，公式可能有误，插图也未取出。请对照原卷核对。",
    )
    return replace(row, line=replace(row.line, text=row.line.text + warning))


def _joins_line(area: Area, mark: Mark, turned: list[Mark]) -> bool:
    """Slanted words are a watermark or the binding margin's. A slanted sign in a line is part of it."""
    around = mark.box.grown(1.2 * mark.size)
    beside = area.marks.within(mark.box.grown(1.2 * area.em, 0.2 * area.em))
    if not beside or mark.size > 1.4 * area.em or sum(around.holds(other.box) for other in turned) > 2:
        return False
    is_parallel = mark.is_one_of("∥‖=") and mark.box.height > mark.box.width
    text = "∥" if is_parallel else "/" if mark.is_one_of("|/") else ""
    area.marks.add(centred(text, mark.box, mark.size, "character" if text else "ink", mark.face))
    return True


def _set_aside(page: int, marks: list[Mark], builder: DocumentBuilder) -> None:
    if text := escape("".join(" " * mark.spaced + mark.text for mark in marks).strip()):
        builder.set_aside(Line(text, box=(page, *box_of(marks))))
