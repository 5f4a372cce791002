"""Finds questions that are worded like one, by the cosine of their character pairs weighted by rarity."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from services.bank.matching import wording

# Chosen on half of TAL's questions; docs/figures.md has the other half.
LEAST_ALIKE = 0.1
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class WordingIndex:
    def __init__(self, texts: Mapping[str, str]) -> None:
        """`texts` are questions' searched texts, by id."""
        self._holders: dict[str, list[str]] = defaultdict(list)
        pairs = {key: _pairs(text) for key, text in texts.items()}
        for key, own in pairs.items():
            for pair in own:
                self._holders[pair].append(key)
        self._size = len(texts) + 1
        self._weights = {pair: self._weight(len(keys)) for pair, keys in self._holders.items()}
        self._lengths = {
            key: math.sqrt(sum(map(self._weights.__getitem__, own))) for key, own in pairs.items()
        }

    def like(self, text: str, limit: int) -> list[tuple[str, float]]:
        """The closest first, each with its likeness from 0 to 1."""
        weights = {pair: self._weights.get(pair) or self._weight(1) for pair in sorted(_pairs(text))}
        length, shared = math.sqrt(sum(weights.values())), defaultdict[str, float](float)
        for pair, weight in weights.items():
            for key in self._holders.get(pair, ()):
                shared[key] += weight
        scores = {key: round(total / (length * self._lengths[key]), 6) for key, total in shared.items()}
        return [(key, score) for key, score in Counter(scores).most_common(limit) if score >= LEAST_ALIKE]

    def _weight(self, holders: int) -> float:
        return math.log(self._size / holders)


def _pairs(text: str) -> set[str]:
    """Numbers all read alike: the same question with other numbers is what practice wants."""
    words = _NUMBER.sub("0", wording(text))
    return {words[at : at + 2] for at in range(len(words) - 1)}
