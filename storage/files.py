"""Uploads, pictures and exports, each stored once under its SHA-256."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, ForeignKey, case, delete, exists, func, or_, select, union, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from storage.base import Base
from storage.upsert import upsert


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
    # When they last sent it themselves. None for what the service made: exports and pictures.
    uploaded_at: Mapped[datetime | None]


class FileUse(Base):
    """A record that shows a file. Whoever may see the record may read the file."""

    __tablename__ = "file_uses"

    kind: Mapped[str] = mapped_column(primary_key=True)
    record_id: Mapped[str] = mapped_column(primary_key=True)
    sha256: Mapped[str] = mapped_column(ForeignKey("blobs.sha256"), primary_key=True, index=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    shared: Mapped[bool]


@dataclass(frozen=True)
class StoredFile:
    name: str
    media_type: str
    data: bytes


@dataclass(frozen=True)
class Use:
    """The files that one record uses."""

    record_id: str
    sha256s: set[str]
    owner_id: str
    shared: bool = False


def add_all(db: Session, files: Mapping[str, StoredFile], owner_id: str, at: datetime) -> None:
    """Store files, given by SHA-256, as the owner's. Bytes that are known to be a picture stay one."""
    in_order = sorted(files.items())  # so that two writers lock rows in the same order
    blob = upsert(db, Blob)
    sent = blob.excluded.media_type
    # Updating also locks the row, so that a clean-up cannot remove it under us.
    better = {"media_type": case((sent.startswith("image/"), sent), else_=Blob.media_type)}
    db.execute(
        blob.on_conflict_do_update(index_elements=["sha256"], set_=better),
        [
            {"sha256": sha256, "media_type": file.media_type, "size": len(file.data), "data": file.data}
            for sha256, file in in_order
        ],
    )
    owner = upsert(db, FileOwner)
    renewed = {"name": owner.excluded.name, "stored_at": owner.excluded.stored_at}
    db.execute(
        owner.on_conflict_do_update(index_elements=["sha256", "owner_id"], set_=renewed),
        [{"sha256": sha256, "owner_id": owner_id, "name": f.name, "stored_at": at} for sha256, f in in_order],
    )


def readable(db: Session, sha256s: Collection[str], reader_id: str | None) -> set[str]:
    """Those of the files that an account may read; with no account, those that exist."""
    if reader_id is None:
        return set(db.scalars(select(Blob.sha256).where(Blob.sha256.in_(sha256s))))
    owned = select(FileOwner.sha256).where(FileOwner.sha256.in_(sha256s), FileOwner.owner_id == reader_id)
    used = select(FileUse.sha256).where(
        FileUse.sha256.in_(sha256s), or_(FileUse.owner_id == reader_id, FileUse.shared)
    )
    return set(db.scalars(union(owned, used)))


def contents(db: Session, sha256s: Collection[str]) -> dict[str, bytes]:
    rows = db.execute(select(Blob.sha256, Blob.data).where(Blob.sha256.in_(sha256s)))
    return {row.sha256: row.data for row in rows}


def find_name(db: Session, sha256: str, reader_id: str) -> str | None:
    """The reader's own name for a file, else the latest that anyone gave it."""
    order = ((FileOwner.owner_id == reader_id).desc(), FileOwner.stored_at.desc())
    return db.scalar(select(FileOwner.name).where(FileOwner.sha256 == sha256).order_by(*order).limit(1))


def list_uses(db: Session, kind: str, record_ids: Collection[str]) -> set[tuple[str, str]]:
    """Each record's id, once with each file that it uses."""
    uses = select(FileUse.record_id, FileUse.sha256).where(
        FileUse.kind == kind, FileUse.record_id.in_(record_ids)
    )
    return {(record_id, sha256) for record_id, sha256 in db.execute(uses)}


def size_of(db: Session, sha256: str) -> int:
    return db.get_one(Blob, sha256).size


def list_owners(db: Session, sha256: str) -> list[FileOwner]:
    return list(db.scalars(select(FileOwner).filter_by(sha256=sha256)))


