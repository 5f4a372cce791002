"""From a sheet of marks to each pupil's next step, by an agent and by hand."""

import io
import random
import zipfile

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.exams.school import ABSOLUTE, FULLS, OPPOSITE, as_csv, enrol, import_rows, new_paper, scores
from tests.prep.test_lessons import pages
from tests.support.desk import ToolFailed
from tests.support.forms import visit

HEADER = ["姓名", 1, 2, 3, 4, 5]
NAMES = [family + given for family in "赵钱孙李周吴郑王冯" for given in ("明", "华", "丽", "强", "静")]


def add(desk, stem, *topics, **more):
    return desk.call("ingest_items", items=[{"stem": stem, "answer": "略", "knowledge_ids": topics, **more}])[
        "results"
    ][0]["question_id"]


@pytest.mark.over_mcp
def test_from_a_sheet_of_45_to_every_next_step_in_six_calls(desk):
    class_id, _ = enrol(desk, "初二1班", *NAMES)
    paper, draw = new_paper(desk), random.Random(1)
    fresh = add(desk, "写出负五的相反数，并说明理由。", OPPOSITE)
    add(desk, "一个数的相反数是它本身，求这个数。", OPPOSITE)
    rows = [[name, draw.choice("BBBA"), "C", "ABD", 6, draw.randint(2, 9)] for name in NAMES]
    agent = desk.view("exam")

    file = agent.upload("期中.csv", as_csv([HEADER, *rows]))
    exam_id = agent.call("import_marks", paper_id=paper, file=file, class_id=class_id)["exam_id"]
    report = agent.call("get_exam_report", exam_id=exam_id)
    lesson = agent.call("build_review_lesson", exam_id=exam_id)
    book = agent.call("build_mistake_paper", target_id=class_id, exam_id=exam_id)
    parents = agent.call("build_parent_reports", exam_id=exam_id)

    assert (report["summary"]["count"], report["warnings"]) == (45, [])
    assert [(q["number"], q["common_wrong"]) for q in lesson["questions"]] == [("1", "A"), ("5", "")]
    handout, copy = ("".join(pages(desk, lesson[edition]["url"])) for edition in ("student", "teacher"))
    assert "5.（得分率" in handout
    assert [("最常见的错选是A" in text, "赵明" in text, "见解析" in text) for text in (handout, copy)] == [
        (False,) * 3,
        (True,) * 3,
    ]
    used = {each["question_id"] for question in lesson["questions"] for each in question["similar"]}
    assert fresh in used | {key for made in book["papers"] for key in made["question_ids"]}
    assert not [made for made in book["papers"] if used & set(made["question_ids"])]

    starts = {
        page.partition("的错题本")[0][-2:]: at
        for at, page in enumerate(pages(desk, book["url"]), 1)
        if "的错题本" in page
    }
    assert (set(starts), {at % 2 for at in starts.values()}) == (set(NAMES), {1})
    assert "（期中，第5题）" in pages(desk, book["url"])[0]
    assert [each["name"] for each in desk.call("get_paper")["items"]] == ["期中"]

    for sent, page in zip(parents["messages"], pages(desk, parents["url"]), strict=True):
        for text in (sent["message"], page):
            assert [name for name in NAMES if name in text] == [sent["student_name"]]
            assert ("班级平均" in text, "名（共" in text) == (True, False)
        assert f"得 {scores(report)[sent['student_name']]:g} 分" in sent["message"]


def test_a_message_gives_the_trend_the_topics_by_marks_lost_and_a_rank_if_asked(desk):
    _, ids = enrol(desk, "一班", "张三", "李四", "王五")
    paper, others = new_paper(desk), ["李四,4,4,6,6,4", "王五,4,4,6,6,4"]
    import_rows(desk, paper, [HEADER, "张三,0,0,0,6,9", *others], name="李四出的月考", date="2026-12-01")
    exam_id = import_rows(desk, paper, [HEADER, "张三,4,4,3,6,4", *others], name="期中")["exam_id"]
    made = desk.call("build_parent_reports", exam_id=exam_id, student_id=ids["张三"], ranks=True)
    assert made["messages"][0]["message"].splitlines()[1:] == [
        "这次得 21 分（满分 30 分），班级平均 23.0 分，班内第 3 名（共 3 人）。",
        "上次得 15 分（满分 30 分），班级平均 21.0 分。以班级平均分作参照，这次有进步。",
        "失分较多的知识点：相反数（失 6 分）、绝对值（失 3 分）。",
        "请让孩子先订正第 5、3 题，谢谢您的配合！",
    ]
    assert [warning["code"] for warning in made["warnings"]] == ["topics_missing"]
    assert "李四" not in pages(desk, made["url"])[0]


