"""Queries on the hours ledger and on attendance."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, and_, func, select, update
from sqlalchemy.orm import Session, aliased, joinedload

from storage.accounts import Account
from storage.schedule.tables import (
    Booking,
    ClassSession,
    Course,
    Enrolment,
    EntryKind,
    HoursEntry,
    TeachTarget,
)

Pair = tuple[str, str]  # a student's id and a course's
IDS_A_QUERY = 10_000


class Line(NamedTuple):
    kind: EntryKind
    hours: Decimal
    fen: int | None
    created_at: datetime
    lesson_at: datetime | None


def list_for_bookings(db: Session, booking_ids: Collection[str]) -> Sequence[HoursEntry]:
    return db.scalars(select(HoursEntry).where(HoursEntry.booking_id.in_(booking_ids))).all()


def detach(db: Session, booking_ids: Collection[str]) -> None:
    """Lets bookings go whose charges are all reversed. The entries stay."""
    ids = list(booking_ids)
    for offset in range(0, len(ids), IDS_A_QUERY):
        theirs = HoursEntry.booking_id.in_(ids[offset : offset + IDS_A_QUERY])
        db.execute(update(HoursEntry).where(theirs).values(booking_id=None))


def openings_of(db: Session, student_ids: Collection[str]) -> dict[Pair, Decimal]:
    rows = db.execute(
        select(HoursEntry.student_id, HoursEntry.course_id, HoursEntry.hours).where(
            HoursEntry.student_id.in_(student_ids), HoursEntry.kind == "opening"
        )
    )
    return {(student_id, course_id): hours for student_id, course_id, hours in rows}


def list_entries(
    db: Session, student_id: str, course_ids: Collection[str], *, page: int, page_size: int
) -> tuple[int, Sequence[HoursEntry]]:
    """The total and one page, newest first."""
    theirs = and_(HoursEntry.student_id == student_id, HoursEntry.course_id.in_(course_ids))
    rows = db.scalars(
        select(HoursEntry)
        .where(theirs)
        .options(joinedload(HoursEntry.course), joinedload(HoursEntry.booking).joinedload(Booking.session))
        .order_by(HoursEntry.number.desc())
        .offset((page - 1) * page_size)
        .limit(page_size)
    ).all()
    return db.execute(select(func.count()).where(theirs)).scalar_one(), rows


def among(student_ids: Collection[str], *seen: ColumnElement[bool]) -> ColumnElement[bool]:
    return and_(TeachTarget.id.in_(student_ids), *seen)


def _students(which: ColumnElement[bool]) -> Select[Any]:
    return select(TeachTarget.id).where(which)


def sum_hours(db: Session, which: ColumnElement[bool]) -> dict[Pair, Decimal]:
    rows = db.execute(
        select(HoursEntry.student_id, HoursEntry.course_id, func.sum(HoursEntry.hours))
        .where(HoursEntry.student_id.in_(_students(which)))
        .group_by(HoursEntry.student_id, HoursEntry.course_id)
    )
    return {(student_id, course_id): hours for student_id, course_id, hours in rows}


def list_leaves(db: Session, which: ColumnElement[bool]) -> list[tuple[Pair, str | None]]:
    """Each leave that is not waived, with the status of the booking that makes up for it, if there is one."""
    makeup = aliased(Booking)
    rows = db.execute(
        select(Booking.student_id, ClassSession.course_id, makeup.status)
        .join(ClassSession, ClassSession.id == Booking.session_id)
        .outerjoin(makeup, makeup.replaces_id == Booking.id)
        .where(Booking.status == "leave", ~Booking.waived, Booking.student_id.in_(_students(which)))
    )
    return [((student_id, course_id), status) for student_id, course_id, status in rows]


def list_enrolled(db: Session, which: ColumnElement[bool], current: ColumnElement[bool]) -> set[Pair]:
    pairs = select(Enrolment.student_id, Enrolment.course_id)
    rows = db.execute(pairs.where(Enrolment.student_id.in_(_students(which)), current))
    return {(student_id, course_id) for student_id, course_id in rows}


def course_names(db: Session) -> dict[str, str]:
    return {row.id: row.name for row in db.execute(select(Course.id, Course.name))}


def list_students(db: Session, which: ColumnElement[bool]) -> Sequence[TeachTarget]:
    return db.scalars(select(TeachTarget).where(which)).all()


def list_teaching(db: Session, which: ColumnElement[bool]) -> list[tuple[Pair, str, date | None]]:
    """Who teaches or taught these students each course, and until when."""
    group = aliased(TeachTarget)
    teacher = func.coalesce(group.teacher_id, Enrolment.tutor_id)
    rows = db.execute(
        select(Enrolment.student_id, Enrolment.course_id, teacher, Enrolment.left_on)
        .outerjoin(group, group.id == Enrolment.class_id)
        .where(Enrolment.student_id.in_(_students(which)), teacher.is_not(None))
    )
    return [((student_id, course_id), who, until) for student_id, course_id, who, until in rows]


def list_writers(db: Session, which: ColumnElement[bool]) -> list[tuple[Pair, str, str]]:
    """The id and role of each account that has entered hours, other than by a roll call."""
    rows = db.execute(
        select(HoursEntry.student_id, HoursEntry.course_id, Account.id, Account.role)
        .join(HoursEntry.actor)
        .where(HoursEntry.student_id.in_(_students(which)), HoursEntry.kind.not_in(("charge", "reversal")))
        .distinct()
    )
    return [((student_id, course_id), who, role) for student_id, course_id, who, role in rows]


def list_lines(
    db: Session, which: ColumnElement[bool], before: datetime | None = None
) -> dict[Pair, list[Line]]:
    """These students' whole ledgers, in the order written."""
    entry, found = HoursEntry, defaultdict(list)
    lines = select(entry.student_id, entry.course_id, *(getattr(entry, name) for name in Line._fields))
    lines = lines.where(entry.student_id.in_(_students(which))).order_by(entry.number)
    for student_id, course_id, *line in db.execute(
        lines.where(entry.created_at < before) if before else lines
    ):
        found[student_id, course_id].append(Line._make(line))
    return dict(found)


def list_payments(db: Session, start: datetime, end: datetime) -> Sequence[HoursEntry]:
    return db.scalars(
        select(HoursEntry)
        .where(HoursEntry.kind.in_(("purchase", "gift", "refund")))
        .where(HoursEntry.created_at >= start, HoursEntry.created_at < end)
        .order_by(HoursEntry.number)
    ).all()


def find_entry(db: Session, entry_id: str, *seen: ColumnElement[bool]) -> HoursEntry | None:
    return db.scalar(select(HoursEntry).join(HoursEntry.student).where(HoursEntry.id == entry_id, *seen))


def find_gift_with(db: Session, entry: HoursEntry) -> HoursEntry | None:
    """The gift that was entered in one act with a purchase or a refund."""
    theirs = select(HoursEntry).filter_by(student_id=entry.student_id, course_id=entry.course_id)
    following = db.scalar(theirs.where(HoursEntry.number > entry.number).order_by(HoursEntry.number).limit(1))
    return (
        following
        if following and (following.kind, following.created_at) == ("gift", entry.created_at)
        else None
    )


def sold_courses(db: Session) -> set[str]:
    """The names of the courses in which anyone has been credited hours."""
    sold = select(HoursEntry.course_id).where(HoursEntry.kind.in_(("opening", "purchase", "gift")))
    return set(db.scalars(select(Course.name).where(Course.id.in_(sold))))
