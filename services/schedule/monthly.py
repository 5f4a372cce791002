"""A month's accounts as a workbook: takings, 课消, what is still owed in lessons, and who taught."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any

from pydantic import Field

from services.core.context import Context
from services.core.dates import parse_day
from services.core.names import fold
from services.core.operation import operation
from services.core.schemas import Written
from services.files.schemas import Exported
from services.files.store import export
from services.schedule import access
from services.schedule.deadlines import reading_calendar
from services.schedule.ledger.worth import Worth, to_yuan
from services.schedule.times import slot_time
from services.schedule.timetable.exporting import Rows, taught
from services.schedule.timetable.listing import select
from services.schedule.timetable.wording import ENTRY_LABELS
from services.sheets import XLSX, write_workbook
from storage.errors import InvalidInput
from storage.schedule import ledger, timetable
from storage.schedule.ledger import Line
from storage.schedule.tables import HoursEntry

_MONEY = ("月初未消金额", "期初转入", "收款", "退款", "课消金额", "月末未消金额")
_HOURS = ("课消课时", "月末付费课时", "月末赠送课时", "月末未登记金额的课时", "月末欠课时")


class AccountsExported(Exported, Written):
    month: str
    received: float = Field(description="The month's takings, in yuan.")
    refunded: float
    used: float = Field(description="What the hours used in the month had cost (课消).")
    owed: float = Field(description="What the hours unused at its end had cost.")


@dataclass(frozen=True)
class _Month:
    """One account's, in the order of the sheet's columns. Money is in fen."""

    owed_before: int = 0
    brought_in: int = 0
    received: int = 0
    refunded: int = 0
    used: int = 0
    owed: int = 0
    hours_used: Decimal = Decimal(0)
    paid_left: Decimal = Decimal(0)
    gifts_left: Decimal = Decimal(0)
    unpriced_left: Decimal = Decimal(0)
    short: Decimal = Decimal(0)

    def cells(self) -> list[object]:
        return [to_yuan(value) if isinstance(value, int) else value for value in astuple(self)]


@operation(access="teacher", write=True, slow=True, destructive=False)
def export_accounts(
    ctx: Context,
    *,
    month: Annotated[
        str, Field(max_length=30, description="Year and month. By default, this one.", examples=["2027-01"])
    ] = "",
) -> AccountsExported:
    """Export a month's accounts (月报) as a workbook, and get its `url` and totals: money taken and paid
    back, hours used (课消), what is still owed in lessons, and each teacher's hours. A ledger entry counts in
    the month in which it was made. A teacher gets their own courses."""
    first = _first_day(month) if month else ctx.today().replace(day=1)
    last = (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
    with reading_calendar(ctx) as tx:
        selection, seen = select(tx, first, last, None, None), access.visible_targets(tx)
        lines = ledger.list_lines(tx.db, seen, before=selection.end)
        students, courses = {s.id: s for s in ledger.list_students(tx.db, seen)}, ledger.course_names(tx.db)
        own = access.own_accounts(tx, seen, [pair for pair in lines if pair[0] in students])
        by_course, by_student = defaultdict(list), list[Sequence[object]]()
        for pair in sorted(own, key=lambda pair: (courses[pair[1]], students[pair[0]].name, pair[0])):
            if (account := _month_of(lines[pair], selection.start)) != _Month():
                student, course = students[pair[0]], courses[pair[1]]
                by_course[course].append(account)
                by_student.append((course, student.name, student.phone_last4, *account.cells()))
        total = _sum([account for accounts in by_course.values() for account in accounts])
        payments = ledger.list_payments(tx.db, selection.start, selection.end)
        sessions = timetable.list_selected(tx.db, selection, limit=timetable.count_selected(tx.db, selection))
        sheets: dict[str, Rows] = {
            "汇总": [
                ("课程", *_MONEY, *_HOURS),
                *((course, *_sum(accounts).cells()) for course, accounts in by_course.items()),
                ("合计", *total.cells()),
            ],
            "收退款": _payments(tx, [e for e in payments if (e.student_id, e.course_id) in own]),
            "课消与余额": [("课程", "姓名", "手机尾号", *_MONEY, *_HOURS), *by_student],
            "教师课时": taught(sessions),
        }
    data = write_workbook(sheets)
    with ctx.transaction(write=True) as tx:
        stored = export(tx, data, name=f"月报 {first:%Y-%m}.xlsx", media_type=XLSX)
        tx.audit(f"accounts from {first} to {last}")
    return AccountsExported(
        **vars(stored),
        month=f"{first:%Y-%m}",
        received=to_yuan(total.received),
        refunded=to_yuan(total.refunded),
        used=to_yuan(total.used),
        owed=to_yuan(total.owed),
        view_url=ctx.url("/hours"),
    )


def _first_day(month: str) -> date:
    try:
        return parse_day(re.sub(r"^(\d{4})\D?(\d\d?)月?$", r"\1-\2-1", fold(month))).replace(day=1)
    except ValueError as error:
        raise InvalidInput(f"{month!r} is not a month; write it as 2027-01.", zh="请选择月份。") from error


def _month_of(lines: Sequence[Line], start: datetime) -> _Month:
    earlier = next((index for index, line in enumerate(lines) if line.created_at >= start), len(lines))
    before, after, during = Worth.of(lines[:earlier]), Worth.of(lines), lines[earlier:]
    brought_in = sum(line.fen or 0 for line in during if line.kind == "opening")
    return _Month(
        before.owed,
        brought_in,
        after.received - before.received - brought_in,
        after.refunded - before.refunded,
        after.used - before.used,
        after.owed,
        sum((-line.hours for line in during if line.kind in ("charge", "reversal")), Decimal(0)),
        after.left("paid"),
        after.left("gift"),
        after.left("unpriced"),
        after.short,
    )


def _sum(accounts: Sequence[_Month]) -> _Month:
    totals: list[Any] = [sum(column) for column in zip(*map(astuple, accounts), strict=True)]
    return _Month(*totals)


def _payments(ctx: Context, payments: Sequence[HoursEntry]) -> Rows:
    rows: Rows = [("时间", "编号", "姓名", "家长", "课程", "类型", "课时", "金额", "方式", "经办人", "备注")]
    for entry in payments:
        when = (slot_time(entry.created_at, ctx.zone), f"{entry.number:06d}")
        who = (entry.student.name, entry.student.parent_name, entry.course.name)
        what = (ENTRY_LABELS[entry.kind], entry.hours, None if entry.fen is None else to_yuan(entry.fen))
        rows.append((*when, *who, *what, entry.method, entry.actor.name, entry.note))
    return rows
