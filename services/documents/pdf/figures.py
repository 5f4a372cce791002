"""Which parts of a page are figures: placed pictures, and clusters of strokes that hold little text."""

from collections.abc import Iterator
from typing import Any

from services.documents.pdf.boxes import Box, bounds, clusters
from services.documents.pdf.lines import runs_of
from services.documents.pdf.marks import Area, Mark, Shape, box_of

_MOST_LABEL_CHARACTERS = 45
_MOST_CHART_CHARACTERS = 200
_TALLEST_FORMULA = 3.4  # in ems; a taller picture is a figure unless it is long and low
_INK_SCALE, _INK_LIGHTNESS = 2, 190


def trim_pictures(page: Any, area: Area) -> None:
    """A picture that lies behind text is cut down to what it adds to that text.

    Some converters put the formulas or rare signs of a whole line into one transparent picture.
    """
    pictures = [whole.inside(area.box) for whole, _ in clusters(area.pictures, -0.3)]
    area.pictures = []
    for box in pictures:
        if box.height < area.em / 4 and box.width > area.em:
            area.rules.append(box)
        elif min(box.width, box.height) > 2 and (
            box.height < area.em * _TALLEST_FORMULA or area.marks.within(box)
        ):
            area.pictures += _ink_in(page, area, box) if _is_behind(area, box) else [box]
        else:
            area.pictures.append(box)


def _is_behind(area: Area, box: Box) -> bool:
    drawn = [*area.rules, *(mark.box for mark in area.marks.within(box))]
    return any(box.holds(other) for other in drawn)


def _ink_in(page: Any, area: Area, box: Box) -> list[Box]:
    from PIL import ImageDraw

    crop = (box.left, area.box.bottom - box.bottom, area.box.right - box.right, box.top)
    shown = page.render(scale=_INK_SCALE, crop=crop, grayscale=True).to_pil()
    ink = shown.point([255 * (lightness < _INK_LIGHTNESS) for lightness in range(256)])
    pen = ImageDraw.Draw(ink)
    known = [mark.box for mark in area.marks.within(box.grown(area.em))]
    for other in (
        *known,
        *area.rules,
        *area.uprights,
        *(s.box for s in area.shapes if s.box.height < 3 * area.em),
    ):
        if other.meets(box):
            left, top, right, bottom = other.grown(0.7)
            corners = (left - box.left, top - box.top, right - box.left, bottom - box.top)
            pen.rectangle([at * _INK_SCALE for at in corners], 0)
    found = []
    gap = round(0.45 * area.em * _INK_SCALE)
    for top, bottom in _stretches(ink.getprojection()[1], gap):
        band = ink.crop((0, top, ink.width, bottom))
        for left, right in _stretches(band.getprojection()[0], gap):
            _, above, _, below = band.crop((left, 0, right, band.height)).getbbox()
            corners = (left, top + above, right, top + below)
            found.append(Box(*(at / _INK_SCALE + box[i % 2] for i, at in enumerate(corners))))
    return [piece for piece in found if max(piece.width, piece.height) > 1.2]


def _stretches(inked: list[int], gap: int) -> Iterator[tuple[int, int]]:
    start = end = -gap - 1
    for at in (at for at, has_ink in enumerate(inked) if has_ink):
        if at - end > gap:
            if start >= 0:
                yield start, end
            start = at
        end = at + 1
    if start >= 0:
        yield start, end


def take_figures(area: Area) -> list[Box]:
    """Takes each figure out of the area, with its labels."""
    em = area.em
    # A frame, a watermark or a background.
    area.shapes = [shape for shape in area.shapes if not _lies_behind_prose(area, shape.box)]
    area.pictures = [picture for picture in area.pictures if not _lies_behind_prose(area, picture)]
    area.shapes, waves = _without_waves(area.shapes, em)
    area.rules += waves
    found = [box for box, _ in clusters(area.pictures, 0.2) if not _is_like_formula(box, em)]
    strokes = [*area.rules, *area.uprights, *(shape.box for shape in area.shapes)]
    rules, uprights = set(area.rules), set(area.uprights)
    for box, members in clusters(strokes, em / 4):
        across, down = [m for m in members if m in rules], [m for m in members if m in uprights]
        has_shapes = len(across) + len(down) < len(members)
        is_drawing = has_shapes or any(rule.grown(0.3).meets(upright) for rule in across for upright in down)
        is_large = min(box.width, box.height) > 2.5 * em or (box.width > 6 * em and len(members) > 3)
        most = _MOST_CHART_CHARACTERS if has_shapes else _MOST_LABEL_CHARACTERS
        if is_drawing and is_large and len(area.marks.within(box)) <= most:
            found.append(_with_labels(area, box))
    figures = [box for box, _ in clusters(found, -1)]
    return [bounds([box, *_extents(area.take(box))]) for box in figures]


def _extents(area: Area) -> list[Box]:
    return [*(mark.box for mark in area.marks), *(shape.box for shape in area.shapes), *area.pictures]


def _is_like_formula(box: Box, em: float) -> bool:
    return box.height < _TALLEST_FORMULA * em or (box.height < 5 * em and box.width > 3.5 * box.height)


def _lies_behind_prose(area: Area, box: Box) -> bool:
    return box.width > 4 * area.em and len(area.marks.within(box)) > _MOST_LABEL_CHARACTERS


def _without_waves(shapes: list[Shape], em: float) -> tuple[list[Shape], list[Box]]:
    """A wavy underline is a rule like any other."""
    waves = [
        s for s in shapes if s.box.height < em / 3 and s.box.width > 1.5 * em and not 0 < len(s.edges) < 8
    ]
    return [s for s in shapes if s not in waves], [
        wave.box.grown(0, 0.25 - wave.box.height / 2) for wave in waves
    ]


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
