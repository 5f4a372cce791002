"""Prep packs, and how students did on the questions of a pack or a paper."""

from collections.abc import Collection, Sequence
from datetime import date, datetime
from typing import Any, Literal

from sqlalchemy import (
    JSON,
    ForeignKey,
    String,
    Text,
    UniqueConstraint,
    and_,
    false,
    func,
    or_,
    select,
    true,
)
from sqlalchemy.orm import Mapped, Session, contains_eager, mapped_column, relationship

from storage.bank import Question
from storage.bank.questions import Filters, matching
from storage.base import Base, Condition
from storage.schedule.tables import ClassSession, PlanLesson, TeachTarget

# Unknown is for a question of a block that was marked as a whole, and was partly right.
Outcome = Literal["right", "wrong", "stuck", "unknown"]
MISSED: tuple[Outcome, ...] = ("wrong", "stuck")


class PrepPack(Base):
    """Belongs to a lesson, and moves with it; or to a session that has no lesson."""

    __tablename__ = "prep_packs"

    id: Mapped[str] = mapped_column(primary_key=True)
    # Who built it last; its lectures are those that this account reads.
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    lesson_id: Mapped[str | None] = mapped_column(ForeignKey("plan_lessons.id"), unique=True)
    session_id: Mapped[str | None] = mapped_column(ForeignKey("class_sessions.id"), unique=True)
    segments: Mapped[list[dict[str, Any]]] = mapped_column(JSON)
    ready: Mapped[bool] = mapped_column(default=False)
    updated_at: Mapped[datetime]

    lesson: Mapped[PlanLesson | None] = relationship()
    session: Mapped[ClassSession | None] = relationship()


