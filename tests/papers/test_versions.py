"""Versions that differ, and that a teacher would still hand out."""

import re

import pytest

from services.bank.schemas import Option, Pictured
from services.papers.versions.options import movable
from tests.papers.making import TOPICS, choice, codes, export, paper_of, pdf_text


@pytest.mark.parametrize(
    ("options", "letters"),
    [
        (["$0$", "$1$", "$2$", "$3$"], ""),
        (["4个", "3个", "2个", "1个"], ""),
        (["$-7$", "$0$", "$9$", "无法确定"], ""),
        ([r"$\frac{1}{9}$", r"$\frac{2}{9}$", r"$\frac{1}{3}$", "1"], ""),
        ([r"$\sqrt{2}$", "$2$", r"$2\sqrt{2}$", r"$\pi$"], ""),
        (["第一象限", "第二象限", "第三象限", "第四象限"], ""),
        (["①②", "①③", "②③", "③④"], ""),
        ([r"$30^\circ$", r"$45^\circ$", r"$60^\circ$"], ""),
        (["$64$", "$-64$", "$32$", "$-32$"], "ABCD"),
        (["相交", "相切", "相离", "不能确定"], "ABC"),
        (["cats", "dogs", "Not given."], "AB"),
    ],
)
def test_a_series_and_a_catch_all_stay(options, letters):
    given = [Option(label=label, text=text) for label, text in zip("ABCD", options, strict=False)]
    question = Pictured(type="single_choice", stem="选", options=given, answer="A", analysis="", passage="")
    assert "".join(movable(question)) == letters


def test_easy_comes_before_hard_and_a_and_b_share_no_place(desk):
    levels = [1, 1, 1, 2, 2, 2, 4, 4]
    paper = paper_of(desk, *(choice(t, difficulty=level) for t, level in zip(TOPICS, levels, strict=True)))
    first, second = (export(desk, paper, version=version, format="moodle_xml")["order"] for version in "AB")
    assert [levels[at - 1] for at in first] == [levels[at - 1] for at in second] == levels
    assert all(a != b for a, b in zip(first, second, strict=True))
    keys = [set(re.findall(r"[A-D]\.[^.]*?香蕉", pdf_text(desk, paper, version=version))) for version in "AB"]
    assert (len(keys[0]), keys[0] & keys[1]) == (8, set())


def test_without_labels_a_question_stays_near_its_place(desk):
    paper = paper_of(desk, *map(choice, TOPICS))
    for version in "ABCD":
        order = export(desk, paper, version=version, format="moodle_xml")["order"]
        assert max(abs(number - position) for number, position in enumerate(order, 1)) <= 2


def test_versions_that_cannot_differ_say_so(desk):
    paper = paper_of(desk, choice("甲", options=["0", "1", "2", "3"]), {"stem": "论述", "answer": "略"})
    assert [codes(export(desk, paper, version=version)) for version in "AB"] == [["versions_equal"]] * 2
