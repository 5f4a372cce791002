"""What stands just above or below something."""

from services.documents.pdf.boxes import Box, clusters
from services.documents.pdf.marks import Area, Mark, box_of

HEAT = "Δ∆△"


def is_condition(marks: list[Mark]) -> bool:
    """Of a chemical reaction."""
    return any(mark.is_chinese or mark.is_one_of(HEAT) for mark in marks)


def row_beside(area: Area, box: Box, *, upwards: bool, gap: float = 0.8) -> list[Mark]:
    """The nearest row of marks along the box, within `gap` ems of it and with no other rule between."""
    em, slack = area.em, 0.05 * area.em
    reach = Box(box.left - slack, box.y - 4 * em * upwards, box.right + slack, box.y + 4 * em * (not upwards))
    rules = [rule for rule in area.rules if rule != box and rule.meets(reach)]

    def distance(mark: Mark) -> float:
        return box.top - max(mark.box.bottom, mark.baseline) if upwards else mark.span.top - box.bottom

    def is_parted(mark: Mark) -> bool:
        low, high = sorted((mark.box.y, box.y))
        return any(low < rule.y < high and rule.left < mark.box.x < rule.right for rule in rules)

    near = [mark for mark in area.marks.within(reach) if distance(mark) > -0.3 * mark.size]
    # A root sign that is still without its bar belongs to some other row.
    near = [mark for mark in near if not is_parted(mark) and not (mark.is_one_of("√") and mark.face.maths)]
    if not near or distance(nearest := min(near, key=distance)) > gap * em:
        return []
    # The nearest may be a script. The row is that of the largest mark which it stands beside.
    beside = [mark for mark in near if mark.span.shared_height(nearest.span) > 0.1 * nearest.size]
    main = max(beside or [nearest], key=lambda mark: (round(mark.size), -distance(mark)))
    row = [mark for mark in near if mark.span.shared_height(main.span) > 0.45 * main.size or mark is main]
    while more := [m for m in near if m not in row and _is_script_in(m, row, main)]:
        row += more
    return row


def _is_script_in(mark: Mark, row: list[Mark], main: Mark) -> bool:
    return mark.is_smaller(main) and any(
        mark.span.shared_height(other.span) > 0.05 * mark.size
        and mark.box.shared_width(other.box) > -main.size / 2
        for other in row
    )


def is_apart(area: Area, row: list[Mark], over: Box) -> bool:
    """Whether a row ends where the box does, rather than being a stretch of a longer line."""
    box = box_of(row)
    around = box.grown(1.2 * area.em, 0.3 * area.em)
    rules = [rule for rule in area.rules if rule != over and abs(rule.y - over.y) < 0.2 * area.em]
    return not any(
        mark.kind == "character"
        and mark not in row
        and mark.box.shared_width(box) > -0.4 * mark.size
        and any(mark.is_level(own) for own in row)
        and not any(rule.left < mark.box.x < rule.right for rule in rules)
        and mark.box.height < 1.3 * mark.size
        for mark in area.marks.within(around)
    )


def label_beside(area: Area, box: Box, *, upwards: bool) -> list[Mark]:
    """A short row centred over or under the box, which may be wider than it."""
    row = row_beside(area, box, upwards=upwards, gap=0.5)
    if not row or any(box.holds(mark.box) for mark in row):
        return []
    main = max(row, key=lambda mark: mark.size)
    level = [m for m in area.marks.within(box_of(row).grown(2.5 * area.em, 0)) if main.is_level(m)]
    words = clusters([mark.box for mark in row + level], 0.45 * main.size)
    whole = next(whole for whole, members in words if main.box in members)
    row = [mark for mark in area.marks.within(whole) if mark in row or not main.is_smaller(mark)]
    is_small = main.size < 0.9 * area.em or box.width > max(1.1 * area.em, whole.width - area.em)
    is_centred = abs(whole.x - box.x) < 0.35 * area.em + box.width / 6
    is_heat = len(row) == 1 and main.is_one_of(HEAT)
    return row if (is_small or is_heat) and is_centred and is_apart(area, row, box) else []
