"""Reading one scanned page: the slow job. All its ink ends in text, a blank, a table or a figure."""

import math
import re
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
from services.documents.scans.pixels import Pixels
from services.documents.scans.straightening import LONGEST_SIDE, straightened
from services.documents.scans.stretches import OPENER, Stretch, parted, pitch_of

_POINTS = 72 / DPI
_SIDE_MARGIN = 0.11  # of the width
_MOST_READ_AGAIN = 60
_MOST_LOOSE = 1500  # more is the grain of a picture, or dirt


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
    prose = [stretch for line in read if (stretch := Stretch(line, em)).is_prose]
    ink = find_ink(page, em, [s.reach for s in prose], [s.reach for s in prose if s.is_question])
    walls = [cell.grown(4) for table in ink.tables for cell in table]
    stretches = [Stretch(part, em) for line in read for part in parted(line, walls, em)]
    loose = _explain([*ink.marks, *ink.drawings], stretches)
    tables = [cells for cells in ink.tables if _is_filled(cells, stretches)]
    drawings = [*set(ink.drawings).intersection(loose), *(bounds(t) for t in ink.tables if t not in tables)]
    # A narrow one is a formula's bracket, and a flat one a number line or an arrow.
    drawings = [box for box in drawings if box.width > 1.2 * em or box.height > 3.5 * em]
    drawings += [box for box in loose if box.width > 4 * em]
    loose = sorted(set(loose).difference(drawings), key=lambda mark: (-mark.width * mark.height, mark))
    loose = _read_again(page, sorted(loose[:_MOST_LOOSE]), stretches, em)
    opened = [stretch for stretch in stretches if stretch.words[-1] in "(（"]
    loose = [mark for mark in loose if not any(stretch.close(mark) for stretch in opened)]
    loose += _rule(ink.rules, stretches, em)
    _spread_prose(stretches, [cell for cells in tables for cell in cells], drawings, em)
    figures = take_figures(sorted(set(drawings)), loose, stretches, em)
    things = [Thing(figure.grown(3).inside(sheet), unsure=figure.height < 3 * em) for figure in figures]
    things += [Thing(box.grown(2).inside(sheet), unsure=True) for box in _settle(loose, stretches, em)]
    for stretch in stretches:
        size = stretch.size if abs(stretch.size / em - 1) > 0.15 else em
        things.append(Thing(stretch.box, stretch.text(), round(size * _POINTS, 1), stretch.is_doubted()))
    seen = Sighting(
        _in_points(sheet),
        round(em * _POINTS, 1),
        [replace(thing, box=_in_points(thing.box)) for thing in _in_body(things, sheet, em)],
        [list(map(_in_points, cells)) for cells in tables],
        [_letter_in_points(letter) for stretch in stretches for letter in stretch.letters],
    )
    _, jpeg = cv2.imencode(".jpg", page[:, :, ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])
    return ScannedPage(jpeg.tobytes(), seen)


def _letter_in_points(letter: Letter) -> Letter:
    middle, top, bottom = (round(at * _POINTS, 1) for at in (letter.middle, letter.top, letter.bottom))
    return Letter(letter.text, middle, top, bottom)


def _in_points(box: Box) -> Box:
    return Box(*(round(side * _POINTS, 1) for side in box))


def _explain(marks: list[Box], stretches: list[Stretch]) -> list[Box]:
    """Give each mark to the stretch that it is in. Returns the others."""
    reaches = np.array([stretch.reach for stretch in stretches]).reshape(-1, 4)
    loose: list[Box] = []
    for mark in marks:
        is_around = ((reaches[:, :2] <= (mark.x, mark.y)) & (reaches[:, 2:] >= (mark.x, mark.y))).all(axis=1)
        around = [stretches[at] for at in np.flatnonzero(is_around)]
        fitting = [
            s for s in around if mark.height < 1.15 * s.reach.height and mark.width < s.reach.width + s.em
        ]
        if fitting[1:]:
            fitting.sort(key=lambda stretch: _distance(stretch.nearest(mark.x), mark))
        (fitting[0].marks if fitting else loose).append(mark)
    return loose


def _distance(letter: Letter, mark: Box) -> float:
    return math.hypot(letter.middle - mark.x, letter.level - mark.y)


