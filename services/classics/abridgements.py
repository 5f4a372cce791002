"""An exam passage beside its source, sentence by sentence."""

import re
from bisect import bisect_right
from itertools import accumulate, pairwise
from typing import Literal

from pydantic import Field

from services.classics.books import cite
from services.classics.folding import fold, offsets_of, sentences
from services.classics.schemas import Citation, Difference, absent, empty
from services.classics.tracing import Trace, trace
from services.core.context import Context
from services.core.schemas import Model
from storage.classics.corpus import Corpus

SHORTEST = 40  # characters; what is shorter is a quotation
_ENOUGH = 0.75
_SHOWN_OF_A_CUT = 100
_INSTRUCTION = re.compile(r"\A.{0,60}?阅读下[面列].{0,40}?(?:[题。]\W*(?:[（(]\d+分[)）])?)", re.DOTALL)
_AFTER_THE_PASSAGE = re.compile(r"[（(]\s*(?:节选|选|摘编|改编|取材)[自于]|(?:[（(]?\d+[)）.．、]\s*)对?下列")
_NOTE_MARK = re.compile(r"[【\[]注[】\]]|[①-⑳]")


class Segment(Model):
    kind: Literal["same", "changed", "added", "cut"] = Field(
        description="added: only the passage has it. cut: only the book has it."
    )
    given: str = ""
    source: str = Field("", description="Of a long cut, its start and end.")
    para: int | None = Field(default=None, exclude_if=absent)
    characters: int | None = Field(default=None, exclude_if=absent, description="A cut's length.")
    differences: list[Difference] = Field(default_factory=list, exclude_if=empty)


class Abridgement(Model):
    is_source: bool = Field(description="False: the book shares only a part, as histories of one time do.")
    share: float = Field(description="Of the passage's characters, how many the book has in this order.")
    citations: list[Citation]
    segments: list[Segment]


def passage_in(text: str) -> str:
    """Without an exam's instruction, source line, note marks and questions, or the line breaks of a page."""
    body = _AFTER_THE_PASSAGE.split(_INSTRUCTION.sub("", text), maxsplit=1)[0]
    return re.sub(r"\s", "", _NOTE_MARK.sub("", body)) if len(fold(body)) >= SHORTEST else text


def find_abridgement(ctx: Context, corpus: Corpus, passage: str) -> Abridgement | None:
    length = len(fold(passage))
    traced = trace(corpus, passage) if length >= SHORTEST else None
    if not traced or len(traced.places) < min(SHORTEST, _ENOUGH * length):
        return None
    share, source = len(traced.places) / length, _Source(traced)
    return Abridgement(
        is_source=share >= _ENOUGH,
        share=round(share, 3),
        citations=source.citations(ctx),
        segments=_segments(passage, traced.places, source),
    )


class _Source:
    """The traced paragraphs as one text, read by folded offsets."""

    def __init__(self, traced: Trace) -> None:
        self._traced = traced
        self._text = "".join(paragraph.text for paragraph in traced.paragraphs)
        self._offsets = [*offsets_of(self._text), len(self._text)]
        self._starts = [0, *accumulate(len(paragraph.key) for paragraph in traced.paragraphs)]

    def words(self, start: int, end: int) -> str:
        """With the punctuation that follows them."""
        return self._text[self._offsets[start] : self._offsets[end]].rstrip("“‘「『《 ")

    def index(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def para(self, offset: int) -> int:
        return self._traced.paragraphs[self.index(offset)].para

    def is_unbroken(self, start: int, end: int) -> bool:
        """No chapter between the two is left out of this text."""
        first, last = self.index(start), self.index(end)
        return self._traced.paragraphs[last].id - self._traced.paragraphs[first].id == last - first

    def citations(self, ctx: Context) -> list[Citation]:
        used = [
            self._traced.paragraphs[at] for at in dict.fromkeys(map(self.index, self._traced.places.values()))
        ]
        firsts, lasts = {p.seq: p for p in reversed(used)}, {p.seq: p for p in used}
        return [cite(ctx, firsts[seq], last.para) for seq, last in lasts.items()]


def _segments(passage: str, places: dict[int, int], source: _Source) -> list[Segment]:
    segments, start, reached = [], 0, None
    for sentence in sentences(passage):
        own = range(start, start := start + len(fold(sentence)))
        found = [(at - own.start, places[at]) for at in own if at in places]
        if 2 * len(found) <= len(own):
            segments += [Segment(kind="added", given=sentence)] if own else []
            continue
        first, last = found[0][1], found[-1][1] + 1
        if reached is not None and first > reached:
            segments.append(_cut(source, reached, first))
        differences, reached = _differences(sentence, found, source), last
        segments.append(
            Segment(
                kind="changed" if differences else "same",
                given=sentence,
                source=_shortened(source.words(first, last)) if differences else "",
                para=source.para(first),
                differences=differences,
            )
        )
    return segments


def _cut(source: _Source, start: int, end: int) -> Segment:
    length = end - start if source.is_unbroken(start - 1, end) else None
    return Segment(
        kind="cut", source=_shortened(source.words(start, end)), para=source.para(start), characters=length
    )


def _differences(sentence: str, found: list[tuple[int, int]], source: _Source) -> list[Difference]:
    offsets = offsets_of(sentence)
    edges = [(-1, found[0][1] - 1), *found, (len(offsets), found[-1][1] + 1)]
    return [
        Difference(
            given=sentence[offsets[a + 1] : offsets[next_a - 1] + 1] if next_a > a + 1 else "",
            source=_shortened(source.words(b + 1, next_b)).rstrip("，。、；： "),
        )
        for (a, b), (next_a, next_b) in pairwise(edges)
        if next_a > a + 1 or next_b > b + 1
    ]


def _shortened(text: str) -> str:
    return (
        text if len(text) <= 2 * _SHOWN_OF_A_CUT else f"{text[:_SHOWN_OF_A_CUT]}……{text[-_SHOWN_OF_A_CUT:]}"
    )
