"""What a picture adds to the page. Some converters put the formulas or rare signs of a whole line into one
transparent picture that lies behind its text."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from services.documents.pdf.boxes import Box, clusters
from services.documents.pdf.lines import runs_of
from services.documents.pdf.marks import Area

if TYPE_CHECKING:
    from PIL.Image import Image

_IS_INK = [255 * (lightness < 190) for lightness in range(256)]


class Ink:
    """A part of a page as it shows, at `scale` pixels to the point."""

    def __init__(self, page: Any, box: Box, scale: float) -> None:
        width, height = page.get_size()
        self._box, self._scale = (box := box.fitted(Box(0, 0, width, height))), scale
        crop = (box.left, height - box.bottom, width - box.right, box.top)
        self.shades = page.render(scale=scale, crop=crop, grayscale=True).to_pil()
        self.mask: Any = ink_of(self.shades)

    def place(self, pixels: tuple[int, int, int, int]) -> Box:
        return Box(*(at / self._scale + self._box[side % 2] for side, at in enumerate(pixels)))

    def erase(self, box: Box) -> None:
        self.mask.paste(0, [round((at - self._box[side % 2]) * self._scale) for side, at in enumerate(box)])

    def pieces(self, gap: float) -> Iterator[Box]:
        """Band by band, the stretches that are more than `gap` points apart."""
        for top, bottom in stretches(self.mask.getprojection()[1], gap * self._scale):
            band = self.mask.crop((0, top, self.mask.width, bottom))
            for left, right in stretches(band.getprojection()[0], gap * self._scale):
                _, above, _, below = band.crop((left, 0, right, band.height)).getbbox()
                yield self.place((left, top + above, right, top + below))


def ink_of(picture: "Image") -> "Image":
    return picture.convert("L").point(_IS_INK)


def stretches(inked: Sequence[int], gap: float = 0) -> list[tuple[int, int]]:
    return [
        found.span()
        for found in re.finditer(rb"\x01+(?:\x00{1,%d}\x01+)*" % gap if gap >= 1 else rb"\x01+", bytes(inked))
    ]


def trim_pictures(page: Any, area: Area) -> None:
    """Tiles become one picture, a thin one a rule, and one behind text only what is not that text."""
    em = area.em
    whole = [box.inside(area.box) for box, _ in clusters(area.pictures, -0.3)]
    area.rules += [box for box in whole if box.height < em / 4 and box.width > em]
    area.pictures = []
    for box in (box for box in whole if box not in area.rules):
        runs = runs_of(area.marks.within(box), em)
        # A figure may have its labels typed on it.
        is_behind = (
            (runs or box.width > 8 * em) if box.height < 3.4 * em else any(len(run) > 8 for run in runs)
        )
        is_behind = is_behind and min(box.width, box.height) > 2
        area.pictures += _added_by(page, area, box) if is_behind else [box]


def _added_by(page: Any, area: Area, picture: Box) -> list[Box]:
    em, ink = area.em, Ink(page, picture, min(2, 2000 / max(picture.width, picture.height)))
    for mark in area.marks.within(picture.grown(em)):
        ink.erase(mark.box.grown(0.7))
    pieces = [piece for piece in ink.pieces(0.45 * em) if max(piece.width, piece.height) > 1.2]
    # A formula's own gaps are narrower than those between options, and hold no text.
    joined: list[Box] = []
    for piece in pieces:
        is_near = (
            joined
            and joined[-1].shared_height(piece) > -em / 4
            and joined[-1].shared_width(piece) > -0.9 * em
        )
        if is_near and not area.marks.within(joined[-1].union(piece)):
            joined[-1] = joined[-1].union(piece)
        else:
            joined.append(piece)
    return joined
