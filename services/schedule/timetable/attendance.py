"""Roll call: who came, what it costs, and corrections."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Ids, Model
from services.schedule import access, clashes, holds, seats
from services.schedule.clashes import Claim
from services.schedule.deadlines import lock_calendar
from services.schedule.fields import SessionId
from services.schedule.ledger import entries
from services.schedule.plans import binding
from services.schedule.times import slot_time
from services.schedule.timetable.listing import current_bookings
from services.schedule.timetable.outcome import Outcome, SessionUpdated
from services.schedule.timetable.reseating import require_seats, reseat, withdraw_makeups
from storage.errors import Conflict, InvalidInput
from storage.schedule import calendar, requests, timetable
from storage.schedule.tables import CHARGED, SEATED, Booking, ChangeRequest, ClassSession, TeachTarget

Mark = Literal["present", "absent", "leave"]


class Attendance(Model):
    present: int
    absent: int
    leave: int


@operation(access="teacher", write=True)
def take_attendance(
    ctx: Context,
    *,
    session_id: SessionId,
    present: Annotated[
        Ids | None, Field(description="Students who came. Needed only to correct an absence or a leave.")
    ] = None,
    absent: Annotated[Ids | None, Field(description="Students who stayed away without leave (缺勤).")] = None,
    leave: Annotated[
        Ids | None, Field(description="Students on leave (请假): free, and owed a make-up.")
    ] = None,
) -> SessionUpdated:
    """Take a session's roll call, naming only the exceptions by target_id: everyone else who is booked is
    present. It marks the session done and charges each student's hours.

    To correct it, call again with just the students to change; their charge is reversed. Repeating a call
    charges nothing twice. `students` in the result shows everyone's status.
    """
    lock_calendar(ctx)
    session = access.get_session(ctx, session_id)
    named: dict[Mark, Ids | None] = {"present": present, "absent": absent, "leave": leave}
    marks: dict[str, Mark] = {}
    for mark, student_ids in named.items():
        for student_id in student_ids or ():
            if marks.setdefault(student_id, mark) != mark:
                raise InvalidInput(f"{student_id} is in both {marks[student_id]} and {mark}. Choose one.")
    outcome = Outcome()
    call_roll(ctx, session, marks, outcome)
    ctx.audit(f"roll call of {session.id}: {marks}")
    return outcome.report(ctx, session)


def mark_done_if_begun(ctx: Context, session: ClassSession) -> list[str]:
    """The default roll call, for an act that only implies one. Call `lock_calendar` before reading the
    session. A cancelled session is refused. Returns the warning, if no roll call was taken."""
    if session.status == "scheduled" and session.starts_at > ctx.now():
        start = slot_time(session.starts_at, ctx.zone)
        return [
            f"The session does not start until {start}, so no roll call was taken and nobody was charged."
        ]
    call_roll(ctx, session, {}, Outcome())
    return []


def clear_roll_call(ctx: Context, session: ClassSession, outcome: Outcome, *, force: bool) -> None:
    """Every seat is again what it was before the roll call, and every charge is reversed."""
    outcome.touch(session)
    if session.status != "done":
        return
    bookings = timetable.list_bookings_in(ctx.db, [session.id])
    charged = [booking for booking in bookings if booking.status in CHARGED]
    excused = [b for b in bookings if b.status == "leave" and b.before_roll_call in ("booked", "moved")]
    for booking in charged:
        seats.set_status(booking, "leave" if booking.before_roll_call == "leave" else "booked")
    entries.recharge(ctx, charged, "撤销点名")
    session.status, session.rate = "scheduled", None
    if reseat(ctx, session, excused, outcome, force=force) and session.target.kind == "student":
        binding.rejoin(ctx, session, outcome.shifts)
    for booking in bookings:
        booking.before_roll_call = None


def call_roll(ctx: Context, session: ClassSession, marks: Mapping[str, Mark], outcome: Outcome) -> None:
    require_not_cancelled(session)
    bookings = bookings_by_student(ctx, session)
    if unknown := [student_id for student_id in marks if student_id not in bookings]:
        raise InvalidInput(
            f"No booking in session {session.id} for {', '.join(unknown[:10])}. list_schedule shows its "
            "students; enroll_students or submit_schedule_change gives someone a seat.",
            zh="名单里有不在这节课上的学员，请刷新后再试。",
        )
    defaults: dict[str, Mark] = {key: "present" for key, b in bookings.items() if b.status == "booked"}
    # Leaves go first, since a correction may need a seat that they free.
    in_order = sorted({**defaults, **marks}.items(), key=lambda pair: pair[1] != "leave")
    called = {bookings[student_id]: mark for student_id, mark in in_order}
    before = {booking: booking.status for booking in called}
    set_marks(ctx, session, called, outcome)
    for booking, status in before.items():
        if booking.status != status:
            booking.before_roll_call = booking.before_roll_call or status
    if session.status != "done" and session.starts_at > ctx.now():
        start = slot_time(session.starts_at, ctx.zone)
        outcome.warn(
            "not_started", f"This session does not start until {start}.", f"已点名，但这节课 {start} 才开始。"
        )
    session.status, session.rate = "done", session.cost
    outcome.touch(session)


def set_marks(ctx: Context, session: ClassSession, marks: Mapping[Booking, Mark], outcome: Outcome) -> None:
    """Marks bookings of one session, in the order given, and charges those that changed."""
    pending, before = requests.list_pending(ctx.db, session.id), {b: b.status for b in marks}
    for booking, mark in marks.items():
        _set_mark(ctx, booking, mark, pending, outcome)
    changed = [booking for booking in marks if booking.status != before[booking]]
    entries.recharge(ctx, changed, "停课" if session.status == "cancelled" else "更正点名")


def _set_mark(
    ctx: Context, booking: Booking, mark: Mark, pending: Iterable[ChangeRequest], outcome: Outcome
) -> None:
    if booking.status == mark:
        return
    if booking.status == "held":
        raise Conflict(
            f"{booking.student.name}'s seat here awaits review. Decide it with review_schedule_change first.",
            zh=f"{booking.student.name}的调课还在等待审核，请先处理。",
        )
    if booking.status == "moved" and mark == "leave":
        outcome.warn(
            "already_moved",
            f"{booking.student.name} has moved this lesson, so no leave is needed.",
            f"{booking.student.name}已经调走这节课，不必请假。",
            booking.student_id,
        )
        return
    if booking.status not in SEATED:
        _take_back(ctx, booking, outcome)
    seats.set_status(booking, mark)
    for request in pending:
        if request.from_booking is booking and mark == "leave":
            holds.set_expiry(request)
        elif request.from_booking is booking:
            holds.close(ctx.db, request, "CANCELLED", ctx.now(), "ROLL_CALLED")
            outcome.warn(
                "request_cancelled",
                f"{booking.student.name}'s pending request {request.id} was cancelled.",
                f"{booking.student.name}等待审核的调课申请已随之取消。",
                booking.student_id,
            )
    if mark == "leave" and booking.session.target_id == booking.student_id:
        binding.defer(ctx, booking.session, outcome.shifts)


def require_not_cancelled(session: ClassSession) -> None:
    if session.status == "cancelled":
        raise Conflict(
            f"Session {session.id} is cancelled. Restore it, or schedule a new one.", zh="这节课已经停课。"
        )


def bookings_by_student(ctx: Context, session: ClassSession) -> dict[str, Booking]:
    return current_bookings(timetable.list_bookings_in(ctx.db, [session.id]))


def attendees(ctx: Context, session: ClassSession) -> list[TeachTarget]:
    """The students who are booked, present or absent, by name."""
    bookings = bookings_by_student(ctx, session).values()
    return [booking.student for booking in bookings if booking.status in ("booked", "present", "absent")]


def attendance_of(ctx: Context, student_ids: Iterable[str], course_id: str | None = None) -> Attendance:
    """Summed over the lessons that the caller follows. A cancelled session is nobody's leave."""
    counts = Counter(
        booking.status
        for student_id in student_ids
        for booking in access.followed(ctx, calendar.list_bookings(ctx.db, student_id))
        if booking.session.status != "cancelled" and course_id in (None, booking.session.course_id)
    )
    return Attendance(present=counts["present"], absent=counts["absent"], leave=counts["leave"])


def _take_back(ctx: Context, booking: Booking, outcome: Outcome) -> None:
    """A student on leave or moved away was here after all: this seat returns, and the other goes."""
    session, student = booking.session, booking.student
    if later := seats.replacements(booking, calendar.list_bookings(ctx.db, student.id)):
        when = slot_time(later[-1].session.starts_at, ctx.zone)
        if later[-1].status in CHARGED:
            raise Conflict(
                f"{student.name} has been in the roll call of this lesson's make-up ({when}), so this "
                "one cannot count as well. Correct that roll call first.",
                zh=f"{student.name}已经在 {when} 补过这节课，不能再改。",
            )
        withdraw_makeups(ctx, [later], "ROLL_CALLED", outcome)
    require_seats(ctx, session, [student])
    if found := clashes.find(
        ctx, [Claim(session.starts_at, session.ends_at, targets=[student], session=session)]
    ):
        raise clashes.refusal(found, "Record a leave in that session first.")
