"""Which parts of a page are figures: placed pictures, and clusters of lines that hold little text."""

from services.documents.pdf.boxes import Box
from services.documents.pdf.marks import Marks

_MOST_LABEL_CHARACTERS = 45


def find_figures(marks: Marks) -> list[Box]:
    em, sheet = marks.em, marks.sheet
    drawn = [box for box in _clusters(marks.paths, em / 4) if min(box.width, box.height) > 2.5 * em]
    placed = [box for box in _clusters(marks.images, 0.2) if min(box.width, box.height) > em / 2]
    # Anything with more text on it is a table, a frame, a watermark or the scan behind recognised text.
    found = [_with_labels(box, marks) for box in drawn if _holds_little_text(box, marks)]
    found += [box for box in placed if _holds_little_text(box, marks)]
    return [
        Box(max(0, box.left), max(0, box.top), min(sheet.right, box.right), min(sheet.bottom, box.bottom))
        for box in _clusters(found, -1)
        if box.width * box.height < 0.6 * sheet.width * sheet.height
    ]


def _holds_little_text(box: Box, marks: Marks) -> bool:
    return sum(glyph.within(box) for glyph in marks.glyphs) <= _MOST_LABEL_CHARACTERS


def _clusters(boxes: list[Box], gap: float) -> list[Box]:
    clusters: list[Box] = []
    for box in boxes:
        while near := [cluster for cluster in clusters if cluster.grown(gap).meets(box)]:
            box = box.union(*near)
            clusters = [cluster for cluster in clusters if cluster not in near]
        clusters.append(box)
    return clusters


def _with_labels(box: Box, marks: Marks) -> Box:
    """The letters at a figure's corners lie just outside its lines. A line of prose runs on past them."""
    em = marks.em
    close, around = box.grown(em), box.grown(3 * em)
    near = [glyph for glyph in marks.glyphs if glyph.within(around)]
    prose = {round(glyph.baseline) for glyph in near if not glyph.within(box.grown(1.8 * em))}
    labels = [glyph.box for glyph in near if glyph.within(close) and round(glyph.baseline) not in prose]
    return box.union(*labels).grown(1)
