"""Question numbers and option letters that a converter put into the picture of their line.

They are found by comparing the picture with the same characters where the document has them as text.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from services.documents.pdf.boxes import Box
from services.documents.pdf.ink import Ink, stretches
from services.documents.pdf.marks import Area, Face, Mark

if TYPE_CHECKING:
    from PIL.Image import Image

_CHARACTERS = "0123456789ABCDEFGH"
_LABEL = re.compile(r"[1-9]\d?\.|[A-H]\.")
_SCALE, _GRID = 8, (12, 18)
# The mean difference of two glyphs' shades, of 255; and how much worse the next best must be.
_MOST_DIFFERENCE, _LEAD = 38, 1.35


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
    def _glyphs(self) -> dict[str, "Image"]:
        shown = {text: Ink(self._pdf[at], mark.box, _SCALE) for text, (at, mark) in self._samples.items()}
        return {text: ink.shades.crop(ink.mask.getbbox()) for text, ink in shown.items()}

    def lift_labels(self, page: Any, area: Area) -> None:
        """Of each low picture that no text runs up to, the label at its start becomes text."""
        em = area.em
        for at, box in enumerate(area.pictures):
            before = box._replace(left=box.left - 1.5 * em, right=box.left)
            if not 0.6 * em < box.height < 3.5 * em or box.width < 1.3 * em or area.marks.within(before):
                continue
            label: list[Mark] = []
            for mark in self._read(
                Ink(page, box._replace(right=min(box.right, box.left + 2.2 * em)), _SCALE), em
            ):
                label.append(mark)
                if (
                    _LABEL.fullmatch("".join(mark.text for mark in label))
                    and mark.box.right < box.right - em / 3
                ):
                    area.marks.add(*label)
                    area.pictures[at] = box._replace(left=mark.box.right + 0.12 * em)
                    break

    def _read(self, ink: Ink, em: float) -> Iterator[Mark]:
        """The first glyphs, as far as they are known and stand on one line."""
        baseline = None
        for left, right in stretches(ink.mask.getprojection()[0], 0):
            _, top, _, bottom = ink.mask.crop((left, 0, right, ink.mask.height)).getbbox()  # type: ignore[misc]
            box: Box = ink.place((left, top, right, bottom))
            is_dot = max(box.width, box.height) < 0.2 * em
            text = "." if is_dot else self._likest(ink.shades.crop((left, top, right, bottom)))
            baseline = baseline or box.bottom
            if not text or abs(box.bottom - baseline) > 0.08 * em:
                return
            yield Mark(
                text,
                box.grown(0.06 * em, 0)._replace(left=box.left - (0.14 if text == "1" else 0.06) * em),
                baseline,
                em,
            )

    def _likest(self, glyph: "Image") -> str:
        from PIL import ImageChops, ImageStat

        small, slack = glyph.resize(_GRID), 0.15 * glyph.height
        differences = sorted(
            (ImageStat.Stat(ImageChops.difference(small, known.resize(_GRID))).mean[0], text)
            for text, known in self._glyphs.items()
            if abs(known.width - glyph.width) < slack and abs(known.height - glyph.height) < slack
        )
        (best, text), (second, _) = [*differences, (255, ""), (255, "")][:2]
        return text if best < _MOST_DIFFERENCE and second > _LEAD * best else ""
