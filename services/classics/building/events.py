"""Stored events, best attested first: our table, the origins of idioms, and the historians' verdicts."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from services.classics.books import TITLES, passage_slug
from services.classics.building.appraisals import Verdict
from services.classics.building.slugs import new_slug
from services.classics.building.text import Shelf
from services.classics.folding import around, fold, key_list, opening_of, unfold
from storage.classics.corpus import Paragraph
from storage.classics.writing import CorpusWriter

_BOOKS = {title: slug for slug, title in TITLES.items()}
_ORIGIN = re.compile(rf"《({'|'.join(_BOOKS)})([^》]*)》[^“《]{{0,8}}“([^”]+)")
_RUN = 6  # characters in a row that an idiom's quotation must share with a paragraph


@dataclass
class Event:
    title: str
    kind: str
    status: str
    sources: list[tuple[Paragraph, str]]
    aliases: Sequence[str] = ()
    persons: Sequence[str] = ()
    year: int | None = None
    place: str | None = None
    slug: str = ""
    id: int = field(default=0, init=False)


def table_events(shelf: Shelf, rows: list[dict[str, Any]]) -> list[Event]:
    events = [
        Event(
            row["title"],
            "事件",
            "model_drafted",
            [shelf.anchored(anchor) for anchor in row["sources"]],
            aliases=row["aliases"],
            persons=row["persons"],
            year=row["year"],
            place=row["place"],
        )
        for row in rows
    ]
    return sorted(events, key=lambda event: -len({paragraph.book for paragraph, _ in event.sources}))


def verdict_events(verdicts: list[Verdict]) -> list[Event]:
    seen: Counter[int] = Counter()
    events = []
    for paragraph, opener, speaker, text in verdicts:
        seen[paragraph.id] += 1
        slug = f"{passage_slug(paragraph)}-ping{seen[paragraph.id]}"
        sources = [(paragraph, opening_of(text, 200))]
        events.append(
            Event(
                f"{paragraph.chapter}·{opener}", "评价", "rule_derived", sources, persons=[speaker], slug=slug
            )
        )
    return events


def idiom_events(shelf: Shelf, dictionary: str) -> list[Event]:
    origins = [
        (word, _BOOKS[title], fold(chapter), fold(quotation))
        for _, word, _, _, origin, *_ in csv.reader(dictionary.splitlines())
        for title, chapter, quotation in _ORIGIN.findall(origin)
    ]
    holders = _holders(shelf, {run for *_, quotation in origins for run in _runs(quotation)})
    sources: dict[str, dict[int, tuple[Paragraph, str]]] = {}
    for word, book, chapter, quotation in origins:
        if len(quotation) >= _RUN:
            shared = [(p, run) for run in _runs(quotation) for p in holders.get(run, ()) if p.book == book]
        else:
            shared = [(p, quotation) for p in shelf.paragraphs if p.book == book and quotation in p.key]
        if quotation and shared:
            paragraph, excerpt = _best_source(shared, chapter)
            sources.setdefault(word, {})[paragraph.id] = (paragraph, excerpt)
    return [Event(word, "场景", "third_party", list(found.values())) for word, found in sources.items()]


def _runs(key: str) -> list[str]:
    return [key[start : start + _RUN] for start in range(len(key) - _RUN + 1)]


def _holders(shelf: Shelf, runs: set[str]) -> dict[str, list[Paragraph]]:
    holders: dict[str, list[Paragraph]] = {}
    for paragraph in shelf.paragraphs:
        for run in runs.intersection(_runs(paragraph.key)):
            holders.setdefault(run, []).append(paragraph)
    return holders


def _best_source(shared: list[tuple[Paragraph, str]], chapter: str) -> tuple[Paragraph, str]:
    """The paragraph that shares most with the quotation; among equals, the one in the chapter named."""
    counts = Counter(paragraph for paragraph, _ in shared)
    best = max(counts, key=lambda p: (counts[p], len(set(chapter) & set(fold(p.chapter)))))
    found = sorted((best.key.index(run), len(run)) for paragraph, run in shared if paragraph is best)
    start = found[0][0]
    end = max(offset + length for offset, length in found if offset < start + 150)
    return best, around(best.text, *unfold(best.text, start, end))


def store_events(writer: CorpusWriter, events: Iterable[Event]) -> None:
    taken: set[str] = set()
    for event in events:
        event.slug = event.slug or new_slug(event.title, taken)
        excerpts = [excerpt for _, excerpt in event.sources]
        event.id = writer.add(
            "events",
            slug=event.slug,
            title=event.title,
            kind=event.kind,
            year=event.year,
            status=event.status,
            books="|" + "|".join(paragraph.book for paragraph, _ in event.sources) + "|",
            name_keys=key_list([event.title, *event.aliases]),
            summary_key=fold(excerpts[0]),
        )
        writer.index_event(event.id, map(fold, [*event.persons, event.title, *excerpts]))
        for index, (paragraph, excerpt) in enumerate(event.sources):
            role = "评论" if event.kind == "评价" else "旁证" if index else "主叙"
            writer.add(
                "event_sources", event_id=event.id, paragraph_id=paragraph.id, role=role, excerpt=excerpt
            )
