"""A leave (请假): taking it, withdrawing it, and whether it earns a make-up."""

from collections.abc import Iterator, Sequence

from services.core.context import Context
from services.schedule.plans import binding
from services.schedule.timetable import attendance
from services.schedule.timetable.outcome import Outcome
from services.schedule.timetable.reseating import reseat
from storage.errors import Conflict, NotFound
from storage.schedule import calendar, timetable
from storage.schedule.tables import Booking, ClassSession


def take(ctx: Context, sessions: Sequence[ClassSession], student_id: str, outcome: Outcome) -> None:
    for booking in _bookings(ctx, sessions, student_id):
        attendance.set_marks(ctx, booking.session, {booking: "leave"}, outcome)
        outcome.touch(booking.session)


def withdraw(
    ctx: Context, sessions: Sequence[ClassSession], student_id: str, outcome: Outcome, *, force: bool
) -> None:
    for booking in _bookings(ctx, sessions, student_id):
        session, name = booking.session, booking.student.name
        if booking.status != "leave":
            continue
        if session.status == "done":
            raise Conflict(
                f"Session {session.id} has had its roll call. Mark {name} present or absent with "
                "take_attendance.",
                zh=f"这节课已经点名，请在点名表里把{name}改为出勤或缺勤。",
            )
        if reseat(ctx, session, [booking], outcome, force=force):
            if session.target_id == student_id:
                binding.rejoin(ctx, session, outcome.shifts)
            outcome.touch(session)
        elif session is sessions[0]:
            made_up = outcome.warnings[-1]
            raise Conflict(made_up.message, zh=made_up.zh)


def waive(
    ctx: Context, session: ClassSession, student_id: str | None, outcome: Outcome, *, waived: bool
) -> None:
    """One student's make-up for this session, or everyone's. A make-up that has a seat is not owed."""
    bookings = timetable.list_bookings_in(ctx.db, [session.id])
    leaves = [b for b in bookings if b.status == "leave" and student_id in (None, b.student_id)]
    theirs = calendar.bookings_of(ctx.db, {leave.student_id for leave in leaves})
    replaced = {booking.replaces_id for some in theirs.values() for booking in some}
    if not (unused := [leave for leave in leaves if leave.id not in replaced]):
        raise Conflict(
            f"Session {session.id} has no such leave, or its make-up has a seat already. To give that seat "
            "up, record a leave in its session and waive that.",
            zh="这节课没有待补的请假。已经约好的补课，请先在补课的那一节请假。",
        )
    for leave in unused:
        leave.waived = waived
    outcome.touch(session)


def _bookings(ctx: Context, sessions: Sequence[ClassSession], student_id: str) -> Iterator[Booking]:
    for session in sessions:
        if booking := attendance.bookings_by_student(ctx, session).get(student_id):
            yield booking
        elif session is sessions[0]:
            raise NotFound(
                f"{student_id} has no booking in session {session.id}. list_schedule shows its students.",
                zh="这位学员不在这节课的名单里。",
            )
