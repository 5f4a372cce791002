"""The corpus file's tables, and filling a new one."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path

# A file is built again, not migrated. Format 1, without second edition, pieces or involvement, opens.
FORMAT = 2

# A `key` is folded text. Paragraph ids run in reading order, so a range of them is a stretch of a book.
_SCHEMA = """
CREATE TABLE layers (name TEXT PRIMARY KEY);
CREATE TABLE chapters (id INTEGER PRIMARY KEY, book TEXT, seq INT, juan INT, title TEXT, key TEXT,
    first INT, last INT);
CREATE INDEX chapters_by_book ON chapters (book, seq);
CREATE TABLE paragraphs (id INTEGER PRIMARY KEY, chapter_id INT, para INT, year INT, text TEXT, key TEXT,
    notes TEXT);
CREATE TABLE second_edition (paragraph_id INTEGER PRIMARY KEY, edition TEXT, key TEXT);
CREATE VIRTUAL TABLE second_pairs USING fts5(body, content='', columnsize=0,
    tokenize="ascii tokenchars '%_'");
CREATE TABLE pieces (title TEXT, name_keys TEXT, textbook TEXT, note TEXT, text TEXT, parts TEXT);
CREATE TABLE translations (paragraph_id INTEGER PRIMARY KEY, text TEXT, complete INT);
CREATE VIRTUAL TABLE pairs USING fts5(body, content='', columnsize=0, tokenize="ascii tokenchars '%_'");
CREATE VIRTUAL TABLE characters USING fts5(body, content='', columnsize=0, detail=none,
    tokenize="ascii tokenchars '%_'");
CREATE TABLE events (id INTEGER PRIMARY KEY, slug TEXT UNIQUE, title TEXT, kind TEXT, year INT, status TEXT,
    books TEXT, name_keys TEXT, summary_key TEXT);
CREATE VIRTUAL TABLE event_people USING fts5(body, content='', tokenize="ascii tokenchars '%_'");
CREATE INDEX events_by_kind ON events (kind);
CREATE TABLE event_sources (event_id INT, paragraph_id INT, role TEXT, excerpt TEXT);
CREATE INDEX sources_by_event ON event_sources (event_id);
CREATE TABLE persons (id INTEGER PRIMARY KEY, slug TEXT UNIQUE, name TEXT, era TEXT, aliases TEXT,
    status TEXT, paragraph_id INT, profile TEXT);
CREATE TABLE person_names (key TEXT, person_id INT, is_alias INT, PRIMARY KEY (key, person_id)) WITHOUT ROWID;
CREATE INDEX names_by_person ON person_names (person_id);
CREATE TABLE biographies (person_id INT, first INT, last INT);
CREATE TABLE appraisals (person_id INT, paragraph_id INT, speaker TEXT, excerpt TEXT, aspect TEXT);
CREATE TABLE relations (person_id INT, paragraph_id INT, other TEXT, relation TEXT, quote TEXT);
CREATE INDEX biographies_by_person ON biographies (person_id);
CREATE INDEX appraisals_by_person ON appraisals (person_id);
CREATE INDEX relations_by_person ON relations (person_id);
CREATE TABLE involvement (person_id INT, event_id INT, PRIMARY KEY (person_id, event_id)) WITHOUT ROWID;
CREATE TABLE divisions (key TEXT, stem TEXT, province TEXT, city TEXT, county TEXT);
CREATE INDEX divisions_by_key ON divisions (key);
CREATE INDEX divisions_by_stem ON divisions (stem);
CREATE TABLE places (id INTEGER PRIMARY KEY, ancient TEXT, key TEXT, province TEXT, city TEXT, county TEXT,
    status TEXT, doubtful INT);
CREATE INDEX places_by_key ON places (key);
CREATE INDEX places_by_site ON places (province, city, county);
CREATE TABLE place_stories (place_id INT, rank INT, paragraph_id INT, event_id INT, excerpt TEXT);
CREATE INDEX stories_by_place ON place_stories (place_id, rank, paragraph_id);
CREATE TABLE qualities (slug TEXT PRIMARY KEY, name TEXT, polarity TEXT, category TEXT, gloss TEXT,
    antonym_slug TEXT, name_keys TEXT);
CREATE TABLE evidence (quality TEXT, paragraph_id INT, person TEXT, person_id INT, event_id INT, quote TEXT,
    cue TEXT, status TEXT, score REAL);
CREATE INDEX evidence_by_quality ON evidence (quality, score DESC);
CREATE INDEX evidence_by_person ON evidence (person_id);
"""


def pairs_of(key: str) -> list[str]:
    return [first + second for first, second in pairwise(key)]


class CorpusWriter:
    """A corpus file being filled."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, table: str, **row: object) -> int:
        names, marks = ", ".join(row), ", ".join("?" * len(row))
        cursor = self._connection.execute(f"INSERT INTO {table} ({names}) VALUES ({marks})", [*row.values()])
        return cursor.lastrowid or 0

    def index(self, keys: Mapping[int, str]) -> None:
        """Neighbouring pairs make phrases quick even of common characters; singles find the rest."""
        self._fill("pairs", ((number, " ".join(pairs_of(key))) for number, key in keys.items()))
        self._fill("characters", ((number, " ".join(set(key))) for number, key in keys.items()))

    def index_second_edition(self, keys: Mapping[int, str]) -> None:
        self._fill("second_pairs", ((number, " ".join(pairs_of(key))) for number, key in keys.items()))

    def index_event(self, event_id: int, keys: Iterable[str]) -> None:
        """Make an event findable by the names in these texts. One character counts only as a whole name."""
        body = " ".join(" ".join(pairs_of(key)) or key for key in keys)
        self.add("event_people", rowid=event_id, body=body)

    def _fill(self, index: str, rows: Iterable[tuple[int, str]]) -> None:
        self._connection.execute(f"INSERT INTO {index} ({index}, rank) VALUES ('hashsize', 64000000)")
        self._connection.executemany(f"INSERT INTO {index} (rowid, body) VALUES (?, ?)", rows)
        self._connection.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")


@contextmanager
def drafting(target: Path) -> Iterator[CorpusWriter]:
    """Fill a file beside `target`, which takes its place only when whole. The caller holds the build lock."""
    partial = target.with_name(target.name + ".partial")
    partial.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(partial)) as connection:
            connection.executescript(f"PRAGMA journal_mode=OFF; {_SCHEMA} PRAGMA user_version={FORMAT};")
            yield CorpusWriter(connection)
            connection.commit()
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
