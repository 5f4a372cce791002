"""Headings say what is true of the questions under them, and keep their instructions."""

import re

import pytest
from lxml import etree

from services.papers.headings import Marks, choice_in, unread_figures, with_arithmetic, without_arithmetic
from services.papers.structure import Row, Structure
from tests.papers.making import choice, codes, download, export, paper_of, pdf_text, update
from tests.support.docx import docx, paragraph
from tests.support.forms import visit

CLOZE = """一、选择题（共2小题，每小题2分）
21．Which is red?
A．apple  B．sky  C．grass
22．Which is red?
A．apple  B．sky  C．grass
二、完形填空
One morning I found a small dog __23__ my door. It looked __24__, so I gave it some bread.
23. A. at  B. of  C. for
24. A. tall  B. hungry  C. rich"""


def imported(desk, text):
    return desk.call("import_paper", file=desk.upload("卷.docx", docx(*map(paragraph, text.splitlines()))))


def headings_of(desk, paper):
    return [section["heading"] for section in desk.call("get_paper", paper_id=paper["paper_id"])["sections"]]


@pytest.mark.parametrize(
    ("words", "scores", "printed"),
    [
        ("填空题（本大题共2小题，每小题3分）", [3, 3], None),
        ("积累与运用（共21分）", [2, None], None),
        ("解答题（第17题6分，第18题8分，共14分）", [6, 8], None),
        ("解答题（第17题6分，第18题8分）", [6, 9], "解答题（共 2 小题，共 15 分）"),
        ("积累与运用（共21分）", [30, None], "积累与运用（共 2 小题）"),
        (
            "解答题（本大题共2小题，共20分。解答应写出文字说明）",
            [5, 8],
            "解答题（共 2 小题，共 13 分。解答应写出文字说明）",
        ),
        (
            "选择题：本题共3小题．全部选对得 6 分，选不全得 3 分．",
            [6, 6],
            "选择题：共 2 小题，每小题 6 分，共 12 分。全部选对得 6 分，选不全得 3 分．",
        ),
    ],
)
def test_only_untrue_arithmetic_is_replaced(words, scores, printed):
    assert with_arithmetic(words, Marks(scores, [True, True])) == (printed or words)


@pytest.mark.parametrize(
    "figures",
    [
        "（3分×2=6分）",
        "（2×3分＝6分）",
        "（2小题×3分）",
        "（3'×2=6'）",
        "（每题三分，共六分）",
        "（3分/题，共两题）",
        " (2 x 3 = 6 points)",
        " (3 x 2 = 6 Marks)",
        " (2 questions, 3 pts for each, total: 6 points)",
    ],
)
def test_arithmetic_is_kept_true_however_it_is_written(figures):
    words = f"选择{figures}"
    assert with_arithmetic(words, Marks([3, 3], [True] * 2)) == words
    assert with_arithmetic(words, Marks([None, None], [True] * 2)) == words
    assert with_arithmetic(words, Marks([5, 5], [True] * 2)) == "选择（共 2 小题，每小题 5 分，共 10 分）"
    assert with_arithmetic(words, Marks([2, 4], [True] * 2)) == "选择（共 2 小题，共 6 分）"
    assert unread_figures(words) == []


@pytest.mark.parametrize("repeated", [" ", "3分 ", "1分×2 ", "1×23分"])
def test_a_long_run_that_is_no_arithmetic_stays(repeated):
    words = f"选择（{repeated * 300}啊）"
    assert without_arithmetic(words) == words


def test_the_unit_of_a_product_tells_the_score_from_the_count():
    printed = with_arithmetic("选择（3分×2=6分）", Marks([2, 2, 2], [True] * 3))
    assert printed == "选择（共 3 小题，每小题 2 分，共 6 分）"


@pytest.mark.parametrize(
    ("words", "unread"),
    [
        ("作文（共50分，其中书写占2分）", ["2分"]),
        ("选择（前两题各三分）", ["三分"]),
        ("选择（每题得3分）", ["3分"]),
        ("选择（2×5=10）", ["2×5=10"]),
        ("Writing, worth 10 points", ["10 points"]),
        ("Writing (20%)", ["20%"]),
        ("多选题（全部选对的得6分，选不全得3分，有选错的得0分）", []),
        ("专题2 分式（限时10分钟，十分重要）", []),
        ("三分之一与 3×4 的意义", []),
    ],
)
def test_figures_that_are_not_read_are_found(words, unread):
    assert unread_figures(words) == unread


def test_after_rescoring_a_heading_is_true_or_has_a_warning(desk):
    paper = imported(
        desk, CLOZE.replace("共2小题，每小题2分", "3分×2=6分").replace("填空", "填空（每个值2分）")
    )
    rescored = update(desk, paper, total_score=40)
    assert "3分×2" not in pdf_text(desk, paper)
    assert any("cannot be checked" in warning for warning in rescored["warnings"])
    assert codes(export(desk, paper)).count("unread_heading") == 1
    assert "“2分”无法自动核对" in visit(desk, paper["view_url"]).text


