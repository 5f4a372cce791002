"""What the office's pages show."""

import datetime as dt
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.dates import Day
from services.core.operation import operation
from services.core.schemas import Id, Model
from services.schedule import access
from services.schedule.deadlines import reading_calendar
from services.schedule.fields import SessionId
from services.schedule.ledger import hours
from services.schedule.people import enrolment
from services.schedule.people import listing as targets
from services.schedule.timetable import attendance, holidays
from services.schedule.timetable.listing import (
    OnlyTarget,
    OnlyTeacher,
    SessionDetail,
    describe,
    select,
)
from storage.schedule import calendar, timetable
from storage.schedule.tables import BookingStatus

SESSIONS_A_WEEK = 1000
SESSIONS_A_TARGET = 200
ENTRIES_SHOWN = 100


class Column(Model):
    day: dt.date
    holiday: str | None
    worked_weekend: bool
    sessions: list[SessionDetail]


class Week(Model):
    today: dt.date
    previous: dt.date
    next: dt.date
    days: list[Column]
    total: int
    shown: int
    target_name: str | None
    teachers: list[str]


class SessionPage(Model):
    session: SessionDetail
    runs: bool
    hours_per_session: float
    hours_left: dict[str, float]
    phones: dict[str, str | None]
    unnamed_seats: int


class Member(Model):
    target_id: str
    name: str
    phone_last4: str | None
    attendance: attendance.Attendance
    balance: hours.Balance | None


class Visit(Model):
    session: SessionDetail
    status: BookingStatus | None = None
    stands_in: bool = False


class TargetPage(Model):
    target: targets.Target
    coming: list[Visit]
    past: list[Visit]
    members: list[Member] = Field(default_factory=list)
    totals: attendance.Attendance | None = None
    statement: hours.Statement | None = None


@operation(access="teacher", manual=True)
def load_week(
    ctx: Context,
    *,
    date: Annotated[Day | None, Field(description="Any day of the week.")] = None,
    target_id: OnlyTarget = None,
    teacher: OnlyTeacher = None,
) -> Week:
    """Monday to Sunday."""
    day = date or ctx.today()
    days = [day + dt.timedelta(days=offset - day.weekday()) for offset in range(7)]
    with reading_calendar(ctx) as tx:
        selection = select(tx, days[0], days[-1], target_id, teacher)
        sessions = describe(
            tx, timetable.list_selected(tx.db, selection, limit=SESSIONS_A_WEEK), selection.target
        )
        return Week(
            today=tx.today(),
            previous=days[0] - dt.timedelta(days=7),
            next=days[0] + dt.timedelta(days=7),
            days=[
                Column(
                    day=each,
                    holiday=holidays.holiday_on(each),
                    worked_weekend=holidays.is_worked_weekend(each),
                    sessions=[session for session in sessions if session.date == each],
                )
                for each in days
            ],
            total=timetable.count_selected(tx.db, selection),
            shown=len(sessions),
            target_name=selection.target.name if selection.target else None,
            teachers=sorted({session.teacher for session in sessions} | ({teacher} if teacher else set())),
        )


@operation(access="teacher", manual=True)
def load_session(ctx: Context, *, session_id: SessionId) -> SessionPage:
    """One session with its roll. A substitute is not shown balances."""
    with reading_calendar(ctx) as tx:
        session = access.get_session(tx, session_id)
        bookings, runs = attendance.bookings_by_student(tx, session), access.runs(tx, session)
        balances = hours.balances_of(tx, list(bookings)) if runs else []
        return SessionPage(
            session=describe(tx, [session])[0],
            runs=runs,
            hours_per_session=float(session.cost),
            hours_left={b.student_id: b.hours for b in balances if b.course_name == session.course.name},
            phones={key: booking.student.phone_last4 for key, booking in bookings.items() if runs},
            unnamed_seats=session.unnamed_seats,
        )


@operation(access="teacher", manual=True)
def load_target(ctx: Context, *, target_id: Annotated[Id, Field(description="Whose page.")]) -> TargetPage:
    """A class with its members, or a student with attendance and hours."""
    with reading_calendar(ctx) as tx:
        target = access.get_target(tx, target_id)
        page = TargetPage(target=targets.describe(tx, [target])[0], coming=[], past=[])
        if target.kind == "class":
            sessions = timetable.list_of_target(tx.db, target.id)
            visits = [Visit(session=session) for session in describe(tx, sessions)]
            students = enrolment.members(tx, target)
            balances = hours.balances_of(tx, [student.id for student in students])
            left = {b.student_id: b for b in balances if b.course_name == page.target.course_name}
            page.members = [
                Member(
                    target_id=student.id,
                    name=student.name,
                    phone_last4=student.phone_last4,
                    attendance=attendance.attendance_of(tx, [student.id], target.course_id),
                    balance=left.get(student.id),
                )
                for student in students
            ]
        else:
            bookings = access.followed(tx, calendar.list_bookings(tx.db, target.id))
            visits = [
                Visit(session=session, status=booking.status, stands_in=booking.replaces_id is not None)
                for booking, session in zip(
                    bookings, describe(tx, [b.session for b in bookings], target), strict=True
                )
            ]
            page.totals = attendance.attendance_of(tx, [target.id])
            page.statement = hours.statement_of(tx, target, page=1, page_size=ENTRIES_SHOWN)
        page.coming = [visit for visit in visits if not _is_over(tx, visit.session)][:SESSIONS_A_TARGET]
        page.past = [visit for visit in reversed(visits) if _is_over(tx, visit.session)][:SESSIONS_A_TARGET]
        return page


def _is_over(ctx: Context, session: SessionDetail) -> bool:
    return (session.date, session.end) <= (ctx.today(), f"{ctx.now():%H:%M}")
