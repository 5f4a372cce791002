"""Applying `corrections.tsv`: a row changes the text only where its source has the corrected words."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from services.classics.building.sources import BuildFailed
from services.classics.building.witnesses import UNREADABLE
from services.classics.folding import modern
from services.classics.forms import usual_forms, usual_key
from storage.classics.corpus import Paragraph

SECOND_EDITION = "第二版本"
_CONTEXTS = ((3, 3), (5, 1), (1, 5))  # characters before and after that the second edition must share

Row = dict[str, str]


class Correction(NamedTuple):
    start: int
    end: int
    words: str  # in the place of start:end
    source: str
    evidence: str


class Corrector:
    """`elsewhere` gives the folded text of another source, or None if it is not installed."""

    def __init__(self, rows: list[Row], elsewhere: Callable[[str, Paragraph], str | None]) -> None:
        self._elsewhere = elsewhere
        self._patterns = [(row, re.compile(row["wrong"])) for row in rows if not row["chapter"]]
        self._placed: dict[tuple[str, str, int], list[Row]] = defaultdict(list)
        for row in rows:
            if row["chapter"]:
                self._placed[row["book"], row["chapter"], int(row["para"])].append(row)

    def correct(self, paragraph: Paragraph, stretch: str) -> tuple[str, list[Correction]]:
        """The new text, and for each change its span there and the words that it replaced."""
        rows = self._placed.get((paragraph.book, paragraph.chapter, paragraph.para), ())
        wanted = [self._at_its_place(row, paragraph, stretch) for row in rows]
        wanted += self._wherever_supported(paragraph, stretch) if stretch else ()
        text, done, made = "", 0, []
        for change in sorted(wanted, key=lambda change: change.start):
            if change.start >= done:
                text += paragraph.text[done : change.start]
                was, done = paragraph.text[change.start : change.end], change.end
                made.append(change._replace(start=len(text), end=len(text) + len(change.words), words=was))
                text += change.words
        return text + paragraph.text[done:], made

    def _at_its_place(self, row: Row, paragraph: Paragraph, stretch: str) -> Correction:
        wrong, right, evidence = row["wrong"], row["right"], usual_key(row["evidence"])
        is_second = row["source"] == SECOND_EDITION
        source = usual_key(stretch) if is_second else self._elsewhere(row["source"], paragraph)
        place = f"{wrong!r} in {paragraph.chapter} 段 {paragraph.para}"
        if paragraph.text.count(wrong) != 1:
            raise BuildFailed(f"The corrections name {place}, which is not there exactly once.")
        if usual_key(right) not in evidence or (source is not None and evidence not in source):
            raise BuildFailed(f"{row['source']} does not support the correction of {place}.")
        lead = _shared_start(wrong, right)
        tail = _shared_start(wrong[lead:][::-1], right[lead:][::-1])
        at = paragraph.text.index(wrong)
        words = right[lead : len(right) - tail]
        return Correction(at + lead, at + len(wrong) - tail, words, row["source"], row["evidence"])

    def _wherever_supported(self, paragraph: Paragraph, stretch: str) -> Iterator[Correction]:
        text, key = paragraph.text, None
        for row, pattern in self._patterns:
            for found in pattern.finditer(text) if row["book"] in ("", paragraph.book) else ():
                key = key or usual_key(stretch)
                if place := _place_in(key, text, found, row["right"]):
                    words = row["right"] or modern(usual_forms(stretch[place.start(1)]))
                    yield Correction(*found.span(), words, SECOND_EDITION, stretch[slice(*place.span())])


def _place_in(key: str, text: str, wrong: re.Match[str], right: str) -> re.Match[str] | None:
    """Where the second edition has `right`, or any one character, between the neighbours of `wrong`."""
    ours, sought = usual_key(wrong[0]), usual_key(right) or f"[^{UNREADABLE}]"
    left = usual_key(text[max(0, wrong.start() - 16) : wrong.start()])
    rest = usual_key(text[wrong.end() : wrong.end() + 16])
    for before, after in ((left[-a:], rest[:b]) for a, b in _CONTEXTS):
        if before + ours + after in key:
            return None
        lead, tail = (side.replace(ours or " ", ".") for side in (before, after))  # the slip may recur nearby
        places = list(re.finditer(f"{lead or '^'}({sought}){tail or '$'}", key))
        if len({place[1] for place in places}) == 1:
            return places[0]
    return None


def _shared_start(one: str, other: str) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
