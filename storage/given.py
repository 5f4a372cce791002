"""Which questions a student or class has already been given."""

from collections.abc import Collection

from sqlalchemy import ForeignKey, Select, delete, insert, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from storage.base import Base

# The ids of the questions that someone has had, as a part of another query.
Had = Select[str]


class GivenQuestion(Base):
    __tablename__ = "given_questions"

    # The paper, pack or review that gave it.
    record_id: Mapped[str] = mapped_column(primary_key=True)
    target_id: Mapped[str] = mapped_column(ForeignKey("teach_targets.id"), primary_key=True, index=True)
    question_id: Mapped[str] = mapped_column(ForeignKey("questions.id"), primary_key=True)


def replace(db: Session, record_id: str, target_ids: Collection[str], question_ids: Collection[str]) -> None:
    db.execute(delete(GivenQuestion).where(GivenQuestion.record_id == record_id))
    rows = [
        {"record_id": record_id, "target_id": target_id, "question_id": question_id}
        for target_id in set(target_ids)
        for question_id in set(question_ids)
    ]
    if rows:
        db.execute(insert(GivenQuestion), rows)


def receivers(db: Session, record_id: str) -> set[str]:
    return set(db.scalars(select(GivenQuestion.target_id).where(GivenQuestion.record_id == record_id)))


def given_to(target_id: str, *, but_for: str | None = None) -> Had:
    """The ids of the questions that a target has had, leaving one record out of account."""
    had = select(GivenQuestion.question_id).where(GivenQuestion.target_id == target_id)
    return had.where(GivenQuestion.record_id != but_for) if but_for else had
