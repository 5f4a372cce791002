"""The timetable as a file: a workbook for the office, or a calendar."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Written, labelled
from services.files.schemas import Exported
from services.files.store import export
from services.schedule import access
from services.schedule.deadlines import reading_calendar
from services.schedule.ledger.hours import all_balances, balances_of
from services.schedule.people.enrolment import members
from services.schedule.times import day_of
from services.schedule.timetable.ical import ICS, write_calendar
from services.schedule.timetable.listing import (
    FirstDay,
    LastDay,
    OnlyTarget,
    OnlyTeacher,
    select,
    summarise,
    week_url,
)
from services.schedule.timetable.wording import BOOKING_LABELS, SESSION_LABELS, WEEKDAYS
from services.sheets import XLSX, write_workbook
from storage.errors import TooLarge
from storage.schedule import ledger, timetable
from storage.schedule.tables import SEATED, Booking, ClassSession
from storage.schedule.timetable import Selection

MOST_SESSIONS = 5000
Rows = list[Sequence[object]]


class ScheduleExported(Exported, Written):
    sessions: int


@operation(access="teacher", write=True, slow=True, destructive=False)
def export_schedule(
    ctx: Context,
    *,
    start: FirstDay,
    end: LastDay,
    format: Annotated[
        Literal["xlsx", "ics"],
        labelled({"excel": "xlsx", "表格": "xlsx", "ical": "ics", "日历": "ics"}),
        Field(description="xlsx for the office, ics for a calendar program."),
    ] = "xlsx",
    target_id: OnlyTarget = None,
    teacher: OnlyTeacher = None,
) -> ScheduleExported:
    """Export the sessions between two days, and get a `url` to download. The workbook has four sheets: the
    timetable, attendance, today's balances, and the hours that each teacher taught.

    An ics file does not follow later changes; get_calendar_link gives an address that does.
    """
    with reading_calendar(ctx) as tx:
        selection = select(tx, start, end, target_id, teacher)
        if (count := timetable.count_selected(tx.db, selection)) > MOST_SESSIONS:
            raise TooLarge(
                f"These days hold {count} sessions; an export takes {MOST_SESSIONS}. Choose fewer days.",
                zh="课次太多，请缩小日期范围。",
            )
        sessions = timetable.list_selected(tx.db, selection, limit=MOST_SESSIONS)
        if format == "ics":
            data, media_type = write_calendar(tx, sessions, selection.target, teacher), ICS
        else:
            data, media_type = write_workbook(_sheets(tx, selection, sessions)), XLSX
    with ctx.transaction(write=True) as tx:
        stored = export(tx, data, name=f"课表 {start} 至 {end}.{format}", media_type=media_type)
        tx.audit(f"timetable from {start} to {end}")
    view_url = week_url(ctx, start, target_id=target_id, teacher=teacher)
    return ScheduleExported(**vars(stored), sessions=len(sessions), view_url=view_url)


def _sheets(ctx: Context, selection: Selection, sessions: Sequence[ClassSession]) -> dict[str, Rows]:
    bookings = timetable.list_bookings_in(ctx.db, [session.id for session in sessions])
    away = set()
    if selection.target and selection.target.kind == "student":
        bookings = [booking for booking in bookings if booking.student_id == selection.target.id]
        away = {b.session_id for b in bookings} - {b.session_id for b in bookings if b.status in SEATED}
    return {
        "课表": _timetable(ctx, sessions, away),
        "考勤": _attendance(ctx, bookings),
        "课时余额": _balances(ctx, selection, bookings),
        "教师课时": taught(sessions),
    }


def _timetable(ctx: Context, sessions: Sequence[ClassSession], away: Collection[str]) -> Rows:
    """`away` holds the sessions in which the student whose timetable this is has leave."""
    rows: Rows = [
        ("日期", "星期", "开始", "结束", "班级或学员", "课程", "内容", "老师", "教室", "状态", "人数")
    ]
    for session in sessions:
        shown = summarise(ctx, session)
        when = (shown.date, WEEKDAYS[shown.date.weekday()], shown.start, shown.end)
        what = (
            access.title_of(ctx, session),
            session.course.name,
            shown.content,
            shown.teacher,
            shown.location,
        )
        on_leave = session.id in away and session.status != "cancelled"
        rows.append(
            (
                *when,
                *what,
                BOOKING_LABELS["leave"] if on_leave else SESSION_LABELS[session.status],
                session.seats_taken,
            )
        )
    return rows


def _attendance(ctx: Context, bookings: Sequence[Booking]) -> Rows:
    ids = [booking.id for booking in bookings]
    cost: dict[str | None, Decimal] = defaultdict(Decimal)
    for offset in range(0, len(ids), ledger.IDS_A_QUERY):
        for entry in ledger.list_for_bookings(ctx.db, ids[offset : offset + ledger.IDS_A_QUERY]):
            cost[entry.booking_id] -= entry.hours
    rows: Rows = [("日期", "开始", "班级或学员", "课程", "姓名", "学号", "手机尾号", "考勤", "消耗课时")]
    for booking in sorted(bookings, key=lambda booking: (booking.session.starts_at, booking.session_id)):
        session, student = booking.session, booking.student
        when = (day_of(session.starts_at, ctx.zone), f"{session.starts_at.astimezone(ctx.zone):%H:%M}")
        called_off = session.status == "cancelled" and booking.status == "leave"
        label = "停课" if called_off else BOOKING_LABELS[booking.status]
        who = (student.name, student.student_no, student.phone_last4)
        rows.append(
            (*when, access.title_of(ctx, session), session.course.name, *who, label, cost[booking.id])
        )
    return rows


def _balances(ctx: Context, selection: Selection, bookings: Sequence[Booking]) -> Rows:
    if selection.target:
        balances = balances_of(ctx, [student.id for student in members(ctx, selection.target)])
    else:
        seated = {booking.student_id for booking in bookings}
        balances = [b for b in all_balances(ctx) if not selection.teacher_id or b.student_id in seated]
    rows: Rows = [("姓名", "课程", "剩余课时", "待补课", "学员 ID")]
    return rows + [(b.student_name, b.course_name, b.hours, b.makeups_owed, b.student_id) for b in balances]


def taught(sessions: Sequence[ClassSession]) -> Rows:
    """Counts the sessions that had their roll call with somebody in a seat, for whoever stood in front."""
    by_teacher = defaultdict(list)
    for session in sessions:
        if session.status == "done" and session.seats_taken:
            by_teacher[session.teacher.name].append(session)
    rows: Rows = [("老师", "已上节数", "课时", "小时")]
    for name, held in sorted(by_teacher.items()):
        clock = sum((session.ends_at - session.starts_at for session in held), timedelta())
        hours = sum(session.cost for session in held)
        rows.append((name, len(held), hours, round(clock / timedelta(hours=1), 2)))
    return rows
