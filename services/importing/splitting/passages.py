"""Reading material that several questions share."""

import re
from dataclasses import dataclass

from services.importing.splitting.gaps import counting_gaps, gap_numbers
from services.importing.splitting.headings import NOTES
from services.importing.splitting.lines import PART, PICTURE, Line, is_figure, is_table, join, narrow, plain
from services.importing.splitting.solutions import solution_label

_RANGE = re.compile(
    r"(?:(?:完成|回答|做)[^。\d]{0,6}|^第?(?=[\d\W]{3,9}题(?:基于|共用)))(\d{1,3})\s*"
    r"(?:[-－—–~～至到、和]+\s*第?\s*(\d{1,3})\s*)?(?:[两三四五]个?)?小?题"
)
_CUE = re.compile(r"(?:完成|回答)(?:(?:下面|下列|以下|后面|文后)的?(?:小题|各题|各小题|题目)|小题|各题)")
_OPENING = re.compile(r"[A-E]$|(?i:passage|text)\s*\w{1,5}$|[(（][一二三四五六][)）]|(?:请?阅读|Read )")
_READING = re.compile("阅读|完[形型]|短文|(?i:reading|cloze)|^[(（][一二三四五六][)）][^题]{0,12}分[)）]$")
_REFERS = re.compile("文中|[上本全选短]文|文段|语段|材料|上[述图表面]|图中|[①-⑩]处|[画划]线|加点")
_SHORTEST = 40


@dataclass
class Passage:
    """`last` is the number of its last question, where it says so; `stated` that it announces itself."""

    lines: list[Line]
    last: int | None
    stated: bool

    @property
    def text(self) -> str:
        return join([line.text for line in self.lines])

    def covers(self, number: int, stem: str) -> bool:
        if self.last is not None:
            return number <= self.last
        return self.stated or not stem or bool(_REFERS.search(stem))


def announces_questions(text: str) -> bool:
    return bool(_RANGE.search(narrow(text)) or _CUE.search(text))


def read_passage(lines: list[Line], heading: str) -> Passage | None:
    """The lines before a question as its passage, if there is enough of them to be one."""
    whole = "\n".join(line.text for line in lines)
    words = narrow(plain(whole))
    scope = _RANGE.search(words) or _RANGE.search(narrow(heading))
    stated = bool(
        scope or _CUE.search(words) or _READING.search(heading) or _OPENING.match(words.split("\n")[0])
    )
    if gaps := counting_gaps([number for line in lines for number in gap_numbers(line.text)]):
        return Passage(lines, max(gaps), stated=True)
    if not whole.strip() or (len(words) < _SHORTEST and not stated and not PICTURE.search(whole)):
        return None
    if not stated and ("相对原子质量" in words or NOTES.match(heading)):
        return None
    return Passage(lines, int(scope[2] or scope[1]) if scope else None, stated)


def passage_start(lines: list[Line], floor: int, next_number: int) -> int:
    """Where, in a question's lines from `floor` on, the passage of the next question begins."""
    for at in range(len(lines) - 1, floor - 1, -1):
        if solution_label(lines[at].text) or re.search("故选|故答案", lines[at].text):
            floor = at + 1
            break
    for at in range(floor, len(lines)):
        text = narrow(plain(lines[at].text))
        scope = _RANGE.search(text)
        if not (scope or _CUE.search(text) or _OPENING.match(text)):
            continue
        rest = lines[at + 1 :]
        has_parts = any(PART.match(line.text) or "___" in line.text for line in rest)
        # Among a question's parts, "完成以下小题" in the middle of a sentence means more of those parts.
        among_parts = any(PART.match(line.text) for line in lines[floor:at]) and not _OPENING.match(text)
        if (scope and int(scope[1]) == next_number) or (_CUE.search(text) and not (has_parts or among_parts)):
            return _with_material(lines, at, floor) if re.match("据此|根据以上|读图", text) else at
        long = sum(len(plain(line.text)) for line in rest if not is_table(line.text)) > 4 * _SHORTEST
        if _OPENING.match(text) and long and not has_parts and (len(text) < 12 or "题" in text):
            return at
    return _gapped_text_start(lines, floor, next_number)


def _gapped_text_start(lines: list[Line], floor: int, next_number: int) -> int:
    """A cloze passage that nothing announces: the English paragraphs around the next question's gap."""
    at = next((at for at in range(floor, len(lines)) if next_number in gap_numbers(lines[at].text)), None)
    if at is None:
        return len(lines)
    while at > floor and not re.search(r"^[A-H]\s*[.．、]|[\u4e00-\u9fff]{6}", lines[at - 1].text):
        at -= 1
    return at


def _with_material(lines: list[Line], at: int, floor: int) -> int:
    """A closing 据此完成3～4题 on a line of its own has its material in the paragraph above."""
    for start in range(at, floor - 1, -1):
        text = lines[start].text
        if PART.match(text) or re.match("[A-H][.．、]", text):
            return start + 1
        if len(text) > _SHORTEST and not is_figure(text):
            return start
    return at
