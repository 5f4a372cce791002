"""Short made-up papers, one for each kind of layout, kept in layouts.txt.

`@` stands for a line of four options and `@3` for a whole choice question 3. A line that ends in ⊘ must reach
no stem or option. The last line lists the questions: number, option count and, if checked, answer.
"""

import re
from pathlib import Path

import pytest

from tests.support.splitting import split_paper

OPTIONS = "A．甲\tB．乙\tC．丙\tD．丁"
CASES = (Path(__file__).parent / "layouts.txt").read_text("utf-8").split("#### ")[1:]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.partition("\n")[0])
def test_a_layout_splits_as_listed(case):
    text, _, listed = case.partition("\n")[2].rpartition("\n= ")
    text = re.sub(r"^@(\d+)$", r"\1．关于材料\1，下列说法正确的是（　　）\n@", text, flags=re.M)
    text = re.sub(r"asset:(\w) ", lambda short: f"asset:{short[1] * 64} ", text)
    paper = split_paper(re.sub("^@$", OPTIONS, text, flags=re.M).replace("⊘", ""))

    labels = [label.split(" ", 2) for label in listed.strip().split("|")]
    found = [[q.number, str(len(q.options)), q.answer] for q in paper.questions]
    checked = [question[: len(label)] for question, label in zip(found, labels, strict=False)]
    assert checked + found[len(labels) :] == labels
    asked = "".join("".join(q.stem + "".join(o.text for o in q.options) for q in paper.questions).split())
    assert [line for line in re.findall("(.+)⊘", text) if "".join(line.split()) in asked] == []


@pytest.mark.parametrize(
    "stem",
    [
        "某校开设了公众号。\n学生可在公众号免费下载资料，每份需2分钟。\n求总时间。",
        "有三组数据：\nA组：1，2\nB组：3，4\nC组：5，6\n（1）人数最多的是______组。",
        "A、B、C是三种物质。\nA、B反应生成C。\nB、C反应生成D。\nC、D都是气体。写出化学式。",
        "探究实验。\n（一）提出问题（2分）\n铁为什么生锈？\n（二）实验反思（2分）\n请写出一条防锈措施。",
        "阅读材料。\nⅠ．听觉的形成需要耳蜗，请说明理由。",
        "解方程：\n题1 x=1\n题2 x=2",
    ],
)
def test_lines_that_only_resemble_headings_options_or_advertisements_stay_in_the_stem(stem):
    assert [q.stem for q in split_paper(f"1．{stem}\n2．求y。").questions] == [stem, "求y。"]


def test_a_caption_without_its_prefix_moves_the_figure():
    first, second = (
        '![](asset:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa "90x80")',
        '![](asset:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb "90x80")',
    )
    paper = split_paper(f"1．求角。\n2．求边。\n{first}　{second}\n1题图　　　2题图")
    assert [q.stem for q in paper.questions] == [f"求角。\n{first}", f"求边。\n{second}"]


def test_letters_without_numbers_are_not_guessed_at_when_their_count_differs():
    paper = split_paper(f"1．甲是（　）\n{OPTIONS}\n2．乙是（　）\n{OPTIONS}\n参考答案\nABC")
    assert [q.answer for q in paper.questions] == ["", ""]
    assert {"unassigned_text", "key_length"} <= {warning.code for warning in paper.warnings}
