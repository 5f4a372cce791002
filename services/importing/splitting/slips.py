"""Slips of typing that hide a question's number, put right where the count shows what was meant."""

import re

from services.importing.splitting.lines import Line, masked
from services.importing.splitting.starts import read_start

_OPTION = re.compile(r"[(（]?[A-H]\s*[.．、)）]")
_UNMARKED = re.compile(r"(\d{1,3})(?:\s*[,，:：)）]\s*|\s+|(?=[\u4e00-\u9fff]))(?=.{4})")
_REACH = 4


def with_numbers_restored(lines: list[Line]) -> list[Line]:
    """`7，…` or `7 …` between questions 6 and 8, and a question that starts on the last option's line."""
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
        elif last and upcoming[at] != last + 1:
            has_options = any(re.match(r"A\s*[.．、]", below.text) for below in lines[at + 1 : at + _REACH])
            if (has_options or upcoming[at] == last + 2) and (found := _restored(line.text, last + 1)):
                pieces, last = found, last + 1
        written += [Line(line.number, piece) for piece in pieces]
    return written


def _restored(text: str, number: int) -> list[str]:
    if (unmarked := _UNMARKED.match(text)) and int(unmarked[1]) == number:
        return [f"{number}．{text[unmarked.end() :]}"]
    run_on = re.search(rf"(?<=[^.．、\s])(?:\s+|(?<=。)){number}\s*[.．、](?!\d).{{4}}", masked(text))
    if run_on and _OPTION.match(text):
        return [text[: run_on.start()], text[run_on.start() :].lstrip()]
    return []
