import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.formulas import mismatches
from services.documents import mathtype
from services.documents.word import read_word
from services.richtext import katex_errors
from tests.support import mtef as m
from tests.support.docx import docx, paragraph, picture, png
from tests.support.mtef import EMPTY, chars, line, matrix, mtef, pile, template

HALF = template(11, 0, "1", "2")


def up(text):
    return template(28, 0, EMPTY, text)


def down(text):
    return template(27, 0, text, EMPTY)


@pytest.mark.parametrize(
    ("items", "latex"),
    [
        (["x", up("2"), "≥", HALF], r"x^{2}\ge\frac{1}{2}"),
        ([chars("sin", m.FUNCTION), "αx"], r"\sin\alpha x"),
        ([chars("SO", m.TEXT), template(29, 0, "4", "2−")], r"\mathrm{SO}_{4}^{2-}"),
        (["5", chars("min", m.TEXT)], r"5\mathrm{min}"),
        ([template(29, 1, "6", "14"), "C"], "{}_{6}^{14}C"),
        (["a", up("m"), up("n")], "a^{m}{}^{n}"),
        ([chars("f", embellishment=5), template(1, 3, "x", chars("()"))], "f'(x)"),
        (["∠A=30°"], r"\angle A=30^{\circ}"),
        (["30", up("°")], r"30^{\circ}"),
        ([template(1, 3, line(HALF))], r"\left(\frac{1}{2}\right)"),
        ([template(9, 0x12, "0,1")], "[0,1)"),
        ([template(10, 1, "x", "3")], r"\sqrt[3]{x}"),
        ([template(11, 2, "a+b", "c")], "(a+b)/c"),
        ([template(11, 2, "1", "2x")], "1/(2x)"),
        ([template(11, 2, "2π", "12.5")], r"2\pi/12.5"),
        ([template(31, 2, "AB"), chars("a", m.VECTOR)], r"\overrightarrow{AB}\boldsymbol{a}"),
        ([template(34, 0, "AB")], r"\overset{\frown}{AB}"),
        ([template(16, 0x70, "a", "i=1", "n", chars("∑"))], r"\sum\limits_{i=1}^{n} a"),
        ([template(23, 0, line(chars("lim", m.FUNCTION)), "n→∞")], r"\lim\limits_{n\rightarrow\infty}"),
        ([template(14, 0x2C, "点燃", "Δ")], r"\xrightarrow[\Delta]{\text{点燃}}"),
        ([matrix(2, 1, line(template(12, 1, "高温")), EMPTY)], r"\overset{\text{高温}}{=}"),
        ([template(2, 1, pile("x=1", "[y]=2"))], r"\begin{cases} x=1 \\ {}[y]=2 \end{cases}"),
        ([pile("a=b", "=c", alignment=4)], r"\begin{aligned} a & =b \\ & =c \end{aligned}"),
        ([matrix(1, 2, "a", "b", column_rules=4)], r"\begin{array}{c|c} a & b \end{array}"),
        (["50%{$}\uef05\uf08d"], r"50\%\{\$\}\quad\mathbb{N}"),
    ],
)
def test_an_equation_becomes_the_latex_a_person_would_type(items, latex):
    assert mathtype.to_latex(mtef(*items)) == latex


def test_equation_editor_3_has_its_own_tags_and_selectors():
    def old_line(letter):
        return b"\x01\x02\x83" + letter + b"\0\0"

    dotted = b"\x22\x83v\0\x06\x02\0\0"
    fraction = b"\x03\x0e\0\0" + old_line(b"a") + old_line(b"b") + b"\0"
    assert mathtype.to_latex(b"\x03\x01\x01\x03\x0a\x0a\x01" + dotted + fraction + b"\0\0") == (
        r"\dot{v}\frac{a}{b}"
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\x09", "version"),
        (mtef("x")[:-3], "cut off"),
        (mtef("x") + b"\x02", "after its end"),
        (mtef("\ue123"), "E123"),
        (mtef(template(99, 0)), "template"),
        (mtef(matrix(2, 2, "a")), "matrix"),
        (mtef(b"\x01\x00" * 5000), "nested"),
    ],
)
def test_an_unreadable_equation_names_the_cause(data, cause):
    with pytest.raises(mathtype.UnreadableEquation, match=cause):
        mathtype.to_latex(data)


def test_objects_are_read_whatever_program_they_name():
    media = {"a": m.ole(mtef(HALF)), "p": m.wmf()}
    document = read_word(
        docx(*(paragraph(m.embedded("a", "p", name)) for name in ("Equation.KSEE3", "")), media=media)
    )
    assert document.text.split() == [r"$\frac{1}{2}$"] * 2
    assert (document.formulas_converted, document.warnings, document.images) == (2, [], {})


def test_an_unreadable_object_keeps_its_picture_and_costs_no_other():
    media = {"bad": b"junk", "good": m.ole(mtef("x")), "p": png()}
    document = read_word(docx(paragraph(m.embedded("bad", "p"), "与", m.embedded("good", "p")), media=media))
    (digest,) = document.images
    assert document.text == f'〔公式未能读取〕![](asset:{digest} "30x15")与$x$'
    assert [warning.code for warning in document.warnings] == ["formula_unread"]


def test_an_equation_is_recovered_from_its_picture():
    media = {"p": m.wmf(m.equation_comment(mtef(HALF)))}
    document = read_word(docx(paragraph(m.embedded("gone", "p"), "+", picture("p")), media=media))
    assert document.text == r"$\frac{1}{2}$+$\frac{1}{2}$"


def test_a_character_stored_as_a_picture_is_text_again():
    media = {"p": m.wmf(b"<math display='block'><mi>&#x7684;</mi></math>")}
    assert read_word(docx(paragraph("正确", picture("p"), "是"), media=media)).text == "正确的是"


SIGNS = st.text("ax2+(]|'′°℃α√%\\^_{ 的\uef04\uef00", min_size=1, max_size=3)
CHARS = st.builds(chars, SIGNS, st.sampled_from([1, 2, 3, 7]), st.none() | st.integers(2, 37))


def structures(items):
    slot = st.lists(items, max_size=3).map(lambda parts: line(*parts))
    return (
        st.builds(template, st.integers(0, 37), st.integers(0, 127), slot, slot, slot)
        | st.builds(pile, slot, slot, alignment=st.integers(1, 5))
        | st.builds(matrix, st.just(2), st.just(1), slot, slot, column_rules=st.integers(0, 15))
    )


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.recursive(CHARS, structures, max_leaves=8), max_size=4))
def test_katex_draws_every_well_formed_equation(items):
    latex = mathtype.to_latex(mtef(*items))
    assert katex_errors([latex]) == [None], latex


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.integers(0, 1600), st.binary(min_size=1, max_size=4))
def test_a_damaged_object_is_read_or_refused(at, damage):
    whole = m.ole(mtef("x", HALF))
    with contextlib.suppress(mathtype.UnreadableEquation):
        damaged = whole[:at] + damage + whole[at + len(damage) :]
        assert "\n" not in mathtype.to_latex(mathtype.from_object(damaged))


def test_real_objects_of_every_template_are_drawn(shared):
    files = sorted((shared / "papers" / "mathtype").glob("*.bin"))
    read = [mathtype.to_latex(mathtype.from_object(file.read_bytes())) for file in files]
    assert len(read) > 40
    assert all(read)
    assert not any(katex_errors(read))


def test_real_objects_match_their_labels(shared):
    count, wrong = mismatches(shared / "papers")
    assert (count, len(wrong)) == (308, 0)
