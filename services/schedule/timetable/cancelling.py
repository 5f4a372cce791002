"""Calling a session off (停课), and taking that back."""

from services.core.context import Context
from services.schedule import clashes, holds
from services.schedule.clashes import Claim
from services.schedule.plans import binding
from services.schedule.timetable import attendance
from services.schedule.timetable.outcome import Outcome
from services.schedule.timetable.reseating import reseat
from storage.schedule import requests, timetable
from storage.schedule.tables import CHARGED, SEATED, Booking, ClassSession


def cancel(ctx: Context, session: ClassSession, outcome: Outcome) -> None:
    """Every seat becomes a leave. A pending request to move out becomes that student's make-up."""
    outcome.touch(session)
    if session.status == "cancelled":
        return
    for request in requests.list_pending(ctx.db, session.id):
        if request.to_session is session:
            holds.close(ctx.db, request, "REJECTED", ctx.now(), "SESSION_CANCELLED")
            outcome.warn(
                "request_rejected",
                f"{request.student_name}'s request {request.id} to move here was rejected.",
                f"{request.student_name}调入这节课的申请已随之拒绝。",
                request.student_id,
            )
    session.status = "cancelled"
    bookings = timetable.list_bookings_in(ctx.db, [session.id])
    for booking in bookings:
        booking.before_cancel = booking.status
    attendance.set_marks(ctx, session, {b: "leave" for b in bookings if b.status in SEATED}, outcome)
    binding.defer(ctx, session, outcome.shifts)


def restore(ctx: Context, session: ClassSession, outcome: Outcome, *, force: bool) -> None:
    """Each seat is again what it was, with its charge. Whoever was on leave before stays on leave."""
    outcome.touch(session)
    if session.status != "cancelled":
        return
    group = [session.target] if session.target.kind == "class" else []
    claim = Claim(session.starts_at, session.ends_at, session.teacher, session.location, group, session)
    outcome.forced += clashes.check(ctx, [claim], force=force)
    bookings = timetable.list_bookings_in(ctx.db, [session.id])
    called = session.rate is not None or any(booking.before_cancel in CHARGED for booking in bookings)
    session.status = "done" if called else "scheduled"
    session.capacity = max(session.capacity, session.target.capacity or 0)
    current = attendance.bookings_by_student(ctx, session).values()
    if any(booking.status == "leave" and booking.before_cancel is None for booking in current):
        outcome.warn(
            "leaves_unknown",
            "It is not recorded who was on leave before this session was cancelled, so everyone is booked.",
            "停课前谁请过假没有记录，现已全部排入，请核对。",
        )
    leaves = [b for b in bookings if b.status == "leave" and b.before_cancel in SEATED]
    leaves += [b for b in current if b.status == "leave" and b.before_cancel is None]
    charged = [b for b in reseat(ctx, session, leaves, outcome, force=force) if b.before_cancel in CHARGED]
    marks: dict[Booking, attendance.Mark] = {
        booking: "present" if booking.before_cancel == "present" else "absent" for booking in charged
    }
    attendance.set_marks(ctx, session, marks, outcome)
    for booking in bookings:
        booking.before_cancel = None
    if group or session.seats_taken:
        binding.rejoin(ctx, session, outcome.shifts)
