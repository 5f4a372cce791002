"""Where questions stand in the files that they came from, and the scanned pages that have been read."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, delete, exists, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from storage.bank import Question
from storage.base import Base
from storage.files import FileUse
from storage.papers import Paper

# The kind of use by which a paper's originals keep their files.
USE = "originals"


class Original(Base):
    __tablename__ = "originals"

    question_id: Mapped[str] = mapped_column(ForeignKey("questions.id"), primary_key=True)
    # It outlives the paper.
    paper_id: Mapped[str] = mapped_column(primary_key=True, index=True)
    created_at: Mapped[datetime]
    excerpts: Mapped[dict[str, Any]] = mapped_column(JSON)


class ReadPage(Base):
    """It lasts as long as its straightened picture does."""

    __tablename__ = "read_pages"

    file: Mapped[str] = mapped_column(primary_key=True)
    page: Mapped[int] = mapped_column(primary_key=True)
    picture: Mapped[str] = mapped_column(ForeignKey("blobs.sha256", ondelete="CASCADE"), index=True)
    seen: Mapped[dict[str, Any]] = mapped_column(JSON)


def of_questions(db: Session, ids: Collection[str], paper_id: str | None = None) -> dict[str, Original]:
    """Each question's in this paper, or else its first."""
    found = select(Original).where(Original.question_id.in_(ids))
    in_order = found.order_by(
        Original.paper_id == (paper_id or ""), Original.created_at.desc(), Original.paper_id
    )
    return {original.question_id: original for original in db.scalars(in_order)}


def of_paper(db: Session, paper_id: str) -> dict[str, Original]:
    return {each.question_id: each for each in db.scalars(select(Original).filter_by(paper_id=paper_id))}


def remove_abandoned(db: Session, deleted_before: datetime) -> None:
    """Those whose paper is erased and whose question is long deleted. A paper's last frees its files."""
    deleted = select(Question.id).where(Question.deleted_at < deleted_before)
    erased = ~exists().where(Paper.id == Original.paper_id)
    db.connection().execute(delete(Original).where(erased, Original.question_id.in_(deleted)))
    unneeded = ~exists().where(Original.paper_id == FileUse.record_id)
    db.connection().execute(delete(FileUse).where(FileUse.kind == USE, unneeded))


def pages_with(db: Session, pictures: Collection[str]) -> list[ReadPage]:
    return list(db.scalars(select(ReadPage).where(ReadPage.picture.in_(pictures))))