def _is_filled(cells: list[Box], stretches: list[Stretch]) -> bool:
    """Squared paper and the parts of a drawing are no table."""
    filled = sum(any(cell.holds(stretch.reach) for stretch in stretches) for cell in cells)
    has_prose = any(stretch.is_prose and bounds(cells).holds(stretch.reach) for stretch in stretches)
    return filled >= max(2, len(cells) / 3) and (len(cells) > 3 or has_prose)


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
    unfinished: list[Box] = []
    for stretch in sorted(stretches, key=lambda stretch: (stretch.level // em, stretch.reach.left)):
        box = stretch.box
        goes_on = any(
            abs(o.y - box.y) < em / 2 and abs(box.left - o.right) < em < o.width / 1.5 for o in known
        )
        ends = any(0 < box.y - o.y < 2.3 * em and -3 * em < box.left - o.left < em / 2 for o in unfinished)
        is_label = any(map(box.grown(em / 4).meets, drawings))
        stretch.is_prose |= any(cell.holds(box) for cell in cells) or ((goes_on or ends) and not is_label)
        known += [box] * stretch.is_prose
        unfinished += [box] * (
            stretch.is_prose and box.width > 20 * em and stretch.words[-1] not in "。.：:？?）)"
        )


def _runs(marks: list[Box], em: float) -> list[tuple[Box, list[Box]]]:
    """Marks that follow one another on a line, each run with its bounds."""
    widened = {mark.grown(0.4 * em, 0): mark for mark in marks}
    runs = ([widened[box] for box in boxes] for _, boxes in clusters(widened, em / 8))
    return [(bounds(run), run) for run in runs]


def _read_again(page: Pixels, loose: list[Box], stretches: list[Stretch], em: float) -> list[Box]:
    """OCR overlooks a lone letter, and a line with tall brackets. Returns the marks that are no text."""
    others = []
    for count, (whole, marks) in enumerate(sorted(_runs(loose, em), key=lambda c: -c[0].width)):
        is_line = 0.45 * em < whole.height < (2.2 if whole.width > 6 * em else 1.3) * em
        letters = ocr.read_box(page, whole.grown(em / 4)) if is_line and count < _MOST_READ_AGAIN else []
        if letters and median(letter.confidence for letter in letters) > 0.9:
            stretches.append(Stretch(letters, em, marks))
        else:
            others += [whole] if whole.height < 0.4 * em and whole.width > 6 * em else marks  # a dotted line
    return others


def _settle(loose: list[Box], stretches: list[Stretch], em: float) -> list[Box]:
    """What is left is a blank, or makes its neighbour doubtful. Returns what stands alone and is no speck."""
    alone, boxes = [], {stretch: stretch.box for stretch in stretches}
    for whole, marks in sorted(
        clusters(loose, em / 4), key=lambda cluster: cluster[0].height / cluster[0].width
    ):
        near = [stretch for stretch, box in boxes.items() if box.grown(1.5 * em, 0.6 * em).meets(whole)]
        beside = min(
            near, key=lambda s: abs(s.level - whole.y) - min(0, boxes[s].shared_width(whole)), default=None
        )
        is_speck = max(whole.width, whole.height) < 0.4 * em
        is_flat = whole.height < min(em, whole.width) / 2.5
        is_bar = beside and boxes[beside].shared_width(whole) > 0 and whole.width < 8 * em
        if is_flat and whole.width > 1.4 * em and not is_bar:
            blank = Stretch([Letter("_", whole.x, whole.bottom - em, whole.bottom)], em, rules=[whole])
            stretches.append(blank)
            boxes[blank] = blank.box
        elif beside and (not is_speck or boxes[beside].grown(em, 0.4 * em).meets(whole)):
            beside.take(marks)
        elif is_flat and whole.width > 0.7 * em:
            stretches.append(Stretch([Letter("一", whole.x, whole.y - em / 2, whole.y + em / 2, 0)], em))
        elif not is_speck:
            alone.append(whole)
    return alone


def _in_body(things: list[Thing], sheet: Box, em: float) -> list[Thing]:
    """Without the seal line, punched holes, the rule under a header, and the dirt at a scan's rim."""
    lines = [thing.box for thing in things if len(thing.text) > 15 and thing.text != BLANK]
    body = bounds(lines or [sheet]).grown(em)
    middle = sheet.grown(-_SIDE_MARGIN * sheet.width, -MARGIN * sheet.height)

    def is_kept(thing: Thing) -> bool:
        box = thing.box
        if box.shared_width(body) < 0 and box.shared_width(middle) < 0:
            is_figure = not thing.text and min(box.width, box.height) > 4 * em and box.grown(em).meets(body)
            return bool(OPENER.match(thing.text) or re.search("[()（）]", thing.text) or is_figure)
        is_outer = box.shared_height(middle) <= 0 and box.shared_height(body) <= em
        return not (is_outer and thing.text in ("", BLANK) and box.height <= 2 * em)

    return list(filter(is_kept, things))
