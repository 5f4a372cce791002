"""Which parts of a page are figures: placed pictures, and clusters of strokes that hold little text."""

from services.documents.pdf.boxes import Box, bounds, clusters
from services.documents.pdf.lines import runs_of
from services.documents.pdf.marks import Area, Mark, Shape, box_of

_MOST_LABEL_CHARACTERS = 45
_MOST_CHART_CHARACTERS = 200
_TALLEST_FORMULA = 3.4  # in ems; a taller picture is a figure unless it is long and low


def take_figures(area: Area) -> list[Box]:
    """Takes each figure out of the area, with its labels."""
    em = area.em
    # A frame or a background leaves its text alone. A picture of modest size is kept as well.
    behind = {box for box in (*area.pictures, *(s.box for s in area.shapes)) if _lies_behind_prose(area, box)}
    kept = [box for box in area.pictures if box in behind and box.height < area.box.height / 2]
    area.discard(behind)
    area.shapes, waves = _without_waves(area.shapes, em)
    area.rules += waves
    found = [box for box, _ in clusters(area.pictures, 0.2) if not _is_like_formula(box, em)]
    strokes = [box for box in area.drawn() if box not in area.pictures]
    rules, uprights = set(area.rules), set(area.uprights)
    for box, members in clusters(strokes, em / 4):
        across, down = [m for m in members if m in rules], [m for m in members if m in uprights]
        has_shapes = len(across) + len(down) < len(members)
        is_drawing = has_shapes or any(rule.grown(0.3).meets(upright) for rule in across for upright in down)
        is_large = min(box.width, box.height) > 2.5 * em or (box.width > 6 * em and len(members) > 3)
        most = _MOST_CHART_CHARACTERS if has_shapes else _MOST_LABEL_CHARACTERS
        if is_drawing and is_large and len(area.marks.within(box)) <= most:
            found.append(_with_labels(area, box))
    figures = [bounds([box, *_extents(area.take(box))]) for box, _ in clusters(found, -1)]
    _settle_long_lines(area)
    # What is left and higher than any formula would swallow the lines beside it.
    tall = [box for box in area.drawn() if box.height > 8 * em]
    area.discard(set(tall))
    return figures + kept + tall


def _settle_long_lines(area: Area) -> None:
    """A long upright, solid or dotted, only parts the page. A dotted rule is a rule."""
    em = area.em
    thin = [box for box in area.drawn() if box.width < em / 3]
    for line, _ in clusters((box.grown(0, em / 3) for box in thin), 0):
        if line.width < em / 2 and line.height > 8 * em:
            area.discard({box for box in thin if line.holds(box)})
    dashes = [box for box in area.drawn() if box.height < em / 3 and box.width < 0.6 * em]
    for line, members in clusters((box.grown(em / 5, 0) for box in dashes), 0):
        if line.height < em / 3 and len(members) > 4:
            area.discard({box for box in dashes if line.holds(box)})
            area.rules.append(line.grown(-em / 5, 0.25 - line.height / 2))


def _extents(area: Area) -> list[Box]:
    return [*(mark.box for mark in area.marks), *(shape.box for shape in area.shapes), *area.pictures]


def _is_like_formula(box: Box, em: float) -> bool:
    return box.height < _TALLEST_FORMULA * em or (box.height < 5 * em and box.width > 3.5 * box.height)


def _lies_behind_prose(area: Area, box: Box) -> bool:
    return box.width > 4 * area.em and len(area.marks.within(box)) > _MOST_LABEL_CHARACTERS


def _without_waves(shapes: list[Shape], em: float) -> tuple[list[Shape], list[Box]]:
    """A wavy underline is a rule like any other."""
    waves = [
        s for s in shapes if s.box.height < 0.45 * em and s.box.width > 1.5 * em and not 0 < len(s.edges) < 8
    ]
    rules = [wave.box.grown(0, 0.25 - wave.box.height / 2) for wave in waves]
    return [shape for shape in shapes if shape not in waves], rules


def _with_labels(area: Area, box: Box) -> Box:
    """The letters at a figure's corners lie just outside its lines. A line of prose runs on past them."""
    em = area.em
    for _ in range(2):
        near: list[Mark] = area.marks.within(box.grown(4 * em, 1.1 * em))
        words = [box_of(run) for run in runs_of(near, 0.6 * em) if not _is_option(run, box)]
        labels = [word for word in words if word.meets(box.grown(0.7 * em)) and _is_label(word, box, em)]
        box = box.union(*labels)
        em /= 2
    return box.grown(1)


def _is_option(run: list[Mark], figure: Box) -> bool:
    is_lettered = any(mark.is_one_of(".．、)）") for mark in run[:3]) and not run[0].is_one_of("0123456789-−")
    return is_lettered and not figure.holds(run[0].box)


def _is_label(word: Box, figure: Box, em: float) -> bool:
    return figure.holds(word) or (
        word.width < 4.5 * em and figure.grown(3.3 * em).union(word) == figure.grown(3.3 * em)
    )
