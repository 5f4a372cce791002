import hashlib
import io
import struct

import pytest
from PIL import Image

from services.documents.word import read_word
from tests.support.docx import docx, paragraph, picture, png
from tests.support.mtef import emf, wmf


def test_a_picture_is_named_by_its_content_and_keeps_its_size():
    digest = hashlib.sha256(png()).hexdigest()
    document = read_word(docx(paragraph("如图", picture("a"), "。"), media={"a": png()}))
    assert document.text == f'如图![](asset:{digest} "60x30")。'
    assert (document.images[digest].data, document.images[digest].media_type) == (png(), "image/png")


def test_a_floating_picture_goes_below_its_paragraph():
    document = read_word(docx(paragraph(picture("a", floats=True), "1. 如图"), media={"a": png()}))
    assert document.text.startswith("1. 如图\n![](asset:")


def test_what_was_cropped_away_stays_away():
    blocks = paragraph(picture("a", crop='l="50000" b="25000"'))
    (image,) = read_word(docx(blocks, media={"a": png(image_format="BMP")})).images.values()
    assert (Image.open(io.BytesIO(image.data)).size, image.media_type) == ((20, 15), "image/png")


@pytest.mark.parametrize(
    ("media", "cause"),
    [({}, "not stored"), ({"a": b"junk"}, "damaged"), ({"a": b"\xd7\xcd\xc6\x9a" + bytes(40)}, "WMF")],
)
def test_a_picture_that_cannot_be_shown_is_a_warning(media, cause):
    document = read_word(docx(paragraph("如图", picture("a")), media=media))
    assert document.text == "如图〔图片未能读取〕"
    assert cause in document.warnings[0].message


def test_a_wmf_drawing_becomes_a_png():
    document = read_word(docx(paragraph(picture("a", size=(72, 36))), media={"a": wmf()}))
    (image,) = document.images.values()
    drawn = Image.open(io.BytesIO(image.data))
    assert (image.media_type, drawn.size, document.warnings) == ("image/png", (240, 120), [])
    assert drawn.getbbox() == pytest.approx((24, 24, 216, 96), abs=3)


def drawn(data):
    document = read_word(docx(paragraph(picture("a", size=(72, 36))), media={"a": data}))
    (image,) = document.images.values()
    return Image.open(io.BytesIO(image.data)), [warning.code for warning in document.warnings]


@pytest.mark.parametrize(("operation", "codes"), [(0xAA0029, []), (0xF00021, ["picture_approximate"])])
def test_a_skipped_record_is_a_warning_only_if_it_would_have_painted(operation, codes):
    copy = struct.pack("<8iI56x", *[0, 0, 20, 20] * 2, operation)
    assert drawn(emf((76, copy)))[1] == codes


@pytest.mark.parametrize(("colour", "codes"), [(0, []), (0xFF, ["picture_approximate"])])
def test_inverting_by_a_brush_is_a_warning_unless_it_is_black(colour, codes):
    brush = (39, struct.pack("<4I", 1, 0, colour, 0)), (37, struct.pack("<I", 1))
    black_for_a_while = (33, b""), (37, struct.pack("<I", 0x80000004)), (34, struct.pack("<i", -1))
    invert = (76, struct.pack("<8iI56x", *[0, 0, 20, 20] * 2, 0x5A0049))
    assert drawn(emf(*brush, *black_for_a_while, invert))[1] == codes


def test_an_emf_is_cut_to_its_frame_as_in_word():
    image, _ = drawn(emf(ink=(0, -9000, 100, 50)))
    assert image.getbbox() == pytest.approx((24, 24, 216, 96), abs=4)


def test_a_cropped_drawing_keeps_its_sharpness_and_proportions():
    blocks = paragraph(picture("a", size=(36, 36), crop='l="50000"'))
    (image,) = read_word(docx(blocks, media={"a": emf()})).images.values()
    half = Image.open(io.BytesIO(image.data))
    assert (half.size, half.getbbox()) == ((120, 120), pytest.approx((0, 24, 96, 96), abs=4))


def pattern_brush(rows):
    header = struct.pack("<I2i2H6I2I", 40, 8, 8, 1, 1, 0, 32, 0, 0, 0, 0, 0, 0xFFFFFF)
    return 94, struct.pack("<6I", 1, 0, 32, 48, 80, 32) + header + struct.pack("<8I", *rows)


def test_a_dithered_fill_is_its_tone_and_only_a_pattern_that_shows_is_a_warning():
    fill = (37, struct.pack("<I", 1)), (43, struct.pack("<4i", 10, 10, 90, 40))
    image, codes = drawn(emf(pattern_brush([0, 0x55] * 4), *fill))
    assert (image.getpixel((120, 60)), codes) == ((64, 64, 64, 255), [])
    stripes = pattern_brush([0xF0] * 8)
    assert (drawn(emf(stripes, *fill))[1], drawn(emf(stripes))[1]) == (["picture_approximate"], [])


def test_a_label_that_no_font_has_is_a_warning():
    def label(text):
        place = struct.pack("<4iI2f2i3I4iI", 0, 0, 0, 0, 1, 1, 1, 20, 15, len(text), 76, 0, 0, 0, 0, 0, 0)
        return emf((84, place + text.encode("utf-16-le")))

    assert (drawn(label("AB"))[1], drawn(label("A\u0378"))[1]) == ([], ["picture_approximate"])
