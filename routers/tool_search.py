"""Ranks tools against a request in Chinese or English, by BM25.

FastMCP's search transform takes a Chinese sentence for one word, and runs reads and writes through one tool.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from routers.api import routed_operations
from services.core.names import fold
from storage.resources import data_path

_ENDINGS = re.compile(r"(?<=\w{3})(ing|ed|es|s|e|ion|y|ies)$")
_FILLERS = re.compile(
    r"帮我|帮忙|麻烦|一下|请问|我想|我要|给我|我的|我们|这个|那个|这份|这些|[的了把吗呢吧]"
    r"|\b(an?|the|of|to|for|in|on|at|is|are|it|me|my|i|this|that|and|or|with|please|can|you|do)\b"
)
# A tool's name and its words count for this many mentions in its description.
_WEIGHT = 4
_SATURATION, _LENGTH_SHARE = 3.0, 0.5


@cache
def teachers_words() -> dict[str, str]:
    """How teachers ask for each tool."""
    lines = data_path("tool_words.tsv").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines if not line.startswith("#"))


def rank(query: str) -> list[str]:
    """The tools that share a term with the query, the best first. Those that it names lead."""
    asked = Counter(dict.fromkeys(_terms(query), 1))
    scores: Counter[str] = Counter()
    for term in asked:
        scores.update(_index().get(term, {}))
    named = [word for word in re.findall(r"[a-z]+(?:_[a-z]+)+", fold(query)) if word in routed_operations()]
    return list(dict.fromkeys([*named, *(name for name, _ in scores.most_common())]))


def _terms(text: str) -> Iterator[str]:
    """English stems, and Chinese characters singly and in pairs."""
    for word in re.findall(r"[a-z]+|[\u3400-\u9fff]+", _FILLERS.sub(" ", fold(text).replace("_", " "))):
        if word.isascii():
            yield _ENDINGS.sub("", word)
        else:
            yield from word
            yield from (word[at : at + 2] for at in range(len(word) - 1))


@cache
def _index() -> dict[str, dict[str, float]]:
    """What each term adds to each tool's score."""
    counts = {
        name: Counter(
            [*_terms(op.description), *list(_terms(f"{name} {teachers_words().get(name, '')}")) * _WEIGHT]
        )
        for name, op in routed_operations().items()
    }
    usual = sum(terms.total() for terms in counts.values()) / len(counts)
    tools_with = Counter(term for terms in counts.values() for term in terms)
    index: dict[str, dict[str, float]] = {term: {} for term in tools_with}
    for name, terms in counts.items():
        damping = _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * terms.total() / usual)
        for term, count in terms.items():
            rarity = math.log(1 + (len(counts) - tools_with[term] + 0.5) / (tools_with[term] + 0.5))
            # One character says less than a word.
            index[term][name] = rarity * count / (count + damping) * (0.5 if len(term) == 1 else 1)
    return index
