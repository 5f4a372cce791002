import io

import httpx
import pytest
from icalendar import Calendar
from openpyxl import load_workbook

from tests.schedule.office import account, meeting, new_class, new_student, schedule, sessions, update
from tests.schedule.schools import review, submit
from tests.support.desk import ToolFailed

DAY = "2027-01-09"


def feed(desk, target_id):
    return Calendar.from_ical(httpx.get(desk.call("get_calendar_link", target_id=target_id)["url"]).text)


def saturday(desk):
    """Two classes, with a brother and sister, a child of another family, and one on leave."""
    maths, english = new_class(desk), new_class(desk, "E班", course_name="英语", teacher="周老师")
    pupils = [
        new_student(desk, "张三", maths, phone="13800000001"),
        new_student(desk, "张小妹", english, phone="13800000001"),
        new_student(desk, "李四", english, phone="0001"),
        new_student(desk, "王五", english),
    ]
    schedule(desk, maths, DAY)
    update(desk, schedule(desk, english, meeting(DAY, "14:00", "15:00"))[0], "leave", student_id=pupils[3])
    return pupils


def test_a_cancelled_day_tells_each_family_once_and_can_be_restored(any_desk):
    desk = any_desk
    pupils, before = saturday(desk), sessions(desk)
    typhoon = {"date": DAY, "action": "cancel", "reason": "台风"}
    rehearsed = desk.call("change_day", **typhoon, dry_run=True)
    assert sessions(desk) == before
    done = desk.call("change_day", **typhoon)
    assert done == rehearsed | {"dry_run": False}
    assert [each["student_names"] for each in done["messages"]] == [["张三", "张小妹"], ["李四"]]
    assert done["messages"][1]["message"] == (
        "家长您好：因台风，李四原定1月9日（周六）14:00 的英语课停课。停课不扣课时，补课时间另行安排。"
    )
    assert [account(desk, pupil) for pupil in pupils] == [(0, 1)] * 4
    assert desk.call("change_day", **typhoon)["messages"] == []
    assert len(desk.call("change_day", date=DAY, action="restore")["messages"]) == 2
    assert sessions(desk) == [session | {"note": "台风"} for session in before]


def test_a_day_moves_whole_or_not_at_all_and_the_feed_follows(any_desk):
    desk = any_desk
    pupils = saturday(desk)
    schedule(desk, new_class(desk, "F班", teacher="周老师"), meeting("2027-01-10", "14:30", "16:00"))
    before, move = sessions(desk), {"date": DAY, "action": "move", "to_date": "2027-01-10"}
    assert desk.call("change_day", **move, dry_run=True)["conflicts"][0]["who"] == "周老师"
    with pytest.raises(ToolFailed, match="teacher 周老师"):
        desk.call("change_day", **move)
    assert sessions(desk) == before
    [told] = desk.call("change_day", **move, teacher="李老师")["messages"]
    assert told["message"] == "家长您好：张三原定1月9日（周六）09:00 的数学课改到1月10日（周日）09:00。"
    assert [feed(desk, pupil).walk("VEVENT")[0]["dtstart"].dt.day for pupil in pupils[:2]] == [10, 9]


def test_a_teacher_follows_their_pupil_into_a_colleagues_class_and_sees_nobody_else(desk):
    own, colleague = desk.user("李老师"), desk.user("王老师")
    home, other = new_class(own), new_class(colleague, "B班", teacher="王老师")
    pupil, _ = new_student(own, "张三", home), new_student(colleague, "李四", other)
    assert [part.name for part in feed(own, pupil).subcomponents] == ["VTIMEZONE"]
    _, excused = schedule(own, home, DAY, "2027-01-23")
    [visited] = schedule(colleague, other, "2027-01-17")
    review(own, submit(own))
    update(own, excused, "leave", student_id=pupil)
    update(colleague, visited, "mark_done", note="李四迟到")
    week = sessions(own, target_id=pupil)
    assert [(s["student_status"], s["opens"]) for s in week] == [("present", False), ("leave", True)]
    assert "李四" not in str(week) + own.http.get(f"/targets/{pupil}").text
    assert [event["status"] for event in feed(own, pupil).walk("VEVENT")] == ["CONFIRMED", "CANCELLED"]
    assert own.call("get_student_profile", target_id=pupil)["attendance"]["present"] == 1
    url = own.call("export_schedule", start=DAY, end="2027-01-31", target_id=pupil)["url"]
    rows = list(load_workbook(io.BytesIO(own.http.get(url).content))["课表"].values)
    assert [row[9] for row in rows[1:]] == ["已点名", "请假"]


def test_the_parents_link_says_what_became_of_the_new_lesson(desk):
    new_student(desk, "张三", home := new_class(desk))
    schedule(desk, home, DAY)
    _, last = schedule(desk, new_class(desk, "B班"), "2027-01-17", "2027-01-24")
    review(desk, first := submit(desk))
    review(desk, second := submit(desk, "2027-01-24"))
    update(desk, last, "cancel")
    for request, words in ((first, "又调到了别的时间"), (second, "已经停课")):
        page = desk.http.get(request["view_url"]).text
        assert (words in page, "调课成功" in page) == (True, False)
    update(desk, last, "restore")
    assert "调课成功" in desk.http.get(second["view_url"]).text
