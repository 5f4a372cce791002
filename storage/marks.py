"""An exam's marks in bulk, and what is kept beside them. As objects, a year group's would be slow."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import (
    JSON,
    Date,
    ForeignKey,
    Text,
    and_,
    delete,
    func,
    or_,
    select,
    true,
    type_coerce,
    update,
)
from sqlalchemy.orm import Mapped, Session, aliased, mapped_column

from storage.bank import Question
from storage.base import Base, Condition
from storage.bulk import insert_rows
from storage.cards import remove_pages
from storage.files import FileUse
from storage.prep import Outcome, Review, ReviewAnswer, ReviewSheet, sheets_seen_by
from storage.schedule.tables import TeachTarget


class ExamNote(Base):
    """A doubt that an import left, until the same student or the same class is entered again."""

    __tablename__ = "exam_notes"

    id: Mapped[int] = mapped_column(primary_key=True)
    review_id: Mapped[str] = mapped_column(ForeignKey("reviews.id"), index=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    # The id of the student whom it concerns, else of the class that was imported; or empty.
    about: Mapped[str]
    message: Mapped[str] = mapped_column(Text)
    zh: Mapped[str] = mapped_column(Text)


class ReviewLesson(Base):
    """The questions that a teacher will go over, so that the projected page matches the handout."""

    __tablename__ = "review_lessons"

    review_id: Mapped[str] = mapped_column(ForeignKey("reviews.id"), primary_key=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"), primary_key=True)
    # Empty for all who sat it.
    class_id: Mapped[str] = mapped_column(primary_key=True)
    picks: Mapped[list[dict[str, Any]]] = mapped_column(JSON)


class Mark(NamedTuple):
    """A row of `review_answers`."""

    number: int
    question_id: str
    outcome: Outcome
    score: float
    full: float
    choice: str = ""
    parts: list[list[Any]] | None = None
    block: int | None = None


class Head(NamedTuple):
    """A sheet without its marks."""

    serial: int
    student_id: str
    name: str
    student_no: str
    class_id: str | None
    class_name: str | None
    printing_id: str | None
    marked_by: str | None
    absent: bool
    answered_at: datetime
    # Whether the teacher who asked may see whose it is.
    seen: bool


class Total(NamedTuple):
    review_id: str
    title: str
    held_on: date
    student_id: str
    class_id: str | None
    score: float
    full: float


def reviews_seen_by(teacher_id: str | None) -> Condition:
    """Their own, and those in which they see a sheet."""
    if teacher_id is None:
        return true()
    seen = select(ReviewSheet.serial).where(ReviewSheet.review_id == Review.id, sheets_seen_by(teacher_id))
    return or_(Review.owner_id == teacher_id, seen.correlate(Review).exists())


def is_seen(db: Session, review_id: str, teacher_id: str | None) -> bool:
    return bool(db.scalar(select(Review.id).where(Review.id == review_id, reviews_seen_by(teacher_id))))


def list_exams(db: Session, teacher_id: str | None, offset: int, limit: int) -> tuple[int, Sequence[Review]]:
    """The total and one page, the latest first."""
    exams = and_(Review.held_on.is_not(None), reviews_seen_by(teacher_id))
    total = db.scalar(select(func.count()).select_from(Review).where(exams)) or 0
    page = select(Review).where(exams).order_by(Review.held_on.desc(), Review.id)
    return total, db.scalars(page.offset(min(offset, total)).limit(limit)).all()


def list_sittings(db: Session, paper_id: str, teacher_id: str | None) -> Sequence[Review]:
    """A paper's reviews that belong to no session, the latest first."""
    found = select(Review).filter_by(paper_id=paper_id, session_id=None).where(reviews_seen_by(teacher_id))
    return db.scalars(found.order_by(Review.attempt.desc(), Review.id)).all()


def count_sheets(db: Session, review_ids: Collection[str]) -> dict[str, int]:
    present = select(ReviewSheet.review_id, func.count()).where(~ReviewSheet.absent)
    counted = present.where(ReviewSheet.review_id.in_(review_ids)).group_by(ReviewSheet.review_id)
    return dict(db.execute(counted).all())


def list_heads(db: Session, review_id: str, teacher_id: str | None) -> list[Head]:
    student, group, sheet = aliased(TeachTarget), aliased(TeachTarget), ReviewSheet
    rows = (
        select(sheet.serial, student.id, student.name, student.student_no, group.id, group.name)
        .add_columns(sheet.printing_id, sheet.marked_by, sheet.absent, sheet.answered_at)
        .add_columns(sheets_seen_by(teacher_id).label("seen"))
        .select_from(sheet)
        .join(Review)
        .join(student, student.id == sheet.student_id)
        .outerjoin(group, group.id == sheet.class_id)
    )
    return [Head(*row) for row in db.execute(rows.where(Review.id == review_id).order_by(sheet.serial))]


def in_blocks(own: Sequence[Mark]) -> list[list[Mark]]:
    """One pupil's marks: those of a block together, and each other one alone."""
    return [list(run) for _, run in groupby(own, lambda mark: mark.block or mark.number)]


