"""The empty document: its page and its styles."""

from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_LINE_SPACING
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.shared import Pt

from services.printing import model
from services.printing.layouts import Layout
from services.printing.word.markup import W, twips

# Name, Chinese face, size, space before and after, centred. Every Word and WPS in China has these faces.
_STYLES: list[tuple[str, str, float, float, float, bool]] = [
    ("Normal", "宋体", model.TEXT_SIZE, 0, 1, False),
    ("Title", "黑体", 16, 0, 10, True),
    ("Subtitle", "宋体", model.TEXT_SIZE, 0, 10, True),
    ("Heading 1", "黑体", 11.5, 12, 4, False),
    ("Heading 2", "黑体", model.TEXT_SIZE, 10, 4, False),
    ("Heading 3", "黑体", model.TEXT_SIZE, 8, 2, False),
    ("Question", "宋体", model.TEXT_SIZE, 5, 1, False),
    ("Passage", "宋体", model.TEXT_SIZE, 0, 2, False),
    ("Note", "宋体", model.TEXT_SIZE, 0, 2, False),
    ("Spacer", "宋体", 3, 0, 0, False),
    ("School", "宋体", 12, 0, 4, True),
    ("Notice", "宋体", 9, 0, 0, False),
    ("Figure", "宋体", 9, 2, 0, True),
    ("Cell", "宋体", model.TEXT_SIZE, 0, 0, True),
    ("Header", "宋体", 3, 0, 0, True),
    ("Footer", "宋体", 9, 0, 0, True),
]
_LEADING = {False: 1.5, True: 1.35}
_COMPACT_SIZES = {"Title": 13, "Heading 1": model.TEXT_SIZE}
# What may follow these in the settings, in the order that ECMA-376 gives them.
_AFTER_MIRROR = ("w:proofState", "w:defaultTabStop", "w:characterSpacingControl", "w:compat")


def blank_document(title: str, layout: Layout) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = title[:250], "teachdesk", ""
    about.created = about.modified = datetime.now(UTC)
    # The template has a second copy of its styles, for Word 2010, which would contradict ours.
    (copy,) = (key for key, link in document.part.rels.items() if link.reltype.endswith("/stylesWithEffects"))
    del document.part.rels[copy]
    _set_page(document, layout)
    for name, face, size, before, after, centred in _STYLES:
        if layout.compact:
            size, before, after = _COMPACT_SIZES.get(name, size), before / 2, after / 2
        _define(document, name, face, size, before, after, centred, _LEADING[layout.compact])
    return document


def _set_page(document: Document, layout: Layout) -> None:
    section = document.sections[0]
    section.page_width, section.page_height = Pt(layout.width), Pt(layout.height)
    section.right_margin = section.top_margin = section.bottom_margin = Pt(layout.margin)
    section.left_margin = Pt(layout.binding)
    section.footer_distance = section.header_distance = Pt(layout.margin / 2)
    section._sectPr.insert_element_before(parse_xml(f'<w:pgNumType {W} w:start="1"/>'), "w:cols")
    if layout.is_exam:
        section.orientation = WD_ORIENT.LANDSCAPE
        (columns,) = section._sectPr.xpath("w:cols")
        columns.set(qn("w:num"), str(layout.columns))
        columns.set(qn("w:space"), str(twips(layout.gutter)))
        document.settings.odd_and_even_pages_header_footer = True
        document.settings.element.insert_element_before(parse_xml(f"<w:mirrorMargins {W}/>"), *_AFTER_MIRROR)


def _define(
    document: Document,
    name: str,
    face: str,
    size: float,
    before: float,
    after: float,
    centred: bool,
    leading: float,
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
    element.append(parse_xml(f"<w:pPr {W}>{shading}{outline}</w:pPr>"))
    element.append(parse_xml(f"<w:rPr {W}>{fonts}<w:lang w:eastAsia='zh-CN'/></w:rPr>"))
    layout = style.paragraph_format
    layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), Pt(size * leading)
    # A multiple of the line would differ from font to font, and would grow with a picture.
    layout.line_spacing_rule = WD_LINE_SPACING.AT_LEAST
    layout.keep_with_next = bool(outline)
    layout.alignment = WD_ALIGN_PARAGRAPH.CENTER if centred else WD_ALIGN_PARAGRAPH.LEFT
    if name == "Passage":
        layout.first_line_indent = Pt(2 * size)
