"""The only writer of the hours ledger. Callers hold the calendar lock."""

from collections.abc import Mapping
from decimal import Decimal

from services.core.context import Context
from storage.base import new_id
from storage.bulk import insert_rows
from storage.schedule import ledger
from storage.schedule.tables import Booking, EntryKind, HoursEntry


def add(
    ctx: Context, student_id: str, course_id: str, kind: EntryKind, hours: Decimal, note: str = ""
) -> HoursEntry:
    entry = HoursEntry(
        id=new_id("hr"),
        student_id=student_id,
        course_id=course_id,
        kind=kind,
        hours=hours,
        note=note,
        actor_id=ctx.actor.id,
        created_at=ctx.now(),
    )
    ctx.db.add(entry)
    return entry


def add_openings(ctx: Context, balances: Mapping[ledger.Pair, Decimal]) -> None:
    alike = {"kind": "opening", "note": "", "actor_id": ctx.actor.id, "created_at": ctx.now()}
    rows = [
        alike | {"id": new_id("hr"), "student_id": student_id, "course_id": course_id, "hours": hours}
        for (student_id, course_id), hours in balances.items()
    ]
    insert_rows(ctx.db, HoursEntry, rows)


def recharge(ctx: Context, booking: Booking) -> None:
    """After a booking's status changed: reverses its standing charge, and charges what it costs now."""
    session = booking.session
    written = ledger.list_for_bookings(ctx.db, [booking.id])
    reversed_ids = {entry.reverses_id for entry in written}
    for charge in written:
        if charge.kind == "charge" and charge.id not in reversed_ids:
            why = "停课" if session.status == "cancelled" else "更正点名"
            reversal = add(ctx, booking.student_id, charge.course_id, "reversal", -charge.hours, why)
            reversal.booking, reversal.reverses_id = booking, charge.id
    if booking.status in ("present", "absent"):
        share, why = (1, "出勤") if booking.status == "present" else (ctx.settings.absence_charge, "缺勤")
        cost = session.target.hours_per_session * share
        add(ctx, booking.student_id, session.course_id, "charge", -cost, why).booking = booking
