from services.documents.model import Line
from services.documents.word import read_word
from tests.support.docx import cell, docx, equation, paragraph, picture, png, run, table

STYLES = (
    '<w:docDefaults><w:rPrDefault><w:rPr><w:sz w:val="24"/></w:rPr></w:rPrDefault></w:docDefaults>'
    '<w:style w:styleId="1"><w:name w:val="heading 1"/><w:pPr><w:jc w:val="center"/></w:pPr>'
    '<w:rPr><w:b/><w:sz w:val="32"/></w:rPr></w:style>'
    '<w:style w:styleId="grid"><w:tblPr><w:tblBorders><w:top w:val="single"/><w:insideV w:val="single"/>'
    "</w:tblBorders></w:tblPr></w:style>"
)


def lines_of(*blocks, **parts):
    return read_word(docx(*blocks, styles=STYLES, media={"a": png()}, **parts)).lines


def test_a_line_knows_its_style():
    assert lines_of(paragraph("期末", properties='<w:pStyle w:val="1"/>'), "", "正文") == [
        Line("期末", 1, style="heading 1", heading=1, bold=True, centred=True, size=16),
        Line("正文", 2, size=12),
    ]


def test_only_the_first_line_of_a_paragraph_has_its_number():
    numbering = (
        '<w:abstractNum w:abstractNumId="7"><w:lvl w:ilvl="0"><w:start w:val="3"/><w:lvlText w:val="%1."/>'
        '<w:pPr><w:ind w:left="420" w:hanging="400"/></w:pPr></w:lvl></w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>'
    )
    item = paragraph("上", "<w:r><w:br/></w:r>", "下", properties='<w:numPr><w:numId w:val="1"/></w:numPr>')
    assert lines_of(item, numbering=numbering) == [
        Line("3. 上", 1, label="3.", series="7:0", size=12, indent=1),
        Line("下", 2, size=12, indent=21, continues=True),
    ]


def test_an_indent_is_the_same_whether_set_or_typed():
    indented = paragraph("春", properties='<w:ind w:firstLineChars="200" w:firstLine="1"/>')
    assert [line.indent for line in lines_of(indented, "\u3000\u3000春", "    春")] == [24] * 3


def test_size_and_weight_are_those_of_the_text():
    mixed = paragraph(run("注", '<w:b/><w:sz w:val="40"/>'), "其余的字")
    assert [(line.bold, line.size) for line in lines_of(mixed, paragraph(picture("a")))] == [
        (False, 12),
        (False, 0),
    ]


def test_a_data_table_is_one_line_with_its_cells():
    lines = lines_of("前", table([["x", paragraph(equation("1"))], ["|", cell("1", "正")]]), "后")
    assert [line.number for line in lines] == [1, 3, 7]
    assert lines[1].rows == (("x", "$1$"), ("|", "1<br>正"))


def test_cells_without_borders_beat_a_style_with_them():
    def lines(sides):
        borders = "".join(f'<w:{side} w:val="nil"/>' for side in sides)
        row = [cell(text, properties=f"<w:tcBorders>{borders}</w:tcBorders>") for text in ("1．求x。", "图")]
        styled = '<w:tblStyle w:val="grid"/>'
        return lines_of(f"<w:tbl><w:tblPr>{styled}</w:tblPr><w:tr>{''.join(row)}</w:tr></w:tbl>")

    unruled = lines(["top", "left", "bottom", "right"])
    assert [(line.text, line.in_grid) for line in unruled] == [("1．求x。", True), ("图", True)]
    assert [line.rows for line in lines(["top"])] == [(("1．求x。", "图"),)]


def test_what_floats_says_where_it_is_anchored():
    box = f"<v:textbox><w:txbxContent>{paragraph('框')}</w:txbxContent></v:textbox>"
    shape = f'<w:r><w:pict><v:shape style="position:absolute;margin-top:-.5in">{box}</v:shape></w:pict></w:r>'
    lines = lines_of(paragraph("如图", picture("a", floats=True, drop=18)), paragraph(shape))
    assert [(line.anchor, line.drop) for line in lines] == [("", 0), ("above", 18), ("here", -36)]