def test_a_mistake_sheet_says_what_it_leaves_out_and_in_word_starts_on_an_odd_page(desk):
    class_id, ids = enrol(desk, "一班", "张三", "李四")
    exam_id = import_rows(desk, new_paper(desk), [HEADER, "张三,0,4,5,1,2", "李四,0,4,6,6,10"])["exam_id"]
    book = desk.call(
        "build_mistake_paper", target_id=class_id, exam_id=exam_id, count=2, similar=0, format="docx"
    )
    written = (
        zipfile.ZipFile(io.BytesIO(desk.http.get(book["url"]).content)).read("word/document.xml").decode()
    )
    assert ([made["left_out"] for made in book["papers"]], book["warnings"][0]["code"]) == (
        [2, 0],
        "mistakes_left_out",
    )
    assert [word in written for word in ("另有 2 道错题未印", "oddPage", "第 4 题", "第 3 题")] == [
        True,
        True,
        True,
        False,
    ]
    assert book["papers"][0]["paper_id"] in desk.http.get(f"/profiles/{ids['张三']}").text


def test_similar_questions_come_from_the_surest_source_first_and_say_which(desk):
    desk.call("import_kg_tree", name="校本", nodes=["第一章->绝对值"])
    stem = "甲乙两地相距三百千米，两车同时出发相向而行，"
    missed = add(desk, stem + "几小时后相遇？", ABSOLUTE)
    expected = {
        add(desk, "求负二的绝对值。", ABSOLUTE): "same_topic",
        add(desk, "写出七的相反数。", OPPOSITE): "near_topic",
        add(desk, "比较两个负数的大小。"): "namesake_topic",
        add(desk, stem + "三小时后还相距多远？求较快一辆车的速度。"): "similar_text",
    }
    for unlike in (
        "翻译下面的文言句子。",
        "写出光合作用的反应式。",
        "简述商鞅变法的内容。",
        "画出小球所受的力。",
    ):
        add(desk, unlike)
    desk.call("label_question", items=[{"question_id": list(expected)[2], "knowledge_ids": ["校本->绝对值"]}])
    _, ids = enrol(desk, "一班", "张三")
    paper, found = desk.call("create_paper", name="测", question_ids=[missed])["paper_id"], {}
    for attempt in (1, 2):
        desk.call(
            "submit_review",
            paper_id=paper,
            attempt=attempt,
            students=[{"student_id": ids["张三"], "wrong": [1]}],
        )
        book = desk.call("build_mistake_paper", target_id=ids["张三"], similar=3, format="docx")
        found |= {each["question_id"]: each["basis"] for each in book["papers"][0]["similar"]}
    assert list(found.items()) == list(expected.items())
    assert [warning["code"] for warning in book["warnings"]][-2:] == ["similar_by_text", "similar_missing"]
    with pytest.raises(ToolFailed, match="fits several topics"):
        desk.call("label_question", items=[{"question_id": missed, "knowledge_ids": ["绝对值"]}])


def test_the_blank_sheet_and_the_exported_workbook_are_read_back(desk):
    class_id, _ = enrol(desk, "一班", ("007", "=张|三"), ("008", "李四"))
    paper = new_paper(desk)
    blank = desk.call("export_marks_sheet", paper_id=paper, class_id=class_id)
    book = load_workbook(io.BytesIO(desk.http.get(blank["url"]).content))
    for column, full in enumerate(FULLS, 4):
        book.active.cell(2, column, full / 2)
    book.save(file := io.BytesIO())
    first = import_rows(desk, paper, file.getvalue())
    exported = desk.call("export_exam_report", exam_id=first["exam_id"])
    again = desk.call("import_marks", paper_id=paper, file=exported["file"])
    assert (scores(again), again["corrected"], len(again["absent"])) == ({"=张|三": 15}, 0, 1)
    printed = desk.call("export_exam_report", exam_id=first["exam_id"], format="pdf")
    assert (printed["warnings"], "=张|三一班" in "".join(pages(desk, printed["url"]))) == ([], True)


