import random
from itertools import combinations

import pytest

from services.bank.matching import fingerprint, search_terms, search_text

# Each row is one question; no two rows are the same.
SPELLINGS = [
    [r"$20\%$", r"\(20%\)", "20%", "２０％"],
    [r"$x^2-1\le 0$", r"$x^{2} - 1 \leq 0$", r"${x}^{2}−1⩽0$", "x²-1≤0", r"$x$<sup>2</sup>$-1\,\leqslant0$"],
    [r"$x^2-1\ge 0$"],
    [r"$x^2-1<0$", r"$x^2-1\lt 0$"],
    [r"$\frac12$", r"$\dfrac{1}{2}$", r"${1\over 2}$", r"$\displaystyle\frac{{1}}{2}$"],
    [r"$\frac{12}{3}$"],
    [r"$\frac{1}{23}$"],
    [r"$(a+b)^2$", r"${\left( a+b \right)}^{2}$"],
    [r"$a+b^2$"],
    ["$2^3$", "2³"],
    ["$23$"],
    ["$2$ $3$", "2 3", r"$2\ 3$"],
    ["$2_3$"],
    ["$x^{23}$"],
    ["$x^23$"],
    ["$x_1^2$", "$x^{2}_{1}$", "${x_{1}}^{2}$"],
    ["$x^{y^2}$"],
    ["${x^y}^2$"],
    [r"$\sqrt2x$", r"$\sqrt[]{2}x$"],
    [r"$\sqrt{2x}$"],
    [r"$\sqrt[3]{2x}$"],
    [r"$\angle A=30^\circ$", r"$\angle A = 30{^\circ}$", "∠A=30°", r"$\angle A=30{}^{\circ}$"],
    ["$f'(x)$", r"$f^{\prime}\left(x\right)$"],
    [r"$\sin x$", r"$\mathrm{sin}x$", r"$\operatorname{sin}{x}$"],
    [r"$\vec a$", r"$\overrightarrow{a}$"],
    [r"$\mathbf{a}$"],
    ["$a$", "a", "<i>a</i>"],
    ["$A$"],
    ["<u>a</u>"],
    [r"$\{a\}$", r"$\left\{a\right\}$"],
    [r"$\boxed{ab}c$"],
    [r"$\boxed{a}bc$"],
    [
        r"$\begin{cases}x=1\\y=2\end{cases}$",
        r"$\left\{ \begin{array}{l} x = 1 \\ y = 2 \\ \end{array} \right.$",
        r"$\left\{\begin{aligned}x&=1\\y&=2\end{aligned}\right.\ $",
    ],
    [r"$\begin{pmatrix}1&2\end{pmatrix}$"],
    [r"$\begin{pmatrix}1\\2\end{pmatrix}$"],
    ["是______。", "是＿＿。", "是<u>   </u>。", r"是$\underline{\quad}$。", "是 ▲ 。", r"是\_\_\_。"],
    ["是（\u3000）", "是()", "是（ ▲ ）", "[判断题](1分)是( )", "是（√）"],
]


def test_a_fingerprint_is_equal_for_equal_spellings_and_for_no_others():
    prints = [{fingerprint("", text, []) for text in row} for row in SPELLINGS]
    assert [row for row, found in zip(SPELLINGS, prints, strict=True) if len(found) > 1] == []
    assert not any(first & second for first, second in combinations(prints, 2))


@pytest.mark.parametrize(
    ("text", "finding", "missing"),
    [
        (r"$\bigtriangleup ABC$", ["△ABC", "ΔABC", r"\triangle ABC", r"$\triangle ABC$"], ["∠ABC"]),
        ("$x^{2} - 16$", ["x^2-16", "x²－16", "x^{2}-16", "x2-16", "x^(2)", "x^2 - 16"], ["x^3"]),
        ("x²-16 或 y<sup>3</sup>", ["x^2-16", "y³", "$y^3$"], ["y^2"]),
        ("23 个", ["23"], ["2^3", "2³"]),
        (r"$\frac{1}{9}$", ["1/9", "⅑", r"\dfrac19", r"\frac", r"\frac{ 1 }{ 9 }"], ["19", "9/1"]),
        (r"$\frac{x+1}{2\sqrt{3}}$", ["(x+1)/(2√3)", "x+1/2√3", "(x+1)", "sqrt(3)"], ["√2"]),
        (r"$a\leq b$", ["⩽", "≤", "a<=b", r"\le", "≦"], ["≥", "<"]),
        ("a<=b，5!=120", ["a≤b", "5!", "5!=120"], []),
        (r"$\sqrt{x-1}$", ["√(x-1)", "√x-1", r"\sqrt{x - 1}"], []),
        (r"$\angle A=30^{\circ}$，$AB\parallel CD$", ["∠A=30°", "AB//CD", "AB∥CD"], []),
        (r"$\mu\rho\times 2$", ["μρ", "µ", r"\rho", "ρ*2"], ["π"]),
        (r"H<sub>2</sub>O 和 $\ce{CO2}$，$a_{n+1}$", ["H₂O", "H_2O", "CO₂", "a_{n+1}"], []),
        (r"$\overrightarrow{AB}=2$", ["AB=2", r"\vec{AB}", r"\overrightarrow"], [r"\bar{AB}"]),
    ],
)
def test_a_formula_is_found_in_any_spelling(text, finding, missing):
    def finds(keyword):
        terms = search_terms(keyword)
        return bool(terms) and all(term in search_text([text]) for term in terms)

    assert [keyword for keyword in finding + missing if finds(keyword)] == finding


def test_the_space_that_ends_a_command_does_not_part_words():
    assert search_terms(r"\triangle ABC \pi 面积") == search_terms("△ABC π 面积")


def test_any_latex_is_folded_and_finds_itself():
    draw = random.Random(5)
    pieces = [
        r"{",
        r"}",
        r"^",
        r"_",
        r"x",
        r"1",
        r"+",
        r"&",
        r"\\",
        r"\frac",
        r"\sqrt",
        r"[",
        r"]",
        r"\left(",
        r"\right.",
        r"\begin{cases}",
        r"\end{cases}",
        r"\over",
        r"\nope",
        r"\le",
    ]
    for latex in [" ".join(draw.choices(pieces, k=9)) for _ in range(500)] + ["{" * 5000, r"\sqrt" * 5000]:
        formula = f"$y {latex} $"
        assert fingerprint("", formula, []) == fingerprint("", formula.replace(" ", "  "), [])
        assert all(term in search_text([formula]) for term in search_terms(formula)), latex
