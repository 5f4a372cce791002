"""An answer key, at the end of a paper or in its own file: entries by line, in runs or in tables."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from services.importing.splitting.headings import is_boilerplate, read_heading
from services.importing.splitting.lines import Line, masked, narrow, plain, table_rows, table_spans
from services.importing.splitting.solutions import choice_letters, solution_label
from services.importing.splitting.starts import Start, best_chain, read_start

_HEADING = re.compile(
    r"[^。，,；？?_]{0,50}?(?:参考答案|答案|答案解析|评分标准|试题解析)"
    r"(?:[与和及、]?(?:试题|详细|参考)?(?:解析|详解|提示|评分\w{2}|答案))*(?:部分)?[】\]]?[:：]?(?:[(（][^()（）]*[)）])?"
    r"|(?i:answers?(?: key)?|keys?):?"
)
_RUN = re.compile(
    r"(\d{1,3})\s*(?:[-－—–~～至]+)\s*(\d{1,3})\s*题?[.．、:：]?\s*((?:[A-H√×TF][\s,，、;；.]*)+)"
)
_LETTER_ENTRY = re.compile(r"(\d{1,3})\s*[.．、:：]?\s*([A-H]{1,8})(?![A-Za-z])[\s,，;；。]*")
_NEXT_ENTRY = re.compile(r"(?<=[\s；;])(\d{1,3})\s*(?:[．、]|\.(?!\d))")
_DETAIL = re.compile(r"[【\[](\d{1,3})题详解[】\]]|(?:【(?:解析|详解)】)?(\d{1,3})\s*[.．、](?!\d)")
_TASK_NAME = re.compile(r"^(?:作文|写作|习作|书面表达|\w{2,4}题)(?:[(（][^()（）]*[)）])?[:：]?")


@dataclass
class Entry:
    label: str
    lines: list[Line]

    def counts_on_from(self, other: "Entry") -> bool:
        return self.label.isdecimal() and other.label == str(int(self.label) - 1)


@dataclass
class Key:
    entries: list[Entry] = field(default_factory=list)
    stray: list[Line] = field(default_factory=list)


def key_start(lines: list[Line]) -> int:
    """The index at which a paper's own key begins; the number of lines if it has none."""
    first = next((at for at, line in enumerate(lines) if read_start(at, line.text)), len(lines))
    tables = {span.start: span for span in table_spans(lines)}
    labels = sum(solution_label(line.text) == "答案" for line in lines)
    repeated = _repetition_start(lines)
    for at in range(first + 1, repeated):
        text = "".join(plain(lines[at].text).split())
        if solution_label(text) and labels > 1 and "参考" not in text:
            continue
        is_title = (
            _HEADING.fullmatch(text) and not read_start(at, text) and not re.match("[A-H][.．、]", text)
        )
        if is_title and _entries_follow(lines[at + 1 : at + 9]):
            return at
        if labels > 1:
            continue
        listed = _in_table(lines, tables[at]) if at in tables else _in_run(_without_label(lines[at]))
        if not listed:
            listed = _in_run(Line(0, " ".join(line.text for line in lines[at : at + 2])))
        if len(listed) > 1 and listed[0].label == "1":
            return at - 1 if read_heading(lines[at - 1].text) else at
    return repeated


def _repetition_start(lines: list[Line]) -> int:
    """Where a paper that was printed bare begins again with its solutions; else the number of lines."""
    solved = next((at for at, line in enumerate(lines) if solution_label(line.text)), 0)
    seen: dict[str, int] = {}
    for at, line in enumerate(lines[:solved]):
        start, words = read_start(at, line.text), re.sub(r"\W|_", "", plain(line.text))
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
    return bool(_HEADING.fullmatch(title)) and not re.search("[及含附和与带有](?:参考)?答案", title)


def _entries_follow(lines: list[Line]) -> bool:
    starts = [read_start(0, line.text) for line in lines]
    if any(start and start.style != "bracketed" for start in starts[:1]) or len(lines) == 0:
        return bool(lines)
    return any(start and start.value == 1 for start in starts) or any(
        _in_run(line) or "题号" in line.text for line in lines
    )


def _without_label(line: Line) -> Line:
    return Line(
        line.number,
        re.sub(
            r"^【?(?:参考)?答案[】:：]\s*(?=\d+\s*(?:[．、]|\.(?!\d)|[-—~～]*\d*\s*[A-H]))", "", line.text
        ),
    )


def read_key(lines: list[Line], *, styles: set[str], tasks: Collection[str] = ()) -> Key:
    """`styles` are those of the paper's question numbers; `tasks`, the headings that number a question."""
    key = Key()
    lines = [_without_label(line) for line in lines]
    listed = {index: entries for index, line in enumerate(lines) if (entries := _in_run(line))}
    for span in table_spans(lines):
        if entries := _in_table(lines, span):
            listed |= {index: [] for index in span} | {span.start: entries}
    items: list[Line | list[Entry]] = []
    for index, line in enumerate(lines):
        items += [listed[index]] if index in listed else _split_entries(line)
    starts = _entry_starts(items, styles | {"arabic", "ordinal"})
    current: list[Line] | None = None
    for index, item in enumerate(items):
        if isinstance(item, list):
            key.entries += item
            current = item[-1].lines if len(item) == 1 else None
        elif index in starts:
            current = [Line(item.number, starts[index].rest)]
            key.entries.append(Entry(starts[index].label, current))
        elif (task := read_start(index, item.text)) and task.label in tasks:
            current = [Line(item.number, _TASK_NAME.sub("", task.rest))]
            key.entries.append(Entry(task.label, current))
        elif _is_heading(item.text):
            current = None
        elif current is not None:
            current.append(item)
        elif not is_boilerplate(item.text) and (key.entries or len(item.text) > 40):
            key.stray.append(item)
    return key


