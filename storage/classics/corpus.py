"""The read-only connection, and queries on the text."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from storage.classics.writing import FORMAT, pairs_of

Row = sqlite3.Row
Span = tuple[int, int]  # the first and last paragraph id
EVERYWHERE: Span = (0, 2**31)


class Paragraph(NamedTuple):
    id: int
    book: str
    seq: int
    chapter: str
    para: int
    year: int | None
    text: str
    key: str
    # JSON: [start, end, the second edition's words], or [start, end, former words, source, evidence] for a
    # correction. None where there is neither.
    notes: str | None = None


def phrase(key: str) -> str:
    """A search for these folded characters in a row. Folding leaves no quotation mark to escape."""
    return '"' + (" ".join(pairs_of(key)) or key) + '"'


class Corpus:
    """Opened for one call, so that a rebuilt file is served at once."""

    def __init__(self, file: Path) -> None:
        self.connection = sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)
        self.connection.row_factory = Row
        try:
            self.connection.execute("PRAGMA query_only=ON")
            version = self.rows("PRAGMA user_version")[0][0]
            self.is_current = version == FORMAT
            if not 1 <= version <= FORMAT:
                raise sqlite3.DatabaseError("it is not a corpus of this version of teachdesk")
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self.connection.close()

    def rows(self, query: str, *values: object) -> list[Row]:
        return self.connection.execute(query, values).fetchall()

    def layers(self) -> list[str]:
        return [row["name"] for row in self.rows("SELECT name FROM layers ORDER BY name")]

    def chapters(self, book: str) -> list[Row]:
        return self.rows("SELECT * FROM chapters WHERE book = ? ORDER BY seq", book)

    def span(self, book: str | None) -> Span:
        if book is None:
            return EVERYWHERE
        first, last = self.rows("SELECT min(first), max(last) FROM chapters WHERE book = ?", book)[0]
        return (first or 0, last or 0)

    def book_starts(self) -> list[int]:
        return [row[0] for row in self.rows("SELECT first FROM chapters WHERE seq = 1")]

    def paragraphs(self, ids: Iterable[int]) -> list[Paragraph]:
        """In the order asked for."""
        notes = "p.notes" if self.is_current else "NULL"
        query = f"""SELECT p.id, c.book, c.seq, c.title, p.para, p.year, p.text, p.key, {notes}
            FROM json_each(?) j CROSS JOIN paragraphs p ON p.id = j.value
            CROSS JOIN chapters c ON c.id = p.chapter_id"""
        return [Paragraph(*row) for row in self.rows(query, json.dumps(list(ids)))]

    def paragraph(self, paragraph_id: int) -> Paragraph:
        return self.paragraphs([paragraph_id])[0]

    def chapters_holding(self, ids: Sequence[int]) -> list[Row]:
        query = """SELECT * FROM chapters WHERE id IN
            (SELECT chapter_id FROM paragraphs WHERE id IN (SELECT value FROM json_each(?)))"""
        return self.rows(query, json.dumps(ids))

    def second_edition(self, ids: Sequence[int]) -> str:
        """The folded text that it has for these paragraphs."""
        query = "SELECT s.key FROM json_each(?) j CROSS JOIN second_edition s ON paragraph_id = j.value"
        return "".join(row[0] for row in self.rows(query, json.dumps(ids))) if self.is_current else ""

    def collated(self, span: Span) -> dict[int, str]:
        """The paragraphs that a second edition has, each with that edition's name."""
        query = "SELECT paragraph_id, edition FROM second_edition WHERE paragraph_id BETWEEN ? AND ?"
        return {row[0]: row[1] for row in self.rows(query, *span)} if self.is_current else {}

    def containing_in_second_edition(self, key: str) -> list[int]:
        return self._matching("second_pairs", phrase(key), EVERYWHERE) if self.is_current and key[1:] else []

    def translations(self, span: Span) -> dict[int, Row]:
        rows = self.rows("SELECT * FROM translations WHERE paragraph_id BETWEEN ? AND ?", *span)
        return {row["paragraph_id"]: row for row in rows}

    def containing(self, key: str, span: Span = EVERYWHERE) -> list[int]:
        """The paragraphs that hold this folded text, in reading order."""
        if len(key) < 2:
            return self.with_characters(key, span)
        return self._matching("pairs", phrase(key), span)

    def containing_any(self, keys: Sequence[str], span: Span = EVERYWHERE) -> set[int]:
        return {number for key in keys for number in self.containing(key, span)}

    def with_characters(self, key: str, span: Span = EVERYWHERE) -> list[int]:
        """The paragraphs that hold each of these characters, anywhere."""
        return self._matching("characters", " ".join(f'"{c}"' for c in set(key)), span) if key else []

    def _matching(self, index: str, search: str, span: Span) -> list[int]:
        query = f"SELECT json_group_array(rowid) FROM {index}(?) WHERE rowid BETWEEN ? AND ?"
        found: list[int] = json.loads(self.rows(query, search, *span)[0][0])
        return found
