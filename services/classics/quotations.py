"""Checking that a sentence is really in the books."""

import re
from collections import Counter
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, StringConstraints

from services.classics import library
from services.classics.abridgements import Abridgement, find_abridgement, passage_in
from services.classics.alignment import Alignment, align
from services.classics.books import book_slug, cite
from services.classics.editions import Edition, in_second_edition
from services.classics.folding import around, fold, opening_of, unfold
from services.classics.forms import same_words, usual_key
from services.classics.schemas import Difference, Excerpt, Reply, absent, clamped
from services.classics.tracing import is_stock
from services.classics.variants import variants_in
from services.core.context import Context
from services.core.operation import operation
from storage.classics.corpus import Corpus, Paragraph
from storage.classics.writing import pairs_of
from storage.errors import InvalidInput

_CLOSE_ENOUGH = 0.75
_SHORTEST_INEXACT = 6
_LONGEST_QUOTATION = 500
_CANDIDATES = 20
_PAIRS_TRIED = 40
_SPEAKER = re.compile(r"^[^，。：:]{1,8}[曰云说][：:，,]")
_MESSAGES = {
    "exact": None,
    "differs": "The books word it differently: quote the excerpt. The transcription has typos of its own, so "
    "check a small difference against a printed edition.",
    "absent": "It is not in these nine books. It may come from another work or a commentary, or be invented.",
    "first": "Our text has these words, but the second edition differs there, and either may be wrong: see "
    "`variants`.",
    "second": "The second edition has these words. Ours, in the excerpt, differs there: see `variants`.",
    "abridged": "It is abridged or adapted from the place cited; `passage` shows the cuts and changes.",
    "parallel": "It is not from these nine books, though one of them shares a part: see `passage`.",
    "stock": "Dates, ages and deaths are worded alike in many books, so these words show no source.",
}


class Match(Excerpt):
    score: float
    differences: list[Difference]
    edition: Edition | None = Field(
        default=None, exclude_if=absent, description="Which has these very words. The excerpt is the first's."
    )


class Quotation(Reply):
    verdict: Literal["exact", "differs", "absent"]
    matches: list[Match]
    passage: Abridgement | None = Field(default=None, exclude_if=absent, description="For a long text.")


class _Found(NamedTuple):
    paragraphs: list[Paragraph]
    alignment: Alignment


@operation(access="teacher", manual=True)
def find_quotation(
    ctx: Context,
    *,
    text: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=8000),
        Field(description="A sentence or a whole exam passage, in either script. Punctuation is ignored."),
    ],
    limit: Annotated[int, clamped(5, 50), Field(description="How many to return, 1 to 50.")] = 5,
) -> Quotation:
    """Check whether a sentence is really in the classical books, and in what words. Call it before quoting.

    `exact`: it is there. `differs`: use the match's wording. `absent`: do not attribute it to these books.
    An abridged passage `differs`, and `passage` gives its source, with each cut and change.
    """
    words = passage_in(text)
    if not (key := fold(words)):
        raise InvalidInput("text holds only punctuation.", zh="请输入要核对的句子。")
    with library.opened(ctx) as corpus:
        found = _exact(corpus, key, limit)
        passage = None if found else find_abridgement(ctx, corpus, words)
        if not found and len(key) <= _LONGEST_QUOTATION and not is_stock(key):
            found = (
                _after_speaker(corpus, words, limit) or _similar(corpus, key) or _rearranged(corpus, words)
            )
        matches = [_match(ctx, corpus, words, one) for one in found[:limit]]
        if passage and passage.is_source and not matches:
            matches = _stretches(corpus, passage)
    exact = [match for match in matches if match.edition]
    verdict: Literal["exact", "differs", "absent"] = "exact" if exact else "differs" if matches else "absent"
    case: str = verdict
    if is_stock(key):
        case = "stock"
    elif exact:
        case, passage = _attestation(exact), None
    elif passage:
        case = "abridged" if matches else "parallel"
    return Quotation(
        axis="quotation",
        query={"text": text, "limit": limit},
        message=_MESSAGES[case],
        corpus_note=library.note_on(corpus),
        verdict=verdict,
        matches=(exact or matches)[:limit],
        passage=passage,
    )


def _attestation(exact: list[Match]) -> str:
    """Words that one edition alone has may be its typing error."""
    if any(match.edition == "both" for match in exact):
        return "exact"
    if exact[0].edition == "second":
        return "second"
    return "first" if any(v.second_edition is not None for v in exact[0].citation.variants) else "exact"


def _stretches(corpus: Corpus, passage: Abridgement) -> list[Match]:
    """A match for each chapter that a long passage draws on. The excerpt opens its first 段."""
    is_whole = all(segment.kind == "same" for segment in passage.segments)
    matches = []
    for citation in passage.citations:
        chapters = corpus.chapters(book_slug(citation.book))
        first = next(row["first"] for row in chapters if row["title"] == citation.chapter)
        opening = opening_of(corpus.paragraph(first + (citation.para_start or 1) - 1).text, 100)
        edition: Edition | None = "first" if is_whole else None
        matches.append(
            Match(excerpt=opening, citation=citation, score=passage.share, differences=[], edition=edition)
        )
    return matches


def _exact(corpus: Corpus, key: str, limit: int) -> list[_Found]:
    """Each book's first, before any book's second."""
    ids = corpus.containing(key)
    if not ids:
        return [
            _Found([paragraph], alignment) for paragraph, alignment in in_second_edition(corpus, key, limit)
        ]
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


def _match(ctx: Context, corpus: Corpus, given: str, found: _Found) -> Match:
    source = "\n".join(paragraph.text for paragraph in found.paragraphs)
    score, start, end, changes = found.alignment
    key, ours = usual_key(given), "".join(paragraph.key for paragraph in found.paragraphs)
    theirs = corpus.second_edition([paragraph.id for paragraph in found.paragraphs])
    changes = [(a, b, c, d) for a, b, c, d in changes if not same_words(key[a:b], ours[c:d])]
    span = unfold(source, start, end)
    excerpt = around(source, *span)
    citation = cite(ctx, found.paragraphs[0], found.paragraphs[-1].para, quoting=excerpt.partition("\n")[0])
    edition: Edition | None = None
    if not changes and same_words(key, ours[max(0, end - len(key)) : end]):
        disputed = any(v.second_edition is not None for v in variants_in(found.paragraphs[0], *span))
        is_shared = key in theirs or (theirs and not disputed and len(found.paragraphs) == 1)
        edition = "both" if is_shared else "first"
    elif not changes or key in theirs:
        edition, changes = "second", []
    return Match(
        score=1 if edition else round(score, 3),
        excerpt=excerpt,
        differences=[
            Difference(
                given=_words(given, a, b),
                source=_words(source, c, d),
                second_edition_agrees=key[max(0, a - 2) : b + 2] in theirs if theirs else None,
            )
            for a, b, c, d in changes
        ],
        citation=citation,
        edition=edition,
    )


def _words(text: str, start: int, end: int) -> str:
    return text[slice(*unfold(text, start, end))] if end > start else ""
