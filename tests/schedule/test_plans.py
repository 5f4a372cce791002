from datetime import date, timedelta
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from services.core.operation import call
from services.schedule.people.targets import create_teach_target
from services.schedule.plans.editing import upsert_course_plan
from services.schedule.timetable.listing import list_schedule
from services.schedule.timetable.scheduling import schedule_sessions
from services.schedule.timetable.updating import update_session
from tests.schedule.office import meeting, new_student, schedule, sessions, update
from tests.support.desk import ToolFailed

DAYS = [str(date(2027, 3, 1) + timedelta(days=n)) for n in range(8)]


def lessons(total):
    return [{"seq": seq, "title": f"第{seq}讲"} for seq in range(1, total + 1)]


@pytest.fixture
def planned(desk):
    student_id = new_student(desk, course_name="数学")
    plan = desk.call("upsert_course_plan", plan={"name": "春季", "target_id": student_id}, lessons=lessons(6))
    return student_id, plan, schedule(desk, student_id, *DAYS[:6], plan_id=plan["plan_id"])


def order(desk):
    return [session["lesson_seq"] for session in sessions(desk)]


def test_a_leave_defers_lessons_past_a_lock_once(desk, planned):
    student_id, plan, ids = planned
    update(desk, ids[4], "lock")
    first, again = update(desk, ids[2], "leave"), update(desk, ids[2], "leave")
    assert [(lesson["seq"], lesson["session_id"]) for lesson in first["deferred"]] == [
        (3, ids[3]),
        (4, ids[5]),
    ]
    assert [lesson["seq"] for lesson in first["overflow"]] == [6]
    assert (again["deferred"], again["overflow"]) == ([], [])
    schedule(desk, student_id, DAYS[6], plan_id=plan["plan_id"])
    assert order(desk) == [1, 2, None, 3, 5, 4, 6]
    assert sessions(desk)[3]["content"] == "第3讲"


def test_rebinding_swaps_two_lessons_unless_one_is_locked(desk, planned):
    _, plan, ids = planned
    update(desk, ids[0], "rebind", lesson_id=plan["lesson_ids"][2])
    assert order(desk) == [3, 2, 1, 4, 5, 6]
    update(desk, ids[5], "lock")
    with pytest.raises(ToolFailed, match="locked"):
        update(desk, ids[0], "rebind", lesson_id=plan["lesson_ids"][5])


def test_an_update_keeps_what_it_omits(desk, planned):
    _, plan, ids = planned
    known = {"id": plan["plan_id"]}
    desk.call(
        "upsert_course_plan", plan=known | {"segments": ["回顾"]}, lessons=[{"seq": 2, "goal": "会画图"}]
    )
    desk.call("upsert_course_plan", plan=known, lessons=[{"id": plan["lesson_ids"][1], "title": "图象"}])
    lesson = desk.call("get_plan_detail", plan_id=plan["plan_id"])["lessons"][1]
    assert (lesson["goal"], lesson["prep_state"], lesson["segments"][0]["name"]) == ("会画图", "none", "回顾")
    assert (lesson["session"]["session_id"], lesson["session"]["content"]) == (ids[1], "图象")
    with pytest.raises(ToolFailed, match="NOT_FOUND"):
        desk.call("upsert_course_plan", plan=known, lessons=[{"seq": 1, "knowledge_ids": ["none"]}])


def test_lessons_stay_in_order_and_locks_are_respected(desk):
    ctx, names = desk.context(), count()
    numbers = st.integers(0, len(DAYS) - 1)

    @settings(max_examples=25)
    @given(
        st.integers(3, 10),
        st.sets(numbers),
        st.lists(st.tuples(numbers, st.sampled_from(["cancel", "leave"])), max_size=5),
    )
    def check(total, locks, steps):
        name = f"第{next(names)}位"
        with ctx.transaction(write=True) as tx:
            target_id = call(tx, create_teach_target, kind="student", name=name, teacher=name).target_id
            plan = call(
                tx, upsert_course_plan, plan={"name": name, "target_id": target_id}, lessons=lessons(total)
            )
            made = call(
                tx,
                schedule_sessions,
                target_id=target_id,
                items=list(map(meeting, DAYS)),
                plan_id=plan.plan_id,
            )
            ids, start = [s.session_id for s in made.created], [s.lesson_seq for s in made.created]
            for n in locks:
                call(tx, update_session, session_id=ids[n], action="lock")
            gone, overflow = set(), []
            for n, action in dict(steps).items():
                overflow += [
                    lesson.seq
                    for lesson in call(tx, update_session, session_id=ids[n], action=action).overflow
                ]
                gone.add(n)
                listed = call(tx, list_schedule, start=DAYS[0], end=DAYS[-1], target_id=target_id).items
                now = [session.lesson_seq for session in listed]
                assert all(now[i] is None for i in gone)
                assert all(now[i] == start[i] for i in locks - gone)
                free = [seq for i, seq in enumerate(now) if seq and i not in locks]
                assert free == sorted(free)
                assert sorted([*filter(None, now), *overflow]) == list(filter(None, start))

    check()
