"""Tall signs, and the rows that they hold: cases, systems and matrices."""

from bisect import bisect
from dataclasses import replace
from itertools import pairwise

from services.documents.latex import environment
from services.documents.mathtype.signs import sign
from services.documents.pdf.boxes import Box, clusters
from services.documents.pdf.lines import lines_of
from services.documents.pdf.marks import Area, Mark, box_of, centred
from services.documents.pdf.maths.writing import CLOSING, OPENING, is_tall, latex_of, rebuilt

# Each sign with its first part, its middle parts and its last part.
_BUILT = {"(": "⎛⎜⎝", ")": "⎞⎟⎠", "[": "⎡⎢⎣", "]": "⎤⎥⎦", "{": "⎧⎨⎪⎩", "}": "⎫⎬⎪⎭", "∫": "⌠⎮⌡"}
_WIDEST_GAP = 4  # ems, inside a formula
_WHOLE = "()[]{}⟨⟩⌊⌋⌈⌉|‖∫∑∏√"


def join_tall_signs(area: Area) -> None:
    """Each becomes one character, on the line that runs through its middle."""
    em, marks = area.em, area.marks
    for upright in [box for box in area.uprights if 0.6 * em < box.height < 8 * em]:
        if marks.within(upright.grown(1.2 * em, 0)):
            area.uprights.remove(upright)
            marks.add(centred("|", upright.grown(0.08 * em, 0), em, "character"))
    parts = "".join(_BUILT.values())
    for mark in sorted((m for m in marks if m.is_one_of(parts + _WHOLE)), key=lambda mark: mark.box.top):
        pile = _pile(area, mark, parts) if mark in marks else []
        text = mark.text if mark.is_one_of(_WHOLE) else _sign_of(pile)
        # TeX's larger signs hang from their baseline.
        if pile and text and (len(pile) > 1 or is_tall(mark) or mark.box.y > mark.baseline):
            box, face = box_of(pile), replace(mark.face, maths=True)
            size = max(_size_beside(area, box), min(mark.size, 1.15 * em))
            marks.replace(pile, centred(text, box, size, "character", face))


def _size_beside(area: Area, sign: Box) -> float:
    """A stretched glyph's own size says nothing of its formula's."""
    beside = [mark for mark in area.marks.within(sign.grown(2.2 * area.em, 0)) if mark.text.isalnum()]
    return max((mark.size for mark in beside if not mark.is_chinese), default=0)


def _pile(area: Area, first: Mark, parts: str) -> list[Mark]:
    pile, same = [first], parts if first.is_one_of(parts) else first.text * first.is_one_of("|‖")
    is_open = first.face.maths or bool(same)
    while is_open:
        box = box_of(pile)
        touching = [
            mark
            for mark in area.marks.within(box.grown(0.3 * first.size, 2 * first.size))
            if mark not in pile
            and (mark.is_one_of(same) or (mark.kind == "ink" and mark.box.width < first.size))
            and mark.box.shared_height(box) > -0.08 * first.size
            and mark.box.shared_width(box) > -0.02 * first.size
            and (mark.kind == "ink" or not mark.is_level(first))
        ]
        pile += touching[:1]
        is_open = bool(touching) and not any(pile[-1].text == built[-1] for built in _BUILT.values())
    # A middle part may be printed over another.
    return pile + [m for m in area.marks.within(box_of(pile)) if m.is_one_of(same) and m not in pile]


def _sign_of(pile: list[Mark]) -> str:
    texts = {mark.text for mark in pile}
    if texts <= set("⎜⎟⎢⎥⎪"):
        return "|"
    return next((sign for sign, parts in _BUILT.items() if {parts[0], parts[-1]} <= texts), "")


def read_fences(area: Area) -> None:
    fences = [m for m in area.marks if m.is_one_of(OPENING + "|") and m.box.height > 1.55 * m.size]
    for fence in sorted(fences, key=lambda mark: mark.box.height):
        if fence not in area.marks:
            continue
        inside, twin = _after(area, fence)
        partners = "}" if fence.text == "{" else "|" if fence.text == "|" else CLOSING
        closing = twin if twin and twin.is_one_of(partners) and abs(twin.box.y - fence.box.y) < 1 else None
        if closing is None:
            inside = _up_to_end(area, fence, inside) if fence.text == "{" else []
        rows = lines_of(inside, fence.size, stacked=True)
        if sum(any(not mark.is_smaller(fence) for mark in row) for row in rows) == len(rows) > 1:
            parts = [fence, *inside, *([closing] if closing else [])]
            area.marks.replace(parts, _array(fence, rows, closing, box_of(parts)))


def _after(area: Area, fence: Mark) -> tuple[list[Mark], Mark | None]:
    """What follows as far as a wide gap or the next sign that is as tall, and that sign."""
    inside, right = list[Mark](), fence.box.right
    for mark in area.marks.within(fence.box._replace(left=right, right=area.box.right)):
        if mark.box.left - right > _WIDEST_GAP * fence.size:
            break
        if mark.kind == "character" and mark.box.height > 0.85 * fence.box.height:
            return inside, mark
        inside.append(mark)
        right = max(right, mark.box.right)
    return inside, None


def _up_to_end(area: Area, brace: Mark, after: list[Mark]) -> list[Mark]:
    """The sentence goes on after a system, on its own line. So the other rows tell how wide that is."""
    size = brace.size
    before = area.marks.within(brace.box._replace(left=brace.box.left - 2 * size, right=brace.box.left))
    outer = [brace.baseline, *(mark.baseline for mark in before[-1:] if mark.text > "\u2e80")]
    inner = [
        m for m in after if not m.is_smaller(brace) and all(abs(m.baseline - at) > 0.3 * size for at in outer)
    ]
    right = max([brace.box.right, *(mark.box.right for mark in inner[:1])])
    for mark in inner:
        gap = (mark.box.left - right) / size
        # Beyond a gap, only more of the same rows.
        if gap < 0.8 or (gap < _WIDEST_GAP and any(mark.is_level(m) for m in inner if m.box.x < right)):
            right = max(right, mark.box.right)
    inside = [mark for mark in after if mark.box.x < right]
    for mark in after[len(inside) :]:
        goes_on = any(
            m.is_level(mark) or mark.is_smaller(m)
            for m in inside
            if mark.box.left - m.box.right < 0.45 * size
        )
        if mark not in inside and goes_on and not mark.is_chinese and not mark.is_one_of("，。；．"):
            inside.append(mark)
    return inside


def _array(opening: Mark, rows: list[list[Mark]], closing: Mark | None, box: Box) -> Mark:
    flat = [mark.box._replace(top=0, bottom=1) for row in rows for mark in row]
    columns = sorted(whole for whole, _ in clusters(flat, (0.55 if closing else 0.75) * opening.size))
    edges = [(left.right + right.left) / 2 for left, right in pairwise(columns)]

    def write() -> str:
        cells = [
            [
                latex_of([mark for mark in row if bisect(edges, mark.box.x) == at])
                for at in range(len(columns))
            ]
            for row in rows
        ]
        if closing is None and len(columns) <= 2:
            return environment("cases", cells)
        array = environment("array", cells, "{" + ("c" if closing else "l") * len(columns) + "}")
        return rf"\left{sign(opening.text)} {array}\right{sign(closing.text) if closing else '.'}"

    return rebuilt(write, box, opening.baseline, opening.size)
