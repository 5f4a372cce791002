import pytest

from tests.support.splitting import split_paper

OPTIONS = "A. 甲  B. 乙  C. 丙  D. 丁"
PAPER = "".join(f"{number}. 第{number}个问题是\n{OPTIONS}\n" for number in (1, 2, 3))
KEYS = [
    "1．B\n2．D\n3．A",
    "一、选择题\n1-3 BDA",
    "1～2：B D  3～3：A",
    "1.B 2.D 3.A",
    "| 题号 | 1 | 2 | 3 |\n| --- | --- | --- | --- |\n| 答案 | B | D | A |",
    "| 题号 | 答案 |\n| --- | --- |\n| 1 | B |\n| 2 | D |\n| 3 | A |",
    "1.【答案】B\n【解析】要点：\n1、甲\n2、乙\n2.【答案】D\n3. A【解析】略",
    "1-3 BDA\n1. B 因为乙对\n2. D\n3. 解：丁错，故选A。",
    f"1. 第1个问题是\n{OPTIONS}\n【解答】故选：B．\n2. D\n3. A",
]


def answers(paper):
    return [question.answer for question in paper.questions]


def codes(paper):
    return [warning.code for warning in paper.warnings]


@pytest.mark.parametrize("key", KEYS)
def test_a_key_is_read_at_the_end_or_from_its_own_file(key):
    for paper in (split_paper(f"{PAPER}期中考试参考答案与解析\n{key}"), split_paper(PAPER, key)):
        assert (answers(paper), codes(paper)) == (["B", "D", "A"], [])


@pytest.mark.parametrize("key", [*KEYS[:2], *KEYS[3:6]])
def test_a_key_needs_no_heading(key):
    paper = split_paper(PAPER + key)
    assert (answers(paper), codes(paper)) == (["B", "D", "A"], [])


def test_an_empty_answer_grid_is_no_key():
    paper = split_paper("| 题号 | 1 | 2 |\n| --- | --- | --- |\n| 答案 |  |  |\n" + PAPER)
    assert (answers(paper), codes(paper)) == (["", "", ""], [])


def test_several_answers_share_a_line():
    paper = split_paper("1. 甲\n2. 乙\n3. 丙", "1. 2.5   2. $x>1$   3.4")
    assert answers(paper) == ["2.5", "$x>1$", "4"]


def test_a_key_follows_numbers_that_restart():
    paper = split_paper(
        "一、填空题\n1. 甲\n2. 乙\n二、解答题\n1. 丙",
        "一、填空题\n1. 子\n2. 丑\n二、解答题\n1. 寅\n【解析】要点\n2. 卯",
    )
    assert (answers(paper), paper.questions[2].analysis) == (["子", "丑", "寅"], "要点\n2. 卯")


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("1. B\n2. D", ["key_length", "answer_missing"]),
        ("1-4 BDAC", ["key_unmatched"]),
        ("1-3 BD", ["key_unmatched", "key_empty", "key_length", *["answer_missing"] * 3]),
        ("1-3 BDE", ["answer_not_an_option"]),
        ("1-3 BDA\n1. C", ["answer_conflict"]),
    ],
)
def test_a_key_that_does_not_fit_is_a_warning(key, expected):
    assert codes(split_paper(PAPER, key)) == expected


def test_a_key_alone_gives_no_questions():
    paper = split_paper("期中试卷参考答案\n1. B\n2. 略")
    assert (paper.questions, codes(paper)) == ([], ["only_a_key"])


def test_solutions_may_follow_each_question():
    paper = split_paper(
        f"1. 甲\n{OPTIONS}【答案】B、D\n【解析】A．错\n2、要点\n【点睛】1、其一\n2、其二\n"
        f"2. 乙\n{OPTIONS}\n【详解】故选C。\n3. 丙\n答案：5\n解析：略\n4. 丁（ A ）\n{OPTIONS}"
    )
    assert [(q.stem, q.type, q.answer, q.analysis) for q in paper.questions] == [
        ("甲", "multiple_choice", "BD", "A．错\n2、要点\n【点睛】1、其一\n2、其二"),
        ("乙", "single_choice", "C", "【详解】故选C。"),
        ("丙", "open", "5", "略"),
        ("丁（\u3000）", "single_choice", "A", ""),
    ]


def test_numbered_answers_are_not_questions():
    paper = split_paper("1. 甲\n【答案】1. 子\n2. 丑\n3. 寅\n【解析】略\n2. 乙\n【答案】卯\n【解析】略")
    assert answers(paper) == ["1. 子\n2. 丑\n3. 寅", "卯"]


def test_the_questions_of_a_passage_may_share_one_solution():
    paper = split_paper(
        f"某地多雨。完成下面小题。\n1. 甲\n{OPTIONS}\n2. 乙\n{OPTIONS}\n"
        f"【答案】1. C    2. A\n【解析】\n【1题详解】\n因雨\n【2题详解】\n因风\n3. 丙\n{OPTIONS}\n【答案】B"
    )
    assert [(q.answer, q.analysis, bool(q.passage)) for q in paper.questions] == [
        ("C", "因雨", True),
        ("A", "因风", True),
        ("B", "", False),
    ]


def test_an_unlabelled_solution_is_taken_with_a_warning():
    paper = split_paper("1. 甲\n(1) 求速度\n(2) 求时间\n(1) 解得v=2\n(2) 所以t=3")
    assert (paper.questions[0].analysis, codes(paper)) == ("(1) 解得v=2\n(2) 所以t=3", ["solution_guessed"])
