import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from services.documents.word import read_word
from services.richtext.html import to_html
from tests.support.docx import SUBSCRIPT, SUPERSCRIPT, UNDERLINE, cell, docx, field, paragraph, run, table


def text_of(*blocks, **parts):
    return read_word(docx(*blocks, **parts)).text


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        (["10", run("-", SUPERSCRIPT), run("3", SUPERSCRIPT), "Hz"], "10<sup>-3</sup>Hz"),
        (["H", run("2", SUBSCRIPT), "O"], "H<sub>2</sub>O"),
        (["等于", run("\u3000 \u00a0", UNDERLINE), run("  ", UNDERLINE), "。"], "等于______。"),
        (["等于", run("  ▲  .", UNDERLINE)], "等于______."),
        (["等于__________"], "等于______"),
        ([run("学而", UNDERLINE), run("时", '<w:em w:val="dot"/>'), "习"], "<u>学而</u><em>时</em>习"),
        ([run("不是", '<w:u w:val="none"/><w:b w:val="0"/>')], "不是"),
        ([run("一、选择题", "<w:b/>")], "一、选择题"),
        (["速度", run("v", "<w:i/>"), run("，", "<w:i/><w:b/>")], "速度<i>v</i><b>，</b>"),
        (["角", run("q", '<w:rFonts w:ascii="Symbol"/>')], "角θ"),
        (
            ['<w:r><w:sym w:font="Symbol" w:char="F0B3"/><w:sym w:font="Wingdings" w:char="F081"/></w:r>'],
            "≥①",
        ),
        (["a\u200bb\u00a0c<w:r>"], r"ab c\<w:r>"),
        (["上", "<w:r><w:br/></w:r>", "下"], "上\n下"),
        ([field('HYPERLINK "x"', "链接"), field(r"= 2 \* GB3"), field(r"eq \o\ac(○,21)")], "链接②㉑"),
        ([field(r"EQ \* jc2 \* hps10 \o\ad(\s\up 9(pì),譬)")], "譬（pì）"),
        (
            [f"<w:r><w:ruby><w:rt>{run('fǔ')}</w:rt><w:rubyBase>{run('辅')}</w:rubyBase></w:ruby></w:r>"],
            "辅（fǔ）",
        ),
        ([f"<w:r><w:t>前{run('中')}后</w:t></w:r>"], "前中后"),
    ],
)
def test_a_paragraph_keeps_what_carries_meaning(pieces, expected):
    assert text_of(paragraph(*pieces)) == expected


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"$<>\\*![]()&;#|`a中", "**", "&lt;", "<b>", "](x)"]), min_size=1).map("".join)
)
def test_typed_text_is_shown_as_typed(typed):
    page = html.fromstring(f"<div>{to_html(text_of(typed))}</div>")
    assert page.text_content().strip() == typed


def test_tracked_changes_read_as_accepted():
    deleted_mark = "<w:rPr><w:del/></w:rPr>"
    text = text_of(
        paragraph("长", f"<w:del>{run('3')}</w:del>", f"<w:ins>{run('5')}</w:ins>", properties=deleted_mark),
        paragraph(f"<w:sdt><w:sdtContent>{run('米')}</w:sdtContent></w:sdt>"),
    )
    assert text == "长5米"


def test_formatting_is_inherited_from_styles():
    styles = f'<w:style w:styleId="up"><w:rPr>{SUPERSCRIPT}</w:rPr></w:style>'
    styles += '<w:style w:styleId="power"><w:basedOn w:val="up"/></w:style>'
    assert text_of(paragraph("m", run("2", '<w:rStyle w:val="power"/>')), styles=styles) == "m<sup>2</sup>"


def test_a_footnote_stays_with_its_sentence():
    note = f'<w:footnote w:id="2">{paragraph("细绢")}</w:footnote>'
    reference = '<w:r><w:footnoteReference w:id="2"/></w:r>'
    assert text_of(paragraph("缣", reference), footnotes=note) == "缣（注：细绢）"


@pytest.mark.parametrize(
    ("piece", "code"),
    [
        (run("答案", "<w:vanish/>"), "hidden_text"),
        (run("旧", "<w:strike/>"), "struck_text"),
        ('<w:r><w:sym w:font="Webdings" w:char="F021"/></w:r>', "symbol_unread"),
        ("<w:r><w:pict><v:line/></w:pict></w:r>", "drawing_lost"),
    ],
)
def test_what_is_not_kept_is_a_warning_on_its_line(piece, code):
    document = read_word(docx("一", "", paragraph("二", piece), "三"))
    assert [(warning.code, warning.line) for warning in document.warnings] == [(code, 2)]
    assert pickle.loads(pickle.dumps(document)) == document


def test_automatic_numbers_are_written_out():
    def level(depth, form, pattern, start=1):
        return (
            f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
            f'<w:lvlText w:val="{pattern}"/></w:lvl>'
        )

    def item(number, depth=0):
        listed = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>'
        return paragraph("x", properties=listed)

    lists = [
        level(0, "decimal", "%1.", 11) + level(1, "upperLetter", "%2．"),
        level(0, "chineseCounting", "%1、", 12),
        level(0, "bullet", "•"),
    ]
    numbering = "".join(
        f'<w:abstractNum w:abstractNumId="{key}">{levels}</w:abstractNum>'
        f'<w:num w:numId="{key}"><w:abstractNumId w:val="{key}"/></w:num>'
        for key, levels in enumerate(lists, 1)
    )
    numbering += (
        '<w:num w:numId="4"><w:abstractNumId w:val="1"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
    )
    items = [
        item(2),
        item(1),
        item(1, 1),
        item(1, 1),
        item(1),
        item(1, 1),
        item(3),
        item(0),
        item(4),
        item(4),
    ]
    assert text_of(*items, numbering=numbering).replace(" x", "").split("\n") == (
        ["十二、", "11.", "A．", "B．", "12.", "A．", "x", "x", "1.", "2."]
    )


def test_a_text_box_is_read_once_below_its_paragraph():
    content = f"<w:txbxContent>{paragraph('框')}</w:txbxContent>"
    box = f"<w:pict><v:shape><v:textbox>{content}</v:textbox></v:shape></w:pict>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    assert (
        text_of(paragraph(f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>", "1. 题"))
        == "1. 题\n框"
    )


def test_a_data_table_is_a_pipe_table():
    text = text_of("前", table([["x", "|x|"], ["-1", cell("1", "正")]]), "后")
    assert text == "前\n\n| x | \\|x\\| |\n| --- | --- |\n| -1 | 1<br>正 |\n\n后"


def test_merged_cells_make_an_html_table():
    rows = [
        [
            cell("甲", properties='<w:vMerge w:val="restart"/>'),
            cell("乙", properties='<w:gridSpan w:val="2"/>'),
        ],
        [cell(properties="<w:vMerge/>"), "1", "2"],
    ]
    assert text_of(table(rows)) == (
        '<table><tr><td rowspan="2">甲</td><td colspan="2">乙</td></tr><tr><td>1</td><td>2</td></tr></table>'
    )


def test_a_layout_table_is_unwrapped():
    assert text_of(table([["A. 1", "B. 2"], ["C. 3", "D. 4"]], borders=False)) == "A. 1\tB. 2\nC. 3\tD. 4"
    assert text_of(table([["（图1）", "3. 如图（  ）"]])) == "3. 如图（  ）\n（图1）"
