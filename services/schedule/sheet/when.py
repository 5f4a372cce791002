"""When a class meets, as timetables write it: weekdays, times of day and weeks of the term.

Each `take_…` returns what it read and the rest of the text, so that a caller can refuse what is left over.
"""

import re
from dataclasses import dataclass
from datetime import time

MOST_WEEKS = 105
_TO = r"\s*(?:[-~〜–—−]+|至|到|to)\s*"
_AND = r"\s*[,、/和及&+]\s*"

_NAMES = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY_NUMBERS = (
    {name: number for names in ("一二三四五六日", "1234567", _NAMES) for number, name in enumerate(names, 1)}
    | {"天": 7, "七": 7}
)  # fmt: skip
_WEEK = r"(?:周|週|星期|礼拜)\s?"
_DAY = r"(?:[一二三四五六日天七]|[1-7](?![\d:.点时]))"
_ENGLISH = r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?"
_NAMED_DAY = rf"(?:{_WEEK}{_DAY}|{_ENGLISH})"
_MORE_DAYS = rf"(?:{_TO}|{_AND}|\s*)(?:{_NAMED_DAY}|[一二三四五六日天])|(?:{_TO}|{_AND})[1-7](?![\d:.点时])"
WEEKDAYS = re.compile(rf"每?{_NAMED_DAY}(?:{_MORE_DAYS})*", re.IGNORECASE | re.ASCII)

_PART = "上午|早上|早晨|中午|下午|傍晚|晚上|晚间|早|晚"
PART_OF_DAY = re.compile(_PART)
_MINUTES = r"\s?[:.]\s?(\d\d)(?::00)?|([点时])(?:(半)|(\d\d?)分?|整)?"
_CLOCK = rf"(?:({_PART})\s*)?(?<![\d:])(\d\d?)(?:{_MINUTES})?\s*([ap]m)?"
SPAN = re.compile(_CLOCK + _TO + _CLOCK + r"(?![\d:])", re.IGNORECASE)

_RUN = rf"\d+(?:{_TO}\d+)?"
_PARITY = r"(?:\s*\(\s*[单双]周?\s*\)|\s*[单双]周|[单双](?!\w))"
# A room stands before the weeks in `12 单周`, `1-101 单周` and `305,1-16周`.
_NO_ROOM = r"(?!\d+\s*[单双]周|(?:\d+-)?\d{3,}(?:\s*[,、]|\s*[单双]周))"
_RUN_OF_WEEKS = (
    rf"{_NO_ROOM}第?{_RUN}(?:\s*[,、]\s*{_RUN})*\s*"
    rf"(?:\([单双]\)周|[单双]?周(?![一二三四五六日天])|\(周\)){_PARITY}?"
)
WEEKS = re.compile(
    rf"(?<![\w:.-]){_RUN_OF_WEEKS}(?:(?:\s*[,、;]\s*| +){_RUN_OF_WEEKS})*"
    rf"|(?<=[\u3400-\u9fff]){_RUN_OF_WEEKS}(?:(?:\s*[,、;]\s*| +){_RUN_OF_WEEKS})*"
    r"|单双周|[单双]周(?![一二三四五六日天])|[单双](?=周)|\([单双]\)|[每全]周(?![一二三四五六日天])"
)


class Unreadable(ValueError):
    def __init__(self, message: str, zh: str) -> None:
        super().__init__(message)
        self.zh = zh


@dataclass(frozen=True)
class Span:
    start: time
    end: time
    # Nothing said whether this early hour is before or after noon.
    doubtful: bool = False


@dataclass(frozen=True)
class Weeks:
    """Weeks of the term, from 1."""

    numbers: frozenset[int] = frozenset(range(1, MOST_WEEKS + 1))
    last_named: int = 0

    def __and__(self, other: "Weeks") -> "Weeks":
        return Weeks(self.numbers & other.numbers, max(self.last_named, other.last_named))


def take_weekdays(text: str) -> tuple[list[int], str]:
    days = [day for match in WEEKDAYS.finditer(text) for day in _weekdays(match[0])]
    return list(dict.fromkeys(days)), WEEKDAYS.sub(" ", text)


def _weekdays(text: str) -> list[int]:
    days: list[int] = []
    for to, name in re.findall(rf"({_TO})?(?:{_WEEK})?({_ENGLISH}|{_DAY})", text.lower(), re.ASCII):
        day = _DAY_NUMBERS[name[:3]]
        days += [(days[-1] + step) % 7 + 1 for step in range((day - days[-1]) % 7)] if to else [day]
    return days


