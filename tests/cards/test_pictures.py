"""From pictures, as they come, to what was bubbled."""

import io

import pytest
from PIL import Image

from tests.cards.papers import long_paper, print_cards
from tests.cards.sat import RIGHT
from tests.exams.school import enrol, new_paper

READ = {str(number): letters for number, letters in RIGHT.items()}


def opened(sheet):
    return Image.open(io.BytesIO(sheet.scanned(".bmp")))


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(("hostile", "least"), [(False, 0.99), (True, 0.5)])
def test_a_share_of_the_simulation_is_never_misread(desk, scan, hostile, least):
    from tests.cards.simulation import tally

    class_id, _ = enrol(desk, "一班", *((str(n), f"学生{n}") for n in range(8)))
    counts = tally(
        desk, print_cards(desk, long_paper(desk), class_id=class_id), range(8, 16), hostile=hostile
    )
    assert (counts["answers"], counts["wrong"], counts["unread"]) == (480, 0, 0)
    assert counts["right"] >= least * counts["answers"]


def test_marks_that_leave_a_doubt_are_flagged_and_get_no_mark(sat):
    sheet = sat.sheet(answers={1: "AB", 5: "C", 6: "ABCD"})
    sheet.mark(sheet.bubble(2, "B"), "rubbed")
    sheet.mark(sheet.bubble(3, "B"), "circle")
    sheet.mark(sheet.bubble(4, "B"))
    sheet.mark(sheet.bubble(4, "B"), "strike")
    sheet.mark(sheet.bubble(5, "A"), "rubbed")
    [card] = sat.read(sheet)["cards"]
    assert (card["answers"], card["doubtful"]) == ({"5": "C", "6": "ABCD", "7": ""}, [1, 2, 3, 4])
    assert sat.marks() == {"5": "C", "6": "ABCD", "7": "-"}
    assert "doubtful answers: 4, written answers without a score: 2" in sat.warnings()


def test_what_a_picture_does_not_hold_is_in_doubt_until_another_shows_it(sat):
    sheet = sat.sheet()
    covered = opened(sheet)
    covered.paste("tan", (0, 0, 400, 700))
    [card] = sat.read(saved(covered, "JPEG"))["cards"]
    assert (card["answers"], card["doubtful"]) == ({"6": "ABD", "7": "T"}, [1, 2, 3, 4, 5])
    [card] = sat.read(sheet)["cards"]
    assert (card["answers"], card["doubtful"]) == (READ, [])


def test_every_format_of_a_phone_or_a_scanner_reads_alike(sat):
    import pillow_heif

    one, two, three = (opened(sat.sheet(at)).reduce(2) for at in range(3))
    (exif := Image.Exif())[0x0112] = 6
    pillow_heif.from_pillow(one).save(heic := io.BytesIO(), enc_params={"preset": "ultrafast"})
    ink = Image.new("RGBA", one.size)
    ink.putalpha(one.convert("L").point(lambda light: 255 - light))
    (side_by_side := Image.new("RGB", (1900, 1300), "brown")).paste(one, (40, 50))
    side_by_side.paste(two.rotate(180), (930, 70))
    files = {
        "exif": (saved(one.rotate(90, expand=True), "JPEG", exif=exif), 1),
        "heic": (heic.getvalue(), 1),
        "mirrored": (saved(one.transpose(Image.Transpose.FLIP_LEFT_RIGHT), "WEBP"), 1),
        "transparent": (saved(ink, "PNG"), 1),
        "16 bits": (saved(one.convert("I").point(lambda light: light * 257).convert("I;16"), "PNG"), 1),
        "two cards": (saved(side_by_side, "JPEG"), 2),
        "tiff": (saved(one, "TIFF", save_all=True, append_images=[two.rotate(180)]), 2),
        "pdf": (saved(three, "PDF", save_all=True, append_images=[one, two.rotate(90, expand=True)]), 3),
    }
    for name, (data, count) in files.items():
        result = sat.read(data, name=name)
        assert ([card["answers"] for card in result["cards"]], result["unread"]) == ([READ] * count, []), name


def test_each_page_that_gives_nothing_is_named_with_its_cause(sat):
    desk, without_codes = sat.desk, opened(sat.sheet(2))
    for box in ((1300, 50, 1530, 260), (160, 2110, 380, 2330)):
        without_codes.paste("white", box)
    other = print_cards(desk, new_paper(desk, name="另一份"), class_id=sat.class_id)
    blank = saved(Image.new("L", (900, 1200), 250), "PNG")
    bad = [b"no picture", b"%PDF-1.7 cut off", blank, saved(without_codes, "JPEG"), sat.sheet(cards=other)]
    result = sat.read(*bad, sat.sheet(0), sat.sheet(1))
    causes = ["unreadable_file", "unreadable_file", "empty", "no_code", "other_paper"]
    assert [(page["file"], page["cause"]) for page in result["unread"]] == [
        (f"{at}.jpg", cause) for at, cause in enumerate(causes, 1)
    ]
    assert "另一份" in result["unread"][-1]["message"]
    assert [pupil["name"] for pupil in result["missing"]] == ["陈晨"]
    assert (sat.read(blank)["exam_id"], desk.call("list_exams")["total"]) == (None, 1)
