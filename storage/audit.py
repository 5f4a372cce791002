"""Who did what and when, and the remembered results that make a retry harmless."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from storage.base import Base


class AuditEntry(Base):
    __tablename__ = "audit_entries"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    actor_id: Mapped[str | None] = mapped_column(ForeignKey("accounts.id"), index=True)
    action: Mapped[str]
    detail: Mapped[str]


class RememberedCall(Base):
    __tablename__ = "remembered_calls"

    actor_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"), primary_key=True)
    action: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    arguments_digest: Mapped[str]
    result: Mapped[dict[str, Any]] = mapped_column(JSON)
    at: Mapped[datetime]


def any_write(db: Session) -> bool:
    """Whether anything was ever stored: every write leaves an entry."""
    return db.scalar(select(AuditEntry.id).limit(1)) is not None


def list_remembered(db: Session, action: str, key: str) -> list[RememberedCall]:
    return list(db.scalars(select(RememberedCall).filter_by(action=action, key=key)))


def find_remembered(db: Session, actor_id: str, action: str, key: str) -> RememberedCall | None:
    return db.get(RememberedCall, {"actor_id": actor_id, "action": action, "key": key})