def take_spans(text: str, part: str = "") -> tuple[list[Span], str]:
    """`part` is the part of the day that stands beside the text, such as 下午."""
    spans: list[Span] = []

    def take(match: re.Match[str]) -> str:
        first, last = match.groups()[:7], match.groups()[7:]
        if not any((first[0], *first[2:], last[0], *last[2:])):  # 3-4 counts periods or weeks
            return match[0]
        span = _span(first, last, part, match[0].strip())
        # In 晚上7:00-8:00、8:10-9:10 the evening goes on.
        if spans and spans[-1].start.hour >= 12 > span.start.hour and not first[1].startswith("0"):
            span = _span(first, last, "下午", match[0].strip())
        spans.append(span)
        return " "

    return spans, SPAN.sub(take, text)


def _span(first: tuple[str, ...], last: tuple[str, ...], part: str, text: str) -> Span:
    (start, said), (end, said_of_end) = _minutes(first), _minutes(last)
    said = said or part
    noon, unmarked = 12 * 60, not said and not first[1].startswith("0")
    if said_of_end and _after_noon(said_of_end, end):
        end += noon
    if _after_noon(said, start) if said else _stands_for_afternoon(start, end, said_of_end, unmarked):
        start += noon
    if not said_of_end and end <= start < end + noon and end < 11 * 60 and (start >= noon or end < 7 * 60):
        end += noon
    if not start < end < 24 * 60 or end - start > 10 * 60:
        raise Unreadable(
            f"{text!r} does not end after it starts, within ten hours on the same day",
            f"“{text}”的结束时间应晚于开始时间，且在当天十小时以内",
        )
    doubtful = unmarked and not said_of_end and int(first[1]) < 8
    return Span(time(*divmod(start, 60)), time(*divmod(end, 60)), doubtful)


def _minutes(clock: tuple[str, ...]) -> tuple[int, str]:
    part, hour, minutes, _, half, spoken, suffix = clock
    minute = 30 if half else int(minutes or spoken or 0)
    if minute > 59 or int(hour) > 23:
        raise Unreadable(f"there is no such time as {hour}:{minute:02}", f"没有 {hour}:{minute:02} 这个时间")
    return int(hour) * 60 + minute, part or (suffix or "").lower()


def _after_noon(part: str, minutes: int) -> bool:
    """Whether twelve hours are to be added."""
    if part == "中午":
        return minutes < 3 * 60
    return minutes < 12 * 60 and (part in ("下午", "pm") or "晚" in part)


def _stands_for_afternoon(start: int, end: int, said_of_end: str, unmarked: bool) -> bool:
    """2:00-3:30pm, and 2:00-3:30 too, since nobody teaches at two in the night."""
    return start + 12 * 60 < end if said_of_end else unmarked and start < 7 * 60


def take_weeks(text: str) -> tuple[Weeks, str]:
    weeks = Weeks()
    for match in WEEKS.finditer(text):
        weeks &= _weeks(match[0])
    return weeks, WEEKS.sub(" ", text)


def _weeks(text: str) -> Weeks:
    """In `1-8周(单),10-16周` a parity belongs to the list that it follows."""
    if re.fullmatch(r"\d+\s*周", text):
        raise Unreadable(
            f"{text} may be one week or a number of weeks; write 第{text} or 1-{text}",
            f"“{text}”是第几周还是共几周？请写成“第{text}”或“1-{text}”",
        )
    if not (lists := re.findall(_RUN_OF_WEEKS, text)):
        return Weeks(frozenset(n for n in Weeks().numbers if _fits(n, text)))
    numbers: set[int] = set()
    for each in lists:
        for run in re.findall(_RUN, each):
            ends = [int(number[:6]) for number in re.findall(r"\d+", run)]
            if not 1 <= ends[0] <= ends[-1] <= MOST_WEEKS:
                raise Unreadable(f"{run!r} is no run of weeks in a term", f"“{run}”不是学期里的周次")
            numbers |= {n for n in range(ends[0], ends[-1] + 1) if _fits(n, each)}
    return Weeks(frozenset(numbers), max(numbers, default=0))


def _fits(week: int, text: str) -> bool:
    odd, even = "单" in text, "双" in text
    return odd == even or week % 2 == odd
