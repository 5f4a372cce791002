"""A timetable drawn as a grid: weekdays along one edge, periods with their times along the other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from services.schedule.sheet import when
from services.schedule.sheet.cells import Lesson, kind_of, read_cell
from services.schedule.sheet.model import Fault, Place, Reading, Slot, Who, narrow, says_nothing
from services.schedule.sheet.rows import COLUMNS
from services.schedule.sheet.when import Span, Unreadable, Weeks
from services.sheets import Sheet

_TITLE = re.compile(
    r"(?:.*(?:学期|学年|[春秋]季|[寒暑]假)|班级:)?\s*(\S+?(?:班|老师|教室))\s*的?(?:课程?表)?"
)
_DATE = re.compile(r"(?:\d{4}[-/.年])?\d\d?[-/.月]\d\d?日?")
_REMARK = re.compile(r"(制表|备注|注|说明)\w{0,2}:.*", re.DOTALL)


@dataclass(frozen=True)
class _Cell:
    """Every position of a merged cell holds the same one."""

    place: Place
    text: str


Line = dict[int, _Cell]


@dataclass
class _Header:
    days: dict[int, int]  # the weekday at each position
    beside: dict[int, str]  # what the other positions hold, where their heading says so
    said: dict[str, str]  # by the title
    weeks: Weeks
    unclear: set[int]  # positions whose heading has a weekday and more
    under: dict[int, dict[str, str]] = field(default_factory=dict)  # by a second line of headings


def read_grid(sheet: Sheet, reading: Reading) -> bool:
    """False if the sheet has no such grid."""
    rows = _rows(sheet)
    columns: dict[int, Line] = {}
    for number, row in rows.items():
        for column, cell in row.items():
            columns.setdefault(column, {})[number] = cell
    for lines in (rows, dict(sorted(columns.items()))):
        if any(_weekdays(line) for line in lines.values()):
            above = [] if lines is rows else [row for row in rows.values() if len(set(row.values())) == 1][:1]
            _read(sheet.name, above, list(lines.values()), reading)
            return True
    return False


def _rows(sheet: Sheet) -> dict[int, Line]:
    rows = {
        row.number: {
            i: _Cell(Place(sheet.name, row.number, i), narrow(c)) for i, c in enumerate(row.cells) if c
        }
        for row in sheet.rows
    }
    width = max(len(row.cells) for row in sheet.rows) + 20
    for (top, left), (bottom, right) in sheet.merges:
        if cell := rows.get(top + 1, {}).get(left):
            for number in range(top + 1, min(bottom + 1, sheet.rows[-1].number) + 1):
                rows.get(number, {}).update(dict.fromkeys(range(left, min(right + 1, width)), cell))
    return {number: dict(sorted(row.items())) for number, row in rows.items()}


def _weekdays(line: Line) -> dict[int, int]:
    """Empty unless the line is a header, which names two weekdays or more."""
    days = {}
    for position, cell in line.items():
        text = "".join(_DATE.sub("", cell.text).split())
        found, rest = when.take_weekdays("周" + text if re.fullmatch("[一二三四五六日]", text) else text)
        if len(found) == 1 and not re.search(r"\w", rest):
            days[position] = found[0]
    return days if len(set(days.values())) > 1 else {}


def _read(sheet: str, above: list[Line], lines: list[Line], reading: Reading) -> None:
    starts = [i for i, line in enumerate(lines) if _weekdays(line)]
    above = above or lines[: starts[0]]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        header = _header(sheet, above, lines[start])
        body, above = lines[start + 1 : end], []
        while end < len(lines) and body and _is_title(body[-1], header):
            above.insert(0, body.pop())
        if body and _describes_positions(body[0], header):
            header.under = {i: {kind_of(c.text): c.text} for i, c in body.pop(0).items() if i in header.days}
        _read_body(header, body, reading)


def _is_title(line: Line, header: _Header) -> bool:
    return len(set(line.values())) == 1 and (min(line) < min(header.days) or "课表" in line[min(line)].text)


def _header(sheet: str, above: list[Line], line: Line) -> _Header:
    days, said, weeks = _weekdays(line), {}, Weeks()
    for text in (narrow(sheet), *(cell.text for each in above for cell in dict.fromkeys(each.values()))):
        if re.search(r"\.\w{3,4}$", text):  # a text file's name
            continue
        if len(parities := set(re.findall("[单双]+周", text))) == 1:
            weeks &= when.take_weeks(parities.pop())[0]
        rest = when.WEEKS.sub("", text)
        if match := _TITLE.fullmatch(re.sub(r"\(\s*\)", "", rest).strip()):
            said[kind_of(match[1])] = match[1]
    kinds = {heading: kind for kind in ("class", "teacher", "room") for heading in COLUMNS[kind]}
    beside = {i: kinds[cell.text] for i, cell in line.items() if cell.text in kinds}
    unclear = {i for i, cell in line.items() if i not in days and when.WEEKDAYS.search(cell.text)}
    return _Header(days, beside, said, weeks, unclear)


def _describes_positions(line: Line, header: _Header) -> bool:
    """Rooms or teachers under each weekday."""
    kinds = {kind_of(cell.text) for position, cell in line.items() if position in header.days}
    timed = any(when.SPAN.search(cell.text) for cell in line.values())
    return not timed and kinds in ({"room"}, {"teacher"}, {"class"})


def _read_body(header: _Header, body: list[Line], reading: Reading) -> None:
    periods = list(_periods(header, body, reading))
    covered: dict[tuple[_Cell, int, str], list[tuple[Span | None, str, dict[str, str]]]] = {}
    for line, (span, part) in zip(body, periods, strict=True):
        said = header.said | {kind: line[i].text for i, kind in header.beside.items() if i in line}
        margin = " ".join(cell.text for i, cell in line.items() if i < min(header.days))
        named_weeks = " ".join(when.WEEKS.findall(margin))
        for position, cell in line.items():
            in_margin = cell in (line.get(i) for i in range(min(header.days)))
            if in_margin and position < min(header.days) and _is_stray(cell, position, header):
                in_margin = False
            if in_margin or position in header.beside or says_nothing(cell.text):
                continue
            if position in header.days:
                given = said | header.under.get(position, {})
                covered.setdefault((cell, header.days[position], named_weeks), []).append((span, part, given))
            elif not _REMARK.fullmatch(cell.text):
                cause = Unreadable("it stands under no plain weekday", "看不出这一格是星期几")
                reading.faults.append(Fault(cell.place, cell.text, cause))
    for (cell, day, named_weeks), over in covered.items():
        (first, part, said), last = over[0], over[-1][0]
        span = replace(first, end=last.end) if first and last and first.start < last.end else None
        try:
            weeks = header.weeks & when.take_weeks(named_weeks)[0]
            lessons = [] if _REMARK.fullmatch(cell.text) else read_cell(cell.text, part)
            reading.slots += [_slot(cell.place, each, day, span, said, weeks) for each in lessons]
        except Unreadable as cause:
            reading.faults.append(Fault(cell.place, cell.text, cause))


def _is_stray(cell: _Cell, position: int, header: _Header) -> bool:
    """A lesson among the periods' labels, because its own heading was not understood."""
    label = when.SPAN.search(cell.text) or when.PART_OF_DAY.search(cell.text) or "节" in cell.text
    kinds = {kind_of(word) for word in cell.text.split()}
    return position in header.unclear or (position > 0 and not label and bool(kinds & {"class", "course"}))


