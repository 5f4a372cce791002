"""The office's daily work through its forms. The test clock starts on Monday 2027-01-04."""

from datetime import datetime

import pytest

from tests.schedule.office import account, meeting, new_class, new_student, schedule, sessions, update
from tests.support.forms import visit


@pytest.fixture
def group(desk):
    return new_class(desk, capacity=2)


@pytest.fixture
def pupil(desk, group):
    return new_student(desk, "张三", group, phone="0001")


def test_a_roll_call_before_the_lesson_asks_first_and_can_be_taken_back(desk, group, pupil):
    [lesson] = schedule(desk, group, "2027-02-01")
    refused = visit(desk, f"/sessions/{lesson}").press("完成点名并扣课时")
    assert "还没有开始" in refused.notes()[0]
    assert account(desk, pupil) == (0, 0)
    taken = refused.press("完成点名并扣课时", early="1")
    assert account(desk, pupil) == (-1, 0)
    taken.press("撤销点名")
    assert account(desk, pupil) == (0, 0)


def test_a_lesson_that_is_over_is_neither_coming_nor_waiting(desk, group, pupil):
    [lesson] = schedule(desk, group, "2027-01-05")
    desk.clock.set(datetime.fromisoformat("2027-01-05T11:00+08:00"))
    for address in (f"/targets/{group}", f"/targets/{pupil}", f"/sessions/{lesson}", "/schedule"):
        page = visit(desk, address)
        assert ("未点名" in page.text, "待上课" in page.text) == (True, False)
        assert not page.document.xpath("//section[h2='接下来的课']//li")


def test_home_shows_no_capacity_for_a_class_without_one(desk):
    schedule(desk, new_class(desk), meeting("2027-01-04", "20:00", "21:00"))
    assert "0 人" in (text := visit(desk, "/").text)
    assert "9999" not in text


def test_namesakes_are_told_apart_among_the_balances(desk, group, pupil):
    new_student(desk, "张三", new_class(desk, "B班"))
    rows = [
        " ".join(row.text_content().split()) for row in visit(desk, "/hours").document.xpath("//tbody/tr")
    ]
    assert sorted(("0001" in row, "A班" in row, "B班" in row) for row in rows) == [
        (False, False, True),
        (True, True, False),
    ]


def test_a_second_tap_adds_nothing(desk, pupil):
    creating = visit(desk, "/targets/new?kind=student").form("添加学员")
    buying = visit(desk, f"/targets/{pupil}").form("登记购买")
    for _ in range(2):
        assert creating.press("添加学员", name="张三").status == 200
        assert buying.press("登记购买", hours="10", amount="500").status == 200
    assert desk.call("list_teach_targets", kind="student")["total"] == 2
    assert account(desk, pupil) == (10, 0)


def test_a_pupil_whom_the_class_refuses_is_not_created(desk, group, pupil):
    new_student(desk, "李四", group)
    assert visit(desk, f"/targets/{group}").press("添加到本班", name="王五").notes() == ["A班已满员。"]
    assert desk.call("list_teach_targets", keyword="王五")["total"] == 0


def test_an_edit_writes_only_what_changed_and_never_ignores_a_cleared_field(desk, group):
    page = visit(desk, f"/targets/{group}")
    assert page.press("保存", capacity="").notes() == ["这一项只能修改，不能清空。"]
    page.press("保存", location="305")
    [saved] = desk.call("list_teach_targets")["items"]
    assert (saved["location"], saved["capacity"], saved["teacher"]) == ("305", 2, "李老师")


def test_scheduling_names_a_clash_and_the_holidays_left_out(desk, group):
    schedule(desk, new_class(desk, "B班"), "2026-09-24")
    weekly = {"date": "2026-09-24", "weeks": "all", "until": "2026-10-08"}
    refused = visit(desk, f"/targets/{group}").press("排入课表", **weekly)
    assert "李老师 在 2026-09-24 09:00–10:30 B班 已有安排" in refused.notes()[0]
    assert refused.press("排入课表", force="1").notes() == ["已排 2 节课。节假日没有排：10月1日。"]


