"""Reading our text against a second edition: correcting it, and noting where the two still differ."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from services.classics.books import TITLES
from services.classics.building.corrections import Corrector
from services.classics.building.differences import find_differences
from services.classics.building.sources import Pinned
from services.classics.building.text import Chapter, Shelf
from services.classics.building.witnesses import Witness, kanseki_text, originals_of
from services.classics.folding import fold
from services.classics.forms import usual_forms, usual_key
from storage.classics.corpus import Paragraph
from storage.classics.writing import CorpusWriter

_KANSEKI, _ORIGINALS = "Kanseki Repository", "NiuTrans/Classical-Modern"
_TRANSLATION_LAYER = "译本所附原文"
_OUR_OWN_HEADING = re.compile("公元前?[0-9零〇○一二三四五六七八九十]+年")


@dataclass
class Collation:
    shelf: Shelf  # corrected
    seconds: dict[int, tuple[str, str]] = field(default_factory=dict)  # a paragraph's edition, and its key
    corrections: int = 0

    def store(self, writer: CorpusWriter) -> None:
        for paragraph_id, (edition, key) in self.seconds.items():
            writer.add("second_edition", paragraph_id=paragraph_id, edition=edition, key=key)
        writer.index_second_edition({number: key for number, (_, key) in self.seconds.items()})


def collate(
    shelf: Shelf, files: list[Pinned], rows: list[dict[str, str]], read: Callable[[str], str]
) -> Collation:
    bitexts = {file.path for file in files if file.layer == "translation"}
    bitext_of = {(chapter.book, chapter.seq): chapter.translation_path for chapter in shelf.chapters}

    @cache
    def annals() -> str:
        return usual_forms("".join(p.key for p in shelf.paragraphs if p.book == "zizhitongjian"))

    def elsewhere(source: str, paragraph: Paragraph) -> str | None:
        if source != _TRANSLATION_LAYER:
            return annals() if source == TITLES["zizhitongjian"] else ""
        path = bitext_of[paragraph.book, paragraph.seq]
        return usual_key(originals_of(read(path))) if path in bitexts else None

    corrector, collation, chapters = Corrector(rows, elsewhere), Collation(shelf), []
    for book in TITLES:
        witness = Witness(kanseki_text(read(f.path)) for f in files if (f.layer, f.book) == ("witness", book))
        for chapter in (chapter for chapter in shelf.chapters if chapter.book == book):
            edition, stretches = _KANSEKI, dict(witness.stretches(chapter))
            if 4 * len(stretches) < len(chapter.paragraphs) and chapter.translation_path in bitexts:
                originals = Witness([originals_of(read(chapter.translation_path))])
                edition, stretches = _ORIGINALS, dict(originals.stretches(chapter))
            chapters.append(_collated(chapter, edition, stretches, corrector, collation))
    collation.shelf = Shelf(chapters)
    return collation


def _collated(
    chapter: Chapter, edition: str, stretches: dict[int, str], corrector: Corrector, collation: Collation
) -> Chapter:
    paragraphs = []
    for paragraph in chapter.paragraphs:
        stretch = "" if _OUR_OWN_HEADING.search(paragraph.text) else stretches.get(paragraph.id, "")
        # The text must not depend on which layers are installed, so an optional one corrects nothing unasked.
        text, corrections = corrector.correct(paragraph, stretch if edition == _KANSEKI else "")
        collation.corrections += len(corrections)
        notes: list[tuple[object, ...]] = [*corrections]
        if stretch:
            collation.seconds[paragraph.id] = edition, usual_key(stretch)
            notes += find_differences(text, stretch)
        stored = json.dumps(sorted(notes), ensure_ascii=False) if notes else None
        paragraphs.append(paragraph._replace(text=text, key=fold(text), notes=stored))
    return Chapter(
        chapter.book, chapter.seq, chapter.juan, chapter.title, chapter.translation_path, paragraphs
    )
