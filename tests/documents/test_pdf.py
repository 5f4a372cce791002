import json

import pytest

from services.documents.formats import read_document
from services.documents.office.libreoffice import find_libreoffice
from storage.errors import InvalidInput, NeedInput, TooLarge
from tests.support import mtef
from tests.support.pdf import SCAN, block, pdf, rule, text
from tests.support.splitting import split_paper


def read(*pages):
    return read_document("a.pdf", pdf(*pages))


def test_columns_are_read_one_after_the_other_whatever_the_order_of_printing():
    page = "".join(
        text(x, 60 + 20 * row, f"{first + row}. What is asked in this place?")
        for row in range(3)
        for x, first in ((320, 4), (40, 1))
    )
    assert [line[0] for line in read(page).text.split("\n")] == list("123456")


def test_a_grid_of_options_is_not_taken_for_columns():
    page = text(40, 60, "1. Pick") + "".join(
        text(x, y, f"{letter}. one of the four choices")
        for letter, x, y in (("A", 40, 80), ("B", 320, 80), ("C", 40, 100), ("D", 320, 100))
    )
    assert [line[0] for line in read(page).text.split("\n")] == list("1AC")


def test_scripts_fractions_blanks_and_figures_are_recovered():
    page = text(40, 60, "1. x") + text(64, 56, "2", size=7) + text(74, 60, "=")
    page += text(88, 54, "1") + rule(86, 57, 10) + text(88, 67, "3") + text(112, 60, "so") + rule(126, 61, 30)
    document = read(page + block(60, 100, 80, 40))
    (digest,) = document.images
    assert (
        document.text == f'1. $\\mathrm{{x}}^{{2}}=\\frac{{1}}{{3}}$\tso ______\n![](asset:{digest} "86x44")'
    )
    assert (document.warnings, document.formulas_found, document.formulas_converted) == ([], 1, 1)


def test_wrapped_lines_are_joined_across_pages_without_the_running_footer():
    def footer(number):
        return text(200, 390, f"Mock paper, page {number}")

    first = text(40, 60, "1. A sentence that is long enough to run on to the")
    assert read(first + footer(1), text(40, 60, "next page.") + footer(2)).text.endswith("to the next page.")


def test_a_row_of_options_that_reaches_the_margin_ends_there():
    options = "".join(text(40 + 90 * at, 80, f"{letter}. one") for at, letter in enumerate("ABCD"))
    page = (
        text(40, 60, "1. Pick")
        + options
        + text(40, 100, "A passage that is just as wide as the options above")
    )
    first, second, third = read(page).lines
    assert (second.text, third.text[:9]) == ("A. one\tB. one\tC. one\tD. one", "A passage")
    assert (first.size, first.box[0], round(first.box[1])) == (10, 1, 40)


def test_a_scan_with_a_typed_title_needs_input():
    with pytest.raises(NeedInput, match=r"scan.*convert_pdf"):
        read(SCAN + text(40, 60, "Mock paper"))


def test_one_scanned_page_among_typed_ones_is_named():
    document = read(text(40, 60, "1. One"), SCAN)
    assert "to read: 2." in next(w.message for w in document.warnings if w.code == "scanned_pages")


def test_too_many_pages_are_refused():
    with pytest.raises(TooLarge, match="301 pages"):
        read(*[""] * 301)


def test_an_office_file_that_is_not_word_is_refused():
    with pytest.raises(InvalidInput, match="no Word document"):
        read_document("a.doc", mtef.ole(b""))


def test_without_libreoffice_a_doc_is_refused_with_the_way_out(shared, monkeypatch):
    monkeypatch.setenv("PATH", "")
    if find_libreoffice():
        pytest.skip("LibreOffice is found without PATH")
    with pytest.raises(InvalidInput, match=r"save it as \.docx"):
        read_document("a.doc", (shared / "papers" / "physics_2023_gaokao_legacy.doc").read_bytes())


@pytest.mark.parametrize(
    "name",
    [
        "math_2024_gaokao1_text_3col.pdf",
        "physics_2021_gaokao_text_2col.pdf",
        "physics_2023_gaokao_legacy.doc",
    ],
)
def test_a_real_paper_gives_its_questions(shared, needs, name):
    if name.endswith(".doc"):
        needs("soffice")
    truth = json.loads((shared / "papers" / "truth.json").read_text("utf-8"))["files"][name]
    document = read_document(name, (shared / "papers" / name).read_bytes())
    questions = split_paper(document.text).questions
    assert len(questions) == truth["questions"]
    assert name.endswith(".pdf") or document.formulas_converted == truth["mathtype"]
    for probe in truth["probes"]:
        question = questions[int(probe["number"]) - 1]
        assert probe["stem_fragment"] in question.stem
        assert len(question.options) == probe["options"]
