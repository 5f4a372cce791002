"""Queries on students, enrolments, sessions and bookings."""

from collections.abc import Collection, Sequence
from datetime import date, datetime

from sqlalchemy import ColumnElement, or_, select
from sqlalchemy.orm import Session, joinedload

from storage.schedule.tables import SEATED, Booking, ClassSession, Enrolment, TeachTarget


def taught_by(teacher_id: str) -> ColumnElement[bool]:
    """A teacher's sessions: those of their own classes, and those where they stand in."""
    own_targets = select(TeachTarget.id).where(TeachTarget.teacher_id == teacher_id)
    return or_(ClassSession.teacher_id == teacher_id, ClassSession.target_id.in_(own_targets))


def list_students_named(db: Session, name_key: str) -> Sequence[TeachTarget]:
    return db.scalars(
        select(TeachTarget)
        .where(TeachTarget.name_key == name_key, TeachTarget.kind == "student", ~TeachTarget.archived)
        .order_by(TeachTarget.id)
    ).all()


def list_enrolments(db: Session, student_id: str, today: date) -> Sequence[Enrolment]:
    """The enrolments that the student has not left."""
    return db.scalars(
        select(Enrolment)
        .where(
            Enrolment.student_id == student_id, or_(Enrolment.left_on.is_(None), Enrolment.left_on > today)
        )
        .options(joinedload(Enrolment.course), joinedload(Enrolment.in_class))
    ).all()


def list_bookings(db: Session, student_id: str) -> list[Booking]:
    """All of a student's bookings, earliest session first."""
    return bookings_of(db, [student_id])[student_id]


def bookings_of(db: Session, student_ids: Collection[str]) -> dict[str, list[Booking]]:
    """`list_bookings` for each of these students."""
    found: dict[str, list[Booking]] = {student_id: [] for student_id in student_ids}
    bookings = db.scalars(
        select(Booking).where(Booking.student_id.in_(student_ids)).options(joinedload(Booking.session))
    )
    for booking in sorted(bookings, key=lambda booking: (booking.session.starts_at, booking.session_id)):
        found[booking.student_id].append(booking)
    return found


def list_course_sessions(
    db: Session, course_id: str, start: datetime, end: datetime
) -> Sequence[ClassSession]:
    return db.scalars(
        select(ClassSession)
        .where(
            ClassSession.course_id == course_id, ClassSession.starts_at >= start, ClassSession.starts_at < end
        )
        .order_by(ClassSession.starts_at, ClassSession.id)
    ).all()


def list_sessions(
    db: Session, start: datetime, end: datetime, *, teacher_id: str | None
) -> Sequence[ClassSession]:
    """The sessions that start in [start, end); with a teacher, only theirs."""
    statement = (
        select(ClassSession)
        .where(ClassSession.starts_at >= start, ClassSession.starts_at < end)
        .options(joinedload(ClassSession.target), joinedload(ClassSession.teacher))
        .order_by(ClassSession.starts_at, ClassSession.id)
    )
    if teacher_id:
        statement = statement.where(taught_by(teacher_id))
    return db.scalars(statement).all()


def list_seated(db: Session, session_ids: Sequence[str]) -> Sequence[Booking]:
    return db.scalars(
        select(Booking)
        .where(Booking.session_id.in_(session_ids), Booking.status.in_(SEATED))
        .options(joinedload(Booking.student))
    ).all()
