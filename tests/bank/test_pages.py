from lxml import html

from services.richtext import formulas, katex_errors


def test_a_teacher_imports_checks_and_searches_in_a_browser(desk, quiz, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{desk.url}/papers")
    data = quiz.word_file(f"{quiz.text}\n{quiz.key}")
    page.set_input_files("[name=file]", {"name": "小测.docx", "mimeType": "application/zip", "buffer": data})
    page.get_by_role("button", name="导入").click()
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
    page.locator(".brief").click()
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


def test_every_formula_and_figure_of_the_demo_is_drawn(make_desk, page):
    desk = make_desk(demo=True)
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
