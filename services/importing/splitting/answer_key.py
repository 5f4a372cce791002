"""An answer key, at the end of a paper or in its own file: entries by line, in runs or in tables."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from services.importing.splitting.headings import is_boilerplate, read_heading
from services.importing.splitting.lines import Line, masked, narrow, plain, table_rows, table_spans
from services.importing.splitting.solutions import NUMBERED_ANSWER, choice_letters, solution_label, unlabelled
from services.importing.splitting.starts import Start, best_chain, read_start

KEY_HEADING = re.compile(
    r"(?:[^。；？?_]{0,60}?参考答案|[^。，,；？?_]{0,50}?(?:答案|评分标准|试题解析|全解全析))"
    r"(?:[与和及、]?(?:试题|详细|参考)?(?:[解精]析|详[解析]|解答|提示|评分\w{2}|答案))*(?:部分)?[】\]]?[:：]?(?:[(（][^()（）]*[)）])?"
    r"|(?i:answers?(?: key)?|keys?):?"
)
_RUN = re.compile(
    r"(\d{1,3})\s*(?:[-－—–~～至]+)\s*(\d{1,3})\s*题?[.．、:：]?\s*((?:[A-H√×TF][\s,，、;；.]*)+)"
)
_LETTER_ENTRY = re.compile(r"(\d{1,3})\s*[.．、:：]?\s*([A-H]{1,8})(?![A-Za-z])[\s,，;；。]*")
_NEXT_ENTRY = re.compile(r"(?<=[\s；;])(\d{1,3})\s*(?:[．、]|\.(?!\d))")
_DETAIL = re.compile(r"[【\[](\d{1,3})题详解[】\]]|(?:【(?:解析|详解)】)?(\d{1,3})\s*[.．、](?!\d)")
_UNNUMBERED = re.compile(r"(?:[一二三四五][、.．]\s*(?:\w{0,4}选择?题?[:：]?)?\s*)?((?:[A-H][\s,，、]*){3,})")
_NOTES_HEADING = re.compile("(?:评分|阅卷|评卷)?(?:说明|须知)(?:[:：]|$)")
_MARKING = re.compile("考生|学生|[评给扣得]分|[阅评]卷|分数|解法")
_LEADING_CHOICES = re.compile(
    r"(?:\d{1,3}(?:[-－—–~～]+\d{1,3})?[.．、:：]?\s*+[A-H]++\s*+)+(?=\d{1,3}[.．、])"
)
_TASK_NAME = re.compile(r"^(?:作文|写作|习作|书面表达|\w{2,4}题)(?:[(（][^()（）]*[)）])?[:：]?")


@dataclass
class Entry:
    """An empty `label` marks a row of letters that names no questions."""

    label: str
    lines: list[Line]
    # The heading that it is the first entry under.
    heading: str = ""

    def counts_on_from(self, other: "Entry") -> bool:
        return self.label.isdecimal() and other.label == str(int(self.label) - 1)


@dataclass
class Key:
    entries: list[Entry] = field(default_factory=list)
    stray: list[Line] = field(default_factory=list)


def without_label(line: Line) -> Line:
    return Line(
        line.number,
        re.sub(
            r"^【?(?:参考)?答案[】:：]\s*(?=\d+\s*(?:[．、]|\.(?!\d)|[-—~～]*\d*\s*[A-H]))", "", line.text
        ),
    )


def read_key(lines: list[Line], *, styles: set[str], tasks: Collection[str] = ()) -> Key:
    """`styles` are those of the paper's question numbers; `tasks`, the headings that number a question."""
    key = Key()
    lines = _unwrapped([without_label(line) for line in _with_plain_numbers(_without_marking_notes(lines))])
    lines = [piece for line in lines for piece in split_after_letters(line)]
    listed = {index: entries for index, line in enumerate(lines) if (entries := in_run(line))}
    for span in table_spans(lines):
        if entries := in_table(lines, span):
            listed |= {index: [] for index in span} | {span.start: entries}
    items: list[Line | list[Entry]] = []
    for index, line in enumerate(lines):
        items += [listed[index]] if index in listed else _split_entries(line)
    starts = _entry_starts(items, styles | {"arabic", "ordinal"})
    current: list[Line] | None = None
    headings: dict[int, str] = {}
    for index, item in enumerate(items):
        if isinstance(item, list):
            key.entries += item
            current = item[-1].lines if len(item) == 1 else None
        elif index in starts:
            current = [Line(item.number, starts[index].rest)]
            key.entries.append(Entry(starts[index].label, current))
        elif (letters := unnumbered_letters(item.text)) and (current is None or read_start(0, item.text)):
            key.entries.append(Entry("", [Line(item.number, letters)]))
            current = None
        elif (detail := _DETAIL.match(item.text)) and (named := _last_named(key.entries, detail[1])):
            current = named.lines
            current.append(Line(item.number, "【解析】" + item.text[detail.end() :]))
        elif (task := read_start(index, item.text)) and task.label in tasks:
            current = [Line(item.number, _TASK_NAME.sub("", task.rest))]
            key.entries.append(Entry(task.label, current))
        elif _is_heading(item.text):
            current = None
            headings[len(key.entries)] = plain(item.text)
        elif current is not None:
            current.append(item)
        elif not is_boilerplate(item.text) and (key.entries or len(item.text) > 40):
            key.stray.append(item)
    for at, entry in enumerate(key.entries):
        entry.heading = headings.get(at, "")
    return key


