"""From pictures, as they come, to what was bubbled; and who may see them."""

import io

import pytest
from PIL import Image, ImageChops, ImageDraw

from services.cards.settling import load_queue
from storage.cards import CardAnswer, CardPage
from tests.cards.papers import long_paper, print_cards
from tests.cards.sat import RIGHT, Sat
from tests.exams.school import enrol, new_paper
from tests.support.desk import ToolFailed
from tests.support.forms import visit

READ = {str(number): letters for number, letters in RIGHT.items()}


def opened(sheet):
    return Image.open(io.BytesIO(sheet.scanned(".bmp")))


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def test_a_share_of_the_simulation_is_never_misread(desk, scan):
    """The hostile pages have glare, a fold, a finger and a cropped side."""
    from tests.cards.simulation import tally

    class_id, _ = enrol(desk, "一班", *((str(n), f"学生{n}") for n in range(4)))
    cards = print_cards(desk, long_paper(desk), class_id=class_id)
    for hostile, least in ((False, 0.99), (True, 0.5)):
        counts = tally(desk, cards, range(8, 12), hostile=hostile)
        assert (counts["answers"], counts["wrong"], counts["unread"]) == (240, 0, 0)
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


def test_a_blank_is_believed_on_a_copy_only_if_a_light_mark_would_have_shown(sat):
    sheets = [opened(sat.sheet(at, RIGHT | {1: ""})) for at in range(2)]
    steep = sheets[0].point(lambda light: (light - 140) * 1.9 + 140)
    two_tones = sheets[1].point(lambda light: 255 * (light > 128))
    cards = sat.read(saved(steep, "JPEG"), saved(two_tones, "JPEG"))["cards"]
    assert [(card["answers"].get("1"), card["doubtful"]) for card in cards] == [("", []), (None, [1])]


def test_a_hard_shadow_across_the_bubbles_hides_nothing(sat):
    picture = opened(sat.sheet())
    shadow = Image.new("RGB", picture.size, "white")
    ImageDraw.Draw(shadow).polygon([(0, 150), (900, 1050), (0, 2300)], "#666")
    [card] = sat.read(saved(ImageChops.multiply(picture, shadow), "JPEG"))["cards"]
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
    (from_afar := Image.new("L", (3000, 4000), 90)).paste(one, (1200, 1500))
    files = {
        "from afar": (saved(from_afar, "JPEG"), 1),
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


def test_a_strip_with_two_scores_or_one_above_the_full_mark_is_a_doubt(sat):
    [card] = sat.read(sat.sheet(scores={8: ["3", "0.5"], 9: ["6", "7"]}))["cards"]
    assert (card["doubtful"], card["scores"]) == ([8, 9], {})


def test_a_number_that_is_nobodys_or_unclear_counts_for_nobody(sat):
    unnamed = print_cards(sat.desk, sat.paper_id)
    twice = sat.sheet(cards=unnamed, number="102").fill(number="  3")
    result = sat.read(sat.sheet(cards=unnamed, number="999"), twice, sat.sheet(cards=unnamed))
    assert (result["cards"], {page["student_no"] for page in result["held"]}) == ([], {"999", "10?", ""})
    assert "pages whose pupil is uncertain: 3" in sat.warnings()
    assert visit(sat.desk, "/cards").link("周测") == f"/cards/{sat.exam_id}"
    assert "3 页待认领" in visit(sat.desk, f"/exams/{sat.exam_id}").text


@pytest.mark.over_mcp
def test_an_agent_sees_the_crops_and_its_scores_are_only_proposals(sat):
    sat.read(sat.sheet(0), sat.sheet(1, scores={9: ["4"]}))
    desk, exam = sat.desk, {"exam_id": sat.exam_id}
    question = {"question_id": desk.call("get_answer_cards", **exam)["written"][1]["question_id"]}
    reply = desk.raw("get_written_answers", **exam, **question)
    assert [part.type for part in reply.content] == ["text", "image", "image"]
    ids = [item["answer_id"] for item in reply.structured_content["items"]]
    with pytest.raises(ToolFailed, match="above the full mark"):
        desk.call("propose_marks", **exam, marks=[{"answer_id": ids[0], "score": 11}])
    result = desk.call("propose_marks", **exam, marks=[{"answer_id": key, "score": 6} for key in ids])
    assert (result["proposed"], result["already_marked"]) == (1, ids[1:])
    assert ("9" in sat.marks(), sat.marks("白露")["9"]) == (False, "4")


def test_cards_and_their_pictures_are_private_and_go_with_their_exam(desk, scan):
    sat, colleague = Sat(desk.user("李老师")), desk.user("王老师")
    sheet = sat.sheet(answers={1: "AB"})
    sat.read(sheet)
    [doubt] = sat.teacher(load_queue).doubts
    for key in (doubt.page_id, doubt.answer_id):
        address = f"/cards/{sat.exam_id}/pictures/{key}.jpg"
        assert [who.http.get(address).status_code for who in (sat.desk, colleague)] == [200, 404]
    theirs = colleague.call("read_answer_cards", files=[colleague.upload("a.jpg", sheet.scanned())])
    assert (theirs["exam_id"], theirs["unread"][0]["cause"]) == (None, "unknown_card")
    sat.desk.call("rename_or_delete", id=sat.exam_id, action="delete")
    with desk.context().transaction() as tx:
        assert [tx.db.query(table).count() for table in (CardPage, CardAnswer)] == [0, 0]
