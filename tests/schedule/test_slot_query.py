import json
import random
from datetime import date, datetime, timedelta

import pytest
from sqlalchemy import event

from services.schedule.changes.availability import query_available_slots
from tests.schedule.schools import query, slot, submit


def test_a_full_date_gives_the_three_nearest_alternatives(school):
    reply = query(school, "2027年1月16日")
    assert reply["status"] == "ok"
    assert reply["requested"] == {"is_available": False, "reason": "FULL", "requested_date": "2027-01-16"}
    assert [found["slot_id"] for found in reply["alternatives"]] == ["wang", "sun", "last"]
    assert reply["alternatives"][0]["match"] == {"same_teacher": False, "same_content": False}
    assert reply["alternatives"][1] == {
        "slot_id": "sun",
        "time": "2027-01-17 10:00",
        "teacher": "李老师",
        "content": "一次函数",
        "capacity_left": 3,
        "location": "101",
        "match": {"same_teacher": True, "same_content": True},
    }
    assert "张三" not in json.dumps(reply, ensure_ascii=False)


def test_an_open_date_lists_its_sessions_until_they_start(school):
    reply = query(school, "2027-01-17", course=" 初二数学 ")
    assert (reply["requested"]["reason"], reply["alternatives"]) == ("AVAILABLE", [])
    assert [found["slot_id"] for found in reply["available"]] == ["sun"]
    school.clock.set(datetime.fromisoformat("2027-01-17T10:00+08:00"))
    reply = query(school, "2027-01-17")
    assert reply["requested"]["reason"] == "NOT_FOUND"
    assert [found["slot_id"] for found in reply["alternatives"]] == ["last", "sat2"]


def test_an_unknown_course_names_close_ones(school):
    reply = query(school, "2027-01-17", course="数学")
    assert reply["requested"]["reason"] == "NOT_FOUND"
    assert "初二数学" in reply["message"]
    assert "初二英语" not in reply["message"]


def test_rest_answers_get_and_post_like_the_tool(school):
    arguments = {"course_name": "初二数学", "original_date": "2027-01-09", "target_date": "2027-01-16"}
    expected = query(school, "2027-01-16")
    assert school.http.get("/api/query-available-slots", params=arguments).json() == expected
    assert school.http.post("/api/query-available-slots", json=arguments).json() == expected


def test_a_query_only_reads_and_uses_indexes(school):
    submit(school)
    ctx = school.context()
    engine, seen = ctx.service.database.engine, []

    def note(connection, cursor, statement, parameters, *_):
        seen.append((statement, parameters))

    event.listen(engine, "before_cursor_execute", note)
    query_available_slots(
        ctx, course_name="初二数学", original_date=date(2027, 1, 9), target_date=date(2027, 1, 16)
    )
    event.remove(engine, "before_cursor_execute", note)
    assert seen[0][0] == "BEGIN"
    with engine.connect() as connection:
        for statement, parameters in seen[1:]:
            assert statement.startswith("SELECT")
            plan = str(connection.exec_driver_sql("EXPLAIN QUERY PLAN " + statement, parameters).all())
            assert "SCAN" not in plan, statement
            assert "TEMP B-TREE" not in plan, statement


@pytest.mark.parametrize("seed", range(3))
def test_alternatives_agree_with_sorting_every_session(open_school, seed):
    dice = random.Random(seed)
    days = [date(2026, 12, 30) + timedelta(days=n) for n in range(14)]
    times = dice.sample([f"{day} {hour:02}:00" for day in days[::2] for hour in range(0, 24, 2)], 45)
    slots = [slot(f"s{n}", time, booked=dice.choice([0, 8])) for n, time in enumerate(times)]
    ctx = open_school({"slots": slots}).context()
    for original in days:
        for target in days:
            reply = query_available_slots(
                ctx, course_name="初二数学", original_date=original, target_date=target
            )
            ranked = sorted(
                (abs(date.fromisoformat(s["time"][:10]) - target), s["time"])
                for s in slots
                if not s["booked"] and s["time"] > "2027-01-02 09:00" and s["time"][:10] != str(original)
            )
            expected = [] if reply.requested.is_available else [time for _, time in ranked[:3]]
            assert [found.time for found in reply.alternatives] == expected
