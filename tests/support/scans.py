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
