"""Reading the books into numbered, dated paragraphs."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from services.classics.books import TITLES
from services.classics.building.sources import BuildFailed
from services.classics.folding import around, fold
from storage.classics.corpus import Paragraph
from storage.classics.writing import CorpusWriter

_YEAR_HEADING = re.compile(r"(?:公元|(?<=，)(?=前))(前)?([0-9零〇○一二三四五六七八九十]+)[年）)]")
_DIGITS = str.maketrans("零〇○一二三四五六七八九", "000123456789")
_SECTION = re.compile(r"【(\w+)】")
_FIRST_ZUOZHUAN_YEAR = -722


@dataclass
class Chapter:
    book: str
    seq: int
    juan: int | None
    title: str
    translation_path: str
    paragraphs: list[Paragraph] = field(default_factory=list)


class Shelf:
    """All the text, while the corpus is built."""

    def __init__(self, chapters: list[Chapter]) -> None:
        self.chapters = chapters
        self.paragraphs = [paragraph for chapter in chapters for paragraph in chapter.paragraphs]
        self._by_place = {(p.book, p.chapter, p.para): p for p in self.paragraphs}

    def anchored(self, anchor: Mapping[str, Any]) -> tuple[Paragraph, str]:
        """The paragraph that a row of our tables cites, and the sentences around its quote."""
        book, chapter, para, quote = (anchor[key] for key in ("book", "chapter", "para", "quote"))
        paragraph = self._by_place.get((book, chapter, para))
        if paragraph is None or (start := paragraph.text.find(quote)) < 0:
            raise BuildFailed(f"The tables quote {quote!r}, which is not in {book} {chapter} 段 {para}.")
        return paragraph, around(paragraph.text, start, start + len(quote))

    def store(self, writer: CorpusWriter) -> None:
        for chapter in self.chapters:
            chapter_id = writer.add(
                "chapters",
                book=chapter.book,
                seq=chapter.seq,
                juan=chapter.juan,
                title=chapter.title,
                key=fold(chapter.title),
                first=chapter.paragraphs[0].id,
                last=chapter.paragraphs[-1].id,
            )
            for p in chapter.paragraphs:
                writer.add(
                    "paragraphs",
                    id=p.id,
                    chapter_id=chapter_id,
                    para=p.para,
                    year=p.year,
                    text=p.text,
                    key=p.key,
                    notes=p.notes,
                )
        writer.index({paragraph.id: paragraph.key for paragraph in self.paragraphs})


def read_books(rows: list[dict[str, str]], read: Callable[[str], str]) -> Shelf:
    """Books are shelved oldest first, so that the source of a saying comes before those that repeat it."""
    articles = cache(lambda path: json.loads(read(path))["articles"])
    chapters: list[Chapter] = []
    numbered: Counter[str] = Counter()
    last_id, year = 0, None
    for row in sorted(rows, key=lambda row: list(TITLES).index(row["book"])):
        book, path, index = row["book"], row["path"], row["article_index"]
        items = articles(path)[int(index)]["content"] if index else read(path).split("\n")
        for title, texts in _sections(book, row["title"], [item.strip() for item in items if item.strip()]):
            numbered[book] += 1
            chapter = Chapter(
                book, numbered[book], int(row["juan"] or 0) or None, title, row["translation_path"]
            )
            for para, text in enumerate(texts, 1):
                last_id, year = last_id + 1, _year(chapter, text, year)
                chapter.paragraphs.append(
                    Paragraph(last_id, book, chapter.seq, title, para, year, text, fold(text))
                )
            chapters.append(chapter)
    return Shelf(chapters)


def _sections(book: str, title: str, items: list[str]) -> Iterator[tuple[str, list[str]]]:
    if book != "lushi-chunqiu":
        yield title, items
        return
    starts = [index for index, item in enumerate(items) if _SECTION.fullmatch(item)]
    for start, end in zip(starts, [*starts[1:], len(items)], strict=True):
        yield f"{title}·{items[start][1:-1]}", items[start + 1 : end]


def _year(chapter: Chapter, text: str, current: int | None) -> int | None:
    if chapter.book == "zuozhuan":  # a chapter is a year
        return _FIRST_ZUOZHUAN_YEAR + chapter.seq - 1
    if chapter.book != "zizhitongjian":
        return None
    if not (heading := _YEAR_HEADING.search(text[:50])):
        return current
    number = 10 if heading[2] == "十" else int(heading[2].translate(_DIGITS).replace("十", ""))
    return -number if heading[1] else number
