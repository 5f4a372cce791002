import json

import pytest

from tests.support.desk import ToolFailed

CHOICE = {"stem": "（2024·杭州期末）\\(1+1\\) 等于（ ）", "options": ["A．$$1$$ ", "B．2"], "answer": "b"}


def read(desk, question_id):
    return desk.call("get_question", ids=[question_id])["items"][0]


def codes(found):
    return [one["code"] for one in found]


def test_an_item_is_stored_as_format_question_shows_it(desk):
    shown = desk.call("format_question", **CHOICE)
    assert shown.pop("warnings") == []
    assert shown.items() <= read(desk, desk.call("ingest_question", **CHOICE)["question_id"]).items()
    assert shown["options"] == [{"label": "A", "text": "$1$"}, {"label": "B", "text": "2"}]
    told = [shown[key] for key in ("stem", "type", "answer", "source", "year")]
    assert told == ["$1+1$ 等于（ ）", "single_choice", "B", "2024·杭州期末", 2024]


def test_what_will_not_print_is_a_warning(desk):
    cases = {
        "求 $x+1 的值": ["unbalanced_dollar"],
        "A pen costs $5 and a book $12.50.": [],
        "求 $\\nope{1}$": ["formula_unprintable"],
        "求 \\frac{1}{2} 的值": ["latex_outside_formula"],
        "解 $\\begin{cases}x=1  y=2\\end{cases}$": ["rows_run_together"],
        "最大的是（ ）\nA．1 B．2 C．3 D．4": ["options_in_stem"],
        "A、B两点相距多远？": [],
        "如图，求角度": ["missing_figure"],
    }
    assert {stem: codes(desk.call("format_question", stem=stem)["warnings"]) for stem in cases} == cases


def test_a_bad_item_fails_alone_and_a_retry_adds_nothing(any_desk):
    items = [
        CHOICE | {"external_key": "k1"},
        {"stem": " "},
        {"stem": "甲", "difficulty": 9},
        {"stem": "乙", "knowledge_ids": ["none"]},
        {"stem": f"![](asset:{'0' * 64})"},
        {"stem": "丙", "external_key": "k1"},
        CHOICE | {"answer": "A", "external_key": "k2"},
        {"stem": "丁______", "difficulty": "较难"},
    ]
    first, again = (
        any_desk.call("ingest_items", items=items, paper_name="周练", knowledge_id="jm-1") for _ in "12"
    )
    errors = [result["error"] and result["error"]["code"] for result in first["results"]]
    assert errors == [
        None,
        "INVALID_INPUT",
        "INVALID_INPUT",
        "NOT_FOUND",
        "NOT_FOUND",
        "CONFLICT",
        None,
        None,
    ]
    assert codes(first["results"][6]["warnings"]) == ["different_answer"]
    assert [first[key] for key in ("created", "reused", "failed")] == [2, 1, 5]
    assert (again["created"], again["paper_id"]) == (0, first["paper_id"])
    assert any_desk.call("search_questions", knowledge_id="jm")["total"] == 2
    assert "第 2 道题有误" in any_desk.http.get(first["view_url"]).text
    with pytest.raises(ToolFailed, match="already names"):
        any_desk.call("ingest_question", stem="戊", external_key="k2")


def test_a_key_still_finds_its_question_after_an_edit(desk):
    question_id = desk.call("ingest_question", stem="旧题", external_key=7)["question_id"]
    desk.call("update_question", items=[{"question_id": question_id, "stem": "新题"}])
    assert desk.call("ingest_question", stem="旧题", external_key=7)["question_id"] == question_id


def test_verifying_finds_problems_until_they_are_mended(desk):
    paper = desk.call(
        "ingest_items", items=[CHOICE | {"answer": "E"}, {"stem": "如图，求 $x$"}], paper_name="卷"
    )
    choice, drawn = (result["question_id"] for result in paper["results"])
    found = desk.call("verify_ingest", paper_id=paper["paper_id"])["problems"]
    assert codes(found) == ["answer_not_an_option", "missing_figure", "no_answer"]
    assert "不在选项之中" in desk.http.get(paper["view_url"]).text
    mended = [
        {"question_id": choice, "answer": "B"},
        {"question_id": drawn, "stem": "（2023·北京中考）求 $x$", "answer": 1},
    ]
    desk.call("update_question", items=mended)
    assert desk.call("verify_ingest", question_ids=[choice, drawn])["problems"] == []
    assert [read(desk, drawn)[key] for key in ("stem", "source", "year")] == ["求 $x$", "2023·北京中考", 2023]
    assert "不在选项之中" not in desk.http.get(paper["view_url"]).text


def test_a_folder_is_imported_past_a_bad_file(desk, quiz, tmp_path):
    (tmp_path / "a.docx").write_bytes(b"")
    (tmp_path / "~$b.docx").write_bytes(b"lock")
    (tmp_path / "b.DOCX").write_bytes(quiz.word_file(quiz.text))
    for flags, total in ((["--dry-run"], 0), ([], 3)):
        done = desk.cli("import", "paper", tmp_path, *flags)
        report = json.loads(done.stdout)
        assert (done.returncode, report["imported"], report["failed"]) == (1, 1, 1)
        assert desk.call("search_questions")["total"] == total
