import random
from collections import Counter
from contextlib import suppress

import pytest

from services.core.operation import call
from services.schedule import clashes, seats
from services.schedule.changes.review import review_schedule_change
from services.schedule.changes.submitting import submit_schedule_change
from storage.errors import Conflict
from storage.schedule import school as tables
from storage.schedule.tables import SEATED
from tests.schedule.schools import slot, student

DAYS = [f"2027-01-{day:02}" for day in range(3, 10)]


def check(db):
    stored = tables.load(db)
    seated = Counter(booking.session_id for booking in stored.bookings if booking.status in SEATED)
    for session in stored.sessions:
        assert session.seats_taken == seated[session.id] + session.unnamed_seats <= session.capacity
    held = {booking.id for booking in stored.bookings if booking.status == "held"}
    assert held == {request.to_booking_id for request in stored.requests if request.status == "PENDING_AUDIT"}
    # Each student began with two lessons, and still has two: as seats, or as make-ups not yet used.
    used = {booking.replaces_id for booking in stored.bookings if booking.status != "held"}
    owned = Counter(
        b.student_id for b in stored.bookings if b.status in ("booked", "leave") and b.id not in used
    )
    assert list(owned.values()) == [2] * 4
    twice = clashes.double_bookings(stored.sessions, stored.bookings)
    assert not [who for who, *_ in twice if who.startswith("student")]
    return stored


@pytest.mark.parametrize("auto_approve", [False, True])
def test_random_changes_neither_make_nor_lose_a_seat(open_school, database_url, auto_approve):
    slots = [slot(f"{day}/{hour}", f"{day} {hour}:00", capacity=2) for day in DAYS for hour in (10, 11, 14)]
    courses = [student(f"学生{n}", None, f"{DAYS[n + 1]}/10", f"{DAYS[n + 3]}/14") for n in range(4)]
    desk = open_school(
        {"courses": courses, "slots": slots}, auto_approve=auto_approve, database_url=database_url
    )
    ctx, dice, ids = desk.context(), random.Random(auto_approve), []
    for _ in range(100):
        reply = call(
            ctx,
            submit_schedule_change,
            student_name=f"学生{dice.randrange(4)}",
            target_date=dice.choice(DAYS),
            original_date=dice.choice([None] * 14 + DAYS),
        )
        ids.append(reply.request_id)
        with suppress(Conflict):
            decision = dice.choice(["approve", "approve", "reject", "cancel"])
            call(ctx, review_schedule_change, request_id=dice.choice(ids[-5:]), decision=decision)
        with ctx.transaction(write=True) as tx:
            stored = check(tx.db)
            if dice.random() < 0.05:
                seats.set_status(dice.choice([b for b in stored.bookings if b.status == "booked"]), "leave")
        desk.clock.advance(seconds=dice.choice([1, 1, 1, 200, 20_000]))
    assert {"SUCCESS", "CANCELLED", "FAILED"} <= {request.status for request in stored.requests}
