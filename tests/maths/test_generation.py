import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.maths_fuzz import PIECES, exercise
from services.maths.generating.swapping import can_swap, swap
from services.maths.generating.templates import draw
from services.maths.schemas import Check, Exercise, Finding, Template
from services.maths.verifying.verifier import verify
from services.variants.library import shipped_templates
from storage.errors import InvalidInput
from storage.resources import data_path
from tests.support.numeric import UNTIDY, confirms


@pytest.mark.parametrize("name", shipped_templates())
def test_a_shipped_template_is_listed_tidy_and_independently_confirmed(name):
    assert f"`{name}`" in data_path("manuals/variant.md").read_text(encoding="utf-8")
    drawn = draw(shipped_templates()[name], 4, 0, [])
    assert len({item.stem for item in drawn}) == 4
    for item in drawn:
        assert verify(item).verdict == "pass", item
        assert confirms(name, item.stem, item.options.get(item.answer, item.answer)), item
        assert not UNTIDY.search(item.stem), item.stem


def test_the_second_opinion_can_disagree():
    assert not confirms("quadratic_equation", "解方程：$x^{2}-4=0$", "$x=2$")


def one(stem, **changes):
    params = {"a": {"choices": [1]}, "b": {"choices": [-3]}, "z": {"choices": [0]}}
    template = {"stem": stem, "params": params, "check": {"kind": "value", "exprs": ["a+b"]}} | changes
    return draw(Template.model_validate(template), 1, 0, [])


@pytest.mark.parametrize(
    ("stem", "printed"),
    [
        ("$[[a*x+b]]$", "$x-3$"),
        ("$[[-a*x^2+z*x-b]]$", "$-x^{2}+3$"),
        ("$[[x-a*(x+b)]]$", "$x-(x-3)$"),
        ("$[[a]]x+[[b]]$", "$x-3$"),
        ("$5-[[b]]^2$", "$5-(-3)^2$"),
        ("$[[a|p]]+[[b|p]]$", "$1+(-3)$"),
    ],
)
def test_slots_print_as_a_textbook_would(stem, printed):
    assert one(stem)[0].stem == printed


def test_undefined_draws_and_equal_options_are_passed_over():
    assert one("题", check={"kind": "value", "exprs": ["a/z"]}) == []
    assert one("题", distractors=["1/2", "0.5"]) == []


def test_a_draw_with_endless_solutions_does_not_spoil_the_template():
    check = {"kind": "solve", "exprs": ["a*x=2*x"]}
    template = Template(stem="解方程：$[[a*x]]=2x$", params={"a": {"choices": [2, 3]}}, check=check)
    assert [item.stem for item in draw(template, 2, 0, [])] == ["解方程：$3x=2x$"]


@pytest.mark.parametrize("text", ["9^9^9^9", "(" * 40 + "a" + ")" * 40, "__import__('os')", "a+q", "1" * 31])
def test_a_template_past_the_grammar_or_its_limits_is_refused(text):
    with pytest.raises(InvalidInput, match="derived c"):
        one("题", derived={"c": text})


@pytest.mark.parametrize(
    ("stem", "answer"),
    [
        ("解方程：$x^2-5x+6=0$", r"\$x_\{1\}=\d\$，\$x_\{2\}=\d\$"),
        ("因式分解：$x^{2}-16$", r"\$\(x-\d\)\(x\+\d\)\$"),
        (r"计算：$\frac{1}{2}+\frac{2}{3}=$（　）", r"\$\\frac.*"),
        ("解不等式：$2x-3>5$", r"\$x>\d\$"),
    ],
)
def test_swapping_keeps_the_kind_of_answer(stem, answer):
    swapped = swap(Exercise(stem, ""), 3, 0, [stem])
    assert len(swapped) == 3
    assert all(re.fullmatch(answer, item.answer) for item in swapped), swapped


@pytest.mark.parametrize(
    ("stem", "options"),
    [
        (r"计算：$\frac{1}{2}+\frac{2}{3}=$（　）", ["7/6", "3/5", "1/3", "1"]),
        ("不等式 $2x-3>5$ 的解集是（　）", ["x>4", "x<4", "x>1"]),
        ("方程 $x^2-5x+6=0$ 的解是（　）", ["x=2或x=3", "x=2", "x=3", "x=-2或x=-3"]),
        ("复数 $(2+3i)(4-i)=$（　）", ["11+10i", "5+10i", "11-10i", "8-3i"]),
        (r"已知集合 $A=\{1,2,3\}$，$B=\{2,3,4\}$，则 $A\cap B=$（　）", ["{2,3}", "{1}", "{2}", "{1,2,3,4}"]),
    ],
)
def test_swapping_a_choice_question_gives_new_options_of_which_one_is_right(stem, options):
    mother = Exercise(stem, "A", dict(zip("ABCD", options, strict=False)))
    assert can_swap(mother)
    swapped = swap(mother, 2, 0, [stem])
    assert len(swapped) == 2
    for item in swapped:
        verdicts = {letter: verify(replace(item, answer=letter)).verdict for letter in mother.options}
        assert verdicts == dict.fromkeys(mother.options, "fail") | {item.answer: "pass"}, item
        assert item.stem.endswith("（　）")
        assert not any(map(UNTIDY.search, item.options.values())), item


def test_a_count_has_no_negative_option():
    mother = Exercise("从 6 名同学中选 2 名，不同的选法有（ ）", "A", {"A": "15", "B": "30", "C": "12"})
    options = [text for variant in swap(mother, 5, 1, []) for text in variant.options.values()]
    assert (len(options), [text for text in options if "-" in text]) == (15, [])


def test_a_template_whose_stem_is_not_read_needs_a_check():
    with pytest.raises(InvalidInput, match="no `check`"):
        one("小明有 $[[a]]$ 个苹果，还剩几个？", check=None)


def test_prose_and_a_wrong_mother_are_never_swapped():
    assert not can_swap(Exercise("小明有 $3$ 个苹果，又买了 $5$ 个，共几个？", "8"))
    assert not can_swap(Exercise("计算：$3+5$", "9"))
    assert not can_swap(Exercise("H2O 的相对分子质量是", "18"))


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_a_tree_or_a_refusal(text):
    assert exercise(text) in (True, False)


def test_the_deepest_formula_is_written_out_once_and_not_once_a_level():
    assert exercise("(1+" * 29 + "1" + ")" * 29)
    assert exercise("|" * 29 + "x" + "|" * 29)


def test_the_demos_verdicts_are_the_verifiers():
    for item in json.loads(data_path("demo_variants.json").read_text(encoding="utf-8"))["items"]:
        check = item["check"] and Check(**item["check"])
        assert verify(Exercise(item["stem"], item["answer"], check=check)) == Finding(**item["finding"])
