"""Checking that a sentence is really in the books."""

import re
from collections import Counter
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, StringConstraints

from services.classics import library
from services.classics.alignment import Alignment, align
from services.classics.books import cite
from services.classics.folding import around, fold, unfold
from services.classics.schemas import Excerpt, Reply, clamped
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Model
from storage.classics.corpus import Corpus, Paragraph
from storage.classics.writing import pairs_of
from storage.errors import InvalidInput

_CLOSE_ENOUGH = 0.75
_SHORTEST_INEXACT = 6
_CANDIDATES = 20
_PAIRS_TRIED = 40
_SPEAKER = re.compile(r"^[^，。：:]{1,8}[曰云说][：:，,]")
_MESSAGES = {
    "exact": None,
    "differs": "The books word it differently: quote the excerpt. The transcription has typos of its own, so "
    "check a small difference against a printed edition.",
    "absent": "It is not in these nine books. It may come from another work or a commentary, or be invented.",
}


class Difference(Model):
    given: str
    source: str


class Match(Excerpt):
    score: float
    differences: list[Difference]


class Quotation(Reply):
    verdict: Literal["exact", "differs", "absent"]
    matches: list[Match]


class _Found(NamedTuple):
    paragraphs: list[Paragraph]
    alignment: Alignment


@operation(access="teacher", manual=True)
def find_quotation(
    ctx: Context,
    *,
    text: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=500),
        Field(description="The sentence as remembered, simplified or traditional; punctuation is ignored."),
    ],
    limit: Annotated[int, clamped(5, 50), Field(description="How many to return, 1 to 50.")] = 5,
) -> Quotation:
    """Check whether a sentence is really in the classical books, and in what words. Call it before quoting.

    `exact`: it is there. `differs`: use the match's wording. `absent`: do not attribute it to these books.
    """
    if not (key := fold(text)):
        raise InvalidInput("text holds only punctuation.", zh="请输入要核对的句子。")
    with library.opened(ctx) as corpus:
        found = (
            _exact(corpus, key, limit)
            or _after_speaker(corpus, text, limit)
            or _similar(corpus, key)
            or _rearranged(corpus, text)
        )
    exact = [one for one in found if not one.alignment.changes]
    verdict: Literal["exact", "differs", "absent"] = "exact" if exact else "differs" if found else "absent"
    return Quotation(
        axis="quotation",
        query={"text": text, "limit": limit},
        message=_MESSAGES[verdict],
        verdict=verdict,
        matches=[_match(ctx, text, one) for one in (exact or found)[:limit]],
    )


def _exact(corpus: Corpus, key: str, limit: int) -> list[_Found]:
    """Each book's first, before any book's second."""
    ids = corpus.containing(key)
    if len(ids) > limit:
        starts = corpus.book_starts()
        firsts = {next((number for number in ids if number >= start), ids[0]) for start in starts}
        ids = list(dict.fromkeys([*sorted(firsts), *ids]))
    return [
        _Found([p], Alignment(1, p.key.index(key), p.key.index(key) + len(key), []))
        for p in corpus.paragraphs(ids[:limit])
    ]


def _similar(corpus: Corpus, key: str) -> list[_Found]:
    if len(key) < _SHORTEST_INEXACT:
        return []
    pairs = list(dict.fromkeys(pairs_of(key)))
    weights: Counter[int] = Counter()
    for pair in pairs[:: len(pairs) // _PAIRS_TRIED + 1]:
        holders = corpus.containing(pair)
        if len(holders) < 3000:  # commoner pairs tell nothing
            weights.update(dict.fromkeys(holders, 13 - len(holders).bit_length()))
    found = []
    for paragraph in corpus.paragraphs(number for number, _ in weights.most_common(_CANDIDATES)):
        if one := _aligned(corpus, key, paragraph):
            found.append(one)
    distinct = {tuple(p.id for p in one.paragraphs): one for one in found}
    return sorted(distinct.values(), key=lambda one: (-one.alignment.score, one.paragraphs[0].id))


def _aligned(corpus: Corpus, key: str, paragraph: Paragraph) -> _Found | None:
    """The sentence may run on over the paragraph's edges, so its neighbours are read too."""
    reach = 1 + len(key) // 30
    nearby = corpus.paragraphs(range(paragraph.id - reach, paragraph.id + reach + 1))
    nearby = [p for p in nearby if (p.book, p.seq) == (paragraph.book, paragraph.seq)]
    alignment = align(key, "".join(p.key for p in nearby))
    if not alignment or alignment.score < _CLOSE_ENOUGH:
        return None
    covered, offset, skipped = [], 0, 0
    for p in nearby:
        if offset + len(p.key) <= alignment.start:
            skipped += len(p.key)
        elif offset < alignment.end:
            covered.append(p)
        offset += len(p.key)
    changes = [(a, b, c - skipped, d - skipped) for a, b, c, d in alignment.changes]
    return _Found(
        covered, Alignment(alignment.score, alignment.start - skipped, alignment.end - skipped, changes)
    )


def _rearranged(corpus: Corpus, text: str) -> list[_Found]:
    """Every clause is there, close together, but in another order or with words between."""
    clauses = [key for clause in re.split(r"\W+", text) if (key := fold(clause))]
    length = sum(map(len, clauses))
    if len(clauses) < 2 or min(map(len, clauses)) < 3:
        return []
    found = []
    shared = set.intersection(*(set(corpus.containing(clause)) for clause in clauses))
    for p in corpus.paragraphs(sorted(shared)[:_CANDIDATES]):
        start = min(p.key.index(clause) for clause in clauses)
        end = max(p.key.index(clause) + len(clause) for clause in clauses)
        if length <= end - start <= 3 * length:
            found.append(_Found([p], Alignment(_CLOSE_ENOUGH, start, end, [(0, length, start, end)])))
    return found


def _after_speaker(corpus: Corpus, text: str, limit: int) -> list[_Found]:
    """孔子说：… is judged by what he is made to say."""
    speaker = _SPEAKER.match(text)
    if not speaker or len(said := fold(text[speaker.end() :])) < 4:
        return []
    found = _exact(corpus, said, limit) or _similar(corpus, said)
    return [_unattributed(one, fold(speaker[0]), said) for one in found]


def _unattributed(found: _Found, speaker: str, said: str) -> _Found:
    """Unless the source has the same speaker just before the words, the speaker is a difference."""
    score, start, end, changes = found.alignment
    length = len(speaker)
    changes = [(a + length, b + length, c, d) for a, b, c, d in changes]
    if not found.paragraphs[0].key.endswith(speaker, 0, start):
        changes.insert(0, (0, length, start, start))
        score *= len(said) / (len(said) + length / 4)
    return _Found(found.paragraphs, Alignment(score, start, end, changes))


def _match(ctx: Context, given: str, found: _Found) -> Match:
    source = "\n".join(paragraph.text for paragraph in found.paragraphs)
    score, start, end, changes = found.alignment
    return Match(
        score=round(score, 3),
        excerpt=around(source, *unfold(source, start, end)),
        differences=[
            Difference(given=_words(given, a, b), source=_words(source, c, d)) for a, b, c, d in changes
        ],
        citation=cite(ctx, found.paragraphs[0], found.paragraphs[-1].para),
    )


def _words(text: str, start: int, end: int) -> str:
    return text[slice(*unfold(text, start, end))] if end > start else ""