@pytest.mark.parametrize(
    ("words", "asked"),
    [
        ("选考题：请考生从2道题中任选一题作答", (1, [])),
        ("解答题：第7-10题为必考题，第11、12题任选1题", (1, [11, 12])),
        ("简答题（五选三）", (3, [])),
        ("论述题（每小题10分，任选其中两题）", (2, [])),
        ("Answer any two questions", (2, [])),
        ("阅读，任选一个角度赏析", None),
        ("单选题（每小题五选一）", None),
        ("听力（三选一）", None),
        ("阅读理解（七选五）", None),
    ],
)
def test_answer_m_of_n_is_read(words, asked):
    assert choice_in(words, 5) == asked


def test_sections_have_two_levels():
    titles = ["积累", "五、阅读\n（一）现代文（3分）", "（三）文言文", "作文"]
    structure = Structure([Row(at, title, str(at), 3) for at, title in enumerate(titles)])
    assert [(span.level, structure.text(span)[:19]) for span in structure.spans] == [
        (1, "一、积累（共 1 小题，共 3 分）"),
        (1, "二、阅读（共 2 小题，每小题 3 分"),
        (2, "（一）现代文（3分）"),
        (2, "（二）文言文（共 1 小题，共 3 分"),
        (1, "三、作文（共 1 小题，共 3 分）"),
    ]


@pytest.mark.parametrize(
    ("titles", "spans"),
    [
        (["一、选择", "II. Writing", "III. More"], [("一、", 0, 1), ("Ⅱ. ", 1, 2), ("Ⅲ. ", 2, 3)]),
        (
            ["一、听力\nI. 甲", "II. 乙", "作文"],
            [("一、", 0, 2), ("Ⅰ. ", 0, 1), ("Ⅱ. ", 1, 2), ("二、", 2, 3)],
        ),
        (["一、听力\n第一节", "第二节"], [("一、", 0, 2), ("", 0, 1), ("", 1, 2)]),
        (["Part A\nI. 甲", "II. 乙", "Part B"], [("", 0, 2), ("Ⅰ. ", 0, 1), ("Ⅱ. ", 1, 2), ("", 2, 3)]),
        (
            ["第一部分\n积累", "阅读\n（一）甲"],
            [("", 0, 2), ("一、", 0, 1), ("二、", 1, 2), ("（一）", 1, 2)],
        ),
    ],
)
def test_a_heading_claims_only_its_own_questions(titles, spans):
    structure = Structure([Row(at, title, str(at), 3) for at, title in enumerate(titles)])
    assert [(span.mark, span.rows.start, span.rows.stop) for span in structure.spans] == spans


def red(number):
    return f"{number}. Which of the {number}0 is red?\nA. apple  B. sky  C. grass"


@pytest.mark.parametrize("first", ["I. Multiple choice", "I. Choose the best answer."])
def test_english_headings_are_imported_with_their_numbers(desk, first):
    paper = imported(desk, "\n".join([first, red(1), red(2), "II. Writing", "3. Write about your day."]))
    assert headings_of(desk, paper) == [f"Ⅰ{first[1:]}（共 2 小题）", "Ⅱ. Writing（共 1 小题）"]


def test_parts_are_imported_and_outlast_their_first_section(desk):
    lines = [
        "英语试卷",
        "第一部分 听力（满分4分）",
        "第一节（每小题2分）",
        red(1),
        "第二节（每小题2分）",
        red(2),
    ]
    lines += ["第二部分 语言运用（满分4分）", "第一节（每小题2分）", red(3), "第二节（每小题2分）", red(4)]
    paper = imported(desk, "\n".join(lines))
    text = pdf_text(desk, paper, layout="a3")
    assert "题号第一部分第二部分总分" in text
    assert "第一部分听力（满分4分）第一节" in text
    assert "第二部分语言运用（满分4分）第一节" in text
    one, two, _, four = paper["question_ids"]
    update(desk, paper, question_ids=[one, two, four])
    assert headings_of(desk, paper) == [
        "第一部分 听力（满分4分）\n第一节（共 1 小题，共 2 分）",
        "第二节（每小题2分）",
        "第二部分 语言运用（共 1 小题，共 2 分）\n第二节（每小题2分）",
    ]


def test_mixed_types_have_headings_and_several_right_options_are_announced(desk):
    many = choice("乙", type="multiple_choice", answer="AB")
    paper = paper_of(desk, choice("甲"), many, choice("丙"))
    assert [section["title"] for section in paper["sections"]] == ["单选题", "多选题", "单选题"]
    assert "more than once" in paper["warnings"][0]
    assert "（多选）" not in pdf_text(desk, paper)
    update(desk, paper, sections=[{"title": "选择题", "question_ids": paper["question_ids"]}])
    assert "（多选）乙" in pdf_text(desk, paper)


