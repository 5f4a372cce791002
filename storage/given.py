"""Which questions a student or class has already been given."""

from collections.abc import Collection, Mapping

from sqlalchemy import ForeignKey, Select, delete, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from storage.base import Base
from storage.bulk import insert_rows

# The ids of the questions that someone has had, as a part of another query.
Had = Select[str]
Gift = tuple[Collection[str], Collection[str]]  # the ids of targets, and of the questions that each got


class GivenQuestion(Base):
    __tablename__ = "given_questions"

    # The paper, pack or review that gave it.
    record_id: Mapped[str] = mapped_column(primary_key=True)
    target_id: Mapped[str] = mapped_column(ForeignKey("teach_targets.id"), primary_key=True, index=True)
    question_id: Mapped[str] = mapped_column(ForeignKey("questions.id"), primary_key=True)


def replace(db: Session, record_id: str, target_ids: Collection[str], question_ids: Collection[str]) -> None:
    replace_all(db, {record_id: (target_ids, question_ids)})


def replace_all(db: Session, gifts: Mapping[str, Gift]) -> None:
    """What each of these records gave."""
    db.execute(delete(GivenQuestion).where(GivenQuestion.record_id.in_(gifts)))
    rows = [
        {"record_id": record_id, "target_id": target_id, "question_id": question_id}
        for record_id, (target_ids, question_ids) in gifts.items()
        for target_id in set(target_ids)
        for question_id in set(question_ids)
    ]
    insert_rows(db, GivenQuestion, rows)


def remove_with_parts(db: Session, record_id: str) -> None:
    """Also what it gave under ids of the form `<record_id> <part>`."""
    parts = GivenQuestion.record_id.startswith(f"{record_id} ", autoescape=True)
    db.execute(delete(GivenQuestion).where((GivenQuestion.record_id == record_id) | parts))


def receivers(db: Session, record_id: str) -> set[str]:
    return set(db.scalars(select(GivenQuestion.target_id).where(GivenQuestion.record_id == record_id)))


def list_given(db: Session, target_id: str, *, but_for: str | None = None) -> set[str]:
    return set(db.scalars(given_to(target_id, but_for=but_for)))


def given_to(target_id: str, *, but_for: str | None = None) -> Had:
    """The ids of the questions that a target has had, leaving one record out of account."""
    had = select(GivenQuestion.question_id).where(GivenQuestion.target_id == target_id)
    return had.where(GivenQuestion.record_id != but_for) if but_for else had
