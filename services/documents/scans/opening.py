"""Telling a picture from other files, and getting one page of it, or of a PDF, as pixels."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from services.core import limits
from services.documents.model import UnreadablePicture
from services.documents.pdf.files import is_pdf, open_pdf, page_at
from services.documents.rasters import open_raster
from services.documents.scans.model import DPI
from storage.errors import TooLarge

if TYPE_CHECKING:
    from PIL.Image import Image


_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0{4}|II\*\0|MM\0\*|....ftyp(?:he|mif1|msf1)",
    re.DOTALL,
)
SUFFIXES = (".jpg", ".jpeg", ".png", ".heic", ".heif", ".webp", ".bmp", ".gif", ".tif", ".tiff")


def is_picture(data: bytes) -> bool:
    return _SIGNATURE.match(data) is not None


def page_count(data: bytes) -> int:
    """Of a picture. Scanners write several pages into one TIFF file; other formats' frames are no pages."""
    with _opened(data) as picture:
        count: int = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    if count > limits.PDF_PAGES:
        raise TooLarge(
            f"It has over {limits.PDF_PAGES} pages. Split it.", zh=f"超过 {limits.PDF_PAGES} 页，请拆分。"
        )
    return count


@contextmanager
def _opened(data: bytes) -> Iterator["Image"]:
    try:
        with open_raster(data) as picture:
            yield picture
    except UnreadablePicture as error:
        raise error.refusal() from error


def page_of(data: bytes, number: int, longest: int) -> "Image":
    """In RGB on white, turned as a camera's note says, and with no side over `longest`."""
    from PIL import Image as Pillow
    from PIL import ImageOps

    if is_pdf(data):
        with open_pdf(data) as pdf:
            page = page_at(pdf, number)
            drawn: Image = page.render(scale=min(DPI / 72, longest / max(page.get_size()))).to_pil()
            return drawn.convert("RGB")
    with _opened(data) as picture:
        if number > 1:
            picture.seek(number - 1)
        shown = ImageOps.exif_transpose(picture)
        if shown.mode.startswith("I;16"):  # converting would clip its greys, not scale them
            shown = shown.point(lambda grey: grey / 256)
        shown = shown.convert("RGBA")
        shown.thumbnail((longest, longest))
        return Pillow.alpha_composite(Pillow.new("RGBA", shown.size, "white"), shown).convert("RGB")