def list_unused(db: Session, owner_id: str, offset: int, limit: int) -> tuple[int, Sequence[FileOwner]]:
    """The total and one page of the owner's files that none of their records uses, the latest first."""
    used = exists().where(FileUse.sha256 == FileOwner.sha256, FileUse.owner_id == owner_id)
    unused = select(FileOwner).where(FileOwner.owner_id == owner_id, ~used)
    total = db.scalar(select(func.count()).select_from(unused.subquery())) or 0
    in_order = unused.order_by(FileOwner.stored_at.desc(), FileOwner.sha256)
    return total, db.scalars(in_order.offset(offset).limit(limit)).all()


def mark_uploaded(db: Session, sha256: str, owner_id: str, at: datetime) -> None:
    """It becomes the owner's newest, even where a coarse clock gives two uploads one time."""
    latest = db.scalar(select(func.max(FileOwner.uploaded_at)).where(FileOwner.owner_id == owner_id))
    after = max(at, latest + timedelta(microseconds=1)) if latest else at
    db.execute(update(FileOwner).filter_by(sha256=sha256, owner_id=owner_id).values(uploaded_at=after))


def list_uploaded(db: Session, owner_id: str, offset: int, limit: int) -> tuple[int, Sequence[Any]]:
    """The total and one page of the owner's uploads, the latest first: SHA-256, name, size and time."""
    sent = (
        select(FileOwner.sha256, FileOwner.name, Blob.size, FileOwner.uploaded_at)
        .join(Blob)
        .where(FileOwner.owner_id == owner_id, FileOwner.uploaded_at.is_not(None))
    )
    total = db.scalar(select(func.count()).select_from(sent.subquery())) or 0
    in_order = sent.order_by(FileOwner.uploaded_at.desc(), FileOwner.sha256)
    return total, db.execute(in_order.offset(offset).limit(limit)).all()


def is_used(db: Session, sha256: str, owner_id: str | None) -> bool:
    """By a record of this owner's; with None, of anyone's."""
    uses = select(FileUse).filter_by(sha256=sha256)
    return bool(db.scalar(select((uses.filter_by(owner_id=owner_id) if owner_id else uses).exists())))


def add_uses(db: Session, kind: str, uses: Iterable[Use]) -> None:
    rows = [
        {
            "kind": kind,
            "record_id": use.record_id,
            "owner_id": use.owner_id,
            "shared": use.shared,
            "sha256": sha256,
        }
        for use in uses
        for sha256 in use.sha256s
    ]
    if rows:
        db.execute(upsert(db, FileUse).on_conflict_do_nothing(), rows)


def remove_uses(db: Session, kind: str, *record_ids: str) -> None:
    db.execute(delete(FileUse).where(FileUse.kind == kind, FileUse.record_id.in_(record_ids)))


def remove_unused(db: Session, stored_before: datetime) -> int:
    """Remove the files that no record uses and that nobody has stored since. Returns how many."""
    _remove_owners(db, FileOwner.stored_at < stored_before)
    return _remove_blobs(db)


def remove_if_unused(db: Session, sha256: str, owner_id: str) -> bool:
    """Take a file from its owner unless a record uses it. The bytes go with their last owner."""
    removed = _remove_owners(db, FileOwner.sha256 == sha256, FileOwner.owner_id == owner_id)
    _remove_blobs(db, Blob.sha256 == sha256)
    return bool(removed)


def remove_copies(db: Session, sha256: str, owner_ids: Collection[str]) -> None:
    """The bytes stay while someone else has them or a record uses them."""
    db.execute(delete(FileOwner).where(FileOwner.sha256 == sha256, FileOwner.owner_id.in_(owner_ids)))
    _remove_blobs(db, Blob.sha256 == sha256)


def _remove_owners(db: Session, *which: ColumnElement[bool]) -> int:
    used = exists(select(FileUse.sha256).where(FileUse.sha256 == FileOwner.sha256))
    return db.connection().execute(delete(FileOwner).where(*which, ~used)).rowcount


def _remove_blobs(db: Session, *which: ColumnElement[bool]) -> int:
    unwanted = (~exists(select(by.sha256).where(by.sha256 == Blob.sha256)) for by in (FileOwner, FileUse))
    return db.connection().execute(delete(Blob).where(*which, *unwanted)).rowcount
