"""Horizontal rules among text: roots, fractions, bars, long equals signs, underlining and blanks."""

from dataclasses import replace

from services.documents.markup import BLANK
from services.documents.pdf.boxes import Box
from services.documents.pdf.marks import AXIS, Area, Mark, box_of, centred
from services.documents.pdf.maths.neighbours import is_apart, is_condition, row_beside
from services.documents.pdf.maths.writing import latex_of, rebuilt

_PUNCTUATION = ".。．，,；;_▲"


def read_bars(area: Area) -> None:
    """Inner bars are shorter, so they go first. What is no part of a formula is settled last."""
    for explain in (_in_formula, _under_text):
        for rule in sorted(area.rules, key=lambda box: box.width):
            if rule.width > area.em / 6 and explain(area, rule):
                area.rules.remove(rule)


def picture_bars(area: Area) -> None:
    """A rule that nothing explains becomes ink, together with what may be its numerator or denominator."""
    for rule in [rule for rule in area.rules if rule.width > 1]:
        rows = (row_beside(area, rule, upwards=upwards, gap=0.6) for upwards in (True, False))
        parts = [mark for row in rows if row and is_apart(area, row, rule) for mark in row]
        area.marks.replace(parts, centred("", rule.union(*(mark.box for mark in parts)), area.em, "ink"))
    area.rules = []


def read_long_equals(area: Area) -> None:
    """The sign of a reaction: two rules close together, with a condition above or below them."""
    em = area.em
    for upper in [rule for rule in area.rules if 0.8 * em < rule.width < 12 * em]:
        twins = (r for r in area.rules if 0 < r.top - upper.top < 0.32 * em and abs(r.x - upper.x) < 0.2 * em)
        lower = next((twin for twin in twins if abs(twin.width - upper.width) < 0.6 * em), None)
        if lower and upper in area.rules and _is_long_equals(area, upper, lower):
            area.discard({upper, lower})
            area.marks.add(centred("=", upper.union(lower), em, "character"))


def _is_long_equals(area: Area, upper: Box, lower: Box) -> bool:
    """Rather than a double underline, or a fraction whose denominator has a bar."""
    em, box = area.em, upper.union(lower)
    above, below = row_beside(area, upper, upwards=True), row_beside(area, lower, upwards=False, gap=0.35)
    if above and not is_apart(area, above, box) and upper.top - box_of(above).bottom < 0.3 * em:
        return False
    is_worded = is_condition(above + below)
    if below and not is_worded and (upper.width - lower.width > 0.05 * em or box.width < 2 * em):
        return False
    return any(
        not box.left < mark.box.x < box.right for mark in area.marks.within(box.grown(1.5 * em, 0.35 * em))
    )


def _in_formula(area: Area, rule: Box) -> bool:
    above, below = row_beside(area, rule, upwards=True), row_beside(area, rule, upwards=False)
    found = below and (
        _root(area, rule, below) or _fraction(area, rule, above, below) or _bar(area, rule, above, below)
    )
    if found:
        area.marks.replace(*found)
    return bool(found)


def _main(marks: list[Mark]) -> Mark:
    return max(marks, key=lambda mark: (round(mark.size), mark.kind == "character"))


def _root(area: Area, rule: Box, below: list[Mark]) -> tuple[list[Mark], Mark] | None:
    em = area.em
    corner = Box(rule.left - 1.2 * em, rule.top, rule.left + 0.1 * em, rule.top + 3 * em)
    # Word's larger root signs are glyphs of the maths font that have no character.
    signs = [
        mark
        for mark in area.marks.within(corner)
        if (mark.is_one_of("√") or (mark.kind == "ink" and mark.face.maths and mark.box.height > 0.7 * em))
        and abs(mark.box.right - rule.left) < 0.25 * em
        and abs(mark.box.top - rule.top) < 0.25 * em
    ]
    if not signs:
        return None
    sign = signs[-1]
    under = [
        m for m in area.marks.within(Box(rule.left, rule.top, rule.right, sign.box.bottom)) if m is not sign
    ]
    under = list(dict.fromkeys(under + [mark for mark in below if mark is not sign]))
    if not under:
        return None
    main = _main(under)
    nook = Box(sign.box.left - 0.1 * em, sign.box.top - 0.2 * em, sign.box.right, sign.box.y)
    index = [
        m for m in area.marks.within(nook) if m.is_smaller(main) and m.box.right > sign.box.left + 0.12 * em
    ]
    index = [mark for mark in index if mark is not sign and mark not in under]
    for mark in reversed(area.marks.within(nook.grown(2 * em, 0)) if index else []):
        if mark.is_level(index[0]) and -0.1 < index[0].box.left - mark.box.right < 0.1 * mark.size:
            index.insert(0, mark)

    def write() -> str:
        return rf"\sqrt{f'[{latex_of(index)}]' if index else ''}{{{latex_of(under)}}}"

    parts = [sign, *index, *under]
    return parts, rebuilt(write, box_of(parts).union(rule), main.baseline, main.size)


