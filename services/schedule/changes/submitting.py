"""A parent asks to move a lesson."""

from typing import Annotated

from pydantic import Field, StringConstraints

from services.core.context import Context
from services.core.dates import Day
from services.core.operation import operation
from services.schedule import holds, seats
from services.schedule.changes import availability, matching, wording
from services.schedule.changes.matching import Move, Refusal, Student, Wish
from services.schedule.changes.review import describe
from services.schedule.changes.schemas import Audit, Lesson, OpenSlot, Schedule, Submitted
from services.schedule.deadlines import lock_calendar
from services.schedule.phones import PhoneLast4
from services.schedule.times import day_span
from storage.schedule import slots
from storage.schedule.tables import SEATED, ChangeRequest


@operation(access="frontdesk", write=True)
def submit_schedule_change(
    ctx: Context,
    *,
    student_name: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=100),
        Field(description="The student's full name.", examples=["张三"]),
    ],
    target_date: Annotated[Day, Field(description="The day to move the lesson to.")],
    phone_last4: Annotated[
        PhoneLast4,
        Field(
            description="Last four digits of the family's phone. Always ask a parent; staff may omit it.",
            examples=["0123"],
        ),
    ] = None,
    original_date: Annotated[
        Day | None,
        Field(
            description="The day of the lesson to give up. Without it: an unused leave, else the upcoming "
            "lesson with the same content as the new one, else the next lesson."
        ),
    ] = None,
    course_name: Annotated[
        str | None, Field(max_length=200, description="The course, when the student takes several.")
    ] = None,
    slot_id: Annotated[
        str | None,
        Field(
            max_length=200, description="A slot_id from query_available_slots, to pick one session that day."
        ),
    ] = None,
) -> Submitted:
    """Move one of a student's lessons to another day, or book a make-up for a leave. Call it once the parent
    has chosen a day with query_available_slots.

    result is PENDING_AUDIT (the new seat is held and the old one kept until a teacher approves), SUCCESS, or
    FAILED with a `reason`; SLOT_NOT_FOUND_OR_FULL comes with `alternatives`. Tell the parent `message`, and
    give them view_url to follow the request. Repeating a call is safe and reports how the request stands
    now. Asking for another day for the same lesson replaces a pending request.
    """
    lock_calendar(ctx)
    wish = Wish(target_date, original_date, course_name or None, slot_id or None)
    request = holds.new_request(student_name, phone_last4, ctx.now())
    request.target_date = target_date
    request.requester_id, request.by_frontdesk = ctx.actor.id, ctx.actor.role == "frontdesk"
    student = None
    try:
        student = matching.identify(ctx, student_name, phone_last4)
        if earlier := matching.find_retry(ctx, student, wish):
            ctx.audit(f"repeated request {earlier.id}")
            return _reply(ctx, earlier)
        _hold(ctx, request, student, matching.choose_move(ctx, student, wish))
    except Refusal as refusal:
        return _fail(ctx, request, student, wish, refusal)
    _record(ctx, request, student)
    return _reply(ctx, request)


def _hold(ctx: Context, request: ChangeRequest, student: Student, move: Move) -> None:
    if move.supersedes:
        holds.close(ctx.db, move.supersedes, "CANCELLED", request.created_at, "REPLACED")
    held = seats.book(ctx.db, move.session, student.target, status="held", replaces=move.given_up)
    holds.start(request, held, move.given_up)
    if ctx.settings.schedule_direct_success:
        holds.approve(request, request.created_at)


def _fail(
    ctx: Context, request: ChangeRequest, student: Student | None, wish: Wish, refusal: Refusal
) -> Submitted:
    holds.close(ctx.db, request, "FAILED", request.created_at, refusal.reason)
    request.from_session = refusal.lesson.session if refusal.lesson else None
    _record(ctx, request, student)
    reply = _reply(ctx, request)
    if refusal.choices:
        reply.message += f"学员在读的课程：{'、'.join(refusal.choices)}。"
    if student and refusal.reason == "SLOT_NOT_FOUND_OR_FULL":
        reply.alternatives = _alternatives(ctx, student, wish, refusal)
    return reply


def _record(ctx: Context, request: ChangeRequest, student: Student | None) -> None:
    request.student = student.target if student else None
    ctx.db.add(request)
    ctx.db.flush()
    ctx.audit(f"request {request.id}: {request.reason or request.status}")


def _alternatives(ctx: Context, student: Student, wish: Wish, refusal: Refusal) -> list[OpenSlot]:
    course, now = refusal.course, ctx.now()
    if course is None:
        return []
    seated = {b.session_id for b in student.bookings if b.status in SEATED and b.session.starts_at > now}
    nearest = availability.nearest_open(
        ctx, course.id, wish.target_date, never_on=wish.original_date, without=seated
    )
    originals = []
    if refusal.lesson:
        originals = [slots.as_slot(refusal.lesson.session)]
    elif wish.original_date:
        originals = slots.list_between(ctx.db, course.id, *day_span(wish.original_date, ctx.zone))
    return availability.describe(ctx, nearest, originals)


def _reply(ctx: Context, request: ChangeRequest) -> Submitted:
    change = describe(ctx, request)
    assert change.status in ("PENDING_AUDIT", "SUCCESS", "FAILED")
    failed = change.status == "FAILED"
    return Submitted(
        result=change.status,
        message=wording.message(change),
        audit=Audit(eta_seconds=holds.REVIEW_SECONDS) if change.awaits_review else None,
        updated_schedule=_schedule(change.updated_schedule),
        original_schedule=None if failed else _schedule(change.original_schedule),
        request_id=request.id,
        reason=request.reason if failed else None,
        view_url=change.parent_url,
    )


def _schedule(lesson: Lesson | None) -> Schedule | None:
    return Schedule(time=lesson.time, teacher=lesson.teacher, location=lesson.location) if lesson else None
