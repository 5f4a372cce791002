"""A write's warnings reach the person, in Chinese, beside what they concern."""

import pytest

from services.schedule.changes.wording import REASONS
from tests.pages.lessons import move_lesson
from tests.schedule.schools import submit
from tests.support.forms import english_in, visit


def test_a_roll_call_says_beside_the_pupil_that_a_make_up_is_withdrawn(school, pupil):
    move_lesson(school, pupil)
    page = visit(school, "/sessions/sat1").press("完成点名并扣课时", early="1", **{pupil: "present"})
    assert page.notes(about=pupil) == ["张三原定 2027-01-17 10:00 的补课已随之取消。"]
    assert "已点名，但这节课 2027-01-09 10:00 才开始。" in page.notes()


def test_sharing_a_lecture_says_beside_an_example_that_it_is_private(desk):
    tree = desk.call("import_kg_tree", name="树", nodes=["章"])["root_id"]
    private, shared = (
        desk.call("ingest_question", stem=stem, shared=stem == "乙")["question_id"] for stem in "甲乙"
    )
    content = "".join(f"{{{{question:{key}}}}}\n\n" for key in (private, shared))
    lecture = desk.call("save_lecture_frag", fragments=[{"knowledge_id": tree, "content": content}])
    page = visit(desk, lecture["view_url"]).press("共享给全校")
    assert page.notes() == page.notes(about=private) == ["这道例题没有共享，其他老师看到的讲义里没有它。"]


def test_a_tree_import_says_what_it_did_not_read(desk):
    file = {"file": ("树.csv", "一级,二级,备注\n函数,一次函数,重点\n".encode())}
    page = visit(desk, "/knowledge").press("导入", files=file)
    assert "这些列没有当作层级读取：备注。" in page.text
    page = page.press("确认导入")
    assert page.notes() == ["这些列没有当作层级读取：备注。"]


def test_a_moodle_file_is_offered_with_its_warnings(desk):
    paper = desk.call("ingest_items", items=[{"stem": "一加一是几？"}], paper_name="小测")
    page = visit(desk, paper["view_url"]).press("Moodle")
    assert page.notes()[:2] == ["第 1 题：没有答案。", "Moodle 文件含有答案，请不要发给学生。"]
    assert "一加一" in desk.http.get(page.link("下载")).text


@pytest.mark.parametrize("wish", [{"phone_last4": "0000"}, {"name": "无此人"}, {"target_date": "2027-01-16"}])
def test_a_parent_reads_why_a_change_failed_without_its_code(school, wish):
    failed = submit(school, **wish)
    assert failed["message"] == f"调课未成功：{REASONS[failed['reason']]}。"
    assert english_in(visit(school, "/changes").text) == []
