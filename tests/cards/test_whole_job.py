"""From a Word file, through cards and photos, to the report and the mistake sheets."""

import pypdfium2
import pytest

from tests.cards.papers import print_cards
from tests.cards.sat import PUPILS, RIGHT
from tests.exams.school import by_number, enrol, scores
from tests.support.docx import docx
from tests.support.forms import visit

CHOICES = {
    "水的化学式表示的物质是": ("液体", "金属", "盐类", "单质"),
    "下列动物属于哺乳类的是": ("鲸鱼", "鲨鱼", "企鹅", "海龟"),
    "我国最长的河流是": ("长江", "黄河", "珠江", "淮河"),
}


def word_file():
    """The first option is right each time. The sections number their questions anew."""
    lines = ["综合测验", "一、选择题（每小题4分）"]
    for number, (stem, options) in enumerate(CHOICES.items(), 1):
        lines += [f"{number}．{stem}（  ）", *map("{}．{}".format, "ABCD", options), "【答案】A"]
    return docx(*lines, "二、解答题", "1．（8分）说明四季的成因。", "【答案】地轴倾斜")


def text_of(pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        return "".join("".join(page.get_textpage().get_text_range().split()) for page in document)


def as_a_pupil(paper, wrong):
    """Reads the printed paper, and bubbles the right options; for `wrong`, the second of the file's."""
    text, answers = text_of(paper), {}
    for stem, options in CHOICES.items():
        answers[int(text[text.index(stem) - 2])] = text[
            text.index(options[stem == wrong], text.index(stem)) - 2
        ]
    return answers


@pytest.mark.over_mcp
def test_a_word_file_becomes_a_report_and_mistake_sheets_with_two_versions_in_one_class(desk, scan):
    from tests.cards.simulation import Paper, np, photographed

    agent, last = desk.view("cards"), list(CHOICES)[-1]
    paper_id = agent.call("import_paper", file=agent.upload("卷.docx", word_file()))["paper_id"]
    class_id, ids = enrol(agent, "一班", *PUPILS)
    urls = {
        v: agent.call("export_paper", paper_id=paper_id, version=v, answer_space=False)["url"] for v in "AB"
    }
    cards = print_cards(agent, paper_id, class_id=class_id, version="AB")
    assert agent.http.get(cards.result["layout_url"]).json()["pages"] == cards.pages
    files, bubbled = [], []
    for at, page in enumerate(cards.pages):
        bubbled.append(as_a_pupil(agent.http.get(urls[page["version"]]).content, last if at else None))
        sheet = Paper(cards.pdf, at, page, draw := np.random.default_rng(at))
        sheet.fill(bubbled[-1], scores={4: ["8"]} if at < 2 else None).scrawl()
        files.insert(0, agent.upload(f"{at}.jpg", photographed(sheet.light, draw)[0]))
    assert bubbled[1] != bubbled[2]

    read = agent.call("read_answer_cards", files=files)
    assert [card["answers"] for card in read["cards"]] == [{str(n): v for n, v in b.items()} for b in bubbled]
    assert (
        "written answers without a score: 1"
        in agent.call("get_exam_report", exam_id=read["exam_id"])["warnings"][0]
    )
    exam = {"exam_id": read["exam_id"]}
    [written] = agent.call("get_answer_cards", **exam)["written"]
    answer = agent.call("get_written_answers", **exam, question_id=written["question_id"])["items"][2]
    proposed = agent.call("propose_marks", **exam, marks=[{"answer_id": answer["answer_id"], "score": 3}])
    visit(desk, proposed["view_url"]).press("保存，其余都按建议分")

    report = agent.call("get_exam_report", **exam)
    assert scores(report) == {"安然": 20, "白露": 16, "陈晨": 11}
    assert sorted(round(q["score_rate"], 2) for q in by_number(report).values()) == [0.33, 0.79, 1, 1]
    book = agent.call("build_mistake_paper", target_id=class_id, **exam, similar=0)
    assert (book["without_mistakes"], book["warnings"]) == ([ids["安然"]], [])
    pdf = agent.http.get(book["url"]).content
    assert (text_of(pdf).count("【当时的作答】B"), text_of(pdf).count("得3分，满分8分")) == (2, 1)
    assert pdf.count(b"/Subtype/Image") + pdf.count(b"/Subtype /Image") == 1
    plain = agent.call("build_mistake_paper", target_id=class_id, **exam, similar=0, own_answers=False)
    assert "当时的作答" not in text_of(agent.http.get(plain["url"]).content)


def test_a_teacher_photographs_settles_and_marks_in_the_browser(sat, page):
    def photo(sheet):
        return {
            "name": "image.jpg",
            "mimeType": "image/jpeg",
            "buffer": sheet if isinstance(sheet, bytes) else sheet.scanned(),
        }

    page.goto(sat.desk.url + "/cards")
    for sheet in (sat.sheet(0, RIGHT | {1: "AB"}), b"blurred", sat.sheet(1)):
        page.set_input_files("input[capture]", photo(sheet))
    page.wait_for_selector(".results .ok:has-text('白露')")
    assert page.locator(".results .bad").count() == 1
    assert page.locator("#board .badge.bad").all_inner_texts() == ["陈晨"]
    sat.exam_id = page.url.rpartition("/")[2]

    page.click("text=去确认")
    page.click("button[value=B]")
    page.click("text=回到这场考试")
    assert sat.marks()["1"] == "B"

    page.click("text=第 8 题")
    page.wait_for_selector(".script input:focus")
    page.keyboard.type("4\n")
    assert page.locator(".script input:focus:invalid").count() == 1
    page.keyboard.press("Backspace")
    page.keyboard.type("1+1\n2.5\n")
    page.wait_for_selector("h1:has-text('第 9 题')")
    assert (sat.marks()["8"], sat.marks("白露")["8"]) == ("1+1", "2.5")