def list_marks(db: Session, serials: Collection[int]) -> dict[int, list[Mark]]:
    """By sheet, in printed order."""
    rows = select(ReviewAnswer.sheet_serial, *(getattr(ReviewAnswer, name) for name in Mark._fields))
    in_order = rows.order_by(ReviewAnswer.sheet_serial, ReviewAnswer.number)
    found: dict[int, list[Mark]] = defaultdict(list)
    for serial, *values in db.connection().execute(in_order.where(ReviewAnswer.sheet_serial.in_(serials))):
        found[serial].append(Mark(*values))
    return found


def save_sheets(
    db: Session,
    new: Sequence[Mapping[str, Any]],
    changed: Sequence[Mapping[str, Any]],
    marks: Mapping[int, Sequence[Mark]],
) -> None:
    """`marks` replace all those of each sheet that they name."""
    insert_rows(db, ReviewSheet, new)
    if changed:
        db.execute(update(ReviewSheet), changed)
    db.connection().execute(delete(ReviewAnswer).where(ReviewAnswer.sheet_serial.in_(marks)))
    rows = [mark._asdict() | {"sheet_serial": serial} for serial, own in marks.items() for mark in own]
    insert_rows(db, ReviewAnswer, rows)


def remove_sheets(db: Session, serials: Collection[int]) -> None:
    db.connection().execute(delete(ReviewAnswer).where(ReviewAnswer.sheet_serial.in_(serials)))
    db.connection().execute(delete(ReviewSheet).where(ReviewSheet.serial.in_(serials)))


def remove_review(db: Session, review_id: str) -> None:
    """With all that belongs to it. Its questions' score rates forget it."""
    serials = db.scalars(select(ReviewSheet.serial).filter_by(review_id=review_id)).all()
    asked = select(ReviewAnswer.question_id).where(ReviewAnswer.sheet_serial.in_(serials))
    question_ids = db.scalars(asked.distinct()).all()
    remove_sheets(db, serials)
    remove_pages(db, review_id)
    for table in (ExamNote, ReviewLesson):
        db.execute(delete(table).where(table.review_id == review_id))
    db.execute(delete(FileUse).where(FileUse.kind == "exam", FileUse.record_id.startswith(review_id)))
    db.execute(delete(Review).where(Review.id == review_id))
    measure(db, question_ids)


def measure(db: Session, question_ids: Collection[str]) -> None:
    """Work out these questions' score rates anew. The caller holds the bank's lock."""
    shares = (
        select(ReviewAnswer.question_id, func.avg(ReviewAnswer.score / ReviewAnswer.full), func.count())
        .join(ReviewSheet)
        .where(ReviewSheet.marked_by.is_not(None), ReviewAnswer.block.is_(None))
        .where(ReviewAnswer.question_id.in_(question_ids))
        .group_by(ReviewAnswer.question_id)
    )
    rates = {key: {"score_rate": None, "times_marked": 0} for key in question_ids} | {
        key: {"score_rate": round(rate, 4), "times_marked": count} for key, rate, count in db.execute(shares)
    }
    if rates:
        db.execute(update(Question), [{"id": key, **rate} for key, rate in rates.items()])


def list_earlier(
    db: Session, exam: Review, student_ids: Collection[str], teacher_id: str | None, limit: int
) -> list[Total]:
    """The totals of everyone in the last exams of this subject that these students sat, oldest first."""
    sat = select(ReviewSheet.serial).where(ReviewSheet.review_id == Review.id, sheets_seen_by(teacher_id))
    earlier = (
        select(Review.id)
        .where(sat.where(ReviewSheet.student_id.in_(student_ids)).correlate(Review).exists())
        .where(Review.held_on <= exam.held_on, Review.id != exam.id)
        .where(Review.subject.in_((exam.subject, "")) if exam.subject else true())
    )
    ids = db.scalars(earlier.order_by(Review.held_on.desc(), Review.id).limit(limit)).all()
    day = type_coerce(Review.held_on, Date)
    whose = (Review.id, Review.title, day, ReviewSheet.student_id, ReviewSheet.class_id)
    totals = (
        select(*whose, func.sum(ReviewAnswer.score), func.sum(ReviewAnswer.full))
        .select_from(Review)
        .join(ReviewSheet)
        .join(ReviewAnswer)
        .where(Review.id.in_(ids), ReviewSheet.marked_by.is_not(None), sheets_seen_by(teacher_id))
        .group_by(*whose)
    )
    return [Total(*row) for row in db.execute(totals.order_by(Review.held_on, func.min(ReviewSheet.serial)))]


def list_notes(db: Session, review_id: str) -> Sequence[ExamNote]:
    return db.scalars(select(ExamNote).filter_by(review_id=review_id).order_by(ExamNote.id)).all()


def list_fulls(db: Session, review_id: str) -> dict[str, float]:
    """By question, of those that were marked singly."""
    fulls = select(ReviewAnswer.question_id, func.max(ReviewAnswer.full)).join(ReviewSheet)
    marked = (ReviewSheet.review_id == review_id, ReviewSheet.marked_by.is_not(None))
    singly = fulls.where(*marked, ReviewAnswer.block.is_(None))
    return dict(db.execute(singly.group_by(ReviewAnswer.question_id)).all())
