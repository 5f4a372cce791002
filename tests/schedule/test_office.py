import io
import json
import time

import httpx
import pytest
from icalendar import Calendar
from openpyxl import load_workbook

from services.schedule.exchange import school_file, school_import
from tests.schedule.office import account, meeting, new_class, new_student, schedule, sessions, update
from tests.schedule.schools import exported, review, statuses, submit
from tests.support.desk import ToolFailed


def test_moving_onto_a_busy_teacher_is_refused_alike_by_rest_and_mcp(desk):
    [busy] = schedule(desk, new_class(desk), "2027-01-09")
    [moving] = schedule(desk, new_class(desk, "B班"), "2027-01-10")
    with pytest.raises(ToolFailed, match=f"teacher 李老师.*2027-01-09 09:00–10:30 A班.*{busy}") as refusal:
        update(desk, moving, "reschedule", date="2027-01-09", start="10:00")
    rest = desk.http.patch(
        f"/api/sessions/{moving}", json={"action": "reschedule", "date": "2027-01-09", "start": "10:00"}
    )
    assert (rest.status_code, rest.json()["message"]) == (409, refusal.value.message)
    assert sessions(desk)[1]["date"] == "2027-01-10"
    assert update(desk, moving, "reschedule", date="2027-01-09", start="10:30")["end"] == "12:00"


def test_a_conflict_saves_nothing_and_a_retry_adds_nothing(desk):
    class_id = new_class(desk)
    items = [meeting("2027-01-09"), meeting("2027-01-09", "10:00", "11:00"), meeting("2027-01-10")]
    refused = desk.call("schedule_sessions", target_id=class_id, items=items)
    assert (refused["created"], refused["conflicts"][0]["kind"], sessions(desk)) == ([], "teacher", [])
    for created in (3, 0):
        assert (
            len(desk.call("schedule_sessions", target_id=class_id, items=items, force=True)["created"])
            == created
        )


def test_moving_the_following_tuesdays_leaves_the_thursdays(desk):
    rule = {"from": "2028-03-06", "count": 6, "weekdays": ["周二", "thu"], "start": "18:00", "end": "19:00"}
    reply = desk.call("schedule_sessions", target_id=new_class(desk), repeat=rule)
    assert "2028" in reply["warnings"][0]
    update(desk, reply["created"][2]["session_id"], "reschedule", date="2028-03-15", scope="following")
    assert [session["date"][-2:] for session in sessions(desk)] == ["07", "09", "15", "16", "22", "23"]


def test_capacity_is_checked_in_every_session_and_the_full_one_is_named(desk):
    home, other = new_class(desk, capacity=2), new_class(desk, "B班", capacity=2)
    new_student(desk, "张三", home)
    away = new_student(desk, "李四", other)
    schedule(desk, home, "2027-01-09")
    _, full = schedule(desk, other, "2027-01-10", "2027-01-17")
    review(desk, submit(desk))
    late = new_student(desk, "王五")
    with pytest.raises(ToolFailed, match=full):
        desk.call("enroll_students", class_id=other, student_ids=[late], force=True)
    with pytest.raises(ToolFailed, match=full):
        desk.call("update_teach_target", target_id=other, capacity=1)
    update(desk, full, "leave", student_id=away)
    desk.call("update_teach_target", target_id=other, capacity=1)
    with pytest.raises(ToolFailed, match=full):
        desk.call("take_attendance", session_id=full, present=[away])


