"""When two questions are too alike for one paper."""

import re
from dataclasses import dataclass

from services.bank.matching import fold_layout, search_text, wording
from services.richtext import asset_ids
from storage.bank.sampling import Candidate

_ALIKE = 0.85
_SPEAKS_FOR_ITSELF = 30  # a stem with fewer character pairs, such as 如图，求面积, is told by its figure
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_PUNCTUATION = re.compile(r"[\s,.;:?!。、()“”\"'_]")


@dataclass(frozen=True)
class Likeness:
    passage: str
    pairs: frozenset[str]
    numbers: tuple[str, ...]
    pictures: frozenset[str]
    family: str  # a mother question and its variants share one

    @classmethod
    def of(cls, question: Candidate) -> "Likeness":
        texts = [question.stem, *sorted(option["text"] for option in question.options)]
        words = wording(search_text(texts))
        bare = _PUNCTUATION.sub("", words)
        return cls(
            fold_layout(question.passage),
            frozenset(bare[at : at + 2] for at in range(len(bare))),
            tuple(sorted(_NUMBER.findall(words))),
            frozenset(asset for text in texts for asset in asset_ids(text)),
            question.mother_id or question.id,
        )

    def shared_with(self, other: "Likeness") -> float:
        """How much of their wording two questions share, from 0 to 1."""
        return len(self.pairs & other.pairs) / (len(self.pairs | other.pairs) or 1)


def near_duplicates(first: Likeness, second: Likeness) -> bool:
    """One question in slightly other words."""
    return first.numbers == second.numbers and _worded_alike(first, second)


def twins(first: Likeness, second: Likeness) -> bool:
    """Also the same question with other numbers, which a drill may want and a test does not."""
    return first.family == second.family or _worded_alike(first, second)


def _worded_alike(first: Likeness, second: Likeness) -> bool:
    if first.passage != second.passage:
        return False
    if first.pictures != second.pictures and len(first.pairs) < _SPEAKS_FOR_ITSELF:
        return False
    return 2 * len(first.pairs & second.pairs) >= _ALIKE * (len(first.pairs) + len(second.pairs))
