"""What the office's forms offer to choose from."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.dates import YEARS
from services.core.operation import operation
from services.core.schemas import Id, Ids, Model
from services.schedule import access, clashes
from services.schedule.deadlines import reading_calendar
from services.schedule.people import listing
from services.schedule.times import day_of, slot_time, spoken
from services.schedule.timetable.listing import SessionSummary, select, summarise
from storage.schedule import calendar, people, slots, timetable
from storage.schedule.tables import Booking, ClassSession, TargetKind, TeachTarget

MOST_CHOICES = 1000
SEATS_A_COURSE = 40


class Choices(Model):
    classes: list[listing.Target]
    teachers: list[str]
    courses: list[str]
    rooms: list[str]


class Candidate(Model):
    target_id: str
    label: str


class Candidates(Model):
    total: int
    items: list[Candidate]


class ClassNames(Model):
    names: dict[str, list[str]]


class Missed(Model):
    session: SessionSummary
    course_name: str
    waived: bool
    changeable: bool


class OpenSeat(Model):
    session_id: str
    day: date
    label: str


class Makeups(Model):
    missed: list[Missed]
    seats: list[OpenSeat]


class FirstSteps(Model):
    classes: int
    students: int
    sessions: int


@operation(access="teacher")
def load_first_steps(ctx: Context) -> FirstSteps:
    """How far the caller has come in setting up."""
    ever = select(ctx, date(YEARS[0], 1, 1), date(YEARS[-1], 12, 31), None, None)
    return FirstSteps(
        classes=_active(ctx, "class", 1)[0],
        students=_active(ctx, "student", 1)[0],
        sessions=timetable.count_selected(ctx.db, ever),
    )


@operation(access="teacher")
def load_choices(ctx: Context) -> Choices:
    """The caller's classes, and the names that they use."""
    classes = listing.describe(ctx, _active(ctx, "class")[1])
    return Choices(
        classes=classes,
        teachers=sorted({group.teacher for group in classes if group.teacher}),
        courses=sorted({group.course_name for group in classes if group.course_name}),
        rooms=sorted({group.location for group in classes if group.location}),
    )


@operation(access="teacher")
def load_students(ctx: Context) -> Candidates:
    """The caller's students, labelled so that namesakes can be told apart."""
    total, found = _active(ctx, "student")
    items = [
        Candidate(
            target_id=s.id, label=" ".join(filter(None, (s.name, s.phone_last4, s.student_no, s.grade)))
        )
        for s in found
    ]
    return Candidates(total=total, items=items)


@operation(access="teacher")
def load_class_names(ctx: Context, *, student_ids: Annotated[Ids, Field(description="Whose.")]) -> ClassNames:
    """Each student's classes, which tell namesakes apart where there is no phone."""
    students = listing.describe(
        ctx, list(people.list_students(ctx.db, student_ids, access.visible_targets(ctx)))
    )
    return ClassNames(
        names={s.target_id: [e.class_name for e in s.enrolments if e.class_name] for s in students}
    )


@operation(access="teacher", manual=True)
def load_makeups(ctx: Context, *, student_id: Annotated[Id, Field(description="Whose.")]) -> Makeups:
    """The lessons that a student missed and has not made up, and the open seats that could replace them."""
    with reading_calendar(ctx) as tx:
        student = access.get_target(tx, student_id, "student")
        bookings = calendar.list_bookings(tx.db, student.id)
        replaced = {booking.replaces_id for booking in bookings}
        leaves = [
            b for b in bookings if b.status == "leave" and b.id not in replaced and access.sees(tx, b.session)
        ]
        courses = dict.fromkeys(leave.session.course_id for leave in leaves if not leave.waived)
        return Makeups(
            missed=[
                Missed(
                    session=summarise(tx, leave.session),
                    course_name=leave.session.course.name,
                    waived=leave.waived,
                    changeable=access.runs(tx, leave.session),
                )
                for leave in leaves
            ],
            seats=[seat for course_id in courses for seat in _open_seats(tx, course_id, bookings)],
        )


def _active(ctx: Context, kind: TargetKind, most: int = MOST_CHOICES) -> tuple[int, list[TeachTarget]]:
    total, found = people.list_page(
        ctx.db,
        access.visible_targets(ctx),
        kind=kind,
        keyword="",
        class_id=None,
        today=ctx.today(),
        include_archived=False,
        page=1,
        page_size=most,
    )
    return total, list(found)


def _open_seats(ctx: Context, course_id: str, bookings: Sequence[Booking]) -> list[OpenSeat]:
    """The nearest that the student is free for, other than the lessons that they are on leave from."""
    span = ctx.now() + timedelta(seconds=1), ctx.now() + timedelta(days=366)
    own, seats = {booking.session_id for booking in bookings}, []
    for slot in slots.list_open(
        ctx.db, course_id, *span, limit=SEATS_A_COURSE + len(own), latest_first=False
    ):
        session = ctx.db.get_one(ClassSession, slot.id)
        if slot.id not in own and not clashes.find_clash(session, bookings, ignoring=()):
            name = session.target.name if access.sees(ctx, session) else session.course.name
            words = spoken(slot_time(slot.starts_at, ctx.zone)), name, slot.teacher, slot.content
            day = day_of(slot.starts_at, ctx.zone)
            seats.append(OpenSeat(session_id=slot.id, day=day, label=" · ".join(filter(None, words))))
    return seats[:SEATS_A_COURSE]
