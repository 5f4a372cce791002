import io
import re
import zipfile

import pypdfium2
import pytest
from lxml import etree
from openpyxl import load_workbook

from services.richtext import formulas
from tests.papers.making import TOPICS, choice, download, ingest, paper_of, pdf_text
from tests.support.desk import ToolFailed


def test_overlapping_rows_are_filled_together_and_a_shortfall_names_its_row(any_desk):
    hard, *_ = ingest(any_desk, choice(TOPICS[0], difficulty=3), *map(choice, TOPICS[1:3]))
    for seed in range(4):
        outline = [{"type": "选择题", "count": 2}, {"difficulty": 3, "count": 1}]
        paper = any_desk.call("compose_paper", outline=outline, seed=seed)
        assert (paper["shortfalls"], paper["question_ids"][-1]) == ([], hard)
    short = any_desk.call(
        "compose_paper", outline=[{"count": 1}, {"keyword": "函数", "count": 3}], total_score=10
    )
    assert [(row["row"], row["found"]) for row in short["shortfalls"]] == [(2, 1)]
    assert any_desk.call("compose_paper", outline=[{"type": "proof", "count": 1}])["paper_id"] is None


def test_a_large_bank_is_sampled_within_the_topic(any_desk):
    node = any_desk.call("resolve_kg", query="一元一次方程")["nodes"][0]["id"]
    items = [{"stem": f"计算 {n}+{n * 7}", "knowledge_ids": [node] * (n % 2)} for n in range(200)]
    on_topic = set(ingest(any_desk, *items)[1::2])
    outline = [{"knowledge_id": node, "keyword": "计算", "count": 5}]
    first, again, other = (any_desk.call("compose_paper", outline=outline, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first["question_ids"] != other["question_ids"]
    assert len(on_topic & set(first["question_ids"])) == len(on_topic & set(other["question_ids"])) == 5


def test_near_duplicates_never_meet_and_other_numbers_only_if_need_be(desk):
    stem = "甲、乙两地相距{}千米，一辆汽车从甲地匀速开往乙地，用了三小时到达，{}这辆汽车的平均速度"
    ingest(
        desk,
        *({"stem": stem.format(*words)} for words in [(120, "求"), (120, "试求"), (150, "求")]),
        choice("圆"),
    )
    two, four = (desk.call("compose_paper", outline=[{"count": count}]) for count in (2, 4))
    assert (len(two["sections"]), two["warnings"]) == (2, [])
    assert four["question_count"] == 3
    assert "only in their numbers" in four["warnings"][0]


def test_a_student_gets_nothing_that_their_class_has_had(desk):
    ingest(desk, *map(choice, TOPICS[:5]))
    group = desk.call("create_teach_target", kind="class", name="一班", course_name="数学")["target_id"]
    student = desk.call("create_teach_target", kind="student", name="张三")["target_id"]
    desk.call("enroll_students", class_id=group, student_ids=[student])
    first, retry = (desk.call("compose_paper", outline=[{"count": 3}], for_target_id=group) for _ in range(2))
    assert first == retry
    own = desk.call("compose_paper", outline=[{"count": 3}], for_target_id=student)
    assert own["question_count"] == 2
    assert not set(own["question_ids"]) & set(first["question_ids"])


@pytest.mark.over_mcp
def test_updating_keeps_what_is_left_out_and_says_why_a_total_fails(any_desk):
    paper = paper_of(
        any_desk, *map(choice, TOPICS[:3]), {"stem": "证明勾股定理", "type": "proof"}, total_score=20
    )
    ids, update = (
        paper["question_ids"],
        lambda **change: any_desk.call("update_paper", paper_id=paper["paper_id"], **change),
    )
    scored = update(scores={"1": 5}, total_score=30, minutes=45)
    assert [section["score"] for section in scored["sections"]] == [15, 15]
    assert sum(row["score"] for row in scored["blueprint"]) == 30
    added = ingest(any_desk, choice("新题"))
    grown = update(question_ids=[*added, *ids])
    assert (grown["minutes"], [(s["title"], s["score"]) for s in grown["sections"]]) == (
        45,
        [("选择题", 20), ("证明题", 15)],
    )
    with pytest.raises(ToolFailed, match="3 single_choice"):
        update(question_ids=ids[:3], total_score=100)
    assert any_desk.call("get_paper", paper_id=paper["paper_id"])["question_count"] == 5
    assert update(sections=[{"title": "热身", "question_ids": ids[:2], "score": 2}])["total_score"] == 4
    assert any_desk.call("get_paper")["total"] == 1


def test_questions_on_one_passage_stay_together_under_one_copy_of_it(desk):
    passage = {"passage": "从前有座山"}
    paper = paper_of(desk, choice("甲", **passage), choice("乙"), choice("丙", **passage))
    composed = desk.call("compose_paper", outline=[{"keyword": "从前", "count": 2}])
    assert composed["question_ids"] == paper["question_ids"][:2]
    for version in ("", "A", "B"):
        text = pdf_text(desk, paper, version=version)
        assert text.count("从前有座山") == 1
        assert re.search("从前有座山[^乙]*甲选什么[^乙]*丙选什么", text)


def test_a_student_edition_holds_no_answer_anywhere(desk):
    paper = paper_of(desk, {"stem": "求值", "answer": "秘密答案", "analysis": "秘密解析"})
    word = zipfile.ZipFile(io.BytesIO(download(desk, paper, format="docx")))
    assert not any("秘密".encode() in word.read(name) for name in word.namelist())
    assert [pdf_text(desk, paper, edition=e).count("秘密") for e in ("student", "teacher", "key")] == [
        0,
        2,
        2,
    ]


def test_in_each_version_every_key_points_at_the_right_option(desk):
    fixed = choice("不可换序") | {"options": ["甲", "乙", "丙", "以上都对"], "answer": "D"}
    paper = paper_of(desk, *(choice(topic, analysis="故选：B") for topic in TOPICS), fixed)
    papers = set()
    for version in "AB":
        text = pdf_text(desk, paper, version=version)
        right = "".join(re.findall(r"([A-D])\.(?:[^.]*香蕉|以上都对)", text))
        key = pdf_text(desk, paper, version=version, edition="key")
        assert f"答案{right}" in key
        assert all(
            right[int(n) - 1] == letter for n, letter in re.findall(r"(\d)\.[A-D]【解析】故选：(.)", key)
        )
        assert "D.以上都对" in text
        papers.add(right)
    assert len(papers) == 2


def test_an_exported_paper_prints_what_it_printed_until_refreshed(desk):
    paper = paper_of(desk, {"stem": "旧题干", "answer": "1"}, {"stem": "将被删除", "answer": "2"})
    edited, deleted = paper["question_ids"]
    pdf_text(desk, paper)
    desk.call("update_question", items=[{"question_id": edited, "stem": "新题干"}])
    desk.call("delete_questions", ids=[deleted])
    assert [w["code"] for w in desk.call("export_paper", paper_id=paper["paper_id"])["warnings"]] == [
        "outdated"
    ]
    assert "旧题干" in pdf_text(desk, paper)
    desk.http.post(paper["view_url"] + "/refresh")
    assert re.search("新题干.*将被删除", pdf_text(desk, paper))


def test_moodle_and_blueprint_files(desk):
    many = choice("多选", answer="AC", type="multiple_choice")
    others = [
        {"stem": "$1<2$", "type": "true_false", "answer": "对"},
        {"stem": "1+1=______", "answer": "$2$"},
    ]
    paper = paper_of(desk, choice("]]><b"), many, *others, {"stem": "论述"}, total_score=20)
    quiz = etree.fromstring(download(desk, paper, format="moodle_xml"))
    assert quiz.xpath("question/@type")[1:] == [
        "multichoice",
        "multichoice",
        "truefalse",
        "shortanswer",
        "essay",
    ]
    assert quiz[2].xpath("answer/@fraction") == ["50", "-100", "50", "-100"]
    assert r"\(1&lt;2\)" in quiz[3].findtext("questiontext/text")
    *_, total = load_workbook(io.BytesIO(download(desk, paper, format="xlsx")))["双向细目表"].values
    assert total == ("合计", None, 20, None, None, 20, "共 5 题")


def test_another_teacher_reaches_neither_paper_nor_question(desk):
    owner, other = desk.user("甲"), desk.user("乙")
    paper = paper_of(owner, choice("私有"))
    for tool in ("get_paper", "update_paper", "export_paper"):
        with pytest.raises(ToolFailed, match="NOT_FOUND"):
            other.call(tool, paper_id=paper["paper_id"])
    with pytest.raises(ToolFailed, match="NOT_FOUND"):
        other.call("create_paper", name="x", question_ids=paper["question_ids"])
    assert other.call("compose_paper", outline=[{"count": 1}])["question_count"] == 0


def test_the_page_downloads_the_paper(desk, page):
    page.goto(paper_of(desk, choice("圆"))["view_url"])
    page.get_by_label("下载").select_option("teacher")
    with page.expect_download() as started:
        page.get_by_role("button", name="Word").click()
    assert started.value.suggested_filename == "测验（教师版）.docx"
    page.get_by_role("link", name="双向细目表").click()
    assert page.get_by_role("cell", name="共 1 题").is_visible()


def test_every_sample_paper_prints_with_all_its_formulas_and_figures(make_desk, shared):
    desk = make_desk(import_dirs=[shared])
    for file in sorted((shared / "papers").glob("*.docx")):
        if file.stem.endswith("_key"):
            continue
        paper = desk.call("import_paper", file=str(file))
        stored = desk.call("get_question", ids=paper["question_ids"])["items"]
        texts = [*dict.fromkeys(q["passage"] for q in stored)]
        texts += [
            t
            for q in stored
            for t in (q["stem"], q["answer"], q["analysis"], *(o["text"] for o in q["options"]))
        ]
        pictures = sum(text.count("(asset:") for text in texts)
        exported = desk.call("export_paper", paper_id=paper["paper_id"], edition="teacher")
        codes = {warning["code"] for warning in exported["warnings"]}
        assert codes <= {"no_answer", "unchecked_import"}, file.name
        pages = pypdfium2.PdfDocument(desk.http.get(exported["url"]).content)
        assert (
            sum(len(list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))) for page in pages) == pictures
        )
        word = zipfile.ZipFile(io.BytesIO(download(desk, paper, format="docx", edition="teacher")))
        body = word.read("word/document.xml").decode()
        counts = [body.count(mark) for mark in ('"Question"', "</w:drawing>", "</m:oMath>")]
        counts[-1] -= body.count("<w:noProof/>")  # the joints of formulas that are longer than their line
        assert counts == [paper["count"], pictures, sum(len(formulas(text)) for text in texts)], file.name
