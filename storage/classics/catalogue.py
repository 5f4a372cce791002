"""Queries on what was derived from the text: events, people, places and qualities."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from storage.classics.corpus import Corpus, Row, Span, phrase


class Site(NamedTuple):
    """A province, a city in it, or a county in that."""

    province: str
    city: str | None = None
    county: str | None = None

    @classmethod
    def of(cls, row: Row) -> "Site":
        return cls(row["province"], row["city"], row["county"])

    @property
    def parts(self) -> list[str]:
        return [part for part in self if part]


class Who(NamedTuple):
    """Known people by id. The names serve for anybody else, and in a corpus that has no involvement."""

    ids: Sequence[int]
    names: Sequence[str]


def list_pieces(corpus: Corpus) -> list[Row]:
    return corpus.rows("SELECT * FROM pieces ORDER BY rowid")


def list_events(corpus: Corpus, keyword: str, who: Who, book: str, kind: str) -> list[Row]:
    """Whole titles and aliases first, then parts of them, then summaries. Empty filters pass everything."""
    if who.ids and corpus.is_current:
        involving = "id IN (SELECT event_id FROM involvement JOIN json_each(?2) ON person_id = value)"
        people = json.dumps(who.ids)
    else:
        involving = "id IN (SELECT rowid FROM event_people(?2))" if who.names else "?2 = ''"
        people = " OR ".join(map(phrase, who.names))
    query = f"""SELECT id, slug, title, kind, year, status,
            CASE WHEN ?1 = '' OR instr(name_keys, '|' || ?1 || '|') THEN 0
                 WHEN instr(name_keys, ?1) THEN 1 ELSE 2 END AS distance
        FROM events WHERE {involving} AND (instr(name_keys, ?1) OR instr(summary_key, ?1))
        AND instr(books, ?3) AND instr(kind, ?4) ORDER BY distance, id"""
    return corpus.rows(query, keyword, people, book and f"|{book}|", kind)


def named_events(corpus: Corpus) -> list[Row]:
    return corpus.rows("SELECT id, name_keys FROM events WHERE kind = '事件'")


def get_event(corpus: Corpus, event_id: int) -> Row:
    return corpus.rows("SELECT * FROM events WHERE id = ?", event_id)[0]


def event_sources(corpus: Corpus, event_id: int) -> list[Row]:
    return corpus.rows("SELECT * FROM event_sources WHERE event_id = ? ORDER BY rowid", event_id)


def names_near(corpus: Corpus, key: str) -> list[str]:
    """The names of its length that begin or end as it does."""
    query = """SELECT key FROM person_names
        WHERE length(key) = ? AND (substr(key, 1, 1) = ? OR substr(key, -1) = ?)"""
    return [row["key"] for row in corpus.rows(query, len(key), key[:1], key[-1:])]


def persons_called(corpus: Corpus, key: str) -> list[Row]:
    query = """SELECT p.*, is_alias FROM person_names JOIN persons p ON p.id = person_id
        WHERE key = ? ORDER BY is_alias, p.id"""
    return corpus.rows(query, key)


def persons_spelled(corpus: Corpus, pinyin: str) -> list[Row]:
    """By their slug, with or without its number."""
    return corpus.rows(
        "SELECT * FROM persons WHERE slug = ?1 OR slug BETWEEN ?1 || '-' AND ?1 || '.'", pinyin
    )


def persons_with_part(corpus: Corpus, key: str) -> list[Row]:
    """By a folded part of their own name, not of an alias or a slug."""
    query = """SELECT p.* FROM person_names JOIN persons p ON p.id = person_id
        WHERE instr(key, ?) AND NOT is_alias AND key != replace(slug, '-', '') ORDER BY p.id LIMIT 10"""
    return corpus.rows(query, key)


def unshared_names(corpus: Corpus, person_id: int) -> list[str]:
    query = """SELECT key FROM person_names n WHERE person_id = ?1 AND (NOT is_alias OR NOT EXISTS
        (SELECT 1 FROM person_names WHERE key = n.key AND person_id != ?1))"""
    return [row["key"] for row in corpus.rows(query, person_id)]


def biographies(corpus: Corpus, person_id: int) -> list[Span]:
    rows = corpus.rows("SELECT first, last FROM biographies WHERE person_id = ? ORDER BY rowid", person_id)
    return [(first, last) for first, last in rows]


def appraisals(corpus: Corpus, person_id: int, limit: int) -> list[Row]:
    return corpus.rows(
        "SELECT * FROM appraisals WHERE person_id = ? ORDER BY rowid LIMIT ?", person_id, limit
    )


def relations(corpus: Corpus, person_id: int, limit: int) -> list[Row]:
    return corpus.rows("SELECT * FROM relations WHERE person_id = ? ORDER BY rowid LIMIT ?", person_id, limit)


def qualities_of(corpus: Corpus, person_id: int) -> list[Row]:
    query = """SELECT slug, name, polarity, status, quote, paragraph_id, max(score) AS score
        FROM evidence JOIN qualities ON slug = quality WHERE person_id = ?
        GROUP BY slug ORDER BY score DESC, slug"""
    return corpus.rows(query, person_id)


def list_qualities(corpus: Corpus) -> list[Row]:
    return corpus.rows("SELECT * FROM qualities ORDER BY rowid")


def evidence_for(corpus: Corpus, quality: str, *, drafts: bool) -> list[Row]:
    query = """SELECT e.*, p.slug AS person_slug FROM evidence e LEFT JOIN persons p ON p.id = person_id
        WHERE quality = ? AND (? OR e.status != 'draft') ORDER BY score DESC, e.rowid"""
    return corpus.rows(query, quality, drafts)


def divisions_called(corpus: Corpus, key: str) -> list[Row]:
    return corpus.rows("SELECT * FROM divisions WHERE key = ?1 OR stem = ?1 ORDER BY rowid", key)


def places_called(corpus: Corpus, key: str) -> list[Row]:
    return corpus.rows("SELECT * FROM places WHERE key = ? ORDER BY id", key)


_AT_SITE = """FROM places p JOIN place_stories s ON s.place_id = p.id WHERE province = ?1
    AND (?2 IS NULL OR city = ?2) AND (?3 IS NULL OR county = ?3) AND (?4 IS NULL OR key = ?4)"""


def count_stories(corpus: Corpus, site: Site, ancient: str | None) -> int:
    return int(corpus.rows(f"SELECT count(DISTINCT paragraph_id) {_AT_SITE}", *site, ancient)[0][0])


def list_stories(corpus: Corpus, site: Site, ancient: str | None, limit: int) -> list[Row]:
    query = f"""SELECT p.*, s.* FROM (SELECT s.rowid AS story, min(rank) AS best {_AT_SITE}
            GROUP BY paragraph_id ORDER BY best, story LIMIT ?5)
        CROSS JOIN place_stories s ON s.rowid = story CROSS JOIN places p ON p.id = s.place_id
        ORDER BY best, story"""
    return corpus.rows(query, *site, ancient, limit)
