"""What stands around the questions: the head of the first page, the seal line and the footer."""

from docx.oxml import parse_xml
from docx.section import Section
from docx.text.paragraph import Paragraph

from services.core.text import xml_text
from services.printing.layouts import SEAL_WORDS, Layout
from services.printing.model import SCORE_ROW, Printout
from services.printing.word import markup
from services.printing.word.content import Content
from services.printing.word.markup import W

_VML = 'xmlns:v="urn:schemas-microsoft-com:vml"'
_FROM_PAGE = "position:absolute;mso-position-horizontal-relative:page;mso-position-vertical-relative:page"
_STRIP = 20.0  # the width of a line of text that runs up the page


def add_head(content: Content, out: Printout) -> None:
    heads = [
        ("School", out.school),
        ("Title", out.title),
        ("Subtitle", out.subtitle),
        ("Subtitle", out.names),
    ]
    for style, text in heads:
        if text:
            content.paragraph(style).add_run(xml_text(text))
    if out.score_columns:
        room = content.supplies.layout.text_width
        widths = [out.score_width(room)] * len(out.score_table()[0])
        rows = "".join(
            markup.row(
                "".join(markup.cell(markup.line(text, "Cell"), widths[0]) for text in texts), SCORE_ROW
            )
            for texts in out.score_table()
        )
        content.add_table(markup.table(rows, widths, indent=(room - sum(widths)) / 2))
    if out.notices:
        content.paragraph("Normal").add_run("注意事项：").bold = True
        for number, notice in enumerate(out.notices, 1):
            content.paragraph("Notice").add_run(f"{number}. {xml_text(notice)}")


def add_margins(section: Section, out: Printout, layout: Layout, page_total_field: str) -> None:
    """Fronts have the seal line at the left, with the pupil's names; backs have it at the right."""
    for footer in (section.footer, section.even_page_footer) if layout.is_exam else (section.footer,):
        footer.is_linked_to_previous = False
        _number_pages(footer.paragraphs[0], page_total_field, out.code)
    if not layout.is_exam:
        return
    front, back = section.header, section.even_page_header
    front.is_linked_to_previous = back.is_linked_to_previous = False
    if out.seal:
        _seal(front.paragraphs[0], layout, layout.seal_at, -1, out.seal_line)
        _seal(back.paragraphs[0], layout, layout.width - layout.seal_at, 1, "")


def _number_pages(footer: Paragraph, page_total_field: str, printing: str) -> None:
    for before, code in (("第 ", "PAGE"), (" 页　共 ", page_total_field)):
        footer.add_run(before)
        footer._p.append(
            parse_xml(f'<w:fldSimple {W} w:instr="{code}"><w:r><w:t>1</w:t></w:r></w:fldSimple>')
        )
    footer.add_run(" 页" + f"　　印次 {printing}" * bool(printing))


def _seal(header: Paragraph, layout: Layout, at: float, outwards: int, names: str) -> None:
    top, bottom = layout.margin, layout.height - layout.margin
    shapes = [
        f'<v:line style="{_FROM_PAGE}" from="{at:.1f}pt,{top:.1f}pt" to="{at:.1f}pt,{bottom:.1f}pt" '
        'strokeweight="0.6pt"><v:stroke dashstyle="dash"/></v:line>'
    ]
    for step, (style, words) in enumerate((("Footer", "　　　".join(SEAL_WORDS)), ("Cell", names))):
        left = at + outwards * (step + 0.5) * _STRIP - _STRIP / 2
        box = f"margin-left:{left:.1f}pt;margin-top:{top:.1f}pt;width:{_STRIP}pt;height:{bottom - top:.1f}pt"
        shapes += [
            f'<v:rect style="{_FROM_PAGE};{box}" filled="f" stroked="f">'
            '<v:textbox style="layout-flow:vertical;mso-layout-flow-alt:bottom-to-top" inset="0,0,0,0">'
            f"<w:txbxContent>{markup.line(words, style)}</w:txbxContent></v:textbox></v:rect>"
        ] * bool(words)
    for shape in shapes:
        header._p.append(parse_xml(f"<w:r {W} {_VML}><w:pict>{shape}</w:pict></w:r>"))
