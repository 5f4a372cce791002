"""The empty document: A4, its styles, and page numbers."""

from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.section import Section
from docx.shared import Pt

from services.printing import model

_W = nsdecls("w")
# Name, Chinese face, size, space before and after, centred. Every Word and WPS in China has these faces.
_STYLES = [
    ("Normal", "宋体", model.TEXT_SIZE, 0, 2, False),
    ("Title", "黑体", 16, 0, 10, True),
    ("Subtitle", "宋体", model.TEXT_SIZE, 0, 10, True),
    ("Heading 1", "黑体", 11.5, 12, 4, False),
    ("Heading 2", "黑体", model.TEXT_SIZE, 10, 4, False),
    ("Heading 3", "黑体", model.TEXT_SIZE, 8, 2, False),
    ("Question", "宋体", model.TEXT_SIZE, 8, 2, False),
    ("Passage", "宋体", model.TEXT_SIZE, 0, 2, False),
    ("Note", "宋体", model.TEXT_SIZE, 0, 2, False),
    ("Spacer", "宋体", 3, 0, 0, False),
    ("Footer", "宋体", 9, 0, 0, True),
]


def blank_document(title: str) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = title[:250], "teachdesk", ""
    about.created = about.modified = datetime.now(UTC)
    section = document.sections[0]
    section.page_width, section.page_height = Pt(model.PAGE_WIDTH), Pt(model.PAGE_HEIGHT)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Pt(model.MARGIN)
    section.footer_distance = Pt(model.MARGIN / 2)
    for style in _STYLES:
        _define(document, *style)
    return document


def add_footer(section: Section, page_total_field: str, printing: str) -> None:
    section.footer.is_linked_to_previous = False
    footer = section.footer.paragraphs[0]
    for before, code in (("第 ", "PAGE"), (" 页　共 ", page_total_field)):
        footer.add_run(before)
        footer._p.append(
            parse_xml(f'<w:fldSimple {_W} w:instr="{code}"><w:r><w:t>1</w:t></w:r></w:fldSimple>')
        )
    footer.add_run(" 页" + f"　　印次 {printing}" * bool(printing))


def _define(
    document: Document, name: str, face: str, size: float, before: float, after: float, centred: bool
) -> None:
    styles = document.styles
    style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
    element = style.element
    element._remove_pPr()
    element._remove_rPr()
    latin = 'w:ascii="Times New Roman" w:hAnsi="Times New Roman"'
    fonts = f'<w:rFonts {latin} w:eastAsia="{face}"/><w:sz w:val="{round(size * 2)}"/>'
    shading = '<w:shd w:val="clear" w:color="auto" w:fill="F4F4F4"/>' * (name == "Note")
    outline = f'<w:outlineLvl w:val="{int(name[-1]) - 1}"/>' if name.startswith("Heading") else ""
    element.append(parse_xml(f"<w:pPr {_W}>{shading}{outline}</w:pPr>"))
    element.append(parse_xml(f"<w:rPr {_W}>{fonts}<w:lang w:eastAsia='zh-CN'/></w:rPr>"))
    layout = style.paragraph_format
    layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1.25
    layout.keep_with_next = bool(outline)
    layout.alignment = WD_ALIGN_PARAGRAPH.CENTER if centred else WD_ALIGN_PARAGRAPH.LEFT
    if name == "Passage":
        layout.first_line_indent = Pt(2 * size)
