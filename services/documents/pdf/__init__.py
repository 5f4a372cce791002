"""Reading a PDF: its text layer, and the pages that OCR has read."""

from dataclasses import dataclass

from services.documents.builder import DocumentBuilder
from services.documents.model import Document
from services.documents.pdf.files import open_pdf
from services.documents.pdf.paragraphs import paragraphs
from services.documents.pdf.text_layer import read_text_layer
from services.documents.scans.model import Scans
from services.documents.scans.rows import scanned_rows


@dataclass
class PdfText:
    """`unread_pages` are those, counted from 1, that show something but have no usable text."""

    document: Document
    page_count: int
    unread_pages: list[int]

    @property
    def has_text_layer(self) -> bool:
        return bool(self.document.lines) and len(self.unread_pages) * 2 <= self.page_count


def read_pdf(data: bytes, scans: Scans | None = None) -> PdfText:
    """With `scans`, raises `PagesUnread` unless they hold every page that has no text."""
    builder = DocumentBuilder()
    with open_pdf(data) as pdf:
        pages = read_text_layer(pdf, builder, has_ocr=scans is not None)
    unread = [number for number, rows in enumerate(pages, 1) if rows is None]
    if unread and scans is not None:
        scanned = scanned_rows(unread, len(pages), scans, builder)
        pages, unread = [scanned.get(number, rows) for number, rows in enumerate(pages, 1)], []
    if unread:
        listed = ", ".join(map(str, unread))
        builder.warn(
            "scanned_pages",
            f"These pages are a scan, with no text to read: {listed}. See them with convert_pdf's `pages`.",
            f"第 {listed} 页是扫描图片，没有可读取的文字，未导入。",
        )
    lines = paragraphs([row for rows in pages for row in rows or ()])
    return PdfText(builder.finish(lines), len(pages), unread)
