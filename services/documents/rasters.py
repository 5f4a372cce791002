"""Opening a picture within the limits, with any failure as its cause."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from services.core import limits
from services.core.extras import can_scan
from services.documents.model import UnreadablePicture

if TYPE_CHECKING:
    from PIL.Image import Image

BROWSER_FORMATS = {"PNG": "image/png", "JPEG": "image/jpeg", "MPO": "image/jpeg", "GIF": "image/gif"}


@cache
def _formats() -> list[str]:
    formats = ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"]
    if not can_scan():
        return formats
    from pillow_heif import register_heif_opener

    register_heif_opener()
    return [*formats, "HEIF"]


@contextmanager
def open_raster(data: bytes) -> Iterator["Image"]:
    from PIL import Image as Pillow

    try:
        with Pillow.open(io.BytesIO(data), formats=_formats()) as picture:
            if picture.width * picture.height > limits.PIXELS:
                raise Pillow.DecompressionBombError
            yield picture
    except Pillow.DecompressionBombError as error:
        raise UnreadablePicture(f"it has over {limits.PIXELS // 10**6} megapixels", "像素过多") from error
    except (OSError, ValueError, SyntaxError, SystemError) as error:
        raise UnreadablePicture("it is damaged or in an unknown format", "已损坏或格式不明") from error
