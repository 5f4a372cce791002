"""Painting over some words of a paragraph. Letters say roughly where those are, and the ink says exactly."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import median
from typing import NamedTuple

from PIL import Image

from services.documents.excerpts.model import Span
from services.documents.pdf.boxes import Box
from services.documents.pdf.ink import ink_of, stretches
from services.documents.scans.model import Letter
from services.richtext import Skeleton


class NotFound(Exception):
    """The page does not show where the words start or end."""


@dataclass
class Patch:
    """A paragraph's part in one column, with the letters that stand there. All is in the picture's pixels."""

    picture: Image.Image
    box: Box
    letters: list[Letter]

    def inked(self, box: Box) -> tuple[list[int], list[int]]:
        """For each column of the box, and for each row, whether it has ink."""
        return ink_of(self.picture.crop(box)).getprojection()


class _Edge(NamedTuple):
    patch: int
    x: float
    # Those of its printed line.
    top: float
    bottom: float


def _gaps(inked: Sequence[int]) -> list[Span]:
    return stretches([not flag for flag in inked])


def hide(patches: list[Patch], words: str, spans: Sequence[Span], em: float) -> None:
    layout = _Layout(patches, words, em)
    for first, last in [(layout.edge(start, True), layout.edge(end, False)) for start, end in spans]:
        for at in range(first.patch, last.patch + 1):
            box = patches[at].box
            start = first if at == first.patch else _Edge(at, box.left, box.top, box.top)
            end = last if at == last.patch else _Edge(at, box.right, box.bottom, box.bottom)
            boxes = [
                (start.x, start.top, box.right, start.bottom),
                (box.left, start.bottom, box.right, end.top),
                (box.left, end.top, end.x, end.bottom),
            ]
            if end.top < start.bottom - em / 2:
                boxes = [(start.x, min(start.top, end.top), end.x, max(start.bottom, end.bottom))]
            for painted in boxes:
                paint(patches[at].picture, Box(*painted), "white")


def paint(picture: Image.Image, box: Box, colour: str) -> None:
    if box.width > 0 and box.height > 0:
        picture.paste(colour, (round(box.left), round(box.top), round(box.right), round(box.bottom)))


class _Layout:
    def __init__(self, patches: list[Patch], words: str, em: float) -> None:
        self.patches, self.em = patches, em
        self.letters = [
            (at, each) for at, patch in enumerate(patches) for each in _in_order(patch.letters, em)
        ]
        self.offsets = [at for at, sign in enumerate(words) if sign.strip()]
        printed = [Skeleton(letter.text).words for _, letter in self.letters]
        blocks = SequenceMatcher(
            None, [words[at] for at in self.offsets], printed, False
        ).get_matching_blocks()
        # For the signs that were found, by their place among `offsets`, the place of their letter.
        self.found = {sign + step: letter + step for sign, letter, count in blocks for step in range(count)}

    def edge(self, offset: int, opens: bool) -> _Edge:
        """Just before the word at `offset`. In doubt a little more is hidden, never less."""
        following = sum(at < offset for at in self.offsets)
        first, last = self.patches[0].box, self.patches[-1].box
        if not following:
            return _Edge(0, first.left, first.top, first.top)
        if following == len(self.offsets):
            return _Edge(len(self.patches) - 1, last.right, last.bottom, last.bottom)
        sides = [
            (self.found[sign], way)
            for sign, way in ((following - 1, 1), (following, -1))
            if sign in self.found
        ]
        if not sides:
            raise NotFound
        index, way = sides[0]
        at, letter = self.letters[index]
        top, bottom = self._line(at, letter)
        beside = (
            other for _, other in self.letters[max(0, index - 1) : index + 2] if top < other.level < bottom
        )
        apart = [step for other in beside if (step := way * (other.middle - letter.middle)) > 0]
        left, right = sorted((letter.middle, letter.middle + way * min([*apart, self.em])))
        slack = 0.3 * (right - left)
        between = Box(left + slack * (not opens), top, right - slack * opens + 1, bottom)
        gaps = _gaps(self.patches[at].inked(between)[0])
        start, end = max(gaps, key=lambda gap: gap[1] - gap[0], default=(0, between.width))
        return _Edge(at, between.left + (start + end) / 2, top, bottom)

    def _line(self, at: int, letter: Letter) -> tuple[float, float]:
        """The top and bottom of the ink around a letter, short of the lines above and below."""
        patch, em = self.patches[at], self.em
        levels = [
            each.level for where, each in map(self.letters.__getitem__, self.found.values()) if where == at
        ]
        top = max((level + 0.6 * em for level in levels if level < letter.level - em), default=patch.box.top)
        bottom = min(
            (level - 0.6 * em for level in levels if level > letter.level + em), default=patch.box.bottom
        )
        gaps = _gaps(patch.inked(patch.box._replace(top=top, bottom=bottom))[1])
        clear = [top + (start + end) / 2 for start, end in gaps]
        return (
            max((y for y in clear if y < letter.level - em / 2), default=top),
            min((y for y in clear if y > letter.level + em / 2), default=bottom),
        )


def _in_order(letters: list[Letter], em: float) -> list[Letter]:
    """Line by line. Each line is followed from the left, since a photo's may sag."""
    lines: list[list[Letter]] = []
    for letter in sorted(letters, key=lambda letter: letter.middle):
        line = min(lines, key=lambda line: abs(line[-1].level - letter.level), default=None)
        if line and abs(line[-1].level - letter.level) < em / 2:
            line.append(letter)
        else:
            lines.append([letter])
    lines.sort(key=lambda line: median(letter.level for letter in line))
    return [letter for line in lines for letter in line]