def _periods(header: _Header, body: list[Line], reading: Reading) -> Iterator[tuple[Span | None, str]]:
    """Each line's time, and its part of the day, which holds until another is named."""
    part, before = "", None
    for line in body:
        margin = [c for i, c in line.items() if i < min(header.days) and i not in header.beside]
        text = " ".join(cell.text for cell in dict.fromkeys(margin))
        if named := when.PART_OF_DAY.search("".join(text.split())):
            part = named[0]
        try:
            text = re.sub(r"第?\d+(?:[-,、~]\d+)*节", " ", text)
            text = re.sub(r"(?<=\d:\d\d)\s+(?=\d\d?:\d\d)(?!.*[-~])", "-", text)  # start and end apart
            # 上午 does not reach a line that starts the afternoon without saying so.
            spans = when.take_spans(text, part if named or part not in ("上午", "早上") else "")[0]
            if len(spans) == 1 and spans[0].doubtful and before and spans[0].start < before.start:
                spans = when.take_spans(text, "下午")[0] if before.start.hour >= 12 else spans
        except Unreadable as cause:
            reading.faults.append(Fault(margin[-1].place, margin[-1].text, cause))
            spans = []
        before = replace(spans[0], end=spans[-1].end) if spans else before
        yield before if spans else None, part


def _slot(
    place: Place, lesson: Lesson, day: int, span: Span | None, given: dict[str, str], weeks: Weeks
) -> Slot:
    own, said = lesson.said, given | lesson.said
    if not (span := lesson.span or span):
        raise Unreadable(
            "its period has no time of day; write one beside it, as 8:30-10:00",
            "这一节没有上课时间，请在节次旁写上 8:30-10:00 这样的时间",
        )
    course = said.get("course", "")
    # A class here has one course, so the grid of a school class makes one for each subject.
    name = own.get("class") or said.get("class", "") + course
    if not name:
        raise Unreadable("it names no class", "没有写班级")
    who = Who(name, course, said.get("teacher", ""), said.get("room", ""))
    return Slot(place, who, (day,), span, weeks & lesson.weeks)
