"""Reading the timetable."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated
from urllib.parse import urlencode

from pydantic import Field

from services.accounts.teachers import find_teacher
from services.core.context import Context
from services.core.dates import Day
from services.core.operation import operation
from services.core.schemas import Id, Model, Page, PageSize, Written
from services.schedule import access
from services.schedule.deadlines import reading_calendar
from services.schedule.fields import Line
from services.schedule.times import day_span
from storage.accounts import Account
from storage.errors import InvalidInput, NotFound
from storage.schedule import calendar, timetable
from storage.schedule.tables import (
    SEATED,
    Booking,
    BookingStatus,
    ClassSession,
    SessionStatus,
    TargetKind,
    TeachTarget,
)
from storage.schedule.timetable import Selection

FirstDay = Annotated[Day, Field(description="The first day.")]
LastDay = Annotated[Day, Field(description="The last day, included.")]
OnlyTarget = Annotated[
    Id | None, Field(description="Only this class, or the sessions in which this student is booked.")
]
OnlyTeacher = Annotated[Line | None, Field(description="Only the sessions of the teacher with this name.")]


class SessionSummary(Model):
    session_id: str
    date: dt.date
    start: str
    end: str
    status: SessionStatus
    teacher: str
    location: str
    content: str
    plan_id: str | None
    lesson_id: str | None
    lesson_seq: int | None
    locked: bool


class Seat(Model):
    target_id: str
    name: str
    status: BookingStatus
    waived: bool = Field(False, description="A leave that earns no make-up.")


class SessionDetail(SessionSummary):
    target_id: str
    target_name: str
    target_kind: TargetKind
    course_name: str
    note: str
    capacity: int
    seats_left: int
    students: list[Seat]
    student_status: BookingStatus | None = Field(
        None, description="In one student's timetable, their status."
    )
    opens: bool = Field(True, description="False for a colleague's session, shown only with that student.")


class Timetable(Written):
    total: int
    items: list[SessionDetail]


@operation(access="teacher", manual=True)
def list_schedule(
    ctx: Context,
    *,
    start: FirstDay,
    end: LastDay,
    target_id: OnlyTarget = None,
    teacher: OnlyTeacher = None,
    page: Page = 1,
    page_size: PageSize = 200,
) -> Timetable:
    """List the sessions between two days, earliest first, cancelled ones included, each with its session_id,
    its free seats and its students. A teacher sees their own classes and where they stand in.

    A student's status is booked, held (a change awaiting review), moved, leave, present or absent. view_url
    is the week grid.
    """
    with reading_calendar(ctx) as tx:
        selection = select(tx, start, end, target_id, teacher)
        found = timetable.list_selected(tx.db, selection, limit=page_size, offset=(page - 1) * page_size)
        return Timetable(
            total=timetable.count_selected(tx.db, selection),
            items=describe(tx, found, selection.target),
            view_url=week_url(tx, start, target_id=target_id, teacher=teacher),
        )


def select(
    ctx: Context, start: dt.date, end: dt.date, target_id: str | None, teacher: str | None
) -> Selection:
    if end < start:
        raise InvalidInput(f"end ({end}) is before start ({start}).", zh="结束日期早于开始日期。")
    target, viewer_id = access.get_target(ctx, target_id) if target_id else None, access.teacher_scope(ctx)
    bookings = calendar.list_bookings(ctx.db, target.id) if target and viewer_id else []
    return Selection(
        start=day_span(start, ctx.zone)[0],
        end=day_span(end, ctx.zone)[1],
        viewer_id=viewer_id,
        target=target,
        visited={b.session_id for b in access.followed(ctx, bookings) if not access.sees(ctx, b.session)},
        teacher_id=get_teacher(ctx, teacher).id if teacher else None,
    )


def get_teacher(ctx: Context, name: str) -> Account:
    teacher = find_teacher(ctx, name)
    if teacher is None:
        raise NotFound(
            f"No teacher is named {name!r}. list_teach_targets shows each class's teacher.",
            zh="没有找到这位老师。",
        )
    return teacher


def week_url(ctx: Context, day: dt.date, **filters: str | None) -> str:
    return ctx.url("/schedule?" + urlencode({"date": day} | {k: v for k, v in filters.items() if v}))


def summarise(ctx: Context, session: ClassSession) -> SessionSummary:
    start, lesson = session.starts_at.astimezone(ctx.zone), session.lesson
    return SessionSummary(
        session_id=session.id,
        date=start.date(),
        start=f"{start:%H:%M}",
        end=f"{session.ends_at.astimezone(ctx.zone):%H:%M}",
        status=session.status,
        teacher=session.teacher.name,
        location=session.location,
        content=session.content,
        plan_id=session.plan_id,
        lesson_id=lesson.id if lesson else None,
        lesson_seq=lesson.seq if lesson else None,
        locked=session.locked,
    )


def describe(
    ctx: Context, sessions: Sequence[ClassSession], whose: TeachTarget | None = None
) -> list[SessionDetail]:
    """`whose` is the class or student whose timetable they make up."""
    bookings = defaultdict(list)
    for booking in timetable.list_bookings_in(ctx.db, [session.id for session in sessions]):
        bookings[booking.session_id].append(booking)
    details = [
        SessionDetail(
            **vars(summarise(ctx, session)),
            target_id=session.target_id,
            target_name=session.target.name,
            target_kind=session.target.kind,
            course_name=session.course.name,
            note=session.note,
            capacity=session.capacity,
            seats_left=session.seats_left,
            students=[
                Seat(
                    target_id=student_id,
                    name=booking.student.name,
                    status=booking.status,
                    waived=booking.waived,
                )
                for student_id, booking in current_bookings(bookings[session.id]).items()
            ],
        )
        for session in sessions
    ]
    if whose and whose.kind == "student":
        for session, detail in zip(sessions, details, strict=True):
            own = [seat for seat in detail.students if seat.target_id == whose.id]
            detail.student_status = own[0].status if own else None
            if not access.sees(ctx, session):
                detail.students, detail.note, detail.opens = own, "", False
                detail.target_id, detail.target_name = whose.id, access.title_of(ctx, session)
                detail.plan_id = detail.lesson_id = detail.lesson_seq = None
    return details


def current_bookings(bookings: Iterable[Booking]) -> dict[str, Booking]:
    """One session's bookings by student. Someone who left it and came back has several, and the seat counts,
    else the leave."""

    def weight(booking: Booking) -> tuple[bool, bool, bool]:
        return booking.status in SEATED, booking.status == "leave", booking.replaces_id is not None

    current: dict[str, Booking] = {}
    for booking in bookings:
        current[booking.student_id] = max(booking, current.get(booking.student_id, booking), key=weight)
    return current
