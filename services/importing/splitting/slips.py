"""Slips of typing that hide a question's number, put right where the count shows what was meant."""

import re
from itertools import pairwise, takewhile

from services.importing.splitting.lines import Line, is_table, masked
from services.importing.splitting.starts import read_start

_OPTION = re.compile(r"[(（]?[A-H]\s*[.．、)）]")
_UNMARKED = re.compile(r"(\d{1,3})(?:\s*[,，:：)）]\s*|\s+|(?=[\u4e00-\u9fff]|[A-Z][a-z]))(?=.{4})")
_NUMBER_WITHIN = re.compile(r"(?<![^\s\u4e00-\u9fff)）。])(\d{1,3})\s?(?:[．、]|\.(?!\d))")
_OPTIONS = re.compile(r"A\s?[.．、].{1,300}?B\s?[.．、].{1,300}?C\s?[.．、]")
_BARE_A = re.compile(
    r"^((?:\d{1,3}[.．、]\s*)?A)(?: |(?=[A-Z][a-z]|[\u4e00-\u9fff]))(?=[^.．、].{0,80}?(?:\t|\s\s)B[.．])"
)
_LETTER_ANSWER = re.compile(r"【?答案[】:：]\s*[A-H]{1,4}")
_REACH = 4


def with_numbers_restored(lines: list[Line]) -> list[Line]:
    """`7，…` or `7 …` between questions 6 and 8, and a question that starts on the last option's line."""
    lines = [
        Line(line.number, _BARE_A.sub(r"\1．", text)) for line in lines for text in _run_together(line.text)
    ]
    lines = _answers_below_options(lines)
    starts = [read_start(0, line.text) for line in lines]
    values = [start.value if start and start.style == "arabic" else 0 for start in starts]
    upcoming = [0] * (len(lines) + 1)
    for at in reversed(range(len(lines))):
        upcoming[at] = values[at] or upcoming[at + 1]
    written: list[Line] = []
    last = 0
    for at, line in enumerate(lines):
        pieces = [line.text]
        if values[at]:
            last = values[at]
        elif upcoming[at] != last + 1:
            number = last + 1 if last else upcoming[at] - 1
            has_options = any(re.match(r"A\s*[.．、]", below.text) for below in lines[at + 1 : at + _REACH])
            if (has_options or (last and upcoming[at] == last + 2)) and (
                found := _restored(line.text, number)
            ):
                pieces, last = found, number
        written += [Line(line.number, piece) for piece in pieces]
    return written


def _answers_below_options(lines: list[Line]) -> list[Line]:
    """An answer typed between the stem and its options moves below them."""
    lines = list(lines)
    for at in range(1, len(lines) - 1):
        if _LETTER_ANSWER.fullmatch(lines[at].text) and read_start(0, lines[at - 1].text):
            options = list(takewhile(lambda line: _OPTION.match(line.text), lines[at + 1 : at + 9]))
            if not _OPTIONS.search(lines[at - 1].text):
                lines[at : at + len(options) + 1] = [*options, lines[at]]
    return lines


def _run_together(text: str) -> list[str]:
    """Several choice questions on one line: numbers that count up, each with options after it."""
    hidden = masked(text)
    numbers = [] if is_table(text) else list(_NUMBER_WITHIN.finditer(hidden))
    ends = [*(number.start() for number in numbers[1:]), len(text)]
    found = [n for n, end in zip(numbers, ends, strict=False) if _OPTIONS.search(hidden, n.end(), end)]
    if len(found) < 2 or any(int(b[1]) != int(a[1]) + 1 for a, b in pairwise(found)):
        return [text]
    cuts = [0, *(number.start() for number in found), len(text)]
    return [text[begin:end].strip() for begin, end in pairwise(cuts) if begin < end]


def _restored(text: str, number: int) -> list[str]:
    if text == str(number):
        return [f"{number}．"]
    if (unmarked := _UNMARKED.match(text)) and int(unmarked[1]) == number:
        return [f"{number}．{text[unmarked.end() :]}"]
    run_on = re.search(rf"(?<=[^.．、\s])(?:\s+|(?<=。)){number}\s*[.．、](?!\d).{{4}}", masked(text))
    if run_on and _OPTION.match(text):
        return [text[: run_on.start()], text[run_on.start() :].lstrip()]
    return []
