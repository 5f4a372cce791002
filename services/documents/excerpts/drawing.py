"""Drawing excerpts: to be looked at, or to be printed. Call these in a worker process."""

import io
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import median
from typing import Any

from PIL import Image

from services.documents.excerpts.hiding import NotFound, Patch, hide, paint
from services.documents.excerpts.model import Excerpt, Paragraph, Spot
from services.documents.excerpts.sheets import Sheets
from services.documents.pdf.boxes import OUR_TEXT_SIZE, Box, scale_for
from services.documents.pdf.ink import ink_of, stretches
from services.documents.scans.model import DPI, Letter

_SCREEN_DPI, _PRINT_DPI = 160, 300
_MOST_COLUMNS = 12  # a longer excerpt is a wrong split
# The rest are in points.
_MARGIN = 1.5
_WIDEST_GAP = 12
_STRIP_HEIGHT = 70


@dataclass(frozen=True)
class Strip:
    """A page can break between two strips. Its size is in points, at which its text is as large as ours."""

    png: bytes
    size: tuple[float, float]


def to_view(
    wanted: Sequence[Sequence[Excerpt]], files: Mapping[str, bytes], read: Mapping[str, list[Letter]]
) -> list[bytes]:
    """A PNG for each list of excerpts, with all that the page shows there."""
    with Sheets(files, read) as sheets:
        drawn = (
            [part for each in some for part in _parts(each, sheets, _SCREEN_DPI / 72)] for some in wanted
        )
        return [_png(_stacked(parts, 6)) for parts in drawn]


def to_print(
    wanted: Sequence[Excerpt], files: Mapping[str, bytes], read: Mapping[str, list[Letter]]
) -> list[list[Strip]]:
    """Of each excerpt nothing but its own lines, less what is withheld. No strips, if that fails."""
    with Sheets(files, read) as sheets:
        return [_strips(excerpt, sheets) for excerpt in wanted]


def _strips(excerpt: Excerpt, sheets: Sheets) -> list[Strip]:
    is_scanned = any(spot.page == 0 for paragraph in excerpt.paragraphs for spot in paragraph.spots)
    scale = (DPI if is_scanned else _PRINT_DPI) / 72
    if not excerpt.is_whole or len(_columns(excerpt)) > _MOST_COLUMNS:
        return []
    try:
        parts = _parts(excerpt, sheets, scale, for_print=True)
    except NotFound:
        return []
    inked = [part.crop(box) for part in parts if (box := ink_of(part).getbbox())]
    if not inked:
        return []
    whole = _stacked(inked, round(_WIDEST_GAP / 2 * scale))
    lines, edges = stretches(ink_of(whole).getprojection()[1]), list[list[int]]()
    for top, bottom in lines:
        gap = top - edges[-1][1] if edges else 0
        if edges and (
            gap < 4 * scale or (gap < _WIDEST_GAP * scale and top - edges[-1][0] < _STRIP_HEIGHT * scale)
        ):
            edges[-1][1] = bottom
        else:
            edges.append([top, bottom])
    return [_strip(whole.crop((0, top, whole.width, bottom)), scale) for top, bottom in edges]


