import io
import subprocess
import zipfile

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from PIL import Image

from services.documents.word import read_word
from services.files import store
from services.printing import Heading, Note, Printout, Question, Text, print_out
from services.printing.press import render
from services.richtext import escape, formulas

SHA = "a" * 64
FORMULAS = [
    r"\frac{-b\pm\sqrt{b^2-4ac}}{2a}",
    r"\left\{\begin{array}{l}x+y=1\\x-y=3\end{array}\right.",
    r"\begin{aligned}a&=b\\&=c\end{aligned}",
    r"\overset{\frown}{AB}\perp\overrightarrow{CD}",
    r"\ce{2H2O2 ->[MnO2] 2H2O + O2 ^}",
    r"\xlongequal[\triangle]{\text{催化剂}}",
    r"\sum_{i=1}^{n}a_i\in[0,1)\cap\mathbb{R}",
    r"0.\dot{3}+\sqrt[3]{|-8|}+30^\circ+\binom{5}{2}+f''(x)",
    r"\boxed{\cancel{x}}\phantom{y}\underbrace{1+1}_{2}\textcircled{a}\tag{1}",
]


def printed(blocks, format, pictures=None):
    return render([Printout("练习", blocks, name_line=True)], format, pictures or {})


def pdf_pages(result):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(result.data)]


def word_xml(result):
    return etree.fromstring(zipfile.ZipFile(io.BytesIO(result.data)).read("word/document.xml"))


def words(result):
    return "".join(pdf_pages(result) if result.pages else word_xml(result).itertext())


def png(width, height, format="PNG"):
    file = io.BytesIO()
    Image.new("RGB", (width, height), "gray").save(file, format)
    return file.getvalue()


@pytest.fixture(params=["pdf", "docx"])
def format(request):
    return request.param


def test_school_formulas_print_without_a_warning(format):
    result = printed([Question(f"{n}.", f"${latex}$") for n, latex in enumerate(FORMULAS)], format)
    assert result.warnings == []
    assert "\\" not in words(result)


def test_word_equations_are_native_and_read_back():
    result = printed([Question("1.", r"$\frac{1}{2}$ 与 $(-2)^{3}$ 与 $\sqrt{x}$")], "docx")
    read = [latex.replace(" ", "") for latex in formulas(read_word(result.data).text)]
    assert read[0] == r"\frac{1}{2}"
    assert read[1].replace(r"\left", "").replace(r"\right", "").startswith(("(-2)^", "{(-2)}^"))
    assert read[2] == r"\sqrt{x}"


def test_a_bad_formula_prints_as_its_source_and_costs_no_other(format):
    result = printed([Question("1.", r"$\frac{1$"), Question("2.", r"$\frac{7}{8}$")], format)
    assert [(warning.code, warning.number) for warning in result.warnings] == [("formula_unprintable", "1")]
    assert words(result).count("\\frac") == 1


@pytest.mark.parametrize(
    "text", ['#read("x")', r"\input{x}", "<script>", "@a // b /* c", "]#panic()[", "= a"]
)
def test_text_stays_text_everywhere(format, text):
    blocks = [Heading(text), Text(text), Question("1.", text, [("A", text)], [Note(text, text)])]
    result = render([Printout(text, blocks, text)], format, {})
    assert "".join(words(result).split()).count("".join(text.split())) == 8


def test_text_in_a_formula_stays_text():
    result = printed([Question("1.", r'$\text{")\#read("x")}\operatorname{a"b}$')], "pdf")
    assert '#read("x")' in words(result)


def test_a_character_that_no_font_has_is_a_warning():
    result = printed([Question("3.", "常用字，①℃"), Question("4.", "\U0002a6a5")], "pdf")
    assert [(warning.code, warning.number) for warning in result.warnings] == [("character_missing", "4")]


@pytest.mark.parametrize(("option", "rows"), [("短", 1), ("不长不短" * 4, 2), ("很长的选项" * 6, 4)])
def test_options_take_four_two_or_one_columns(format, option, rows):
    result = printed([Question("1.", "题", [(label, option) for label in "ABCD"])], format)
    lines = (
        words(result).splitlines()
        if format == "pdf"
        else ["".join(p.itertext()) for p in word_xml(result)[0]]
    )
    assert sum(option in line for line in lines) == rows


