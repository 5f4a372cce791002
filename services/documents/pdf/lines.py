"""From marks to printed lines. Scripts, and formulas that sit too high, join the line that they touch."""

from collections.abc import Iterable
from dataclasses import replace

from services.documents.pdf.boxes import Box, Piece
from services.documents.pdf.marks import SCRIPT, Mark


def runs_of(marks: Iterable[Mark], gap: float) -> list[list[Mark]]:
    """Marks of one size and baseline, with no more than `gap` between neighbours."""
    runs: list[list[Mark]] = []
    unended: dict[int, list[Mark]] = {}
    for mark in sorted(marks, key=lambda mark: mark.box.left):
        level = round(mark.baseline)
        for run in (unended.get(level), unended.get(level - 1), unended.get(level + 1)):
            if (
                run
                and mark.box.left - run[-1].box.right < gap
                and mark.is_level(run[-1])
                and mark.kind != "ink"
            ):
                run.append(mark)
                break
        else:
            runs.append([mark])
            if mark.kind != "ink":
                unended[level] = runs[-1]
    return runs


def span_of(run: list[Mark]) -> Box:
    """The box of marks that are level, at least as high as a capital letter."""
    return run[0].span.union(*[mark.box for mark in run])


def piece_of(run: list[Mark]) -> Piece:
    text = "".join(mark.text if mark.kind == "character" else "$" for mark in run)
    return Piece(text, span_of(run), run[0].size)


class _Line:
    def __init__(self, marks: list[Mark], em: float) -> None:
        self.marks = marks
        self.box = span_of(marks)
        self.first = marks[0]
        self.is_ink = self.first.kind == "ink"
        self.is_small = self.first.size < SCRIPT * em
        self.baselines = [] if self.is_ink else [self.first.baseline]

    def take(self, other: "_Line") -> None:
        self.marks += other.marks
        self.box = self.box.union(other.box)
        self.baselines += [] if other.first.is_smaller(self.first) else other.baselines

    def is_level(self, other: "_Line", em: float) -> bool:
        return any(abs(own - theirs) < 0.3 * em for own in self.baselines for theirs in other.baselines)


def lines_of(marks: Iterable[Mark], em: float, *, stacked: bool = False) -> list[list[Mark]]:
    """From the top. In a `stacked` formula, whatever is as large as the text and not level is another row."""
    lines = [_Line(run, em) for run in runs_of(marks, em)]
    lines.sort(key=lambda line: (line.is_ink, line.is_small, -sum(1 + 3 * m.is_chinese for m in line.marks)))
    while True:
        kept: list[_Line] = []
        for line in lines:
            near = [other for other in kept if other.box.shared_height(line.box) > -0.6 * em]
            if host := _host(line, near, em, stacked):
                host.take(line)
            else:
                kept.append(line)
        # A part may reach its line only through one that came after it.
        if len(kept) == len(lines):
            kept.sort(key=lambda line: line.first.baseline)
            kept = kept if stacked else [line for line in kept if not _joins_as_ink(line, kept, em)]
            return [sorted(line.marks, key=lambda mark: mark.box.left) for line in kept]
        lines = kept


def _host(line: _Line, near: list[_Line], em: float, stacked: bool) -> _Line | None:
    level = next((other for other in near if other.is_level(line, em)), None)
    if not line.is_small and not line.is_ink and (level or stacked):
        return level
    fits = {other: _fit(line, other, em) for other in near}
    best = max(fits, key=fits.__getitem__, default=None)
    if best and fits[best] > (-0.6 * em if line.is_ink else -0.05 * em):
        return best
    return level


def _fit(line: _Line, host: _Line, em: float) -> float:
    """The most height that a mark shares with a neighbour in the host. Lines over each other have no fit."""
    reach, best = (4 if line.is_ink else 1.5) * em, -em
    if line.is_ink and host.box.shared_height(line.box) > min(line.box.height, host.box.height) / 2:
        best = 0
    neighbours = [(mark, mark.span) for mark in host.marks if mark.box.shared_width(line.box) > -reach]
    neighbours = [(mark, span) for mark, span in neighbours if mark.kind != "ink" or span.height < 3.5 * em]
    largest = max((mark for mark, _ in neighbours), key=lambda mark: mark.size, default=host.first)
    for mark in line.marks if neighbours else ():
        span = mark.box if line.is_ink else mark.span
        for other, its in neighbours:
            across = span.shared_width(its)
            if across <= -reach:
                continue
            shared = span.shared_height(its)
            is_script = mark.is_smaller(largest) or other.is_smaller(largest)
            if not line.is_ink and not is_script and _is_over(span, its, across, shared):
                return -em
            best = max(best, shared + min(across, 0) / 20)
    return best


def _is_over(one: Box, other: Box, across: float, shared: float) -> bool:
    return across > min(one.width, other.width) / 2 and shared < min(one.height, other.height) / 3


def _joins_as_ink(line: _Line, lines: list[_Line], em: float) -> bool:
    """Small print or bare signs, right over or under a formula's letters, are an unexplained part of it."""
    is_signs = not any(mark.text[:1].isalnum() or mark.kind != "character" for mark in line.marks)
    if line.is_ink or not (line.is_small or is_signs):
        return False
    for host in lines:
        if host.is_small or host is line or host.box.shared_height(line.box) < -0.3 * em:
            continue
        letters = [
            m.box for m in host.marks if m.kind in ("latex", "fraction") or m.face.maths or m.face.italic
        ]
        is_near = (any(m.box.grown(0.1 * em, 0.3 * em).meets(box) for box in letters) for m in line.marks)
        if sum(is_near) * 2 > len(line.marks):
            host.marks += [replace(mark, kind="ink") for mark in line.marks]
            return True
    return False
