"""Which marks of a line are scripts, and of what."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile

from services.documents.pdf.marks import AXIS, Mark

_LONGEST = 60  # marks in the scripts of one base
_NO_BASE = "+-−＋=＝<>≤≥→⇌×⋅·,，、。：；（("


def with_scripts(line: list[Mark], em: float = 0) -> list[Mark]:
    """The marks that stand on the line, each holding its scripts. One without text holds an isotope's."""
    marks = sorted(line, key=lambda mark: mark.box.left)
    placed: list[Mark] = []
    is_prose = _prose_test(marks, em)
    at = 0
    while at < len(marks):
        taken = 0 if is_prose(marks[at]) else _attach(marks[at : at + _LONGEST], placed, is_prose)
        placed += [] if taken else [marks[at]]
        at += taken or 1
    return placed


def _prose_test(marks: list[Mark], em: float) -> Callable[[Mark], bool]:
    """A formula may be set larger than its sentence, which is no script of it."""
    chinese = [mark for mark in marks if mark.is_chinese]
    signs = [mark for mark in marks if mark.is_one_of("，。；？")]
    sure = [*signs[:1], *(mark for mark in chinese[:1] if mark is marks[0])]
    sure += [mark for mark, fifth in zip(chinese, chinese[4:], strict=False) if mark.is_level(fifth)][:1]
    body = em if all(mark.size < 1.38 * em for mark in marks) else 0
    return lambda mark: (
        mark.kind == "character" and (abs(mark.size - body) < 0.1 or any(map(mark.is_level, sure)))
    )


def _attach(following: list[Mark], placed: list[Mark], is_prose: Callable[[Mark], bool]) -> int:
    """How many of the next marks are scripts. They are given to their base."""
    base = placed[-1] if placed else None
    after = list(takewhile(lambda mark: not is_prose(mark), _scripts_of(base, following))) if base else []
    is_owned = base and after and not base.is_one_of(_NO_BASE) and not base.is_chinese
    if not is_owned and (before := _scripts_before(following)):
        owner = following[len(before)]
        placed.append(_holding(Mark("", before[0].box, owner.baseline, owner.size), before))
        return len(before)
    if base and after and not (base.is_chinese and any(map(_is_formula, after))):
        placed[-1] = _holding(base, after)
        return len(after)
    return 0


def _is_formula(mark: Mark) -> bool:
    """Word sets some formulas small and high. Beside a Chinese word, that is not a script."""
    return mark.kind != "character" or mark.face.italic or mark.face.maths


def _shift(mark: Mark, base: Mark) -> float:
    """How far it is raised, as a share of the base's size; 0 for what stands on the base's line."""
    if (
        not mark.is_smaller(base)
        or mark.kind in ("blank", "figure")
        or base.kind in ("blank", "figure", "fraction")
    ):
        return 0
    if mark.kind == "fraction":
        shift = (base.baseline - mark.baseline + AXIS * mark.size) / base.size - AXIS
        return shift if abs(shift) > 0.18 else 0
    shift = (base.baseline - mark.baseline) / base.size
    return shift if not -0.05 < shift < 0.2 else 0


def _scripts_of(base: Mark, following: list[Mark]) -> list[Mark]:
    scripts: list[Mark] = []
    right = base.extent.right
    for mark in following:
        is_inner = scripts and mark.is_smaller(scripts[0])
        is_over = mark.box.left < base.box.left + base.box.width / 3
        if is_over or mark.box.left - right > 0.5 * base.size or not (_shift(mark, base) or is_inner):
            break
        scripts.append(mark)
        right = max(right, mark.box.right)
    return scripts


def _scripts_before(marks: list[Mark]) -> list[Mark]:
    at = next((at for at, mark in enumerate(marks[:8]) if marks[0].is_smaller(mark)), 0)
    before, owner = marks[:at], marks[at]
    if not before or not (owner.text.isascii() and owner.text.isalpha()):
        return []
    is_close = 0 < owner.box.left - before[0].box.left < 2 * owner.size
    is_close &= owner.box.left - max(mark.box.right for mark in before) < 0.25 * owner.size
    return before if is_close and all(_shift(mark, owner) for mark in before) else []


def _holding(base: Mark, scripts: list[Mark]) -> Mark:
    """A script's own script goes with it, wherever that puts it."""
    largest = max(scripts, key=lambda mark: mark.size)
    raised, lowered = list[Mark](), list[Mark]()
    for mark in scripts:
        owners = [m for m in raised + lowered if not m.is_smaller(largest) and mark.is_smaller(m)]
        owners = [m for m in owners if abs(m.baseline - mark.baseline) < 0.6 * m.size]
        if owners and mark.kind != "fraction":
            is_raised = min(owners, key=lambda owner: abs(owner.box.right - mark.box.left)) in raised
        else:
            is_raised = mark.baseline < base.baseline
        (raised if is_raised else lowered).append(mark)
    above, below = base.raised + tuple(with_scripts(raised)), base.lowered + tuple(with_scripts(lowered))
    return replace(base, raised=above, lowered=below)