def _is_heading(text: str) -> bool:
    return bool(
        read_heading(text)
        or (not solution_label(text) and _HEADING.fullmatch(plain(text)) and len(text) < 12)
    )


def _entry_starts(items: list[Line | list[Entry]], styles: set[str]) -> dict[int, Start]:
    candidates: list[Start] = []
    examples: list[Start] = []
    headings = 0
    for index, item in enumerate(items):
        if isinstance(item, list) or _is_heading(item.text):
            headings += 1
        elif (start := read_start(index, item.text)) and start.style in styles:
            start.headings_before = headings
            start.certain = bool(solution_label(start.rest) or choice_letters(start.rest))
            start.doubt = 0.25 * start.may_be_decimal
            (examples if start.style == "example" else candidates).append(start)
    return {start.index: start for start in best_chain(candidates) + examples}


def _split_entries(line: Line) -> list[Line]:
    """A line such as `11. 3   12. x>1` holds several entries."""
    start = read_start(0, line.text)
    if start is None or start.style != "arabic":
        return [line]
    cuts = [0]
    hidden = masked(line.text)
    for match in re.finditer(r"(?<=[\s；;])(\d{1,3})\s*[.．、]", hidden):
        spaced = (
            hidden[match.start() - 2 : match.start()].isspace() or hidden[match.start() - 1] in "\t\u3000"
        )
        if int(match[1]) == start.value + len(cuts) and (spaced or _NEXT_ENTRY.match(hidden, match.start())):
            cuts.append(match.start())
    ends = [*cuts[1:], len(line.text)]
    return [
        Line(line.number, line.text[a:b].strip().rstrip("；;") if len(cuts) > 1 else line.text)
        for a, b in zip(cuts, ends, strict=True)
    ]


def _in_run(line: Line) -> list[Entry]:
    """`1-5 ABCDA`, or `1.A 2.B 3.C`. A run of another length than its range is not guessed at."""
    text = narrow(plain(line.text))
    pairs: list[tuple[str, str]] = []
    if _RUN.match(text) and not _RUN.sub("", text).strip():
        for first, last, typed in _RUN.findall(text):
            numbers = range(int(first), int(last) + 1)
            groups = re.findall("[A-H√×TF]+", typed)
            answers = groups if len(groups) == len(numbers) else list("".join(groups))
            if len(answers) == len(numbers):
                pairs += zip(map(str, numbers), answers, strict=True)
            else:
                pairs.append((f"{first}-{last}", typed.strip()))
    elif not _LETTER_ENTRY.sub("", text) and len(found := _LETTER_ENTRY.findall(text)) > 1:
        pairs = found
    return [Entry(label, [Line(line.number, answer)]) for label, answer in pairs]


def _in_table(lines: list[Line], span: range) -> list[Entry]:
    """Rows of numbers over rows of answers, or the same turned on its side."""
    rows = table_rows([lines[at].text for at in span])
    entries = []
    for grid in (rows, [list(column) for column in zip(*rows, strict=False)]):
        for numbers, answers in zip(grid[::2], grid[1::2], strict=False):
            pairs = [(narrow(plain(n)).rstrip(".．"), a) for n, a in zip(numbers, answers, strict=False)]
            headed = bool(pairs) and "题" in pairs[0][0] and bool(re.search("答案|选项", pairs[0][1]))
            pairs = [(number, answer) for number, answer in pairs if number.isdecimal() and answer]
            if headed or all(re.fullmatch("[A-H]+", plain(answer)) for _, answer in pairs):
                entries += [Entry(number, [Line(lines[span.start].number, text)]) for number, text in pairs]
        if entries:
            break
    return entries


def read_grouped(solution: list[Line], labels: list[str]) -> list[Entry]:
    """One solution for the questions of a passage: `【答案】3. A  4. B`, then `【3题详解】` and so on.

    `labels` are the numbers of the unanswered questions that end with the one it follows.
    """
    end = next((at for at, line in enumerate(solution[1:], 1) if solution_label(line.text)), len(solution))
    head = [Line(line.number, re.sub(r"^[【\[]答案[】\]]\s*", "", line.text)) for line in solution[:end]]
    entries = read_key([line for line in head if line.text], styles=set()).entries
    if len(entries) < 2 or [entry.label for entry in entries] != labels[-len(entries) :]:
        return []
    receivers = entries
    for entry in entries:
        entry.lines.append(Line(solution[0].number, "【解析】"))
    for line in solution[end:]:
        detail = _DETAIL.match(line.text)
        if detail and (named := [entry for entry in entries if entry.label in detail.groups()]):
            receivers = named
            line = Line(line.number, line.text[detail.end() :])
        for entry in receivers:
            entry.lines.append(line)
    return entries
