"""The pages that excerpts are cut from: their pixels and their letters."""

import io
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cache, lru_cache
from typing import Any

from PIL import Image

from services.documents.excerpts.model import Spot
from services.documents.pdf.boxes import Box
from services.documents.pdf.content import read_content
from services.documents.pdf.files import draw, open_pdf
from services.documents.scans.model import DPI, Letter


class Sheets(ExitStack):
    """`files` holds PDFs and pictures, and `read` the letters of each scanned page, by SHA-256."""

    def __init__(self, files: Mapping[str, bytes], read: Mapping[str, list[Letter]]) -> None:
        super().__init__()
        self._read = read
        self._pdf = cache(lambda file: self.enter_context(open_pdf(files[file])))
        self._picture = lru_cache(4)(lambda file: Image.open(io.BytesIO(files[file])).convert("RGB"))
        self._letters = lru_cache(4)(lambda file, page: _letters_of(self._pdf(file)[page - 1]))

    def cut(self, spot: Spot, scale: float) -> tuple[Image.Image, Box]:
        """What the page has of the spot, at `scale` pixels a point, and where that is."""
        if spot.page is None:
            return self._picture(spot.file).resize(_size(spot.box, scale)), spot.box
        if spot.page:
            page: Any = self._pdf(spot.file)[spot.page - 1]
            box = spot.box.inside(Box(0, 0, *page.get_size()))
            return Image.open(io.BytesIO(draw(page, scale * 72, box))).convert("RGB"), box
        picture, own = self._picture(spot.file), DPI / 72
        box = spot.box.inside(Box(0, 0, picture.width / own, picture.height / own))
        part = picture.crop(Box(*(side * own for side in box)))
        return part if scale == own else part.resize(_size(box, scale), Image.Resampling.LANCZOS), box

    def letters(self, spot: Spot) -> list[Letter]:
        letters = self._letters(spot.file, spot.page) if spot.page else self._read.get(spot.file, [])
        return [letter for letter in letters if spot.box.grown(1).holds(letter.centre)]


def _letters_of(page: Any) -> list[Letter]:
    content = read_content(page)
    return [
        Letter(mark.text, mark.box.x, mark.baseline - 0.85 * mark.size, mark.baseline + 0.15 * mark.size)
        for mark in (*content.area.marks, *content.unseen)
    ]


def _size(box: Box, scale: float) -> tuple[int, int]:
    return max(1, round(box.width * scale)), max(1, round(box.height * scale))
