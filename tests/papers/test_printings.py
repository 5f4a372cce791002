"""What was printed stays as it was, and keys and reviews follow it."""

import gzip
import json
import random
import re
from pathlib import Path

import pytest

from services.admin.backup import restore
from services.admin.cleanup import clean_up
from services.core.operation import call
from services.printing import Printed, Question, press
from tests.papers.making import TOPICS, choice, codes, edit, export, ingest, paper_of, text_of, update
from tests.schedule.office import new_student
from tests.support.desk import ToolFailed
from tests.support.forms import visit

HERE = Path(__file__).parent


def right_letter(sheet, topic):
    return re.search(rf"([A-D])\.{topic}香蕉", sheet)[1]


def missed(desk, student_id):
    profile = desk.call("get_student_profile", target_id=student_id)
    return [mistake["question_id"] for mistake in profile["open_mistakes"]]


def test_an_answer_added_later_reaches_the_key_of_the_sheets_handed_out(any_desk):
    desk = any_desk
    paper = paper_of(desk, choice("甲", answer=""), choice("乙"))
    sheet = export(desk, paper, version="B")
    assert codes(sheet) == ["no_answer"]
    edit(desk, paper["question_ids"][0], answer="B")
    update(desk, paper, refresh=True)
    key, again = export(desk, paper, version="B", edition="key"), export(desk, paper, version="B")
    printed = text_of(desk, sheet)
    letters = "".join(right_letter(printed, topic) for topic in re.findall("(.)选什么", printed))
    assert f"答案{letters}" in text_of(desk, key)
    assert (codes(key), key["printing"], again["url"]) == ([], sheet["printing"], sheet["url"])
    assert f"印次{sheet['printing']}" in printed


def test_a_key_follows_the_last_sheet_until_a_new_one_is_printed_and_each_says_so(desk):
    paper = paper_of(desk, choice("甲", answer="A"), choice("乙"))
    first, backwards = export(desk, paper), paper["question_ids"][::-1]
    assert first["printing"] in update(desk, paper, question_ids=backwards)["warnings"][0]
    key = export(desk, paper, edition="key")
    assert ("答案AB" in text_of(desk, key), codes(key)) == (True, ["earlier_printing"])
    assert export(desk, paper, edition="key", printing="new")["question_ids"] == backwards
    second = export(desk, paper)
    assert (codes(second), second["printing"] != first["printing"]) == (["new_printing"], True)
    assert "答案BA" in text_of(desk, export(desk, paper, edition="key"))
    assert export(desk, paper, edition="key", printing=f" {first['printing'].lower()}")["url"] == key["url"]
    listed = desk.call("get_paper", paper_id=paper["paper_id"])["printings"]
    assert [(p["printing"], p["current"]) for p in listed] == [
        (second["printing"], True),
        (first["printing"], False),
    ]
    assert codes(export(desk, paper, edition="key", version="A")) == ["new_printing", "other_version"]
    with pytest.raises(ToolFailed, match="NOT_FOUND"):
        export(desk, paper_of(desk, choice("丙")), printing=first["printing"])
    with pytest.raises(ToolFailed, match="not version B"):
        export(desk, paper, printing=first["printing"], version="B")


def test_a_corrected_answer_is_named_and_a_reworded_question_keeps_its_old_key(desk):
    paper = paper_of(desk, choice("甲"), choice("乙"))
    export(desk, paper)
    edit(desk, paper["question_ids"][0], answer="C")
    edit(desk, paper["question_ids"][1], stem="乙不选什么", answer="D")
    assert "答案BB" in text_of(desk, export(desk, paper, edition="key"))
    update(desk, paper, refresh=True)
    key = export(desk, paper, edition="key")
    assert ("答案CB" in text_of(desk, key), codes(key)) == (True, ["earlier_printing", "answer_corrected"])


def test_a_review_keeps_to_the_printing_that_the_student_held(desk):
    paper, (zhang, li, wang) = (
        paper_of(desk, *map(choice, "甲乙丙")),
        [new_student(desk, n) for n in "张李王"],
    )
    ids, first = paper["question_ids"], export(desk, paper, format="moodle_xml")["printing"]

    def review(student_id, **more):
        students = [{"student_id": student_id, "wrong": [1], **more}]
        return desk.call("submit_review", paper_id=paper["paper_id"], students=students)["warnings"]

    update(desk, paper, question_ids=ids[::-1])
    assert first in review(zhang)[0]
    export(desk, paper, format="moodle_xml")
    review(zhang)
    assert first in review(li)[0]
    assert review(wang, printing=first) == []
    assert [missed(desk, student) for student in (zhang, li, wang)] == [ids[:1], ids[2:], ids[:1]]


