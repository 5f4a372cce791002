"""One page of a photo, scan or PDF, as grey pixels."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from services.documents.pdf.files import is_pdf, open_pdf
from services.documents.rasters import open_raster

Pixels = NDArray[Any]
# The long side in pixels: what is enough, and what is too much.
_ENOUGH, _MOST = 2000, 3200
_OF_A_PDF = 2400
# The further frames of other formats are previews.
_PAGED = ("TIFF", "HEIF")


def open_page(file: Path, index: int) -> tuple[Pixels, int]:
    """With the number of pages in the file. Which way up it lies does not matter, so EXIF is not read."""
    data = file.read_bytes()
    if is_pdf(data):
        with open_pdf(data) as pdf:
            return drawn(pdf[index], _OF_A_PDF / max(pdf[index].get_size())), len(pdf)
    with open_raster(data) as picture:
        count = getattr(picture, "n_frames", 1) if picture.format in _PAGED else 1
        if count > 1:
            picture.seek(index)
        share = min(_ENOUGH / max(picture.size), 1)
        picture.draft("L", (max(int(picture.width * share), 1), max(int(picture.height * share), 1)))
        grey = _grey(picture)
        grey.thumbnail((_MOST, _MOST), Image.Resampling.BILINEAR)
        return np.asarray(grey), count


def drawn(page: Any, scale: float) -> Pixels:
    """`scale` is in pixels a point."""
    return np.array(page.render(scale=scale, grayscale=True).to_pil().convert("L"))


def _grey(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        deep = np.asarray(picture, np.float32)
        return Image.fromarray((deep * (255 / max(deep.max(), 1e-6))).clip(0).astype(np.uint8))
    if picture.has_transparency_data:
        return Image.alpha_composite(
            Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")
        ).convert("L")
    return picture.convert("L")
