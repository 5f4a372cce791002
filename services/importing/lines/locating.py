"""Where each part of a split's questions stands on the pages of its file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median

from services.bank.originals import Excerpts
from services.bank.stems import take_answer
from services.documents.excerpts.model import Excerpt, Paragraph, Span, Spot
from services.documents.pdf.boxes import Box
from services.importing.lines.source import Source
from services.importing.splitting.cues import Cues
from services.importing.splitting.labels import read_label
from services.importing.splitting.model import SplitPaper, SplitQuestion
from services.importing.splitting.roles import PaperLine
from services.richtext import Skeleton, parse

_ASKING = ("question", "stem", "option")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*\w[^()\[\]]*)[)\]]")
_ROOM = re.compile(r"\s*(?:\(\s*\)|_+)|")
# Of the smaller of two boxes. Those of neighbouring lines may touch.
_OVERLAP = 0.3


def lines_by_part(source: Source, split: SplitPaper) -> list[dict[str, list[PaperLine]]]:
    """For each question. A passage's lines count for all that share it."""
    found: list[dict[str, list[PaperLine]]] = [{} for _ in split.questions]
    for line in source.lines:
        if line.position:
            part = "stem" if line.role in _ASKING else line.role
            found[line.position - 1].setdefault(part, []).append(line)
    passages: dict[str, list[PaperLine]] = {}
    for parts, question in zip(found, split.questions, strict=True):
        passages[question.passage] = parts.pop("passage", []) or passages.get(question.passage, [])
        if question.passage:
            parts["passage"] = passages[question.passage]
    return found


def locate(source: Source, split: SplitPaper) -> list[Excerpts]:
    """For each question, the excerpt of each part that has a place."""
    if not any(reading.has_places for reading in source.readings()):
        return [{} for _ in split.questions]
    pages = _Pages(source)
    return [
        {part: excerpt for part, lines in parts.items() if (excerpt := pages.excerpt(part, lines, question))}
        for parts, question in zip(lines_by_part(source, split), split.questions, strict=True)
    ]


class _Pages:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._paragraphs: dict[tuple[bool, int], list[PaperLine]] = defaultdict(list)
        for line in source.lines:
            self._paragraphs[_key(line)].append(line)
        sizes: dict[object, list[float]] = defaultdict(list)
        for line in source.lines:
            for spot in self._spots(line)[:1] if line.source.size else ():
                sizes[spot[:2]].append(line.source.size)
        self._sizes = {page: median(own) for page, own in sizes.items()}
        self._on_page: dict[object, list[Spot]] = defaultdict(list)
        for spot in (spot for pieces in self._paragraphs.values() for spot in self._spots(pieces[0])):
            self._on_page[spot[:2]].append(spot)

    def excerpt(self, part: str, lines: list[PaperLine], question: SplitQuestion) -> Excerpt | None:
        keys = dict.fromkeys(_key(line) for line in lines if self._spots(line))
        if not keys:
            return None
        withheld = {line.number: list(_withheld(part, line, question)) for line in lines}
        paragraphs = [each for key in keys for each in self._shown(self._paragraphs[key], withheld)]
        spots = [spot for paragraph in paragraphs for spot in paragraph.spots]
        near = (other for spot in spots for other in self._on_page[spot[:2]] if _overlap(spot.box, other.box))
        # Nothing says where in its line a figure stands, so one that has gone elsewhere cannot be hidden.
        worded = {_key(line) for line in lines if not _is_pictures(line)}
        pieces = (piece for key in worded for piece in self._paragraphs[key])
        has_alien_figure = any(piece.number not in withheld and _is_pictures(piece) for piece in pieces)
        intruders = tuple(dict.fromkeys(other for other in near if other not in spots))
        return Excerpt(
            tuple(paragraphs), intruders, _is_whole(part, lines, question) and not has_alien_figure
        )

    def _spots(self, line: PaperLine) -> tuple[Spot, ...]:
        reading = self._source.key if line.in_key_file else self._source.paper
        if not (reading and reading.has_places and line.source.box):
            return ()
        spots = []
        for page, *sides in (line.source.box, *line.source.further):
            file, number = (reading.scans[page], 0) if page in reading.scans else (reading.sha256, page)
            spots.append(Spot(file, number, Box(*(round(side, 1) for side in sides))))
        return tuple(spots)

    def _shown(self, pieces: list[PaperLine], withheld: dict[int, list[Span]]) -> list[Paragraph]:
        """`withheld` has the pieces that are wanted. A figure taken from its line stands for itself."""
        own = [piece for piece in pieces if piece.number in withheld]
        if len(own) < len(pieces) and all(map(_is_pictures, own)):
            figures = (node for piece in own for node in parse(piece.source.text).walk() if node.size)
            return [
                Paragraph((Spot(node.target, None, Box(0, 0, *node.size)),)) for node in figures if node.size
            ]
        said, foreign, hidden = "", list[Span](), list[Span]()
        for piece in pieces:
            start, said = len(said), said + _words(piece)
            if piece.number in withheld:
                hidden += [(start + first, start + last) for first, last in withheld[piece.number]]
            elif not _is_pictures(piece):
                foreign.append(
                    (foreign.pop()[0] if foreign and foreign[-1][1] == start else start, len(said))
                )
        said *= bool(foreign or hidden)
        spots = self._spots(own[0])
        return [Paragraph(spots, self._sizes.get(spots[0][:2], 0), said, tuple(foreign), tuple(hidden))]


