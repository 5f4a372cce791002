import random
import re
from collections import Counter

import pytest

from services.documents.word import read_word
from services.richtext import katex_errors
from tests.support.docx import docx, equation, fraction, maths, paragraph, picture, png, structure

HALF = fraction("1", "2")
BREAK = "<m:r><w:br/></m:r>"
MATRIX = structure("m", mr=[f"<m:e>{maths(a)}</m:e><m:e>{maths(b)}</m:e>" for a, b in ("12", "34")])
CHOOSE = structure("f", {"type": "noBar"}, num="n", den="k")
LIMIT = structure("limLow", e=maths("lim", sty="p"), lim="n→∞")


def read(*pieces):
    return read_word(docx(paragraph(equation(*pieces)), media={"a": png()}))


@pytest.mark.parametrize(
    ("written", "latex"),
    [
        ("[a≤b]≠30°", r"\lbrack a\leq b\rbrack\neq 30{^\circ}"),
        ("y^2–1", "y^{2}-1"),
        ("10^-3+2^(n+1)+a_1^2", "10^{-3}+2^{n+1}+a_{1}^{2}"),
        (maths("x") + maths("^") + maths("0.5"), "x^{0.5}"),
        ("x=___", r"x=\_\_\_"),
        ("𝑥∈ℝ,𝐚,x\u0304", r"x\in{\mathbb{R}},\mathbf{a},\bar{x}"),
        (maths("a^2 中", nor=1), r"\text{a\textasciicircum 2 中}"),
        (maths("a", sty="bi") + maths("R", scr="script"), r"\mathbf{a}\mathcal{R}"),
        (maths("sin", sty="p") + maths("t/") + maths("min", sty="p"), r"\sin t/\mathrm{min}"),
        ('<m:r><w:sym w:font="Symbol" w:char="F061"/></m:r>', r"\alpha"),
        (maths("x=1") + BREAK + maths("y=2") + BREAK + maths("+3"), r"x=1\quad y=2+3"),
        (structure("sSup", e=HALF, sup="2"), r"{\frac{1}{2}}^{2}"),
        (structure("sSubSup", e="xy", sub="1", sup="′"), "{xy}_{1}'"),
        (structure("sSub", e=maths("Zn", sty="p"), sub="2"), r"{\mathrm{Zn}}_{2}"),
        (maths("2") + structure("sPre", sub="1", sup="3", e="H"), "2{}_{1}^{3}H"),
        (structure("rad", deg="3", e="x"), r"\sqrt[3]{x}"),
        (structure("rad", {"degHide": "on"}, deg="", e="x"), r"\sqrt{x}"),
        (structure("d", e=structure("sSup", e="x", sup="2")) + maths("′"), r"\left(x^{2}\right)'"),
        (CHOOSE, r"\genfrac{}{}{0pt}{}{n}{k}"),
        (structure("d", e=CHOOSE), r"\binom{n}{k}"),
        (structure("d", e="x+1") + structure("d", e=HALF), r"(x+1)\left(\frac{1}{2}\right)"),
        (structure("d", {"begChr": "{", "endChr": "}"}, e=["x", "x>0"]), r"\left\{x\middle|x>0\right\}"),
        (structure("d", {"begChr": "【", "endChr": "】"}, e="x"), r"\left.【x\right.】"),
        (structure("d", e=MATRIX), r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}"),
        (
            structure("d", {"begChr": "{", "endChr": ""}, e=structure("eqArr", e=["x&=1", "y&=2"])),
            r"\left\{\begin{aligned} x&=1 \\ y&=2 \end{aligned}\right.",
        ),
        (structure("nary", {"chr": "∑"}, sub="i", sup="n", e="2i"), r"\sum_{i}^{n}{2i}"),
        (structure("nary", {"supHide": 1}, sub="D", sup="", e="f"), r"\int_{D}^{}f"),
        (structure("func", fName=LIMIT, e="a"), r"\lim_{n\rightarrow\infty}a"),
        (structure("func", fName="sgn", e="2x"), r"\operatorname{sgn}{2x}"),
        (structure("limUpp", e="=", lim="点燃"), r"\overset{点燃}{=}"),
        (
            structure("acc", e="y") + structure("acc", {"chr": "\u20d7"}, e="a"),
            r"\widehat{y}\overrightarrow{a}",
        ),
        (structure("acc", {"chr": "⏜"}, e="AB"), r"\overset{\frown}{AB}"),
        (structure("bar", e="a") + structure("bar", {"pos": "top"}, e="z"), r"\underline{a}\overline{z}"),
        (structure("groupChr", e="a+a"), r"\underbrace{a+a}"),
        (structure("groupChr", {"chr": "︷", "pos": "top"}, e="a"), r"\overbrace{a}"),
        (structure("groupChr", {"chr": "→", "vertJc": "bot"}, e="光"), r"\overset{光}{\rightarrow}"),
        (structure("box", e="a") + structure("borderBox", e="b"), r"a\boxed{b}"),
        (structure("phant", e="a") + structure("phant", {"show": 0}, e="b"), r"a\phantom{b}"),
    ],
)
def test_every_structure_becomes_latex(written, latex):
    document = read(written)
    assert (document.text, document.warnings, katex_errors([latex])) == (f"${latex}$", [], [None])


@pytest.mark.parametrize(
    "written", ["<m:ctrlPr/>", maths(""), "a\ue123", structure("f", num="1", den=["2", "3"]), structure("d")]
)
def test_an_empty_or_damaged_equation_is_unread(written):
    document = read(written)
    assert [warning.code for warning in document.warnings] == ["formula_unread"]
    assert (document.formulas_found, document.formulas_converted) == (1, 0)


def test_a_picture_inside_an_equation_follows_it():
    assert read("x=", picture("a")).text.startswith("$x=$![](asset:")


SLOTS = {
    "f": "num den", "sSup": "e sup", "sSub": "e sub", "sSubSup": "e sub sup", "sPre": "sub sup e",
    "rad": "deg e", "nary": "sub sup e", "func": "fName e", "limLow": "e lim", "limUpp": "e lim",
} | dict.fromkeys(["d", "acc", "bar", "box", "borderBox", "groupChr", "eqArr", "phant"], "e")  # fmt: skip


def any_row(chance, depth):
    pieces = []
    for _ in range(chance.choice([1, 1, 2, 3])):
        if depth and chance.random() < 0.5:
            name = chance.choice(list(SLOTS))
            pieces.append(
                structure(name, **{slot: any_row(chance, depth - 1) for slot in SLOTS[name].split()})
            )
        else:
            text = "".join(chance.choices("xy12中^_'′°()[]{}|&%\\+α≤ ", k=chance.randrange(5)))
            pieces.append(maths(text, **chance.choice([{}, {}, {"sty": "p"}, {"sty": "b"}, {"nor": 1}])))
    return "".join(pieces)


def test_any_equation_is_drawn_with_all_its_letters():
    for seed in range(300):
        written = any_row(random.Random(seed), 2)
        document = read("z", written)
        typed = "".join(re.findall("<m:t>(.*?)</m:t>", written))
        assert (document.warnings, katex_errors([document.text[1:-1]])) == ([], [None]), document.text
        assert not Counter(re.findall("[xy12中]", typed)) - Counter(document.text)