def test_cancelling_refunds_rejects_those_moving_in_and_owes_the_rest(desk):
    home, other = new_class(desk), new_class(desk, "B班")
    leaving, staying, coming = (
        new_student(desk, "张三", home),
        new_student(desk, "李四", home),
        new_student(desk, "王五", other),
    )
    past, cancelled = schedule(desk, home, "2027-01-02", "2027-01-09")
    schedule(desk, other, "2027-01-17")
    update(desk, past, "mark_done")
    assert account(desk, staying) == (-1, 0)
    out = submit(desk)
    submit(desk, "2027-01-09", "王五")
    update(desk, cancelled, "cancel")
    assert statuses(desk) == ["PENDING_AUDIT", "REJECTED"]
    assert review(desk, out)["status"] == "SUCCESS"
    assert [account(desk, s) for s in (leaving, staying, coming)] == [(-1, 0), (-1, 1), (0, 0)]
    update(desk, past, "cancel")
    assert account(desk, staying) == (0, 2)
    schedule(desk, home, "2027-01-20", makeup=True)
    assert account(desk, staying) == (0, 1)


def test_leaving_a_class_frees_its_coming_seats_wherever_they_moved(desk):
    home, other = new_class(desk), new_class(desk, "B班")
    student_id = new_student(desk, "张三", home)
    schedule(desk, home, "2027-01-02", "2027-01-09", "2027-01-16")
    schedule(desk, other, "2027-01-17")
    review(desk, submit(desk))
    assert (
        desk.call("enroll_students", class_id=home, student_ids=[student_id], action="leave")["seats_freed"]
        == 2
    )
    assert [len(session["students"]) for session in sessions(desk)] == [1, 0, 0, 0]


def test_hours_are_exact_and_an_absence_costs_the_set_share(make_desk):
    desk = make_desk(absence_charge="0.5")
    student_id = new_student(desk, course_name="数学", hours_per_session=0.2)
    for key in ("a", "b", "c", "c"):
        desk.call("add_hours", student_id=student_id, course_name="数学", hours=0.1, key=key)
    [session_id] = schedule(desk, student_id, "2027-01-02")
    desk.call("take_attendance", session_id=session_id, absent=[student_id])
    assert account(desk, student_id) == (0.2, 0)
    desk.call("take_attendance", session_id=session_id, present=[student_id])
    entries = desk.call("get_hours", student_id=student_id)["entries"]
    assert [(e["kind"], e["hours"]) for e in entries[:3]] == [
        ("charge", -0.2),
        ("reversal", 0.1),
        ("charge", -0.1),
    ]


def test_a_substitute_sees_one_session_and_other_teachers_only_its_time(desk):
    owner, stand_in = desk.user("李老师"), desk.user("王老师")
    class_id = new_class(owner, location="101")
    student_id = new_student(owner, "张三", class_id)
    covered, hidden = schedule(owner, class_id, "2027-01-09", "2027-01-16")
    update(owner, covered, "substitute", teacher="王老师")
    assert [session["session_id"] for session in sessions(stand_in)] == [covered]
    for tool, arguments, code in [
        ("take_attendance", {"session_id": hidden}, "NOT_FOUND"),
        ("get_hours", {"student_id": student_id}, "NOT_FOUND"),
        ("get_calendar_link", {"target_id": class_id}, "NOT_FOUND"),
        ("update_session", {"session_id": covered, "action": "cancel"}, "FORBIDDEN"),
    ]:
        with pytest.raises(ToolFailed, match=code):
            stand_in.call(tool, **arguments)
    assert (
        stand_in.http.get(stand_in.call("take_attendance", session_id=covered)["view_url"]).status_code == 200
    )
    own = new_class(stand_in, "B班", teacher="王老师", location="101")
    [clash] = stand_in.call("schedule_sessions", target_id=own, items=[meeting("2027-01-16")])["conflicts"]
    assert (clash["kind"], clash["session_id"], clash["with"]) == ("room", None, "2027-01-16 09:00–10:30")


