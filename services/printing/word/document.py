"""Writes printouts as one Word file."""

import io
from collections.abc import Sequence

from docx.enum.section import WD_SECTION

from services.core.text import xml_text
from services.printing.layouts import LAYOUTS
from services.printing.lines import one_line
from services.printing.model import Block, Heading, Note, Printed, Printout, Question, Text
from services.printing.rejoining import rejoined
from services.printing.supplies import Supplies
from services.printing.word.blank import blank_document
from services.printing.word.content import Content
from services.printing.word.furniture import add_head, add_margins
from services.printing.word.questions import add_note, add_question
from services.richtext import parse


def write_word(printouts: Sequence[Printout], pictures: dict[str, bytes]) -> Printed:
    total, layout = "NUMPAGES" if len(printouts) == 1 else "SECTIONPAGES", LAYOUTS[printouts[0].layout]
    document = blank_document(xml_text(printouts[0].title), layout)
    content = Content(document, Supplies(pictures, layout), layout.text_width)
    for index, out in enumerate(printouts):
        start = WD_SECTION.ODD_PAGE if out.own_sheet else WD_SECTION.NEW_PAGE
        add_margins(document.add_section(start) if index else document.sections[0], out, layout, total)
        add_head(content, out)
        for block in out.blocks:
            _block(content, block)
    file = io.BytesIO()
    document.save(file)
    return Printed(file.getvalue(), None, content.supplies.warnings)


def _block(content: Content, block: Block) -> None:
    content.supplies.number = block.number if isinstance(block, Question) else None
    match block:
        case Heading():
            heading = content.paragraph(f"Heading {min(block.level, 3)}")
            content.inline(heading, one_line(block.text), content.room)
        case Text():
            content.blocks(
                rejoined(parse(block.text, block.prose).children), "Normal" if block.prose else "Passage"
            )
        case Note():
            add_note(content, block, 0)
        case Question():
            add_question(content, block)
