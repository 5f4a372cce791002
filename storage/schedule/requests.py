"""Queries on change requests."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, bindparam, func, or_, select, true, update
from sqlalchemy.orm import Session, selectinload

from storage.errors import NotFound
from storage.schedule.calendar import taught_by
from storage.schedule.tables import ChangeRequest, ClassSession, RequestStatus

_EXPIRED = ChangeRequest.expires_at <= bindparam("now")
_DUE = {False: _EXPIRED, True: or_(_EXPIRED, ChangeRequest.approve_at <= bindparam("now"))}
_ANY_DUE = {auto: select(ChangeRequest.number).where(due).limit(1) for auto, due in _DUE.items()}


def any_due(db: Session, now: datetime, *, auto_approve: bool) -> bool:
    return db.connection().scalar(_ANY_DUE[auto_approve], {"now": now}) is not None


def list_due(db: Session, now: datetime, *, auto_approve: bool) -> list[ChangeRequest]:
    due = db.scalars(select(ChangeRequest).where(_DUE[auto_approve]), {"now": now})
    # Sorted here, because ORDER BY would tempt SQLite into walking the whole table.
    return sorted(due, key=lambda request: request.number)


def get(db: Session, request_id: str, *, teacher_id: str | None) -> ChangeRequest:
    request = db.scalar(select(ChangeRequest).where(ChangeRequest.id == request_id, _seen_by(teacher_id)))
    if request is None:
        raise NotFound(
            f"No change request has the id {request_id!r}. Take a request_id from list_schedule_changes.",
            zh="没有找到这条调课申请。",
        )
    return request


def get_by_token(db: Session, token: str) -> ChangeRequest:
    request = db.scalar(select(ChangeRequest).where(ChangeRequest.token == token))
    if request is None:
        raise NotFound("No change request has this link.", zh="没有找到这条调课申请，请检查链接是否完整。")
    return request


def list_standing(db: Session, *student_ids: str) -> list[ChangeRequest]:
    """These students' pending and successful requests that got a seat, newest first."""
    requests = db.scalars(select(ChangeRequest).where(ChangeRequest.student_id.in_(student_ids)))
    return sorted((r for r in requests if r.to_booking_id), key=lambda request: -request.number)


def list_pending(db: Session, session_id: str) -> list[ChangeRequest]:
    """The requests awaiting review that lead into or out of a session."""
    touching = or_(ChangeRequest.to_session_id == session_id, ChangeRequest.from_session_id == session_id)
    return [r for r in db.scalars(select(ChangeRequest).where(touching)) if r.awaits_review]


def forget_origins(db: Session, session_id: str) -> None:
    leaving = update(ChangeRequest).where(ChangeRequest.from_session_id == session_id)
    db.execute(leaving.values(from_session_id=None, from_booking_id=None))


def forget_destinations(db: Session, session_id: str) -> None:
    db.execute(
        update(ChangeRequest).where(ChangeRequest.to_session_id == session_id).values(to_session_id=None)
    )


def count_frontdesk_failures(db: Session, name_key: str, reason: str, since: datetime) -> int:
    return db.execute(
        select(func.count()).where(
            ChangeRequest.name_key == name_key,
            ChangeRequest.created_at > since,
            ChangeRequest.reason == reason,
            ChangeRequest.by_frontdesk,
        )
    ).scalar_one()


def list_page(
    db: Session,
    *,
    teacher_id: str | None,
    status: RequestStatus | None = None,
    name_key: str | None = None,
    awaiting: bool | None = None,
    page: int = 1,
    page_size: int,
) -> tuple[int, Sequence[ChangeRequest]]:
    """The total and one page: newest first, but those awaiting review in the order they will expire."""
    filters = [_seen_by(teacher_id)]
    if status:
        filters.append(ChangeRequest.status == status)
    if name_key:
        filters.append(ChangeRequest.name_key == name_key)
    if awaiting is not None:
        filters.append(
            ChangeRequest.expires_at.is_not(None) if awaiting else ChangeRequest.expires_at.is_(None)
        )
    total = db.execute(select(func.count()).select_from(ChangeRequest).where(*filters)).scalar_one()
    order = (
        (ChangeRequest.expires_at.asc(), ChangeRequest.number.asc())
        if awaiting
        else (ChangeRequest.created_at.desc(), ChangeRequest.number.desc())
    )
    rows = db.scalars(
        select(ChangeRequest)
        .where(*filters)
        .options(selectinload(ChangeRequest.from_session), selectinload(ChangeRequest.to_session))
        .order_by(*order)
        .offset((page - 1) * page_size)
        .limit(page_size)
    ).all()
    return total, rows


def _seen_by(teacher_id: str | None) -> ColumnElement[bool]:
    """A teacher sees the requests they made, and those into or out of their sessions."""
    if teacher_id is None:
        return true()
    own = select(ClassSession.id).where(taught_by(teacher_id))
    return or_(
        ChangeRequest.requester_id == teacher_id,
        ChangeRequest.from_session_id.in_(own),
        ChangeRequest.to_session_id.in_(own),
    )