def _strip(picture: Image.Image, scale: float) -> Strip:
    """Rich text states a size in whole points, so the picture is padded to those."""
    width, height = (math.ceil(side / scale + 1) for side in picture.size)
    padded = Image.new("RGB", (round(width * scale), round(height * scale)), "white")
    padded.paste(picture, (0, (padded.height - picture.height) // 2))
    return Strip(_png(padded, transparency=(255, 255, 255)), (width, height))


def _columns(excerpt: Excerpt) -> list[list[tuple[Paragraph, Spot]]]:
    """The spots, in runs that stand together on a page."""
    columns: list[list[tuple[Paragraph, Spot]]] = []
    for paragraph, spot in ((each, spot) for each in excerpt.paragraphs for spot in each.spots):
        if columns and _goes_on(_frame(columns[-1]), spot):
            columns[-1].append((paragraph, spot))
        else:
            columns.append([(paragraph, spot)])
    return columns


def _frame(column: list[tuple[Paragraph, Spot]]) -> Spot:
    first = column[0][1]
    return first._replace(box=first.box.union(*(spot.box for _, spot in column)))


def _goes_on(frame: Spot, spot: Spot) -> bool:
    """It stands just below, or beside. The head of the next column stands beside too, but is only a line."""
    above, box = frame.box, spot.box
    if (
        spot.page is None
        or spot[:2] != frame[:2]
        or not above.top < box.bottom < above.bottom + box.height + 40
    ):
        return False
    return box.left < above.right or box.bottom > above.bottom - 30 or box.width < 0.7 * above.width


def _parts(excerpt: Excerpt, sheets: Sheets, scale: float, *, for_print: bool = False) -> list[Image.Image]:
    """A picture of each column, scaled so that the text of all has one size."""
    parts, patches, ems = [], defaultdict[Paragraph, list[Patch]](list), {}
    for column in _columns(excerpt)[:_MOST_COLUMNS]:
        size = median([paragraph.size for paragraph, _ in column if paragraph.size] or [OUR_TEXT_SIZE])
        own = scale * scale_for(size)
        frame = _frame(column)
        picture, shown = sheets.cut(
            frame._replace(box=frame.box.grown(_MARGIN * (frame.page is not None))), own
        )
        if for_print:
            intruders = [_moved(spot.box, shown, own) for spot in excerpt.intruders if spot[:2] == frame[:2]]
            picture = _only(picture, [_moved(s.box.grown(_MARGIN), shown, own) for _, s in column], intruders)
        parts.append(picture)
        for paragraph, spot in (placed for placed in column if placed[0].words):
            letters = [_moved_letter(letter, shown, own) for letter in sheets.letters(spot)]
            patches[paragraph].append(Patch(picture, _moved(spot.box.grown(_MARGIN), shown, own), letters))
            ems[paragraph] = (paragraph.size or size) * own
    for paragraph, placed in patches.items():
        with suppress(*() if for_print else (NotFound,)):
            hide(placed, paragraph.words, paragraph.foreign + paragraph.withheld * for_print, ems[paragraph])
    return parts


def _only(picture: Image.Image, own: list[Box], intruders: list[Box]) -> Image.Image:
    """Where two boxes overlap, as those of a figure and the text around it do, the smaller has the ink."""
    kept = Image.new("L", picture.size, "black")
    for box in sorted([*own, *intruders], key=lambda box: -box.width * box.height):
        paint(kept, box, "white" if box in own else "black")
    return Image.composite(picture, Image.new("RGB", picture.size, "white"), kept)


def _moved(box: Box, shown: Box, scale: float) -> Box:
    return Box(*((side - start) * scale for side, start in zip(box, shown[:2] * 2, strict=True)))


def _moved_letter(letter: Letter, shown: Box, scale: float) -> Letter:
    middle, top, _, bottom = _moved(
        Box(letter.middle, letter.top, letter.middle, letter.bottom), shown, scale
    )
    return Letter(letter.text, middle, top, bottom)


def _stacked(parts: list[Image.Image], gap: int) -> Image.Image:
    size = max(part.width for part in parts), sum(part.height + gap for part in parts) - gap
    whole, top = Image.new("RGB", size, "white"), 0
    for part in parts:
        whole.paste(part, (0, top))
        top += part.height + gap
    return whole


def _png(picture: Image.Image, **options: Any) -> bytes:
    """Nearly white becomes white, so that a scan's grain neither prints nor takes up room."""
    cleaned = picture.point([255 if level > 235 else level // 16 * 16 for level in range(256)] * 3)
    cleaned.save(file := io.BytesIO(), "PNG", compress_level=4, **options)
    return file.getvalue()
