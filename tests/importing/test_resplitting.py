import json
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select

from services.admin.cleanup import clean_up
from services.core.operation import call
from storage.schema import all_tables
from tests.support.desk import ToolFailed

SPLIT = {"line": 5, "role": "question"}
WHOLE = ["什么是惯性？", "小车受到哪些力？\n请画出示意图。\n水为什么会结冰？", "声音怎样传播？"]
MENDED = ["什么是惯性？", "小车受到哪些力？\n请画出示意图。", "水为什么会结冰？", "声音怎样传播？"]


def rows(desk):
    with desk.context().transaction() as tx:
        tables = [table for table in all_tables().sorted_tables if "audit" not in table.name]
        return {table.name: sorted(map(repr, tx.db.execute(select(table)))) for table in tables}


def test_lines_are_listed_with_roles_in_pages_and_by_filter(bench):
    paper = bench.send(f"{bench.run_on}\n4．如图，{'很长的题干' * 30}\n@FIGURE@")
    assert bench.lines(paper, page_size=2) == [
        {"line": 1, "text": "八年级物理小测", "role": "title", "position": None},
        {"line": 2, "text": "1．什么是惯性？", "role": "question", "position": 1},
    ]
    second = bench.call("get_paper_lines", paper_id=paper["paper_id"], page=2, page_size=3)
    assert (second["total"], second["next_page"], second["items"][0]["line"]) == (8, 3, 4)
    assert [line["line"] for line in bench.lines(paper, positions=[2])] == [3, 4, 5]
    assert [line["line"] for line in bench.lines(paper, role="question")] == [
        q["line"] for q in paper["questions"]
    ]
    long, picture = (line["text"] for line in bench.lines(paper, from_line=7))
    assert (len(long), picture) == (61, "[图]")
    assert "asset:" in bench.lines(paper, from_line=8, full=True)[0]["text"]


@pytest.mark.over_mcp
def test_a_split_keeps_ids_labels_and_edits_and_can_be_taken_back(any_bench):
    bench, paper = any_bench, any_bench.send()
    first, second, third = paper["question_ids"]
    bench.edit(first, stem="惯性是什么？")
    bench.edit(second, tags=["力"], difficulty=3)
    mended = bench.mend(paper, SPLIT)
    added = mended["question_ids"][2]
    assert mended["question_ids"] == [first, second, added, third]
    assert (mended["created"], mended["revised_ids"]) == (1, [second])
    assert bench.read(mended) == ["惯性是什么？", *MENDED[1:]]
    assert (bench.read(mended, "tags")[1], bench.read(mended, "version")) == (["力"], [2, 2, 1, 1])
    assert bench.read(mended, "subject") == ["物理"] * 4

    bench.edit(added, tags=["物态"])
    undone = bench.mend(paper, {"line": 5, "reset": True})
    assert (undone["removed_ids"], bench.in_bank()) == ([added], {first, second, third})
    assert bench.read(undone)[1:] == WHOLE[1:]
    again = bench.mend(paper, SPLIT)
    assert (again["question_ids"], bench.read(again, "tags")[2]) == (mended["question_ids"], ["物态"])


def test_a_repeat_a_dry_run_and_a_refused_call_change_nothing(any_bench):
    bench, paper = any_bench, any_bench.send(f"{any_bench.run_on}\n4．甲图@FIGURE@\n5．乙。丙。")
    fixes = [
        SPLIT,
        {"line": 7, "picture": 1, "belongs_to": 2},
        {"line": 8, "cut_before": "丙", "cut_role": "answer"},
    ]
    before = rows(bench.desk)
    preview = bench.mend(paper, *fixes, dry_run=True)
    assert (preview["count"], preview["questions"][2]["question_id"]) == (6, None)
    for bad in ({"line": 99, "role": "skip"}, {"line": 4, "to_line": 2, "role": "skip"}, {"line": 4}):
        with pytest.raises(ToolFailed, match="INVALID_INPUT"):
            bench.mend(paper, SPLIT, bad)
    assert rows(bench.desk) == before
    mended = bench.mend(paper, *fixes)
    before = rows(bench.desk)
    bench.desk.clock.advance(hours=1)
    assert bench.mend(paper, *fixes)["question_ids"] == mended["question_ids"]
    assert rows(bench.desk) == before