def _last_named(entries: list[Entry], label: str | None) -> Entry | None:
    return next((entry for entry in reversed(entries) if entry.label == label), None)


def unnumbered_letters(text: str) -> str:
    match = _UNNUMBERED.fullmatch(narrow(plain(text)))
    return match[1] if match else ""


def _without_marking_notes(lines: list[Line]) -> list[Line]:
    """Numbered advice to markers, under 说明： at the head of a key."""
    begin = next((at for at, line in enumerate(lines[:5]) if _NOTES_HEADING.match(plain(line.text))), None)
    if begin is None or any(read_start(0, line.text) for line in lines[:begin]):
        return lines
    end = begin + 1
    while end < len(lines) and _MARKING.search(lines[end].text) and len(lines[end].text) > 8:
        if (heading := read_heading(lines[end].text)) and heading.type:
            break
        end += 1
    return lines[:begin] + lines[end:]


def _with_plain_numbers(lines: list[Line]) -> list[Line]:
    """【3题答案】 is the number 3. Under 【3~5题答案】 the answers have numbers of their own."""
    written = []
    for line in lines:
        label = NUMBERED_ANSWER.match(line.text)
        if label is None:
            written.append(line)
        elif text := ("" if label[2] else f"{label[1]}．") + line.text[label.end() :]:
            written.append(Line(line.number, text))
    return written


def split_after_letters(line: Line) -> list[Line]:
    """`1-5 ABCDA 6. music` or `1.B 2.C 3.x=1`: the choices, and the written answers that follow them."""
    choices = _LEADING_CHOICES.match(line.text)
    if choices is None or in_run(line) or not in_run(Line(0, choices[0])):
        return [line]
    return [Line(line.number, choices[0]), Line(line.number, line.text[choices.end() :])]


def _unwrapped(lines: list[Line]) -> list[Line]:
    """A run of letters may go on in the next line."""
    joined: list[Line] = []
    for line in lines:
        above = joined[-1].text if joined else ""
        is_letters = re.fullmatch(r"[A-H][A-H\s,，、]*", line.text)
        is_open = re.search(r"\d\s*[-－—–~～]+\s*\d+[\sA-H.．:：、]*$", above) or unnumbered_letters(above)
        if is_letters and is_open and len(above) < 200:
            joined[-1] = Line(joined[-1].number, f"{above} {line.text}")
        else:
            joined.append(line)
    return joined


def _is_heading(text: str) -> bool:
    return bool(
        read_heading(text)
        or (not solution_label(text) and KEY_HEADING.fullmatch(plain(text)) and len(text) < 12)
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


def in_run(line: Line) -> list[Entry]:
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


def in_table(lines: list[Line], span: range) -> list[Entry]:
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
    later = (at for at, line in enumerate(solution) if at and solution_label(line.text) not in ("", "答案"))
    end = next(later, len(solution))
    head = [Line(line.number, unlabelled(line.text)) for line in solution[:end]]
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
