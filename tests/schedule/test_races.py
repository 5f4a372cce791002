"""Simultaneous calls to the real server with two workers. The races share it, since it is slow to start."""

import asyncio
import json
from collections import Counter
from datetime import UTC, datetime, timedelta

import httpx

from services.schedule.exchange import school_file, school_import
from tests.schedule.office import account, meeting, new_class, new_student, schedule
from tests.schedule.schools import exported, slot, student

CROWD, SEATS, RIVALS, ROUNDS = 200, 5, 6, 4


def at_once(desk, calls):
    """Posts each (path, body) on a connection of its own."""

    async def post_all():
        unlimited = httpx.Limits(max_connections=None)
        async with httpx.AsyncClient(
            base_url=desk.url, limits=unlimited, timeout=120, trust_env=False
        ) as client:
            return await asyncio.gather(*(client.post(path, json=body) for path, body in calls))

    return [response.raise_for_status().json() for response in asyncio.run(post_all())]


def test_races_on_two_workers_have_one_winner(serve, database_url, subtests):
    desk, first = serve(workers=2, database_url=database_url), datetime.now(UTC).date() + timedelta(days=30)
    for week, race in enumerate((for_five_seats, for_one_room, for_one_child, to_call_one_roll)):
        with subtests.test(race.__name__):
            race(desk, [first + timedelta(days=7 * week + n) for n in range(ROUNDS)])


def for_five_seats(desk, days):
    school = {
        "courses": [student(f"学生{number}", f"{number:04}", "hall") for number in range(CROWD)],
        "slots": [
            slot("hall", f"{days[0]} 10:00", capacity=CROWD),
            slot("small", f"{days[1]} 10:00", capacity=SEATS),
        ],
    }
    school_import.load(desk.context(), school_file.parse(json.dumps(school).encode()))

    def ask(number):
        arguments = {
            "student_name": f"学生{number}",
            "phone_last4": f"{number:04}",
            "target_date": str(days[1]),
        }
        if number % 2:
            return "/api/submit-schedule-change", arguments
        params = {"name": "submit_schedule_change", "arguments": arguments}
        return "/mcp", {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}

    replies = at_once(desk, map(ask, range(CROWD)))
    replies = [reply["result"]["structuredContent"] if "jsonrpc" in reply else reply for reply in replies]
    outcomes = Counter(reply["reason"] or reply["result"] for reply in replies)
    assert outcomes == {"PENDING_AUDIT": SEATS, "SLOT_NOT_FOUND_OR_FULL": CROWD - SEATS}
    stored = exported(desk)
    assert [row["booked"] for row in stored["slots"]] == [CROWD, SEATS]
    assert Counter(row["status"] for row in stored["requests"]) == {
        "PENDING_AUDIT": SEATS,
        "FAILED": CROWD - SEATS,
    }


def one_class_wins_each_day(desk, class_ids, days, kind):
    for day in map(str, days):
        replies = at_once(
            desk, [("/api/sessions", {"target_id": c, "items": [meeting(day)]}) for c in class_ids]
        )
        assert [clash["kind"] for reply in replies for clash in reply["conflicts"]] == [kind] * (RIVALS - 1)
        assert desk.call("list_schedule", start=day, end=day)["total"] == 1


def for_one_room(desk, days):
    class_ids = [new_class(desk, f"抢教室{n}", teacher=f"老师{n}", location="301") for n in range(RIVALS)]
    one_class_wins_each_day(desk, class_ids, days, "room")


def for_one_child(desk, days):
    class_ids = [new_class(desk, f"抢学生{n}", teacher=f"老师{n}") for n in range(RIVALS)]
    new_student(desk, "很忙的学生", *class_ids)
    one_class_wins_each_day(desk, class_ids, days, "student")


def to_call_one_roll(desk, days):
    class_id = new_class(desk, "点名班")
    student_id = new_student(desk, "被点名的学生", class_id)
    for session_id in schedule(desk, class_id, *map(str, days)):
        at_once(desk, [(f"/api/sessions/{session_id}/attendance", {})] * RIVALS)
    assert account(desk, student_id) == (-ROUNDS, 0)
    assert len(desk.call("get_hours", student_id=student_id)["entries"]) == ROUNDS