def test_a_line_is_cut_twice_and_joined_again(bench):
    paper = bench.send("1．什么是惯性？水为什么会结冰？因为冷。\n2．声音怎样传播？")
    cuts = [
        {"line": 1, "cut_before": "水为", "cut_role": "question"},
        {"line": 1, "cut_before": "因为冷", "cut_role": "answer"},
    ]
    mended = bench.mend(paper, *cuts)
    assert bench.read(mended)[:2] == ["什么是惯性？", "水为什么会结冰？"]
    assert bench.read(mended, "answer")[1].startswith("因为冷")
    assert [(line["line"], line.get("fixed")) for line in bench.lines(paper)] == [
        (1, None),
        (3, True),
        (4, True),
        (2, None),
    ]
    undone = bench.mend(paper, {"line": 3, "reset": True})
    assert bench.read(undone)[0] == "什么是惯性？水为什么会结冰？因为冷。"
    assert (undone["question_ids"], len(bench.lines(paper))) == (paper["question_ids"], 2)


def test_a_picture_moves_to_the_question_that_needs_it(bench):
    paper = bench.send("1．什么是惯性？@FIGURE@\n2．如图，小车受到哪些力？")
    assert bench.codes(paper) == [(2, "missing_figure")]
    mended = bench.mend(paper, {"line": 1, "picture": 1, "belongs_to": 2})
    assert ["asset:" in stem for stem in bench.read(mended)] == [False, True]
    assert (mended["question_ids"], mended["warnings"]) == (paper["question_ids"], [])


def test_a_left_out_picture_outlives_a_clean_up_and_is_its_owners_alone(desk, bench_of):
    bench, other = bench_of(desk.user("李老师")), desk.user("王老师")
    paper = bench.send("1．什么是惯性？\n2．小车受到哪些力？\n@FIGURE@")
    bench.mend(paper, {"line": 3, "role": "skip"})
    desk.clock.set(desk.clock.now + timedelta(days=60))
    call(desk.context(), clean_up)
    (link,) = bench.page(paper).xpath("//details[contains(@class, 'left-out')]//img/@src")
    assert (bench.desk.http.get(link).status_code, other.http.get(link).status_code) == (200, 404)


def test_an_edit_to_another_line_is_merged_and_one_to_the_same_line_is_kept_and_said(bench):
    paper = bench.send()
    second = paper["question_ids"][1]
    bench.edit(second, stem=WHOLE[1].replace("小车", "木块"))
    assert bench.read(bench.mend(paper, SPLIT))[1] == "木块受到哪些力？\n请画出示意图。"

    bench.edit(second, stem="木块受到哪些力？\n请画出受力图。")
    clashing = bench.mend(paper, {"line": 4, "role": "skip"})
    assert bench.read(clashing)[1] == "木块受到哪些力？\n请画出受力图。"
    assert (2, "edit_kept") in bench.codes(clashing)
    taken = bench.mend(paper, {"line": 3, "overwrite": True})
    assert bench.read(taken)[1] == "小车受到哪些力？"
    assert (2, "edit_kept") not in bench.codes(taken)


def test_an_edited_question_leaves_the_paper_but_not_the_bank(bench):
    paper = bench.send()
    bench.edit(paper["question_ids"][2], answer="靠介质")
    mended = bench.mend(paper, {"line": 6, "role": "stem"})
    assert (mended["count"], bench.in_bank()) == (2, set(paper["question_ids"]))
    assert (None, "edited_question_kept") in bench.codes(mended)


def test_another_paper_keeps_what_it_had(bench):
    paper = bench.send()
    other = bench.call("create_paper", name="周练", question_ids=paper["question_ids"][1:])
    mended = bench.mend(paper, SPLIT, {"line": 6, "role": "skip"})
    assert mended["question_ids"][:2] == paper["question_ids"][:2]
    assert (2, "other_papers_kept") in bench.codes(mended)
    assert paper["question_ids"][2] in bench.in_bank()
    assert "结冰" in bench.page(other).get_element_by_id("q1").text_content()
    bench.call("update_paper", paper_id=other["paper_id"], refresh=True)
    assert "结冰" not in bench.page(other).text_content()


