"""Ranks tools against a request in Chinese or English, by BM25.

FastMCP's search transform takes a Chinese sentence for one word, and runs reads and writes through one tool.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from routers.routed import routed_operations
from services.core.names import fold
from storage.resources import data_path

_ENDINGS = re.compile(r"(?<=\w{3})(ing|ed|es|s|e|ion|y|ies)$")
_FILLERS = re.compile(
    r"帮我|帮忙|麻烦|一下|请问|我想|我要|给我|我的|我们|这个|那个|这份|这些|[的了把吗呢吧]"
    r"|\b(an?|the|of|to|for|in|on|at|is|are|it|me|my|i|this|that|and|or|with|please|can|you|do)\b"
)
# One weekday, number, title or quotation says as much as another.
_ALIKE = {
    re.compile(r"(?:周|星期|礼拜)[一二三四五六日天]"): "周几",
    re.compile(r"[\d.]*\d|[一二两三四五六七八九十]+(?=[道题节讲次班月点分])"): "几",
    re.compile(r"《(.*?)》"): r" 书名 \1 ",
    re.compile(r"[“「](.*?)[”」]"): r" 引语 \1 ",
}
# A tool's name, its words and its sayings count for this many mentions in its description.
_WEIGHTS = (4, 4, 3)
_SATURATION, _LENGTH_SHARE = 3.0, 0.5


@cache
def teachers_words() -> dict[str, list[str]]:
    """The words for each tool's job, then ways in which it is asked for."""
    lines = data_path("tool_words.tsv").read_text(encoding="utf-8").splitlines()
    return {name: words for name, *words in (line.split("\t") for line in lines if not line.startswith("#"))}


def rank(query: str) -> list[str]:
    """The tools that share a term with the query, best first. Any that it names or is a word for leads."""
    scores: Counter[str] = Counter()
    for term in dict.fromkeys(_terms(query)):
        scores.update(_index().get(term, {}))
    named = [word for word in re.findall(r"[a-z]+(?:_[a-z]+)+", fold(query)) if word in routed_operations()]
    named += [name for name, words in teachers_words().items() if fold(query) in fold(words[0]).split()]
    return list(dict.fromkeys([*named, *(name for name, _ in scores.most_common())]))


def _terms(text: str) -> Iterator[str]:
    """English stems, and Chinese characters singly and in pairs."""
    text = fold(text).replace("_", " ")
    for pattern, standing_for in _ALIKE.items():
        text = pattern.sub(standing_for, text)
    for word in re.findall(r"[a-z]+|[\u3400-\u9fff]+", _FILLERS.sub(" ", text)):
        if word.isascii():
            yield _ENDINGS.sub("", word)
        else:
            yield from word
            yield from (word[at : at + 2] for at in range(len(word) - 1))


@cache
def _index() -> dict[str, dict[str, float]]:
    """What each term adds to each tool's score."""
    counts = {name: Counter(_terms(op.description)) for name, op in routed_operations().items()}
    for name, terms in counts.items():
        for text, weight in zip([name, *teachers_words().get(name, ())], _WEIGHTS, strict=False):
            terms.update(list(_terms(text)) * weight)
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
