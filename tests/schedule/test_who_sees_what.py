import pytest

from tests.schedule.schools import review, submit
from tests.support.desk import ToolFailed


def test_frontdesk_cannot_tell_an_unknown_name_from_wrong_digits(school):
    bot = school.user("前台", "frontdesk")
    for digits, reason in (("0000", "PHONE_MISMATCH"), (None, "PHONE_REQUIRED")):
        replies = [submit(bot, name=name, phone_last4=digits) for name in ("张三", "无名", "赵六", "王芳")]
        for reply in replies:
            page = bot.http.get(reply.pop("view_url")).text
            assert "初二数学" not in page
            del reply["request_id"]
        assert replies[0]["reason"] == reason
        assert all(reply == replies[0] for reply in replies)


@pytest.mark.parametrize("name", ["张三", "无名"])
def test_five_misses_stop_the_frontdesk_for_an_hour_but_not_staff(school, name):
    bot, admin = school.user("前台", "frontdesk"), school.user("校长", "admin")
    for miss in range(5):
        assert submit(bot, name=name + " " * miss, phone_last4=f"900{miss}")["reason"] == "PHONE_MISMATCH"
    school.clock.advance(seconds=3599)
    assert submit(bot, name=name, phone_last4="0123")["reason"] == "TOO_MANY_ATTEMPTS"
    assert submit(bot, name="李四", phone_last4="0000")["reason"] == "PHONE_MISMATCH"
    assert submit(admin, name=name)["reason"] != "TOO_MANY_ATTEMPTS"
    school.clock.advance(seconds=1)
    assert submit(bot, name=name, phone_last4="0123")["reason"] != "TOO_MANY_ATTEMPTS"


def test_frontdesk_can_neither_list_nor_approve(school):
    bot = school.user("前台", "frontdesk")
    request = submit(bot, phone_last4="0123")
    assert bot.http.get("/api/schedule-changes").status_code == 403
    path = f"/api/schedule-changes/{request['request_id']}/review"
    assert bot.http.post(path, json={"decision": "approve"}).status_code == 403
    assert "张三" not in bot.http.get("/changes").text + bot.http.get("/").text


def test_a_teacher_sees_only_their_own_classes(school):
    li, wang, zhou = (school.user(name, "teacher") for name in ("李老师", "王老师", "周老师"))
    assert submit(zhou)["reason"] == "STUDENT_NOT_FOUND"
    request = submit(li)
    assert wang.call("list_schedule_changes")["total"] == 0
    with pytest.raises(ToolFailed) as failure:
        review(wang, request)
    assert failure.value.code == "NOT_FOUND"

    # 李四 also takes English, which is none of 李老师's business.
    assert submit(li, "2027-01-24", name="李四", course_name="初二英语")["reason"] == "NO_LESSON_TO_MOVE"
    into_wangs_class = submit(li, "2027-01-15", name="李四")
    assert review(wang, into_wangs_class)["status"] == "SUCCESS"
    assert zhou.call("list_schedule_changes", student_name="李四")["total"] == 0
