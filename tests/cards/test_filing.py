"""From what was read to the marks: repeats, rivals and corrections."""

import pytest

from services.cards.marking import load_marking
from services.cards.settling import load_queue, score_again, settle_answers, settle_page
from services.core.operation import call
from services.papers.loading import items_of, load_paper
from tests.cards.papers import choice, paper_of, print_cards
from tests.cards.sat import RIGHT
from tests.cards.told import Told
from tests.exams.school import scores
from tests.support.forms import visit

ALL_RIGHT = {"1": "B", "2": "B", "3": "B", "4": "B", "5": "B", "6": "ABD", "7": "对"}


def test_a_second_photo_counts_once_and_adds_the_scores_struck_since(any_desk):
    told = Told(any_desk)
    sheet = told.sheet()
    first = told.read(sheet, sheet)
    assert (len(first["cards"]), first["cards"][0]["unmarked"], told.marks()) == (1, [8, 9], ALL_RIGHT)
    again = told.read(sheet.fill(scores={8: ["0"], 9: ["7", "0.5"]}))
    assert (again["exam_id"], again["held"], again["cards"][0]["scores"]) == (
        first["exam_id"],
        [],
        {"8": 0, "9": 7.5},
    )
    assert "counts once" in again["warnings"][0]
    assert "pending" not in told.warnings()
    assert "No answer card was read for 白露、陈晨" in told.warnings()


def test_reading_again_leaves_what_the_teacher_settled_or_corrected_and_says_so(told):
    told.read(told.sheet(answers=RIGHT | {1: "AB"}, scores={9: ["7"]}))
    [doubt] = told.teacher(load_queue).doubts
    told.teacher(settle_answers, values={doubt.answer_id: "A"})
    corrected = [{"student_id": told.ids["安然"], "marks": {"2": "C", "9": 8}}]
    told.desk.call("record_marks", exam_id=told.exam_id, students=corrected)
    result = told.read(told.sheet(scores={9: ["7"]}))
    assert told.marks() == ALL_RIGHT | {"1": "A", "2": "C", "9": "8"}
    assert any("stays: 安然 1、安然 2、安然 9" in warning for warning in result["warnings"])


def test_two_cards_with_one_number_are_named_and_neither_is_believed_where_they_differ(told):
    unnamed = print_cards(told.desk, told.paper_id)
    own = told.sheet(cards=unnamed, number="101")
    result = told.read(own, told.sheet(answers=RIGHT | {2: "C"}, cards=unnamed, number="101"))
    [card], [held] = result["cards"], result["held"]
    assert (card["student_id"], card["doubtful"], held["claims"]["name"]) == (told.ids["安然"], [2], "安然")
    assert "Two different cards claim to be 安然's" in result["warnings"][0]
    assert "2" not in told.marks()
    told.teacher(settle_page, page_id=held["page_id"], student_id=told.ids["白露"])
    assert (told.marks(), told.marks("白露")) == (ALL_RIGHT, ALL_RIGHT | {"2": "C"})
    assert told.read(own, told.sheet(cards=unnamed, number="101"))["held"] == []


def test_a_later_card_can_replace_the_first_and_an_erased_page_takes_its_marks_along(told):
    told.read(told.sheet())
    [later] = told.read(told.sheet(answers=RIGHT | {2: "D"}))["held"]
    assert "2" not in told.marks()
    told.teacher(settle_page, page_id=later["page_id"], student_id=told.ids["安然"])
    assert told.marks() == ALL_RIGHT | {"2": "D"}
    [displaced] = told.teacher(load_queue).held
    for page_id in (displaced.page_id, later["page_id"]):
        told.teacher(settle_page, page_id=page_id)
    assert (told.marks(), told.teacher(load_queue).held) == ({}, [])


def test_a_page_that_goes_leaves_typed_marks_and_names_those_that_were_given_on_it(told):
    told.read(told.sheet())
    told.desk.call(
        "record_marks", exam_id=told.exam_id, students=[{"student_id": told.ids["安然"], "marks": {"3": "A"}}]
    )
    [written, _] = told.desk.call("get_answer_cards", exam_id=told.exam_id)["written"]
    [answer] = told.teacher(load_marking, question_id=written["question_id"]).answers
    told.teacher(settle_answers, values={answer.answer_id: "2"})
    [later] = told.read(told.sheet(answers=RIGHT | {2: "D"}))["held"]
    done = told.teacher(settle_page, page_id=later["page_id"], student_id=told.ids["安然"])
    assert told.marks() == ALL_RIGHT | {"2": "D", "3": "A"}
    assert [warning.code for warning in done.warnings] == ["marks_kept", "settled_displaced"]
    told.teacher(settle_page, page_id=later["page_id"])
    assert told.marks() == {"3": "A"}


