"""Laying the sentence-aligned modern translation beside our paragraphs."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate

from services.classics.building.text import Shelf
from services.classics.folding import fold
from storage.classics.corpus import Paragraph
from storage.classics.writing import CorpusWriter

_PAIR = re.compile(r"^古文：(.*)\n现代文：(.*)", re.MULTILINE)
_COMPLETE = 0.95
_DISTINCTIVE = 8  # a shorter sentence may recur, so it is looked for only close to the one before
_CLOSE = 300
_REAL_SHARE = 4


def store_translations(
    writer: CorpusWriter, shelf: Shelf, paths: set[str], read: Callable[[str], str]
) -> None:
    by_file: dict[str, list[Paragraph]] = defaultdict(list)
    for chapter in shelf.chapters:
        if chapter.translation_path in paths:
            by_file[chapter.translation_path] += chapter.paragraphs
    for path, paragraphs in by_file.items():
        starts = [0, *accumulate(len(paragraph.key) for paragraph in paragraphs)]
        placed = _placed("".join(paragraph.key for paragraph in paragraphs), read(path))
        found = defaultdict(list)
        for start in sorted(placed):
            length, modern = placed[start]
            # One pair may run over a paragraph's end; each paragraph with a real share of it shows it.
            for index in range(bisect_right(starts, start) - 1, bisect_left(starts, start + length)):
                share = min(start + length, starts[index + 1]) - max(start, starts[index])
                if share >= min(length, _REAL_SHARE):
                    found[index].append((share, modern))
        for index, pieces in found.items():
            writer.add(
                "translations",
                paragraph_id=paragraphs[index].id,
                text="".join(modern for _, modern in pieces),
                complete=sum(length for length, _ in pieces) >= _COMPLETE * len(paragraphs[index].key),
            )


def _placed(whole: str, bitext: str) -> dict[int, tuple[int, str]]:
    """For each sentence found in the folded text: its offset, and its length and translation."""
    placed, cursor = {}, 0
    for old, modern in _PAIR.findall(bitext):
        key = fold(old)
        start = whole.find(key, cursor, cursor + _CLOSE + len(key))
        if start < 0 and len(key) >= _DISTINCTIVE:
            start = whole.find(key)
        if key and start >= 0:
            placed[start], cursor = (len(key), modern.strip()), start + len(key)
    return placed
