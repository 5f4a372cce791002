import base64
import csv
import io
import random
from datetime import date

import pytest
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.drawing.image import Image as Drawing
from PIL import Image

from services.importing.lists import read_list
from services.richtext import plain_text
from storage.errors import InvalidInput, TooLarge

ROWS = [
    ["序号", "题型", "题干（必填）", "选项A", "选项B", "选项C", "正确答案", "解析", "分值", "难度", "知识点"],
    [1, "单选题", "$1+1$ 等于（ ）", 1, 2, 3, "b", "相加。", "2分", "易", "有理数；口算"],
    [2, "多选", "哪些是奇数？", 1, 2, 3, "A,C", "", 4, 3, ""],
    [3, "判断题", "1比2大。", "", "", "", "错", "", "", "", ""],
    [4, "简答题", "说明理由：\n1. 甲\n答案不唯一。", "", "", "", "略", "", "", "", ""],
]


def png():
    file = io.BytesIO()
    Image.new("RGB", (40, 20), "teal").save(file, "PNG")
    return file.getvalue()


def as_csv(rows, encoding="utf-8", delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(sheets, picture_at=None):
    book, file = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if picture_at:
        book.worksheets[0].add_image(Drawing(io.BytesIO(png())), picture_at)
    book.save(file)
    return file.getvalue()


def told(found, *roles):
    return [(line.source.text, line.facts) for line in found.lines if line.fixed in roles]


def texts(found, *roles):
    return [text for text, _ in told(found, *roles)]


def codes(found):
    return [warning.code for warning in found.warnings]


def test_a_list_reads_alike_however_it_is_saved():
    untidy = [["七年级数学题库"], [], *ROWS[:3], [], *ROWS[3:]]
    files = {
        "a.csv": as_csv(ROWS),
        "b.CSV": as_csv(untidy, "gb18030", ";"),
        "c.txt": as_csv(ROWS, "utf-16", "\t"),
        "renamed.csv": as_xlsx({"题": untidy}),
    }
    lists = [read_list(name, data) for name, data in files.items()]
    first, *others = (told(found, "question", "option", "answer", "analysis") for found in lists)
    assert others == [first] * 3
    assert [found.warnings for found in lists] == [[]] * 4
    facts = {"number": "1", "type": "single_choice", "score": 2, "difficulty": 1}
    assert first[0] == ("$1+1$ 等于（ ）", facts | {"topic_names": ["有理数", "口算"]})
    assert texts(lists[1], "title") == ["七年级数学题库"]


@pytest.mark.parametrize(
    "cell",
    [
        "A. $a|b$ B. 乙 C. 丙",
        "A、$a|b$\nB、乙\nC、丙",
        "(a) $a|b$; (b) 乙; (c) 丙",
        "$a|b$|乙|丙",
        "<p>A. $a|b$</p><p>B. 乙</p><p>C. 丙</p>",
        "$a|b$；乙；丙",
    ],
)
def test_options_may_share_a_cell(cell):
    found = read_list("a.csv", as_csv([["Question", "Options", "Correct Answer"], ["Which?", cell, "乙"]]))
    assert texts(found, "option", "answer") == ["$a|b$", "乙", "丙", "B"]


def test_options_may_stand_in_the_stem_and_a_sheet_may_name_the_type():
    found = read_list("a.xlsx", as_xlsx({"多选题": [["题目"], ["7、哪些对？\nA．甲 B．乙"]]}))
    assert told(found, "question") == [("哪些对？", {"number": "7", "type": "multiple_choice"})]
    assert texts(found, "option") == ["甲", "乙"]


def test_a_number_that_might_count_options_is_not_taken_for_an_option():
    found = read_list("a.csv", as_csv([["题干", "选项", "答案"], ["甲", "2|3|4", "2"], ["乙", "2|3|4", "4"]]))
    assert texts(found, "answer") == ["2", "C"]


def test_every_cell_is_in_a_question_or_left_out_with_a_warning():
    draw = random.Random(2)
    for _ in range(40):
        header = [
            "题干",
            *draw.sample(["选项", "A", "B", "答案", "解析", "难度", "题型", "来源", "备注", ""], 5),
        ]
        rows = [[draw.choice(["", f"文{row}字{column}"]) for column in range(7)] for row in range(5)]
        found = read_list("a.csv", as_csv([header, *rows]))
        kept = str(told(found, "question", "option", "answer", "analysis"))
        lost = [cell for row in rows for cell in row if cell not in kept]
        assert all(cell in str(texts(found, "skip")) for cell in lost)
        assert bool(found.warnings) == bool(lost)


def test_a_picture_goes_to_its_cell_and_a_sheet_of_notes_is_reported():
    found = read_list("a.xlsx", as_xlsx({"题": ROWS, "说明": [["请勿改动表头"]]}, picture_at="E3"))
    (digest,) = found.images
    assert texts(found, "option")[4] == f'2\n![](asset:{digest} "30x15")'
    assert codes(found) == ["sheet_unread"]
    assert codes(read_list("a.xlsx", as_xlsx({"题": ROWS}, picture_at="A30"))) == ["picture_unread"]


def test_other_files_are_no_lists_and_bad_lists_say_why(quiz):
    assert read_list("a.docx", quiz.word_file(quiz.text)) is None
    assert read_list("a.txt", quiz.text.encode()) is None
    with pytest.raises(InvalidInput, match="no column of questions"):
        read_list("a.csv", as_csv([["姓名", "电话"], ["甲", "1"]]))
    with pytest.raises(InvalidInput, match="not well-formed"):
        read_list("a.xml", b"<quiz><question>")
    with pytest.raises(TooLarge, match="2000"):
        read_list("a.csv", as_csv([["题干"], *([f"题{n}"] for n in range(2001))]))


def moodle(kind, text, rest="", files=""):
    asked = f'<questiontext format="html"><text><![CDATA[{text}]]></text>{files}</questiontext>'
    return read_list("a.xml", f'<quiz><question type="{kind}">{asked}{rest}</question></quiz>'.encode())


def answer(text, fraction, rest=""):
    return f'<answer fraction="{fraction}"><text>{text}</text>{rest}</answer>'


def test_moodles_html_becomes_rich_text():
    file = f'<file name="图 1.png" path="/" encoding="base64">{base64.b64encode(png()).decode()}</file>'
    source = (
        r"<p>求 \(a&lt;b\) 时 H<sub>2</sub>O 的<strong>值</strong>，$5</p><ol><li>甲</li></ol>"
        '<img src="@@PLUGINFILE@@/%E5%9B%BE%201.png" width="40" height="20"><br><img src="https://example.org/a.png">'
        '<table><tr><td colspan="2">乙</td></tr></table><script>x</script>'
    )
    found = moodle("essay", source, files=file)
    assert texts(found, "question")[0].split("\n") == [
        r"求 $a<b$ 时 H<sub>2</sub>O 的<b>值</b>，\$5",
        "(1) 甲",
        f'![](asset:{next(iter(found.images))} "30x15")',
        "〔图片未能读取〕",
        '<table><tr><td colspan="2">乙</td></tr></table>',
    ]
    assert [(warning.code, warning.line) for warning in found.warnings] == [("picture_unread", 1)]


@pytest.mark.parametrize(
    ("kind", "text", "rest", "expected"),
    [
        (
            "multichoice",
            "题",
            answer("甲", 50) + answer("乙", 100, "<feedback><text>好</text></feedback>"),
            ["题", "甲", "乙", "B", "B：好"],
        ),
        ("truefalse", "题", answer("true", 0) + answer("false", 100), ["题", "错"]),
        ("shortanswer", "题", answer("a&lt;b", 100) + answer("乙", 100), ["题", r"a\<b 或 乙"]),
        ("numerical", "题", answer("3.1", 100, "<tolerance>0.1</tolerance>"), ["题", "3.1±0.1"]),
        ("cloze", "{1:SA:=甲}和{1:MC:乙~=丙}", "", ["______和______（丙 / 乙）", "甲；丙"]),
        (
            "matching",
            "连线",
            "<subquestion><text>猫</text><answer><text>cat</text></answer></subquestion>",
            ["连线\n(1) 猫 ______\n备选：cat", "(1) cat"],
        ),
    ],
)
def test_moodles_types(kind, text, rest, expected):
    found = moodle(kind, text, rest)
    assert (texts(found, "question", "option", "answer", "analysis"), found.warnings) == (expected, [])


def test_a_type_that_the_bank_lacks_is_reported():
    found = moodle("calculated", "{a}+1", answer("{a}+1", 100))
    assert (codes(found), texts(found, "skip")) == (["type_unsupported"], ["{a}+1"])


def workbook_with(cells, formats=None):
    book, file = Workbook(), io.BytesIO()
    book.active.append(["题干", "A", "B", "C", "D", "答案"])
    book.active.append(cells)
    for place, number_format in (formats or {}).items():
        book.active[place].number_format = number_format
    book.save(file)
    return read_list("a.xlsx", file.getvalue())


def test_numbers_read_as_excel_shows_them():
    formats = {"B2": "0%", "C2": "0.00", "D2": "# ?/?", "E2": "0%", "F2": "0%"}
    found = workbook_with(["哪个最小？", 0.07, 2.5, 4 / 3, 0.125, 0.07], formats)
    assert texts(found, "option", "answer") == ["7%", "2.50", r"$1\frac{1}{3}$", "12.5%", "A"]


def test_raised_lowered_and_underlined_parts_of_a_cell_are_kept():
    raised, lowered = InlineFont(vertAlign="superscript"), InlineFont(vertAlign="subscript")
    stem = CellRichText("10", TextBlock(raised, "2"), "个H", TextBlock(lowered, "2"), "O与$x$，I")
    stem += [TextBlock(InlineFont(u="single"), " am "), "here"]
    found = workbook_with([stem])
    assert texts(found, "question") == ["10<sup>2</sup>个H<sub>2</sub>O与$x$，I <u>am</u> here"]


def test_an_option_that_excel_made_a_date_is_doubted():
    assert codes(workbook_with(["一半是", date(2026, 1, 2), 2])) == ["cell_is_date"]


def test_styled_letters_part_options_and_prices_in_html_stay_prices():
    rows = [["题干", "选项"], ["<p>If $a<b$: $5 or $6?</p>", "<b>A.</b> 甲 <b>B.</b> 乙"]]
    found = read_list("a.csv", as_csv(rows))
    assert texts(found, "question", "option") == [r"If $a<b$: \$5 or \$6?", "甲", "乙"]


@pytest.mark.parametrize("typed", ["若a<b，则c>d。", "#include <iostream> 的作用", "x<y 且 y<z"])
def test_a_less_than_sign_in_html_costs_no_text(typed):
    found = read_list("a.csv", as_csv([["题干", "答案"], [f'<p style="color: red">{typed}</p>', "略"]]))
    assert list(map(plain_text, texts(found, "question"))) == [typed]