def test_marks_that_were_typed_under_another_version_stay_when_the_card_comes_again(told):
    told.read(sheet := told.sheet())
    typed = [{"student_id": told.ids["安然"], "marks": {"9": 5}}]
    told.desk.call("record_marks", exam_id=told.exam_id, version="B", students=typed)
    [held] = told.read(sheet)["held"]
    assert told.marks() == {"9": "5"}
    told.teacher(settle_page, page_id=held["page_id"], student_id=told.ids["安然"])
    assert told.marks() == ALL_RIGHT


@pytest.mark.parametrize("tool", ["build_parent_reports", "build_review_lesson"])
def test_what_is_made_from_the_marks_warns_while_some_are_pending(told, tool):
    told.read(told.sheet(answers=RIGHT | {1: "AB", 2: "A"}))
    assert told.desk.call(tool, exam_id=told.exam_id)["warnings"][0]["code"] == "cards_pending"


def test_a_doubt_that_was_settled_meanwhile_is_not_settled_again_from_a_stale_page(told):
    told.read(told.sheet(answers=RIGHT | {1: "AB"}))
    stale = visit(told.desk, f"/cards/{told.exam_id}/doubts")
    assert (stale.press("B").status, stale.press("A").status) == (200, 409)
    assert told.marks() == ALL_RIGHT


def test_cards_are_scored_as_they_were_printed_whatever_became_of_the_paper(told):
    first, *others = (
        item.question.id for item in items_of(call(told.desk.context(), load_paper, paper_id=told.paper_id))
    )
    edit = {"question_id": first, "stem": "另一题", "options": ["是", "否"], "answer": "A"}
    told.desk.call("update_question", items=[edit])
    told.desk.call("update_paper", paper_id=told.paper_id, question_ids=others)
    told.read(told.sheet(0), told.sheet(1, RIGHT | {1: "D"}))
    assert scores(told.desk.call("get_exam_report", exam_id=told.exam_id)) == {"安然": 15, "白露": 13}


def test_a_blank_card_is_named_and_leaves_an_absent_pupil_absent(told):
    blank = told.sheet(answers={})
    result = told.read(blank)
    assert set(result["cards"][0]["answers"].values()) == {""}
    assert "安然 bubbled nothing" in result["warnings"][0]
    told.desk.call(
        "record_marks", exam_id=told.exam_id, students=[{"student_id": told.ids["安然"], "absent": True}]
    )
    assert told.read(blank)["cards"][0]["absent"]
    assert "pending" not in told.warnings()


def test_answers_wait_for_a_key_and_follow_its_correction(told):
    desk = told.desk
    paper_id = paper_of(desk, "无答案", {"选择题": [choice(9, answer="") | {"score": 5}]})
    sheet = told.sheet(answers={1: "C"}, cards=print_cards(desk, paper_id, class_id=told.class_id))
    assert told.read(sheet)["cards"][0]["answers"] == {"1": "C"}
    assert "no key or score: 1" in told.warnings()
    question_id = desk.call("search_questions", paper_id=paper_id)["items"][0]["id"]
    desk.call("update_question", items=[{"question_id": question_id, "answer": "A"}])
    told.read(sheet)
    assert scores(desk.call("get_exam_report", exam_id=told.exam_id)) == {"安然": 0}
    desk.call("update_question", items=[{"question_id": question_id, "answer": "C"}])
    assert [warning.code for warning in told.teacher(score_again).warnings] == ["key_corrected"]
    assert scores(desk.call("get_exam_report", exam_id=told.exam_id)) == {"安然": 5}


def test_an_elective_needs_one_mark_and_a_missing_page_is_pending(told):
    written = [{"stem": f"证明第 {n} 题。", "type": "proof", "score": 12} for n in range(3)]
    paper_id = paper_of(told.desk, "选做", {"选做题（任选一题作答）": written[:2], "解答题": written[2:]})
    cards = print_cards(told.desk, paper_id, class_id=told.class_id)
    sheet = told.sheet(cards=cards, scores={1: ["0"]})
    [card] = told.read(sheet)["cards"]
    assert (card["unmarked"], card["missing_pages"]) == ([2], [2])
    assert "pages not read: 1" in told.warnings()
    told.read(sheet.fill(scores={2: ["9"]}), told.sheet(1, cards=cards, scores={3: ["12"]}))
    assert told.marks() == {"2": "9", "3": "12"}
    assert "pending" not in told.warnings()
