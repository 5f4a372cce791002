"""Queries on the hours ledger and on attendance."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, func, select
from sqlalchemy.orm import Session, aliased, joinedload

from storage.schedule.tables import Booking, ClassSession, Course, Enrolment, HoursEntry, TeachTarget

Pair = tuple[str, str]  # a student's id and a course's


def list_for_bookings(db: Session, booking_ids: Collection[str]) -> Sequence[HoursEntry]:
    return db.scalars(select(HoursEntry).where(HoursEntry.booking_id.in_(booking_ids))).all()


def charged_bookings(db: Session, student_ids: Collection[str]) -> set[str]:
    """The ids of these students' bookings that the ledger refers to."""
    ids = db.scalars(select(HoursEntry.booking_id).where(HoursEntry.student_id.in_(student_ids)))
    return set(filter(None, ids))


def openings_of(db: Session, student_ids: Collection[str]) -> dict[Pair, Decimal]:
    rows = db.execute(
        select(HoursEntry.student_id, HoursEntry.course_id, HoursEntry.hours).where(
            HoursEntry.student_id.in_(student_ids), HoursEntry.kind == "opening"
        )
    )
    return {(student_id, course_id): hours for student_id, course_id, hours in rows}


def list_entries(
    db: Session, student_id: str, *, page: int, page_size: int
) -> tuple[int, Sequence[HoursEntry]]:
    """The total and one page, newest first."""
    theirs = HoursEntry.student_id == student_id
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


def not_archived(seen: ColumnElement[bool]) -> ColumnElement[bool]:
    return seen & ~TeachTarget.archived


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
    """Each leave, with the status of the booking that makes up for it, if there is one."""
    makeup = aliased(Booking)
    rows = db.execute(
        select(Booking.student_id, ClassSession.course_id, makeup.status)
        .join(ClassSession, ClassSession.id == Booking.session_id)
        .outerjoin(makeup, makeup.replaces_id == Booking.id)
        .where(Booking.status == "leave", Booking.student_id.in_(_students(which)))
    )
    return [((student_id, course_id), status) for student_id, course_id, status in rows]


def list_enrolled(db: Session, which: ColumnElement[bool], current: ColumnElement[bool]) -> set[Pair]:
    pairs = select(Enrolment.student_id, Enrolment.course_id)
    rows = db.execute(pairs.where(Enrolment.student_id.in_(_students(which)), current))
    return {(student_id, course_id) for student_id, course_id in rows}


def names(db: Session, which: ColumnElement[bool]) -> dict[str, str]:
    """The names of these students and of every course, by id."""
    students = db.execute(select(TeachTarget.id, TeachTarget.name).where(which))
    return {row.id: row.name for row in (*students, *db.execute(select(Course.id, Course.name)))}
