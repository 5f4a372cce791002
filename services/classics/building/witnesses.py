"""Reading a second edition, and finding the stretch of it that answers to each of our paragraphs."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from rapidfuzz.distance import Indel

from services.classics.building.text import Chapter
from services.classics.chains import longest_chain
from services.classics.folding import letters
from services.classics.forms import usual_forms, usual_key

UNREADABLE = "□"
_MARKUP = re.compile(r"(?m)^[#*].*|<[^>\n]*>|^[A-Z]?\d[\d.]*(?:《.*》)?")
_COMMENTARY = re.compile(r"\([^()]*\)")
_UNENCODED = re.compile(r"&\w+;|\[[^\]\n]{1,9}]|[\ue000-\uf8ff]")
_ORIGINAL = re.compile(r"(?m)^古文：(.*)")
_INDENTED_VERDICT = re.compile(r"(?m)^\u3000+臣光曰.*\n(?:[\u3000<#].*\n)*")
_RUN, _STRIDE = 8, 6  # every sixth run of eight characters is a landmark
_EDGE, _DRIFT = 3, 15
_ALIKE = 0.7


def kanseki_text(file: str) -> str:
    """The main text of a Kanseki Repository file: no markup, commentary or punctuation."""
    text = _COMMENTARY.sub("", _UNENCODED.sub(UNREADABLE, _MARKUP.sub("", file)))
    return letters(re.sub(r"[!-~]+", "", text))


def indented_verdicts(file: str) -> list[str]:
    """司马光's, which the woodblocks set lower than the narrative."""
    return [kanseki_text(verdict) for verdict in _INDENTED_VERDICT.findall(file)]


def originals_of(bitext: str) -> str:
    return letters("".join(_ORIGINAL.findall(bitext)))


class Witness:
    def __init__(self, texts: Iterable[str]) -> None:
        self.text = "".join(texts)
        self.key = usual_key(self.text)
        self._landmarks: dict[str, int] = {}
        for at in range(0, len(self.key) - _RUN, _STRIDE):
            run = self.key[at : at + _RUN]
            self._landmarks[run] = -1 if run in self._landmarks else at

    def stretches(self, chapter: Chapter) -> Iterator[tuple[int, str]]:
        """The id of each paragraph that the edition has, with its text there."""
        keys = [usual_forms(paragraph.key) for paragraph in chapter.paragraphs]
        chain = self._chain("".join(keys))
        places, start = [ours for ours, _ in chain], 0
        reached = 0
        for paragraph, key in zip(chapter.paragraphs, keys, strict=True):
            end = start + len(key)
            first, last = bisect_left(places, start), bisect_left(places, end - _RUN + 1)
            # The landmarks inside the paragraph speak first, then those next to it.
            heads = [start + theirs - ours for ours, theirs in reversed(chain[max(0, first - 1) : first + 1])]
            tails = [end + theirs - ours for ours, theirs in chain[max(0, last - 1) : last + 1]]
            start = end
            found = self._between(key, heads, tails) if key else None
            if key and not found and reached:  # words that recur in the book have no landmarks of their own
                found = self._between(key, [reached], [reached + len(key)])
            if found:
                reached = found.stop
                yield paragraph.id, self.text[found]

    def _chain(self, key: str) -> list[tuple[int, int]]:
        """The longest series of landmarks that both editions have in one order, as pairs of offsets."""
        find = self._landmarks.get
        shared = [(at, there) for at in range(len(key)) if (there := find(key[at : at + _RUN], -1)) >= 0]
        return longest_chain(shared)

    def _between(self, key: str, heads: list[int], tails: list[int]) -> slice | None:
        starts = dict.fromkeys(self._nearest(key[:_EDGE], at) for at in heads)
        closing = key[-_EDGE:]
        ends = dict.fromkeys(self._nearest(closing, at - len(closing)) + len(closing) for at in tails)
        spans = [slice(a, b) for a in starts for b in ends if 0 < b - a < 2 * len(key)]
        scored = [(Indel.normalized_similarity(key, self.key[span]), span) for span in spans]
        score, span = max(scored, key=lambda pair: pair[0], default=(0, None))
        return span if score >= _ALIKE else None

    def _nearest(self, words: str, at: int) -> int:
        at = max(0, at)
        after = self.key.find(words, at, at + _DRIFT + len(words))
        before = self.key.rfind(words, max(0, at - _DRIFT), at + len(words))
        return min((found for found in (after, before) if found >= 0), key=lambda f: abs(f - at), default=at)
