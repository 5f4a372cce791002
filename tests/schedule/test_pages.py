from datetime import datetime

import httpx

from tests.schedule.schools import booked, query, review, seats_of, small_school, statuses, student, submit


def test_approving_in_the_browser_moves_the_seat(school, page):
    request = submit(school, phone_last4="0123")
    page.goto(school.url)
    page.get_by_role("link", name="去审核").click()
    page.get_by_label("说明").fill("请带上练习册")
    page.get_by_label("说明").press("Enter")
    assert statuses(school) == ["PENDING_AUDIT"]
    page.get_by_role("button", name="通过").click()
    page.get_by_text("已调课").wait_for()
    assert seats_of(school) == ["sun", "sat2"]
    assert booked(school, "sat1", "sun") == [6, 6]
    page.goto(request["view_url"])
    assert "调课成功" in page.inner_text("main")
    assert "请带上练习册" in page.inner_text("main")


def test_the_status_link_opens_without_signing_in_and_shows_text_as_text(open_school):
    file = small_school()
    file["courses"].append(student("<b>孙</b>", "7777", "sat1"))
    admin = open_school(file).user("校长", "admin")
    request = submit(admin, name="<b>孙</b>")
    review(admin, request, "reject", reason="<i>满了</i>")
    shown = httpx.get(request["view_url"])
    assert shown.status_code == 200
    assert "&lt;b&gt;孙" in shown.text
    assert "&lt;i&gt;满了" in shown.text
    assert "7777" not in shown.text.replace(request["view_url"], "")
    assert httpx.get(f"{admin.url}/change-status/{request['request_id']}").status_code == 404
    assert "孙" not in httpx.get(f"{admin.url}/changes/{request['request_id']}").text


def test_the_home_page_shows_a_teacher_their_own_lessons_of_today(school):
    school.clock.set(datetime.fromisoformat("2027-01-17T00:30+08:00"))
    home = school.user("周老师", "teacher").http.get("/").text
    assert "11:00–12:30" in home
    assert "李四" in home
    assert "10:00–11:30" not in home


def test_the_demo_has_a_full_class_and_requests_to_review(demo_desk):
    demo = demo_desk
    today = demo.context().today().toordinal()
    original, full = (str(datetime.fromordinal(today + days).date()) for days in (7, 8))
    reply = query(demo, full, original)
    assert (reply["requested"]["reason"], len(reply["alternatives"])) == ("FULL", 3)
    assert len(query(demo, "2026-01-02", "2026-01-01")["alternatives"]) == 3
    pending = demo.call("list_schedule_changes", status="PENDING_AUDIT")["items"]
    assert [review(demo, request)["status"] for request in pending] == ["SUCCESS", "SUCCESS"]
