"""Ruled tables."""

from dataclasses import dataclass
from itertools import pairwise, product

from services.documents.pdf.boxes import Box, bounds, levels
from services.documents.pdf.marks import Area

_SLACK = 2.5
_MOST_CELLS = 5000


@dataclass
class GridCell:
    area: Area
    column: int
    columns: int
    rows: int


@dataclass
class Grid:
    box: Box
    rows: list[list[GridCell]]


def joined(rules: list[Box], *, upright: bool = False) -> list[Box]:
    """Word draws a long rule in pieces, one for each cell or style."""
    turn = (lambda box: Box(box.top, box.left, box.bottom, box.right)) if upright else (lambda box: box)
    whole: list[Box] = []
    levels: dict[int, int] = {}
    for rule in sorted(map(turn, rules)):
        near = (levels.get(round(rule.y) + by) for by in (0, -1, 1))
        along = (at for at in near if at is not None and abs(whole[at].y - rule.y) < 0.6)
        at = next((at for at in along if rule.left - whole[at].right < (1.6 if upright else 0.6)), None)
        if at is None:
            levels[round(rule.y)] = len(whole)
            whole.append(rule)
        else:
            whole[at] = whole[at].union(rule)
    return list(map(turn, whole))


def take_grids(area: Area) -> list[Grid]:
    """Takes each table out of the area, with all that it holds. A frame around text is only taken away."""
    em, grids = area.em, []
    uprights = [box for box in area.uprights if box.height > 0.9 * em]
    rules = [rule for rule in area.rules if rule.width > 0.9 * em]
    for box, across, down in sorted(
        _frames(rules, uprights), key=lambda frame: -frame[0].width * frame[0].height
    ):
        if across[0] not in area.rules or not (area.marks.within(box) or any(map(box.holds, area.pictures))):
            continue
        xs = levels([box.left, box.right, *(upright.x for upright in down)], em / 3)
        ys = levels([rule.y for rule in across], em / 3)
        cells = _cells(xs, ys, across, down) if 0 < (len(xs) - 1) * (len(ys) - 1) < _MOST_CELLS else None
        if not cells or box.height - (ys[-1] - ys[0]) > em:
            continue
        filled = sum(bool(area.marks.within(cell)) or any(map(cell.holds, area.pictures)) for cell in cells)
        is_crossed = any(
            box.holds(s.box) and s.box.width > 3 * em and not _is_in_one(s.box, cells) for s in area.shapes
        )
        if is_crossed or filled < len(cells) / 5 or (len(cells) == 1 and len(area.marks.within(box)) < 12):
            continue
        area.rules = [r for r in area.rules if r not in across and not _is_border(r, box, xs, ys)]
        area.uprights = [u for u in area.uprights if u not in down and not _is_border(u, box, xs, ys)]
        if len(cells) > 1:
            rows: list[list[GridCell]] = [[] for _ in ys[1:]]
            for cell in cells:
                column, row = xs.index(cell.left), ys.index(cell.top)
                spans = xs.index(cell.right) - column, ys.index(cell.bottom) - row
                rows[row].append(GridCell(area.take(cell), column, *spans))
            grids.append(Grid(box, rows))
    return grids


def _frames(rules: list[Box], uprights: list[Box]) -> list[tuple[Box, list[Box], list[Box]]]:
    """The rules and uprights that touch one another."""
    groups: list[tuple[set[Box], list[Box]]] = []
    for upright in uprights:
        reach = upright.grown(_SLACK / 2)
        across, down = {rule for rule in rules if reach.meets(rule)}, [upright]
        for group in [group for group in groups if group[0] & across]:
            groups.remove(group)
            across, down = across | group[0], down + group[1]
        if len(across) > 1:
            groups.append((across, down))
    return [(bounds([*across, *down]), sorted(across), down) for across, down in groups]


def _cells(xs: list[float], ys: list[float], across: list[Box], down: list[Box]) -> list[Box] | None:
    """In reading order; None unless every cell is a rectangle."""

    def is_drawn(lines: list[Box], x: float, y: float) -> bool:
        return any(a - _SLACK < x < c + _SLACK and b - _SLACK < y < d + _SLACK for a, b, c, d in lines)

    by_x = {x: [line for line in down if abs(line.x - x) < 2 * _SLACK] for x in xs}
    by_y = {y: [line for line in across if abs(line.y - y) < 2 * _SLACK] for y in ys}
    owner: dict[tuple[float, float], int] = {}
    cells: list[list[Box]] = []
    for (top, bottom), (left, right) in product(pairwise(ys), pairwise(xs)):
        square = Box(left, top, right, bottom)
        if top != ys[0] and not is_drawn(by_y[top], square.x, top):
            at = owner[right, top]
        elif left != xs[0] and not is_drawn(by_x[left], left, square.y):
            at = owner[left, bottom]
        else:
            at = len(cells)
            cells.append([])
        owner[right, bottom] = at
        cells[at].append(square)
    whole = [bounds(cell) for cell in cells]
    is_regular = all(
        abs(sum(s.width * s.height for s in c) - w.width * w.height) < 1
        for c, w in zip(cells, whole, strict=True)
    )
    return whole if is_regular else None


def _is_in_one(box: Box, cells: list[Box]) -> bool:
    return any(cell.grown(_SLACK).union(box) == cell.grown(_SLACK) for cell in cells)


def _is_border(line: Box, table: Box, xs: list[float], ys: list[float]) -> bool:
    """The small pieces where borders meet, and the second line of a double one."""
    is_along = min(abs(line.y - y) for y in ys) < _SLACK / 2 or min(abs(line.x - x) for x in xs) < _SLACK / 2
    return is_along and table.grown(_SLACK).holds(line) and max(line.width, line.height) < 2 * _SLACK
