from concurrent.futures import ThreadPoolExecutor

import pytest
from lxml import html
from sqlalchemy import func, select

from services.richtext import formulas
from storage.bank import QuestionVersion
from storage.base import Base


def row_counts(desk):
    with desk.context().transaction() as tx:
        tables = [table for table in Base.metadata.sorted_tables if "audit" not in table.name]
        return {table.name: tx.db.scalar(select(func.count()).select_from(table)) for table in tables}


def answers(desk, imported):
    return [item["answer"] for item in desk.call("get_question", ids=imported["question_ids"])["items"]]


@pytest.mark.over_mcp
def test_a_word_paper_becomes_questions_once(any_desk, quiz):
    imported = quiz.send(any_desk)
    assert (imported["count"], imported["created"], imported["warnings"]) == (3, 3, [])
    assert imported["name"] == "七年级数学小测"
    assert imported["formulas"] == {"found": 1, "converted": 1}
    assert [(q["type"], q["option_count"], q["answer_brief"], q["score"]) for q in imported["questions"]] == [
        ("single_choice", 4, "A", 3),
        ("single_choice", 4, "B", 3),
        ("fill_blank", 0, "10", 4),
    ]
    file = quiz.upload(any_desk)
    before = row_counts(any_desk)
    again = any_desk.call("import_paper", file=file)
    assert (again["created"], again["reused"], again["already_imported"]) == (0, 3, True)
    assert (again["paper_id"], again["question_ids"]) == (imported["paper_id"], imported["question_ids"])
    assert row_counts(any_desk) == before


def test_simultaneous_imports_make_one_paper(any_desk, quiz):
    file = quiz.upload(any_desk)
    with ThreadPoolExecutor(4) as threads:
        sent = threads.map(lambda _: any_desk.http.post("/api/papers/import", json={"file": file}), range(4))
        results = [response.json() for response in sent]
    assert sorted(result["created"] for result in results) == [0, 0, 0, 3]
    assert len({result["paper_id"] for result in results}) == 1


def test_a_dry_run_reports_and_stores_nothing(desk, quiz):
    file = quiz.upload(desk)
    before = row_counts(desk)
    preview = desk.call("import_paper", file=file, dry_run=True)
    assert (preview["count"], preview["created"], preview["paper_id"]) == (3, 3, None)
    assert row_counts(desk) == before
    assert desk.http.get(preview["view_url"]).status_code == 200


def test_an_answer_file_sent_later_fills_the_same_paper(any_desk, quiz):
    bare = quiz.send(any_desk, quiz.text)
    assert answers(any_desk, bare) == ["", "", ""]
    keyed = quiz.send(any_desk, quiz.text, answer_file=quiz.upload(any_desk, quiz.key))
    assert (keyed["paper_id"], keyed["created"]) == (bare["paper_id"], 0)
    assert answers(any_desk, bare) == ["A", "B", "10"]
    with any_desk.context().transaction() as tx:
        assert [version.content["answer"] for version in tx.db.scalars(select(QuestionVersion))] == [""] * 3
    quiz.send(any_desk, quiz.text)
    assert not html.fromstring(any_desk.http.get(bare["view_url"]).text).find_class("notice")


def test_another_answer_is_a_warning_beside_its_question(desk, quiz):
    quiz.send(desk)
    other = quiz.send(desk, f"{quiz.text}\n{quiz.key.replace('B', 'C')}")
    assert [(w["position"], w["code"]) for w in other["warnings"]] == [(2, "different_answer")]
    assert answers(desk, other) == ["A", "B", "10"]
    page = html.fromstring(desk.http.get(other["view_url"]).text)
    assert "“C”" in page.get_element_by_id("q2").find_class("notice")[0].text_content()


def test_only_spacing_and_width_make_a_duplicate(desk, quiz):
    quiz.send(desk, "1．计算 1.5+2 的值。\n2．计算 2³ 的值。")
    second = quiz.send(
        desk, "1．计算１.５ ＋ ２的值。\n2．计算 15+2 的值。\n3．计算 23 的值。\n4．计算23的值。"
    )
    assert [question["reused"] for question in second["questions"]] == [True, False, False, True]
    assert (4, "repeated_question") in [(w["position"], w["code"]) for w in second["warnings"]]


def test_another_paper_brings_back_a_deleted_question(desk, quiz):
    first = quiz.send(desk)["question_ids"][0]
    desk.call("delete_questions", ids=[first])
    assert quiz.send(desk, quiz.text.partition("\n二、")[0])["created"] == 0
    assert desk.call("get_question", ids=[first])["missing"] == []


@pytest.mark.parametrize(
    ("fault", "code", "cause"),
    [
        ("no questions", "INVALID_INPUT", "No question"),
        ("cut-off answers", "INVALID_INPUT", "answer_file"),
        ("unknown topic", "NOT_FOUND", "knowledge"),
    ],
)
def test_a_faulty_import_names_its_cause_and_changes_nothing(desk, quiz, fault, code, cause):
    cut = desk.http.post("/api/files", files={"file": ("key.docx", quiz.word_file(quiz.key)[:300])}).json()
    arguments = {"file": quiz.upload(desk)} | {
        "no questions": {"file": quiz.upload(desk, "家长会通知\n请准时参加。")},
        "cut-off answers": {"answer_file": cut["file"]},
        "unknown topic": {"knowledge_id": "k_none"},
    }[fault]
    before = row_counts(desk)
    error = desk.http.post("/api/papers/import", json=arguments).json()
    assert error["code"] == code
    assert cause in error["message"]
    assert row_counts(desk) == before


@pytest.mark.over_mcp
def test_a_real_chemistry_paper_arrives_whole(desk, shared, page):
    data = (shared / "papers" / "chem_2023_fujian_omml_endkey.docx").read_bytes()
    file = desk.http.post("/api/files", files={"file": ("chem.docx", data)}).json()["file"]
    imported = desk.call("import_paper", file=file)
    assert (imported["count"], imported["formulas"]) == (13, {"found": 292, "converted": 292})
    items = desk.call("get_question", ids=imported["question_ids"])["items"]
    assert all(item["answer"] for item in items)
    texts = [item[part] for item in items for part in ("stem", "answer", "analysis")]
    texts += [option["text"] for item in items for option in item["options"]]
    stored = sum(len(formulas(text)) for text in texts)
    assert stored == 292
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(imported["view_url"])
    page.wait_for_selector("html[data-formulas=drawn]")
    assert page.locator(".question .katex").count() == stored
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert desk.call("import_paper", file=file)["created"] == 0