def test_moving_a_start_keeps_the_end_that_the_form_showed(desk, group):
    first, _ = schedule(desk, group, "2027-01-09", "2027-01-16")
    visit(desk, f"/sessions/{first}").press("确定修改", start="09:30", following="1")
    assert [(each["start"], each["end"]) for each in sessions(desk)] == [("09:30", "10:30")] * 2


def test_a_leave_is_waived_owed_again_and_withdrawn(desk, group, pupil):
    [lesson] = schedule(desk, group, "2027-01-09")
    page, owed = visit(desk, f"/sessions/{lesson}").press("登记请假", student_id=pupil), []
    for button in ("不再补课", "恢复待补", "销假"):
        page = page.press(button)
        owed.append(account(desk, pupil)[1])
    assert owed == [0, 1, 0]
    page.press("确定删除")
    assert sessions(desk) == []


def test_a_make_up_that_is_no_longer_owed_moves_no_other_lesson(desk, group, pupil):
    first, _ = schedule(desk, group, "2027-01-09", "2027-01-16")
    [other] = schedule(desk, new_class(desk, "B班"), "2027-01-10")
    update(desk, first, "leave", student_id=pupil)
    page = visit(desk, f"/targets/{pupil}")
    update(desk, first, "withdraw_leave", student_id=pupil)
    assert page.press("约补课", seat=f"2027-01-10 {other}").status == 409
    assert sessions(desk)[1]["students"] == []


def test_two_records_are_merged_after_a_preview(desk, pupil):
    twin = new_student(desk, "张叁")
    desk.call("add_hours", student_id=twin, course_name="数学", hours=5)
    preview = visit(desk, f"/targets/{pupil}/merge?duplicate_id={twin}")
    assert account(desk, pupil) == (0, 0)
    preview.press("确认合并")
    assert account(desk, pupil) == (5, 0)


def test_a_refund_is_recorded_only_at_the_sum_that_was_shown(desk, group, pupil):
    [lesson] = schedule(desk, group, "2027-01-03")
    page = visit(desk, f"/targets/{pupil}").press("登记购买", hours="3", amount="100", gift_hours="1")
    preview = visit(desk, page.link("计算数学退费"))
    assert "100.00 元" in preview.text
    update(desk, lesson, "mark_done")
    again = preview.press("确认退费")
    assert (again.status, "66.67 元" in again.text) == (409, True)
    assert again.press("确认退费").notes() == ["已登记退费 66.67 元。"]
    assert account(desk, pupil) == (0, 0)


def test_a_day_is_cancelled_after_a_preview_and_each_family_gets_a_message(desk, group, pupil):
    schedule(desk, group, "2027-01-09")
    preview = visit(desk, "/schedule/day?date=2027-01-09&action=cancel&to_date=2027-01-10&reason=台风")
    assert account(desk, pupil) == (0, 0)
    assert "因台风，张三原定1月9日" in preview.press("确认停课").text
    assert account(desk, pupil) == (0, 1)


def test_one_receipt_number_is_credited_once_whoever_enters_it(desk, pupil):
    purchase = {"hours": "10", "amount": "500", "receipt": "0417"}
    for clerk in (desk.user("校长", "admin"), desk.user("李老师", "teacher")):
        page = visit(clerk, f"/targets/{pupil}").press("登记购买", **purchase)
    assert "校长已经登记过这一笔，没有重复添加。" in page.notes()
    assert "收据号 0417 经手：校长" in page.text
    assert [entry["hours"] for entry in clerk.call("get_hours", student_id=pupil)["entries"]] == [10]


def test_a_teacher_books_a_make_up_in_a_colleagues_class_and_the_week_shows_both(desk, group, pupil):
    [missed] = schedule(desk, group, "2027-01-09")
    [other] = schedule(desk, new_class(desk, "B班", teacher="王老师"), "2027-01-10")
    update(desk, missed, "leave", student_id=pupil)
    teacher = desk.user("李老师", "teacher")
    page = visit(teacher, f"/targets/{pupil}").press("约补课", seat=f"2027-01-10 {other}")
    assert page.notes() == ["补课已约好。"]
    leave, makeup = visit(teacher, f"/schedule?target_id={pupil}").document.find_class("lesson")
    assert ("请假" in leave.text_content(), makeup.get("href")) == (True, None)
