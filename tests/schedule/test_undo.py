import json

import pytest

from services.schedule.exchange import school_file, school_import
from storage.schedule import school
from storage.schedule.merging import REFERENCES
from storage.schema import all_tables
from tests.schedule.office import account, new_class, new_student, schedule, sessions, update
from tests.schedule.schools import exported, review, statuses, submit
from tests.support.desk import ToolFailed


def roll(session):
    return {seat["name"]: seat["status"] for seat in session["students"]}


def ledger(desk, student_id):
    return desk.call("get_hours", student_id=student_id)["entries"]


def test_restoring_brings_back_each_mark_at_its_rate_and_withdraws_make_ups(any_desk):
    desk = any_desk
    home = new_class(desk)
    pupils = [new_student(desk, name, home) for name in ("张三", "李四", "王五")]
    [past] = schedule(desk, home, "2027-01-02")
    schedule(desk, new_class(desk, "B班"), "2027-01-17")
    called = desk.call("take_attendance", session_id=past, absent=pupils[1:2], leave=pupils[2:])
    for _ in range(2):
        update(desk, past, "cancel")
    review(desk, submit(desk))
    desk.call("update_teach_target", target_id=home, hours_per_session=2)
    restored = update(desk, past, "restore")
    assert (restored["status"], roll(restored)) == ("done", roll(called))
    assert "张三's lesson at 2027-01-17" in restored["warnings"][0]
    assert [account(desk, pupil) for pupil in pupils] == [(-1, 0), (-1, 0), (0, 1)]
    desk.call("take_attendance", session_id=past, present=pupils[1:])
    assert [account(desk, pupil) for pupil in pupils] == [(-1, 0)] * 3


def test_restoring_checks_the_slot_books_newcomers_and_spares_a_make_up_that_was_had(desk):
    home = new_class(desk)
    made_up = new_student(desk, "张三", home)
    [off] = schedule(desk, home, "2027-01-09")
    update(desk, off, "cancel")
    update(desk, schedule(desk, made_up, "2027-01-03", makeup=True)[0], "mark_done")
    new_student(desk, "李四", home)
    [other] = schedule(desk, new_class(desk, "B班"), "2027-01-09")
    with pytest.raises(ToolFailed, match=f"teacher 李老师.*{other}"):
        update(desk, off, "restore")
    update(desk, other, "delete")
    assert roll(update(desk, off, "restore")) == {"张三": "leave", "李四": "booked"}
    assert account(desk, made_up) == (-1, 0)


def test_undoing_a_cancellation_or_a_leave_moves_the_plans_lessons_back(desk):
    pupil = new_student(desk, course_name="数学")
    lessons = [{"seq": seq, "title": f"第{seq}讲"} for seq in (1, 2, 3)]
    plan = desk.call("upsert_course_plan", plan={"name": "计划", "target_id": pupil}, lessons=lessons)
    first, *_ = schedule(desk, pupil, "2027-01-09", "2027-01-16", "2027-01-23", plan_id=plan["plan_id"])
    before = sessions(desk)
    for act, undo in (("cancel", "restore"), ("leave", "withdraw_leave")):
        assert update(desk, first, act)["overflow"]
        update(desk, first, undo)
        assert sessions(desk) == before


def test_clearing_a_roll_call_keeps_only_the_leaves_taken_before_it(any_desk):
    desk = any_desk
    home, other = new_class(desk), new_class(desk, "B班")
    pupils = [new_student(desk, name, home) for name in ("张三", "李四", "王五")]
    [ahead] = schedule(desk, home, "2027-02-06")
    before = update(desk, ahead, "leave", student_id=pupils[2])
    desk.call("take_attendance", session_id=ahead, leave=pupils[1:2])
    cleared = update(desk, ahead, "撤销点名")
    assert (cleared["status"], roll(cleared)) == ("scheduled", roll(before))
    assert [account(desk, pupil) for pupil in pupils] == [(0, 0), (0, 0), (0, 1)]
    desk.call("enroll_students", class_id=other, student_ids=pupils[:1], action="transfer")
    assert "张三" not in roll(sessions(desk)[0])
    assert [(e["kind"], e["session_time"]) for e in ledger(desk, pupils[0])] == [
        (kind, "2027-02-06 09:00") for kind in ("reversal", "charge")
    ]


