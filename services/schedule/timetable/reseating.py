"""Gives students on leave their seats back, for the acts that undo a leave, a cancellation or a roll call."""

from collections.abc import Sequence

from services.core.context import Context
from services.schedule import clashes, holds, seats
from services.schedule.clashes import Claim
from services.schedule.times import slot_time
from services.schedule.timetable.outcome import Outcome
from storage.errors import Conflict
from storage.schedule import calendar, requests
from storage.schedule.tables import CHARGED, SEATED, Booking, ClassSession, TeachTarget


def reseat(
    ctx: Context, session: ClassSession, leaves: Sequence[Booking], outcome: Outcome, *, force: bool
) -> list[Booking]:
    """Makes these leaves booked again, and returns those that are. One whose make-up has been had stays a
    leave. Another make-up is withdrawn, unless it awaits review: that is a request to move again."""
    theirs = calendar.bookings_of(ctx.db, {leave.student_id for leave in leaves})
    returning, withdrawn = [], []
    for leave in leaves:
        later = seats.replacements(leave, theirs[leave.student_id])
        if later and later[-1].status in CHARGED:
            name, when = leave.student.name, slot_time(later[-1].session.starts_at, ctx.zone)
            outcome.warn(
                "made_up",
                f"{name} had the make-up at {when}, and so stays on leave.",
                f"{name}已经在 {when} 补过这节课，仍记为请假。",
                leave.student_id,
            )
            continue
        makeup = later if later and later[0].status != "held" else []
        others = (other for other in theirs[leave.student_id] if other not in makeup)
        if not any(other.session is session and other.status in SEATED for other in others):
            returning.append(leave)
            withdrawn += [makeup] if makeup else []
    withdraw_makeups(ctx, withdrawn, "LESSON_RESTORED", outcome)
    students = [leave.student for leave in returning]
    require_seats(ctx, session, students)
    claim = Claim(session.starts_at, session.ends_at, targets=students, session=session)
    outcome.forced += clashes.check(ctx, [claim], force=force)
    for leave in returning:
        seats.set_status(leave, "booked")
    for request in requests.list_pending(ctx.db, session.id):
        holds.set_expiry(request)
    return returning


def withdraw_makeups(ctx: Context, runs: Sequence[Sequence[Booking]], reason: str, outcome: Outcome) -> None:
    for *_, last in runs:
        name, when = last.student.name, slot_time(last.session.starts_at, ctx.zone)
        outcome.warn(
            "makeup_withdrawn",
            f"{name}'s lesson at {when}, which stood in for this one, is withdrawn.",
            f"{name}原定 {when} 的补课已随之取消。",
            last.student_id,
        )
    holds.undo(ctx.db, runs, ctx.now(), reason)


def require_seats(ctx: Context, session: ClassSession, students: Sequence[TeachTarget]) -> None:
    if len(students) > session.seats_left:
        names = "、".join(student.name for student in students[session.seats_left :][:10])
        when = slot_time(session.starts_at, ctx.zone)
        raise Conflict(
            f"There is no seat for {names}: {when} (session {session.id}) would be over full, with its "
            f"{session.capacity} seats. Nothing was changed.",
            zh=f"{when} 的课已经满员，{names}没有座位。",
        )
