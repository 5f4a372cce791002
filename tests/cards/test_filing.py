"""From what was read to the marks: repeats, rivals, corrections and who may see them."""

import pytest

from services.cards.settling import load_queue, settle_answers, settle_page
from storage.cards import CardAnswer, CardPage
from tests.cards.papers import choice, paper_of, print_cards
from tests.cards.sat import RIGHT, Sat
from tests.support.desk import ToolFailed

ALL_RIGHT = {"1": "B", "2": "B", "3": "B", "4": "B", "5": "B", "6": "ABD", "7": "对"}


def test_a_second_photo_counts_once_and_adds_the_scores_struck_since(any_desk, scan):
    sat = Sat(any_desk)
    sheet = sat.sheet()
    first = sat.read(sheet, sheet)
    assert (len(first["cards"]), first["cards"][0]["unmarked"], sat.marks()) == (1, [8, 9], ALL_RIGHT)
    again = sat.read(sheet.fill(scores={8: ["0"], 9: ["7", "0.5"]}))
    assert (again["exam_id"], again["held"], again["cards"][0]["scores"]) == (
        first["exam_id"],
        [],
        {"8": 0, "9": 7.5},
    )
    assert "counts once" in again["warnings"][0]
    assert "pending" not in sat.warnings()
    assert "No answer card was read for 白露、陈晨" in sat.warnings()


def test_a_strip_with_two_scores_or_one_above_the_full_mark_is_a_doubt(sat):
    [card] = sat.read(sat.sheet(scores={8: ["3", "0.5"], 9: ["6", "7"]}))["cards"]
    assert (card["doubtful"], card["scores"]) == ([8, 9], {})


def test_reading_again_leaves_what_the_teacher_settled_or_corrected_and_says_so(sat):
    sat.read(sat.sheet(answers=RIGHT | {1: "AB"}, scores={9: ["7"]}))
    [doubt] = sat.teacher(load_queue).doubts
    sat.teacher(settle_answers, values={doubt.answer_id: "A"})
    corrected = [{"student_id": sat.ids["安然"], "marks": {"2": "C", "9": 8}}]
    sat.desk.call("record_marks", exam_id=sat.exam_id, students=corrected)
    result = sat.read(sat.sheet(scores={9: ["7"]}))
    assert sat.marks() == ALL_RIGHT | {"1": "A", "2": "C", "9": "8"}
    assert any("stays: 安然 1、安然 2、安然 9" in warning for warning in result["warnings"])


def test_two_cards_with_one_number_are_named_and_neither_is_believed_where_they_differ(sat):
    unnamed = print_cards(sat.desk, sat.paper_id)
    own = sat.sheet(cards=unnamed, number="101")
    result = sat.read(own, sat.sheet(answers=RIGHT | {2: "C"}, cards=unnamed, number="101"))
    [card], [held] = result["cards"], result["held"]
    assert (card["student_id"], card["doubtful"], held["claims"]["name"]) == (sat.ids["安然"], [2], "安然")
    assert "Two different cards claim to be 安然's" in result["warnings"][0]
    assert "2" not in sat.marks()
    sat.teacher(settle_page, page_id=held["page_id"], student_id=sat.ids["白露"])
    assert (sat.marks(), sat.marks("白露")) == (ALL_RIGHT, ALL_RIGHT | {"2": "C"})
    assert sat.read(own, sat.sheet(cards=unnamed, number="101"))["held"] == []


def test_a_later_card_can_replace_the_first_and_an_erased_page_takes_its_marks_along(sat):
    sat.read(sat.sheet())
    [later] = sat.read(sat.sheet(answers=RIGHT | {2: "D"}))["held"]
    assert "2" not in sat.marks()
    sat.teacher(settle_page, page_id=later["page_id"], student_id=sat.ids["安然"])
    assert sat.marks() == ALL_RIGHT | {"2": "D"}
    [displaced] = sat.teacher(load_queue).held
    for page_id in (displaced.page_id, later["page_id"]):
        sat.teacher(settle_page, page_id=page_id)
    assert (sat.marks(), sat.teacher(load_queue).held) == ({}, [])


def test_a_number_that_is_nobodys_or_unclear_counts_for_nobody(sat):
    unnamed = print_cards(sat.desk, sat.paper_id)
    twice = sat.sheet(cards=unnamed, number="102").fill(number="  3")
    result = sat.read(sat.sheet(cards=unnamed, number="999"), twice, sat.sheet(cards=unnamed))
    assert (result["cards"], {page["student_no"] for page in result["held"]}) == ([], {"999", "10?", ""})
    assert "pages whose pupil is uncertain: 3" in sat.warnings()


