"""Which numbered lines start a question.

Steps, notices and points of a solution are numbered just as questions are, so no line can be judged
alone. The starts are the chain of numbered lines that best reads as a paper: numbers that count up,
restarting only under a heading or where the line plainly is a question.
"""

import re
from dataclasses import dataclass

_DIGITS = "一二三四五六七八九"
_PATTERNS = {
    "arabic": re.compile(r"(?P<number>\d{1,3})\s*(?P<mark>[.．、]|(?=[(（]\s*\d+\s*分))\s*"),
    "ordinal": re.compile(
        r"(?:第(?=\s*\d+\s*题)|(?:题目?|习题)(?=\s*\d+[\s:：．、]))"
        r"\s*(?P<number>\d{1,3})(?:\s*题)?+(?P<mark>[.．、:：\s]|(?=[(（])|$)\s*"
    ),
    "example": re.compile(
        r"(?:[【\[]\s*(?=[^】\]]{1,10}[】\]])|(?=\D+\d))(?P<number>(?:典?例题?|变式(?:训练|练习)?|即学即练|(?:跟踪|针对|对点)训练(?=\s*\d)|(?<=【)(?:练习?|训练)(?=\s*\d))\s*(?:\d{1,3}(?:-\d+)?)?)"
        r"\s*(?P<mark>[】\]][.．、:：]?|[.．、:：\s]|(?=[(（]))\s*"
    ),
    "bracketed": re.compile(r"[(（]?\s*(?P<number>\d{1,3})\s*(?P<mark>[)）])[.．、]?\s*"),
    "chinese": re.compile(rf"(?P<number>[{_DIGITS}]?十[{_DIGITS}]?|[{_DIGITS}])\s*(?P<mark>[、.．])\s*"),
}
_DECIMAL = re.compile(r"\d+\.(?!(?:19|20)\d\d\s*年)\d")
# How many numbered lines may lie between two questions.
_REACH = 80
# The cost of each numbered line left above the first question.
_PASSED_AT_TOP = 0.75


@dataclass
class Start:
    """A numbered line. The fields with defaults are evidence, filled in by whoever knows the context."""

    index: int
    style: str
    label: str
    value: int
    mark: str
    rest: str
    may_be_decimal: bool
    headings_before: int = 0
    certain: bool = False
    asks: bool = False
    solved: bool = False
    restarts: bool = False
    doubt: float = 0


def read_start(index: int, text: str) -> Start | None:
    for style, pattern in _PATTERNS.items():
        if match := pattern.match(text):
            label, rest = "".join(match["number"].split()), text[match.end() :]
            decimal = bool(_DECIMAL.match(text))
            value = _value(label)
            return Start(
                index, style, str(value) if label.isdigit() else label, value, match["mark"], rest, decimal
            )
    return None


def _value(label: str) -> int:
    if digits := re.search(r"\d+", label):
        return int(digits[0])
    tens, ten, units = label.rpartition("十")
    return (10 * (_DIGITS.find(tens) + 1) if ten else 0) + (_DIGITS.find(units) + 1 if units else 0)


def best_chain(candidates: list[Start]) -> list[Start]:
    best: list[tuple[float, int | None]] = []
    for at, start in enumerate(candidates):
        ways: list[tuple[float, int | None]] = [(1 + (start.value == 1) - _PASSED_AT_TOP * at, None)]
        for before in range(at - 1, max(-1, at - _REACH), -1):
            step = _step(candidates[before], start, adjacent=before == at - 1)
            if step is not None:
                ways.append((best[before][0] + step - _continues_list(candidates, before, at), before))
        score, previous = max(ways, key=lambda way: way[0])
        # Of two equal chains, the one that takes the earlier lines wins.
        best.append((score + 3 * start.certain - start.doubt - at * 1e-6, previous))
    last = max(range(len(best)), key=lambda at: best[at][0], default=None)
    chain = []
    while last is not None:
        chain.append(candidates[last])
        last = best[last][1]
    return chain[::-1]


def _step(before: Start, start: Start, *, adjacent: bool) -> float | None:
    """How well `start` follows `before` as the next question; None if it cannot."""
    other_mark = 0.4 * (start.mark != before.mark) + 0.4 * ((start.mark == "、") != (before.mark == "、"))
    if start.value == before.value + 1:
        return 2 - other_mark
    if start.headings_before > before.headings_before:
        return 2 if start.value == 1 else 0.5
    if start.value > before.value:
        return 0.3 + 0.2 * start.asks - other_mark
    if start.certain or (start.restarts and adjacent):
        return -1
    return 0.1 - other_mark if adjacent and start.value == before.value > 1 else None


def _continues_list(candidates: list[Start], before: int, at: int) -> float:
    """A line that counts on from a passed-over line more likely belongs to that line's list."""
    passed, start = candidates[at - 1], candidates[at]
    same_list = passed.mark == start.mark and passed.headings_before == start.headings_before
    return 1.5 if before < at - 1 and same_list and passed.value + 1 == start.value else 0