def test_a_seat_that_was_given_away_names_the_pupil_who_wants_it_back(desk):
    home = new_class(desk, capacity=1)
    away = new_student(desk, "李四", home)
    new_student(desk, "张三", course_name="数学")
    [session_id] = schedule(desk, home, "2027-01-17")
    update(desk, session_id, "leave", student_id=away)
    review(desk, submit(desk))
    with pytest.raises(ToolFailed, match="no seat for 李四"):
        update(desk, session_id, "withdraw_leave", student_id=away)
    with pytest.raises(ToolFailed, match="no seat for 李四"):
        desk.call("take_attendance", session_id=session_id, present=[away])


def test_a_waived_make_up_is_neither_owed_nor_bookable_until_it_is_owed_again(any_desk):
    desk = any_desk
    home = new_class(desk)
    waived, owed = new_student(desk, "张三", home), new_student(desk, "李四", home)
    [off] = schedule(desk, home, "2027-01-09")
    schedule(desk, new_class(desk, "B班"), "2027-01-17")
    update(desk, off, "cancel")
    update(desk, off, "waive_makeup", student_id=waived)
    assert (account(desk, waived), account(desk, owed)) == ((0, 0), (0, 1))
    assert submit(desk)["reason"] == "NO_LESSON_TO_MOVE"
    schedule(desk, home, "2027-01-20", "2027-01-21", makeup=True)
    new_student(desk, "王五", home)
    assert [roll(session) for session in sessions(desk)[2:]] == [{"李四": "booked"}, {}]
    update(desk, off, "owe_makeup")
    assert (account(desk, waived), account(desk, owed)) == ((0, 1), (0, 0))


def test_deleting_owes_nobody_anything_and_sends_a_guest_home(any_desk):
    desk = any_desk
    home, other = new_class(desk), new_class(desk, "B班")
    guest, member, mover = (
        new_student(desk, name, group) for name, group in (("张三", home), ("李四", other), ("王五", other))
    )
    schedule(desk, home, "2027-01-09")
    [slip] = schedule(desk, other, "2027-01-17")
    review(desk, submit(desk))
    review(desk, submit(desk, "2027-01-09", "王五"))
    update(desk, slip, "mark_done")
    assert update(desk, slip, "delete")["deleted"]
    assert [roll(session) for session in sessions(desk)] == [{"张三": "booked"}]
    assert [account(desk, pupil) for pupil in (guest, member, mover)] == [(0, 0)] * 3
    assert [entry["hours"] for entry in ledger(desk, member)] == [1, -1]
    assert statuses(desk) == ["CANCELLED"] * 2
    file = school_file.parse(json.dumps(exported(desk)).encode())
    assert not any(school_import.load(desk.context(), file).created.values())


def test_a_refused_transfer_leaves_the_pupil_in_their_class(any_desk):
    desk = any_desk
    home, other = new_class(desk), new_class(desk, "B班", capacity=1)
    pupil, _ = new_student(desk, "张三", home), new_student(desk, "李四", other)
    schedule(desk, home, "2027-01-09")
    schedule(desk, other, "2027-01-09", teacher="王老师")
    transfer = {"class_id": other, "student_ids": [pupil], "action": "转班"}
    with pytest.raises(ToolFailed, match="B班 is full"):
        desk.call("enroll_students", **transfer)
    assert "张三" in roll(sessions(desk, target_id=home)[0])
    desk.call("update_teach_target", target_id=other, capacity=2)
    assert [desk.call("enroll_students", **transfer)["seats_freed"] for _ in range(2)] == [1, 0]
    assert [session["target_id"] for session in sessions(desk, target_id=pupil)] == [other]


