from lxml import html

from services.richtext import formulas, katex_errors


def test_a_teacher_imports_checks_and_searches_in_a_browser(desk, quiz, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{desk.url}/papers")
    data = quiz.word_file(f"{quiz.text}\n{quiz.key}")
    page.set_input_files("[name=file]", {"name": "小测.docx", "mimeType": "application/zip", "buffer": data})
    page.get_by_role("button", name="导入").click()
    page.get_by_role("button", name="确认导入").click()
    page.wait_for_selector("#q1 .katex .mfrac")
    page.wait_for_load_state()
    assert page.locator("#q2 img").evaluate("image => image.naturalWidth") == 80
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.uncheck("#show-answers")
    assert not page.locator("#q1 .solution").is_visible()

    page.goto(f"{desk.url}/questions")
    page.fill("[name=keyword]", "焦点")
    page.press("[name=keyword]", "Enter")
    page.wait_for_url("**keyword=**")
    page.get_by_role("link", name="详情").click()
    assert page.locator(".solution dd").inner_text() == "B"

    page.goto(desk.url)
    assert page.get_by_role("link", name="七年级数学小测").is_visible()


def test_markup_in_a_paper_stays_text_on_every_page(desk, quiz):
    markup = "<marquee>x</marquee>"
    imported = quiz.send(desk, f"1．标签 {markup} 的作用是什么？", name=markup)
    question = f"/questions/{imported['question_ids'][0]}"
    for path in ("/", "/papers", imported["view_url"], question, f"/questions?keyword={markup}"):
        shown = html.fromstring(desk.http.get(path).text)
        assert markup in shown.find(".//main").text_content()
        assert not shown.xpath("//marquee")


def test_every_formula_and_figure_of_the_demo_is_drawn(demo_desk, page):
    desk = demo_desk
    ids = [item["id"] for item in desk.call("search_questions", page_size=100)["items"]]
    items = desk.call("get_question", ids=ids)["items"]
    latex = [one for item in items for part in ("stem", "answer", "analysis") for one in formulas(item[part])]
    assert set(katex_errors(latex)) == {None}

    page.goto(f"{desk.url}/papers")
    page.get_by_role("link", name="九年级数学阶段练习").click()
    page.wait_for_selector(".question .katex")
    page.wait_for_load_state()
    assert page.locator(".katex").count() == page.locator(".math").count()
    assert page.locator(".question img").evaluate_all("all => all.map(i => i.naturalWidth > 0)") == [True] * 2


def test_a_teacher_drops_a_paper_and_mends_a_question_in_place(desk, quiz, page):
    page.goto(f"{desk.url}/papers")
    data = quiz.word_file(f"{quiz.text}\n{quiz.key.replace('B', 'E')}")
    dropped = page.evaluate_handle(
        "bytes => { const t = new DataTransfer(); t.items.add(new File([new Uint8Array(bytes)], 'a.docx')); "
        "return t }",
        list(data),
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    page.get_by_role("button", name="确认导入").click()
    page.wait_for_selector("#q2 .notice")
    page.locator("#q2").get_by_role("link", name="修改").click()
    stem = page.input_value("[name=stem]")
    page.fill("[name=stem]", "")
    page.fill("[name=answer]", "b")
    page.get_by_role("button", name="保存").click()
    assert "题干不能为空" in page.inner_text("[role=alert]")
    page.fill("[name=stem]", stem + "\n$\\sqrt{2}$")
    page.wait_for_selector(".preview .katex .sqrt")
    page.fill("[name=topic]", "jm-3-4-1")
    page.get_by_role("button", name="保存").click()
    page.wait_for_selector("#q2:not(:has(.editor)) .sqrt")
    assert page.inner_text("#q2 .solution dd") == "B"
    assert page.locator("#q2 .notice").count() == 0

    page.goto(f"{desk.url}/questions")
    for topic in ("初中数学", "函数"):
        page.locator(".branch", has_text=topic).click()
    page.wait_for_url("**knowledge_id=jm-3")
    assert page.locator(".found > li").count() == 1


def test_checking_a_warning_takes_it_off_the_page_and_a_passage_is_mended_for_all(desk):
    items = [{"stem": stem, "passage": "旧材料"} for stem in ("如图，甲", "如图，乙")]
    paper = desk.call("ingest_items", items=items, paper_name="阅读")["view_url"]
    desk.http.post(f"{paper}/checked", data={"position": 1})
    desk.http.post(f"{paper}/items/2", data={"stem": "如图，乙", "passage": "新材料", "score": "5"})
    shown = html.fromstring(desk.http.get(paper).text)
    assert [len(shown.get_element_by_id(name).find_class("notice")) for name in ("q1", "q2")] == [0, 1]
    assert [passage.text_content() for passage in shown.find_class("passage")] == ["新材料"]
    assert "5 分" in shown.get_element_by_id("q2").text_content()


def test_several_files_are_imported_past_a_bad_one(desk, quiz):
    files = [("file", ("坏.docx", b"PK")), ("file", ("好.docx", quiz.word_file(quiz.text)))]
    notices = html.fromstring(desk.http.post("/papers", files=files).text).find_class("notice")
    assert [notice.get("class") for notice in notices] == ["notice bad", "notice ok"]
