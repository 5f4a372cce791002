"""The only writer of the hours ledger. Callers hold the calendar lock."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from services.core.context import Context
from storage.base import new_id
from storage.bulk import insert_rows
from storage.schedule import ledger
from storage.schedule.tables import Booking, EntryKind, HoursEntry


def add_sale(
    ctx: Context, pair: ledger.Pair, hours: Decimal, gift: Decimal, *, fen: int | None, method: str, note: str
) -> HoursEntry:
    """A purchase or refund, and its gift, at one moment. Either may be 0. Returns the first entry."""
    rows = []
    if hours:
        kind: EntryKind = "purchase" if hours > 0 else "refund"
        rows.append(_row(ctx, *pair, kind, hours, note) | {"fen": fen, "method": method})
    if gift:
        rows.append(_row(ctx, *pair, "gift", gift, note))
    written = [HoursEntry(**row | {"created_at": rows[0]["created_at"]}) for row in rows]
    ctx.db.add_all(written)
    return written[0]


def add_openings(ctx: Context, balances: Mapping[ledger.Pair, tuple[Decimal, int | None]]) -> None:
    """Each is a number of hours, with the fen that was paid for them."""
    rows = [_row(ctx, *pair, "opening", hours) | {"fen": fen} for pair, (hours, fen) in balances.items()]
    insert_rows(ctx.db, HoursEntry, rows)


def recharge(ctx: Context, bookings: Sequence[Booking], why: str = "更正点名") -> None:
    """After their statuses changed: reverses each one's standing charge, and charges what it costs now."""
    written = ledger.list_for_bookings(ctx.db, [booking.id for booking in bookings])
    reversed_ids = {entry.reverses_id for entry in written}
    standing: dict[str | None, list[HoursEntry]] = defaultdict(list)
    for entry in written:
        if entry.kind == "charge" and entry.id not in reversed_ids:
            standing[entry.booking_id].append(entry)
    rows = []
    for booking in bookings:
        session, absence = booking.session, ctx.settings.absence_charge
        link = {"booking_id": booking.id, "reverses_id": None, "lesson_at": session.starts_at}
        for charge in standing[booking.id]:
            if session.rate is None and charge.note == "缺勤" and absence:
                session.rate = -charge.hours / absence  # charged before sessions kept their rate
            reversal = _row(ctx, booking.student_id, charge.course_id, "reversal", -charge.hours, why)
            rows.append(reversal | link | {"reverses_id": charge.id})
        if booking.status in ("present", "absent"):
            share, mark = (1, "出勤") if booking.status == "present" else (absence, "缺勤")
            rows.append(
                _row(ctx, booking.student_id, session.course_id, "charge", -session.cost * share, mark) | link
            )
    insert_rows(ctx.db, HoursEntry, rows)


def _row(
    ctx: Context, student_id: str, course_id: str, kind: EntryKind, hours: Decimal, note: str = ""
) -> dict[str, Any]:
    return {
        "id": new_id("hr"),
        "student_id": student_id,
        "course_id": course_id,
        "kind": kind,
        "hours": hours,
        "note": note,
        "actor_id": ctx.actor.id,
        "created_at": ctx.now(),
    }