@pytest.mark.parametrize("seed", range(2))
def test_whatever_is_done_to_a_paper_every_printings_key_matches_its_sheet(desk, monkeypatch, seed):
    """The typesetter is left out: what is compared is all that it is given."""
    sent = []

    def typeset(render, printouts, *_, **__):
        sent.append([block for block in printouts[0].blocks if isinstance(block, Question)])
        return Printed(repr(printouts).encode(), 1, [])

    monkeypatch.setattr(press.PRINTING, "run", typeset)
    chance = random.Random(seed)
    pool = ingest(desk, *(choice(t, answer=chance.choice(["", "B", "B"]), analysis="因此") for t in TOPICS))
    paper, sheets = desk.call("create_paper", name="测验", question_ids=pool[:5]), {}

    def reword():
        [question] = desk.call("get_question", ids=[chance.choice(pool)])["items"]
        texts = chance.sample([option["text"] for option in question["options"]], 4)
        answer = next(letter for letter, text in zip("ABCD", texts, strict=True) if "香蕉" in text)
        edit(desk, question["id"], options=texts, answer=answer, stem=question["stem"] + "呢")

    def answer():
        [question] = desk.call("get_question", ids=[chance.choice(pool)])["items"]
        edit(
            desk, question["id"], answer=next(o["label"] for o in question["options"] if "香蕉" in o["text"])
        )

    def hand_out():
        version = chance.choice(["", "A", "B"])
        code = export(desk, paper, version=version)["printing"]
        assert sheets.setdefault(code, sent[-1]) == sent[-1]
        latest[version] = code

    def check(code, **asked):
        assert export(desk, paper, edition="teacher", **asked)["printing"] == code
        assert [(q.stem, q.options) for q in sent[-1]] == [(q.stem, q.options) for q in sheets[code]]
        answers = [question.notes[0].text for question in sent[-1]]
        export(desk, paper, edition="key", **asked)
        assert [question.stem for question in sent[-1]] == answers
        for question, letter in zip(sheets[code], answers, strict=True):
            assert "暂无答案" in letter or "香蕉" in dict(question.options)[letter]

    latest = {}
    acts = [
        *(reword, answer, hand_out, hand_out),
        lambda: update(desk, paper, question_ids=chance.sample(pool, chance.randint(3, 6))),
        lambda: update(desk, paper, scores={"1": chance.randint(1, 9)}),
        lambda: update(desk, paper, refresh=True),
    ]
    for _ in range(24):
        chance.choice(acts)()
        for version, code in chance.sample(list(latest.items()), min(len(latest), 1)):
            check(code, version=version)
    assert len(sheets) > 3
    for code in sheets:
        check(code, printing=code)


def test_versions_that_the_first_release_exported_keep_their_order(any_desk, tmp_path):
    """Release ea52b73 made the backup, and the sheets that the JSON file quotes."""
    desk, file = any_desk, tmp_path / "old.backup"
    old = json.loads((HERE / "first_versions.json").read_text(encoding="utf-8"))
    file.write_bytes(gzip.decompress((HERE / "first_versions.backup.gz").read_bytes()))
    call(desk.context(), restore, file=file)

    def order(**options):
        text = text_of(desk, export(desk, old, **options))
        return " ".join(re.findall(r"[甲乙丙丁戊己庚辛](?:选什么|求值)|[A-D]\.(?:\d|...)", text))

    assert order(version="A") == old["A"]
    edit(desk, old["question_ids"][2], answer="B")
    update(desk, old, refresh=True, question_ids=old["question_ids"][::-1])
    assert order(version="B", edition="teacher") == old["B"]
    assert "no_answer" not in codes(export(desk, old, version="B", edition="key"))


def test_a_correction_on_a_printed_papers_page_shows_at_once_with_what_it_means(desk):
    paper = paper_of(desk, {"stem": "旧题干", "answer": "1", "score": 5}, {"stem": "别的题", "answer": "2"})
    first, other = paper["question_ids"]
    code = export(desk, paper, format="moodle_xml")["printing"]
    edit(desk, other, stem="别处改的")
    saved = visit(desk, f"{paper['view_url']}?edit={first}").press("保存", stem="新题干", score="7")
    [shown], [kept] = (saved.document.xpath(f"//article[.//@data-about='{key}']") for key in (first, other))
    assert all(words in shown.text_content() for words in ("新题干", "7 分", code))
    assert all(words in kept.text_content() for words in ("别的题", "已经改过"))
    assert "别处改的" in saved.press("本题改用最新的").text
    assert desk.call("get_question", ids=[first])["items"][0]["score"] == 5


def test_a_deleted_papers_printings_are_erased_with_it(desk):
    paper = paper_of(desk, choice("甲"))
    export(desk, paper, format="moodle_xml")
    desk.call("rename_or_delete", id=paper["paper_id"], action="delete")
    desk.clock.advance(days=31)
    assert call(desk.context(), clean_up)["deleted papers"] == 1
