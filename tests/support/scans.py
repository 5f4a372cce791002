"""Pages made to look as a scanner or a phone gives them."""

import io
import random

import pypdfium2
from PIL import Image, ImageChops, ImageFilter

DPI = 150


def pages_of(pdf, dpi=DPI):
    with pypdfium2.PdfDocument(pdf) as document:
        for page in document:
            yield page.render(scale=dpi / 72).to_pil().convert("RGB")


def worn(page, seed):
    """Up to 1.5° askew, a little blurred, on grey and grainy paper."""
    chance = random.Random(seed)
    page = page.rotate(chance.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor="white")
    grain = Image.frombytes("L", page.size, chance.randbytes(page.width * page.height))
    paper = grain.point(lambda value: 222 + value // 9).convert("RGB")
    return ImageChops.multiply(page.filter(ImageFilter.GaussianBlur(0.5)), paper)


def saved(page, format="JPEG", **options):
    page.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def as_scan(pdf, seed=0):
    """A PDF of nothing but JPEG pictures."""
    first, *others = (worn(page, f"{seed} {at}") for at, page in enumerate(pages_of(pdf)))
    undated = {"creationDate": None, "modDate": None}
    return saved(first, "PDF", save_all=True, append_images=others, resolution=DPI, quality=60, **undated)


def photographed(page, turn=0):
    """Seen at a slant on a wooden desk, with a shadow over one side."""
    import cv2
    import numpy as np

    width, height = page.size
    size = int(width * 1.3), int(height * 1.25)
    corners = np.float32([[0.17, 0.09], [0.85, 0.06], [0.95, 0.93], [0.06, 0.95]]) * np.float32(size)
    warp = cv2.getPerspectiveTransform(
        np.float32([[0, 0], [width, 0], [width, height], [0, height]]), corners
    )
    seen = cv2.warpPerspective(np.asarray(page), warp, size, borderValue=(120, 85, 55))
    light = np.interp(np.arange(size[0]) / size[0], [0, 0.55, 0.7, 1], [0.9, 0.85, 0.6, 0.55])
    lit = seen * light[None, :, None] * (1, 0.97, 0.9)
    return Image.fromarray(lit.astype(np.uint8)).rotate(turn, expand=True)
