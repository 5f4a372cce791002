"""A timetable with a row for each class."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from decimal import Decimal
from typing import TypeVar

from services.core.dates import parse_day
from services.core.problems import Problem
from services.schedule.sheet import when
from services.schedule.sheet.model import Fault, Place, Reading, Slot, Who, narrow, refuse_rest, says_nothing
from services.schedule.sheet.when import Span, Unreadable, Weeks
from services.sheets import Record, Sheet, Table, find_table, stacked

T = TypeVar("T")
COLUMNS = {
    "class": [
        "班级",
        "班级名称",
        "班名",
        "教学班",
        "上课班级",
        "班级/学员",
        "学员",
        "学生",
        "class",
        "class name",
    ],
    "course": ["课程", "课程名称", "科目", "学科", "course", "course name", "subject"],
    "teacher": [
        *(how + who for how in ("", "任课", "授课", "上课", "主讲") for who in ("老师", "教师")),
        *("教师姓名", "teacher"),
    ],
    "room": ["教室", "上课教室", "地点", "上课地点", "room", "classroom", "location"],
    "weekday": ["星期", "周几", "星期几", "上课日", "上课星期", "weekday", "day"],
    "time": ["上课时间", "时间", "时间段", "时段", "上课时段", "time"],
    "start": ["开始时间", "开始", "起始时间", "start", "start time"],
    "end": ["结束时间", "结束", "下课时间", "end", "end time"],
    "part": ["上下午", "午别", "时段"],
    "weeks": ["周次", "上课周次", "起止周", "教学周", "周数", "weeks"],
    "parity": ["单双周", "单/双周", "频率", "重复"],
    "date": ["日期", "上课日期", "date"],
    "first": ["开课日期", "开始日期", "开班日期", "start date"],
    "last": ["结课日期", "结束日期", "end date"],
    "capacity": ["人数上限", "容量", "班容", "限额", "名额", "满班人数", "capacity"],
    "rate": ["每节课时", "每次课时", "单次课时", "hours per session"],
    "content": ["内容", "上课内容", "content"],
    "status": ["状态", "status"],
    "notes": ["备注", "notes", "note"],
}
_COUNTING = {"序号", "编号", "no", "#"}
_SUMMARY = re.compile(r"(合计|总计|小计)\b.*|共 ?\d+.*|(制表|填表|备注|注|说明)\w{0,2}:.*", re.DOTALL)
_NO_TIME = Unreadable(
    "no time of day is given; write it as 8:30-10:00", "没有上课时间，请写成 8:30-10:00 这样"
)


class _At(Exception):
    """The column whose cell cannot be read."""

    def __init__(self, key: str, cause: Unreadable) -> None:
        self.key, self.cause = key, cause


def read_rows(sheet: Sheet, reading: Reading) -> bool:
    """False if the sheet has no such table."""
    tables = [table for part in stacked(sheet, COLUMNS) if (table := _table(part))]
    for table in tables:
        read = table.columns.values()
        unread = [
            h for i, h in enumerate(table.headers) if h and i not in read and h.lower() not in _COUNTING
        ]
        if unread:
            reading.warnings.append(
                Problem(
                    "unread_columns",
                    f"These columns were not read: {', '.join(unread)}.",
                    f"这几列没有读取：{'、'.join(unread)}。",
                )
            )
        for record in table.records:
            try:
                reading.slots += list(_slots(sheet.name, table, record, reading))
            except _At as at:
                key = at.key if at.key in table.columns else min(table.columns, key=table.columns.__getitem__)
                place = Place(sheet.name, record.number, table.columns[key])
                reading.faults.append(Fault(place, record.values[key], at.cause))
    return bool(tables)


def _table(sheet: Sheet) -> Table | None:
    found = (find_table(sheet, COLUMNS, {who, at}) for who in ("class", "course") for at in ("time", "start"))
    return next(filter(None, found), None)


def _slots(sheet: str, table: Table, record: Record, reading: Reading) -> Iterator[Slot]:
    cells = {key: "" if says_nothing(cell) else narrow(cell) for key, cell in record.values.items()}
    filled = [cell for cell in cells.values() if cell]
    if not filled or _SUMMARY.fullmatch(filled[0]) or cells["status"] in ("已停课", "停课", "已取消"):
        return

    def read(key: str, reader: Callable[[str], T]) -> T:
        try:
            return reader(cells[key])
        except Unreadable as cause:
            raise _At(key, cause) from None

    # With a class column, an empty cell there is not made up for by the course.
    named = "class" if "class" in table.columns else "course"
    if not cells[named]:
        raise _At(named, Unreadable("the class is not named", "没有写班级"))
    name, course, teacher, room = (
        " ".join(record.values[key].split()) if cells[key] else ""
        for key in (named, "course", "teacher", "room")
    )
    capacity, rate = read("capacity", _capacity), read("rate", _rate)
    who = Who(name, course, teacher, room, capacity, rate)
    day, first, last = (read(key, _day) for key in ("date", "first", "last"))
    weekdays, weeks, part = read("weekday", _weekdays)
    weeks &= read("weeks", _weeks) & read("parity", _weeks)
    timed = "time" if "time" in table.columns else "start"
    if cells["end"]:
        cells[timed] = f"{cells['start'] or cells['time']}-{cells['end']}"
    place = Place(sheet, record.number, table.columns[named])
    if when.WEEKS.fullmatch(cells["notes"]):
        weeks &= read("notes", _weeks)
    elif cells["notes"]:
        reading.warnings.append(
            Problem(
                "note_unread",
                f"Row {record.number}: the note {cells['notes'][:60]!r} was not acted on.",
                f"第 {record.number} 行的备注“{cells['notes'][:60]}”没有用于排课。",
            )
        )
    for days, span, own in read(timed, lambda text: _meetings(text, part or cells["part"])):
        days = days or weekdays
        if day and days and days != [day.isoweekday()]:
            raise _At("date", Unreadable(f"{day} is not on that weekday", f"{day} 与所写的星期不符"))
        if not (days or day):
            raise _At("weekday", Unreadable("no weekday is given", "没有写星期几"))
        on = (day.isoweekday(),) if day else tuple(days)
        yield Slot(place, who, on, span, weeks & own, day or first, day or last, bool(day), cells["content"])


def _meetings(text: str, part: str) -> list[tuple[list[int], Span, Weeks]]:
    """`周二、周四 18:00-19:30；周六 9:00-10:30(单周)`. A time keeps the weekday before it."""
    meetings: list[tuple[list[int], Span, Weeks]] = []
    weeks, days = Weeks(), list[int]()
    pieces = _pieces(text)
    for piece in pieces:
        weeks, rest = when.take_weeks(piece)
        spans, rest = when.take_spans(rest, part)
        named, rest = when.take_weekdays(rest)
        if not spans:
            raise _NO_TIME
        refuse_rest(re.sub(r"第?[\d,、-]+节", "", rest))
        days = named or days
        meetings += [(days, span, weeks) for span in spans]
    if not meetings:
        raise _NO_TIME
    return meetings


def _pieces(text: str) -> list[str]:
    """Cuts at a semicolon, and before a weekday that follows a time."""
    pieces = []
    for clause in filter(str.strip, text.split(";")):
        begin = 0
        for match in when.WEEKDAYS.finditer(clause):
            before, after = clause[begin : match.start()], clause[match.start() :]
            if when.take_spans(before)[0] and when.take_spans(after)[0]:
                # Weeks that open a line, or touch the weekday, belong to what follows.
                lead = re.search(r"(?<=[\s,、])[单双]周?\s?$|(?<=\n).*周\s?$", before)
                cut = begin + lead.start() if lead and when.WEEKS.match(clause.strip()) else match.start()
                pieces.append(clause[begin:cut])
                begin = cut
        pieces.append(clause[begin:])
    return pieces


def _weekdays(text: str) -> tuple[list[int], Weeks, str]:
    bare = re.fullmatch(r"[一二三四五六日天1-7,、/\s~至到-]+", text)
    if bare and text.isdigit():
        text = ",".join(text)
    weeks, rest = when.take_weeks("周" + text if bare else text)
    days, rest = when.take_weekdays(rest)
    part = when.PART_OF_DAY.search(rest)
    refuse_rest(when.PART_OF_DAY.sub("", rest, count=1))
    return days, weeks, part[0] if part else ""


def _weeks(text: str) -> Weeks:
    text = {"odd": "单", "even": "双", "all": "全"}.get(text.lower(), text)
    if text and "周" not in text:
        text = re.sub(r"(?<=\d)(?=\s*\()", "周", text) if "(" in text else text + "周"
    weeks, rest = when.take_weeks(text)
    refuse_rest(rest)
    return weeks


def _day(text: str) -> date | None:
    try:
        return parse_day(text) if text else None
    except ValueError as error:
        raise Unreadable(str(error), "日期请写成 2027-01-09 这样") from None


def _capacity(text: str) -> int | None:
    match = re.fullmatch(r"([1-9]\d{0,4})(?:\.0+)?\s*人?|不限|", text)
    if not match:
        raise Unreadable("the capacity is not a whole number", "人数上限应为整数")
    return int(match[1]) if match[1] else None


def _rate(text: str) -> Decimal | None:
    match = re.fullmatch(r"(\d{1,3}(?:[.,]\d\d?)?)\s*(?:课时|节)?|", text)
    if not match:
        raise Unreadable("the hours of a session are not a number such as 1.5", "每节课时应为 1.5 这样的数")
    return Decimal(match[1].replace(",", ".")) if match[1] else None
