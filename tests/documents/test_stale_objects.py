import random

import pytest

from services.documents.word import read_word
from tests.support.docx import docx, paragraph
from tests.support.mtef import TEXT, chars, embedded, equation_comment, mtef, ole, wmf


def read(preview):
    media = {"object": ole(mtef("y=x+2")), "preview": preview}
    document = read_word(docx("一", paragraph(embedded("object", "preview")), media=media))
    return document.lines[1].text, [(warning.code, warning.line) for warning in document.warnings]


def test_the_copy_in_the_picture_beats_the_object():
    assert read(wmf(equation_comment(mtef("AD")))) == ("$AD$", [("formula_stale", 2)])


@pytest.mark.parametrize("text", [b"ADE", b"y=x+3", b"y=x"])
def test_a_picture_with_other_letters_is_kept_in_place_of_the_object(text):
    line, warnings = read(wmf(text=text))
    assert line.startswith("![](asset:")
    assert warnings == [("formula_stale", 2)]


@pytest.mark.parametrize(
    "preview", [wmf(), wmf(text=b"2xy"), wmf(equation_comment(mtef(chars("y", TEXT), "=x+2"))), b"junk"]
)
def test_a_picture_that_agrees_or_says_nothing_is_no_warning(preview):
    assert read(preview) == ("$y=x+2$", [])


def test_the_real_case(shared):
    document = read_word((shared / "more-papers" / "tiny" / "stale_object.docx").read_bytes())
    assert r"求$\frac{1}{2}$的倒数" in document.text
    assert [warning.code for warning in document.warnings] == ["formula_stale"]


def test_a_damaged_picture_costs_no_equation():
    whole, draw = wmf(text=b"2xy"), random.Random(1)
    for _ in range(100):
        at = draw.randrange(4, len(whole))
        for damaged in (whole[:at], whole[:at] + draw.randbytes(2) + whole[at + 2 :]):
            line, warnings = read(damaged)
            assert line == "$y=x+2$" or ("formula_stale", 2) in warnings
