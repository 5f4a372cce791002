"""Renaming and deleting harm nothing that uses the record."""

import pytest

from services.admin.cleanup import clean_up
from services.core.operation import call
from tests.support.desk import ToolFailed
from tests.support.docx import docx
from tests.support.forms import visit

QUIZ = docx("小测", "1．一加一是几？", "【答案】二", "2．二加二是几？", "【答案】四")


def delete(desk, record, **more):
    return desk.call("rename_or_delete", id=record, action="delete", **more)


def rename(desk, record, name):
    return desk.call("rename_or_delete", id=record, action="rename", name=name)


def in_bank(desk):
    return {question["id"] for question in desk.call("search_questions")["items"]}


def composed(desk):
    return desk.call("ingest_items", items=[{"stem": "一加一是几？", "answer": "二"}], paper_name="小测")[
        "paper_id"
    ]


def reviewed(desk, paper_id):
    """A pupil who got the first question wrong, and that review."""
    pupil = desk.call("create_teach_target", kind="student", name="张三")["target_id"]
    review = desk.call("submit_review", paper_id=paper_id, students=[{"student_id": pupil, "wrong": [1]}])
    return pupil, review["review_id"]


def mistakes(desk, pupil):
    return len(desk.call("get_student_profile", target_id=pupil)["open_mistakes"])


def tree(desk, name="目录"):
    root = desk.call("import_kg_tree", name=name, nodes=["章->用到的节", "章->空的节"])["root_id"]
    (chapter,) = desk.call("list_kg_tree", root_id=root)["nodes"]
    return root, *(node["id"] for node in chapter["children"])


def test_a_wrong_import_is_taken_back_with_its_own_questions_and_restored(any_desk):
    desk, file = any_desk, any_desk.upload("小测.docx", QUIZ)
    paper = desk.call("import_paper", file=file)
    own, borrowed = paper["question_ids"]
    other = desk.call("create_paper", name="借用", question_ids=[borrowed])["paper_id"]

    assert delete(desk, paper["paper_id"], with_questions=True)["deleted_question_ids"] == [own]
    assert [listed["paper_id"] for listed in desk.call("get_paper")["items"]] == [other]
    assert in_bank(desk) == {borrowed}
    desk.call("rename_or_delete", id=paper["paper_id"], action="restore")
    assert (desk.call("get_paper")["total"], in_bank(desk)) == (2, {own, borrowed})

    delete(desk, paper["paper_id"], with_questions=True)
    again = desk.call("import_paper", file=file)
    assert (again["already_imported"], again["count"]) == (False, 2)
    assert in_bank(desk) == set(again["question_ids"])


def test_a_deleted_paper_is_erased_after_thirty_days_unless_it_was_reviewed(any_desk):
    desk, file = any_desk, any_desk.upload("小测.docx", QUIZ)
    wrong, sat = desk.call("import_paper", file=file)["paper_id"], composed(desk)
    pupil, _ = reviewed(desk, sat)
    for paper in (wrong, sat):
        delete(desk, paper)
    with pytest.raises(ToolFailed, match="CONFLICT"):
        delete(desk, file)
    for days, erased in ((29, 0), (2, 1)):
        desk.clock.advance(days=days)
        assert call(desk.context(), clean_up)["deleted papers"] == erased
    assert desk.http.get("/files/" + file.removeprefix("upload:")).status_code == 404
    assert "deleted" in desk.call("get_paper", paper_id=sat)["warnings"][0]
    assert (mistakes(desk, pupil), len(in_bank(desk))) == (1, 2)


def test_a_review_keeps_its_new_name_and_leaves_the_profile_when_deleted(any_desk):
    desk, paper = any_desk, composed(any_desk)
    pupil, review = reviewed(desk, paper)
    rename(desk, review, "第一次")
    corrected = desk.call("submit_review", paper_id=paper, students=[{"student_id": pupil, "stuck": [1]}])
    assert "第一次" in visit(desk, corrected["view_url"]).text
    assert visit(desk, delete(desk, review)["view_url"]).status == 200
    assert mistakes(desk, pupil) == 0
    assert desk.call("compose_paper", outline=[{"count": 1}], for_target_id=pupil)["question_count"] == 1


