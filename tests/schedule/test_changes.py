from datetime import datetime

import pytest
from sqlalchemy import select

from services.schedule import seats
from storage.schedule.tables import Booking, TeachTarget
from tests.schedule.schools import (
    booked,
    exported,
    query,
    review,
    seats_of,
    slot,
    small_school,
    statuses,
    submit,
)
from tests.support.desk import ToolFailed


def at(desk, time):
    desk.clock.set(datetime.fromisoformat(time + "+08:00"))


def set_booking(desk, name, slot_id, status):
    with desk.context().transaction(write=True) as tx:
        found = (
            select(Booking).join(TeachTarget).where(TeachTarget.name == name, Booking.session_id == slot_id)
        )
        seats.set_status(tx.db.scalars(found).one(), status)


@pytest.mark.over_mcp
def test_wrong_digits_fail_and_right_ones_hold_a_seat(school):
    wrong = submit(school, phone_last4="0000")
    assert (wrong["status"], wrong["result"], wrong["reason"]) == ("ok", "FAILED", "PHONE_MISMATCH")
    assert (wrong["audit"], wrong["updated_schedule"]) == (None, None)
    assert wrong["message"] == "调课未成功：学员姓名与手机号后四位对不上，请核对后再试。"

    right = submit(school, phone_last4="0123")
    assert (right["result"], right["audit"]) == ("PENDING_AUDIT", {"eta_seconds": 180})
    assert right["updated_schedule"] == {"time": "2027-01-17 10:00", "teacher": "李老师", "location": "101"}
    assert right["original_schedule"]["time"] == "2027-01-09 10:00"
    assert booked(school, "sat1", "sun") == [7, 6]
    assert seats_of(school) == ["sat1", "sat2"]
    assert statuses(school) == ["FAILED", "PENDING_AUDIT"]


@pytest.mark.parametrize(
    ("decision", "status", "counts", "kept"),
    [
        ("approve", "SUCCESS", [6, 6], "sun"),
        ("拒绝", "REJECTED", [7, 5], "sat1"),
        ("Cancel", "CANCELLED", [7, 5], "sat1"),
    ],
)
def test_a_decision_leaves_exactly_one_seat_and_is_final(school, decision, status, counts, kept):
    request = submit(school)
    assert review(school, request, decision)["status"] == status
    assert review(school, request, decision)["status"] == status
    with pytest.raises(ToolFailed, match=status):
        review(school, request, "reject" if decision == "approve" else "approve")
    assert booked(school, "sat1", "sun") == counts
    assert seats_of(school) == [kept, "sat2"]


def test_direct_success_moves_at_once_and_can_move_back(open_school):
    school = open_school(schedule_direct_success=True)
    reply = submit(school)
    assert (reply["result"], reply["audit"]) == ("SUCCESS", None)
    assert seats_of(school) == ["sun", "sat2"]
    assert submit(school, "2027-01-09")["original_schedule"]["time"] == "2027-01-17 10:00"
    assert submit(school)["request_id"] != reply["request_id"]
    assert booked(school, "sat1", "sun") == [6, 6]


def test_a_retry_reports_the_earlier_request_even_when_it_took_the_last_seat(school):
    first = submit(school, "2027-01-18")
    assert query(school, "2027-01-18")["requested"]["reason"] == "FULL"
    assert submit(school, "2027/1/18", phone_last4=123) == first
    review(school, first)
    again = submit(school, "2027-01-18", original_date="2027-01-23")
    assert (again["result"], again["request_id"]) == ("SUCCESS", first["request_id"])
    assert statuses(school) == ["SUCCESS"]


def test_another_target_replaces_the_pending_request_but_a_failure_does_not(school):
    submit(school, original_date="2027-01-09")
    full = submit(school, "2027-01-16", original_date="2027-01-09")
    assert full["reason"] == "SLOT_NOT_FOUND_OR_FULL"
    assert [found["slot_id"] for found in full["alternatives"]] == ["wang", "last"]
    assert booked(school, "sun", "wang") == [6, 1]
    submit(school, "2027-01-15", original_date="2027-01-09")
    assert booked(school, "sun", "wang") == [5, 2]
    assert statuses(school) == ["CANCELLED", "FAILED", "PENDING_AUDIT"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"name": "无名"}, "STUDENT_NOT_FOUND"),
        ({"name": "王芳"}, "AMBIGUOUS_STUDENT"),
        ({"name": "赵六", "phone_last4": "0123"}, "PHONE_MISMATCH"),
        ({"name": "李四"}, "AMBIGUOUS_COURSE"),
        ({"name": "李四", "course_name": "初二数学"}, "TIME_CONFLICT"),
        ({"target_date": "2027-01-09"}, "TIME_CONFLICT"),
        ({"original_date": "2027-01-10"}, "NO_LESSON_TO_MOVE"),
        ({"course_name": "初二英语"}, "NO_LESSON_TO_MOVE"),
        ({"target_date": "2027-01-12"}, "SLOT_NOT_FOUND_OR_FULL"),
        ({"slot_id": "eng1"}, "SLOT_NOT_FOUND_OR_FULL"),
    ],
)
def test_a_failure_is_recorded_and_moves_nothing(school, arguments, reason):
    before = exported(school)
    assert submit(school, **arguments)["reason"] == reason
    after = exported(school)
    assert [(row["status"], row["reason"]) for row in after["requests"]] == [("FAILED", reason)]
    assert (after["slots"], after["courses"]) == (before["slots"], before["courses"])


