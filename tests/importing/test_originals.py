"""Pictures of a question's place in a PDF. What must not show is printed in a colour of its own."""

import base64
import io
import zipfile

import pytest
from PIL import Image

from services.admin.backup import back_up, restore
from services.admin.cleanup import clean_up
from services.core.operation import call
from services.richtext import asset_ids
from tests.support.desk import ToolFailed
from tests.support.forms import visit
from tests.support.pdf import pdf, text
from tests.support.scans import pages_of

RED, GREEN, BLUE, BLACK = "1 0 0", "0 1 0", "0 0 1", "0 0 0"
OPTIONS = "A. ash   B. elm   C. fir   D. oak"


def line(y, *runs, x=40):
    """Runs of words, each with its colour or else black."""
    drawn = ""
    for words, colour in (run if isinstance(run, tuple) else (run, BLACK) for run in runs):
        drawn += f"{colour} rg {text(x, y, words)}"
        x += 6 * len(words)
    return drawn


def colours(*pictures):
    seen = {colour for each in pictures for _, colour in each.convert("RGB").getcolors(1 << 24)}
    names = {RED: 0, GREEN: 1, BLUE: 2}
    return {name for name, at in names.items() if any(2 * c[at] - sum(c) > 110 for c in seen)}


# The numbers are blue, the answers red, and the last words of a question green.
TREES = pdf(
    line(60, ("7. ", BLUE), "Which tree is tallest? ( ", ("B", RED), " )")
    + line(76, OPTIONS)
    + line(92, ("Answer: B", RED))
    + line(340, ("8. ", BLUE), "Which tree is the oldest of all?"),
    line(60, OPTIONS[:-3], ("oak", GREEN)) + line(76, ("Answer: D", RED)),
)


def send(desk, data=TREES, **arguments):
    return desk.call("import_paper", file=desk.upload("卷.pdf", data), **arguments)


def place(desk, question_id, part="stem"):
    return Image.open(io.BytesIO(desk.http.get(f"/questions/{question_id}/original/{part}").content))


def choose(desk, *ids, picture=True):
    desk.call("update_question", items=[{"question_id": key, "print_picture": picture} for key in ids])


def strips(desk, question_id):
    (question,) = desk.call("get_question", ids=[question_id])["items"]
    assets = asset_ids(question.get("pictured", {}).get("stem", ""))
    return [Image.open(io.BytesIO(desk.http.get(f"/files/{asset}").content)) for asset in assets]


def export(desk, paper, **arguments):
    exported = desk.call("export_paper", paper_id=paper["paper_id"], **arguments)
    return exported, desk.http.get(exported["url"]).content


@pytest.mark.over_mcp
def test_an_agent_sees_several_places_in_one_call(desk):
    ids = send(desk)["question_ids"]
    reply = desk.raw("get_question", ids=ids, originals=True)
    pictures = [Image.open(io.BytesIO(base64.b64decode(each.data))) for each in reply.content[1:]]
    listed = reply.structured_content["originals"]
    assert [(each["part"], each["picture"]) for each in listed] == [
        ("stem", 1), ("solution", 2), ("stem", 3), ("solution", 4)
    ]  # fmt: skip
    assert list(map(colours, pictures)) == [{BLUE, RED}, {RED}, {BLUE, GREEN}, {RED}]
    assert desk.http.get(listed[2]["url"]).content.startswith(b"\x89PNG")
    over_rest = desk.http.get("/api/questions/details", params={"ids": ids, "originals": "true"}).json()
    assert over_rest["originals"] == listed


def test_a_printed_picture_has_neither_number_nor_answer_in_pdf_or_word(desk):
    paper = send(desk)
    choose(desk, *paper["question_ids"])
    assert colours(*pages_of(export(desk, paper)[1])) == {GREEN}
    with zipfile.ZipFile(io.BytesIO(export(desk, paper, format="docx")[1])) as word:
        media = [Image.open(word.open(name)) for name in word.namelist() if "media/" in name]
        assert colours(*media) == {GREEN}
        assert b"tallest" not in word.read("word/document.xml")
    assert b"tallest" not in export(desk, paper, format="moodle_xml")[1]


def test_options_in_a_picture_keep_their_order_in_every_version(desk):
    paper = send(desk)
    choose(desk, *paper["question_ids"])
    for version in "AB":
        exported, file = export(desk, paper, format="moodle_xml", version=version)
        right = [
            part.split(b"</text>")[0].split(b"&lt;/p")[0][-1:] for part in file.split(b'fraction="100"')[1:]
        ]
        assert dict(zip(exported["order"], right, strict=True)) == {1: b"B", 2: b"D"}


