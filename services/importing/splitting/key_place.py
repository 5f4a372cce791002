"""Where a paper's questions end and its own answer key begins."""

import re

from services.importing.splitting.answer_key import (
    KEY_HEADING,
    in_run,
    in_table,
    split_after_letters,
    unnumbered_letters,
    without_label,
)
from services.importing.splitting.headings import is_boilerplate, is_paper_title, read_heading
from services.importing.splitting.lines import Line, plain, table_spans
from services.importing.splitting.solutions import NUMBERED_ANSWER, solution_label
from services.importing.splitting.starts import read_start

_FIRST_ENTRY = re.compile(r"1\s*[.．、]\s*(?:[A-D]{1,4}\s*(?:$|【|解析)|【答案】)")


def key_start(lines: list[Line]) -> int:
    """The index at which a paper's own key begins; the number of lines if it has none."""
    announced, unannounced = _announced_start(lines), _unannounced_start(lines)
    at = min(announced, unannounced)
    belongs_to_key = _is_title_matter if unannounced < announced else is_paper_title
    while 1 < at < len(lines) and belongs_to_key(lines[at - 1].text):
        at -= 1
    return at


def key_end(lines: list[Line], begin: int) -> int:
    """Where another paper follows the key: a choice question 1 that the first paper did not have."""
    asked = "".join(_words(line.text) for line in lines[:begin])
    for at in range(begin + 2, len(lines)):
        start = read_start(at, lines[at].text)
        if not start or (start.style, start.value) != ("arabic", 1) or _FIRST_ENTRY.match(lines[at].text):
            continue
        words = _words(start.rest)
        has_options = any(re.match(r"A\s*[.．]", line.text) for line in lines[at + 1 : at + 4])
        is_new = len(words) > 5 and words[:6] not in asked
        if is_new and has_options and re.search(r"[(（]\s*[)）]|___", start.rest):
            while at > begin + 2 and (read_heading(lines[at - 1].text) or is_paper_title(lines[at - 1].text)):
                at -= 1
            return at
    return len(lines)


def _words(text: str) -> str:
    return re.sub(r"\W|_", "", plain(text))


def _is_title_matter(text: str) -> bool:
    """The paper's name or a section's, printed again above the key."""
    heading = read_heading(text)
    return bool(heading.type and not heading.score) if heading else is_paper_title(text)


def _unannounced_start(lines: list[Line]) -> int:
    """The first solution in the paper is that of question 1, although later questions stand above it."""
    highest = 0
    for at, line in enumerate(lines):
        label = NUMBERED_ANSWER.match(line.text)
        if label and int(label[2] or label[1]) < highest:
            return at
        if highest > 1 and _FIRST_ENTRY.match(line.text):
            return at
        if solution_label(line.text):
            break
        if (start := read_start(at, line.text)) and start.style == "arabic" and not start.may_be_decimal:
            highest = start.value
    return len(lines)


def _announced_start(lines: list[Line]) -> int:
    first = next((at for at, line in enumerate(lines) if read_start(at, line.text)), len(lines))
    tables = {span.start: span for span in table_spans(lines)}
    labels = sum(solution_label(line.text) == "答案" for line in lines)
    repeated = _repetition_start(lines)
    for at in range(first + 1, repeated):
        text = "".join(plain(lines[at].text).split())
        if solution_label(text) and labels > 1 and "参考" not in text:
            continue
        is_title = (
            KEY_HEADING.fullmatch(text) and not read_start(at, text) and not re.match("[A-H][.．、]", text)
        )
        if is_title and _entries_follow(lines[at + 1 : at + 9]):
            return at
        if labels > 1:
            continue
        listed = in_table(lines, tables[at]) if at in tables else in_run(without_label(lines[at]))
        if not listed:
            listed = in_run(Line(0, " ".join(line.text for line in lines[at : at + 2])))
        if len(listed) > 1 and listed[0].label == "1":
            return at - 1 if read_heading(lines[at - 1].text) else at
    return repeated


def _repetition_start(lines: list[Line]) -> int:
    """Where a paper that was printed bare begins again with its solutions; else the number of lines."""
    solved = next((at for at, line in enumerate(lines) if solution_label(line.text)), 0)
    seen: dict[str, int] = {}
    for at, line in enumerate(lines[:solved]):
        start, words = read_start(at, line.text), _words(line.text)
        if not start or start.value != 1 or start.style == "bracketed" or len(words) < 8:
            continue
        following = next(
            (s for x in lines[at + 1 : solved] if (s := read_start(0, x.text)) and s.style == start.style),
            None,
        )
        if seen.setdefault(words, at) < at and following is None:
            above = range(at - 1, seen[words], -1)
            return next((row + 1 for row in above if not _is_front_matter(lines[row].text)), at)
    return len(lines)


def _is_front_matter(text: str) -> bool:
    return bool(read_heading(text) or is_boilerplate(text) or re.search("解析版|教师版|答案版", text))


def is_key_title(title: str) -> bool:
    """…试卷答案 names a key; …试卷及答案 names a paper that has one."""
    return bool(KEY_HEADING.fullmatch(title)) and not re.search("[及含附和与带有](?:参考)?答案", title)


def _entries_follow(lines: list[Line]) -> bool:
    starts = [read_start(0, line.text) for line in lines]
    if any(start and start.style != "bracketed" for start in starts[:1]) or len(lines) == 0:
        return bool(lines)
    return any(start and start.value == 1 for start in starts) or any(
        in_run(split_after_letters(line)[0])
        or "题号" in line.text
        or unnumbered_letters(line.text)
        or NUMBERED_ANSWER.match(line.text)
        for line in lines
    )
