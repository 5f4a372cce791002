"""Lecture fragments: one for each owner, book and knowledge node."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ForeignKey, Text, UniqueConstraint, or_, select
from sqlalchemy.orm import Mapped, Session, defer, mapped_column, relationship

from storage.accounts import Account
from storage.bank.knowledge import subtree
from storage.base import Base


class LectureFragment(Base):
    __tablename__ = "lecture_fragments"
    __table_args__ = (UniqueConstraint("owner_id", "book_key", "knowledge_id"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    book: Mapped[str]
    book_key: Mapped[str]
    knowledge_id: Mapped[str] = mapped_column(ForeignKey("knowledge_nodes.id"), index=True)
    # Empty when the node's name serves.
    title: Mapped[str] = mapped_column(Text, default="")
    content: Mapped[str] = mapped_column(Text)
    shared: Mapped[bool] = mapped_column(default=False)
    updated_at: Mapped[datetime]
    removed_at: Mapped[datetime | None]

    owner: Mapped[Account] = relationship()


def find(db: Session, owner_id: str, book_key: str, knowledge_id: str) -> LectureFragment | None:
    place = {"owner_id": owner_id, "book_key": book_key, "knowledge_id": knowledge_id}
    return db.scalar(select(LectureFragment).filter_by(**place))


def list_under(db: Session, knowledge_id: str, reader_id: str) -> Sequence[LectureFragment]:
    """The reader's own fragments of a subtree and the shared ones, removed or not, the latest first."""
    found = select(LectureFragment).where(
        LectureFragment.knowledge_id.in_(select(subtree(knowledge_id).c.id)),
        or_(LectureFragment.owner_id == reader_id, LectureFragment.shared),
    )
    return db.scalars(found.order_by(LectureFragment.updated_at.desc(), LectureFragment.id)).all()


def list_visible(db: Session, viewer_id: str | None) -> Sequence[LectureFragment]:
    """By book. `viewer_id` None sees every owner's; others see a removed fragment only if it is theirs."""
    found = select(LectureFragment).options(defer(LectureFragment.content))
    if viewer_id:
        offered = LectureFragment.shared & LectureFragment.removed_at.is_(None)
        found = found.where(or_(LectureFragment.owner_id == viewer_id, offered))
    return db.scalars(found.order_by(LectureFragment.book_key, LectureFragment.owner_id)).all()
