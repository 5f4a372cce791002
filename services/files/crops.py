"""Cutting boxes out of pictures."""

import io
from collections.abc import Sequence


def stacked(parts: Sequence[tuple[bytes, Sequence[float]]]) -> tuple[bytes, tuple[int, int]]:
    """Each picture's box (x, y, width, height), one under another: a grey JPEG, and its size."""
    from PIL import Image, ImageOps

    cuts = [Image.open(io.BytesIO(data)).crop((x, y, x + w, y + h)) for data, (x, y, w, h) in parts]
    whole = Image.new("L", (max(cut.width for cut in cuts), sum(cut.height for cut in cuts)), "white")
    for at, cut in enumerate(cuts):
        whole.paste(ImageOps.autocontrast(cut, (0, 1)), (0, sum(above.height for above in cuts[:at])))
    whole.save(file := io.BytesIO(), "JPEG", quality=75)
    return file.getvalue(), whole.size
