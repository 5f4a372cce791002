"""The school layouts, the room to answer, and where figures stand."""

import io
import zipfile

import docx
import pypdfium2
import pytest

from services.bank.schemas import Content
from services.papers.exports.answer_room import Setting, with_room
from services.printing import LAYOUTS, Question
from services.printing.arranging import arrange
from services.printing.rejoining import rejoined
from services.printing.supplies import Supplies
from services.richtext import parse
from tests.papers.making import choice, download, export, paper_of, pdf_text, text_of
from tests.support.docx import png

SHA = "a" * 64
ESSAY = {"stem": "以“路”为题写一篇作文，不少于800字。", "type": "open", "score": 50}


def test_an_exam_has_its_seal_line_at_the_left_of_a_front_and_the_right_of_a_back(make_desk):
    desk = make_desk(school_name="育才<中学>#1")
    paper = paper_of(desk, choice("甲"), ESSAY, ESSAY | {"stem": "以“桥”为题作文，不少于800字。"})
    front, back, *_ = pypdfium2.PdfDocument(download(desk, paper, layout="8开"))
    width, height = front.get_size()
    assert (round(width / 72 * 25.4), round(height / 72 * 25.4)) == (370, 260)

    def margin(page, left):
        return "".join(page.get_textpage().get_text_bounded(left, 0, left + 70, height).split())

    assert all(
        words in margin(front, 0) for words in ("学校：育才<中学>#1", "班级", "姓名", "考号", "密封线")
    )
    assert (margin(front, width - 35), sorted(margin(back, width - 70))) == ("", sorted("密封线内不要答题"))

    data = download(desk, paper, layout="a3", format="docx")
    word, parts = docx.Document(io.BytesIO(data)), zipfile.ZipFile(io.BytesIO(data))
    assert word.sections[0]._sectPr.xpath("w:cols/@w:num") == ["2"]
    assert b"mirrorMargins" in parts.read("word/settings.xml")
    assert "考号" in "".join(word.sections[0].header._element.itertext())
    assert [cell.text for cell in word.tables[0].rows[0].cells] == ["题号", "一", "二", "总分"]


def test_every_layout_is_one_printing_and_homework_has_no_exam_header(desk):
    paper = paper_of(desk, choice("甲"), ESSAY)
    on_a_card = export(desk, paper, layout="a3", answer_space=False)
    homework = export(desk, paper, layout="homework")
    assert on_a_card["printing"] == homework["printing"]
    assert ("答题卡" in text_of(desk, on_a_card), "800字" in text_of(desk, homework)[-40:]) == (True, True)
    assert not any(words in text_of(desk, homework) for words in ("满分", "注意事项", "50分"))
    assert "密封线" not in pdf_text(desk, paper, layout="a3", edition="key")


@pytest.mark.parametrize(
    ("stem", "title", "english", "squares", "is_ruled"),
    [
        (ESSAY["stem"], "", False, 800, False),
        ("请以“路”为题。", "作文（50分）", False, 600, False),
        ("请以“路”为题。", "写作与表达", False, 600, False),
        ("概括本文的内容。", "阅读与写作", False, 0, False),
        ("说说这篇作文好在哪里，不少于30字。", "", False, 0, False),
        ("给笔友回信，词数100左右。", "书面表达", True, 0, True),
    ],
)
def test_a_composition_gets_squares_or_lines(stem, title, english, squares, is_ruled):
    content = Content(type="open", stem=stem, options=[], answer="", analysis="", passage="")
    block = with_room(Question("1.", stem), content, 8, Setting([title], english))
    assert (block.characters, bool(block.ruled_lines)) == (squares, is_ruled)


@pytest.mark.parametrize(
    ("widths", "bands"),
    [([120], [(True, 1)]), ([380], [(True, 0), (False, 1)]), ([180, 180], [(True, 0), (False, 2)])],
)
def test_figures_stand_beside_their_text_or_side_by_side_where_they_fit(widths, bands):
    figures = [f'![](asset:{SHA} "{width}x90")' for width in widths]
    stem = "\n".join(["如图，求三角形的面积。" * 6, *figures])
    arranged = arrange(Question("1.", stem), Supplies({SHA: png()}, LAYOUTS["a4"]))
    assert [(band.has_text, len(band.plates)) for band in arranged] == bands


@pytest.mark.parametrize(("opening", "paragraphs"), [("所以", 1), ("乙：", 3), ("二、", 3)])
def test_a_scans_lines_are_joined_but_not_a_list_of_statements(opening, paragraphs):
    assert len(rejoined(parse("\n".join([opening + "字" * 36] * 3)).children)) == paragraphs


def test_the_maths_sample_fits_seven_pages_or_four_sides(make_desk, shared):
    desk = make_desk(import_dirs=[shared])
    paper = desk.call("import_paper", file="papers/math_grade9_mock_omml_tables.docx")
    assert export(desk, paper, answer_space=False)["pages"] <= 7
    assert export(desk, paper, layout="a3", answer_space=False)["pages"] <= 4
