"""A question in Word. Figures beside its text are the cells of a table without lines."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt
from docx.text.paragraph import Paragraph

from services.core.text import xml_text
from services.printing.arranging import GAP, LABEL_WIDTH, Band, arrange, option_columns
from services.printing.lines import one_line
from services.printing.model import HANG, RULED_LINE, SPARE_SQUARES, SQUARES_A_ROW, TEXT_SIZE, Note, Question
from services.printing.plates import Plate
from services.printing.widths import line_width
from services.printing.word import markup
from services.printing.word.content import Content
from services.richtext import parse

_KEPT_LINES = 8  # a longer question may break across pages
_LINE = 20  # points of answer space that one empty paragraph gives
_BETWEEN_SQUARES = 5


def add_question(content: Content, question: Question) -> None:
    lines: list[Paragraph] = []
    bands = arrange(question, content.supplies)
    for band in bands:
        if question.is_picture:
            lines = last = _strips(content, band, question.number)
            break
        if band.plates and not band.has_text and lines:
            lines[-1].paragraph_format.keep_with_next = True
        number = question.number if band is bands[0] else None
        last = (
            _pictured(content, band, question, number)
            if band.plates
            else _text(content, band, question, number)
        )
        lines += last
    if len(lines) <= _KEPT_LINES:
        for line in lines[: -len(last) if bands[-1].plates else -1]:
            line.paragraph_format.keep_with_next = True
    room = [content.paragraph("Normal") for _ in range(round(question.space / _LINE))]
    for line, following in pairwise([lines[-1], *room]):
        line.paragraph_format.keep_with_next = True
        following.paragraph_format.line_spacing = Pt(_LINE - 1)
    _lines_to_write_on(content, question)
    for note in question.notes:
        add_note(content, note, HANG)


def add_note(content: Content, note: Note, indent: float) -> None:
    first = content.paragraph("Note", indent)
    first.add_run(xml_text(f"【{note.label}】")).bold = True
    content.blocks(parse(note.text).children, "Note", indent, first)


def _text(content: Content, band: Band, question: Question, number: str | None) -> list[Paragraph]:
    first = None
    if number is not None:
        first = content.paragraph("Question", HANG)
        first.paragraph_format.first_line_indent = Pt(-HANG)
        first.add_run(xml_text(number) + "\t")
    lines = content.blocks(band.blocks, "Normal", HANG, first)
    return lines + (_options(content, question.options) if band.has_options else [])


def _pictured(content: Content, band: Band, question: Question, number: str | None) -> list[Paragraph]:
    left = content.room - band.plates_width if band.has_text else HANG
    widths = [plate.width + GAP for plate in band.plates]
    if not band.has_text:
        widths[-1] = min(widths[-1], content.room - HANG - sum(widths[:-1]))
    widths = [left] * band.has_text + widths
    cells = "".join(markup.cell("", width, stand="top" if band.has_text else "bottom") for width in widths)
    table = content.add_table(
        markup.table(markup.row(cells), widths, indent=0 if band.has_text else HANG, ruled=())
    )
    holders = [
        replace(content, holder=cell, room=width)
        for cell, width in zip(table.rows[0].cells, widths, strict=True)
    ]
    lines = _text(holders.pop(0), band, question, number) if band.has_text else []
    for holder, plate in zip(holders, band.plates, strict=True):
        lines += _plate(holder, plate, content.room - HANG)
    return lines


def _strips(content: Content, band: Band, number: str) -> list[Paragraph]:
    """The number has a cell of its own, to stand beside the top of the picture and not on its baseline."""
    widths = [max(HANG, line_width(number) * TEXT_SIZE + 3)]
    widths.append(content.room - widths[0])
    cells = "".join(markup.cell("", width, stand="top") for width in widths)
    rows = content.add_table(markup.table(markup.row(cells) * len(band.blocks), widths, ruled=())).rows
    lines: list[Paragraph] = []
    for row, block in zip(rows, band.blocks, strict=True):
        style = "Normal" if lines else "Question"
        replace(content, holder=row.cells[0]).paragraph(style).add_run("" if lines else xml_text(number))
        lines += replace(content, holder=row.cells[1], room=widths[1]).blocks([block], style)
    return lines


def _plate(content: Content, plate: Plate, room: float) -> list[Paragraph]:
    lines = [content.paragraph("Figure") for _ in range(1 + bool(plate.caption))]
    content.inline(lines[0], [plate.picture], room)
    if plate.caption:
        lines[1].add_run(xml_text(plate.caption))
    return lines


def _options(content: Content, options: Sequence[tuple[str, str]]) -> list[Paragraph]:
    room, bodies = content.room - HANG, [one_line(text) for _, text in options]
    columns, lines = option_columns(bodies, room), []
    for index, ((label, _), nodes) in enumerate(zip(options, bodies, strict=True)):
        if index % columns == 0:
            lines.append(content.paragraph("Normal", HANG))
            for stop in range(1, columns):
                lines[-1].paragraph_format.tab_stops.add_tab_stop(Pt(HANG + stop * room / columns))
        lines[-1].add_run("\t" * bool(index % columns) + xml_text(label) + ". ")
        content.inline(lines[-1], nodes, room - LABEL_WIDTH)
    return lines


def _lines_to_write_on(content: Content, question: Question) -> None:
    width, empty = content.room - HANG, markup.line("", "Spacer")
    if question.ruled_lines:
        rows = markup.row(markup.cell(empty, width), RULED_LINE) * question.ruled_lines
        content.add_table(markup.table(rows, [width], indent=HANG, ruled=("bottom", "insideH")))
    if question.characters:
        asked = question.square_rows()
        _squares(content, asked)
        mark = content.paragraph("Footer")
        mark.add_run(f"{asked * SQUARES_A_ROW} 字")
        mark.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        _squares(content, question.square_rows(max(SPARE_SQUARES)) - asked)


def _squares(content: Content, count: int) -> None:
    width, empty = content.room - HANG, markup.line("", "Spacer")
    side = width / SQUARES_A_ROW
    squares = markup.row(markup.cell(empty, side) * SQUARES_A_ROW, side)
    between = markup.row(markup.cell(empty, width, span=SQUARES_A_ROW), _BETWEEN_SQUARES)
    content.add_table(markup.table(between.join([squares] * count), [side] * SQUARES_A_ROW, indent=HANG))
