"""Question numbers and option letters that a converter put into the picture of their line.

They are found by comparing the picture with the same characters where the document has them as text.
"""

import math
import re
from collections.abc import Iterator
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING, Any

from services.documents.pdf.boxes import Box
from services.documents.pdf.ink import Ink, stretches
from services.documents.pdf.marks import Area, Face, Mark

if TYPE_CHECKING:
    from PIL.Image import Image

_CHARACTERS = "0123456789ABCDEFGH"
_LABEL = re.compile(r"[1-9]\d?\.(?!\d)|[A-H]\.")
_PIXELS_AN_EM, _GRID = 48, (12, 18)
# The mean difference of two glyphs' shades, of 255; and how much worse the next best must be.
_MOST_DIFFERENCE, _LEAD = 30, 1.6


class Lookalikes:
    def __init__(self, pdf: Any, areas: list[Area]) -> None:
        self._pdf = pdf
        self._samples: dict[str, tuple[int, Mark]] = {}
        for at, area in enumerate(areas):
            for mark in area.marks if len(self._samples) < len(_CHARACTERS) else ():
                if (
                    mark.is_one_of(_CHARACTERS)
                    and mark.face == Face()
                    and abs(mark.size / area.em - 1) < 0.03
                ):
                    self._samples.setdefault(mark.text, (at, mark))

    @cached_property
    def _glyphs(self) -> list[tuple[str, tuple[int, int], "Image"]]:
        """Each character with its size in pixels and its outline."""
        shown = {
            text: Ink(self._pdf[at], mark.box, _PIXELS_AN_EM / mark.size)
            for text, (at, mark) in self._samples.items()
        }
        glyphs = {text: ink.shades.crop(ink.mask.getbbox()) for text, ink in shown.items()}
        return [(text, glyph.size, _outline(glyph)) for text, glyph in glyphs.items()]

    def lift_labels(self, page: Any, area: Area) -> None:
        """Of each low picture that no text runs up to, the label at its start becomes text."""
        em = area.em
        for at, box in enumerate(area.pictures):
            before = box._replace(left=box.left - 1.5 * em, right=box.left + em / 2)
            if (
                not 0.6 * em < box.height < 3.5 * em
                or box.width < 1.3 * em
                or area.marks.within(before)
                or sum(map(before.meets, area.pictures)) > 1
            ):
                continue
            start = box._replace(right=min(box.right, box.left + 2.4 * em))
            marks = list(self._read(Ink(page, start, _PIXELS_AN_EM / em), em))
            text = "".join(" " * mark.spaced + mark.text for mark in marks)
            if (found := _LABEL.match(text)) and (
                right := marks[found.end() - 1].box.right
            ) < box.right - em / 3:
                area.marks.add(*marks[: found.end()])
                area.pictures[at] = box._replace(left=right + 0.1 * em)

    def _read(self, ink: Ink, em: float) -> Iterator[Mark]:
        """The first glyphs, as far as they are known and stand on one line."""
        baseline, end = None, math.inf
        for left, right in stretches(ink.mask.getprojection()[0]):
            _, top, _, bottom = ink.mask.crop((left, 0, right, ink.mask.height)).getbbox()
            box: Box = ink.place((left, top, right, bottom))
            is_dot = max(box.width, box.height) < 0.2 * em
            text = "." if is_dot else self._likest(ink.shades.crop((left, top, right, bottom)))
            baseline = baseline or box.bottom
            if not text or abs(box.bottom - baseline) > 0.08 * em:
                return
            room = box.grown((0.14 if text == "1" else 0.05) * em, 0)
            yield Mark(text, room, baseline, em, spaced=room.left - end > 0.15 * em)
            end = room.right

    def _likest(self, glyph: "Image") -> str:
        from PIL import ImageChops

        small, slack = _outline(glyph), 0.2 * glyph.height
        differences = sorted(
            (fmean(ImageChops.difference(small, outline).tobytes()), text)
            for text, (width, height), outline in self._glyphs
            if abs(width - glyph.width) < slack and abs(height - glyph.height) < slack
        )
        (best, text), (second, _) = [*differences, (255, ""), (255, "")][:2]
        return text if best < _MOST_DIFFERENCE and second > _LEAD * best else ""


def _outline(glyph: "Image") -> "Image":
    """Blurred, since a picture's glyph has other edges than a font's."""
    from PIL import ImageFilter, ImageOps

    return ImageOps.autocontrast(glyph.resize(_GRID).filter(ImageFilter.GaussianBlur(0.7)))
