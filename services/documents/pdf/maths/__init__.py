"""Formulas, rebuilt from where their glyphs and strokes stand.

Inner structures come first. Each takes its parts out of the area and puts one mark back. Whatever no
structure explains becomes ink, and a formula that holds ink is kept as a picture.
"""

from services.documents.pdf.marks import Area, centred
from services.documents.pdf.maths.accents import read_accents
from services.documents.pdf.maths.bars import picture_bars, read_bars, read_long_equals
from services.documents.pdf.maths.drawn import read_drawn_signs
from services.documents.pdf.maths.fences import join_tall_signs, read_fences
from services.documents.pdf.maths.limits import read_limits


def read_maths(area: Area) -> None:
    """Afterwards the area holds nothing but marks."""
    read_drawn_signs(area)
    join_tall_signs(area)
    read_accents(area)
    read_long_equals(area)
    read_bars(area)
    read_limits(area)
    picture_bars(area)
    for box in area.drawn():
        if max(box.width, box.height) > 1:
            area.marks.add(centred("", box, area.em, "ink"))
    read_fences(area)
