"""The whole calendar at once, for reading and writing a school file."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from storage.schedule.tables import Booking, ChangeRequest, ClassSession, Course, Enrolment, TeachTarget


@dataclass(frozen=True)
class School:
    """Holding every row keeps it in the session, so following a relationship costs no statement."""

    courses: Sequence[Course]
    targets: Sequence[TeachTarget]
    enrolments: Sequence[Enrolment]
    sessions: Sequence[ClassSession]
    bookings: Sequence[Booking]
    requests: Sequence[ChangeRequest]


def load(db: Session) -> School:
    return School(
        courses=db.scalars(select(Course)).all(),
        targets=db.scalars(select(TeachTarget)).all(),
        enrolments=db.scalars(select(Enrolment)).all(),
        sessions=db.scalars(select(ClassSession).order_by(ClassSession.starts_at, ClassSession.id)).all(),
        bookings=db.scalars(select(Booking)).all(),
        requests=db.scalars(select(ChangeRequest).order_by(ChangeRequest.number)).all(),
    )
