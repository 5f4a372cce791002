"""Threads of variant questions, their items, and the verdicts on the keys of papers."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, ForeignKey, String, Text, delete, func, select
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from storage.base import Base
from storage.errors import NotFound


class VariantThread(Base):
    """A mother question, as it read when the thread began."""

    __tablename__ = "variant_threads"

    id: Mapped[str] = mapped_column(primary_key=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"), index=True)
    mother_id: Mapped[str | None] = mapped_column(ForeignKey("questions.id"))
    fingerprint: Mapped[str] = mapped_column(index=True)
    stem: Mapped[str] = mapped_column(Text)
    options: Mapped[list[dict[str, str]]] = mapped_column(JSON)
    answer: Mapped[str] = mapped_column(Text)
    type: Mapped[str]
    difficulty: Mapped[int]
    knowledge_id: Mapped[str | None] = mapped_column(ForeignKey("knowledge_nodes.id", ondelete="SET NULL"))
    count: Mapped[int]
    can_swap_numbers: Mapped[bool]
    image: Mapped[str | None]
    rendered_stem: Mapped[bool]
    template: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    updated_at: Mapped[datetime]
    items: Mapped[list["VariantItem"]] = relationship(
        cascade="all, delete-orphan", order_by="VariantItem.position"
    )


class VariantItem(Base):
    __tablename__ = "variant_items"

    thread_id: Mapped[str] = mapped_column(ForeignKey("variant_threads.id"), primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int]
    method: Mapped[str]
    type: Mapped[str]
    difficulty: Mapped[int]
    stem: Mapped[str] = mapped_column(Text)
    options: Mapped[list[dict[str, str]]] = mapped_column(JSON)
    answer: Mapped[str] = mapped_column(Text)
    analysis: Mapped[str] = mapped_column(Text)
    check: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    from_template: Mapped[bool]
    figure: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    image: Mapped[str | None]
    # The verdict holds only for the content that has this hash.
    verified_hash: Mapped[str]
    verdict: Mapped[str]
    reason: Mapped[str] = mapped_column(Text)
    reason_zh: Mapped[str] = mapped_column(Text)
    computed: Mapped[str | None] = mapped_column(Text)
    basis: Mapped[str | None]
    rejected: Mapped[bool]
    question_id: Mapped[str | None] = mapped_column(ForeignKey("questions.id"))


class KeyFinding(Base):
    """The verdict on the key of a paper's question. It holds only for the content that has this hash."""

    __tablename__ = "key_findings"

    paper_id: Mapped[str] = mapped_column(ForeignKey("papers.id", ondelete="CASCADE"), primary_key=True)
    content_hash: Mapped[str] = mapped_column(primary_key=True)
    verdict: Mapped[Literal["pass", "fail", "degrade"]] = mapped_column(String)
    reason: Mapped[str] = mapped_column(Text)
    reason_zh: Mapped[str] = mapped_column(Text)
    computed: Mapped[str | None] = mapped_column(Text)
    basis: Mapped[Literal["stem", "check"] | None] = mapped_column(String)


def list_key_findings(db: Session, paper_id: str) -> list[KeyFinding]:
    return list(db.scalars(select(KeyFinding).where(KeyFinding.paper_id == paper_id)))


def replace_key_findings(db: Session, paper_id: str, findings: list[KeyFinding]) -> None:
    db.execute(delete(KeyFinding).where(KeyFinding.paper_id == paper_id))
    db.add_all(findings)
    db.flush()


def get_thread(db: Session, thread_id: str, viewer_id: str | None) -> VariantThread:
    """`viewer_id` is None for an admin."""
    thread = db.get(VariantThread, thread_id)
    if thread is None or viewer_id not in (None, thread.owner_id):
        raise NotFound(
            f"You have no thread {thread_id!r}. Start one with make_variants.", zh="找不到这组变式题。"
        )
    return thread


def get_item(thread: VariantThread, item_id: str) -> VariantItem:
    for item in thread.items:
        if item.id == item_id:
            return item
    known = ", ".join(item.id for item in thread.items) or "none yet; call generate_variants"
    raise NotFound(
        f"The thread has no item {item_id!r}. Its items are: {known}.", zh="这道变式题已被替换，请刷新页面。"
    )


def list_threads(
    db: Session, viewer_id: str | None, offset: int, limit: int
) -> tuple[int, list[VariantThread]]:
    visible = [VariantThread.owner_id == viewer_id] if viewer_id else []
    total = db.scalar(select(func.count()).select_from(VariantThread).where(*visible)) or 0
    newest = select(VariantThread).where(*visible).order_by(VariantThread.updated_at.desc(), VariantThread.id)
    return total, list(db.scalars(newest.offset(offset).limit(limit)))


def find_template(db: Session, owner_id: str, fingerprint: str) -> dict[str, Any] | None:
    """The template that this teacher last used on this mother."""
    latest = db.scalar(
        select(VariantThread)
        .where(VariantThread.owner_id == owner_id, VariantThread.fingerprint == fingerprint)
        .where(VariantThread.template.is_not(None))
        .order_by(VariantThread.updated_at.desc(), VariantThread.id)
        .limit(1)
    )
    return latest.template if latest else None
