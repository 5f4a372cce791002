import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from services.importing.splitting import split_lines
from tests.support.splitting import lines_of, options_of, split_paper

OPTIONS = "A. 甲  B. 乙  C. 丙  D. 丁"
FOUR = list(zip("ABCD", "甲乙丙丁", strict=True))
P, Q, R, S = (f"![](asset:{letter * 64})" for letter in "abcd")


def split(*lines):
    return split_paper("\n".join(lines))


def stems(paper):
    return [question.stem for question in paper.questions]


def codes(paper):
    return [(warning.position, warning.code) for warning in paper.warnings]


@pytest.mark.parametrize(
    "number",
    [
        "{}.",
        "{}．",
        "{}、",
        "（{}）",
        "第{}题 ",
        "【例{}】",
        "例{} ",
        "<b>{}.</b>",
        "**{}.** ",
        "【题干】{}. ",
    ],
)
def test_each_way_of_numbering_starts_a_question(number):
    paper = split(number.format(1) + "求值", number.format(2) + "化简")
    assert (stems(paper), codes(paper)) == (["求值", "化简"], [])


def test_decimals_and_parts_start_no_question():
    paper = split(
        "1. 称得", "2.5 g 固体", "(2) 求质量", "2.2024年是闰年", "3.14的相反数", "4. 末题", "5.87cm"
    )
    assert stems(paper) == ["称得\n2.5 g 固体\n(2) 求质量", "2024年是闰年", "14的相反数", "末题\n5.87cm"]


def test_numbered_notices_are_no_questions():
    paper = split(
        "期中试卷", "注意事项：", "1. 答题前填写姓名。", "2. 保持整洁。", "1. 求值", "2. 化简", "3. 证明"
    )
    assert (paper.title, stems(paper), codes(paper)) == ("期中试卷", ["求值", "化简", "证明"], [])


@pytest.mark.parametrize("host", [1, 2, 3, 4])
def test_numbered_steps_stay_in_their_question(host):
    lines = [f"{number}. 题{number}" for number in range(1, 6)]
    lines[host - 1] += "\n1. 取样\n2. 加热\n3. 称量"
    paper = split(*lines)
    assert [stem[:2] for stem in stems(paper)] == ["题1", "题2", "题3", "题4", "题5"]
    assert codes(paper) == [(host, "numbered_lines")]


def test_headings_give_type_count_and_score_and_numbers_may_restart():
    paper = split(
        "一、多项选择题（共2小题，每小题4分）",
        "1. 选",
        OPTIONS,
        "二、计算题",
        "1.（本题8分）算",
        "2. 再算（5分）",
    )
    assert [(q.number, q.type, q.score, q.stem) for q in paper.questions] == [
        ("1", "multiple_choice", 4, "选"),
        ("1", "calculation", 8, "算"),
        ("2", "calculation", 5, "再算"),
    ]
    assert [question.section[:2] for question in paper.questions] == ["一、", "二、", "二、"]
    assert codes(paper) == [(None, "count_mismatch")]


@pytest.mark.parametrize(
    "options",
    [
        OPTIONS,
        "A．甲\nB．乙\nC．丙\nD．丁",
        "A.甲B.乙C.丙D.丁",
        "A 、甲\u00a0\u00a0 B 、乙\nC 、丙\tD 、丁",
        "(A) 甲 (B) 乙 (C) 丙 (D) 丁",
        "Ａ．甲\u3000Ｂ．乙\u3000Ｃ．丙\u3000Ｄ．丁",
        "A. 甲\tC. 丙\nB. 乙\tD. 丁",
        "<i>A</i>．甲\t<i>B</i>．乙\t<b>C．</b>丙\tD．丁",
        "| A. 甲 | B. 乙 |\n| --- | --- |\n| C. 丙 | D. 丁 |",
    ],
)
def test_options_are_found_in_each_layout(options):
    paper = split("1. 如图，", "A、B两点中选（  ▲  ）", options)
    assert (stems(paper), options_of(paper.questions[0])) == (["如图，\nA、B两点中选（\u3000）"], FOUR)
    assert codes(paper) == [(1, "missing_figure")]


def test_options_may_follow_the_stem_on_its_line_and_go_past_d():
    (question,) = split(f"1. 选（ ）{OPTIONS}  E. 戊").questions
    assert (question.stem, options_of(question)) == ("选（\u3000）", [*FOUR, ("E", "戊")])


def test_letters_within_an_option_are_not_labels():
    (question,) = split("1. 选", "A．点B、C重合\tB．$C. D$\tC．维生素D．\tD．无").questions
    assert [option.text for option in question.options] == ["点B、C重合", "$C. D$", "维生素D．", "无"]


@pytest.mark.parametrize(
    "options",
    [f"A. {P} B. {Q} C. {R} D. {S}", f"{P}{Q}{R}{S}\nA  B  C  D", f"A.\n{P}\nB.\n{Q}\nC.\n{R}\nD.\n{S}"],
)
def test_options_may_be_pictures(options):
    assert options_of(split("1. 选", options).questions[0]) == list(zip("ABCD", (P, Q, R, S), strict=True))


