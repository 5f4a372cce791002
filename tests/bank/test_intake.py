import random

import pytest

from services.bank.checks import CODES
from services.bank.intake import QuestionInput, draft_from, problems_of
from services.bank.stems import opens_with_tag
from storage.errors import InvalidInput

FOUR = ["1", "2", "3", "4"]
FIGURE = f"![](asset:{'a' * 64})"


def draft(stem, **fields):
    return draft_from(QuestionInput(stem=stem, **fields))


@pytest.mark.parametrize(
    ("typed", "fields", "expected"),
    [
        ("[解答题](3分)3加4等于（ ）。", {}, {"stem": "3加4等于（ ）。", "type": "open", "score": 3}),
        ("[解答题](3分)最大的是", {"options": FOUR}, {"stem": "最大的是", "type": "single_choice"}),
        ("【单选题】甲", {"options": FOUR}, {"stem": "甲", "type": "single_choice"}),
        ("（多选）甲", {"options": FOUR}, {"stem": "甲", "type": "multiple_choice"}),
        ("<b>(多选题, 2.5 分)</b> 甲", {"options": FOUR}, {"stem": "甲", "score": 2.5}),
        ("(5分)(2024·杭州期末)甲", {}, {"stem": "甲", "score": 5, "source": "2024·杭州期末", "year": 2024}),
        ("（2024·杭州期末）【填空题】（５分）甲", {}, {"stem": "甲", "score": 5, "type": "fill_blank"}),
        ("(易错题)(多选)甲", {"options": FOUR}, {"stem": "(易错题)甲", "type": "multiple_choice"}),
        ("(2024·杭州期末)甲", {"source": "周练"}, {"stem": "(2024·杭州期末)甲", "source": "周练"}),
        ("(1)(3分)甲", {}, {"stem": "(1)(3分)甲", "score": None}),
        ("[选择题]甲", {"answer": "②"}, {"type": "open"}),
        ("[解答题](3分)甲", {"type": "proof", "score": 4}, {"type": "proof", "score": 4}),
        ("地球是圆的。（√）", {}, {"stem": "地球是圆的。（\u3000）", "answer": "√", "type": "true_false"}),
        ("太阳是恒星。(对)", {"answer": "正确"}, {"stem": "太阳是恒星。（\u3000）", "answer": "正确"}),
        ("（ × ）1比2大。", {}, {"stem": "（\u3000）1比2大。", "answer": "×"}),
        ("Tom is ten. (F)", {}, {"answer": "F", "type": "true_false"}),
        ("在（ B ）中最大", {"options": FOUR}, {"stem": "在（\u3000）中最大", "answer": "B"}),
        ("正确的是（A、C）。", {"options": FOUR}, {"answer": "AC", "type": "multiple_choice"}),
        ("求 P(A)", {"options": FOUR}, {"stem": "求 P(A)", "answer": ""}),
        ("求 <i>P</i>(<i>A</i>)", {"options": FOUR}, {"answer": ""}),
        ("<b>(3分)甲（B）</b>", {"options": FOUR}, {"stem": "<b>甲</b>（\u3000）", "answer": "B"}),
        ("求周期(T)", {}, {"answer": ""}),
        ("一（对）耳环是什么结构？", {}, {"answer": ""}),
        ("甲", {"options": FOUR, "answer": "a"}, {"answer": "A"}),
        ("[解答题]冰是固体。", {"answer": "正确。"}, {"type": "true_false"}),
        ("氟的符号是______。", {"answer": "F"}, {"type": "fill_blank"}),
        ("说说你的看法。\n______", {}, {"type": "open"}),
        ("（3）______", {"passage": "文"}, {"type": "fill_blank"}),
    ],
)
def test_what_is_typed_in_a_stem_goes_to_its_field(typed, fields, expected):
    assert draft(typed, **fields).model_dump(include=set(expected)) == expected


def test_a_tag_overrides_its_heading_and_a_heading_must_fit():
    def under_heading(stem, **fields):
        made = draft_from(QuestionInput(stem=stem, **fields), usual_type="fill_blank", usual_score=2)
        return made.type, made.score

    assert under_heading("[解答题](3分)甲") == ("open", 3)
    assert under_heading("甲") == ("fill_blank", 2)
    assert under_heading("甲", options=FOUR) == ("single_choice", 2)


def test_a_stem_of_nothing_or_only_tags_is_refused():
    for stem in (" ", "【解答题】(3分)"):
        with pytest.raises(InvalidInput, match="stem is empty"):
            draft(stem)


def test_only_a_tag_opens_with_a_tag():
    assert all(map(opens_with_tag, ["【判断题】甲", "(3分)", "（2023·北京中考）甲"]))
    assert not any(map(opens_with_tag, ["(1)甲", "【答案】B", "(1949年的事)", "甲(3分)", ""]))


@pytest.mark.parametrize(
    ("stem", "fields", "codes"),
    [
        ("甲\n答案是：a", {}, ["answer_in_stem"]),
        ("甲", {"options": ["1", "2【解析】略"]}, ["answer_in_stem"]),
        ("最大的是（ B ）", {"options": FOUR, "answer": "C"}, ["answer_in_stem"]),
        ("写出你的答案：并说明理由。\n答案：______", {}, []),
        ("The cat is ______.", {"answer": "B"}, ["answer_without_options"]),
        ("点 $A$、$B$ 中较高的是______。", {"answer": "B"}, []),
        ("【单选题】甲", {"answer": "B"}, ["no_options"]),
        ("如图，求角", {"passage": FIGURE}, []),
        ("如图，对的是", {"options": [FIGURE, "2"]}, []),
        ("如图，求角", {"analysis": FIGURE}, ["missing_figure"]),
        ("在扇形统计图中，例如图书占几成？", {}, []),
        ("有三种方案：A．步行；B．骑车；C．乘车。求各方案所需时间。", {}, []),
        ("回答问题。\n（1）对的是______。\nA．1 B．2 C．3", {}, []),
        ("最大的是\nA．1\nB．2\nC．3", {}, ["options_in_stem"]),
        ("(2024·杭州期末)甲", {"source": "周练"}, ["source_in_stem"]),
    ],
)
def test_a_warning_stands_only_where_something_is_wrong(stem, fields, codes):
    assert [problem.code for problem in problems_of(draft(stem, **fields))] == codes
    assert set(codes) <= CODES


def test_a_tidied_question_is_tidy():
    draw = random.Random(3)
    pieces = [
        "【多选题】",
        "(3分)",
        "(2024·杭州期末)",
        "(易错题)",
        "（ B ）",
        "(对)",
        "甲",
        r"\(x\)",
        "\n",
        "______",
    ]
    for _ in range(300):
        stem = "".join(draw.sample(pieces, 5)) + draw.choice(["乙", "乙（√）"])
        once = draft(stem, options=draw.choice([[], FOUR]))
        assert draft(**once.model_dump(include=set(QuestionInput.model_fields))) == once


def test_an_edit_goes_the_same_way(desk):
    key = desk.call("ingest_question", stem="旧题", analysis="略")["question_id"]
    desk.call("update_question", items=[{"question_id": key, "stem": "(2分)地球是圆的。（√）"}])
    (now,) = desk.call("get_question", ids=[key])["items"]
    told = [now[name] for name in ("stem", "answer", "type", "score", "analysis")]
    assert told == ["地球是圆的。（\u3000）", "√", "true_false", 2, "略"]
