"""Papers: their sections, their questions in order, and what was doubtful when one was imported."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ColumnElement, ForeignKey, Index, Text, and_, func, or_, select, true
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship, selectinload

from storage.bank import Question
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
    # A deleted paper is found by its id alone.
    deleted_at: Mapped[datetime | None]

    # Recognises the same import or request again. Whatever changes the items must clear it.
    fingerprint: Mapped[str | None]
    # Set by an import.
    source_name: Mapped[str | None] = mapped_column(Text)
    source_file: Mapped[str | None]
    formulas_found: Mapped[int] = mapped_column(default=0)
    formulas_converted: Mapped[int] = mapped_column(default=0)
    # The marks of the warnings that a person has checked. The id of a question, or of the paper, stands for
    # whichever of its warnings were checked before marks were kept.
    checked: Mapped[list[str]] = mapped_column(JSON, default=list, server_default="[]")

    sections: Mapped[list["PaperSection"]] = relationship(
        cascade="all, delete-orphan", order_by="PaperSection.position"
    )
    items: Mapped[list["PaperItem"]] = relationship(
        cascade="all, delete-orphan", order_by="PaperItem.position"
    )
    warnings: Mapped[list["PaperWarning"]] = relationship(
        cascade="all, delete-orphan", order_by="PaperWarning.ordinal"
    )
    source: Mapped["PaperSource | None"] = relationship(cascade="all, delete-orphan")


class PaperSource(Base):
    """The lines of the file that a paper was imported from, and what became of them."""

    __tablename__ = "paper_sources"

    paper_id: Mapped[str] = mapped_column(ForeignKey("papers.id"), primary_key=True)
    # Recognises the file after it has been saved again.
    text_digest: Mapped[str] = mapped_column(index=True)
    # Counts the changes to `content`, so that a fix made on an earlier reading can be refused.
    revision: Mapped[int]
    content: Mapped[dict[str, Any]] = mapped_column(JSON, deferred=True)


class PaperSection(Base):
    """A run of questions under one heading; the title is empty where there is none."""

    __tablename__ = "paper_sections"

    paper_id: Mapped[str] = mapped_column(ForeignKey("papers.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    title: Mapped[str] = mapped_column(Text)


class PaperItem(Base):
    __tablename__ = "paper_items"

    paper_id: Mapped[str] = mapped_column(ForeignKey("papers.id"), primary_key=True)
    # Counts from 1 through the whole paper. `number` is what its source printed, and may restart.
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
    # The source line it is about, if any one.
    line: Mapped[int | None]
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


def _kept_by(owner_id: str) -> ColumnElement[bool]:
    return and_(Paper.owner_id == owner_id, Paper.deleted_at.is_(None))


def find_by_fingerprint(db: Session, owner_id: str, fingerprint: str) -> Paper | None:
    return db.scalar(select(Paper).where(_kept_by(owner_id), Paper.fingerprint == fingerprint))


def find_by_source(db: Session, owner_id: str, file: str, text_digest: str) -> Paper | None:
    """The paper made from this file or this text. Of several, one that has lines, else the latest."""
    same = or_(Paper.source_file == file, PaperSource.text_digest == text_digest)
    found = select(Paper).outerjoin(PaperSource).where(_kept_by(owner_id), same)
    return db.scalar(
        found.order_by(PaperSource.paper_id.is_(None), Paper.created_at.desc(), Paper.id).limit(1)
    )


def list_unlined(
    db: Session, owner_id: str, source_name: str, fingerprints: Collection[str], *, limit: int
) -> list[Paper]:
    """Imported papers without lines that have this file name or some of these questions, the most first."""
    equal = select(Question.id).where(Question.owner_id == owner_id, Question.fingerprint.in_(fingerprints))
    holding = (PaperItem.paper_id == Paper.id, PaperItem.question_id.in_(equal))
    shared = select(func.count()).select_from(PaperItem).where(*holding).scalar_subquery()
    unlined = (_kept_by(owner_id), Paper.source_file.is_not(None), ~Paper.source.has())
    found = select(Paper).where(*unlined, or_(Paper.source_name == source_name, shared > 0))
    return list(db.scalars(found.order_by(shared.desc(), Paper.created_at.desc(), Paper.id).limit(limit)))


def warnings_about(db: Session, question_ids: Collection[str]) -> list[tuple[str, PaperWarning]]:
    """The warnings that stand beside these questions in any paper, each with its question's id."""
    beside = and_(PaperItem.paper_id == PaperWarning.paper_id, PaperItem.position == PaperWarning.position)
    found = select(PaperItem.question_id, PaperWarning).join(PaperWarning, beside)
    return [
        (key, warning) for key, warning in db.execute(found.where(PaperItem.question_id.in_(question_ids)))
    ]


def warned_questions(db: Session, question_ids: Collection[str], viewer_id: str | None) -> set[str]:
    """Those that have an unchecked warning in one of the viewer's papers."""
    beside = and_(PaperItem.paper_id == PaperWarning.paper_id, PaperItem.position == PaperWarning.position)
    found = (
        select(PaperItem.question_id).join(PaperWarning, beside).join(Paper, Paper.id == PaperItem.paper_id)
    )
    seen = Paper.deleted_at.is_(None) if viewer_id is None else _kept_by(viewer_id)
    return set(db.scalars(found.where(PaperItem.question_id.in_(question_ids), seen)))


def list_papers(
    db: Session,
    viewer_id: str | None,
    offset: int,
    limit: int,
    *,
    deleted: bool,
    but_for: ColumnElement[bool],
) -> tuple[int, list[Paper]]:
    """The total and one page, the latest first. Deleted ones are all listed, so that each can be restored."""
    owned = true() if viewer_id is None else Paper.owner_id == viewer_id
    visible = and_(owned, Paper.deleted_at.is_not(None) if deleted else Paper.deleted_at.is_(None) & ~but_for)
    total = db.scalar(select(func.count()).select_from(Paper).where(visible)) or 0
    page = (
        select(Paper)
        .where(visible)
        .options(selectinload(Paper.items), selectinload(Paper.sections), selectinload(Paper.warnings))
        .order_by(Paper.updated_at.desc(), Paper.id)
    )
    return total, list(db.scalars(page.offset(min(offset, total)).limit(limit)))
