import pytest

from services.maths import worker
from services.variants.headings import governing_words
from tests.papers.making import edit, paper_of
from tests.support.desk import ToolFailed

QUESTIONS = [
    {"stem": "复数 $(1+i)^2=$（　）", "options": ["$2i$", "$2$"], "answer": "A"},
    {"stem": "解方程：$2^x=8$", "answer": "$x=4$"},
    {"stem": "每本 $4$ 元，买 $6$ 本要多少元？", "answer": "24元"},
    {"stem": "写出一个质数。"},
    {"stem": "计算：$1+1$", "passage": "本题的数都是二进制数。", "answer": "10"},
]


def test_one_call_sorts_a_papers_keys_and_a_check_decides_more(any_desk):
    paper = paper_of(any_desk, *QUESTIONS)["paper_id"]
    first = any_desk.call("check_paper_keys", paper_id=paper)
    assert [(one["position"], one["computed"]) for one in first["contradicted"]] == [(2, "$x=3$")]
    assert [one["position"] for one in first["undecided"]] == [3, 5]
    assert (first["proved"], first["without_key"], first["unchecked"]) == (1, 1, 0)
    assert first["view_url"].endswith("#q2")
    checks = [{"position": 3, "check": {"kind": "value", "exprs": ["4*6"]}}]
    assert any_desk.call("check_paper_keys", paper_id=paper, checks=checks)["model_checked"] == 1
    assert any_desk.call("check_paper_keys", paper_id=paper)["model_checked"] == 1
    with pytest.raises(ToolFailed, match="position 4"):
        any_desk.call("check_paper_keys", paper_id=paper, checks=[checks[0] | {"position": 4}])


def test_the_page_marks_a_contradicted_key_until_it_is_mended(desk):
    paper = paper_of(desk, *QUESTIONS)["paper_id"]
    assert "未通过验算" not in desk.http.get(f"/papers/{paper}").text
    marked = desk.http.post(f"/papers/{paper}/keys", follow_redirects=True).text
    assert (marked.count('data-key="fail"'), marked.count('data-key="pass"')) == (1, 1)
    (wrong,) = desk.call("check_paper_keys", paper_id=paper)["contradicted"]
    edit(desk, wrong["question_id"], answer="$x=3$")
    mended = desk.http.get(f"/papers/{paper}").text
    assert "未通过验算" not in mended
    assert "1 题尚未验算或验算后有改动" in mended


def test_a_heading_that_asks_for_rounding_is_not_ignored(desk):
    text = "一、计算题（得数保留两位小数）\n1．计算：10÷3\n【答案】3.33\n2．计算：20÷3\n【答案】6.67\n"
    paper = desk.call("import_paper", file=desk.upload("周测.txt", text.encode()))["paper_id"]
    assert len(desk.call("check_paper_keys", paper_id=paper)["undecided"]) == 2


@pytest.mark.parametrize(
    ("heading", "stem", "words"),
    [
        ("一、选择题：本题共6小题，每小题4分。在每小题给出的选项中，只有一项是符合题目要求的。", "2+3=", ""),
        ("三、选择。（将正确答案的序号填在括号里，共10分，每题2分）", "2+3=", ""),
        ("三、解答题（第17－22题，每小题6分）解答应写出文字说明、证明过程或演算步骤.", "计算：2+3", ""),
        ("考点1 不等式的解法", "解不等式：2x>4", ""),
        ("四、解下列方程（共8分）", "2x=4", "解下列方程"),
        ("四、解下列方程（共8分）", "解方程：2x=4", ""),
        ("四、解方程（舍去负根，只要正根）", "解方程：x²=4", "只要正根"),
        ("二、求下列各式的倒数", "2+3=", "求下列各式的倒数"),
        ("二、估一估", "29×31=", "估一估"),
    ],
)
def test_a_heading_gives_its_questions_only_its_instructions(heading, stem, words):
    assert governing_words(heading, stem) == words


def test_what_time_did_not_allow_is_left_for_the_next_call(desk, monkeypatch):
    paper = paper_of(desk, *QUESTIONS)["paper_id"]
    with monkeypatch.context() as patch:
        patch.setattr(worker, "CALL_SECONDS", 0)
        assert desk.call("check_paper_keys", paper_id=paper)["unchecked"] == 4
    assert desk.call("check_paper_keys", paper_id=paper)["unchecked"] == 0


def test_check_answer_gives_each_part_its_verdict(desk):
    checked = desk.call("check_answer", stem="计算：（1）$2+3$；（2）$2\\times3$", answer="（1）5；（2）5")
    assert (checked["verdict"], [part["verdict"] for part in checked["parts"]]) == ("fail", ["pass", "fail"])
