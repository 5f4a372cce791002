"""Everything that refers to a student, for joining two records of one child."""

from sqlalchemy import delete, func, select, tuple_, update
from sqlalchemy.orm import Session

from storage.cards import CardPage, CardSeat
from storage.given import GivenQuestion
from storage.prep import ReviewSheet
from storage.schedule.tables import (
    Booking,
    CalendarLink,
    ChangeRequest,
    ClassSession,
    CoursePlan,
    Enrolment,
    HoursEntry,
)

REFERENCES = (
    Booking.student_id,
    CalendarLink.target_id,
    CardPage.student_id,
    CardSeat.student_id,
    ChangeRequest.student_id,
    ClassSession.target_id,
    CoursePlan.target_id,
    Enrolment.student_id,
    GivenQuestion.target_id,
    HoursEntry.student_id,
    ReviewSheet.student_id,
)


def find_shared_review(db: Session, *student_ids: str) -> str | None:
    theirs = select(ReviewSheet.review_id).where(ReviewSheet.student_id.in_(student_ids))
    return db.scalar(theirs.group_by(ReviewSheet.review_id).having(func.count() > 1).limit(1))


def hand_over(db: Session, old_id: str, new_id: str) -> None:
    """Makes every row that names one student name the other. Loaded objects are read again."""
    gift = (GivenQuestion.record_id, GivenQuestion.question_id)
    had = select(*gift).where(GivenQuestion.target_id == new_id)
    db.execute(delete(GivenQuestion).where(GivenQuestion.target_id == old_id, tuple_(*gift).in_(had)))
    for column in REFERENCES:
        db.execute(update(column.class_).where(column == old_id).values({column: new_id}))
    db.expire_all()
