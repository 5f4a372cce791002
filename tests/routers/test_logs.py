import logging

import pytest

from routers.request_log import _Masking
from tests.support.desk import wait_until

pytestmark = pytest.mark.over_mcp


def test_a_request_is_logged_by_id_without_its_arguments_or_secrets(demo_desk, caplog):
    desk = demo_desk
    chatbot = desk.user("前台", "frontdesk")
    asked = {
        "student_name": "张三",
        "phone_last4": "0123",
        "target_date": "2027-01-13",
        "course_name": "初二数学",
    }
    link = chatbot.call("submit_schedule_change", **asked)["view_url"]
    chatbot.http.post("/api/submit-schedule-change", params=asked)
    request_id = chatbot.http.get(link).headers["x-request-id"]
    wait_until(lambda: request_id in caplog.text)
    lines = [record.getMessage()[12:] for record in caplog.records if record.name.startswith("teachdesk")]
    assert sum("submit_schedule_change" in line for line in lines) == 2
    for secret in (chatbot.token, link.rpartition("/")[2], "张三", "0123"):
        assert secret not in "".join(lines)


def test_a_fault_that_quotes_its_input_is_masked():
    record = logging.makeLogRecord({"msg": f"电话13800000075 and td_{'x' * 43}"})
    assert _Masking().format(record) == "电话*** and ***"


def test_audit_page_shows_who_wrote_what(desk):
    desk.user("<b>李老师").upload("a.txt", b"x")
    page = desk.http.get("/audit", params={"keyword": "upload"}).text
    assert "&lt;b&gt;李老师" in page
    assert "add_user" not in page
