"""Papers: their sections, their questions in order, and what was doubtful when one was imported."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ForeignKey, Index, Text, and_, func, select, true
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship, selectinload

from storage.base import Base
from storage.errors import NotFound


class Paper(Base):
    __tablename__ = "papers"
    __table_args__ = (Index("ix_papers_owner_fingerprint", "owner_id", "fingerprint"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    name: Mapped[str] = mapped_column(Text)
    minutes: Mapped[int | None]
    created_at: Mapped[datetime]
    updated_at: Mapped[datetime]

    # Recognises the same import or request again. Whatever changes the items must clear it.
    fingerprint: Mapped[str | None]
    # Set by an import.
    source_name: Mapped[str | None] = mapped_column(Text)
    source_file: Mapped[str | None]
    formulas_found: Mapped[int] = mapped_column(default=0)
    formulas_converted: Mapped[int] = mapped_column(default=0)

    sections: Mapped[list["PaperSection"]] = relationship(
        cascade="all, delete-orphan", order_by="PaperSection.position"
    )
    items: Mapped[list["PaperItem"]] = relationship(
        cascade="all, delete-orphan", order_by="PaperItem.position"
    )
    warnings: Mapped[list["PaperWarning"]] = relationship(
        cascade="all, delete-orphan", order_by="PaperWarning.ordinal"
    )


class PaperSection(Base):
    """A run of questions under one heading; the title is empty where there is none."""

    __tablename__ = "paper_sections"

    paper_id: Mapped[str] = mapped_column(ForeignKey("papers.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    title: Mapped[str] = mapped_column(Text)


class PaperItem(Base):
    __tablename__ = "paper_items"

    paper_id: Mapped[str] = mapped_column(ForeignKey("papers.id"), primary_key=True)
    # Counts from 1 through the whole paper. `number` is what was printed, and may restart.
    position: Mapped[int] = mapped_column(primary_key=True)
    section_position: Mapped[int]
    number: Mapped[str]
    question_id: Mapped[str] = mapped_column(ForeignKey("questions.id"), index=True)
    score: Mapped[float | None]
    # The version that was printed; None follows the question's edits.
    pinned_version: Mapped[int | None]


class PaperWarning(Base):
    __tablename__ = "paper_warnings"

    paper_id: Mapped[str] = mapped_column(ForeignKey("papers.id"), primary_key=True)
    ordinal: Mapped[int] = mapped_column(primary_key=True)
    # The item it is about; None for the paper as a whole.
    position: Mapped[int | None]
    code: Mapped[str]
    message: Mapped[str] = mapped_column(Text)
    zh: Mapped[str] = mapped_column(Text)


def get_paper(db: Session, paper_id: str, viewer_id: str | None) -> Paper:
    """`viewer_id` None sees every owner's papers."""
    paper = db.get(Paper, paper_id)
    if paper is None or viewer_id not in (None, paper.owner_id):
        raise NotFound(
            f"You have no paper with the id {paper_id!r}. get_paper lists them.",
            zh="找不到这份试卷。",
        )
    return paper


def find_by_fingerprint(db: Session, owner_id: str, fingerprint: str) -> Paper | None:
    return db.scalar(select(Paper).where(Paper.owner_id == owner_id, Paper.fingerprint == fingerprint))


def warnings_about(db: Session, question_ids: Collection[str]) -> list[tuple[str, PaperWarning]]:
    """The warnings that stand beside these questions in any paper, each with its question's id."""
    beside = and_(PaperItem.paper_id == PaperWarning.paper_id, PaperItem.position == PaperWarning.position)
    found = select(PaperItem.question_id, PaperWarning).join(PaperWarning, beside)
    return [
        (key, warning) for key, warning in db.execute(found.where(PaperItem.question_id.in_(question_ids)))
    ]


def list_papers(db: Session, viewer_id: str | None, offset: int, limit: int) -> tuple[int, list[Paper]]:
    """The total and one page, the latest first."""
    visible = true() if viewer_id is None else Paper.owner_id == viewer_id
    total = db.scalar(select(func.count()).select_from(Paper).where(visible)) or 0
    page = (
        select(Paper)
        .where(visible)
        .options(selectinload(Paper.items), selectinload(Paper.warnings))
        .order_by(Paper.updated_at.desc(), Paper.id)
    )
    return total, list(db.scalars(page.offset(min(offset, total)).limit(limit)))
