"""Formulas as three kinds of program put them into a PDF: our printer, MathType under Word, and TeX."""

import random
import re

import pytest

from services.documents.formats import read_document
from services.richtext import formulas, katex_errors
from services.richtext.notation import spell
from tests.papers.making import download, paper_of
from tests.support.pdf import pdf, rule, stroke, text
from tests.support.splitting import split_paper

PRINTED = [
    r"3\sqrt{2}+\sqrt[3]{x^{2}}",
    r"z-\bar{z}=\overline{AB}",
    r"\left(\frac{1}{3}\right)^{-1}+\left|\frac{a}{b}\right|",
    r"\frac{\frac{b^{2}}{a}}{c-a}=\sqrt{\frac{7}{12}}",
    r"f(x)=\begin{cases} -x^{2}-a, & x<0 \\ \ln(x+1), & x\ge0 \end{cases}",
    r"\begin{cases} \frac{2p-1}{q}=1 \\ \frac{2q-1}{p}=3 \\ p>q \end{cases}",
    r"\begin{pmatrix} 1 & 2 \\ 3 & x \end{pmatrix}",
    r"\overrightarrow{AB}\cdot\vec{n}\ne\boldsymbol{a}",
    r"x\notin A\cap\mathbb{R}",
    r"\lim\limits_{n\to\infty}a_{n}=\sum_{i=1}^{n}i^{2}",
    r"C_{n}^{2}+e^{x_{1}}+f'(x)+30^{\circ}",
    r"{}^{235}_{92}\mathrm{U}",
    r"2\mathrm{H}_{2}+\mathrm{O}_{2}\overset{\text{点燃}}{=}2\mathrm{H}_{2}\mathrm{O}",
    r"A\xrightarrow[\text{加热}]{\text{催化剂}}B",
    r"v_{\text{甲}}=0.\dot{3}",
    r"1\underbrace{99\cdots9}_{44}",
]


def printed_and_read(desk, stems):
    data = download(desk, paper_of(desk, *({"stem": stem} for stem in stems)), answer_space=False)
    document = read_document("a.pdf", data)
    return document, [question.stem for question in split_paper(document.text).questions]


def test_each_printed_formula_comes_back_whole(desk):
    document, stems = printed_and_read(desk, [f"已知${latex}$，求值。" for latex in PRINTED])
    assert [list(map(spell, formulas(stem))) for stem in stems] == [[spell(latex)] for latex in PRINTED]
    assert not any(katex_errors(formulas(document.text)))
    assert document.warnings == []


def made_up(chance, depth):
    def inner():
        return made_up(chance, depth - 1)

    letter = chance.choice("abcmnxy23578")
    if not depth:
        return letter
    return chance.choice(
        [
            lambda: f"{inner()}{chance.choice('+-=<')}{inner()}",
            lambda: rf"\frac{{{inner()}}}{{{inner()}}}",
            lambda: rf"\sqrt{{{inner()}}}",
            lambda: f"{letter}{chance.choice('^_')}{{{made_up(chance, min(depth - 1, 1))}}}",
            lambda: rf"\left({inner()}\right)^{{{letter}}}",
            lambda: rf"\overline{{{letter}}}",
        ]
    )()


def test_a_made_up_formula_is_read_right_or_kept_as_a_picture(desk):
    chance = random.Random(19)
    written = list(dict.fromkeys(made_up(chance, chance.randint(1, 3)) for _ in range(150)))
    document, stems = printed_and_read(desk, [f"化简${latex}$，写出过程。" for latex in written])
    pictured = [stem for stem in stems if "asset:" in stem]
    pairs = [(latex, stem) for latex, stem in zip(written, stems, strict=True) if stem not in pictured]
    assert [
        (latex, stem) for latex, stem in pairs if list(map(spell, formulas(stem))) != [spell(latex)]
    ] == []
    assert len(pictured) == len(document.warnings) <= len(written) // 20


def test_a_formula_that_wraps_is_one(desk):
    latex = "+".join(f"a_{{{at}}}" for at in range(40))
    _, [stem] = printed_and_read(desk, [f"求${latex}$的值。"])
    assert list(map(spell, formulas(stem))) == [spell(latex)]


def test_underlining_emphasis_and_tables_come_back(desk):
    table = "| 甲 | $x^{2}$ |\n| --- | --- |\n| 乙 | $\\frac{1}{2}$ |"
    merged = '<table><tr><td colspan="2">合计</td></tr><tr><td>甲</td><td>乙</td></tr></table>'
    stems = [
        "解释<u>画线的句子</u>和<em>加点</em>的字：______。",
        f"看表。\n\n{table}",
        f"读表。\n\n{merged}",
    ]
    assert printed_and_read(desk, stems)[1] == stems


def read(page):
    return read_document("a.pdf", pdf(text(40, 100, "1.", font="R") + page))


def italic(x, y, words, size=10):
    return text(x, y, words, size, "I")


