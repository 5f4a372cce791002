"""What was printed. The questions of a printing, their order and their options' order never change."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, ForeignKey, String, Text, func, select
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from storage.base import Base, Condition, new_id
from storage.given import GivenQuestion
from storage.papers import Paper

Kind = Literal["paper", "mistakes", "pack"]
CODE_LENGTH = 6


class Printing(Base):
    """One sheet as pupils get it. Its editions, formats and layouts all share its code."""

    __tablename__ = "printings"

    id: Mapped[str] = mapped_column(primary_key=True)
    # In the footer of every page.
    code: Mapped[str] = mapped_column(unique=True)
    # Orders all printings by when they were made, or last issued.
    turn: Mapped[int] = mapped_column(index=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    kind: Mapped[Kind] = mapped_column(String)
    paper_id: Mapped[str | None] = mapped_column(ForeignKey("papers.id"), index=True)
    pack_id: Mapped[str | None] = mapped_column(ForeignKey("prep_packs.id"), index=True)
    version: Mapped[str] = mapped_column(default="")
    title: Mapped[str] = mapped_column(Text)
    minutes: Mapped[int | None]
    section_titles: Mapped[list[str]] = mapped_column(JSON)
    created_at: Mapped[datetime]
    # When the pupils' edition was last exported. None if only a key or a review has used it.
    issued_at: Mapped[datetime | None]
    # It stands for what was exported before printings were recorded, so no sheet bears its code.
    inherited: Mapped[bool] = mapped_column(default=False)
    # A pack's printouts by edition, since its lectures and notes have no versions to refer to.
    printouts: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)

    items: Mapped[list["PrintingItem"]] = relationship(
        lazy="selectin", cascade="all, delete-orphan", order_by="PrintingItem.number"
    )

    @property
    def question_ids(self) -> list[str]:
        return [item.question_id for item in self.items]


class PrintingItem(Base):
    __tablename__ = "printing_items"

    printing_id: Mapped[str] = mapped_column(ForeignKey("printings.id"), primary_key=True)
    # As printed, from 1.
    number: Mapped[int] = mapped_column(primary_key=True)
    # Where it stood in the paper, and its number there, which a cloze passage refers to.
    position: Mapped[int]
    source_number: Mapped[str]
    # In `section_titles`, from 0.
    section: Mapped[int]
    question_id: Mapped[str] = mapped_column(ForeignKey("questions.id"), index=True)
    question_version: Mapped[int]
    # The bank's letters in their printed order, such as CADB. Empty if they were not moved.
    option_order: Mapped[str] = mapped_column(default="")
    score: Mapped[float | None]
    # Printed before the stem, such as 【错题】.
    lead: Mapped[str] = mapped_column(default="")


def add(db: Session, printing: Printing) -> Printing:
    """Give it its id, code and turn. The caller holds the lock of printings."""
    while not printing.code or find_by_code(db, printing.code):
        printing.id = new_id("pr")
        printing.code = printing.id[-CODE_LENGTH:].upper()
    printing.turn = next_turn(db)
    db.add(printing)
    db.flush()
    return printing


def next_turn(db: Session) -> int:
    return (db.scalar(select(func.max(Printing.turn))) or 0) + 1


def find_by_code(db: Session, code: str) -> Printing | None:
    return db.scalar(select(Printing).filter_by(code=code))


def list_of_paper(db: Session, paper_id: str) -> Sequence[Printing]:
    """The latest first."""
    return db.scalars(select(Printing).filter_by(paper_id=paper_id).order_by(Printing.turn.desc())).all()


def list_of_pack(db: Session, pack_id: str) -> Sequence[Printing]:
    """The latest first."""
    return db.scalars(select(Printing).filter_by(pack_id=pack_id).order_by(Printing.turn.desc())).all()


def last_mistake_sheets(db: Session, owner_id: str, student_ids: Collection[str]) -> dict[str, Printing]:
    """By student, the mistake sheet that this teacher issued last."""
    last = (
        select(GivenQuestion.target_id, func.max(Printing.turn).label("turn"))
        .join(Printing, Printing.paper_id == GivenQuestion.record_id)
        .join(Paper, Paper.id == Printing.paper_id)
        .where(GivenQuestion.target_id.in_(student_ids), Paper.deleted_at.is_(None))
        .where(Printing.owner_id == owner_id, Printing.kind == "mistakes", Printing.issued_at.is_not(None))
        .group_by(GivenQuestion.target_id)
        .subquery()
    )
    found = db.execute(select(last.c.target_id, Printing).join(Printing, Printing.turn == last.c.turn))
    return dict(found.all())


def is_mistake_sheet() -> Condition:
    return select(Printing.id).where(Printing.paper_id == Paper.id, Printing.kind == "mistakes").exists()


def list_mistake_sheets(db: Session, student_id: str, viewer_id: str | None, limit: int) -> Sequence[Paper]:
    """The latest first."""
    theirs = select(GivenQuestion.record_id).where(GivenQuestion.target_id == student_id)
    found = select(Paper).where(Paper.id.in_(theirs), is_mistake_sheet(), Paper.deleted_at.is_(None))
    owned = found.where(Paper.owner_id == viewer_id) if viewer_id else found
    return db.scalars(owned.order_by(Paper.created_at.desc(), Paper.id).limit(limit)).all()
