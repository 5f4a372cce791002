"""Lines of a key that answer several questions at once: runs, tables and rows typed with spaces."""

import re
from typing import NamedTuple

from services.importing.splitting.cues import Cues
from services.importing.splitting.numbers import BULLET
from services.richtext import Skeleton

_SIGNS = "[A-H√×TF]"
RUN = re.compile(
    rf"{BULLET}(\d{{1,4}})\s*[-—–~至]+\s*(\d{{1,4}})\s*题?[\s:.、]*((?:{_SIGNS}[\s、,]*)+)[.。;]?\s*"
)
BARE_LETTERS = re.compile(rf"(?:{_SIGNS}[\s、,]*)+[.。;]?")
_ROW_NAME = re.compile("题号|题目|题序|序号|小题|题次")
_ANSWER_NAME = re.compile("答案|选项")


class Listed(NamedTuple):
    number: int
    answer: str
    analysis: str = ""


def listed_answers(cue: Cues, below: list[Cues]) -> list[Listed]:
    """What the line lists. `below` may hold the next line, which a wrapped run or a typed row needs."""
    if cue.rows:
        return _in_grid([list(row) for row in cue.rows])
    start = cue.label.end if cue.label else 0
    if run := RUN.fullmatch(cue.words, start):
        first, count = int(run[1]), int(run[2]) - int(run[1]) + 1
        wrapped = [" " + line.words for line in below if BARE_LETTERS.fullmatch(line.words)]
        for typed in (run[3], *(run[3] + more for more in wrapped)):
            if answers := spread(typed, count):
                return [Listed(number, answer) for number, answer in enumerate(answers, first)]
    elif below and takes_row(cue):
        return _in_grid([cue.words.split(), re.split(r"\s+", below[0].skeleton.text)])
    return []


def takes_row(cue: Cues) -> bool:
    return bool(re.fullmatch(rf"(?:(?:{_ROW_NAME.pattern})\s+)?\d{{1,3}}(?:\s+\d{{1,3}})+", cue.words))


def spread(typed: str, count: int) -> list[str]:
    """One answer for each of `count` questions, or none if the letters do not come to that."""
    for pieces in (re.findall(_SIGNS, typed), re.findall(f"{_SIGNS}+", typed), typed.split()):
        if len(pieces) == count:
            return pieces
    return []


def _in_grid(rows: list[list[str]]) -> list[Listed]:
    words = [["".join(Skeleton(cell).words.split()).rstrip(".") for cell in row] for row in rows]
    listed = []
    if words and any(
        _ROW_NAME.fullmatch(a) and _ANSWER_NAME.search(b)
        for a, b in zip(words[0], words[0][1:], strict=False)
    ):
        for row, said in zip(rows[1:], words[1:], strict=True):
            for at, name in enumerate(words[0][: len(row) - 1]):
                has_reason = "解析" in "".join(words[0][at + 2 : at + 3]) and at + 2 < len(row)
                if _ROW_NAME.fullmatch(name) and said[at].isdecimal():
                    listed.append(Listed(int(said[at][:4]), row[at + 1], row[at + 2] if has_reason else ""))
    else:
        for numbers, names, answers in zip(words, words[1:], rows[1:], strict=False):
            is_named = bool(
                numbers and names and _ROW_NAME.fullmatch(numbers[0]) and _ANSWER_NAME.search(names[0])
            )
            values = [int(cell[:4]) if cell.isdecimal() else 0 for cell in numbers[is_named:] if cell]
            counts_on = (
                bool(values) and values[0] > 0 and values == list(range(values[0], values[0] + len(values)))
            )
            is_lettered = all(BARE_LETTERS.fullmatch(cell) for cell in names if cell)
            if counts_on and len(numbers) == len(answers) and (is_named or is_lettered):
                listed += map(Listed, values, answers[is_named:])
    return [entry for entry in listed if entry.answer.strip()]