ROOT = (
    stroke((60, 97), (61, 96)),
    stroke((61, 96), (63, 101)),
    stroke((63, 101), (66, 91)),
    stroke((66, 91), (73, 91)),
)
PARENTHESES = "".join(
    text(x, y, part, font="S")
    for x, parts in ((60, "æçè"), (73, "ö÷ø"))
    for y, part in zip((94, 101, 109), parts, strict=True)
)
HALF = italic(66, 94, "a") + rule(65, 97, 7) + italic(66, 107, "b")


@pytest.mark.parametrize(
    ("page", "latex"),
    [
        (text(54, 100, "3", font="R") + "".join(ROOT) + text(67, 100, "2", font="R"), r"3\sqrt{2}"),
        (PARENTHESES + HALF + italic(78, 88, "n", 6), r"\left(\frac{a}{b}\right)^{n}"),
        (stroke((63, 88), (63, 108)) + HALF + stroke((74, 88), (74, 108)), r"\left|\frac{a}{b}\right|"),
        (italic(60, 100, "A") + text(68, 100, "^", font="S") + italic(77, 100, "B"), r"A\perp B"),
        (text(60, 100, "e", font="M") + italic(67, 100, "O"), r"\odot O"),
        (
            italic(60, 100, "l")
            + stroke((65, 101), (68, 92))
            + stroke((67, 101), (70, 92))
            + italic(72, 100, "m"),
            r"l\parallel m",
        ),
        (
            italic(60, 100, "a")
            + text(67, 100, "=", font="S")
            + text(68, 100, "/", font="R")
            + italic(75, 100, "b"),
            r"a\ne b",
        ),
        (
            italic(60, 100, "AB") + text(60, 92, "uu", 6, "M") + text(67, 92, "r", 6, "M"),
            r"\overrightarrow{AB}",
        ),
        # A font without a telling name is known by its equals sign.
        (italic(60, 100, "x") + text(67, 100, "=", font="U") + text(75, 100, "p", font="U"), r"x=\pi"),
        # Word stands this one on the line, so that its denominator is level with the letters before it.
        (
            italic(56, 100, "k") + italic(66, 87, "a") + rule(63, 90.5, 11) + italic(64, 100, "2b"),
            r"k\frac{a}{2b}",
        ),
    ],
)
def test_what_word_and_mathtype_draw(page, latex):
    document = read(page)
    assert (formulas(document.text), document.warnings) == ([latex], [])


@pytest.mark.parametrize(
    "unexplained",
    [
        text(68, 100, "e", font="U"),
        stroke((68, 100), (71, 93), (74, 99), (69, 96)),
        text(60, 100, "b", font="I"),
        stroke((58, 97), (66, 97)),
        text(61, 93, "***", 6, "R"),
    ],
    ids=["a private code", "a drawn sign", "overprinting", "a strike", "something above"],
)
def test_what_is_not_explained_is_a_picture_with_a_warning_at_its_line(unexplained):
    document = read(italic(60, 100, "a") + unexplained + italic(77, 100, "c") + text(40, 130, "2. Fine"))
    (digest,) = document.images
    assert re.fullmatch(rf'1\.\s!\[\]\(asset:{digest} "\w+"\)', document.lines[0].text)
    assert [(warning.code, warning.line) for warning in document.warnings] == [("formula_pictured", 1)]
    assert (document.formulas_found, document.formulas_converted) == (1, 0)


def test_english_and_plain_sums_stay_text():
    page = (
        text(54, 100, "Read", font="R")
        + italic(77, 100, "The Old Man and the Sea")
        + text(185, 100, "at 3.50.", font="R")
    )
    document = read(page + text(40, 130, "2. 3+4=7, 10 m/s", font="R") + text(112, 126, "2", 6, "R"))
    assert document.text == "1. Read <i>The Old Man and the Sea</i> at 3.50.\n2. 3+4=7, 10 m/s<sup>2</sup>"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("more-papers/tiny/drawn_root.pdf", [r"3\sqrt{2}+1"]),
        ("more-papers/tiny/pdf_formulas.pdf", [r"\begin{cases} x>\frac{x+1}{2} \\ 2x-1<7 \end{cases}"]),
        (
            "papers/math_2024_gaokao1_text_3col.pdf",
            [r"AD\parallel", r"\overline{x}=2.1", r"\boldsymbol{b}\perp(\boldsymbol{b}-4\boldsymbol{a})"],
        ),
        (
            "papers/physics_2021_gaokao_text_2col.pdf",
            [r"\frac{E_{\mathrm{k}}}{2mg}", r"\frac{W_{2}}{W_{1}}="],
        ),
    ],
)
def test_formulas_of_real_papers(shared, name, expected):
    found = formulas(read_document(name, (shared / name).read_bytes()).text)
    assert set(expected) <= set(found)
    assert not any(katex_errors(found))