def test_a_paper_without_headings_prints_those_of_its_types(desk):
    items = [choice("甲"), {"stem": "乙是____", "answer": "1"}]
    text = pdf_text(desk, desk.call("ingest_items", items=items, paper_name="小测"))
    assert re.findall("一、选择题|甲选|二、填空题|乙是", text) == ["一、选择题", "甲选", "二、填空题", "乙是"]


def test_a_new_total_keeps_repeats_and_the_numbers_of_gaps(desk):
    paper = imported(desk, CLOZE)
    ids = paper["question_ids"]
    assert update(desk, paper, total_score=100)["question_ids"] == ids == [ids[0], ids[0], *ids[2:]]
    update(desk, paper, question_ids=[*ids[2:], *ids[:2]])
    made = desk.call("create_paper", name="完形", question_ids=ids[2:])
    for each in (paper, made):
        assert "（文中第24空）" in pdf_text(desk, each).partition("2.")[2]


def test_marks_that_no_longer_add_up_are_warnings(desk):
    parts = {"stem": "（1）求甲（2分）\n（2）求乙（4分）", "answer": "略", "score": 6}
    paper = paper_of(desk, parts, choice("乙", type="multiple_choice", answer="AB", score=6))
    first, second = paper["question_ids"]
    sections = [
        {"title": "解答题（第1题必做）", "question_ids": [first]},
        {"title": "多选题（全部选对的得6分）", "question_ids": [second]},
    ]
    assert update(desk, paper, sections=sections)["warnings"] == []
    assert len(update(desk, paper, sections=sections[::-1], total_score=20)["warnings"]) == 3
    assert codes(export(desk, paper)) == ["marks_in_heading", "numbers_in_heading", "marks_in_stem"]
    assert "题干里标的分数合计 6 分" in visit(desk, paper["view_url"]).text


def test_open_import_warnings_follow_their_question_into_an_export(desk):
    paper = imported(desk, "1．如图，求面积。\n【答案】1\n2．求$\\frac{1$的值。\n【答案】2")
    made = desk.call("create_paper", name="练习", question_ids=paper["question_ids"])
    assert "unchecked_import" in codes(export(desk, made, format="moodle_xml"))
    while "已核对" in (page := visit(desk, paper["view_url"])).text:
        next(form for form in page.forms if "已核对" in form.buttons).press("已核对")
    assert codes(export(desk, made, format="moodle_xml")) == ["holds_answers"]


def test_moodle_marks_only_what_can_be_typed_and_minds_the_case(desk):
    answers = ["10<sup>3</sup>", "101<sub>2</sub>", "Ca(OH)<sub>2</sub>", "CO"]
    paper = paper_of(desk, *({"stem": f"{n}是______", "answer": a} for n, a in enumerate(answers)))
    _, *quiz = etree.fromstring(download(desk, paper, format="moodle_xml"))
    assert [(q.get("type"), q.findtext("answer/text"), q.findtext("usecase")) for q in quiz] == [
        ("essay", None, None),
        ("essay", None, None),
        ("shortanswer", "Ca(OH)2", "1"),
        ("shortanswer", "CO", "1"),
    ]


def test_the_sample_papers_keep_their_instructions_when_rescored(make_desk, shared):
    desk = make_desk(import_dirs=[shared])
    maths, biology, chinese = (
        desk.call("import_paper", file=f"papers/{name}.docx")
        for name in ("math_grade9_mock_omml_tables", "bio_2024_mock_autonumbered", "chinese_grade9_reading")
    )
    visit(desk, f"{maths['view_url']}?edit={maths['question_ids'][0]}").press("保存", score="5")
    choices, blanks, _ = headings_of(desk, maths)
    assert choices.startswith("一、选择题（共 10 小题，共 32 分。每小题列出的四个选项中")
    assert blanks == "二、填空题（本大题共6小题，每小题3分，共18分）"

    rescored = update(desk, biology, total_score=90)
    assert [section["score"] for section in rescored["sections"]] == [36, 39, 15]
    assert rescored["total_score"] == sum(row["score"] for row in rescored["blueprint"]) == 90
    assert headings_of(desk, biology)[2].startswith(
        "选考题：每小题 15 分，共 15 分。请考生从2道题中任选一题作答"
    )

    text = pdf_text(desk, chinese)
    order = [
        "一、积累",
        "二、现代文",
        "（一）阅读",
        "（二）阅读",
        "三、古诗文",
        "（一）阅读",
        "（二）阅读",
        "四、名著",
        "五、作文",
    ]
    assert re.findall("|".join(order), text) == order