def test_a_stale_or_refused_grid_keeps_its_input_and_saves_nothing(desk):
    class_id, ids = enrol(desk, "一班", "张三", "李四")
    paper, cell = new_paper(desk), f"{ids['张三']} 5"
    grid = visit(desk, f"/marks?paper_id={paper}&class_id={class_id}")
    refused = grid.press("保存", **{cell: "11", f"{ids['李四']} 1": "b"})
    assert (refused.form("保存").values()[cell], desk.call("list_exams")["total"]) == (["11"], 0)
    assert "超过了满分" in refused.notes()[0]
    saved = refused.press("保存", **{cell: "3+4"})
    assert "已在别处改过" in "".join(grid.press("保存", **{cell: "1"}).notes())
    emptied = saved.press("保存", **{f"{ids['李四']} 1": ""})
    assert [emptied.form("保存").values()[key] for key in (cell, f"{ids['李四']} 1")] == [["3+4"], [""]]
    assert desk.call("list_exams")["items"][0]["count"] == 1


def test_a_teacher_does_it_all_in_the_browser(desk, page):
    enrol(desk, "一班", ("1", "张三"), ("2", "李四"), ("3", "王五"))
    new_paper(desk)
    add(desk, "求负二的绝对值。", ABSOLUTE)
    page.goto(f"{desk.url}/exams")
    data = as_csv([HEADER, ["张三", "A", "C", "ABD", 6, 8], ["李四", "B", "C", "ABD", 6, 11]])
    page.get_by_label("小题分文件").set_input_files(
        {"name": "分.csv", "mimeType": "text/csv", "buffer": data}
    )
    page.get_by_role("button", name="预览导入").click()
    expect(page.locator("main")).to_contain_text("F3（李四）：11 分超过了满分 10 分")
    page.get_by_role("button", name="确认导入").click()
    page.get_by_role("link", name="补充或改分").click()
    page.get_by_role("button", name="在网页上录入").click()
    page.get_by_label("李四第 1 题").click()
    page.keyboard.type("b\nc\nabd\n6\n4+5\na\n-\nab\n3\n0\n\n")
    expect(page.locator(".total")).to_have_text(["24", "29", "6"])
    page.get_by_role("link", name="查看成绩分析").click()
    expect(page.locator(".stats")).to_contain_text("19.7")
    for chart in page.locator("main img").all():
        expect(chart).to_have_js_property("naturalWidth", 1120, timeout=60_000)
    page.get_by_role("button", name="一班错题本").click()
    expect(page.get_by_role("link", name="下载", exact=True)).to_be_visible()
    page.get_by_role("button", name="生成讲评").click()
    page.get_by_role("link", name="投屏").click()
    expect(page.locator(".slide").nth(1)).to_contain_text("求负二的绝对值")
    page.get_by_role("link", name="成绩分析").click()
    page.get_by_role("link", name="给家长的话").click()
    expect(page.locator("#message-2")).to_contain_text("得 29 分")
    page.get_by_role("button", name="打印每人一页的报告").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="下载", exact=True).click()
    assert download.value.path().read_bytes().startswith(b"%PDF")


def test_the_workbook_says_when_it_names_only_some_who_lost_marks(desk):
    names = [f"学生{n}" for n in range(501)]
    enrol(desk, "年级", *names)
    rows = [[name, 0, 4 * bool(at), 6, 6, 10] for at, name in enumerate(names)]
    exam_id = import_rows(desk, new_paper(desk), [HEADER, *rows])["exam_id"]
    url = desk.call("export_exam_report", exam_id=exam_id, format="xlsx")["url"]
    _, first, second, *_ = load_workbook(io.BytesIO(desk.http.get(url).content))["题目"].values
    assert (first[-1].count("学生"), first[-1][-7:], second[-1]) == (500, "等 501 人", "学生0")
