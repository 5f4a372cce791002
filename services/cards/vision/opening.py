"""One page of a photo, scan or PDF, as grey pixels."""

from collections.abc import Iterator

import numpy as np

from services.documents.pdf.files import is_pdf, open_pdf
from services.documents.rasters import open_raster
from services.documents.scans.opening import page_count, page_of
from services.documents.scans.pixels import Pixels

# The long side in pixels: what is enough for a card that fills the picture, and the most that is looked at.
_ENOUGH, _MOST = 2000, 4200
_JPEG = b"\xff\xd8\xff"


def count_pages(data: bytes) -> int:
    if not is_pdf(data):
        return page_count(data)
    with open_pdf(data) as pdf:
        return len(pdf)


def views_of(data: bytes, index: int) -> Iterator[Pixels]:
    """A quick one, then any that is finer. Which way up it lies does not matter."""
    is_jpeg = data.startswith(_JPEG)
    for side in (_ENOUGH, _MOST):
        longest = min(round(1.6 * side), _MOST)
        view, is_all = _jpeg(data, side, longest) if is_jpeg else _other(data, index, longest)
        yield view
        if is_all:
            return


def _jpeg(data: bytes, enough: int, longest: int) -> tuple[Pixels, bool]:
    """Its decoder can leave out the colours and halve the size, which saves most of its time."""
    with open_raster(data) as picture:
        size, share = picture.size, min(enough / max(picture.size), 1)
        picture.draft("L", (max(int(picture.width * share), 1), max(int(picture.height * share), 1)))
        grey = picture.convert("L")
    grey.thumbnail((longest, longest))
    return np.asarray(grey), grey.size == size


def _other(data: bytes, index: int, longest: int) -> tuple[Pixels, bool]:
    grey = page_of(data, index + 1, longest).convert("L")
    return np.asarray(grey), max(grey.size) < longest
