"""Finding the chapters from which a long passage was abridged, and which of its characters are theirs."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz.distance import LCSseq

from services.classics.chains import longest_chain
from services.classics.folding import fold
from services.classics.forms import usual_forms, usual_key
from storage.classics.corpus import Corpus, Paragraph

# Dates, ages and deaths are worded alike in every history, so they show nothing.
_STOCK = re.compile("[元一二三四五六七八九十百千万余正闰年月日岁春夏秋冬时卒薨崩死寿于官家]")
_LEAST_TELLING = 3
_PROBE, _MOST_PROBES, _MOST_HOLDERS = 6, 150, 12
_BOOKS_TRIED, _CHAPTERS_TRIED = 3, 8
_RUN, _MOST_REPEATS = 4, 6
_SURE_RUN, _NEAR, _SMALL_GAP = 8, 80, 40

Block = tuple[int, int, int]  # where a shared run starts in the passage and in the source, and its length


@dataclass(frozen=True)
class Trace:
    paragraphs: list[Paragraph]  # of the source, whose keys joined are what the offsets count
    places: dict[int, int]  # for each character of the passage that the source has, its offset there


def is_stock(key: str) -> bool:
    return len(_STOCK.sub("", key)) < _LEAST_TELLING < len(key)


def trace(corpus: Corpus, text: str) -> Trace | None:
    """In the book that shares most words with it."""
    key, traces = usual_key(text), []
    for paragraphs in _candidates(corpus, text):
        source = usual_forms("".join(paragraph.key for paragraph in paragraphs))
        traces.append(Trace(paragraphs, _places(key, source, _blocks(key, source))))
    return max(traces, key=lambda one: len(one.places), default=None)


def _candidates(corpus: Corpus, text: str) -> list[list[Paragraph]]:
    """Each rare phrase votes for the chapters that hold it."""
    keys = [fold(sentence) for sentence in re.split("[。！？；]", text)]
    probes = [key[at : at + _PROBE] for key in keys for at in range(0, len(key) - _PROBE + 1, _PROBE)]
    probes = [probe for probe in dict.fromkeys(probes) if not is_stock(probe)]
    votes: dict[str, Counter[tuple[int, int]]] = defaultdict(Counter)
    for probe in probes[:: len(probes) // _MOST_PROBES + 1]:
        if 0 < len(holders := corpus.containing(probe)) <= _MOST_HOLDERS:
            for chapter in corpus.chapters_holding(holders):
                votes[chapter["book"]][chapter["first"], chapter["last"]] += 1
    candidates = []
    for chapters in sorted(votes.values(), key=lambda counted: -max(counted.values()))[:_BOOKS_TRIED]:
        if spans := sorted(span for span, count in chapters.most_common(_CHAPTERS_TRIED) if count > 1):
            candidates.append(corpus.paragraphs(n for first, last in spans for n in range(first, last + 1)))
    return candidates


def _blocks(key: str, source: str) -> list[Block]:
    runs = {key[at : at + _RUN] for at in range(len(key) - _RUN + 1)}
    where = defaultdict(list)
    for at in range(len(source)):
        if (run := source[at : at + _RUN]) in runs:
            where[run].append(at)
    pairs = [
        (at, there)
        for at in range(len(key))
        if len(places := where.get(key[at : at + _RUN], ())) <= _MOST_REPEATS
        for there in reversed(places)
    ]
    blocks: list[Block] = []
    for at, there in longest_chain(pairs):
        a, b, size = blocks[-1] if blocks else (0, 0, 0)
        if blocks and at - a == there - b and at <= a + size:
            blocks[-1] = (a, b, at - a + _RUN)
        else:
            overlap = max(0, a + size - at, b + size - there)
            blocks += [(at + overlap, there + overlap, _RUN - overlap)] * (overlap < _RUN)
    return [block for at, block in enumerate(blocks) if _is_no_accident(key, blocks, at)]


def _is_no_accident(key: str, blocks: list[Block], at: int) -> bool:
    """A short run counts only close to another."""
    a, b, size = blocks[at]
    if size >= _SURE_RUN and not is_stock(key[a : a + size]):
        return True
    follows = at > 0 and b - sum(blocks[at - 1][1:]) < _NEAR
    return follows or (at + 1 < len(blocks) and blocks[at + 1][1] - b - size < _NEAR)


def _places(key: str, source: str, blocks: list[Block]) -> dict[int, int]:
    places = {a + step: b + step for a, b, size in blocks for step in range(size)}
    for (a, b, size), (next_a, next_b, _) in pairwise(blocks):
        ours, theirs = key[a + size : next_a], source[b + size : next_b]
        if len(ours) <= _SMALL_GAP and len(theirs) <= _SMALL_GAP:
            for kind, i, j, k, _ in LCSseq.opcodes(ours, theirs).as_list():
                if kind == "equal":
                    places |= {a + size + i + step: b + size + k + step for step in range(j - i)}
    return dict(sorted(places.items()))