def file_under(desk, topic, kind):
    if kind == "questions":
        return desk.call("ingest_question", stem="一加一是几？", knowledge_ids=[topic])
    if kind == "lectures":
        return desk.call("save_lecture_frag", fragments=[{"knowledge_id": topic, "content": "正文"}])
    if kind == "variant threads":
        return desk.call("make_variants", stem="一加一是几？", knowledge_id=topic)
    pupil = desk.call("create_teach_target", kind="student", name="张三")["target_id"]
    lesson = {"seq": 1, "title": "一", "knowledge_ids": [topic] * (kind == "lessons")}
    plan = desk.call("upsert_course_plan", plan={"name": "计划", "target_id": pupil}, lessons=[lesson])
    (lesson,) = desk.call("get_plan_detail", plan_id=plan["plan_id"])["lessons"]
    segment = {"name": "一", "note": "板书", "lecture_knowledge_id": topic if kind == "packs" else None}
    return desk.call("build_prep_pack", lesson_id=lesson["lesson_id"], segments=[segment])


@pytest.mark.parametrize("kind", ["questions", "lectures", "lessons", "packs", "variant threads"])
def test_a_topic_that_another_teacher_uses_is_neither_deleted_nor_pruned(desk, kind):
    owner, other = desk.user("李老师"), desk.user("王老师")
    root, used, unused = tree(owner)
    file_under(other, used, kind)
    with pytest.raises(ToolFailed, match=rf"CONFLICT.*\({kind}: 1\)"):
        delete(owner, root)
    delete(owner, unused)
    assert owner.call("import_kg_tree", name="目录", nodes=["新章"], prune=True)["kept"] == 2


def test_a_tree_is_erased_once_its_questions_are_deleted(any_desk):
    desk, (root, used, _) = any_desk, tree(any_desk)
    question = file_under(desk, used, "questions")["question_id"]
    desk.call("delete_questions", ids=[question])
    delete(desk, root)
    assert desk.call("resolve_kg", query="空的节")["nodes"] == []
    desk.call("update_question", items=[{"question_id": question, "restore": True}])
    assert in_bank(desk) == {question}


def test_a_tree_is_changed_by_its_owner_or_an_admin_and_keeps_a_name_of_its_own(desk):
    owner, other = desk.user("李老师"), desk.user("王老师")
    (root, topic, _), _ = tree(owner), tree(other, "别的")
    for change in (lambda: delete(other, topic), lambda: rename(other, root, "我的")):
        with pytest.raises(ToolFailed, match="FORBIDDEN"):
            change()
    assert "改名或删除" not in visit(other, f"/knowledge/{root}").text
    with pytest.raises(ToolFailed, match="CONFLICT"):
        rename(owner, root, "别的")
    rename(owner, root, "新目录")
    assert tree(owner, "新目录")[:2] == (root, topic)
    delete(desk, root)
    assert "删除了知识树“新目录”" in visit(desk, "/audit").text


def test_an_upload_is_renamed_and_deleted_for_one_teacher_only(any_desk):
    first, second = any_desk.user("李老师"), any_desk.user("王老师")
    (file,) = {teacher.upload("名单.csv", b"a,b") for teacher in (first, second)}
    address = "/files/" + file.removeprefix("upload:")
    assert rename(first, file, "旧/名单")["name"] == "旧_名单.csv"
    assert "已上传：名单.csv" in visit(second, address.replace("files", "upload")).text
    delete(first, file)
    assert [teacher.http.get(address).status_code for teacher in (first, second)] == [404, 200]
    delete(second, file)
    assert any_desk.http.get(address).status_code == 404


@pytest.mark.parametrize(
    "wrong",
    [
        {"action": "rename"},
        {"action": "rename", "name": " "},
        {"action": "delete", "name": "新名"},
        {"action": "delete", "with_questions": True},
        {"action": "restore"},
    ],
)
def test_arguments_that_do_not_fit_the_action_are_refused(desk, wrong):
    with pytest.raises(ToolFailed, match="INVALID_INPUT"):
        desk.call("rename_or_delete", id=desk.upload("a.txt", b"a"), **wrong)


def test_a_paper_is_renamed_deleted_and_restored_on_its_page(desk):
    page = visit(desk, f"/papers/{composed(desk)}").press("改名", name="期中").press("删除")
    assert "期中" not in visit(desk, "/papers").text
    assert page.response.url.path == visit(desk, "/papers?deleted=1").link("期中")
    page.press("恢复")
    assert "期中" in visit(desk, "/papers").text
