"""Textbook pieces: cutting each out of its chapters as the table says, and setting it for print."""

import json
import re
from collections.abc import Iterator
from typing import Any

from services.classics.building.sources import BuildFailed
from services.classics.building.text import Shelf
from services.classics.folding import fold, key_list, modern, offsets_of
from services.classics.forms import same_words
from storage.classics.corpus import Paragraph
from storage.classics.writing import CorpusWriter

_CLOSING = re.compile(r"[。！？”’」』]*")
_QUOTES = str.maketrans("「」『』", "“”‘’")

Cutting = tuple[Paragraph, int, int]


def store_pieces(writer: CorpusWriter, shelf: Shelf, rows: list[dict[str, Any]]) -> None:
    for row in rows:
        parts = [list(_cuttings(shelf, row["book"], part)) for part in row["parts"]]
        writer.add(
            "pieces",
            title=row["title"],
            name_keys=key_list([row["title"], *row["aliases"]]),
            textbook=row["textbook"],
            note=row.get("note"),
            text=_set(row, parts),
            parts=json.dumps([[(p.id, start, end) for p, start, end in part] for part in parts]),
        )


def _cuttings(shelf: Shelf, book: str, part: dict[str, Any]) -> Iterator[Cutting]:
    chapters = (c for c in shelf.chapters if (c.book, c.title) == (book, part["chapter"]))
    paragraphs = [paragraph for chapter in chapters for paragraph in chapter.paragraphs]
    key, opening, closing = "".join(p.key for p in paragraphs), fold(part["from"]), fold(part["through"])
    start = key.find(opening)
    if start < 0 or (end := key.find(closing, start)) < 0:
        raise BuildFailed(
            f"The pieces quote {part['from']}……{part['through']}, which {part['chapter']} lacks."
        )
    end += len(closing)
    for paragraph in paragraphs:
        first, last = max(start, 0), min(end, len(paragraph.key))
        if first < last:
            offsets = offsets_of(paragraph.text)
            marks = _CLOSING.match(paragraph.text, offsets[last - 1] + 1)
            ending = marks.end() if marks and end <= len(paragraph.key) else len(paragraph.text)
            yield paragraph, offsets[first] if start >= 0 else 0, ending
        start, end = start - len(paragraph.key), end - len(paragraph.key)


def _set(row: dict[str, Any], parts: list[list[Cutting]]) -> str:
    """In today's forms, a paragraph a line. No word changes."""
    text = ""
    for part, cuttings in zip(row["parts"], parts, strict=True):
        words = "\n".join(re.sub(r"\s", "", p.text[start:end]) for p, start, end in cuttings)
        text += ("" if part.get("runs_on") else "\n") + _closed(modern(words).translate(_QUOTES))
    for written, printed in row.get("spelling", {}).items():
        if written not in text or not same_words(fold(written), fold(printed)):
            raise BuildFailed(f"{row['title']} lacks {written!r}, or {printed!r} is other words.")
        text = text.replace(written, printed)
    for opening in row.get("breaks", ()):
        text = re.sub(f"(?<=[。！？”])(?={re.escape(opening)})", "\n", text, count=1)
    return text.strip()


def _closed(text: str) -> str:
    """A cutting may end in the middle of a sentence, or inside a speech that began before it."""
    if text.endswith("”") and text.count("”") > text.count("“"):
        text = text[:-1]
    return text + "。" * text[-1].isalnum()