class Review(Base):
    """One marking of a paper or of a session's pack. With `held_on` it is an exam, and has marks."""

    __tablename__ = "reviews"

    id: Mapped[str] = mapped_column(primary_key=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    session_id: Mapped[str | None] = mapped_column(ForeignKey("class_sessions.id"), index=True)
    paper_id: Mapped[str | None] = mapped_column(ForeignKey("papers.id"), index=True)
    attempt: Mapped[int]
    title: Mapped[str] = mapped_column(Text)
    teacher_note: Mapped[str] = mapped_column(Text, default="")
    held_on: Mapped[date | None]
    subject: Mapped[str] = mapped_column(default="", server_default="")

    session: Mapped[ClassSession | None] = relationship()
    sheets: Mapped[list["ReviewSheet"]] = relationship(back_populates="review", order_by="ReviewSheet.serial")


class ReviewSheet(Base):
    """One student's part of a review. A correction keeps its time and its place in the order."""

    __tablename__ = "review_sheets"
    __table_args__ = (UniqueConstraint("review_id", "student_id"),)

    # Orders sheets of the same moment.
    serial: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    review_id: Mapped[str] = mapped_column(ForeignKey("reviews.id"))
    student_id: Mapped[str] = mapped_column(ForeignKey("teach_targets.id"), index=True)
    # The sheet that the student held. None if it was recorded before printings were, or has no questions.
    printing_id: Mapped[str | None] = mapped_column(ForeignKey("printings.id"))
    answered_at: Mapped[datetime]
    causes: Mapped[list[str]] = mapped_column(JSON, default=list)
    parent_message: Mapped[str] = mapped_column(Text, default="")
    # Who first entered its marks. None if it has only right and wrong.
    marked_by: Mapped[str | None] = mapped_column(ForeignKey("accounts.id"))
    # The class in which the student sat an exam.
    class_id: Mapped[str | None] = mapped_column(ForeignKey("teach_targets.id"), index=True)
    absent: Mapped[bool] = mapped_column(default=False, server_default=false())

    review: Mapped[Review] = relationship(back_populates="sheets")
    student: Mapped[TeachTarget] = relationship(foreign_keys=student_id)
    answers: Mapped[list["ReviewAnswer"]] = relationship(
        lazy="selectin", cascade="all, delete-orphan", order_by="ReviewAnswer.number"
    )


class ReviewAnswer(Base):
    """A mark. Where only right and wrong were recorded, it is 1 or 0 out of 1."""

    __tablename__ = "review_answers"

    sheet_serial: Mapped[int] = mapped_column(ForeignKey("review_sheets.serial"), primary_key=True)
    # As printed on the student's own copy.
    number: Mapped[int] = mapped_column(primary_key=True)
    question_id: Mapped[str] = mapped_column(ForeignKey("questions.id"), index=True)
    outcome: Mapped[Outcome] = mapped_column(String)
    score: Mapped[float] = mapped_column(server_default="0")
    full: Mapped[float] = mapped_column(server_default="1")
    # The options chosen, in the bank's letters.
    choice: Mapped[str] = mapped_column(default="", server_default="")
    # The name, mark and full mark (if known) of each part.
    parts: Mapped[list[list[Any]] | None] = mapped_column(JSON(none_as_null=True))
    # The first number of a block, such as 1-10. Its questions hold equal shares of the block's one mark.
    block: Mapped[int | None]


def find_pack(db: Session, lesson_id: str | None, session_id: str | None) -> PrepPack | None:
    """The lesson's pack, or else the one that the session had before it had a lesson."""
    of_lesson = db.scalar(select(PrepPack).filter_by(lesson_id=lesson_id)) if lesson_id else None
    return of_lesson or (db.scalar(select(PrepPack).filter_by(session_id=session_id)) if session_id else None)


def list_markings(
    db: Session, session_id: str | None, paper_id: str | None, attempt: int
) -> Sequence[Review]:
    """One at most for a session. A paper alone may have been marked by an admin and by its teacher."""
    same = select(Review).filter_by(session_id=session_id, paper_id=paper_id, attempt=attempt)
    return db.scalars(same.order_by(Review.id)).all()


def list_reviews_of(db: Session, session_id: str) -> Sequence[Review]:
    return db.scalars(
        select(Review).filter_by(session_id=session_id).order_by(Review.attempt, Review.id)
    ).all()


def next_serial(db: Session) -> int:
    """Free only for as long as the caller holds the calendar's lock."""
    return (db.scalar(select(func.max(ReviewSheet.serial))) or 0) + 1


def sheets_seen_by(teacher_id: str | None) -> Condition:
    """A teacher sees what they entered, and the sheets of their sessions and classes; None sees all."""
    if teacher_id is None:
        return true()
    their_session = or_(ClassSession.teacher_id == teacher_id, ClassSession.target.has(teacher_id=teacher_id))
    their_classes = select(TeachTarget.id).where(TeachTarget.teacher_id == teacher_id).correlate(None)
    return or_(
        func.coalesce(ReviewSheet.marked_by, Review.owner_id) == teacher_id,
        and_(ReviewSheet.class_id.is_not(None), ReviewSheet.class_id.in_(their_classes)),
        Review.session.has(their_session),
    )


def list_sheets(db: Session, student_ids: Collection[str], teacher_id: str | None) -> Sequence[ReviewSheet]:
    """Oldest first."""
    sheets = select(ReviewSheet).join(Review).where(ReviewSheet.student_id.in_(student_ids))
    in_order = sheets.where(sheets_seen_by(teacher_id)).order_by(ReviewSheet.answered_at, ReviewSheet.serial)
    return db.scalars(in_order.options(contains_eager(ReviewSheet.review))).all()


def list_verified_variants(db: Session, mother_id: str, filters: Filters) -> Sequence[Question]:
    """The proved ones first."""
    verified = Question.verification.in_(("proved", "model_checked"))
    found = select(Question).where(Question.mother_id == mother_id, verified, matching(db, filters))
    return db.scalars(found.order_by(Question.verification != "proved", Question.serial)).all()
