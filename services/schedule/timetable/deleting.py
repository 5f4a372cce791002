"""Removes a session that was entered by mistake, so that it costs and earns nobody anything."""

from collections.abc import Sequence
from itertools import pairwise

from services.core.context import Context
from services.schedule import clashes, holds, seats
from services.schedule.ledger import entries
from services.schedule.plans import binding
from services.schedule.times import slot_time
from services.schedule.timetable.outcome import Outcome
from services.schedule.timetable.reseating import withdraw_makeups
from storage import prep
from storage.errors import Conflict
from storage.schedule import calendar, requests, timetable
from storage.schedule.tables import CHARGED, Booking, ClassSession


def empty(ctx: Context, session: ClassSession, outcome: Outcome) -> None:
    """Leaves nothing that refers to the session, so that the caller can report on it and then delete it."""
    _refuse_if_worked_on(ctx, session)
    for request in requests.list_pending(ctx.db, session.id):
        holds.close(ctx.db, request, "CANCELLED", ctx.now(), "SESSION_DELETED")
    session.status = "cancelled"
    bookings = timetable.list_bookings_in(ctx.db, [session.id])
    charged = [booking for booking in bookings if booking.status in CHARGED]
    for booking in charged:
        seats.set_status(booking, "leave")
    entries.recharge(ctx, charged, "删除课次")
    withdrawn, given_up, doomed = [], [], set(bookings)
    for theirs in calendar.bookings_of(ctx.db, {booking.student_id for booking in bookings}).values():
        for first in [booking for booking in theirs if booking.replaces_id is None]:
            run = [first, *seats.replacements(first, theirs)]
            kept = [booking for booking in run if booking not in doomed]
            if len(kept) == len(run):
                continue
            _relink(ctx, run, kept)
            if kept and first in doomed and kept[-1].status not in CHARGED:
                withdrawn.append(kept)
            elif kept and kept[-1].status == "moved":
                given_up.append((kept[-1], [booking for booking in theirs if booking not in doomed]))
    withdraw_makeups(ctx, withdrawn, "SESSION_DELETED", outcome)
    for booking, others in given_up:
        _send_back(ctx, booking, others, outcome)
    requests.forget_origins(ctx.db, session.id)
    holds.undo(ctx.db, [[booking] for booking in bookings], ctx.now(), "SESSION_DELETED")
    requests.forget_destinations(ctx.db, session.id)
    binding.defer(ctx, session, outcome.shifts)
    outcome.touch(session)


def _refuse_if_worked_on(ctx: Context, session: ClassSession) -> None:
    if reviews := prep.list_reviews_of(ctx.db, session.id):
        raise Conflict(
            f"Session {session.id} has the review {reviews[0].id}. Delete that with rename_or_delete first.",
            zh="这节课已有课后反馈，请先删除反馈。",
        )
    if prep.find_pack(ctx.db, None, session.id):
        raise Conflict(
            f"Session {session.id} has a prep pack. Reschedule it, or cancel it and use waive_makeup.",
            zh="这节课已有备课包，不能删除。可以改期，或者停课后免去补课。",
        )


def _relink(ctx: Context, run: Sequence[Booking], kept: Sequence[Booking]) -> None:
    """Closes the gaps in a run of replacements."""
    if len(run) > 1:
        for booking in run:
            seats.link(booking, None)
        ctx.db.flush()
        for earlier, later in pairwise(kept):
            seats.link(later, earlier)


def _send_back(ctx: Context, booking: Booking, theirs: Sequence[Booking], outcome: Outcome) -> None:
    """A guest has the seat again that they gave up for this one, or is owed a make-up for it."""
    home, name = booking.session, booking.student.name
    when = slot_time(home.starts_at, ctx.zone)
    is_open = home.status == "scheduled" and home.starts_at > ctx.now() and home.seats_left > 0
    if is_open and not clashes.find_clash(home, theirs, ignoring=()):
        seats.set_status(booking, "booked")
        message, zh = f"{name} is back in the lesson at {when}.", f"{name}已回到 {when} 的课。"
    else:
        seats.set_status(booking, "leave")
        booking.before_cancel = "booked" if home.status == "cancelled" else None
        message, zh = f"{name} is owed a make-up for {when}.", f"{name} {when} 的课记为待补。"
    home.revision += 1
    outcome.warn("guest_returned", message, zh, booking.student_id)