def test_a_blank_card_is_named_and_leaves_an_absent_pupil_absent(sat):
    blank = sat.sheet(answers={})
    result = sat.read(blank)
    assert set(result["cards"][0]["answers"].values()) == {""}
    assert "安然 bubbled nothing" in result["warnings"][0]
    sat.desk.call(
        "record_marks", exam_id=sat.exam_id, students=[{"student_id": sat.ids["安然"], "absent": True}]
    )
    assert sat.read(blank)["cards"][0]["absent"]
    assert "pending" not in sat.warnings()


def test_answers_wait_for_a_key_and_follow_its_correction(sat):
    desk = sat.desk
    paper_id = paper_of(desk, "无答案", {"选择题": [choice(9, answer="") | {"score": 5}]})
    sheet = sat.sheet(answers={1: "C"}, cards=print_cards(desk, paper_id, class_id=sat.class_id))
    assert sat.read(sheet)["cards"][0]["answers"] == {"1": "C"}
    assert "no key or score: 1" in sat.warnings()
    question_id = desk.call("search_questions", paper_id=paper_id)["items"][0]["id"]
    for key, score in (("A", 0), ("C", 5)):
        desk.call("update_question", items=[{"question_id": question_id, "answer": key}])
        sat.read(sheet)
        assert desk.call("get_exam_report", exam_id=sat.exam_id)["students"][0]["score"] == score


def test_an_elective_needs_one_mark_and_a_missing_page_is_pending(sat):
    written = [{"stem": f"证明第 {n} 题。", "type": "proof", "score": 12} for n in range(3)]
    paper_id = paper_of(sat.desk, "选做", {"选做题（任选一题作答）": written[:2], "解答题": written[2:]})
    cards = print_cards(sat.desk, paper_id, class_id=sat.class_id)
    sheet = sat.sheet(cards=cards, scores={1: ["0"]})
    [card] = sat.read(sheet)["cards"]
    assert (card["unmarked"], card["missing_pages"]) == ([2], [2])
    assert "pages not read: 1" in sat.warnings()
    sat.read(sheet.fill(scores={2: ["9"]}), sat.sheet(1, cards=cards, scores={3: ["12"]}))
    assert sat.marks() == {"2": "9", "3": "12"}
    assert "pending" not in sat.warnings()


@pytest.mark.over_mcp
def test_an_agent_sees_the_crops_and_its_scores_are_only_proposals(sat):
    sat.read(sat.sheet(0), sat.sheet(1, scores={9: ["4"]}))
    desk, exam = sat.desk, {"exam_id": sat.exam_id}
    question = {"question_id": desk.call("get_answer_cards", **exam)["written"][1]["question_id"]}
    reply = desk.raw("get_written_answers", **exam, **question)
    assert [part.type for part in reply.content] == ["text", "image", "image"]
    ids = [item["answer_id"] for item in reply.structured_content["items"]]
    with pytest.raises(ToolFailed, match="above the full mark"):
        desk.call("propose_marks", **exam, marks=[{"answer_id": ids[0], "score": 11}])
    result = desk.call("propose_marks", **exam, marks=[{"answer_id": key, "score": 6} for key in ids])
    assert (result["proposed"], result["already_marked"]) == (1, ids[1:])
    assert ("9" in sat.marks(), sat.marks("白露")["9"]) == (False, "4")


def test_cards_and_their_pictures_are_private_and_go_with_their_exam(desk, scan):
    sat, colleague = Sat(desk.user("李老师")), desk.user("王老师")
    sheet = sat.sheet(answers={1: "AB"})
    sat.read(sheet)
    [doubt] = sat.teacher(load_queue).doubts
    for key in (doubt.page_id, doubt.answer_id):
        address = f"/cards/{sat.exam_id}/pictures/{key}.jpg"
        assert [who.http.get(address).status_code for who in (sat.desk, colleague)] == [200, 404]
    theirs = colleague.call("read_answer_cards", files=[colleague.upload("a.jpg", sheet.scanned())])
    assert (theirs["exam_id"], theirs["unread"][0]["cause"]) == (None, "unknown_card")
    sat.desk.call("rename_or_delete", id=sat.exam_id, action="delete")
    with desk.context().transaction() as tx:
        assert [tx.db.query(table).count() for table in (CardPage, CardAnswer)] == [0, 0]
