"""Writes printouts as one Word file."""

import io
from collections.abc import Sequence

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt
from docx.text.paragraph import Paragraph

from services.core.text import xml_text
from services.printing.lines import one_line
from services.printing.model import (
    HANG,
    NAME_LINE,
    TEXT_SIZE,
    TEXT_WIDTH,
    Block,
    Heading,
    Note,
    Printed,
    Printout,
    Question,
    Text,
)
from services.printing.supplies import Supplies
from services.printing.widths import natural_width
from services.printing.word.blank import add_footer, blank_document
from services.printing.word.content import Content
from services.richtext import Node, parse

_ROOM = TEXT_WIDTH - HANG
_LABEL_WIDTH = 2.4 * TEXT_SIZE
_KEPT_LINES = 8  # a longer question may break across pages
_LINE = 20  # points of answer space that one empty paragraph gives


def write_word(printouts: Sequence[Printout], pictures: dict[str, bytes]) -> Printed:
    total = "NUMPAGES" if len(printouts) == 1 else "SECTIONPAGES"
    content = Content(blank_document(xml_text(printouts[0].title)), Supplies(pictures))
    restart = f'<w:pgNumType {nsdecls("w")} w:start="1"/>'
    content.document.sections[0]._sectPr.insert_element_before(parse_xml(restart), "w:cols")
    for index, out in enumerate(printouts):
        if index:
            content.document.add_section()
        add_footer(content.document.sections[-1], total, out.code)
        heads = [("Title", out.title), ("Subtitle", out.subtitle), ("Subtitle", NAME_LINE * out.name_line)]
        for style, text in heads:
            if text:
                content.paragraph(style).add_run(xml_text(text))
        for block in out.blocks:
            _block(content, block)
    file = io.BytesIO()
    content.document.save(file)
    return Printed(file.getvalue(), None, content.supplies.warnings)


def _block(content: Content, block: Block) -> None:
    content.supplies.number = block.number if isinstance(block, Question) else None
    match block:
        case Heading():
            content.inline(
                content.paragraph(f"Heading {min(block.level, 3)}"), one_line(block.text), TEXT_WIDTH
            )
        case Text():
            content.blocks(parse(block.text, block.prose).children, "Normal" if block.prose else "Passage")
        case Note():
            _note(content, block, 0)
        case Question():
            _question(content, block)


def _question(content: Content, question: Question) -> None:
    first = content.paragraph("Question", HANG)
    first.paragraph_format.first_line_indent = Pt(-HANG)
    first.add_run(xml_text(question.number) + "\t")
    lines = content.blocks(parse(question.stem).children, "Normal", HANG, first)
    lines += _options(content, question.options)
    for line in lines[:-1] if len(lines) <= _KEPT_LINES else ():
        line.paragraph_format.keep_with_next = True
    for _ in range(round(question.space / _LINE)):
        content.paragraph("Normal").paragraph_format.line_spacing = Pt(_LINE - 2)
    for note in question.notes:
        _note(content, note, HANG)


def _options(content: Content, options: Sequence[tuple[str, str]]) -> list[Paragraph]:
    bodies = [(label, one_line(text)) for label, text in options]
    widest = (
        max((natural_width(Node("cell", children=nodes)) for _, nodes in bodies), default=0) + _LABEL_WIDTH
    )
    broken = any(node.kind == "break" for _, nodes in bodies for node in nodes)
    fitting = (count for count in (min(max(len(bodies), 2), 5), 2) if widest * count <= _ROOM and not broken)
    columns = next(fitting, 1)
    lines = []
    for index, (label, nodes) in enumerate(bodies):
        if index % columns == 0:
            lines.append(content.paragraph("Normal", HANG))
            for stop in range(1, columns):
                lines[-1].paragraph_format.tab_stops.add_tab_stop(Pt(HANG + stop * _ROOM / columns))
        lines[-1].add_run("\t" * bool(index % columns) + xml_text(label) + ". ")
        content.inline(lines[-1], nodes, _ROOM - _LABEL_WIDTH)
    return lines


def _note(content: Content, note: Note, indent: float) -> None:
    first = content.paragraph("Note", indent)
    first.add_run(xml_text(f"【{note.label}】")).bold = True
    content.blocks(parse(note.text).children, "Note", indent, first)
