"""Opening a picture within the limits, with any failure as its cause."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from services.core import limits
from services.documents.model import UnreadablePicture

if TYPE_CHECKING:
    from PIL.Image import Image

BROWSER_FORMATS = {"PNG": "image/png", "JPEG": "image/jpeg", "MPO": "image/jpeg", "GIF": "image/gif"}

_READ_FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"]


@contextmanager
def open_raster(data: bytes) -> Iterator["Image"]:
    from PIL import Image as Pillow

    try:
        with Pillow.open(io.BytesIO(data), formats=_READ_FORMATS) as picture:
            if picture.width * picture.height > limits.PIXELS:
                raise Pillow.DecompressionBombError
            yield picture
    except Pillow.DecompressionBombError as error:
        raise UnreadablePicture(f"it has over {limits.PIXELS // 10**6} megapixels", "像素过多") from error
    except (OSError, ValueError, SyntaxError, SystemError) as error:
        raise UnreadablePicture("it is damaged or in an unknown format", "已损坏或格式不明") from error
