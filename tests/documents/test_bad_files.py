import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from services.core import limits
from services.documents.formats import read_document
from storage.errors import InvalidInput, TooLarge
from tests.support.docx import docx, paragraph, picture, png, table

GOOD = docx("1. 题", table([["a", "b"]]), paragraph(picture("a")), media={"a": png()})
OLE = b"\xd0\xcf\x11\xe0" + bytes(600)


def zipped(name, data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return file.getvalue()


BAD = {
    "empty": b"",
    "cut off": GOOD[: len(GOOD) // 2],
    "password": OLE + "EncryptedPackage".encode("utf-16-le"),
    "damaged": OLE,
    "PDF is cut off": b"%PDF-1.7",
    "picture": png(),
    "XML file": b"<?xml version='1.0'?><a/>",
    "cut off or damaged": b"{\\rtf1 {1.",
    "renamed": b"just words",
    "no Word document": zipped("xl/workbook.xml", "<a/>"),
    "no readable body": zipped("word/document.xml", "words"),
    "holds no text": docx(""),
    "altChunk": docx('<w:altChunk r:id="a"/>'),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_refused_with_its_name_and_cause(cause):
    with pytest.raises(InvalidInput, match=f"卷.docx: .*{cause}") as refusal:
        read_document("卷.docx", BAD[cause])
    assert refusal.value.zh


def test_a_file_that_unzips_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "UNZIPPED_BYTES", limits.MB)
    with pytest.raises(TooLarge, match="unzips to over 1 MB"):
        read_document("a.docx", docx("1. 题", media={"a": bytes(2 * limits.MB)}))


def test_entities_are_not_expanded():
    prolog = '<!DOCTYPE d [<!ENTITY word "expanded">]>'
    data = docx("<w:p><w:r><w:t>a&word;b</w:t></w:r></w:p>", prolog=prolog)
    assert read_document("a.docx", data).text == "ab"


def test_xml_that_is_not_well_formed_is_read_with_a_warning():
    document = read_document("a.docx", docx("<w:p><w:r><w:t>甲</w:t></w:p>", "乙"))
    assert document.text == "甲\n乙"
    assert [warning.code for warning in document.warnings] == ["repaired_xml"]


def test_the_content_decides_the_format():
    assert read_document("a.doc", GOOD).text.startswith("1. 题")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_text_is_read_in_the_encodings_that_windows_saves(encoding):
    data = "1. 下列各数中最小的是\r\n2. 计算".encode(encoding)
    assert read_document("a.txt", data).text == "1. 下列各数中最小的是\n2. 计算"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.integers(0, len(GOOD) - 1), st.integers(0, 255))
def test_a_changed_byte_gives_text_or_a_clear_error(at, byte):
    try:
        outcome = read_document("a.docx", GOOD[:at] + bytes([byte]) + GOOD[at + 1 :]).text
    except (InvalidInput, TooLarge) as error:
        outcome = error.message
    assert outcome.startswith(("1. 题", "a.docx: "))
