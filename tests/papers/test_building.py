"""A paper built by hand: the basket, the page that arranges it, its preview, and filing under a topic."""

import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.papers.making import TOPICS, choice, export, ingest, paper_of, update
from tests.support.forms import visit

TOPIC, OTHER_TOPIC = "jm-3-4-1", "jm-3"


def outline(desk, paper):
    """Such as `选择题:甲3乙3`: each section's title, and its stems' first characters with their scores."""
    return " ".join(
        f"{section['title']}:" + "".join(f"{q['stem_brief'][0]}{q['score']:g}" for q in section["questions"])
        for section in desk.call("get_paper", paper_id=paper["paper_id"])["sections"]
    )


@pytest.fixture
def arranging(desk):
    """A paper, and a way to send its page's form. 甲 in a field's name stands for that question."""
    reading = [{"stem": f"{name}写了什么", "passage": "一篇短文", "score": 5} for name in "丁戊"]
    choices = [choice(name, difficulty=level) for name, level in zip("甲乙丙", (3, 1, 2), strict=True)]
    paper = paper_of(desk, *choices, *reading)
    ids = dict(zip(map(ord, "甲乙丙丁戊"), paper["question_ids"], strict=True))

    def send(fields, page=None):
        page = page or visit(desk, paper["view_url"] + "/arrange")
        fields = {n.translate(ids): v.translate(ids) if n == "act" else v for n, v in fields.items()}
        return page.press("保存", **fields)

    return paper, send


@pytest.mark.parametrize(
    ("fields", "after"),
    [
        ({"act": "down 丙"}, "选择题:甲3乙3 阅读题:丙3丁5戊5"),
        ({"act": "up 乙", "score 乙": "4"}, "选择题:乙4甲3丙3 阅读题:丁5戊5"),
        ({"act": "sort 甲", "each 甲": "2", "score 丙": "1"}, "选择题:乙2丙1甲2 阅读题:丁5戊5"),
        ({"act": "raise 丁", "title 丁": "读一读"}, "读一读:丁5戊5 选择题:甲3乙3丙3"),
        ({"act": "split 乙"}, "选择题:甲3 新的大题:乙3丙3 阅读题:丁5戊5"),
        ({"act": "join 丁"}, "选择题:甲3乙3丙3丁5戊5"),
        ({"act": "remove 戊", "total_score": "28"}, "选择题:甲6乙6丙6 阅读题:丁10"),
        ({"number 甲": "3", "number 丙": "1"}, "选择题:丙3乙3甲3 阅读题:丁5戊5"),
        ({"number 甲": "99", "number 丁": "2"}, "选择题:乙3丁5戊5丙3 阅读题:甲3"),
    ],
)
def test_each_button_saves_what_was_typed_and_takes_its_step(desk, arranging, fields, after):
    paper, send = arranging
    assert (send(fields).status, outline(desk, paper)) == (200, after)
    stored = desk.call("get_question", ids=paper["question_ids"])["items"]
    assert [question["score"] for question in stored] == [None, None, None, 5, 5]


def test_a_refused_or_stale_arrangement_keeps_the_input_and_changes_nothing(desk, arranging):
    paper, send = arranging
    old = visit(desk, paper["view_url"] + "/arrange")
    assert "分不开" in send({"total_score": "1", "act": "remove 甲"}).notes()[0]
    code = export(desk, paper, format="moodle_xml")["printing"]
    assert code in send({"act": "down 甲"}).text
    stale = send({"score 甲": "9"}, old)
    assert (stale.status, outline(desk, paper)) == (409, "选择题:乙3甲3丙3 阅读题:丁5戊5")
    send({}, stale)
    assert outline(desk, paper) == "选择题:乙3甲9丙3 阅读题:丁5戊5"


def test_a_heading_outlives_its_first_sub_heading(desk, arranging):
    paper, send = arranging
    titles = ["阅读\n（一）古文", "（二）诗", "（三）小说"]
    ids = paper["question_ids"]
    parts = zip(titles, (ids[:1], ids[1:2], ids[2:]), strict=True)
    update(desk, paper, sections=[{"title": title, "question_ids": under} for title, under in parts])
    send({"act": "remove 甲"})
    assert outline(desk, paper) == "阅读\n（二）诗:乙3 （三）小说:丙3丁5戊5"
    update(desk, paper, question_ids=ids[2:])
    assert outline(desk, paper) == "阅读\n（三）小说:丙3丁5戊5"