def test_a_figure_keeps_its_size_and_its_stems_page():
    blocks = [Question(f"{n}.", f'如图\n![](asset:{SHA} "150x200")') for n in range(1, 8)]
    document = pypdfium2.PdfDocument(printed(blocks, "pdf", {SHA: png(30, 40, "BMP")}).data)
    for page in document:
        figures = [item.get_bounds() for item in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])]
        assert len(figures) == page.get_textpage().get_text_range().count("如图") > 0
        assert {(round(right - left), round(top - low)) for left, low, right, top in figures} == {(150, 200)}


def test_each_printout_starts_a_page_and_counts_its_own():
    long = Printout("甲", [Question(f"{n}.", "题", space=300) for n in range(3)])
    pages = pdf_pages(render([long, Printout("乙", [])], "pdf", {}))
    footers = ["".join(page.split())[-6:] for page in pages]
    assert footers == ["第1页共2页", "第2页共2页", "第1页共1页"]


def test_merged_cells_and_lecture_markdown_print(format):
    table = '<table><tr><td rowspan="9">甲</td><td colspan="2">乙</td></tr><tr><td>丙</td></tr></table>'
    result = printed(
        [Text(f"# 标题\n- 一\n  1. 二\n\n> 引文\n\n```\n码\n```\n---\n{table}", prose=True)], format
    )
    assert set("标题一二引文码甲乙丙") <= set(words(result))


def test_another_teachers_picture_is_missing(desk):
    owner, other = desk.user("甲").context(), desk.user("乙").context()
    sha256 = store.put(owner, png(9, 9), name="a.png", media_type="image/png")
    printouts = [Printout("练习", [Question("1.", f"![](asset:{sha256})")])]
    assert print_out(owner, printouts, "pdf").warnings == []
    assert [warning.code for warning in print_out(other, printouts, "pdf").warnings] == ["picture_missing"]


PIECES = [
    *"x1.,;#\"&|()[]{}^_'+=",
    r"\frac",
    r"\sqrt",
    r"\left(",
    r"\right.",
    r"\\",
    r"\text{中}",
    r"\vec",
    r"\,",
]


@settings(max_examples=30)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map(" ".join), max_size=12), st.text()
)
def test_whatever_katex_draws_is_set_and_no_text_fails_a_paper(latex_list, text):
    blocks = [
        *(Question("1.", f"${latex}$") for latex in latex_list),
        Text(escape(text)),
        Text(text, prose=True),
    ]
    for format in ("pdf", "docx"):
        assert not [
            warning for warning in printed(blocks, format).warnings if "typesetter" in warning.message
        ]


def test_libreoffice_draws_the_signs_of_its_own_formula_language(needs, tmp_path):
    drawn = {r"a\&b": "a&b", r"c\backslash d": "c\\d", r"e\#f": "e#f", r"g\_h": "g_h", 'i"j': "i＂j"}
    drawn |= {r"\text{k\textbackslash}l": "k\\l", r"\operatorname{m\#n}": "m#n"}
    (tmp_path / "a.docx").write_bytes(printed([Text(f"${latex}$") for latex in drawn], "docx").data)
    profile = f"-env:UserInstallation={tmp_path.as_uri()}/profile"
    subprocess.run(
        [needs("soffice"), profile, "--headless", "--convert-to", "pdf", "a.docx"], cwd=tmp_path, check=True
    )
    text = pypdfium2.PdfDocument(tmp_path / "a.pdf")[0].get_textpage().get_text_range()
    assert [
        signs for signs in drawn.values() if signs not in "".join(text.replace("\u200b", "").split())
    ] == []


@pytest.mark.parametrize("middle", ["<em>乙丙</em>", r"$\boxed{1}\textcircled{a}$"])
def test_a_passage_is_indented_only_where_its_paragraph_starts(middle):
    page = pypdfium2.PdfDocument(printed([Text(f"甲{middle}丁")], "pdf").data)[0].get_textpage()
    start, end = (page.get_charbox(page.search(letter).get_next()[0])[0] for letter in "甲丁")
    assert end - start < 4 * 10.5
