"""Staff list change requests and decide them."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.schemas import Id, Listing, Page, PageSize, labelled
from services.schedule import holds
from services.schedule.access import teacher_scope
from services.schedule.changes import wording
from services.schedule.changes.schemas import STATUS_LABELS, Change, Lesson, Reviewed, StatusWord
from services.schedule.deadlines import lock_calendar, reading_calendar
from services.schedule.times import slot_time
from storage.errors import Conflict
from storage.schedule import requests
from storage.schedule.tables import SEATED, Booking, ChangeRequest, ClassSession, RequestStatus

Decision = Annotated[
    Literal["approve", "reject", "cancel"],
    labelled({"通过": "approve", "同意": "approve", "批准": "approve", "拒绝": "reject", "取消": "cancel"}),
]
_OUTCOMES: dict[str, RequestStatus] = {"approve": "SUCCESS", "reject": "REJECTED", "cancel": "CANCELLED"}


@operation(access="teacher", write=False, manual=True)
def list_schedule_changes(
    ctx: Context,
    *,
    status: Annotated[
        StatusWord | None, Field(description="Only this status; PENDING_AUDIT is the review queue.")
    ] = None,
    student_name: Annotated[str | None, Field(description="Only requests made under this name.")] = None,
    page: Page = 1,
    page_size: PageSize = 20,
) -> Listing[Change]:
    """List class-change requests, newest first, failed attempts included. A teacher sees those that touch
    their own sessions.

    Each item has the lesson given up (original_schedule) and the one asked for (updated_schedule). Where
    awaits_review is true, pass request_id to review_schedule_change before expires_at.
    """
    with reading_calendar(ctx) as tx:
        total, found = requests.list_page(
            tx.db,
            teacher_id=teacher_scope(tx),
            status=status,
            name_key=fold(student_name or ""),
            page=page,
            page_size=page_size,
        )
        return Listing[Change](total=total, items=[describe(tx, request) for request in found])


@operation(access="teacher", write=True)
def review_schedule_change(
    ctx: Context,
    *,
    request_id: Annotated[Id, Field(description="From list_schedule_changes or submit_schedule_change.")],
    decision: Annotated[
        Decision,
        Field(description="approve moves the seat; reject declines; cancel is for a parent who withdraws."),
    ],
    reason: Annotated[
        str | None, Field(max_length=500, description="Why, in Chinese. The parent can read it.")
    ] = None,
) -> Reviewed:
    """Decide a pending class-change request, on the teacher's word. Approving gives the student the held seat
    and frees the old one; rejecting or cancelling frees the held seat.

    Returns the new status and a message for the parent. Repeating a decision changes nothing. A decided
    request cannot be reopened: submit a new change instead.
    """
    lock_calendar(ctx)
    request = requests.get(ctx.db, request_id, teacher_id=teacher_scope(ctx))
    outcome = _OUTCOMES[decision]
    if request.status != outcome:
        _decide(ctx, request, outcome, (reason or "").strip() or None)
    ctx.audit(f"request {request.id}: {outcome}")
    change = describe(ctx, request)
    return Reviewed(
        request_id=request.id,
        status=request.status,
        message=wording.message(change),
        view_url=change.view_url,
    )


def _decide(ctx: Context, request: ChangeRequest, outcome: RequestStatus, reason: str | None) -> None:
    if request.status != "PENDING_AUDIT":
        raise Conflict(
            f"Request {request.id} is already {request.status}. To move the lesson, submit a new change.",
            zh=f"这条申请的状态是“{STATUS_LABELS[request.status]}”，不能再处理。",
        )
    if outcome != "SUCCESS":
        holds.close(ctx.db, request, outcome, ctx.now(), reason)
    elif not request.awaits_review:
        raise Conflict(
            f"Request {request.id} was imported as history and holds no seat. Submit a new change.",
            zh="这是导入的历史记录，没有预留名额，请重新提交调课。",
        )
    elif obstacle := holds.find_obstacle(ctx.db, request):
        raise Conflict(
            f"Request {request.id} can no longer be approved ({obstacle}). Reject it, then submit anew.",
            zh=f"现在无法通过：{wording.explain(obstacle)}。",
        )
    else:
        holds.approve(request, ctx.now())
        request.reason = reason
    request.reviewer_id = ctx.actor.id
    ctx.db.flush()


def describe(ctx: Context, request: ChangeRequest) -> Change:
    session = request.to_session or request.from_session
    return Change(
        request_id=request.id,
        status=request.status,
        student_name=request.student.name if request.student else request.student_name,
        student_id=request.student_id,
        course_name=session.course.name if session else None,
        target_date=request.target_date,
        original_schedule=_lesson(ctx, request.from_session),
        updated_schedule=_lesson(ctx, request.to_session),
        is_makeup=request.from_booking is not None and request.from_booking.status == "leave",
        since=_since(request.to_booking),
        awaits_review=request.awaits_review,
        reason=request.reason,
        created_at=request.created_at.astimezone(ctx.zone),
        expires_at=_local(ctx, request.expires_at),
        decided_at=_local(ctx, request.decided_at),
        reviewer=request.reviewer.name if request.reviewer else None,
        view_url=ctx.url(f"/changes/{request.id}"),
        parent_url=ctx.url(f"/change-status/{request.token}"),
    )


def _since(seat: Booking | None) -> Literal["moved", "cancelled", "leave"] | None:
    if seat is None or seat.status in SEATED:
        return None
    return (
        "moved" if seat.status == "moved" else "cancelled" if seat.session.status == "cancelled" else "leave"
    )


def _lesson(ctx: Context, session: ClassSession | None) -> Lesson | None:
    if session is None:
        return None
    return Lesson(
        slot_id=session.id,
        time=slot_time(session.starts_at, ctx.zone),
        teacher=session.teacher.name,
        location=session.location,
        content=session.content,
    )


def _local(ctx: Context, moment: datetime | None) -> datetime | None:
    return moment.astimezone(ctx.zone) if moment else None
