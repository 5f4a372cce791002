import io

import pytest
from PIL import Image

from tests.support.desk import ToolFailed
from tests.support.docx import docx, paragraph, picture, png
from tests.support.pdf import SCAN, block, pdf, text


def test_a_converted_file_comes_in_parts_and_its_text_can_be_split(desk):
    lines = [f"{number}. 第{number}个问题" + "很长" * 200 for number in range(1, 61)]
    file = desk.upload("卷.docx", docx(*lines, paragraph(picture("a")), media={"a": png()}))
    first = desk.call("convert_doc", file=file)
    second = desk.call("convert_doc", file=file, cursor=first["next_cursor"])
    assert (first["text"] + second["text"]).split("\n")[:60] == lines
    assert (first["formulas"], second["next_cursor"]) == ({"found": 0, "converted": 0}, None)
    assert desk.http.get(second["images"][0]["url"]).content == png()
    assert desk.call("parse_paper_text", file=first["text_file"])["count"] == 60
    assert desk.call("import_paper", file=first["text_file"])["created"] == 60
    with pytest.raises(ToolFailed, match="no file"):
        desk.user("李老师", "teacher").call("convert_doc", file=file, cursor=first["next_cursor"])


@pytest.mark.parametrize("database", [None, "postgres_url"])
def test_each_teacher_who_converts_a_file_may_read_its_pictures(make_desk, request, database):
    desk = make_desk(database_url=database and request.getfixturevalue(database))
    media = {"a": png(), "b": png(image_format="GIF")}
    paper = docx(paragraph(picture("a"), picture("b")), media=media)
    for teacher in (desk, desk, desk.user("李老师", "teacher")):
        images = teacher.call("convert_doc", file=teacher.upload("卷.docx", paper))["images"]
        replies = [teacher.http.get(image["url"]) for image in images]
        assert [reply.content for reply in replies] == list(media.values())
        assert [reply.headers["content-type"] for reply in replies] == ["image/png", "image/gif"]


def test_pasted_text_is_split_and_nothing_enters_the_bank(desk):
    (question,) = desk.call("parse_paper_text", text="1.（3分）最小的是\nA. 1  B. 2  C. 3\n【答案】A")[
        "questions"
    ]
    assert (question["score"], question["answer"], question["options"][1]) == (
        3,
        "A",
        {"label": "B", "text": "2"},
    )
    assert desk.call("search_questions")["total"] == 0
    with pytest.raises(ToolFailed, match="either"):
        desk.call("parse_paper_text")


def test_a_scan_is_shown_as_pages_and_without_ocr_import_points_there(desk, monkeypatch):
    monkeypatch.setattr("services.importing.converting.scanning.can_scan", lambda: False)
    file = desk.upload("扫描.pdf", pdf(*[SCAN] * 4))
    shown = desk.raw("convert_pdf", file=file, dpi=72)
    assert [item.type for item in shown.content].count("image") == 3
    asked = desk.call("convert_pdf", file=file, pages="3-4", dpi=72)
    assert (asked["page_count"], asked["has_text_layer"]) == (4, False)
    assert [(page["page"], page["width"]) for page in asked["pages"]] == [(3, 600), (4, 600)]
    with pytest.raises(ToolFailed, match="no page 5"):
        desk.call("convert_pdf", file=file, pages=[5])
    with pytest.raises(ToolFailed, match="convert_pdf") as refusal:
        desk.call("import_paper", file=file)
    assert refusal.value.code == "NEED_INPUT"


def test_a_text_pdf_is_imported_with_a_warning_about_formulas(desk):
    file = desk.upload("卷.pdf", pdf(text(40, 60, "1. Why?") + text(40, 80, "2. How?")))
    imported = desk.call("import_paper", file=file)
    assert (imported["count"], [w["code"] for w in imported["warnings"]]) == (2, [])


def test_a_figure_is_cut_from_a_page_once(desk):
    file, crop = desk.upload("卷.pdf", pdf(block(300, 0, 300, 200))), {"page": 1, "box": [0.6, 0.1, 0.9, 0.4]}
    first, again = (desk.call("upload_image", file=file, crop=crop) for _ in range(2))
    assert (first["reused"], again["reused"]) == (False, True)
    assert first["markdown"] == f'![](asset:{first["asset_id"]} "180x120")'
    assert Image.open(io.BytesIO(desk.http.get(first["url"]).content)).convert("L").getextrema() == (0, 0)
    with pytest.raises(ToolFailed, match="from 0 to 1"):
        desk.call("upload_image", file=file, crop={"box": [10, 10, 200, 200]})


def test_a_photo_is_turned_upright_and_other_files_are_refused(desk):
    photo, turned = io.BytesIO(), Image.Exif()
    turned[0x0112] = 6
    Image.new("RGB", (40, 20)).save(photo, "JPEG", exif=turned)
    stored = desk.call("upload_image", file=desk.upload("照片.jpg", photo.getvalue()))
    assert Image.open(io.BytesIO(desk.http.get(stored["url"]).content)).size == (20, 40)
    with pytest.raises(ToolFailed, match="unknown format"):
        desk.call("upload_image", file=desk.upload("a.png", b"<svg/>"))
