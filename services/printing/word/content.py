"""Rich text as Word paragraphs, runs and tables."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from docx.document import Document
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt
from docx.table import Table, _Cell
from docx.text.paragraph import Paragraph

from services.core.text import xml_text
from services.printing.lines import is_title, with_room_to_answer
from services.printing.supplies import MISSING_PICTURE, Supplies
from services.printing.tables import KEPT_ROWS, column_widths, placed_cells
from services.printing.word.equations import omml, pieces
from services.printing.word.markup import W, twips
from services.richtext import Node

_FONT_SWITCHES = {
    "bold": "bold",
    "italic": "italic",
    "underline": "underline",
    "sup": "superscript",
    "sub": "subscript",
    "strike": "strike",
}
_BLANK = "_" * 10
_UNBROKEN_ROOM = "\xa0" * 8
_LIST_INDENT = 18


@dataclass
class Content:
    holder: Document | _Cell
    supplies: Supplies
    room: float  # the holder's width

    def paragraph(self, style: str, indent: float = 0) -> Paragraph:
        paragraph = self.holder.add_paragraph()
        # Setting it by name would search every style, for each paragraph.
        paragraph._p.style = style.replace(" ", "")
        if indent:
            paragraph.paragraph_format.left_indent = Pt(indent)
        return paragraph

    def add_table(self, element: Any) -> Table:
        """A small paragraph follows, since Word would join two tables that touch."""
        after = self.paragraph("Spacer")
        after._p.addprevious(element)
        return Table(element, after._parent)

    def blocks(
        self, nodes: list[Node], style: str, indent: float = 0, first: Paragraph | None = None
    ) -> list[Paragraph]:
        """Add blocks and return their paragraphs. The first line of text continues `first`."""
        made = [first] if first else []
        room = self.room - indent
        for index, node in enumerate(nodes):
            if made and any(inner.kind in ("table", "picture") for inner in (node, *node.children)):
                made[-1].paragraph_format.keep_with_next = True
            if node.kind != "paragraph":
                made += self._block(node, style, indent)
                continue
            if index or not first:
                made.append(self.paragraph(style, indent))
            self.inline(made[-1], node.children, room)
            if is_title(nodes, index):
                made[-1].paragraph_format.keep_with_next = True
        return made

    def _block(self, node: Node, style: str, indent: float) -> list[Paragraph]:
        if node.kind == "table":
            self._table(node, indent)
            return [self.paragraph("Spacer")]
        if node.kind == "quote":
            return self.blocks(node.children, "Note", indent)
        if node.kind in ("bullet_list", "ordered_list"):
            return self._list(node, style, indent + _LIST_INDENT)
        paragraph = self.paragraph(
            f"Heading {min(node.number + 1, 3)}" if node.kind == "heading" else style, indent
        )
        if node.kind in ("display_math", "rule"):
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        leaves = {"display_math": Node("math", node.text), "rule": Node("text", "—" * 20)}
        content = node.children or [leaves.get(node.kind, Node("text", node.text))]
        self.inline(paragraph, content, self.room - indent)
        return [paragraph]

    def _list(self, node: Node, style: str, indent: float) -> list[Paragraph]:
        made = []
        for number, item in enumerate(node.children, node.number):
            first = self.paragraph(style, indent)
            first.paragraph_format.first_line_indent = Pt(-_LIST_INDENT)
            first.add_run("•\t" if node.kind == "bullet_list" else f"{number}.\t")
            made += self.blocks(item.children, style, indent, first)
        return made

    def _table(self, node: Node, indent: float) -> None:
        cells = placed_cells(node)
        if not cells:
            return
        widths = column_widths(cells, self.room - indent)
        table = self.holder.add_table(len(node.children), len(widths))
        table._tbl.tblStyle_val = "TableGrid"
        table.autofit = False
        shift = f'<w:tblInd {W} w:w="{twips(indent)}" w:type="dxa"/>'
        table._tbl.tblPr.insert_element_before(parse_xml(shift), "w:tblLayout", "w:tblLook")
        grid = [row.cells for row in table.rows]
        for line in table.rows:
            line._tr.get_or_add_trPr().append(parse_xml(f"<w:cantSplit {W}/>"))
        for column, width in enumerate(widths):
            table.columns[column].width = Pt(width)
            for row in grid:
                row[column].width = Pt(width)
        for at in cells:
            cell = grid[at.row][at.column]
            if at.rows * at.columns > 1:
                cell = cell.merge(grid[at.row + at.rows - 1][at.column + at.columns - 1])
            cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER
            if at.row < len(grid) - 1 < KEPT_ROWS:
                cell.paragraphs[0].paragraph_format.keep_with_next = True
            if not at.is_prose(widths):
                cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
            self.inline(cell.paragraphs[0], at.cell.children, at.inner_width(widths))

    def inline(
        self, paragraph: Paragraph, nodes: Iterable[Node], room: float, styles: tuple[str, ...] = ()
    ) -> None:
        for node in nodes:
            match node.kind:
                case "text" | "code":
                    _run(paragraph, with_room_to_answer(node.text, _UNBROKEN_ROOM), styles)
                case "blank":
                    _run(paragraph, _BLANK, ())
                case "break":
                    paragraph.add_run().add_break()
                case "math":
                    self._formula(paragraph, node.text, room)
                case "picture":
                    self._picture(paragraph, node, room)
                case _:
                    self.inline(paragraph, node.children, room, (*styles, node.kind))

    def _formula(self, paragraph: Paragraph, latex: str, room: float) -> None:
        if part := self.supplies.formula(latex):
            for index, piece in enumerate(pieces(part, room)):
                if index:
                    paragraph.add_run(" ").font.no_proof = True
                paragraph._p.append(parse_xml(f"<m:oMath {nsdecls('m', 'w')}>{omml(piece)}</m:oMath>"))
        else:
            _run(paragraph, f"${latex}$", ())

    def _picture(self, paragraph: Paragraph, node: Node, room: float) -> None:
        if figure := self.supplies.figure(node, room):
            paragraph.add_run().add_picture(io.BytesIO(figure.data), Pt(figure.width), Pt(figure.height))
        else:
            _run(paragraph, MISSING_PICTURE, ())


def _run(paragraph: Paragraph, text: str, styles: tuple[str, ...]) -> None:
    run = paragraph.add_run(xml_text(text))
    for style in styles:
        if style in _FONT_SWITCHES:
            setattr(run.font, _FONT_SWITCHES[style], True)
    if "dots" in styles:
        run._r.get_or_add_rPr().append(parse_xml(f'<w:em {W} w:val="dot"/>'))
