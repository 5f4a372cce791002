import pytest

from services.bank.questions import content_at
from services.bank.saving import NewQuestion, save_question
from storage.bank import questions
from tests.support.desk import ToolFailed


def read(desk, question_id):
    return desk.call("get_question", ids=[question_id])["items"][0]


def update(desk, question_id, **change):
    return desk.call("update_question", items=[{"question_id": question_id, **change}])


def refusal(act, *arguments, **options):
    with pytest.raises(ToolFailed) as refused:
        act(*arguments, **options)
    return refused.value.code


def test_an_edit_keeps_the_earlier_version_clears_verification_and_is_searched(any_desk):
    desk = any_desk
    mother = desk.call("ingest_question", stem="母题")["question_id"]
    blank = {"type": "open", "options": [], "answer": "1", "analysis": "", "passage": ""}
    draft = NewQuestion(
        **blank, stem="椭圆", verification="proved", mother_id=mother, label_status="doubtful"
    )
    with desk.context().transaction(write=True) as tx:
        variant = save_question(tx, draft).question.id
    update(desk, variant, difficulty=3, stem="椭圆 ")
    kept = read(desk, variant)
    assert [kept[key] for key in ("version", "verification", "mother_id")] == [1, "proved", mother]

    update(desk, variant, stem="双曲线", version=1)
    assert [read(desk, variant)[key] for key in ("version", "verification", "answer")] == [2, None, "1"]
    assert [desk.call("search_questions", keyword=word)["total"] for word in ("椭圆", "曲线")] == [0, 1]
    assert refusal(update, desk, variant, stem="抛物线", version=1) == "CONFLICT"
    with desk.context().transaction() as tx:
        assert content_at(tx, questions.by_id(tx.db, [variant])[variant], 1).stem == "椭圆"


def test_labels_that_are_left_out_stay(any_desk):
    question = any_desk.call("ingest_question", stem="甲", tags=["易错"], knowledge_ids=["jm-1", "jm-2"])[
        "question_id"
    ]
    labels = {"knowledge_ids": ["jm-2", "jm-3"], "error_kinds": ["计算失误"], "difficulty": 4}
    for given, status in ((labels, "agent"), ({"confidence": 0.3}, "doubtful")):
        any_desk.call("label_question", items=[{"question_id": question, **given}])
        assert (
            read(any_desk, question).items() >= (labels | {"tags": ["易错"], "label_status": status}).items()
        )
    both = [{"question_id": question, "difficulty": 1}, {"question_id": question, "knowledge_ids": ["none"]}]
    assert refusal(any_desk.call, "label_question", items=both) == "NOT_FOUND"
    assert read(any_desk, question)["difficulty"] == 4


def test_a_deleted_question_stays_in_its_paper_and_can_be_restored(desk, quiz):
    paper = quiz.send(desk)
    question = paper["question_ids"][1]
    deleted = desk.call("delete_questions", ids=[question])
    assert desk.call("get_question", ids=[question])["missing"] == [question]
    for link in (paper["view_url"], deleted["view_url"]):
        assert "抛物线的焦点" in desk.http.get(link).text
    update(desk, question, restore=True, status="draft")
    assert [desk.call("search_questions", status=s)["total"] for s in ("published", "draft", "deleted")] == [
        2,
        1,
        0,
    ]


def test_a_teacher_neither_reads_nor_changes_what_is_anothers(desk, quiz):
    li, wang = desk.user("李老师"), desk.user("王老师")
    paper = quiz.send(li)
    question = paper["question_ids"][1]
    before = read(li, question)
    picture = before["stem"].split("asset:")[1][:64]
    changes = [
        ("update_question", {"items": [{"question_id": question, "stem": "改"}]}),
        ("label_question", {"items": [{"question_id": question, "difficulty": 4}]}),
        ("delete_questions", {"ids": [question]}),
    ]
    reads = [
        ("verify_ingest", {"paper_id": paper["paper_id"]}),
        ("verify_ingest", {"question_ids": [question]}),
        ("ingest_question", {"stem": f"![](asset:{picture})"}),
    ]
    assert {refusal(wang.call, tool, **arguments) for tool, arguments in changes + reads} == {"NOT_FOUND"}
    form = {"stem": "改", "act": "delete"}
    posts = [f"/questions/{question}", f"/questions/{question}/state"]
    posts += [f"/papers/{paper['paper_id']}/{action}" for action in ("items/2", "checked")]
    assert {wang.http.post(path, data=form).status_code for path in posts} == {404}
    assert wang.http.get(f"/questions/{question}?edit=1").status_code == 404
    assert read(li, question) == before

    assert refusal(update, li, question, shared=True) == "FORBIDDEN"
    assert refusal(li.call, "ingest_question", stem="甲", shared=True) == "FORBIDDEN"
    update(desk, question, shared=True)
    assert read(wang, question)["stem"] == before["stem"]
    assert wang.http.get(f"/files/{picture}").status_code == 200
    assert {refusal(wang.call, tool, **arguments) for tool, arguments in changes} == {"FORBIDDEN"}

    li.call("delete_questions", ids=[question])
    assert wang.call("search_questions", status="deleted")["total"] == 0
    assert {wang.http.get(path).status_code for path in (f"/files/{picture}", f"/questions/{question}")} == {
        404
    }
