import pytest
from playwright.sync_api import expect

from tests.support.docx import png

SEND_FILE = """([element, kind, bytes]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], "图.png", { type: "image/png" }));
  const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  element.dispatchEvent(kind === "paste" ? new ClipboardEvent(kind, options) : new DragEvent(kind, options));
}"""


def press(page, place, name):
    with page.expect_navigation():
        place.get_by_role("button", name=name, exact=True).click()


def line(page, words):
    return page.locator(".line", has_text=words)


def test_a_teacher_mends_a_wrong_split_on_the_page(bench, page):
    paper = bench.send(f"{bench.run_on}靠介质。@FIGURE@\n4．请认真检查。")
    page.goto(paper["view_url"])
    line(page, "结冰").hover()
    press(page, line(page, "结冰"), "从这里拆开")
    expect(page.locator("#q3")).to_contain_text("水为什么会结冰？")
    press(page, page.locator("#row5"), "这不是题目")
    expect(page.locator(".left-out")).to_contain_text("请认真检查")

    line(page, "声音").get_by_role("checkbox").check()
    page.get_by_text("移到另一道题").click()
    page.select_option("[name=belongs_to]", label="第 2 题")
    press(page, page, "移动")
    expect(page.locator("#q2 img")).to_have_count(1)

    line(page, "声音").locator(".rich").click(position={"x": 4, "y": 8})
    page.get_by_text("把一行断成两行").click()
    page.locator(".whole").click(position={"x": 2, "y": 12})
    for _ in "3．（2分）声音怎样传播？":
        page.keyboard.press("ArrowRight")
    page.select_option("[name=cut_role]", "answer")
    press(page, page, "断开")
    expect(page.locator("#q4 .solution")).to_contain_text("靠介质")

    press(page, page.locator("#row3"), "并入上一题")
    line(page, "请认真检查").get_by_role("checkbox").check()
    press(page, page, "撤销调整")
    assert bench.mend(paper)["question_ids"] == paper["question_ids"]
    expect(page.locator("#q2")).to_contain_text("结冰")


def test_a_file_without_questions_is_split_by_hand_on_a_phone(bench, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{bench.desk.url}/papers")
    data = bench.word_file("复习要点\n惯性与质量的关系\n声音传播的条件")
    page.set_input_files("[name=file]", {"name": "要点.docx", "mimeType": "application/zip", "buffer": data})
    press(page, page, "导入")
    press(page, page, "保留原文，手动拆题")
    for words in ("惯性", "声音"):
        line(page, words).get_by_role("checkbox").check()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    press(page, page, "新题的开头")
    expect(page.locator(".question")).to_have_count(2)


@pytest.mark.parametrize("kind", ["paste", "drop"])
def test_the_editor_takes_a_picture(bench, page, kind):
    paper = bench.send("1．如图，求速度。\n2．什么是惯性？")
    page.goto(f"{paper['view_url']}?edit=1")
    box = page.locator("[name=stem]").element_handle()
    page.evaluate(SEND_FILE, [box, kind, list(b"no picture")])
    expect(page.locator(".pictures .bad")).to_be_visible()
    page.evaluate(SEND_FILE, [box, kind, list(png((1, 2, 3)))])
    expect(page.locator(".preview img")).to_be_visible()
    press(page, page, "保存")
    assert bench.read(paper)[0].startswith("如图，求速度。![](asset:")
    expect(page.locator(".notice")).to_have_count(0)


def test_a_passage_is_edited_once_on_the_page(bench, page):
    items = [{"stem": stem, "passage": "旧材料"} for stem in "甲乙"]
    stored = bench.call("ingest_items", items=items, paper_name="阅读")
    page.goto(stored["view_url"])
    page.get_by_role("link", name="编辑材料").click()
    page.fill("[name=passage]", "新材料")
    press(page, page, "保存")
    expect(page.locator(".passage")).to_have_text(["新材料"])


def test_a_stale_page_changes_nothing_else_than_it_showed(bench):
    paper = bench.send(f"{bench.run_on}\n4．如图，求速度。\n5．如图，求路程。")
    http, url = bench.desk.http, paper["view_url"]
    stale = bench.page({"view_url": f"{url}?edit=3"})
    mended = bench.mend(paper, {"line": 5, "role": "question"})

    refused = http.post(
        f"{url}/lines", data=dict(stale.get_element_by_id("mend-one").fields) | {"act": "skip 3"}
    )
    assert refused.status_code == 409
    (editor,) = stale.find_class("editor")
    http.post(editor.action, data=dict(editor.form_values()) | {"answer": "靠介质"})
    assert bench.read(mended, "answer")[2:4] == ["", "靠介质"]
    (warning,) = stale.get_element_by_id("q5").find_class("checking")
    http.post(warning.action, data=dict(warning.form_values()) | {"position": 5})
    assert [at for at, code in bench.codes(bench.mend(paper)) if code == "missing_figure"] == [5]


def test_a_long_list_is_shown_in_pages_and_links_find_their_page(bench):
    paper = bench.send("\n".join(f"{n}．{n} 的平方是多少？" for n in range(1, 251)))
    assert len(bench.page(paper).find_class("question")) == 200
    form = {"revision": 1, "act": "skip 240"}
    shown = bench.desk.http.post(f"{paper['view_url']}/lines", data=form).headers["location"]
    second = bench.page({"view_url": shown})
    assert len(second.find_class("question")) == 49
    assert "240 的平方" in second.get_element_by_id("here").text_content()


def test_a_real_essay_whose_stem_stands_below_its_answer_is_mended(bench, page, shared):
    file = shared / "more-papers" / "chinese_g3_tagged.docx"
    paper = bench.call("import_paper", file=bench.desk.upload(file.name, file.read_bytes()))
    page.goto(paper["view_url"])
    line(page, "你是怎么度过星期天的").get_by_role("checkbox").check()
    page.locator(".line").last.get_by_role("checkbox").click(modifiers=["Shift"])
    press(page, page, "题干")
    assert bench.mend(paper)["question_ids"] == paper["question_ids"]
    (essay,) = bench.call("get_question", ids=paper["question_ids"][29:])["items"]
    assert essay["stem"].startswith("同学们，你是怎么度过星期天的")
    assert ("asset:" in essay["stem"], essay["analysis"]) == (True, "略")