def test_a_table_with_lettered_rows_stays_in_the_stem():
    rows = "| 选项 | 现象 |\n| --- | --- |\n" + "\n".join(f"| {label} | {text} |" for label, text in FOUR)
    (question,) = split("1. 正确的是", rows).questions
    assert (question.stem, [option.label for option in question.options]) == (
        f"正确的是\n\n{rows}",
        [*"ABCD"],
    )


def test_choices_inside_a_part_are_not_the_questions_options():
    (question,) = split("1. 实验", "(1) 名称是____", "(2) 应选____", OPTIONS).questions
    assert (question.type, options_of(question)) == ("open", [])


def test_a_caption_says_whose_figure_it_is():
    paper = split(
        "1. 甲", f"{P}\t{Q}", "（第2题）\t（第3题）", "2. 乙", "3. 丙", R, "第1题图", S, "（第9题）"
    )
    assert stems(paper) == [f"甲\n{R}", f"乙\n{P}", f"丙\n{Q}"]
    assert codes(paper) == [(None, "figure_unplaced")]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("（2024·杭州期末）求值", ("求值", "2024·杭州期末", 2024)),
        ("（3分）（23-24九年级上·浙江·期中）求值", ("求值", "23-24九年级上·浙江·期中", 2023)),
        ("(2024-1)×3", ("(2024-1)×3", "", None)),
        ("（2024年是闰年）求天数", ("（2024年是闰年）求天数", "", None)),
    ],
)
def test_a_leading_source_leaves_the_stem(typed, expected):
    (question,) = split(f"1. {typed}").questions
    assert (question.stem, question.source, question.year) == expected


def test_blanks_are_written_one_way():
    paper = split("1. 和为 ▲ ，差为\u00a0\u00a0\u00a0\u00a0。", "2. 定义a▲b，求值")
    assert [(q.stem, q.type) for q in paper.questions] == [
        ("和为 ______，差为______。", "fill_blank"),
        ("定义a▲b，求值", "open"),
    ]


def test_a_passage_is_shared_by_the_questions_it_names():
    passage = f"某地多雨。据此完成2～3题。\n{P}"
    paper = split("1. 甲", OPTIONS, passage, "2. 乙", OPTIONS, "3. 丙", OPTIONS, "4. 丁", OPTIONS)
    assert [question.passage for question in paper.questions] == ["", passage, passage, ""]
    assert codes(paper) == []


def test_cloze_items_take_their_gap_as_a_stem():
    paper = split(
        "一、完形填空",
        "Tom <u> 1 </u> to school and <u> 2 </u> home.",
        f"1. {OPTIONS}",
        f"（  ）2. {OPTIONS}",
    )
    assert stems(paper) == ["（1）______", "（2）______"]
    assert all(
        question.passage.startswith("Tom") and options_of(question) == FOUR for question in paper.questions
    )


def test_what_does_not_add_up_is_a_warning():
    paper = split(
        "一、选择题", "H-1 O-16", "1. 甲", "3. 乙", "A. 1  B. 2  D. 4", "另见附页的表格，单位从略。"
    )
    assert set(codes(paper)) == {
        (None, "unassigned_text"),
        (1, "no_options"),
        (1, "numbering_gap"),
        (2, "numbering_gap"),
        (2, "options_incomplete"),
        (2, "text_after_options"),
    }


def test_text_without_questions_says_so():
    assert codes(split("通知", "明天放假。"))[0] == (None, "no_questions")


def test_a_line_of_the_text_leads_to_its_question():
    lines = lines_of("试卷\n1. 甲\n2. 乙\n续\n参考答案\n1. 3")
    assert [question.lines for question in split_lines(lines).questions] == [[2, 6], [3, 4]]
    assert [line.position for line in lines] == [None, 1, 2, 2, None, 1]
    assert [line.role for line in lines] == ["title", "question", "question", "stem", "heading", "answer"]


OPENINGS = ["1. ", "2. ", "3、", "(1)", "(2)", "A. ", "B. ", "C. ", "【答案】", "【解析】", "解：", "", P]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(OPENINGS), max_size=14))
def test_no_line_is_lost_in_silence(openings):
    words = [f"词{chr(0x4E30 + index)}" for index in range(len(openings))]
    paper = split("试卷", *map(str.__add__, openings, words))
    kept = repr(paper.questions)
    assert all(word in kept for word in words) or paper.warnings


def test_a_passage_that_sounds_like_a_notice_is_kept():
    passage = "某校考生每天步行30分钟。据此完成1～2题。"
    assert split("一、选择题", passage, "1. 甲", OPTIONS).questions[0].passage == passage


def test_an_essay_under_its_heading_needs_no_number():
    paper = split("一、填空题", "1. 甲____", "二、作文", "以“秋”为题写一篇文章。")
    assert [(q.number, q.stem) for q in paper.questions[1:]] == [("二", "以“秋”为题写一篇文章。")]
    assert codes(paper) == []


def test_a_last_heading_with_nothing_under_it_is_a_warning():
    assert codes(split("1. 甲", "二、解答题")) == [(None, "unassigned_text")]
