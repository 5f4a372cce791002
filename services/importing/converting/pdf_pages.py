"""A PDF for an agent to read: its text layer, and its pages as images."""

import struct
from typing import Annotated

from pydantic import BeforeValidator, Field

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Illustrated, Model, Picture
from services.core.workers import CONVERTING
from services.documents.pdf import PdfText, read_pdf
from services.documents.pdf.files import draw, open_pdf, page_at
from services.files import store
from services.files.schemas import FileRef
from services.importing.converting.conversion import CONVERSION_SECONDS
from services.importing.converting.texts import TextWarning, keep_text
from storage.errors import TooLarge

MOST_PAGES = 10

_PAGES_OF_A_SCAN = 3


class PageImage(Model):
    page: int
    width: int
    height: int
    url: str


class ConvertedPdf(Illustrated):
    page_count: int
    has_text_layer: bool = Field(description="False for a scan.")
    text: str
    text_file: str | None = Field(description="A handle to the whole text, for any `file` argument.")
    next_cursor: str | None = Field(description="For convert_doc, which returns the rest of a long text.")
    pages: list[PageImage] = Field(description="The images that come with this reply, in order; in pixels.")
    warnings: list[TextWarning]


def _spelled_out(pages: object) -> object:
    """Agents also write pages as people do: "1-3,5"."""
    if not isinstance(pages, list):
        return pages
    numbers: list[object] = []
    for piece in ",".join(map(str, pages)).replace("，", ",").split(",") if pages else []:
        first, dash, last = (part.strip() for part in piece.partition("-"))
        ranged = dash and first.isdecimal() and last.isdecimal() and int(first) <= int(last)
        numbers += range(int(first), int(last) + 1)[: MOST_PAGES + 1] if ranged else [piece]
    return numbers


@operation(access="teacher", slow=True)
def convert_pdf(
    ctx: Context,
    *,
    file: FileRef,
    pages: Annotated[
        list[int] | None,
        BeforeValidator(_spelled_out),
        Field(
            description="Pages to see as images, from 1; at most 10. By default none, or a scan's first 3."
        ),
    ] = None,
    dpi: Annotated[int, Field(ge=36, le=400, description="The resolution of the page images.")] = 150,
) -> ConvertedPdf:
    """Read a PDF: its text in reading order, and the pages you ask for as images.

    Formulas and tables in the text are only approximate, and a scan has no text, so read those from the
    images. Cut figures out with upload_image, and store the questions with ingest_items.
    """
    if pages and len(pages) > MOST_PAGES:
        raise TooLarge(f"Ask for at most {MOST_PAGES} pages a call.")
    source = store.read_input(ctx, file)
    pdf, images = CONVERTING.run(_read, source.data, pages, dpi, seconds=CONVERSION_SECONDS)
    part = keep_text(ctx, source.name, pdf.document)
    return ConvertedPdf(
        page_count=pdf.page_count,
        has_text_layer=pdf.has_text_layer,
        text=part.text,
        text_file=part.text_file if part.text else None,
        next_cursor=part.next_cursor,
        pages=[_keep_page(ctx, number, png) for number, png in images.items()],
        warnings=part.warnings,
        pictures=[Picture(png) for png in images.values()],
    )


def _read(data: bytes, pages: list[int] | None, dpi: int) -> tuple[PdfText, dict[int, bytes]]:
    text = read_pdf(data)
    if pages is None:
        pages = [] if text.has_text_layer else text.unread_pages[:_PAGES_OF_A_SCAN]
    with open_pdf(data) as pdf:
        return text, {number: draw(page_at(pdf, number), dpi) for number in pages}


def _keep_page(ctx: Context, number: int, png: bytes) -> PageImage:
    """REST has no image content, so each page also gets an address."""
    width, height = struct.unpack_from(">II", png, 16)
    sha256 = store.put(ctx, png, name=f"page-{number}.png", media_type="image/png")
    return PageImage(page=number, width=width, height=height, url=store.url_of(ctx, sha256))