def test_a_reviewed_question_stays_as_it_was_answered(bench):
    paper = bench.send()
    student = bench.call("create_teach_target", kind="student", name="张三")["target_id"]
    bench.edit(paper["question_ids"][1], tags=["力"])
    bench.call("export_paper", paper_id=paper["paper_id"], format="moodle_xml")
    bench.call("submit_review", paper_id=paper["paper_id"], students=[{"student_id": student, "wrong": [2]}])
    mended = bench.mend(paper, SPLIT)
    assert (bench.read(mended), bench.read(paper)) == (MENDED, WHOLE)
    assert bench.read(mended, "tags")[1] == ["力"]
    assert {(2, "question_copied"), (None, "printed_before")} <= set(bench.codes(mended))
    undone = bench.mend(paper, {"line": 5, "reset": True})
    assert (undone["question_ids"], bench.in_bank()) == (paper["question_ids"], set(paper["question_ids"]))


def test_a_question_that_the_bank_had_before_is_neither_rewritten_nor_deleted(bench):
    items = [{"stem": stem} for stem in WHOLE[1:]]
    had = {
        "question_ids": [
            result["question_id"] for result in bench.call("ingest_items", items=items)["results"]
        ]
    }
    mended = bench.mend(bench.send(), SPLIT, {"line": 6, "role": "skip"})
    assert (bench.read(mended), bench.read(had)) == (MENDED[:3], WHOLE[1:])


@pytest.mark.parametrize("has_lines", [True, False])
def test_a_rearranged_paper_keeps_its_arrangement(bench, has_lines):
    paper = bench.send()
    first, second, third = paper["question_ids"]
    bench.desk.clock.advance(hours=1)
    extra = bench.call("ingest_question", stem="光速是多少？")["question_id"]
    order = [third, extra, second]
    bench.call("update_paper", paper_id=paper["paper_id"], question_ids=order, scores={second: 7})
    if not has_lines:
        bench.forget_lines(paper)
    assert [line["position"] for line in bench.lines(paper)] == [None, None, 3, 3, 3, 1]
    mended = bench.mend(paper, SPLIT)
    assert (mended["question_ids"][:3], bench.read(mended)[2:]) == (order, MENDED[1:3])
    assert [(q["number"], q["score"]) for q in mended["questions"]][2] == ("3", 7)
    assert bench.send()["question_ids"] == mended["question_ids"]
    assert first in bench.in_bank()


def test_a_paper_stored_without_lines_is_mended_from_its_file(any_bench):
    bench, paper = any_bench, any_bench.send(key="1．甲\n2．乙\n3．丙")
    bench.forget_lines(paper)
    assert bench.line(paper, "结冰") == 5
    assert "without lines" in bench.call("get_paper_lines", paper_id=paper["paper_id"])["note"]
    assert "较早的版本" in bench.page(paper).text_content()
    mended = bench.mend(paper, SPLIT)
    assert "note" not in bench.call("get_paper_lines", paper_id=paper["paper_id"])
    assert (bench.read(mended), bench.read(mended, "answer")) == (MENDED, ["甲", "乙", "", "丙"])
    assert (mended["created"], mended["revised_ids"]) == (1, paper["question_ids"][1:2])


def test_a_file_without_questions_is_kept_on_request_and_marked_by_hand(bench):
    text = "复习要点\n惯性与质量的关系\n声音传播的条件"
    with pytest.raises(ToolFailed, match="keep_lines"):
        bench.send(text)
    paper, other = bench.send(text, keep_lines=True), bench.send("家长会通知\n请准时参加。", keep_lines=True)
    assert (paper["count"], other["already_imported"]) == (0, False)
    mended = bench.mend(paper, {"line": 2, "to_line": 3, "role": "题目"})
    assert bench.read(mended) == text.split("\n")[1:]
    assert bench.send(text)["question_ids"] == mended["question_ids"]


