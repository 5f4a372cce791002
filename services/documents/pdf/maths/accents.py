"""Accents over letters, and emphasis dots under them."""

from dataclasses import replace

from services.documents.pdf.boxes import Box
from services.documents.pdf.fonts import STEM
from services.documents.pdf.marks import Area, Mark, box_of
from services.documents.pdf.maths.neighbours import label_beside
from services.documents.pdf.maths.writing import latex_of, rebuilt

# The commands over one letter and over several.
_ACCENTS = {
    character: commands
    for characters, commands in {
        "→⇀": (r"\vec", r"\overrightarrow"),
        "¯‾ˉ\u0304\u0305": (r"\bar", r"\overline"),
        "ˆ^∧\u0302": (r"\hat", r"\widehat"),
        "˜~\u0303": (r"\tilde", r"\widetilde"),
        "⌒⌢⏜︵\u0311": (r"\overset{\frown}", r"\overset{\frown}"),
        "˙\u0307.·•∙⋅": (r"\dot", ""),
        "¨\u0308": (r"\ddot", ""),
    }.items()
    for character in characters
}
_DOTS = ".·•∙⋅．﹒●・\u0323"
_STEMS = STEM + "−-—"


def read_accents(area: Area) -> None:
    _join_long_signs(area)
    specks = [shape.box for shape in area.shapes if 0.5 < shape.box.height < area.em / 3]
    area.discard({dot for dot in specks if abs(dot.width / dot.height - 1) < 0.3 and _emphasises(area, dot)})
    for mark in area.marks:
        if mark.is_one_of(_DOTS) and _stands_alone(area, mark) and _emphasises(area, _ink(mark)):
            area.marks.remove([mark])
        elif mark.kind == "character" and mark.text in _ACCENTS and mark in area.marks:
            _read_accent(area, mark)


def _ink(dot: Mark) -> Box:
    """A full stop is at the left of its room."""
    return dot.box._replace(right=min(dot.box.right, dot.box.left + dot.size / 2))


def _join_long_signs(area: Area) -> None:
    """A long arrow or equals sign is printed as several glyphs that touch."""
    signs = [mark for mark in area.marks if mark.is_one_of("→←⇀⇌=⌒¯‾\u0305⏟") and not _is_stem(mark)]
    for sign in sorted(signs, key=lambda mark: mark.box.left):
        # PDFium leaves out repeated glyphs that have the code of a space, so a stem may have a gap.
        before = area.marks.within(sign.box._replace(left=sign.box.left - 3 * sign.size))
        if sign.text == "→" and (stems := list(filter(_is_stem, before))) and sign in area.marks:
            area.marks.replace([sign, *stems], sign := replace(sign, box=box_of([sign, *stems])))
        while sign in area.marks:
            near = area.marks.within(sign.box.grown(sign.size, 0.15 * sign.size))
            slack = (0.2 if sign.text == "=" else 0.03) * sign.size
            alike = sign.text + _STEMS * (sign.text in "→←⇀")
            parts = [
                mark
                for mark in near
                if (mark.is_one_of(alike) or (mark.kind == "ink" and mark.box.height < sign.size / 2))
                and mark.box.shared_width(sign.box) >= -slack
            ]
            if len(parts) < 2 or (sign.text == "=" and not _is_labelled(area, parts)):
                break
            area.marks.replace(parts, sign := replace(sign, box=box_of(parts)))


def _is_stem(mark: Mark) -> bool:
    return mark.is_one_of(STEM) or (mark.is_one_of("→") and mark.box.height < 0.1 * mark.size)


def _is_labelled(area: Area, parts: list[Mark]) -> bool:
    """A program's == stays two signs."""
    box = box_of(parts)
    return len(parts) > 2 or box.width > 2 * area.em or bool(label_beside(area, box, upwards=True))


def _stands_alone(area: Area, mark: Mark) -> bool:
    near = area.marks.within(mark.box.grown(1.2 * mark.size, 0.8 * mark.size))
    return not any(
        other.text != mark.text
        and abs(other.baseline - mark.baseline) < 0.1 * mark.size
        and -0.5 * mark.size < other.box.shared_width(mark.box) < mark.box.width / 2
        for other in near
    )


def _emphasises(area: Area, dot: Box) -> bool:
    em = area.em
    over = area.marks.within(Box(dot.x - 0.4 * em, dot.y - 1.2 * em, dot.x + 0.4 * em, dot.y - 0.3 * em))
    letters = [mark for mark in over if mark.text.isalnum() and 0.08 * em < dot.y - mark.baseline < 0.6 * em]
    # A recurring decimal's dot may be as near to the line above.
    under = area.marks.within(Box(dot.x - 0.4 * em, dot.y, dot.x + 0.4 * em, dot.y + 0.8 * em))
    tops = [mark.box.top for mark in under if mark.text.isascii() and mark.text.isalnum()]
    letters = [mark for mark in letters if all(top - dot.y > dot.y - mark.box.bottom for top in tops)]
    for letter in letters:
        letter.tags += ("em",)
    return bool(letters)


def _read_accent(area: Area, accent: Mark) -> None:
    size, box = max(accent.size, area.em), _ink(accent) if accent.is_one_of(_DOTS) else accent.box
    near = area.marks.within(
        Box(box.left - size / 2, box.bottom, box.right + size / 2, box.bottom + 1.1 * size)
    )
    under = [
        mark
        for mark in near
        if mark.kind != "ink"
        and not (mark.is_chinese or mark.is_one_of(",.;"))
        and mark.box.shared_width(box) > 0.45 * min(mark.box.width, box.width)
        and mark.span.top - box.bottom < 0.4 * size
    ]
    letters = [mark for mark in under if mark.text.isalnum() and mark.box.top > box.y]
    if not letters or (accent.is_one_of(_DOTS + "^~→∧") and not _is_lifted(area, accent, letters)):
        return
    main = max(letters, key=lambda mark: mark.size)
    if any(rule.shared_width(box) > 0 and box.y < rule.y < main.box.y for rule in area.rules):
        return
    inside = [m for m in near if m.is_smaller(main) and box.left < m.box.x < box.right and m.box.top > box.y]
    one, several = _ACCENTS[accent.text]
    under = list(dict.fromkeys([m for m in under if not m.is_smaller(main)] + inside)) if several else [main]
    # Two dots are often printed as one dot twice.
    twins = [
        m
        for m in area.marks.within(main.box._replace(top=box.top, bottom=box.bottom))
        if m.text == accent.text
    ]
    command = r"\ddot" if one == r"\dot" and len(twins) == 2 else one if len(under) == 1 else several
    parts = [accent, *under, *(twins if command == r"\ddot" else ())]
    whole = box_of(under)._replace(top=box.top)
    area.marks.replace(
        parts, rebuilt(lambda: f"{command}{{{latex_of(under)}}}", whole, main.baseline, main.size)
    )


def _is_lifted(area: Area, accent: Mark, letters: list[Mark]) -> bool:
    """These signs also stand in ordinary lines, and may happen to have a letter of the next line below."""
    is_close = min(letter.baseline for letter in letters) - accent.baseline < 0.5 * area.em
    under = box_of(letters)
    is_fitted = (
        accent.text == "→"
        and under.top - accent.box.bottom < 0.25 * area.em
        and abs(under.x - accent.box.x) < 0.2 * area.em
    )
    return is_close or is_fitted or _stands_alone(area, accent)