def test_merging_counts_a_shared_lesson_once_and_keeps_the_rest(any_desk):
    desk = any_desk
    home = new_class(desk)
    kept = new_student(desk, "张三", home, phone="13800000001")
    spare = new_student(desk, "张三", home, phone="13900000002", grade="初二")
    for pupil in (kept, spare):
        desk.call("add_hours", student_id=pupil, course_name="数学", hours=10)
    past, _ = schedule(desk, home, "2027-01-02", "2027-01-09")
    schedule(desk, spare, "2027-01-10")
    desk.call("take_attendance", session_id=past, absent=[kept])
    before, pair = sessions(desk), {"student_id": kept, "duplicate_id": spare}
    rehearsed = desk.call("merge_students", **pair, dry_run=True)
    assert sessions(desk) == before
    assert desk.call("merge_students", **pair) == rehearsed | {"dry_run": False}
    assert account(desk, kept) == (19, 0)
    assert [[seat["status"] for seat in s["students"]] for s in sessions(desk)] == [
        ["present"],
        ["booked"],
        ["booked"],
    ]
    [pupil] = desk.call("list_teach_targets", kind="student", include_archived=True)["items"]
    assert (pupil["grade"], len(pupil["enrolments"])) == ("初二", 2)
    assert "13900000002" in pupil["notes"]


def test_merging_carries_results_over_unless_both_sat_the_same_test(any_desk):
    desk = any_desk
    kept, spare, classmate = (new_student(desk, name) for name in ("张三", "张叁", "李四"))
    items = [{"stem": f"求 ${n}+1$ 的值。"} for n in (1, 2)]
    paper_id = desk.call("ingest_items", items=items, paper_name="小测")["paper_id"]
    for attempt, sat in enumerate(([kept, classmate], [spare]), 1):
        results = [{"student_id": pupil, "wrong": [attempt]} for pupil in sat]
        desk.call("submit_review", paper_id=paper_id, students=results, attempt=attempt)
    with pytest.raises(ToolFailed, match="Both records have results"):
        desk.call("merge_students", student_id=kept, duplicate_id=classmate)
    desk.call("merge_students", student_id=kept, duplicate_id=spare)
    [paper] = desk.call("build_mistake_paper", target_id=kept)["papers"]
    assert len(paper["question_ids"]) == 2


def test_merging_knows_every_column_that_can_name_a_student():
    columns = [column for table in all_tables().tables.values() for column in table.columns]
    naming = {str(c) for c in columns if any(k.column.table.name == "teach_targets" for k in c.foreign_keys)}
    assert naming == {
        "card_pages.class_id",
        "card_sets.class_id",
        "enrolments.class_id",
        "review_sheets.class_id",
        *(str(c.expression) for c in REFERENCES),
    }


def test_a_teacher_keeps_only_their_own_courses_hours_and_an_archived_debt_shows(any_desk):
    maths, english = any_desk.user("李老师"), any_desk.user("周老师")
    pupil = new_student(maths, "张三", new_class(maths))
    group = new_class(english, "E班", course_name="英语", teacher="周老师")
    any_desk.call("enroll_students", class_id=group, student_ids=[pupil])
    maths.call("add_hours", student_id=pupil, course_name="数学", hours=20, note="收据 1")
    english.call("add_hours", student_id=pupil, course_name="英语", hours=-3)
    with pytest.raises(ToolFailed, match="FORBIDDEN"):
        english.call("add_hours", student_id=pupil, course_name="数学", hours=-5)
    assert (account(maths, pupil), account(english, pupil)) == ((20, 0), (-3, 0))
    assert [[e["made_by"] for e in ledger(who, pupil)] for who in (maths, english, any_desk)] == [
        ["李老师"],
        ["周老师"],
        ["周老师", "李老师"],
    ]
    any_desk.call("update_teach_target", target_id=pupil, archived=True)
    [debt] = any_desk.call("get_hours", below=0)["balances"]
    assert (debt["hours"], debt["archived"]) == (-3, True)


def test_a_school_from_before_rates_were_kept_corrects_at_the_old_rate(desk):
    home = new_class(desk)
    pupil = new_student(desk, "张三", home)
    missed, off = schedule(desk, home, "2027-01-02", "2027-01-09")
    desk.call("take_attendance", session_id=missed, absent=[pupil])
    update(desk, off, "cancel")
    with desk.context().transaction(write=True) as tx:  # as the migration leaves them
        stored = school.load(tx.db)
        for session in stored.sessions:
            session.rate = None
        for booking in stored.bookings:
            booking.before_cancel = booking.before_roll_call = None
    desk.call("update_teach_target", target_id=home, hours_per_session=2)
    desk.call("take_attendance", session_id=missed, present=[pupil])
    assert "not recorded who was on leave" in update(desk, off, "restore")["warnings"][0]
    assert account(desk, pupil) == (-1, 0)
