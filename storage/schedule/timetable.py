"""Queries on sessions as the office sees them, and on calendar links."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, func, or_, select
from sqlalchemy.orm import Session, joinedload

from storage.errors import NotFound
from storage.schedule.calendar import taught_by
from storage.schedule.tables import Booking, BookingStatus, CalendarLink, ClassSession, TeachTarget

# Bounds how early a session can start and still overlap a moment, so that the start's index is enough.
LONGEST_SESSION = timedelta(days=1)
_WITH_NAMES = (ClassSession.target, ClassSession.teacher, ClassSession.course, ClassSession.lesson)


@dataclass(frozen=True)
class Selection:
    """The sessions that start in [start, end). `viewer_id` limits them to what one teacher may see."""

    start: datetime
    end: datetime
    viewer_id: str | None
    target: TeachTarget | None = None
    teacher_id: str | None = None
    # Colleagues' sessions that the viewer sees too, since the student has moved a lesson there.
    visited: Collection[str] = ()

    def filters(self) -> list[ColumnElement[bool]]:
        filters = [ClassSession.starts_at >= self.start, ClassSession.starts_at < self.end]
        if self.viewer_id:
            filters.append(taught_by(self.viewer_id) | ClassSession.id.in_(self.visited))
        if self.teacher_id:
            filters.append(ClassSession.teacher_id == self.teacher_id)
        if self.target and self.target.kind == "class":
            filters.append(ClassSession.target_id == self.target.id)
        elif self.target:
            theirs = (Booking.student_id == self.target.id, Booking.status != "moved")
            filters.append(ClassSession.id.in_(select(Booking.session_id).where(*theirs)))
        return filters


def count_selected(db: Session, selection: Selection) -> int:
    return db.execute(select(func.count()).select_from(ClassSession).where(*selection.filters())).scalar_one()


def list_selected(
    db: Session, selection: Selection, *, limit: int, offset: int = 0, latest_first: bool = False
) -> Sequence[ClassSession]:
    return db.scalars(
        select(ClassSession)
        .where(*selection.filters())
        .options(*map(joinedload, _WITH_NAMES))
        .order_by(ClassSession.starts_at.desc() if latest_first else ClassSession.starts_at, ClassSession.id)
        .offset(offset)
        .limit(limit)
    ).all()


def list_uncalled(
    db: Session, now: datetime, teacher_id: str | None, *, limit: int
) -> tuple[int, Sequence[ClassSession]]:
    """The total and the latest of the sessions that are over while somebody is still merely booked."""
    waiting = select(Booking.id).where(Booking.session_id == ClassSession.id, Booking.status == "booked")
    filters = [ClassSession.starts_at < now, ClassSession.ends_at <= now, ClassSession.status == "scheduled"]
    filters += [waiting.exists(), *([taught_by(teacher_id)] if teacher_id else [])]
    latest = select(ClassSession).where(*filters).order_by(ClassSession.starts_at.desc(), ClassSession.id)
    total = db.execute(select(func.count()).select_from(ClassSession).where(*filters)).scalar_one()
    return total, db.scalars(latest.options(*map(joinedload, _WITH_NAMES)).limit(limit)).all()


def get_session(db: Session, session_id: str, *, teacher_id: str | None) -> ClassSession:
    statement = select(ClassSession).where(ClassSession.id == session_id)
    session = db.scalar(statement.where(taught_by(teacher_id)) if teacher_id else statement)
    if session is None:
        raise NotFound(
            f"No session has the id {session_id!r}. Take a session_id from list_schedule.",
            zh="没有找到这节课。",
        )
    return session


def list_of_target(db: Session, target_id: str, since: datetime | None = None) -> Sequence[ClassSession]:
    statement = select(ClassSession).where(ClassSession.target_id == target_id)
    if since:
        statement = statement.where(ClassSession.starts_at >= since)
    return db.scalars(statement.order_by(ClassSession.starts_at, ClassSession.id)).all()


def list_bookings_in(db: Session, session_ids: Collection[str]) -> list[Booking]:
    """Bookings of every status, by the student's name."""
    bookings = db.scalars(
        select(Booking).where(Booking.session_id.in_(session_ids)).options(joinedload(Booking.student))
    )
    return sorted(bookings, key=lambda booking: (booking.student.name_key, booking.student_id))


def _running(start: datetime, end: datetime) -> tuple[ColumnElement[bool], ...]:
    return (
        ClassSession.starts_at > start - LONGEST_SESSION,
        ClassSession.starts_at < end,
        ClassSession.ends_at > start,
        ClassSession.status != "cancelled",
    )


def list_occupying(
    db: Session,
    start: datetime,
    end: datetime,
    *,
    teacher_ids: Collection[str],
    target_ids: Collection[str],
    is_wanted_room: Callable[[str], bool],
) -> Sequence[ClassSession]:
    """The sessions between two moments that have one of these teachers, targets or rooms."""
    spellings = db.scalars(select(ClassSession.location).where(*_running(start, end)).distinct())
    shares = or_(
        ClassSession.teacher_id.in_(teacher_ids),
        ClassSession.target_id.in_(target_ids),
        ClassSession.location.in_([location for location in spellings if is_wanted_room(location)]),
    )
    return db.scalars(select(ClassSession).where(*_running(start, end), shares)).all()


def list_booked_since(
    db: Session, student_ids: Collection[str], since: datetime
) -> list[tuple[str, BookingStatus, ClassSession]]:
    """These students' bookings in sessions that have not ended by then, earliest first."""
    theirs = (Booking.student_id.in_(student_ids), ClassSession.ends_at >= since)
    # Apart from the bookings, since a thousand sessions may have fifty thousand.
    sessions = {s.id: s for s in db.scalars(select(ClassSession).join(Booking).where(*theirs).distinct())}
    bookings = db.execute(
        select(Booking.student_id, Booking.status, Booking.session_id)
        .join(ClassSession)
        .where(*theirs)
        .order_by(ClassSession.starts_at, ClassSession.id)
    )
    return [(student_id, status, sessions[session_id]) for student_id, status, session_id in bookings]


def list_links(db: Session, target_id: str | None, teacher_id: str | None) -> Sequence[CalendarLink]:
    return db.scalars(select(CalendarLink).filter_by(target_id=target_id, teacher_id=teacher_id)).all()