def test_what_an_admin_mends_stays_the_owners(desk, bench_of):
    owner = bench_of(desk.user("李老师"))
    mended = bench_of(desk).mend(
        owner.send(f"{owner.run_on}@FIGURE@"), SPLIT, {"line": 6, "picture": 1, "belongs_to": 5}
    )
    assert owner.in_bank() == set(mended["question_ids"])
    assert len(owner.call("get_question", ids=mended["question_ids"], images=True)["images"]) == 1


def test_simultaneous_mends_all_count_and_a_stale_one_is_refused(any_bench):
    bench, paper = any_bench, any_bench.send()
    path = f"/api/papers/{paper['paper_id']}"
    revision = bench.desk.http.get(f"{path}/lines").json()["revision"]
    with ThreadPoolExecutor(4) as threads:
        calls = [{"lines": [{"line": line, "role": "question"}]} for line in (4, 5, 4, 5)]
        list(
            threads.map(
                lambda body: bench.desk.http.post(f"{path}/resplit", json=body).raise_for_status(), calls
            )
        )
    assert len(bench.in_bank()) == 5
    with pytest.raises(ToolFailed, match="CONFLICT"):
        bench.mend(paper, {"line": 4, "role": "skip"}, revision=revision)


def test_a_composed_paper_has_no_lines(bench):
    composed = bench.call("create_paper", name="周练", question_ids=bench.send()["question_ids"])
    with pytest.raises(ToolFailed, match="not imported from a file"):
        bench.lines(composed)


def test_any_fixes_leave_the_bank_as_the_paper_and_taking_them_back_restores_it(bench):
    text = "物理小测\n一、选择题\n1．甲是（ ）\nA．一 B．二\n【答案】A\n"
    text += "2．乙是什么？\n@FIGURE@\n【解析】略\n3．丙是什么？"
    paper, chance = bench.send(text), random.Random(13)
    stored = bench.call("get_question", ids=paper["question_ids"])["items"]
    numbers = [line["line"] for line in bench.lines(paper)]
    roles = ["title", "heading", "passage", "question", "stem", "option", "answer", "analysis", "skip"]
    for _ in range(8):
        for _ in range(3):
            mended = bench.mend(
                paper, *({"line": n, "role": chance.choice(roles)} for n in chance.sample(numbers, 2))
            )
            assert bench.in_bank() == set(mended["question_ids"])
        undone = bench.mend(paper, {"line": numbers[0], "to_line": numbers[-1], "reset": True})
        now = bench.call("get_question", ids=undone["question_ids"])["items"]
        assert [item | {"version": 1} for item in now] == stored


def test_a_shared_passage_is_corrected_once(bench):
    items = [{"stem": stem, "passage": text} for stem, text in (("甲", "旧"), ("乙", "旧"), ("丙", "别的"))]
    stored = {
        "question_ids": [
            result["question_id"] for result in bench.call("ingest_items", items=items)["results"]
        ]
    }
    assert bench.call("update_passage", question_id=stored["question_ids"][1], passage="新")["updated"] == 2
    with pytest.raises(ToolFailed, match="CONFLICT"):
        bench.call("update_passage", question_id=stored["question_ids"][1], passage="更新", version=1)
    assert bench.read(stored, "passage") == ["新", "新", "别的"]


@pytest.mark.over_mcp
def test_the_report_on_the_longest_list_reaches_an_mcp_client(bench):
    rows = "".join(
        f"{n} 号设备的额定功率与它的额定电压和额定电流之间有什么关系？请说明理由。,略\n" for n in range(2000)
    )
    paper = bench.call("import_paper", file=bench.desk.upload("题库.csv", f"题干,答案\n{rows}".encode()))
    assert len(paper["question_ids"]) == len(paper["questions"]) + paper["omitted"]["questions"] == 2000
    # As the library spells it once a call has taken 15 seconds.
    text = json.dumps(paper, ensure_ascii=False, separators=(",", ":"))
    assert len(json.dumps([paper, text], separators=(",", ":"))) < 2**20
