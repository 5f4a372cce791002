"""Uploads, pictures and exports, each stored once under its SHA-256."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ForeignKey, or_, select, union
from sqlalchemy.orm import Mapped, Session, mapped_column

from storage.base import Base


class Blob(Base):
    __tablename__ = "blobs"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    media_type: Mapped[str]
    size: Mapped[int]
    data: Mapped[bytes] = mapped_column(deferred=True)


class FileOwner(Base):
    """Someone who stored these bytes, and what they called them."""

    __tablename__ = "file_owners"

    sha256: Mapped[str] = mapped_column(ForeignKey("blobs.sha256"), primary_key=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"), primary_key=True)
    name: Mapped[str]
    stored_at: Mapped[datetime]


class FileUse(Base):
    """A record that shows a file. Whoever may see the record may read the file."""

    __tablename__ = "file_uses"

    kind: Mapped[str] = mapped_column(primary_key=True)
    record_id: Mapped[str] = mapped_column(primary_key=True)
    sha256: Mapped[str] = mapped_column(ForeignKey("blobs.sha256"), primary_key=True, index=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    shared: Mapped[bool]


def readable(db: Session, sha256s: Collection[str], reader_id: str | None) -> set[str]:
    """Those of the files that an account may read; with no account, those that exist."""
    if reader_id is None:
        return set(db.scalars(select(Blob.sha256).where(Blob.sha256.in_(sha256s))))
    owned = select(FileOwner.sha256).where(FileOwner.sha256.in_(sha256s), FileOwner.owner_id == reader_id)
    used = select(FileUse.sha256).where(
        FileUse.sha256.in_(sha256s), or_(FileUse.owner_id == reader_id, FileUse.shared)
    )
    return set(db.scalars(union(owned, used)))


def find_name(db: Session, sha256: str, reader_id: str) -> str | None:
    """The reader's own name for a file, else the latest that anyone gave it."""
    order = ((FileOwner.owner_id == reader_id).desc(), FileOwner.stored_at.desc())
    return db.scalar(select(FileOwner.name).where(FileOwner.sha256 == sha256).order_by(*order).limit(1))
