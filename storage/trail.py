"""Searching the audit trail, and finding the records that its rows name."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Row, Select, and_, func, or_, select, union
from sqlalchemy.orm import Session, joinedload

from storage.accounts import Account
from storage.audit import AuditEntry
from storage.bank import KnowledgeNode, Question
from storage.papers import Paper
from storage.prep import Review
from storage.schedule.tables import Booking, ChangeRequest, ClassSession, CoursePlan, TeachTarget

Entry = Row[datetime, str, str, str]

_TITLES = (TeachTarget.name, Paper.name, CoursePlan.name, KnowledgeNode.name, Review.title, Question.stem)


def list_entries(
    db: Session, *, word: str, name_key: str, actions: Collection[str], offset: int, limit: int
) -> tuple[int, Sequence[Entry]]:
    """Newest first, with their count. A `word` keeps the rows that hold it, have one of the `actions`, or
    are by or about someone of that name."""
    query = select(AuditEntry.at, Account.name.label("actor"), AuditEntry.action, AuditEntry.detail)
    query = query.select_from(AuditEntry).outerjoin(Account)
    if word:
        held = (column.contains(word, autoescape=True) for column in (AuditEntry.action, AuditEntry.detail))
        by = Account.name_key.contains(name_key, autoescape=True)
        query = query.where(or_(by, AuditEntry.action.in_(actions), *held, _is_about(name_key)))
    total = db.scalar(select(func.count()).select_from(query.subquery())) or 0
    return total, db.execute(query.order_by(AuditEntry.id.desc()).offset(offset).limit(limit)).all()


def _is_about(name_key: str) -> ColumnElement[bool]:
    """It names a student or class, a request of theirs, or one of their sessions."""
    targets = select(TeachTarget.id).where(TeachTarget.name_key.contains(name_key, autoescape=True))
    requests = select(ChangeRequest.id).where(ChangeRequest.name_key.contains(name_key, autoescape=True))
    held = select(ClassSession.id).where(ClassSession.target_id.in_(targets))
    booked = select(Booking.session_id).where(Booking.student_id.in_(targets))
    is_classmates_leave = AuditEntry.detail.like("leave % for %")
    return or_(_names_any(targets, requests, held), and_(~is_classmates_leave, _names_any(booked)))


def _names_any(*ids: Select[str]) -> ColumnElement[bool]:
    wanted = union(*ids).cte().prefix_with("MATERIALIZED")
    return select(wanted).where(AuditEntry.detail.contains(wanted.c[0])).exists()


def find_titles(db: Session, ids: Collection[str]) -> dict[str, str]:
    """What the records with these ids are called; for a question, its stem."""
    queries = (select(title.class_.id, title).where(title.class_.id.in_(ids)) for title in _TITLES)
    return {record_id: title for query in queries for record_id, title in db.execute(query)}


def find_sessions(db: Session, ids: Collection[str]) -> Sequence[ClassSession]:
    return db.scalars(
        select(ClassSession).where(ClassSession.id.in_(ids)).options(joinedload(ClassSession.target))
    ).all()


def find_requests(db: Session, ids: Collection[str]) -> Sequence[ChangeRequest]:
    return db.scalars(select(ChangeRequest).where(ChangeRequest.id.in_(ids))).all()