def test_digits_dates_and_slots_settle_what_is_meant(school):
    namesake = submit(school, name="王芳", phone_last4="138 0000 ２２２２")
    assert namesake["original_schedule"]["teacher"] == "王老师"
    assert submit(school, "2027-01-24", name="李四", slot_id="eng2")["result"] == "PENDING_AUDIT"
    assert submit(school, "2027-01-15", name="李四", original_date="2027-01-09")["result"] == "PENDING_AUDIT"


def test_a_session_is_chosen_by_content_then_teacher_then_time(open_school):
    file = small_school()
    file["slots"] += [
        slot("early", "2027-01-12 08:00", teacher="王老师", content="复习"),
        slot("teacher", "2027-01-12 10:00", content="复习"),
        slot("content", "2027-01-12 14:00", teacher="王老师", capacity=1),
    ]
    school = open_school(file)
    assert submit(school, "2027-01-12")["updated_schedule"]["time"] == "2027-01-12 14:00"
    assert submit(school, "2027-01-12", name="赵六")["updated_schedule"]["time"] == "2027-01-12 10:00"
    assert submit(school, "2027-01-12", name="新生")["updated_schedule"]["time"] == "2027-01-12 08:00"
    assert submit(school, "2027-01-12", slot_id="early")["updated_schedule"]["time"] == "2027-01-12 08:00"


def test_a_student_without_bookings_gains_one_seat(school):
    assert submit(school, name="新生")["original_schedule"] is None
    review(school, submit(school, "2027-01-15", name="新生"))
    assert seats_of(school, "新生") == ["wang"]
    assert booked(school, "sun") == [5]


def test_a_leave_is_made_up_once_and_before_any_other_lesson_is_given_up(school):
    set_booking(school, "张三", "sat1", "leave")
    at(school, "2027-01-10T09:00")
    submit(school, "2027-01-15")
    request = submit(school, "2027-01-18")
    assert request["original_schedule"]["time"] == "2027-01-09 10:00"
    review(school, request)
    assert seats_of(school) == ["last", "sat2"]
    assert submit(school, original_date="2027-01-09")["reason"] == "NO_LESSON_TO_MOVE"


def test_approval_checks_the_old_seat_again(school):
    request = submit(school)
    set_booking(school, "张三", "sat1", "present")
    with pytest.raises(ToolFailed, match="NO_LESSON_TO_MOVE"):
        review(school, request)
    assert statuses(school) == ["PENDING_AUDIT"]


@pytest.mark.parametrize(
    ("original_date", "deadline"), [("2027-01-09", "2027-01-09T10:00"), ("2027-01-23", "2027-01-17T10:00")]
)
def test_a_request_expires_when_either_lesson_starts(school, original_date, deadline):
    request = submit(school, original_date=original_date)
    at(school, deadline)
    school.clock.advance(seconds=-1)
    assert statuses(school) == ["PENDING_AUDIT"]
    school.clock.advance(seconds=1)
    with pytest.raises(ToolFailed, match="EXPIRED"):
        review(school, request)
    assert booked(school, "sun") == [5]
    assert seats_of(school) == ["sat1", "sat2"]


def test_a_slot_query_sees_the_seat_that_an_expiry_frees(school):
    submit(school, "2027-01-18", original_date="2027-01-09")
    at(school, "2027-01-09T10:00")
    assert query(school, "2027-01-18")["requested"]["reason"] == "AVAILABLE"


def test_auto_approval_comes_after_180_seconds_however_late_it_is_noticed(open_school):
    school = open_school(auto_approve=True)
    submit(school)
    school.clock.advance(seconds=179)
    assert submit(school)["result"] == "PENDING_AUDIT"
    school.clock.advance(seconds=1)
    assert submit(school)["result"] == "SUCCESS"

    submit(school, name="赵六")
    at(school, "2027-02-01T00:00")
    [change] = school.call("list_schedule_changes", student_name="赵六")["items"]
    assert (change["status"], change["decided_at"]) == ("SUCCESS", "2027-01-02T09:06:00+08:00")


def test_expiry_beats_an_auto_approval_that_would_come_too_late(open_school):
    school = open_school(auto_approve=True)
    at(school, "2027-01-09T09:59")
    submit(school)
    school.clock.advance(seconds=600)
    assert statuses(school) == ["EXPIRED"]


def test_the_list_filters_and_pages(school):
    submit(school, phone_last4="0000")
    pending = submit(school)
    listed = school.call("list_schedule_changes", page_size=1)
    assert (listed["total"], [item["request_id"] for item in listed["items"]]) == (2, [pending["request_id"]])
    assert school.call("list_schedule_changes", status="failed")["items"][0]["reason"] == "PHONE_MISMATCH"
    assert school.call("list_schedule_changes", status="待审核", student_name="李四")["total"] == 0


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"target_date": "2027-02-30"}, "target_date.*2027-02-30"),
        ({"phone_last4": "12"}, "phone_last4"),
        ({"name": "  "}, "student_name"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(school, arguments, named):
    before = exported(school)
    with pytest.raises(ToolFailed, match=named) as failure:
        submit(school, **arguments)
    assert failure.value.code == "INVALID_INPUT"
    assert exported(school) == before
