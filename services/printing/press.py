"""Gathers a printout's pictures, and prints it in a worker process."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from services.core.context import Context
from services.core.workers import PRINTING
from services.files import store
from services.printing.model import Block, Printed, Printout, Question, Text
from services.richtext import asset_ids

Format = Literal["pdf", "docx"]
MEDIA_TYPES: dict[Format, str] = {
    "pdf": "application/pdf",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}
_SECONDS = 120


def print_out(
    ctx: Context, printouts: Sequence[Printout], format: Format, given: Mapping[str, bytes] | None = None
) -> Printed:
    """Call it outside a transaction. A picture that the caller may not read is missing, with a warning.

    `given` are pictures, by SHA-256, that are no stored files.
    """
    wanted = {sha256 for out in printouts for block in out.blocks for sha256 in _pictures(block)}
    pictures = {**store.read_all(ctx, wanted), **(given or {})}
    return PRINTING.run(render, printouts, format, pictures, seconds=_SECONDS)


def page_pictures(pdf: bytes) -> list[str]:
    """The first pages, as data URLs. PDFium is not safe in threads, so this too runs in a worker."""
    return PRINTING.run(draw, pdf, seconds=_SECONDS)


def draw(pdf: bytes) -> list[str]:
    from services.printing.pdf.pictures import first_pages

    return first_pages(pdf)


def render(printouts: Sequence[Printout], format: Format, pictures: dict[str, bytes]) -> Printed:
    if format == "pdf":
        from services.printing.pdf.document import write_pdf

        return write_pdf(printouts, pictures)
    from services.printing.word.document import write_word

    return write_word(printouts, pictures)


def _pictures(block: Block) -> Iterator[str]:
    if isinstance(block, Question):
        texts = [block.stem, *(text for _, text in block.options), *(note.text for note in block.notes)]
        yield from (sha256 for text in texts for sha256 in asset_ids(text))
    else:
        yield from asset_ids(block.text, isinstance(block, Text) and block.prose)
