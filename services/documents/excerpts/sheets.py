"""The pages that excerpts are cut from: their pixels and their letters."""

import io
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cache, lru_cache
from typing import Any

from PIL import Image

from services.documents.excerpts.model import Spot
from services.documents.pdf.boxes import Box
from services.documents.pdf.files import draw, open_pdf
from services.documents.pdf.marks import read_marks
from services.documents.scans.model import DPI, Letter


class Sheets(ExitStack):
    """`files` holds PDFs and pictures, and `read` the letters of each scanned page, by SHA-256."""

    def __init__(self, files: Mapping[str, bytes], read: Mapping[str, list[Letter]]) -> None:
        super().__init__()
        self._read = read
        self._pdf = cache(lambda file: self.enter_context(open_pdf(files[file])))
        self._picture = lru_cache(4)(lambda file: Image.open(io.BytesIO(files[file])).convert("RGB"))
        self._glyphs = lru_cache(4)(lambda file, page: read_marks(self._pdf(file)[page - 1]).glyphs)

    def cut(self, spot: Spot, scale: float) -> tuple[Image.Image, Box]:
        """What the page has of the spot, at `scale` pixels a point, and where that is."""
        if spot.page is None:
            return self._picture(spot.file).resize(_size(spot.box, scale)), spot.box
        if spot.page:
            page: Any = self._pdf(spot.file)[spot.page - 1]
            box = _within(spot.box, *page.get_size())
            return Image.open(io.BytesIO(draw(page, scale * 72, box))).convert("RGB"), box
        picture, own = self._picture(spot.file), DPI / 72
        box = _within(spot.box, picture.width / own, picture.height / own)
        part = picture.crop(Box(*(side * own for side in box)))
        return part if scale == own else part.resize(_size(box, scale), Image.Resampling.LANCZOS), box

    def letters(self, spot: Spot) -> list[Letter]:
        letters = self._read.get(spot.file, [])
        if spot.page:
            glyphs = self._glyphs(spot.file, spot.page)
            letters = [
                Letter(g.text, g.middle, g.baseline - 0.85 * g.size, g.baseline + 0.15 * g.size)
                for g in glyphs
            ]
        return [each for each in letters if spot.box.grown(1).meets(Box(*(each.middle, each.level) * 2))]


def _within(box: Box, width: float, height: float) -> Box:
    return Box(max(0, box.left), max(0, box.top), min(width, box.right), min(height, box.bottom))


def _size(box: Box, scale: float) -> tuple[int, int]:
    return max(1, round(box.width * scale)), max(1, round(box.height * scale))
