"""Pieces of WordprocessingML that python-docx has no words for."""

from collections.abc import Sequence
from xml.sax.saxutils import escape

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.oxml.xmlchemy import BaseOxmlElement

from services.core.text import xml_text

W = nsdecls("w")
_SIDES = ("top", "left", "bottom", "right", "insideH", "insideV")


def twips(points: float) -> int:
    return round(points * 20)


def line(words: str, style: str, align: str = "center") -> str:
    properties = f'<w:pPr><w:pStyle w:val="{style}"/><w:jc w:val="{align}"/></w:pPr>'
    run = f'<w:r><w:t xml:space="preserve">{escape(xml_text(words))}</w:t></w:r>' * bool(words)
    return f"<w:p>{properties}{run}</w:p>"


def cell(content: str, width: float, span: int = 1, stand: str = "center") -> str:
    spanning = f'<w:gridSpan w:val="{span}"/>' * (span > 1)
    properties = f'<w:tcW w:w="{twips(width)}" w:type="dxa"/>{spanning}<w:vAlign w:val="{stand}"/>'
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{content}</w:tc>"


def row(cells: str, height: float = 0) -> str:
    """It is never broken across pages."""
    exact = f'<w:trHeight w:val="{twips(height)}" w:hRule="exact"/>' * bool(height)
    return f"<w:tr><w:trPr><w:cantSplit/>{exact}</w:trPr>{cells}</w:tr>"


def table(
    rows: str, widths: Sequence[float], *, indent: float = 0, ruled: Sequence[str] = _SIDES
) -> BaseOxmlElement:
    """Its cells have no padding."""
    borders = "".join(f'<w:{side} w:val="single" w:sz="4" w:color="auto"/>' for side in ruled)
    padding = "".join(f'<w:{side} w:w="0" w:type="dxa"/>' for side in ("left", "right"))
    properties = (
        f'<w:tblW w:w="{twips(sum(widths))}" w:type="dxa"/><w:tblInd w:w="{twips(indent)}" w:type="dxa"/>'
        f'<w:tblBorders>{borders}</w:tblBorders><w:tblLayout w:type="fixed"/>'
        f"<w:tblCellMar>{padding}</w:tblCellMar>"
    )
    grid = "".join(f'<w:gridCol w:w="{twips(width)}"/>' for width in widths)
    return parse_xml(f"<w:tbl {W}><w:tblPr>{properties}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{rows}</w:tbl>")
