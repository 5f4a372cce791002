"""Short made-up papers, one for each kind of layout, kept in layouts.txt.

`@` stands for a line of four options and `@3` for a whole choice question 3. A line that ends in ⊘ must reach
no stem or option. The last line lists the questions: number, option count and, if checked, answer.
"""

import re
from pathlib import Path

import pytest

from services.importing.splitting import split_paper

OPTIONS = "A．甲\tB．乙\tC．丙\tD．丁"
CASES = (Path(__file__).parent / "layouts.txt").read_text("utf-8").split("#### ")[1:]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.partition("\n")[0])
def test_a_layout_splits_as_listed(case):
    text, _, listed = case.partition("\n")[2].rpartition("\n= ")
    text = re.sub(r"^@(\d+)$", r"\1．关于材料\1，下列说法正确的是（　　）\n@", text, flags=re.M)
    paper = split_paper(re.sub("^@$", OPTIONS, text, flags=re.M).replace("⊘", ""))

    labels = [label.split(" ", 2) for label in listed.strip().split("|")]
    found = [[q.number, str(len(q.options)), q.answer] for q in paper.questions]
    checked = [question[: len(label)] for question, label in zip(found, labels, strict=False)]
    assert checked + found[len(labels) :] == labels
    asked = "".join("".join(q.stem + "".join(o.text for o in q.options) for q in paper.questions).split())
    assert [line for line in re.findall("(.+)⊘", text) if "".join(line.split()) in asked] == []
