"""What was read from the faculty site, parsed, and the snapshots that cursors page through."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Text, delete
from sqlalchemy.orm import Mapped, Session, mapped_column

from storage.base import Base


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


def prune(db: Session, oldest_kept: datetime, now: datetime) -> int:
    stale = (
        delete(SavedRead).where(SavedRead.fetched_at < oldest_kept),
        delete(Snapshot).where(Snapshot.expires_at <= now),
    )
    return sum(db.connection().execute(statement).rowcount for statement in stale)
