"""What a PDF's pages hold besides lines of text."""

import random
import re

import pypdfium2

from services.documents.builder import WRAP
from services.documents.formats import read_document
from services.printing import Printout, Text
from services.printing.press import render
from tests.support.pdf import HEIGHT, SCAN, block, pdf, picture, rule, stroke, text
from tests.support.splitting import split_paper


def read(*pages):
    return read_document("a.pdf", pdf(*pages))


def shown(document):
    return re.sub(r"!\[\]\([^)]*\)", "▣", document.text)


def as_picture(page, left, top, right, bottom):
    drawn = pypdfium2.PdfDocument(pdf(page))[0].render(
        scale=4, crop=(left, HEIGHT - bottom, 600 - right, top)
    )
    return picture(drawn.to_pil(), left, top, right - left, bottom - top)


def test_a_line_that_is_one_picture_keeps_its_number_as_text():
    typed = text(40, 60, "1. Of 20 or 23", font="R")
    flattened = text(40, 80, "2. x + y = 5", font="R") + text(40, 100, "2.3 + x = 5", font="R")
    page = typed + as_picture(flattened, 39, 70, 130, 84) + as_picture(flattened, 39, 90, 130, 104)
    document = read(page)
    assert shown(document).replace(" ▣", "▣") == "1. Of 20 or 23\n2.▣\n▣"
    assert [warning.line for warning in document.warnings] == [2, 3]


def test_a_picture_behind_a_line_gives_only_what_it_adds():
    behind = as_picture(block(100, 54, 6, 6), 40, 48, 200, 64)
    assert (
        shown(read(behind + text(40, 60, "1. Before") + text(112, 60, "after that")))
        == "1. Before ▣ after that"
    )


def test_a_figure_beside_a_paragraph_follows_it():
    rows = (
        "1. The first of the lines that are wrapped",
        "round the figure, and then the second one",
        "and the last.",
    )
    page = "".join(text(40, 60 + 14 * at, row) for at, row in enumerate(rows)) + block(310, 50, 60, 45)
    assert shown(read(page + text(40, 120, "2. Next"))) == f"{' '.join(rows)}\n▣\n2. Next"


def test_a_ruled_key_gives_the_answers(shared):
    document = read_document("a.pdf", (shared / "more-papers/tiny/key_table.pdf").read_bytes())
    assert [question.answer for question in split_paper(document.text).questions] == ["B", "C", "25"]


def test_a_frame_and_shading_leave_their_text():
    words = text(50, 70, "1. A question that stands in a shaded frame")
    frame = (
        "q 0.9 g "
        + block(40, 50, 300, 30)
        + "Q "
        + stroke((40, 50), (340, 50), (340, 80), (40, 80), (40, 50))
    )
    document = read(frame + words)
    assert (document.text, document.warnings) == ("1. A question that stands in a shaded frame", [])


def test_what_is_no_part_of_the_paper_is_listed_and_in_no_question(desk):
    def page(number):
        marks = text(200, 390, f"Mock paper, page {number}") + rule(40, 20, 500)
        marks += "q 0.7 0.7 -0.7 0.7 200 100 cm " + text(0, 400, "SAMPLE", 40) + "Q "
        marks += "".join(block(25, y, 1, 1) for y in range(40, 360, 3))
        return marks + text(60, 60, f"{number}. What is this?") + text(160, 60, "secret", style="1 g")

    imported = desk.call("import_paper", file=desk.upload("a.pdf", pdf(page(1), page(2))))
    lines = desk.call("get_paper_lines", paper_id=imported["paper_id"])["items"]
    assert [(line["text"], line["role"]) for line in lines] == [
        ("1. What is this?", "question"),
        ("2. What is this?", "question"),
        ("Mock paper, page 1", "skip"),
        ("secret", "skip"),
        ("SAMPLE", "skip"),
    ]
    assert "formula_pictured" not in [warning["code"] for warning in imported["warnings"]]


def test_text_that_another_program_recognised_is_doubted_at_every_line():
    rows = (text(40, 60 * at, f"{at}. What the scanner took this to say", style="3 Tr") for at in (1, 2))
    document = read(SCAN + "".join(rows))
    assert [(w.code, w.line) for w in document.warnings] == [("text_recognised", 1), ("text_recognised", 2)]


def test_no_letter_is_lost_among_scattered_marks():
    """Wherever they fall, each is in the text, or its line has a picture."""
    for seed in range(40):
        chance, letters = random.Random(seed), "ABCDEFGHJKLMNPQRSTUVWXYZ"

        def place(chance=chance):
            return chance.randint(100, 260), chance.randint(100, 180)

        page = "".join(
            text(*place(), letter, chance.choice((6, 10, 10)), chance.choice("RI")) for letter in letters
        )
        page += "".join(rule(*place(), chance.randint(3, 40)) for _ in range(chance.randint(0, 6)))
        page += "".join(stroke(place(), place()) for _ in range(chance.randint(0, 1)))
        document = read(page)
        assert document.images or set(letters) <= set(document.text), seed


def test_the_warning_of_a_pictured_formula_goes_once_it_is_retyped(desk):
    asked = text(40, 60, "1. What is") + text(104, 60, "e", font="U") + text(40, 90, "2. What is not?")
    file = desk.upload("a.pdf", pdf(asked))
    paper = desk.call("import_paper", file=file)

    def is_warned():
        shown = desk.http.get(paper["view_url"]).text
        again = [warning["code"] for warning in desk.call("import_paper", file=file)["warnings"]]
        return "保留为图片" in shown, "formula_pictured" in again

    desk.call("update_question", items=[{"question_id": paper["question_ids"][0], "answer": "A number"}])
    assert is_warned() == (True, True)
    desk.call("update_question", items=[{"question_id": paper["question_ids"][0], "stem": "What is $e$?"}])
    assert is_warned() == (False, False)


def test_a_line_goes_on_where_the_next_formula_did_not_fit_in_it():
    formula = r"$\frac{DF+AC+AB+BC+CD+DE}{2}$"
    texts = [f"{'甲' * count}，由{formula}可得结果。" for count in (34, 37)]
    texts += [f"{'乙' * 80}。", f"{'丙' * 12}，由", formula]
    printed = render([Printout("", [Text("\n\n".join(texts))])], "pdf", {}).data
    assert [line.text.replace(WRAP, "") for line in read_document("a.pdf", printed).lines] == texts


def test_a_picture_among_small_text_grows_with_it():
    document = read(
        text(40, 60, "1. What is this?", 7) + block(40, 70, 60, 40) + stroke((40, 70), (100, 115))
    )
    assert round(int(re.search(r'"(\d+)x', document.text)[1]), -1) in (90, 100)
