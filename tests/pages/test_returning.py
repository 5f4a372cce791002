"""A page that is out of date overwrites nothing, and nothing that was typed is lost."""

import pytest
from playwright.sync_api import expect

from tests.pages.lessons import move_lesson
from tests.schedule.schools import review, seats_of, submit
from tests.support.forms import visit

ROLL_CALL = "完成点名并扣课时"


@pytest.fixture
def paper(desk):
    items = [{"stem": f"如图，{name}", "answer": "1"} for name in "甲乙"]
    made = desk.call("ingest_items", items=items, paper_name="小测")
    return desk.call("get_paper", paper_id=made["paper_id"])


def stored(desk, paper, field):
    return [question[field] for question in desk.call("get_question", ids=paper["question_ids"])["items"]]


def editor(desk, paper):
    return visit(desk, visit(desk, paper["view_url"]).link("修改"))


def marks(school):
    (session,) = school.call("list_schedule", start="2027-01-09", end="2027-01-09")["items"]
    page = visit(school, f"/sessions/{session['session_id']}")
    return session["status"], page.forms[0].values()


def test_a_stale_roll_call_is_refused_and_then_keeps_the_leave_and_its_make_up(school, pupil):
    absent = school.call("list_teach_targets", keyword="赵六")["items"][0]["target_id"]
    opened = visit(school, "/sessions/sat1")
    move_lesson(school, pupil)
    refused = opened.press(ROLL_CALL, early="1", **{absent: "absent"})
    assert (refused.status, marks(school)[0]) == (409, "scheduled")
    assert refused.notes(about=pupil) == ["这一项已在别处改为“请假”。"]

    assert refused.press(ROLL_CALL).status == 200
    status, marked = marks(school)
    assert (status, marked[pupil], marked[absent]) == ("done", ["leave"], ["absent"])
    assert "sun" in seats_of(school)
    assert school.call("get_hours", student_id=pupil)["entries"] == []


def test_an_editor_opened_before_a_reorder_saves_its_own_question(desk, paper):
    opened = editor(desk, paper)
    desk.call("update_paper", paper_id=paper["paper_id"], question_ids=paper["question_ids"][::-1])
    assert opened.press("保存", stem="改过的甲").status == 200
    assert stored(desk, paper, "stem") == ["改过的甲", "如图，乙"]


def test_an_editor_whose_question_left_the_paper_hands_back_the_text(desk, paper):
    opened = editor(desk, paper)
    desk.call("update_paper", paper_id=paper["paper_id"], question_ids=paper["question_ids"][1:])
    refused = opened.press("保存", stem="改过的甲")
    assert refused.status == 404
    assert [box.value.strip() for box in refused.document.iter("textarea")] == ["改过的甲"]
    assert stored(desk, paper, "stem") == ["如图，甲", "如图，乙"]


def test_after_a_conflict_both_edits_are_kept(any_desk):
    made = any_desk.call("ingest_question", stem="甲", answer="1")
    opened = visit(any_desk, made["view_url"] + "?edit=1")
    any_desk.call("update_question", items=[{"question_id": made["question_id"], "answer": "2"}])
    refused = opened.press("保存", stem="我的题干")
    assert refused.status == 409
    assert "这一项已在别处改为“2”。" in refused.notes()
    refused.press("保存")
    (question,) = any_desk.call("get_question", ids=[made["question_id"]])["items"]
    assert (question["stem"], question["answer"]) == ("我的题干", "2")


def test_a_faulty_field_is_named_where_it_stands(desk, paper):
    refused = editor(desk, paper).press("保存", year="99999")
    (note,) = refused.document.xpath("//label[input[@name='year']]/following-sibling::*[1][@role='alert']")
    assert "不能大于" in note.text


def test_a_request_decided_elsewhere_hands_back_the_reason(school):
    request = submit(school)
    opened = visit(school, "/changes")
    review(school, request)
    refused = opened.press("拒绝", reason="名额留给别人了")
    assert refused.status == 409
    assert "名额留给别人了" in refused.text


def test_an_odd_address_is_not_found_for_someone_signed_in(desk):
    assert visit(desk.user("李老师"), desk.url + "//papers").status == 404


def test_typing_outlasts_checking_a_warning_and_an_ended_sign_in(desk, paper, page):
    def press(name, within="main"):
        with page.expect_navigation():
            page.locator(within).get_by_role("button", name=name, exact=True).click()

    page.goto(paper["view_url"])
    page.locator("#q1").get_by_role("link", name="修改").click()
    page.fill("[name=stem]", "写了一半\n的题干")
    press("已核对", "#q2")
    expect(page.locator("#q2 .checking")).to_have_count(0)
    expect(page.locator("[name=stem]")).to_have_value("写了一半\n的题干")
    assert "edit=" in page.url

    expect(page.locator(".preview")).to_contain_text("写了一半")
    token = desk.user("校长", "admin").token  # from now on the pages ask for an account
    press("保存")
    page.get_by_label("令牌").fill("wrong")
    press("用令牌登录")
    page.get_by_label("令牌").fill(token)
    press("用令牌登录")
    expect(page.locator("[name=stem]")).to_have_value("写了一半\n的题干")
    press("保存")
    assert stored(desk, paper, "stem") == ["写了一半\n的题干", "如图，乙"]
