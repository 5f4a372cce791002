"""What was read from the faculty site, parsed, and the snapshots that cursors page through."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import JSON, ForeignKey, Select, Text, delete, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from storage.base import Base
from storage.upsert import upsert


class Key(NamedTuple):
    kind: str
    teacher_ref: str = ""
    key: str = ""


class SavedRead(Base):
    """A homepage, one of its sections, or a page of search results."""

    __tablename__ = "faculty_reads"

    kind: Mapped[str] = mapped_column(primary_key=True)
    teacher_ref: Mapped[str] = mapped_column(primary_key=True)  # empty for a search
    key: Mapped[str] = mapped_column(primary_key=True)  # a section's id, or a search's digest
    content: Mapped[dict[str, Any]] = mapped_column(JSON)
    content_hash: Mapped[str]
    search_text: Mapped[str] = mapped_column(Text)
    fetched_at: Mapped[datetime] = mapped_column(index=True)


class Snapshot(Base):
    __tablename__ = "faculty_snapshots"

    id: Mapped[str] = mapped_column(primary_key=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    request: Mapped[str]  # the tool and the arguments that its cursors belong to
    secret: Mapped[str]
    content: Mapped[dict[str, Any]] = mapped_column(JSON)
    expires_at: Mapped[datetime] = mapped_column(index=True)


def _kept(oldest_kept: datetime) -> Select[SavedRead]:
    return select(SavedRead).where(SavedRead.fetched_at >= oldest_kept)


def find_read(db: Session, key: Key, oldest_kept: datetime) -> SavedRead | None:
    return db.scalar(_kept(oldest_kept).filter_by(**key._asdict()))


def list_homepages(db: Session, oldest_kept: datetime) -> Sequence[SavedRead]:
    """The latest read first."""
    return db.scalars(
        _kept(oldest_kept).filter_by(kind="homepage").order_by(SavedRead.fetched_at.desc())
    ).all()


def list_containing(db: Session, terms: Collection[str], oldest_kept: datetime) -> Sequence[SavedRead]:
    found = _kept(oldest_kept).where(
        *(SavedRead.search_text.contains(term, autoescape=True) for term in terms)
    )
    return db.scalars(found.order_by(SavedRead.teacher_ref, SavedRead.kind, SavedRead.key)).all()


def save_read(db: Session, key: Key, values: dict[str, Any]) -> None:
    row = upsert(db, SavedRead).values(**key._asdict(), **values)
    db.execute(row.on_conflict_do_update(index_elements=Key._fields, set_=values))


def forget_sections(db: Session, teacher_ref: str, *, but_for: Collection[str]) -> None:
    sections = delete(SavedRead).filter_by(kind="section", teacher_ref=teacher_ref)
    db.execute(sections.where(SavedRead.key.not_in(but_for)))


def prune(db: Session, oldest_kept: datetime, now: datetime) -> int:
    stale = (
        delete(SavedRead).where(SavedRead.fetched_at < oldest_kept),
        delete(Snapshot).where(Snapshot.expires_at <= now),
    )
    return sum(db.connection().execute(statement).rowcount for statement in stale)
