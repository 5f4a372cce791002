"""The statements behind a slot query. They are built once, and each walks a short range of one index."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import Session

from storage.accounts import Account
from storage.schedule.tables import ClassSession, Course


class Slot(NamedTuple):
    id: str
    starts_at: datetime
    teacher: str
    content: str
    location: str
    seats_left: int
    status: str


_COURSE_ID = select(Course.id).where(Course.name_key == bindparam("name_key"))
_SLOTS = (
    select(
        ClassSession.id,
        ClassSession.starts_at,
        Account.name,
        ClassSession.content,
        ClassSession.location,
        ClassSession.capacity - ClassSession.seats_taken,
        ClassSession.status,
    )
    .join(Account, Account.id == ClassSession.teacher_id)
    .where(
        ClassSession.course_id == bindparam("course_id"),
        ClassSession.starts_at >= bindparam("start"),
        ClassSession.starts_at < bindparam("end"),
    )
)
_BETWEEN = _SLOTS.order_by(ClassSession.starts_at)
_OPEN = _SLOTS.where(
    ClassSession.status == "scheduled", ClassSession.seats_taken < ClassSession.capacity
).limit(bindparam("limit"))
_FIRST_OPEN = _OPEN.order_by(ClassSession.starts_at)
_LAST_OPEN = _OPEN.order_by(ClassSession.starts_at.desc())


def as_slot(session: ClassSession) -> Slot:
    return Slot(
        session.id,
        session.starts_at,
        session.teacher.name,
        session.content,
        session.location,
        session.seats_left,
        session.status,
    )


def find_course_id(db: Session, name_key: str) -> str | None:
    course_id: str | None = db.connection().scalar(_COURSE_ID, {"name_key": name_key})
    return course_id


def list_course_names(db: Session) -> Collection[str]:
    """Those that have a session, which are all that a parent could ask for."""
    taught = select(ClassSession.id).where(ClassSession.course_id == Course.id).exists()
    return db.scalars(select(Course.name).where(taught).order_by(Course.name)).all()


def list_between(db: Session, course_id: str, start: datetime, end: datetime) -> list[Slot]:
    """Every session of the course that starts in [start, end), earliest first."""
    return _run(db, _BETWEEN, course_id=course_id, start=start, end=end)


def list_open(
    db: Session, course_id: str, start: datetime, end: datetime, *, limit: int, latest_first: bool = False
) -> list[Slot]:
    """The first, or last, sessions in [start, end) that have a seat."""
    if start >= end:
        return []
    statement = _LAST_OPEN if latest_first else _FIRST_OPEN
    return _run(db, statement, course_id=course_id, start=start, end=end, limit=limit)


def _run(db: Session, statement: Select[*tuple[Any, ...]], **values: object) -> list[Slot]:
    return [Slot(*row) for row in db.connection().execute(statement, values)]
