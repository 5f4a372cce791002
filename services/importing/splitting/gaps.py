"""Numbered gaps in a passage that have no lines of their own: 七选五, 语法填空, 补全对话.

Each gap is given the numbered line that a cloze item has, with the options that the gaps share.
"""

import re

from services.importing.splitting.headings import read_heading
from services.importing.splitting.lines import Line, plain
from services.importing.splitting.solutions import solution_label
from services.importing.splitting.starts import read_start

_GAP = re.compile(
    r"(?<!_)_{2,12}\s*(\d{1,3})\s*[.．]?\s*_{2}|<u>[\s_]*(\d{1,3})[.．]?[\s_]*</u>|(?<![\w.])(\d{1,3})\s*[.．]?\s*_{3}"
    # Copying loses the underline and leaves the spaces.
    r"|(?:^|(?<=\s\s)|(?<=\u3000))(\d\d)(?=\s\s|\s?\u3000|$)"
)
_REACH = 100
_OPTION = re.compile(r"[A-H]\s*[.．、]")


def gap_numbers(text: str) -> list[int]:
    """Only in English text: elsewhere a number on a line is an answer that was filled in."""
    words = plain(text)
    if not re.search("[A-Za-z]{2}", words) and re.search("[\u4e00-\u9fff=＝$]", words):
        return []
    return [int("".join(groups)) for groups in _GAP.findall(text)]


def counting_gaps(numbers: list[int]) -> list[int]:
    """The longest run that counts up by one, passing over other numbers; empty if it is shorter than two."""
    runs: dict[int, list[int]] = {}
    for number in numbers[:200]:
        runs[number] = [*runs.get(number - 1, []), number]
    longest = max(runs.values(), key=len, default=[])
    return longest if len(longest) > 1 else []


def with_gap_questions(lines: list[Line]) -> list[Line]:
    written: list[Line] = []
    gaps: list[int] = []
    # The number of the question that the text stands in; 0 straight under a heading.
    within, bank = 0, None
    for at, line in enumerate([*lines, Line(0, "【答案】")]):
        start = read_start(0, line.text)
        number = start.value if start and start.style == "arabic" else 0
        own = gap_numbers(line.text)
        is_heading = read_heading(line.text) is not None
        is_item = number > 0 and not (own[:1] == [number] and gaps[-1:] == [number - 1])
        if gaps and (
            is_heading
            or solution_label(line.text)
            or (is_item and number >= (counting_gaps(gaps) or gaps)[0] - 1)
        ):
            gaps = counting_gaps(gaps)
            if gaps and within in (0, gaps[0] - 1) and not _have_lines(gaps, lines[at : at + _REACH]):
                _add_questions(written, gaps, bank)
                within = gaps[-1]
            gaps, bank = [], None
        if is_heading or (is_item and not gaps):
            within, bank = number, None
        elif not solution_label(line.text):
            gaps += own
            if re.match(r"A\s*[.．、]", line.text) and not own and (gaps or not within):
                bank = len(written)
        if start and number and not is_item:
            line = Line(line.number, f"___{number}___{start.rest.lstrip('_')}")  # a gap that opens a line
        written.append(line)
    return written[:-1]


def _have_lines(gaps: list[int], below: list[Line]) -> bool:
    """Whether the gaps are those of a cloze, whose items follow the passage."""
    for line in below:
        if solution_label(line.text) or read_heading(line.text):
            return False
        if (start := read_start(0, line.text)) and start.style == "arabic" and start.value in gaps:
            return True
    return False


def _add_questions(written: list[Line], gaps: list[int], bank: int | None) -> None:
    options: list[Line] = []
    while bank is not None and bank < len(written) and _OPTION.match(written[bank].text):
        options.append(written.pop(bank))
    for number in gaps:
        written += [Line(written[-1].number if written else 0, f"{number}．"), *options]
