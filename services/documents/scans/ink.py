"""The marks of a page, told apart by their shapes alone: tables, rules, drawings and small marks."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from services.documents.pdf.boxes import Box
from services.documents.scans.pixels import Pixels, grey_of

# Of 255. A speck must be dark to count, and a long rule may be faint.
_DARK, _INK, _FAINT = 160, 205, 240


@dataclass
class Ink:
    tables: list[list[Box]] = field(default_factory=list)  # the cells of each
    rules: list[Box] = field(default_factory=list)
    drawings: list[Box] = field(default_factory=list)
    marks: list[Box] = field(default_factory=list)


def find_ink(page: Pixels, em: float, prose: list[Box], questions: list[Box]) -> Ink:
    """Tables are no drawings, nor is a frame around `prose`, nor anything ruled around `questions`."""
    grey = grey_of(page)
    mask, ink = (grey < _INK).astype(np.uint8), Ink()
    labels, boxes = _components(mask)
    sheet = Box(0, 0, *grey.shape[::-1])
    for label, box in enumerate(boxes, 1):
        if box.height < 1.6 * em or max(box.width, box.height) < 2.1 * em:
            continue
        own = (labels[_slices(box)] == label).astype(np.uint8)
        lines = _lines(own, (round(1.2 * em), 1)) | _lines(own, (1, round(1.2 * em)))
        is_ruled = (own & lines).sum() > 0.6 * own.sum()
        cells = _cells(lines, box, em) if is_ruled else []
        is_rim = (
            box.grown(2).inside(sheet) != box.grown(2)
            and max(box.width / sheet.width, box.height / sheet.height) > 0.3
        )
        is_divider = box.height > 12 * em and box.width < em
        if len(cells) > 1 or (is_ruled and any(map(box.holds, prose if cells else questions))):
            ink.tables += [cells] * (len(cells) > 1)
            mask[_slices(box)] &= 1 - lines
        else:
            ink.drawings += [box] * (not is_rim and not is_divider)
            mask[_slices(box)] &= 1 - own
    faint = (grey < _FAINT) & ~cv2.dilate((grey < _INK).astype(np.uint8), np.ones((7, 7), np.uint8)).astype(
        bool
    )
    level = _lines(mask, (round(1.5 * em), 1)) | _lines(faint.astype(np.uint8), (round(2.5 * em), 1))
    ink.rules = [
        box for box in _components(level & (mask | faint))[1] if box.width > 1.4 * em and box.height < em / 2
    ]
    for rule in ink.rules:
        mask[_slices(rule)] &= 1 - level[_slices(rule)]
    specks = (em / 9) ** 2
    ink.marks = [
        box
        for box in _components(mask)[1]
        if box.width * box.height > specks
        and (max(box.width, box.height) > em / 2 or grey[_slices(box)].min() < _DARK)
    ]
    return ink


def _slices(box: Box) -> tuple[slice, slice]:
    return slice(int(box.top), int(box.bottom)), slice(int(box.left), int(box.right))


def _components(mask: Pixels, connectivity: int = 8) -> tuple[Pixels, list[Box]]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=connectivity)
    return labels, [Box(x, y, x + width, y + height) for x, y, width, height, _ in stats[1:].tolist()]


def _lines(mask: Pixels, length: tuple[int, int]) -> Pixels:
    """The runs of ink of at least this width and height, thickened, since none is quite level."""
    across = np.ones((3, 1) if length[1] == 1 else (1, 3), np.uint8)
    kernel = np.ones([side | 1 for side in length[::-1]], np.uint8)
    return cv2.morphologyEx(cv2.dilate(mask, across), cv2.MORPH_OPEN, kernel, borderValue=(0,))


def _cells(lines: Pixels, box: Box, em: float) -> list[Box]:
    """None, unless the lines part the whole box into rectangles. A table may lack its outer lines."""
    thick = cv2.dilate(lines, np.ones((5, 5), np.uint8))
    if (
        sum(
            np.count_nonzero(np.diff(thick.mean(axis=way) > 0.85, prepend=False, append=False))
            for way in (0, 1)
        )
        < 8
    ):
        return []  # fewer than four lines run from side to side
    labels, holes = _components(1 - cv2.dilate(lines, np.ones((3, 3), np.uint8)), connectivity=4)
    areas = np.bincount(labels.ravel())[1:]
    cells = [
        Box(box.left + hole.left, box.top + hole.top, box.left + hole.right, box.top + hole.bottom)
        for hole, area in zip(holes, areas, strict=True)
        if min(hole.width, hole.height) > 0.6 * em and area > 0.85 * hole.width * hole.height
    ]
    covered = sum((cell.width + 8) * (cell.height + 8) for cell in cells)
    return cells if covered > 0.93 * box.width * box.height else []
