import pytest

from services.documents.latex import tidy
from services.documents.word import read_word
from services.richtext.katex import katex_errors
from tests.support.docx import docx, equation, field, fraction, maths, paragraph, table


def test_equations_become_latex_in_place():
    blocks = [
        paragraph("若", equation("x=", fraction("1", "2")), equation("y\u200b"), "，"),
        table([["值", paragraph(equation("|a|"))]]),
    ]
    document = read_word(docx(*blocks))
    assert document.text.split("\n")[:3] == [r"若$x=\frac{1}{2}$ $y$，", "", r"| 值 | $\|a\|$ |"]
    assert (document.formulas_found, document.formulas_converted, document.warnings) == (3, 3, [])


def test_a_damaged_equation_is_a_warning_and_costs_no_other():
    damaged = equation("a+", f"<m:f><m:num>{maths('7')}</m:num></m:f>")
    document = read_word(docx(paragraph(equation("x")), paragraph(damaged), paragraph(equation("y"))))
    assert document.text == "$x$\n〔公式未能读取〕a+7\n$y$"
    assert (document.formulas_found, document.formulas_converted) == (3, 2)
    assert [(warning.code, warning.line) for warning in document.warnings] == [("formula_unread", 2)]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (r"eq \f(\r(3),2(a+b))", r"$\frac{\sqrt{3}}{2(a+b)}$"),
        (r"EQ \R(3,x)", r"$\sqrt[3]{x}$"),
        (r"eq \o(AB,\s\up6(→))", r"$\overrightarrow{AB}$"),
        (r"eq \o\al(\s\up1(2-),\s\do1(4))", "${}^{{2-}}_{{4}}$"),
        (r"eq \x\to(x)", r"$\overline{x}$"),
        (
            r"eq \b\lc\{(\a\vs4\al\co1(x=1,y=2))",
            r"$\left\{ \begin{array}{l} x=1 \\ y=2 \end{array} \right.$",
        ),
        (r"eq \f(1", r"〔公式未能读取〕eq \\f(1"),
    ],
)
def test_eq_fields_become_latex(code, expected):
    assert read_word(docx(paragraph(field(code)))).text == expected


@pytest.mark.parametrize(
    ("converted", "expected"),
    [
        ("\\left\\{ x\n\\right.\\ ", r"\left\{ x \right."),
        (r"\text{g·L}^{2}", r"{\text{g}·\text{L}}^{2}"),
        (r"\overset{⌒}{AB}", r"\overset{\frown}{AB}"),
        (r"2sinAcos\beta + \sin x\text{cost}", r"2\sin A\cos \beta + \sin x\text{cost}"),
    ],
)
def test_latex_is_put_into_the_dialect_that_pages_draw(converted, expected):
    assert tidy(converted) == expected


def test_school_symbols_come_out_as_formulas_that_katex_draws():
    signs = "·×÷±≤⩾≠≈≌∽∞∠⊥∥△▱⊙°℃′∵∴∈∉⊆⫋∪∅∁⇌→↑√∆∑πΩ‰%#&_{}\\（，①"
    upright = [maths(f"a{sign}b", nor=1) for sign in signs]
    blocks = [paragraph(equation(piece)) for piece in (*(f"a{sign}b" for sign in signs), *upright)]
    formulas = [line[1:-1] for line in read_word(docx(*blocks)).text.split("\n")]
    assert katex_errors(formulas) == [None] * 2 * len(signs)


def test_upright_letters_stay_upright():
    upright = '<m:r><m:rPr><m:sty m:val="p"/></m:rPr><m:t>NaCl</m:t></m:r>'
    assert read_word(docx(paragraph(equation("x", upright)))).text == r"$x\mathrm{NaCl}$"
