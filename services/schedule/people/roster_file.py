"""Reads a roster as schools keep it. Only the columns below are read; no other ever leaves the file."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from services.core.names import fold
from services.schedule.fields import MOST_HOURS, MOST_YUAN
from services.schedule.people.roster_lists import Listed, find_lists
from services.schedule.phones import phone_digits
from services.sheets import read_sheets
from storage.errors import InvalidInput, TooLarge

MOST_ROWS = 5000
_PHONE_OWNERS = ("家长", "联系", "监护人", "", "家长联系", "学生", "学员")
_COLUMNS = {
    "name": [
        "学生姓名",
        "学员姓名",
        *("孩子姓名", "幼儿姓名", "儿童姓名", "宝宝姓名", "宝贝姓名", "孩子名字", "学生名字", "学员名字"),
        "姓名",
        "学生",
        "学员",
        "孩子",
        "名字",
        "student name",
        "name",
        "full name",
        "student",
    ],
    "phone": [
        *(
            owner + word
            for owner in _PHONE_OWNERS
            for word in ("手机号", "手机号码", "手机", "电话", "电话号码")
        ),
        *("联系方式", "家长联系方式", "parent phone", "phone", "phone number", "mobile", "mobile phone"),
        *("mobile number", "telephone", "tel"),
    ],
    "last4": ["手机尾号", "手机后四位", "手机号后四位", "尾号", "phone_last4"],
    "student_no": ["学号", "学员编号", "学生编号", "student no", "student number", "student id", "编号"],
    "grade": ["年级", "grade"],
    "class": ["班级", "班级名称", "所在班级", "报名班级", "class", "class name"],
    "course": ["课程", "课程名称", "报名课程", "course", "course name"],
    "hours": [
        *(
            "剩余课时",
            "剩余课时数",
            "课时余额",
            "期初课时",
            "剩余次数",
            "剩余节数",
            "剩余课次",
            "剩余课节",
            "remaining hours",
            "hours left",
        ),
        *("hours remaining", "balance", "hours"),
    ],
    "amount": ["实收金额", "实收", "实付金额", "已付金额", "缴费金额", "amount paid"],
    "parent": ["家长姓名", "监护人姓名", "parent name"],
    "notes": ["备注", "notes", "note", "remarks"],
}
_LONGEST = {"name": 100, "student_no": 100, "grade": 100, "course": 100, "parent": 100, "notes": 2000}
_SUMMARY = re.compile(r"(合计|总计|小计|total)\b.*|共 ?\d+ ?[人名].*|(制表|填表|备注|注|说明)\w{0,2}:.*")
_HOURS = re.compile(
    r"([+-]?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d{1,4})?) ?(?:个?(?:课时|小时)|[节次]课?|课[次节]|h|hours?)?"
)


@dataclass(frozen=True)
class Pupil:
    name: str
    phone: str
    student_no: str
    grade: str
    class_name: str
    course_name: str
    hours: Decimal | None
    notes: str
    # Out of the repr, which marks a file's rows: a roster imported before they were read is still known.
    parent_name: str = field(default="", repr=False)
    fen: int | None = field(default=None, repr=False)


@dataclass(frozen=True)
class RosterRow:
    sheet: str
    number: int
    pupil: Pupil | None
    fault: str = ""
    fault_zh: str = "这一行读不出来。"


@dataclass(frozen=True)
class Roster:
    rows: list[RosterRow]
    warnings: list[str]
    holds_more: bool  # the file has columns or sheets that were not read
    zh: dict[str, str] = field(default_factory=dict)  # each warning in Chinese


class _BadRow(Exception):
    def __init__(self, reason: str, zh: str) -> None:
        self.reason, self.zh = reason, zh


def read_roster(name: str, data: bytes) -> Roster:
    sheets = read_sheets(name, data)
    lists = [(sheet, *find_lists(sheet, _COLUMNS)) for sheet in sheets]
    tables = [(sheet, table) for sheet, found, _ in lists for table in found]
    if not any(table for _, table in tables):
        raise InvalidInput(
            f"{name} has no column headed 姓名 or name; it begins with {sheets[0].rows[0].cells[:8]}. "
            "Put a header row above the students.",
            zh="表格里没有“姓名”这一列，请在第一行加上表头。",
        )
    if (count := sum(len(table.records) for _, table in tables if table)) > MOST_ROWS:
        raise TooLarge(
            f"{name} has {count} rows; a roster may have {MOST_ROWS}. Split the file.",
            zh=f"一份名单最多 {MOST_ROWS} 行，请拆分文件。",
        )
    rows, warnings = [_row(sheet.name, each) for sheet, _, listed in lists for each in listed], {}
    for sheet, table in tables:
        if table is None:
            message = f"The sheet {sheet.name}, or a table on it, has no name column and was not read."
            warnings[message] = f"“{sheet.name}”里有表格没有姓名列，没有读取。"
            continue
        if unread := [h for i, h in enumerate(table.headers) if h and i not in table.columns.values()]:
            warnings[f"These columns were not stored: {', '.join(unread)}."] = (
                f"这几列不保存：{'、'.join(unread)}。"
            )
    for sheet, found, _ in lists:
        if len(headers := [table.number for table in found if table]) > len(set(headers)):
            message = f"{sheet.name} has name columns side by side, and each was read as a list of students."
            warnings[message] = (
                "表里有并排的几列姓名，都按学员读取。如果其中一列是家长，请把表头改为“家长姓名”。"
            )
    holds_more = any(
        table is None or len(set(table.columns.values())) < max(len(row.cells) for row in sheet.rows)
        for sheet, table in tables
    )
    if not rows:
        warnings[f"{name} has a header but no students."] = "表里只有表头，没有学员。"
    return Roster(rows, list(warnings), holds_more, warnings)


def _row(sheet: str, listed: Listed) -> RosterRow:
    record = listed.record
    try:
        if listed.is_title:
            raise _BadRow("it is a title, not a student", "这是标题，不是学员。")
        values = record.values | {"class": record.values["class"] or listed.class_name}
        return RosterRow(sheet, record.number, _pupil(values))
    except _BadRow as bad:
        return RosterRow(sheet, record.number, None, bad.reason, bad.zh)
    except ValueError as error:
        return RosterRow(sheet, record.number, None, str(error), "电话号码不完整或写法不对。")


def _pupil(values: dict[str, str]) -> Pupil:
    for key, longest in _LONGEST.items():
        if len(values[key]) > longest:
            raise _BadRow(
                f"the {key} cell is longer than {longest} characters", f"有一格超过了 {longest} 个字。"
            )
    # Two-character names are often padded to line up with those of three.
    name = re.sub(r"^([\u3400-\u9fff])\s+([\u3400-\u9fff])$", r"\1\2", " ".join(values["name"].split()))
    if not re.search(r"\w", name):
        raise _BadRow("the name is empty", "没有姓名。")
    if _SUMMARY.fullmatch(fold(name)):
        raise _BadRow("it is a total or a remark, not a student", "这是合计或说明，不是学员。")
    last4 = values["last4"].zfill(4) if values["last4"].isdigit() else values["last4"]
    return Pupil(
        name=name,
        phone=phone_digits(values["phone"]) or phone_digits(last4),
        student_no=re.sub(r"^'|(?<=\d)\.0$", "", values["student_no"]),
        grade=values["grade"],
        class_name=values["class"],
        course_name=values["course"],
        hours=_hours(values["hours"]),
        notes=values["notes"],
        parent_name=values["parent"],
        fen=_fen(values["amount"]),
    )


def _hours(cell: str) -> Decimal | None:
    text = re.sub(r"(?<=\d) (?=\d{3})", ",", fold(cell).replace("−", "-"))
    if text in ("", "-", "—", "/", "无"):
        return None
    # One or two digits after a comma cannot be thousands, so that comma is a decimal point.
    match = _HOURS.fullmatch(re.sub(r",(?=\d\d?$)", ".", text))
    if not match or not match[1].strip("+-") or abs(hours := Decimal(match[1].replace(",", ""))) > MOST_HOURS:
        raise _BadRow(
            f"the hours {cell[:40]!r} are not a number such as 12.5, with at most four decimals",
            f"剩余课时“{cell[:40]}”不是数字。",
        )
    return hours


def _fen(cell: str) -> int | None:
    text = re.sub(r"^(?:[¥￥]|rmb|cny) ?| ?元整?$", "", fold(cell))
    if text in ("", "-", "—", "/", "无"):
        return None
    exact = re.fullmatch(r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d\d?0*)?", text)
    if not exact or (amount := Decimal(text.replace(",", ""))) > MOST_YUAN:
        raise _BadRow(
            f"the amount {cell[:40]!r} is not a sum in yuan such as 1999.50",
            f"实收金额“{cell[:40]}”不是金额。",
        )
    return int(amount * 100)
