"""Reading one scanned page: the slow job. All its ink ends in text, a blank, a table or a figure."""

from collections.abc import Callable
from dataclasses import replace
from statistics import median

import cv2
import numpy as np

from services.documents.markup import BLANK
from services.documents.pdf.boxes import Box, bounds, clusters
from services.documents.pdf.furniture import MARGIN
from services.documents.scans import ocr
from services.documents.scans.figures import take_figures
from services.documents.scans.ink import find_ink
from services.documents.scans.model import DPI, Letter, ScannedPage, Sighting, Thing
from services.documents.scans.opening import page_of
from services.documents.scans.straightening import LONGEST_SIDE, Pixels, straightened
from services.documents.scans.stretches import OPENER, Stretch, parted, pitch_of

_POINTS = 72 / DPI
_SIDE_MARGIN = 0.11  # of the width
_MOST_READ_AGAIN = 60


def read_page(data: bytes, number: int) -> ScannedPage:
    return lay_out(*ocr.read_upright(straightened(np.asarray(page_of(data, number, LONGEST_SIDE)))))


def lay_out(page: Pixels, read: list[list[Letter]]) -> ScannedPage:
    sheet = Box(0, 0, page.shape[1], page.shape[0])
    heights = [letter.bottom - letter.top for line in read for letter in line]
    em = max(8, pitch_of(read, least=2) or 0.75 * median(heights or [40]))
    # What was read of upright text, such as the seal line's, is nonsense.
    read = [
        line for line in read if line[0].bottom - line[0].top < max(3 * em, line[-1].middle - line[0].middle)
    ]
    ink = find_ink(page, em, [s.reach for line in read if (s := Stretch(line, em)).is_prose])
    walls = [cell.grown(4) for table in ink.tables for cell in table]
    stretches = [Stretch(part, em) for line in read for part in parted(line, walls, em)]
    loose = _explain([*ink.marks, *ink.drawings], stretches)
    tables = [cells for cells in ink.tables if _is_filled(cells, stretches)]
    drawings = [*set(ink.drawings).intersection(loose), *(bounds(t) for t in ink.tables if t not in tables)]
    # A narrow one is a tall bracket, and a flat one a number line or an arrow.
    drawings = [box for box in drawings if box.width > 1.2 * em] + [b for b in loose if b.width > 4 * em]
    loose = [*set(loose).difference(drawings), *_rule(ink.rules, stretches, em)]
    _spread_prose(stretches, [cell for cells in tables for cell in cells], drawings, em)
    figures = take_figures(sorted(set(drawings)), loose, stretches, em)
    things = [Thing(figure.grown(3).inside(sheet), unsure=figure.height < 3 * em) for figure in figures]
    things += _leftovers(sorted(loose), stretches, em, lambda box: ocr.read_box(page, box))
    things += [
        Thing(s.box, s.text(), s.size if abs(s.size / em - 1) > 0.15 else em, s.is_doubted())
        for s in stretches
    ]
    seen = Sighting(
        _in_points(sheet),
        round(em * _POINTS, 1),
        [
            replace(t, box=_in_points(t.box), size=round(t.size * _POINTS, 1))
            for t in _in_body(things, sheet, em)
        ],
        [list(map(_in_points, cells)) for cells in tables],
        [Letter(c.text, *(round(at * _POINTS, 1) for at in c[1:4])) for s in stretches for c in s.letters],
    )
    return ScannedPage(
        cv2.imencode(".jpg", page[:, :, ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes(), seen
    )


def _in_points(box: Box) -> Box:
    return Box(*(round(side * _POINTS, 1) for side in box))


def _explain(marks: list[Box], stretches: list[Stretch]) -> list[Box]:
    """Give each mark to the stretch that it is in. Returns the others."""
    reaches = np.array([stretch.reach for stretch in stretches]).reshape(-1, 4)
    loose = []
    for mark in marks:
        is_around = (reaches[:, :2] <= (mark.x, mark.y)).all(axis=1) & (
            reaches[:, 2:] >= (mark.x, mark.y)
        ).all(axis=1)
        around = [stretches[at] for at in np.flatnonzero(is_around)]
        fitting = [
            s for s in around if mark.height < 1.15 * s.reach.height and mark.width < s.reach.width + s.em
        ]
        if fitting[1:]:
            fitting.sort(key=lambda stretch: abs(complex(*_offset(stretch.nearest(mark.x), mark))))
        (fitting[0].marks if fitting else loose).append(mark)
    return loose


def _offset(letter: Letter, mark: Box) -> tuple[float, float]:
    return letter.middle - mark.x, letter.level - mark.y


def _is_filled(cells: list[Box], stretches: list[Stretch]) -> bool:
    """Squared paper and the parts of a drawing are no table."""
    filled = sum(any(cell.holds(stretch.reach) for stretch in stretches) for cell in cells)
    return filled >= max(2, len(cells) / 3)


def _rule(rules: list[Box], stretches: list[Stretch], em: float) -> list[Box]:
    """Give each rule at the foot of a line to that line, and a dash to its text. Returns the others."""
    others = []
    for rule in rules:
        drops = {
            s: rule.y - s.nearest(rule.x).level for s in stretches if s.reach.shared_width(rule) > -1.5 * em
        }
        beside = [s for s, drop in drops.items() if 0.22 * em < drop < 0.95 * em]
        dashed = [
            s
            for s, drop in drops.items()
            if (abs(drop) <= 0.22 * em or rule.width < 1.1 * s.size) and s.reach.holds(rule)
        ]
        below = any(
            -0.9 * em < drop < -0.22 * em and s.reach.shared_width(rule) > em / 2 for s, drop in drops.items()
        )
        if dashed:
            dashed[0].marks.append(rule._replace(left=rule.x, right=rule.x))
        elif beside and not (below and rule.width < 8 * em and not any(s.is_prose for s in beside)):
            max(beside, key=lambda stretch: stretch.reach.shared_width(rule)).rules.append(rule)
        else:
            others.append(rule)
    return others


def _spread_prose(stretches: list[Stretch], cells: list[Box], drawings: list[Box], em: float) -> None:
    """No figure may take the text of a table, what goes on a line of prose, or a paragraph's short end."""
    known: list[Box] = []
    for stretch in sorted(stretches, key=lambda stretch: (stretch.level // em, stretch.reach.left)):
        box = stretch.box
        goes_on = (
            abs(o.y - box.y) < em / 2 and -em < box.left - o.right < em and o.width > 1.5 * em for o in known
        )
        ends = (
            0 < box.y - o.y < 2.3 * em and -3 * em < box.left - o.left < em / 2 and o.width > 20 * em
            for o in known
        )
        is_label = any(map(box.grown(em / 4).meets, drawings))
        stretch.is_prose |= any(cell.holds(box) for cell in cells)
        stretch.is_prose |= not is_label and (any(goes_on) or (len(stretch.words) > 1 and any(ends)))
        known += [box] * stretch.is_prose


def _leftovers(
    loose: list[Box], stretches: list[Stretch], em: float, read: Callable[[Box], list[Letter]]
) -> list[Thing]:
    """Ink that nothing has explained is a blank, text that OCR overlooked, or else a cause for doubt."""
    things, boxes = [], {stretch: stretch.box for stretch in stretches}
    for count, (whole, marks) in enumerate(clusters(loose, em / 2)):
        near = [stretch for stretch, box in boxes.items() if box.grown(1.5 * em, 0.6 * em).meets(whole)]
        beside = min(
            near, key=lambda s: abs(s.level - whole.y) - min(0, boxes[s].shared_width(whole)), default=None
        )
        is_speck, is_rule = (
            max(whole.width, whole.height) < 0.4 * em,
            whole.width > 1.4 * em > 3 * whole.height,
        )
        is_lettered = 0.45 * em < whole.height < 1.3 * em and count < _MOST_READ_AGAIN
        letters = read(whole.grown(em / 4)) if is_lettered else []
        if letters and min(letter.confidence for letter in letters) > 0.9:
            stretches.append(Stretch(letters, em, marks))
        elif is_rule and not (beside and boxes[beside].shared_width(whole) > 0 and whole.width < 8 * em):
            things.append(Thing(whole._replace(top=whole.bottom - em), BLANK, em))
        elif beside and (not is_speck or boxes[beside].grown(em, 0.4 * em).meets(whole)):
            beside.take(marks)
        elif not is_speck:
            things.append(Thing(whole.grown(2), unsure=True))
    return things


def _in_body(things: list[Thing], sheet: Box, em: float) -> list[Thing]:
    """Without the seal line, punched holes, the rule under a header, and the dirt at a scan's rim."""
    lines = [thing.box for thing in things if len(thing.text) > 15 and thing.text != BLANK]
    body = bounds(lines or [sheet]).grown(em)
    middle = sheet.grown(-_SIDE_MARGIN * sheet.width, -MARGIN * sheet.height)

    def is_kept(thing: Thing) -> bool:
        box = thing.box
        if box.shared_width(body) < 0 and box.shared_width(middle) < 0:
            return bool(OPENER.match(thing.text)) or (
                not thing.text and min(box.width, box.height) > 4 * em and box.shared_width(body) > -em
            )
        return (
            box.shared_height(middle) > 0
            or box.shared_height(body) > em
            or thing.text not in ("", BLANK)
            or box.height > 2 * em
        )

    return list(filter(is_kept, things))