def _is_whole(part: str, lines: list[PaperLine], question: SplitQuestion) -> bool:
    """Options may stand with another question that shares them, and a key's table has others' answers."""
    if part != "stem":
        return not any(line.source.rows and line.role == "answer" for line in lines)
    options = "".join(Skeleton(option.text).words for option in question.options)
    return not Counter(_letters(options)) - Counter(_letters("".join(map(_words, lines))))


def _withheld(part: str, line: PaperLine, question: SplitQuestion) -> Iterator[Span]:
    """What our own page gives anew, such as a number, a label or a score, and an answer typed into a stem."""
    if line.source.rows or part == "passage":
        return
    cue = Cues(line)
    own = [n for n in cue.numbers if n.label == question.number and line.role not in ("stem", "option")]
    number = next((n for n in own if line.role == "question" or n.style != "part"), None)
    start = number.end if number else 0
    if part != "stem":
        label = read_label(cue.words[start:])
        if end := start + (label.end if label and not label.weak else 0):
            yield 0, end
        return
    if number and (room := _ROOM.match(cue.words)):
        yield room.end(), start
    emptied, answer = take_answer(cue.skeleton.slice(start), [option.label for option in question.options])
    if answer:
        yield _changed(cue.words, start, Skeleton(emptied).words)
    texts = (question.stem, *(option.text for option in question.options))
    kept = _letters("".join(Skeleton(text).words for text in texts))
    for tag in _BRACKETED.finditer(cue.words, start):
        if not tag[1].isascii() and _letters(tag[1]) not in kept:
            yield tag.span()


def _changed(words: str, start: int, other: str) -> Span:
    """The stretch of `words[start:]` in which it differs from `other`."""
    end, ours, theirs = len(words), words[start:], other
    while ours and ours[0] == theirs[:1]:
        start, ours, theirs = start + 1, ours[1:], theirs[1:]
    while ours and ours[-1] == theirs[-1:]:
        end, ours, theirs = end - 1, ours[:-1], theirs[:-1]
    return start, end


def _key(line: PaperLine) -> tuple[bool, int]:
    """Equal for the pieces of one paragraph."""
    return line.in_key_file, line.source.number


def _words(line: PaperLine) -> str:
    texts = [cell for row in line.source.rows for cell in row] or [line.source.text.strip()]
    return " ".join(Skeleton(text).words for text in texts)


def _is_pictures(line: PaperLine) -> bool:
    return not _words(line).strip("▣ \t")


def _letters(words: str) -> str:
    return re.sub(r"[\W_]", "", words)


def _overlap(one: Box, other: Box) -> bool:
    across, down = one.shared_width(other), one.shared_height(other)
    return across > 0 and across * down > _OVERLAP * min(one.width * one.height, other.width * other.height)
