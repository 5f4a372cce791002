"""Which ink makes a figure, with its labels."""

import re
from collections.abc import Callable

from services.documents.pdf.boxes import Box
from services.documents.scans.stretches import NUMBERED, Stretch

_OPTION_LETTER = re.compile(r"[(（]?[A-H][)）]?")


def take_figures(drawings: list[Box], loose: list[Box], stretches: list[Stretch], em: float) -> list[Box]:
    """Each drawing takes from the two lists what is near, unless it would cover prose or serve two owners."""
    figures = _grown(drawings, [], 0, lambda figure, whole: True)
    for stretch in stretches:
        box = stretch.box
        is_inside = any(_covers(figure, box, 0.9 * box.width * box.height) for figure in figures)
        stretch.is_prose &= not is_inside or stretch.is_question  # a figure may have a sentence in it
    for label in _labels_like_options(figures, stretches, em):
        label.is_prose = False
    for letter in _option_letters(figures, stretches, em):
        letter.is_prose = True
    prose = [stretch.box for stretch in stretches if stretch.is_prose]
    # What follows an option's letter is that option, and what follows a question's first words is its own.
    options = [s.box._replace(left=s.box.right) for s in stretches if s.is_letter and s.is_prose]
    questions = [s.box for s in stretches if s.is_prose and NUMBERED.match(s.words)]
    rivals = [[box._replace(right=box.right + 3 * em) for box in boxes] for boxes in (options, questions)]

    def may_grow(figure: Box, whole: Box) -> bool:
        is_over_prose = any(
            _covers(whole, box, em**2 / 3) and not _covers(figure, box, em**2 / 3) for box in prose
        )
        return not is_over_prose and all(
            sum(map(whole.meets, boxes)) <= max(1, sum(map(figure.meets, boxes))) for boxes in rivals
        )

    loose[:] = [
        mark for mark in loose if not any(_covers(f, mark, 0.9 * mark.width * mark.height) for f in figures)
    ]
    figures = _grown(
        figures,
        [*(mark for mark in loose if mark.width < 15 * em), *(s.box for s in stretches if not s.is_prose)],
        1.6 * em,
        may_grow,
    )
    stretches[:] = [s for s in stretches if s.is_prose or not any(figure.holds(s.box) for figure in figures)]
    loose[:] = [mark for mark in loose if not any(figure.holds(mark) for figure in figures)]
    return figures


def _labels_like_options(figures: list[Box], stretches: list[Stretch], em: float) -> list[Stretch]:
    """The name of a point may be read with a dot. No other letter then stands alone near it."""
    alone = [s for s in stretches if s.is_letter and len(s.words) < 4]
    return [
        stretch
        for stretch in alone
        if any(figure.grown(em / 4).meets(stretch.box) for figure in figures)
        and not any(other is not stretch and abs(other.level - stretch.level) < 15 * em for other in alone)
    ]


def _option_letters(figures: list[Box], stretches: list[Stretch], em: float) -> list[Stretch]:
    """Letters in a row, each under the middle of a figure of its own. They also keep those figures apart."""
    under = [
        (figure, stretch)
        for stretch in stretches
        for figure in figures
        if _OPTION_LETTER.fullmatch(stretch.words)
        and 0 < stretch.level - figure.bottom < 3 * em
        and abs(stretch.box.x - figure.x) < figure.width / 4
    ]
    letters = {(figure, s.words.strip("(（)）")): s for figure, s in under}
    return [
        stretch
        for (figure, letter), stretch in letters.items()
        if any(
            other != figure
            and abs(ord(name) - ord(letter)) == 1
            and abs(beside.level - stretch.level) < em / 2
            for (other, name), beside in letters.items()
        )
    ]


def _grown(
    figures: list[Box], bits: list[Box], reach: float, may_grow: Callable[[Box, Box], bool]
) -> list[Box]:
    waiting, done, bits = sorted(figures, key=lambda box: box.width * box.height), list[Box](), [*bits]
    while waiting:
        figure = waiting.pop()
        for other in (box for box in (*waiting, *done, *bits) if figure.grown(reach).meets(box)):
            whole = figure.union(other)
            if may_grow(figure, whole):
                next(group for group in (waiting, done, bits) if other in group).remove(other)
                waiting.append(whole)
                break
        else:
            done.append(figure)
    return done


def _covers(figure: Box, box: Box, area: float) -> bool:
    across, down = figure.shared_width(box), figure.shared_height(box)
    return across > 0 and down > box.height / 4 and across * down > area
