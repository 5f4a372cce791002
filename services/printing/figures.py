"""A picture made ready to print: upright, in a format that Typst and Word take, and no finer than paper."""

import io
import math
from dataclasses import dataclass

from PIL import Image, ImageOps

from services.printing.layouts import LAYOUTS, Layout

PRINT_DPI = 300
_SCREEN_DPI = 96
_TALLEST = 0.7  # as a share of the page
_ORIENTATION = 0x0112
_SIDEWAYS = (5, 6, 7, 8)

Size = tuple[float, float]  # width and height, in points


@dataclass(frozen=True)
class Figure:
    data: bytes
    suffix: str
    width: float
    height: float


def make_figure(
    data: bytes, stated: Size | None, room: float, layout: Layout = LAYOUTS["a4"]
) -> Figure | None:
    """None for a damaged picture."""
    try:
        with Image.open(io.BytesIO(data)) as picture:
            width, height = (max(side, 1) for side in stated or _own_size(picture))
            scale = min(1, room / width, _TALLEST * layout.height / height)
            size = width * scale, height * scale
            return Figure(*_encoded(picture, data, size), *size)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None


def _own_size(picture: Image.Image) -> Size:
    points = 72 / max(float(picture.info.get("dpi", (0,))[0]), _SCREEN_DPI)
    return _turned(picture, (picture.width * points, picture.height * points))


def _turned(picture: Image.Image, size: Size) -> Size:
    """A phone stores a photo sideways, with a note to turn it."""
    return (size[1], size[0]) if picture.getexif().get(_ORIENTATION) in _SIDEWAYS else size


def _encoded(picture: Image.Image, data: bytes, size: Size) -> tuple[bytes, str]:
    """The bytes and their suffix. A PNG or plain JPEG that needs no change is passed on as it is."""
    across, down = (math.ceil(side * PRINT_DPI / 72) for side in _turned(picture, size))
    pixels = min(across, picture.width), min(down, picture.height)
    is_photo = picture.format in ("JPEG", "MPO")
    plain_jpeg = picture.format == "JPEG" and picture.mode != "CMYK" and data[6:10] == b"JFIF"
    upright = picture.getexif().get(_ORIENTATION, 1) == 1
    if (picture.format == "PNG" or plain_jpeg) and upright and pixels == picture.size:
        picture.load()  # which fails if it is damaged
        return data, "jpg" if plain_jpeg else "png"
    picture.draft(None, pixels)  # a JPEG is then decoded at a fraction of its size
    if picture.mode.startswith("I;16"):  # converting would clip its greys, not scale them
        picture = picture.point(lambda grey: grey / 256)
    scaled = picture.convert("RGBA" if picture.has_transparency_data else "RGB").resize(
        pixels, Image.Resampling.HAMMING
    )
    file = io.BytesIO()
    ImageOps.exif_transpose(scaled).save(file, "JPEG" if is_photo else "PNG", quality=92, exif=b"")
    return file.getvalue(), "jpg" if is_photo else "png"
