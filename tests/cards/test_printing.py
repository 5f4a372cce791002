from itertools import combinations

import pypdfium2
import pytest

from services.cards.layout import Code
from services.core import extras
from services.records.papers import erase_deleted
from storage.cards import CardSet
from tests.cards.papers import long_paper, paper_of, print_cards
from tests.exams.school import enrol, new_paper
from tests.support.desk import ToolFailed
from tests.support.docx import docx


def texts(pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        return ["".join(page.get_textpage().get_text_range().split()) for page in document]


def values(page, key, number):
    return [bubble["value"] for bubble in page["bubbles"] if bubble.get(key) == number]


@pytest.mark.parametrize(("size", "width", "count"), [("A4", 210, 6), ("a3", 420, 3)])
def test_the_layout_says_where_each_bubble_of_a_long_paper_is_printed(desk, size, width, count):
    enrol(desk, "一班", ("S2026", "安然"))
    cards = print_cards(desk, long_paper(desk), size=size)
    assert [(p["student_id"], p["width"], p["height"]) for p in cards.pages] == [(None, width, 297)] * count
    every = {"bubbles": [bubble for page in cards.pages for bubble in page["bubbles"]]}
    asked = {n: "".join(values(every, "question", n)) for n in (1, 41, 46, 60, 61)}
    assert asked == {1: "ABCD", 41: "ABCDEFG", 46: "ABCD", 60: "TF", 61: ""}
    assert values(every, "score_of", 61) == ["0", "1", "2", "3", "0.5"]
    assert values(every, "score_of", 65)[:6] == ["10", "20", "30", "40", "50", "0"]
    with pypdfium2.PdfDocument(cards.pdf) as document:
        for page, printed in zip(cards.pages, document, strict=True):
            assert ["".join(values(page, "position", n)) for n in (1, 4, 5)] == ["0123456789"] * 2 + [""]
            assert all(
                abs(a["x"] - b["x"]) > 7 or abs(a["y"] - b["y"]) > 5
                for a, b in combinations(page["bubbles"], 2)
            )
            picture = printed.render(scale=10 * 25.4 / 72).to_pil().convert("L")
            for x, y, w, h in ([round(10 * bubble[key]) for key in "xywh"] for bubble in page["bubbles"]):
                corners, inside = [(x, y), (x + w - 1, y + h - 1)], (x + 4, y + 4)
                assert max(map(picture.getpixel, corners)) < 100 < 200 < picture.getpixel(inside)


def test_a_class_is_dealt_both_versions_in_turn_and_printing_again_changes_nothing(desk):
    paper_id = new_paper(desk)
    class_id, ids = enrol(desk, "一班", ("2", '白#露"'), ("10", "陈晨"), ("1", "安然"))
    codes = {
        v: desk.call("export_paper", paper_id=paper_id, version=v, format="moodle_xml")["printing"]
        for v in "AB"
    }
    cards = print_cards(desk, paper_id, class_id=class_id, version="ab")
    dealt = [(ids["安然"], "A"), (ids['白#露"'], "B"), (ids["陈晨"], "A")]
    assert [(page["student_id"], page["version"]) for page in cards.pages] == dealt
    assert (cards.result["printings"], cards.result["warnings"]) == (codes, [])
    assert all(words in texts(cards.pdf)[1] for words in ('白#露"', "B卷", codes["B"]))
    assert print_cards(desk, paper_id, class_id=class_id, version="AB").pdf == cards.pdf
    assert [w["code"] for w in print_cards(desk, paper_id, class_id=class_id).result["warnings"]] == [
        "other_version"
    ]


def test_what_would_keep_the_cards_from_being_marked_is_said_when_they_are_printed(desk):
    file = desk.upload(
        "卷.docx", docx("1．哪个是水果（  ）", "A．苹果", "B．白菜", "C．萝卜", "D．土豆", "2．说说理由。")
    )
    paper_id = desk.call("import_paper", file=file)["paper_id"]
    warnings = print_cards(desk, paper_id).result["warnings"]
    assert [warning["code"] for warning in warnings] == ["no_student_numbers", "no_score", "no_answer"]
    empty = desk.call("create_teach_target", kind="class", name="空班")["target_id"]
    with pytest.raises(ToolFailed, match="has no students"):
        print_cards(desk, paper_id, class_id=empty)


def test_without_the_extra_cards_print_and_reading_says_what_to_install(desk, monkeypatch):
    monkeypatch.setattr(extras, "_SCAN_MODULES", ("not_installed",))
    cards = print_cards(desk, new_paper(desk))
    with pytest.raises(ToolFailed, match=r'pip install "\.\[scan\]"'):
        desk.call("read_answer_cards", files=[cards.result["file"]])
    assert "尚未安装识别组件" in desk.http.get("/cards").text


def test_the_cards_of_a_paper_are_erased_with_it(desk):
    paper_id = new_paper(desk)
    print_cards(desk, paper_id, class_id=enrol(desk, "一班", "安然")[0])
    desk.call("rename_or_delete", id=paper_id, action="delete")
    desk.clock.advance(days=1)
    with desk.context().transaction(write=True) as tx:
        assert (erase_deleted(tx, tx.now()), tx.db.query(CardSet).count()) == (1, 0)


def test_a_code_comes_back_as_it_was_written():
    for code in (Code("7K3M9QABC", 1, 0), Code("222222222", 50, 46655)):
        assert [Code.read(code.text(corner)) for corner in (0, 1)] == [(code, 0), (code, 1)]
    assert Code.read("https://example.org") is None


def test_blanks_are_labelled_by_their_parts(desk):
    stem = "实验。\n（1）甲是______，乙是______。\n（2）丙是______。\n（3）丁是什么？"
    paper_id = paper_of(desk, "周测", {"试题": [{"stem": stem, "type": "fill_blank", "score": 4}]})
    assert "（1）第1空（1）第2空（2）（3）" in texts(print_cards(desk, paper_id).pdf)[0]