def test_substitutes_share_the_type_and_come_by_topic_but_repeat_nothing_in_the_paper(desk):
    long = "某商店把一批货物按标价的八折出售之后仍然可以获得两成的利润，那么这批货物的进价"
    paper = paper_of(desk, choice("甲", knowledge_ids=[TOPIC], score=7), choice(long))
    filled = {"stem": "丁是____", "knowledge_ids": [TOPIC]}
    unlike = {"stem": "乙是多少", "options": ["1", "2"], "answer": "A"}
    ingest(desk, unlike, choice("丙", knowledge_ids=[TOPIC]), filled, choice(long + "呢"))
    page = visit(desk, f"{paper['view_url']}/arrange?swap={paper['question_ids'][0]}")
    offered = page.document.xpath("//*[@class='substitutes']/ul/li")
    assert [(li.text_content().split()[0], li.find_class("badge")[0].text) for li in offered] == [
        ("丙选什么", "同一知识点"),
        ("乙是多少", "只是题型相同"),
    ]
    page.press("保存", act=offered[0].find(".//button").get("value"))
    assert outline(desk, paper) == "选择题:丙7某3"


def test_the_basket_joins_a_paper_each_question_among_its_type_and_only_once(desk):
    paper = paper_of(desk, choice("甲"), {"stem": "乙是____", "answer": "1"})
    ingest(desk, {"stem": "丁是____", "answer": "2"}, choice("丙"))
    visit(desk, "/questions").press("本页全部加入")
    basket = visit(desk, "/basket")
    basket.press("组卷", paper_id=paper["paper_id"])
    assert outline(desk, paper) == "选择题:甲3丙3 填空题:乙3丁3"
    assert (basket.press("组卷").status, desk.call("get_paper")["total"]) == (409, 1)


def test_filing_adds_a_topic_can_be_undone_and_guesses_no_topic(desk):
    ids = ingest(desk, choice("甲", knowledge_ids=[OTHER_TOPIC]), choice("乙"))

    def topics():
        return [question["knowledge_ids"] for question in desk.call("get_question", ids=ids)["items"]]

    page = visit(desk, "/questions")
    assert "请从候选中选一个" in page.press("归入", ids=ids, topic="二次函").notes()[0]
    assert "已把 2 道题归入" in page.press("归入", ids=ids, topic=TOPIC).notes()[0]
    assert "另有 2 道" in page.press("归入", ids=ids, topic=TOPIC).notes()[0]
    assert topics() == [[OTHER_TOPIC, TOPIC], [TOPIC]]
    page.press("移出该知识点", ids=ids, topic=TOPIC)
    assert topics() == [[OTHER_TOPIC], []]


def test_a_teacher_builds_and_downloads_a_paper_with_no_agent(desk, page):
    def press(name, place=page):
        with page.expect_navigation():
            place.get_by_role("button", name=name, exact=True).first.click()

    ingest(desk, *map(choice, TOPICS[:3]), {"stem": "证明 $a^2\\ge 0$", "answer": "略", "type": "proof"})
    page.goto(f"{desk.url}/questions")
    page.get_by_label("全选本页").check()
    page.fill("[name=topic]", "初中 二次函数")
    page.locator(".offers button").first.click()
    press("归入")
    expect(page.locator(".found .badge.ok")).to_have_count(4)
    for words in ("证明", *TOPICS[:2]):
        page.locator(".found > li", has_text=words).get_by_role("button", name="加入试题篮").click()
    expect(page.locator("#basket-count")).to_have_text("3")
    page.get_by_role("link", name="去组卷").click()
    page.fill("[name=name]", "周测")
    press("组卷")

    press("换题", page.locator(".question", has_text=TOPICS[0]))
    press("换成这道")
    page.fill("[name=total_score]", "28")
    press("上移", page.locator(".question", has_text=TOPICS[1]))
    expect(page.locator("#total")).to_have_text("28")
    press("预览并下载")
    with page.expect_navigation():
        page.select_option("[name=layout]", "a3")
    assert page.locator(".sheets img").evaluate("page => page.naturalWidth > page.naturalHeight")
    assert page.locator(".printings").count() == 0
    with page.expect_download() as download:
        page.get_by_role("button", name="PDF").click()
    text = "".join(pypdfium2.PdfDocument(download.value.path())[0].get_textpage().get_text_range().split())
    assert all(words in text for words in ("周测", "满分28分", "考号", f"1.{TOPICS[1]}", f"2.{TOPICS[2]}"))