def test_an_edit_or_an_undo_prints_text_again_but_leaves_the_printing(desk):
    paper = send(desk)
    first, second = paper["question_ids"]
    choose(desk, first, second)
    printed, file = export(desk, paper)
    choose(desk, second, picture=False)
    desk.call("update_question", items=[{"question_id": first, "stem": "Which is lowest?"}])
    assert strips(desk, first) == strips(desk, second) == []
    assert export(desk, paper)[1] == file
    desk.call("update_paper", paper_id=paper["paper_id"], refresh=True)
    anew, as_text = export(desk, paper)
    assert (anew["printing"] != printed["printing"], colours(*pages_of(as_text))) == (True, set())
    assert export(desk, paper, printing=printed["printing"])[1] == file


def test_the_picture_follows_a_cut_and_its_undoing(desk):
    run_on = line(60, "1. Why is ice cold? ", ("Because it is frozen", RED)) + line(76, "2. Why is fire hot?")
    paper = send(desk, pdf(run_on))
    first = paper["question_ids"][0]
    choose(desk, first)
    assert colours(*strips(desk, first)) == {RED}
    fix = {"line": 1, "cut_before": "Because", "cut_role": "analysis"}
    desk.call("resplit_paper", paper_id=paper["paper_id"], lines=[fix])
    assert strips(desk, first)
    assert colours(*strips(desk, first), place(desk, first)) == set()
    assert colours(place(desk, first, "solution")) == {RED}
    desk.call("resplit_paper", paper_id=paper["paper_id"], lines=[{"line": 3, "reset": True}])
    assert colours(*strips(desk, first)) == colours(place(desk, first)) == {RED}


def test_questions_on_one_line_and_a_separate_key_each_have_their_own_place(desk):
    sums = line(60, ("1. What is two and two?", GREEN), "    ", ("2. What is six and six?", BLUE))
    key = line(60, "Answers") + line(76, ("1. four, of course", RED)) + line(92, "2. twelve, of course")
    first, second = send(desk, pdf(sums), answer_file=desk.upload("答案.pdf", pdf(key)))["question_ids"]
    assert [colours(place(desk, each)) for each in (first, second)] == [{GREEN}, {BLUE}]
    assert [colours(place(desk, each, "solution")) for each in (first, second)] == [{RED}, set()]


def test_a_question_without_a_place_says_so(bench):
    (question, *_) = bench.send()["question_ids"]
    assert "originals" not in bench.call("get_question", ids=[question], originals=True)
    with pytest.raises(ToolFailed, match="no place in a PDF or scan"):
        choose(bench.desk, question)


def test_a_shared_question_shows_its_place_but_not_its_file_or_its_key(desk):
    owner, other = desk.user("李老师"), desk.user("王老师")
    file = owner.upload("卷.pdf", TREES)
    shared, private = owner.call("import_paper", file=file)["question_ids"]
    desk.call("update_question", items=[{"question_id": shared, "shared": True, "print_picture": True}])
    paths = [
        f"/questions/{key}/original/{part}" for key in (shared, private) for part in ("stem", "solution")
    ]
    paths.append(f"/files/{file.removeprefix('upload:')}")
    assert [other.http.get(path).status_code for path in paths] == [200, 404, 404, 404, 404]
    assert strips(other, shared)


def test_a_place_outlives_its_paper_and_goes_with_the_last_question(any_desk, make_desk, tmp_path):
    paper = send(any_desk)
    kept = paper["question_ids"][1]
    any_desk.call("rename_or_delete", id=paper["paper_id"], action="delete")
    any_desk.clock.advance(days=40)
    assert call(any_desk.context(), clean_up)["deleted papers"] == 1
    restored = make_desk()
    call(restored.context(), restore, file=call(any_desk.context(), back_up, file=tmp_path / "kept").file)
    assert colours(place(restored, kept)) == {BLUE, GREEN}
    any_desk.call("delete_questions", ids=paper["question_ids"])
    any_desk.clock.advance(days=40)
    assert call(any_desk.context(), clean_up)["files"] == 1


def test_a_teacher_chooses_the_picture_on_the_page_and_takes_that_back(desk):
    paper = send(desk)
    export(desk, paper)
    page = visit(desk, paper["view_url"])
    assert len(page.document.xpath("//*[@id='row1']//a[contains(@class, 'original')]/img")) == 2
    chosen = page.press("改印原卷图片")
    assert "按原卷图片打印" in chosen.text
    assert page.press("改印原卷图片").status == 409
    assert "按原卷图片打印" not in chosen.press("改印文字").text
