"""Imported journal lists, saved searches, and the Scholar search under way on a profile."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, func, or_, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from storage.accounts import Account
from storage.base import Base
from storage.upsert import upsert


class JournalList(Base):
    """An account's list. An admin's also serves the teachers who have none of that name."""

    __tablename__ = "journal_lists"

    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"), primary_key=True)
    list_name: Mapped[str] = mapped_column(primary_key=True, server_default="AJG")
    # The lowest first. Null in a list stored before lists had names, whose grades are the AJG's.
    grades: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    name: Mapped[str]  # of its file
    digest: Mapped[str]
    imported_at: Mapped[datetime]
    journals: Mapped[list[dict[str, Any]]] = mapped_column(JSON, deferred=True)


class LiteratureSearch(Base):
    __tablename__ = "literature_searches"

    id: Mapped[str] = mapped_column(primary_key=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"), index=True)
    query: Mapped[str]
    source: Mapped[str]
    qualified_count: Mapped[int]
    searched_at: Mapped[datetime]
    result: Mapped[dict[str, Any]] = mapped_column(JSON, deferred=True)


class ScholarRun(Base):
    """The latest search on a browser profile."""

    __tablename__ = "scholar_runs"

    profile: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[str]
    query: Mapped[str]
    progress: Mapped[str]
    touched_at: Mapped[datetime]
    outcome: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))


def usable_lists(db: Session, account_id: str) -> Sequence[JournalList]:
    """The account's own, then the admins', each the latest first."""
    usable = select(JournalList).join(Account).where(or_(Account.id == account_id, Account.role == "admin"))
    return db.scalars(
        usable.order_by((Account.id == account_id).desc(), JournalList.imported_at.desc())
    ).all()


def save_search(db: Session, *, searched_at: datetime, **values: Any) -> None:
    """One that is stored already only gets the new time."""
    row = upsert(db, LiteratureSearch).values(searched_at=searched_at, **values)
    db.execute(row.on_conflict_do_update(index_elements=["id"], set_={"searched_at": searched_at}))


def list_searches(
    db: Session, owner_id: str, *, page: int, page_size: int
) -> tuple[int, Sequence[LiteratureSearch]]:
    """The total and one page, the latest first."""
    own = LiteratureSearch.owner_id == owner_id
    latest = (
        select(LiteratureSearch).where(own).order_by(LiteratureSearch.searched_at.desc(), LiteratureSearch.id)
    )
    rows = db.scalars(latest.offset((page - 1) * page_size).limit(page_size)).all()
    return db.execute(select(func.count()).where(own)).scalar_one(), rows
