import io

import pytest
from PIL import Image

from services.printing import Printout, Text, print_out
from services.printing.figures import make_figure
from services.printing.pdf.markup import Markup
from services.printing.supplies import Supplies
from services.richtext import parse

INCH = 72


def saved(picture, format, orientation=1):
    file, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = orientation
    picture.save(file, format, exif=exif)
    return file.getvalue()


def shown(figure):
    return Image.open(io.BytesIO(figure.data))


@pytest.mark.parametrize(("format", "suffix"), [("JPEG", "jpg"), ("PNG", "png"), ("WEBP", "png")])
def test_a_large_picture_is_scaled_to_300_dots_an_inch(format, suffix):
    figure = make_figure(saved(Image.new("RGB", (1600, 1200)), format), None, room=2 * INCH)
    assert (figure.suffix, shown(figure).size) == (suffix, (600, 450))
    assert (figure.width, figure.height) == pytest.approx((2 * INCH, 1.5 * INCH))


def test_a_photo_stored_sideways_is_turned_once():
    photo = Image.new("L", (1600, 1200), "white")
    photo.paste("black", (0, 0, 800, 1200))
    upright = shown(make_figure(saved(photo, "JPEG", orientation=6), None, room=INCH))
    assert (upright.size, upright.getexif().get(0x0112)) == ((300, 400), None)
    assert [upright.getpixel((150, y))[0] > 127 for y in (50, 350)] == [False, True]


def test_a_small_picture_is_passed_on_untouched():
    data = saved(Image.new("1", (200, 100)), "PNG")
    assert make_figure(data, None, room=5 * INCH).data == data


@pytest.mark.parametrize(
    ("mode", "colour", "printed"), [("RGBA", (0, 0, 0, 0), (0, 0, 0, 0)), ("I;16", 0x8000, (128, 128, 128))]
)
def test_scaling_keeps_transparency_and_deep_greys(mode, colour, printed):
    figure = make_figure(saved(Image.new(mode, (900, 900), colour), "PNG"), None, room=INCH)
    assert shown(figure).getpixel((5, 5)) == printed


def test_a_picture_shown_at_two_sizes_is_sharp_at_both():
    sha256 = "a" * 64
    markup = Markup(Supplies({sha256: saved(Image.new("RGB", (1600, 1200)), "JPEG")}))
    for room in (2 * INCH, INCH):
        markup.blocks(parse(f"![](asset:{sha256})").children, room)
    assert [Image.open(io.BytesIO(data)).width for data in markup.files.values()] == [600, 300]


@pytest.mark.parametrize("format", ["pdf", "docx"])
def test_a_printed_paper_holds_its_photo_at_print_size(desk, format):
    photo = saved(Image.effect_noise((4000, 3000), 60), "JPEG")
    sha256 = desk.upload("照片.jpg", photo).removeprefix("upload:")
    printed = print_out(desk.context(), [Printout("测验", [Text(f"![](asset:{sha256})")])], format)
    assert printed.warnings == []
    assert len(photo) / 50 < len(printed.data) < len(photo) / 2