def _fraction(area: Area, rule: Box, above: list[Mark], below: list[Mark]) -> tuple[list[Mark], Mark] | None:
    if not above:
        return None
    parts, sides = above + below, (box_of(above), box_of(below))
    size = _main(parts).size
    is_filled = max(side.width for side in sides) > min(rule.width - 1.2 * size, 0.8 * rule.width)
    is_centred = all(abs(side.x - rule.x) < 0.4 * size + 0.08 * rule.width for side in sides)
    is_flush = all(abs(side.left - rule.left) < 0.2 * size for side in sides)  # LibreOffice
    if not (is_filled and (is_centred or is_flush) and is_apart(area, above, rule)):
        return None
    # Word may stand a fraction on the line, so that its denominator is level with the words beside it.
    is_lifted = rule.y - _main(above).baseline > 0.2 * size and sides[1].top - rule.y < 0.6 * size
    if not is_apart(area, below, rule) and not (is_lifted and sides[1].width < rule.width + 0.1 * size):
        return None
    # An underlined line of words has the next line under it, too.
    is_prose = sum(mark.is_chinese or (mark.text.islower() and not mark.face.italic) for mark in parts) > 12
    if is_prose and not any(m not in parts for m in area.marks.within(rule.grown(1.5 * size, 0.3 * size))):
        return None

    def write() -> str:
        return rf"\frac{{{latex_of(above)}}}{{{latex_of(below)}}}"

    return parts, rebuilt(write, rule.union(*sides), rule.y + AXIS * size, size, "fraction")


def _bar(area: Area, rule: Box, above: list[Mark], below: list[Mark]) -> tuple[list[Mark], Mark] | None:
    main, under = _main(below), box_of(below)
    gap = under.top - rule.bottom
    # What ends above it as it does may be a numerator.
    is_nearer = not above or (gap < rule.top - box_of(above).bottom and not is_apart(area, above, rule))
    is_covered = under.width > rule.width - 0.5 * main.size and rule.width < 8 * main.size
    if gap > 0.33 * main.size or not is_nearer or not is_covered or any(mark.is_chinese for mark in below):
        return None
    return below, rebuilt(
        lambda: rf"\overline{{{latex_of(below)}}}", under.union(rule), main.baseline, main.size
    )


def _under_text(area: Area, rule: Box) -> bool:
    em = area.em
    near = area.marks.within(
        Box(rule.left - 3 * em, rule.top - 2 * em, rule.right + 3 * em, rule.bottom + em / 4)
    )
    level = [mark for mark in near if -0.12 * em < rule.y - mark.baseline < 0.55 * em and mark.kind != "ink"]
    on = [mark for mark in near if rule.left < mark.box.x < rule.right]
    words = [mark for mark in on if not mark.is_one_of(_PUNCTUATION)]
    if any(mark in level for mark in words):
        is_formula = all(mark.face.italic or mark.face.maths or not mark.text.isalpha() for mark in words)
        if is_formula and is_apart(area, words, rule) and row_beside(area, rule, upwards=False, gap=0.5):
            return False  # it may be a fraction
        top = min(mark.span.top for mark in words if mark in level) - em / 4
        for mark in (mark for mark in on if mark.box.bottom > top + em / 2):
            mark.tags += ("u",)
        return True
    if rule.width < 0.9 * em or any(mark.box.top < rule.y < mark.box.bottom - em / 4 for mark in words):
        return False
    line = level or area.marks.within(area.box._replace(top=rule.top - em, bottom=rule.bottom))
    line = [mark for mark in line if -0.12 * em < rule.y - mark.baseline < 0.55 * em]
    if line:
        area.marks.remove(mark for mark in on if mark.is_one_of("_▲") and mark in level)
        first = min(
            (mark.box.left for mark in on if mark in level and mark in area.marks), default=rule.right
        )
        box = rule._replace(right=max(first, rule.left + em))
        area.marks.add(replace(_main(line), text=BLANK, box=box, kind="blank", tags=()))
    # A long rule on a line of its own parts the page, or is there to be written on.
    return bool(line) or (
        rule.width > 2 * em and not any(mark in near for mark in area.marks.within(rule.grown(em / 2)))
    )
