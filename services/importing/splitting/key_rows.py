"""Lines of a key that answer several questions at once: runs, tables and rows typed with spaces."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from services.importing.splitting.cues import Cues
from services.importing.splitting.numbers import BULLET
from services.richtext import Skeleton

_SIGNS = "[A-H√×TF]"
BARE_LETTERS = re.compile(rf"((?:{_SIGNS}[\s、,]*)+)[.。;]?\s*")
RUN = re.compile(rf"{BULLET}(\d{{1,4}})\s*[-—–~至]+\s*(\d{{1,4}})\s*题?[\s:.、]*{BARE_LETTERS.pattern}")
_ROW_NAME, _ANSWER_NAME = re.compile("题号|题目|题序|序号|小题|题次"), re.compile("答案|选项")
NUMBER_ROW = re.compile(rf"(?:(?:{_ROW_NAME.pattern})\s+)?\d{{1,3}}(?:\s+\d{{1,3}})+")


class Listed(NamedTuple):
    number: int
    answer: str
    analysis: str = ""


def listed_answers(cue: Cues, below: list[Cues]) -> list[Listed]:
    """What the line lists. `below` may hold the next line, which a wrapped run or a typed row needs."""
    if run := RUN.fullmatch(cue.said):
        first, count = int(run[1]), int(run[2]) - int(run[1]) + 1
        wrapped = "".join(" " + line.words for line in below if BARE_LETTERS.fullmatch(line.words))
        answers = spread(run[3], count) or spread(run[3] + wrapped, count)
        return [Listed(number, answer) for number, answer in enumerate(answers, first)]
    is_typed = below and not cue.rows and NUMBER_ROW.fullmatch(cue.words)
    rows = [cue.words.split(), below[0].skeleton.text.split()] if is_typed else cue.rows
    words = [["".join(Skeleton(cell).words.split()).rstrip(".") for cell in row] for row in rows]
    is_down = words and any(_ROW_NAME.fullmatch(a) and _ANSWER_NAME.search(b) for a, b in pairwise(words[0]))
    return [entry for entry in (_down if is_down else _across)(rows, words) if entry.answer.strip()]


def spread(typed: str, count: int) -> list[str]:
    """One answer for each of `count` questions, or none if the letters do not come to that."""
    ways = re.findall(_SIGNS, typed), re.findall(f"{_SIGNS}+", typed), typed.split()
    return next((pieces for pieces in ways if len(pieces) == count), [])


def _down(rows: Sequence[Sequence[str]], words: list[list[str]]) -> Iterator[Listed]:
    for row, said in zip(rows[1:], words[1:], strict=True):
        for at, name in enumerate(words[0][: len(row) - 1]):
            reason = row[at + 2 : at + 3] if "解析" in "".join(words[0][at + 2 : at + 3]) else ()
            if _ROW_NAME.fullmatch(name) and said[at].isdecimal():
                yield Listed(int(said[at][:4]), row[at + 1], *reason)


def _across(rows: Sequence[Sequence[str]], words: list[list[str]]) -> Iterator[Listed]:
    for numbers, said, answers in zip(words, words[1:], rows[1:], strict=False):
        is_named = bool(numbers and said and _ROW_NAME.fullmatch(numbers[0]) and _ANSWER_NAME.search(said[0]))
        values = [int(cell[:4]) if cell.isdecimal() else 0 for cell in numbers[is_named:] if cell]
        counts_on = all(values) and all(b == a + 1 for a, b in pairwise(values))
        is_lettered = all(BARE_LETTERS.fullmatch(cell) for cell in said if cell)
        if counts_on and len(numbers) == len(answers) and (is_named or is_lettered):
            yield from map(Listed, values, answers[is_named:])