@pytest.fixture(params=["UTC", "America/New_York", "Asia/Kolkata"])
def server_zone(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


@pytest.mark.usefixtures("server_zone")
def test_the_feed_is_in_utc_keeps_its_uid_hides_classmates_and_can_be_revoked(desk):
    desk = desk.user("校长", "admin")
    class_id = new_class(desk)
    student_id, _ = new_student(desk, "张三", class_id), new_student(desk, "李四", class_id)
    [session_id] = schedule(desk, class_id, meeting("2027-01-09", content="函数\nEND:VEVENT"))
    url = desk.call("get_calendar_link", target_id=student_id)["url"]
    before = httpx.get(url).text
    assert "DTSTART:20270109T010000Z" in before
    assert "李四" not in before
    update(desk, session_id, "reschedule", date="2027-01-10")
    [old], [new] = (Calendar.from_ical(text).walk("VEVENT") for text in (before, httpx.get(url).text))
    assert (new["uid"], new["sequence"], new["dtstart"].dt.day) == (old["uid"], old["sequence"] + 1, 10)
    desk.call("get_calendar_link", target_id=student_id, revoke=True)
    assert httpx.get(url).status_code == 404


def test_the_workbook_has_four_sheets_and_keeps_a_formula_as_text(desk):
    class_id = new_class(desk, hours_per_session=2)
    new_student(desk, "=1+1", class_id)
    update(desk, schedule(desk, class_id, "2027-01-02")[0], "mark_done")
    reply = desk.call("export_schedule", start="2027-01-01", end="2027-01-31", format="xlsx")
    book = load_workbook(io.BytesIO(desk.http.get(reply["url"]).content))
    assert book.sheetnames == ["课表", "考勤", "课时余额", "教师课时"]
    assert [(c.value, c.data_type) for c in (book["考勤"]["E2"], book["课时余额"]["A2"])] == [
        ("=1+1", "s")
    ] * 2
    assert list(book["教师课时"].values)[1] == ("李老师", 1, 2, 1.5)


def test_the_school_file_carries_cancellations_leaves_tutoring_and_namesakes(desk, make_desk):
    class_id = new_class(desk, capacity=5)
    absentee = new_student(desk, "张三", class_id, phone="0123")
    twins = [new_student(desk, "王芳", class_id, key=key) for key in "ab"]
    first, second, _ = schedule(desk, class_id, "2027-01-02", "2027-01-09", "2027-01-16")
    schedule(desk, twins[0], "2027-01-17", course_name="数学")
    schedule(desk, new_class(desk, "B班", capacity=5), "2027-01-18")
    desk.call("take_attendance", session_id=first, leave=[absentee])
    update(desk, second, "cancel")
    assert submit(desk, "2027-01-18")["result"] == "PENDING_AUDIT"
    file, elsewhere = exported(desk), make_desk()
    parsed = school_file.parse(json.dumps(file).encode())
    assert not any(school_import.load(desk.context(), parsed).created.values())
    school_import.load(elsewhere.context(), parsed)
    assert not any(school_import.load(elsewhere.context(), parsed).created.values())

    def summary(school):
        owed = sorted((b["student_name"], b["makeups_owed"]) for b in school.call("get_hours")["balances"])
        held = [
            (s["target_kind"], s["target_name"], s["status"] == "cancelled", s["seats_left"])
            for s in sessions(school)
        ]
        return owed, held, exported(school)["requests"]

    assert summary(elsewhere) == summary(desk)


def test_roll_call_on_a_phone_charges_and_every_page_fits(demo_desk, page):
    demo = demo_desk
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{demo.url}/schedule")
    page.get_by_role("link", name="初二数学A班").click()
    page.get_by_role("radiogroup", name="张三").get_by_label("缺勤").check()
    page.get_by_label("这节课还没有开始").check()
    page.get_by_role("button", name="完成点名").click()
    page.get_by_role("link", name="张三").click()
    assert "1\n缺勤" in page.inner_text(".stats")
    [tutored] = demo.call("list_teach_targets", keyword="沈")["items"]
    [group] = demo.call("list_teach_targets", keyword="数学A")["items"]
    paths = [f"/targets/{target['target_id']}" for target in (tutored, group)]
    for path in [
        "/schedule",
        "/targets",
        "/hours",
        "/sessions/math-a2",
        f"/plans/{tutored['plans'][0]['plan_id']}",
        *paths,
    ]:
        assert page.goto(demo.url + path).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, path
