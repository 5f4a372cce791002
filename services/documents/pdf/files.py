"""Opening a PDF and drawing its pages. PDFium is not thread-safe: call these in a worker process."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from services.core import limits
from storage.errors import InvalidInput, TooLarge

FIGURE_DPI = 200


def is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024] and not data.startswith((b"PK", b"\xd0\xcf"))


@contextmanager
def open_pdf(data: bytes) -> Iterator[Any]:
    import pypdfium2 as pdfium  # type: ignore[import-untyped]

    if not is_pdf(data):
        raise InvalidInput(
            "This is not a PDF. For a Word file use convert_doc." if data else "The file is empty.",
            zh="这不是 PDF 文件。",
        )
    try:
        with pdfium.PdfDocument(data) as pdf:
            if len(pdf) > limits.PDF_PAGES:
                raise TooLarge(
                    f"The PDF has {len(pdf)} pages; the limit is {limits.PDF_PAGES}. Split it.",
                    zh=f"PDF 超过 {limits.PDF_PAGES} 页，请拆分。",
                )
            yield pdf
    except pdfium.PdfiumError as error:
        if "password" in str(error):
            raise InvalidInput(
                "The PDF is protected by a password. Remove the password and save it again.",
                zh="PDF 设有密码，请去掉密码后重新保存。",
            ) from error
        raise InvalidInput(
            "The PDF is cut off or damaged. Upload it again.", zh="PDF 不完整或已损坏，请重新上传。"
        ) from error


def page_at(pdf: Any, number: int) -> Any:
    if not 1 <= number <= len(pdf):
        raise InvalidInput(f"There is no page {number}: the PDF has {len(pdf)}.")
    return pdf[number - 1]


def draw(page: Any, dpi: float, box: tuple[float, float, float, float] | None = None) -> bytes:
    """A page as PNG, or the part of it in `box`: left, top, right and bottom in points from the top left."""
    width, height = page.get_size()
    left, top, right, bottom = box or (0, 0, width, height)
    scale = dpi / 72
    if math.ceil((right - left) * scale) * math.ceil((bottom - top) * scale) > limits.PIXELS:
        raise TooLarge(f"At {dpi:g} dpi the page has over {limits.PIXELS // 10**6} megapixels. Lower `dpi`.")
    if min(right - left, bottom - top) * scale < 3:
        raise InvalidInput("The page or box is too small to draw.")
    picture = page.render(scale=scale, crop=(left, height - bottom, width - right, top)).to_pil()
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=3)
    return file.getvalue()
