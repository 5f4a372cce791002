"""A stretch of text that OCR read, with the ink that it explains."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median

from services.documents.markup import BLANK, Span, write_line
from services.documents.pdf.boxes import Box, bounds
from services.documents.scans.model import Letter

CHINESE = re.compile("[\u3400-\u9fff]")
# A question's number, an option's letter, a part's number, a heading's, or a label.
OPENER = re.compile(
    r"\d{1,3}\s*[.．、](?!\d{1,3}$|\d+\W)|[A-H]\s*[.．、]|[(（]\d{1,2}[)）]|[一二三四五六七八九十]+、|【"
)
NUMBERED = re.compile(r"\d{1,3}\s*[.．、]")
LAST_LETTER = re.compile(r"(?:^|\s)[(（]?[A-H]\s*[.．、)）]$")

_SENTENCE = re.compile(r"[，。；？！：]|[(（]\s*[)）]|[A-Za-z]{2} [A-Za-z]+ [a-z]{2}|\d\s*题|答案|解析|故选")
_LISTED = re.compile(r"[①-⑨].{3,};|[①-⑨][^①-⑨]*[=<>]")
_LONGEST_LABEL = 9  # characters
_SURE = 0.8


@dataclass(eq=False)
class Stretch:
    letters: list[Letter]
    em: float
    marks: list[Box] = field(default_factory=list)
    # The rules that it stands on or beside: underlining and blanks.
    rules: list[Box] = field(default_factory=list)
    unsure: bool = False

    def __post_init__(self) -> None:
        self.words = "".join(" " * letter.spaced + letter.text for letter in self.letters).strip()
        self.level = median(letter.level for letter in self.letters)
        first, last = self.letters[0], self.letters[-1]
        self.size = pitch_of([self.letters], least=3) or self.em
        self.reach = Box(
            first.middle - 0.75 * self.size,
            min(first.top, last.top),
            last.middle + 0.75 * self.size,
            max(first.bottom, last.bottom),
        )
        is_long = len(CHINESE.findall(self.words)) > _LONGEST_LABEL or bool(_LISTED.search(self.words))
        # It is no label of a figure.
        self.is_prose = bool(is_long or OPENER.match(self.words) or _SENTENCE.search(self.words))

    @property
    def is_question(self) -> bool:
        return bool(re.match(r"\d{1,3}[.．、]\D{6}", self.words))

    @property
    def is_letter(self) -> bool:
        """It ends in an option's letter, so the option is what follows."""
        return bool(LAST_LETTER.search(self.words))

    @property
    def box(self) -> Box:
        return bounds([*(self.marks or [self.reach.grown(-self.em / 4, -self.em / 8)]), *self.rules])

    def nearest(self, x: float) -> Letter:
        return min(self.letters, key=lambda letter: abs(letter.middle - x))

    def take(self, marks: list[Box]) -> None:
        """Ink that OCR passed over. After a blank, it does so with a comma or a full stop."""
        whole, last = bounds(marks), self.letters[-1]
        is_small = max(whole.width, whole.height) < 0.45 * self.size
        is_stop = is_small and whole.height > 0.2 * self.size and whole.y > last.level
        if is_stop and any(last.middle < rule.right < whole.right for rule in self.rules):
            stop = "，" if whole.height > 1.3 * whole.width else "。"
            self.letters.append(last._replace(text=stop, middle=whole.x, spaced=False))
        self.marks += marks
        self.unsure |= not is_small

    def close(self, mark: Box) -> bool:
        """Take the mark, if it is the far half of an answer's bracket, which OCR often overlooks."""
        last = self.letters[-1]
        is_bracket = 0.6 * self.size < mark.height < 1.3 * self.size and mark.width < mark.height / 2.2
        is_beside = 0 < mark.x - last.middle < 6 * self.size and abs(mark.y - last.level) < self.size / 2
        if closes := last.text in "(（" and is_bracket and is_beside:
            self.letters.append(last._replace(text=chr(ord(last.text) + 1), middle=mark.x, spaced=False))
            self.marks.append(mark)
        return closes

    def is_doubted(self) -> bool:
        """A mark stands where no letter was read, or above or below the line, as a script or a dot does."""
        weak = any(letter.confidence < _SURE and letter.text.isalnum() for letter in self.letters)
        return self.unsure or weak or any(map(self._is_odd, self.marks))

    def _is_odd(self, mark: Box) -> bool:
        letter, size = self.nearest(mark.x), self.size
        if mark.height > 1.35 * size or (
            abs(mark.x - letter.middle) > 0.85 * size and mark.height > size / 3
        ):
            return True
        around = [
            other for other in self.marks if abs(other.x - mark.x) < 3 * size and other.height > 0.6 * size
        ]
        foot = median(other.bottom for other in around) if around else mark.bottom
        if (
            letter.text.isdigit()
            and 0.35 * size < mark.height < 0.6 * size
            and mark.bottom < foot - 0.3 * size
        ):
            return abs(mark.x - letter.middle) < size / 4
        return mark.top > foot + size / 25 and mark.width > size / 9 and bool(CHINESE.match(letter.text))

    def text(self) -> str:
        """Rich text. A rule is a blank where nothing stands on it."""
        under = {c: next((r for r in self.rules if r.left < c.middle < r.right), None) for c in self.letters}
        letters = [letter for letter in self.letters if not (under[letter] and letter.text in "_＿—-")]
        written = {under[letter] for letter in letters if letter.text.isalnum()} - {None}
        blanks = [rule for rule in self.rules if rule not in written]
        placed = [(rule.x, [Span(BLANK)]) for rule in blanks]
        for before, letter in zip([None, *letters], letters, strict=False):
            tags = ("u",) * (under[letter] in written)
            is_next = before and not any(before.middle < rule.x < letter.middle for rule in blanks)
            space = self._space(before, letter) if before and is_next else ""
            placed.append(
                (
                    letter.middle,
                    [Span(space, tags if before and under[before] else ()), Span(letter.text, tags)],
                )
            )
        return write_line([span for _, spans in sorted(placed, key=lambda each: each[0]) for span in spans])

    def _space(self, before: Letter, letter: Letter) -> str:
        gap = (letter.middle - before.middle) / self.size - (_width(before) + _width(letter)) / 2
        if before.text in "(（" and letter.text in ")）":
            return " "
        is_wide = gap > 1.1 or (
            gap > 0.5 and letter.spaced and letter.text in "BCDEFGH" and not before.text.isascii()
        )
        return "\t" if is_wide else " " * (letter.spaced or (before.text == "." and gap > 0.3))


def _width(letter: Letter) -> float:
    return 0.5 if letter.text.isascii() else 1


def pitch_of(lines: list[list[Letter]], least: int = 1) -> float:
    """The size of Chinese text, from how far its characters stand apart; 0 if there are too few."""
    runs = (
        list(run)
        for line in lines
        for is_chinese, run in groupby(line, lambda c: bool(CHINESE.match(c.text)))
        if is_chinese
    )
    steps = [(run[-1].middle - run[0].middle) / (len(run) - 1) for run in runs if len(run) > least]
    return median(steps) if steps else 0


def parted(letters: list[Letter], walls: list[Box], em: float) -> Iterator[list[Letter]]:
    """OCR reads across the cells of a table, a gutter, and the gap between a line and a figure's label."""
    start, em = 0, max(em, pitch_of([letters]))
    for at, (before, letter) in enumerate(pairwise(letters), 1):
        is_walled = any(wall.holds(before.centre) != wall.holds(letter.centre) for wall in walls)
        if is_walled or (letter.middle - before.middle > 2.1 * em and before.text not in "(（"):
            yield letters[start:at]
            start = at
    yield letters[start:]
