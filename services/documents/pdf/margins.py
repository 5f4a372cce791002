"""What a page's margins hold: headers, footers, and the sealed strip for the candidate's name."""

from collections import Counter
from collections.abc import Iterator

from services.documents.pdf.boxes import Box, bounds, clusters
from services.documents.pdf.furniture import MARGIN, running_matter
from services.documents.pdf.lines import piece_of, runs_of
from services.documents.pdf.marks import Area, Mark, box_of

_SIDE = 0.15  # of a page's width
_SEAL = "密封线弥装订"


def take_margins(areas: list[Area]) -> Iterator[tuple[int, list[Mark]]]:
    """Takes them out of each page, and gives their words with the page's number."""
    runs = [{piece_of(run): run for run in runs_of(_near_edge(area), 5 * area.em)} for area in areas]
    found = running_matter([(area.box, list(page)) for area, page in zip(areas, runs, strict=True)])
    places = Counter(_place(box) for area in areas for box in set(area.drawn()))
    repeated = {place for place, count in places.items() if count > max(1, len(areas) / 2)}
    for number, (area, page) in enumerate(zip(areas, runs, strict=True), 1):
        for run in (run for piece, run in page.items() if piece in found):
            area.marks.remove(run)
            yield number, run
        area.discard({box for box in area.drawn() if _is_running(box, area, _place(box) in repeated)})
        for strip in _sealed_strips(area):
            yield number, sorted(area.take(strip).marks, key=lambda mark: mark.box.top)


def _near_edge(area: Area) -> list[Mark]:
    sheet, depth = area.box, area.box.height * MARGIN + 3 * area.em
    head, foot = sheet._replace(bottom=depth), sheet._replace(top=max(depth + 0.01, sheet.bottom - depth))
    return area.marks.within(head) + area.marks.within(foot)


def _place(box: Box) -> tuple[int, ...]:
    return tuple(map(round, box))


def _is_running(box: Box, area: Area, is_repeated: bool) -> bool:
    """A logo or a rule."""
    sheet = area.box
    margin = sheet.height * MARGIN * (1.3 if is_repeated else 0.7)
    if box.bottom > margin and box.top < sheet.height - margin:
        return False
    is_rule = (
        box.width > sheet.width / 3
        and box.height < 3
        and not any(box.grown(1).meets(u) for u in area.uprights)
    )
    return (
        is_rule
        or (is_repeated and box.height > 3 and box.width > 3)
        or not area.marks.within(box.grown(3 * area.em))
    )


def _sealed_strips(area: Area) -> Iterator[Box]:
    """From the page's edge to a long line, or to the words on it, with no running text in between."""
    sheet, em = area.box, area.em
    for side in (sheet._replace(right=_SIDE * sheet.width), sheet._replace(left=(1 - _SIDE) * sheet.width)):
        thin = [box for box in area.drawn() if box.width < em / 2 and side.holds(box)]
        thin += [mark.box for mark in area.marks.within(side) if mark.is_one_of(_SEAL)]
        lines = [line for line, _ in clusters((box._replace(top=0, bottom=1) for box in thin), 0)]
        for line in sorted(lines, key=lambda line: abs(line.x - sheet.x)):
            strip = (
                side._replace(left=line.left - em / 2)
                if side.left
                else side._replace(right=line.right + em / 2)
            )
            is_long = (
                bounds(box for box in thin if line.left <= box.x <= line.right).height > sheet.height / 3
            )
            is_border = any(rule.width > 8 * em and rule.shared_width(line) > -1 for rule in area.rules)
            if is_long and not is_border and not _holds_prose(area, strip):
                yield strip
                break


def _holds_prose(area: Area, strip: Box) -> bool:
    runs = runs_of(area.marks.within(strip.grown(4 * area.em, 0)), area.em / 2)
    return any(len(run) > 3 and box_of(run).shared_width(strip) > area.em / 2 for run in runs)
