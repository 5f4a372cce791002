"""Where a page divides into columns."""

import re
from itertools import groupby

from services.documents.pdf.boxes import Box, Piece

_NARROWEST_COLUMN = 0.2
_LATER_OPTION = re.compile(r"[(（]?[B-D][.．、)）]")


def find_gutters(pieces: list[Piece], sheet: Box, em: float) -> list[float]:
    """Strips that hardly any text crosses, with a column's width of text on either side; from the left."""
    step = max(1, sheet.width / 1000)
    cover = [0] * (int(sheet.width / step) + 1)
    for piece in pieces:
        for at in range(max(0, int(piece.box.left / step)), min(len(cover), int(piece.box.right / step))):
            cover[at] += 1
    inked = [at * step for at, count in enumerate(cover) if count]
    gutters: list[float] = []
    least = _NARROWEST_COLUMN * sheet.width
    for crossing in sorted({0, min(3, max(cover) // 8)}):
        for clear, group in groupby(range(len(cover)), key=lambda at: cover[at] <= crossing):
            strip = [at * step for at in group]
            middle = strip[-1] - em / 4
            if not clear or strip[-1] - strip[0] < 0.6 * em or not inked:
                continue
            apart = all(abs(middle - other) > least for other in (inked[0], inked[-1], *gutters))
            crossed = min(cover[round(at / step)] for at in strip)
            if apart and inked[0] < middle < inked[-1] and _starts_prose(pieces, middle, em, 3 * crossed):
                gutters.append(middle)
    return sorted(gutters)


def _starts_prose(pieces: list[Piece], gutter: float, em: float, least: int) -> bool:
    """Options set in a grid leave strips too, but what follows those is option after option."""
    after = [piece.text for piece in pieces if -em / 2 < piece.box.left - gutter < 2.5 * em]
    options = sum(bool(_LATER_OPTION.match(text)) for text in after)
    return sum(len(text) > 3 for text in after) > least and options < max(1, len(after) * 0.6)
