"""Scans and photos, read by the real OCR. The pages are small, since each takes seconds."""

import io
from dataclasses import replace

import pypdfium2
import pytest
from PIL import Image

from services.core.operation import call
from services.documents import formats
from services.documents.scans.doubts import may_hold_formula
from services.importing.converting import scanning
from services.importing.converting.albums import by_name
from services.importing.papers import import_paper
from services.printing import Printout, Text
from services.printing.press import render
from services.richtext import asset_ids
from storage.errors import AppError
from tests.support.desk import ToolFailed
from tests.support.forms import visit
from tests.support.pdf import SCAN, pdf, text
from tests.support.scans import pages_of, photographed, saved, worn

FIRST = [
    "1. 空气中能供给呼吸的气体是（　　）",
    "A. 氧气　　　B. 氮气　　　C. 水蒸气　　　D. 稀有气体",
    "2. 已知 $x^2=9$，那么这个数的值是（　　）",
    "A. $\\pm3$　　　B. $\\frac{1}{3}$　　　C. $\\sqrt{3}$　　　D. $81$",
]
SECOND = [
    "3. 植物进行光合作用的场所是______，产物是______。",
    "4. 根据下表，说明哪种金属更适合做导线。",
    "| 金属 | 导电性 | 价格 |\n|-|-|-|\n| 铜 | 很好 | 便宜 |\n| 银 | 最好 | 昂贵 |",
]
KEY = ["参考答案", "1.【答案】A", "2.【答案】A", "3.【答案】叶绿体，有机物和氧气"]


def sheet(lines):
    """The head of a printed page."""
    page = next(pages_of(render([Printout("", [Text("\n\n".join(lines))])], "pdf", {}).data, 170))
    return page.crop((60, 120, 1180, 560))


def as_pdf(*pages):
    return saved(pages[0], "PDF", save_all=True, append_images=pages[1:], resolution=170)


@pytest.fixture(scope="module")
def sheets():
    return [sheet(lines) for lines in (FIRST, SECOND, KEY)]


@pytest.fixture(scope="module")
def read_once():
    return {}


@pytest.fixture
def reads(scan, read_once, monkeypatch):
    """The pages that OCR was asked for. One that an earlier test has read is not read again."""
    asked, run = [], scanning.SCANNING.run

    def remembering(function, data, page, **limits):
        asked.append(page)
        if (data, page) not in read_once:
            read_once[data, page] = run(function, data, page, **limits)
        return read_once[data, page]

    monkeypatch.setattr(scanning.SCANNING, "run", remembering)
    return asked


@pytest.fixture(scope="module")
def scanned(sheets):
    return as_pdf(*(worn(page, at) for at, page in enumerate(sheets[:2])))


@pytest.fixture(scope="module")
def photos(sheets):
    """On a desk: one stored sideways with a camera's note, one upside down, one as an iPhone saves it."""
    from pillow_heif import register_heif_opener

    register_heif_opener()
    (note := Image.Exif())[0x0112] = 6
    return {
        "IMG_10.jpg": saved(photographed(sheets[0], 90), exif=note),
        "IMG_9.png": saved(photographed(sheets[1], 180), "PNG"),
        "答案.heic": saved(photographed(sheets[2], 270), "HEIF"),
    }


def read(desk, paper):
    return desk.call("get_question", ids=paper["question_ids"])["items"]


def assert_whole(questions):
    assert [len(question["options"]) for question in questions] == [4, 4, 0, 0]
    assert [option["text"] for option in questions[0]["options"]] == ["氧气", "氮气", "水蒸气", "稀有气体"]
    assert questions[2]["stem"].count("______") == 2
    assert "| 银 | 最好 | 昂贵 |" in questions[3]["stem"]


def test_a_scan_gives_its_questions_and_only_a_formula_is_unchecked(desk, reads, scanned):
    paper = desk.call("import_paper", file=desk.upload("扫描.pdf", scanned))
    assert_whole(questions := read(desk, paper))
    assert all(question["ocr"] for question in [*questions, *paper["questions"]])
    assert [question.get("unchecked") for question in questions] == [None, ["stem", "options"], None, None]
    assert [list(question.get("pictured", ())) for question in questions] == [[], ["stem"], [], []]
    assert [(w["position"], w["code"]) for w in paper["warnings"]] == [
        (None, "ocr_text"),
        (2, "ocr_unchecked"),
    ]
    for filters in ({"keyword": "这个数的值"}, {"missing": ["transcription"]}):
        assert [item["id"] for item in desk.call("search_questions", **filters)["items"]] == [
            questions[1]["id"]
        ]
    exported = desk.call("export_paper", paper_id=paper["paper_id"])
    printed = pypdfium2.PdfDocument(desk.http.get(exported["url"]).content)[0].get_textpage().get_text_range()
    assert ("供给呼吸" in printed, "这个数" in printed) == (True, False)
    (warning,) = (each for each in exported["warnings"] if each["code"] == "ocr_unchecked")
    assert warning["message"].endswith("1, 3, 4.")


def test_a_question_prints_as_its_picture_until_all_of_it_is_transcribed(desk, reads, scanned):
    file = desk.upload("扫描.pdf", scanned)
    paper = desk.call("import_paper", file=file)
    change = {"question_id": paper["question_ids"][1], "answer": "A"}
    (half,) = desk.call("update_question", items=[change | {"stem": "已知 $x^2=9$，则 $x$ 是"}])["results"]
    assert [warning["code"] for warning in half["warnings"]] == ["ocr_unchecked"]
    assert (read(desk, paper)[1]["unchecked"], list(read(desk, paper)[1]["pictured"])) == (
        ["options"],
        ["stem"],
    )
    assert "OCR" in desk.call("check_paper_keys", paper_id=paper["paper_id"])["undecided"][0]["reason"]
    with pytest.raises(ToolFailed, match="Transcribe it"):
        desk.call("make_variants", question_id=change["question_id"])

    desk.call("update_question", items=[change | {"print_picture": False}])
    assert "ocr_unchecked" in [
        w["code"] for w in desk.call("export_paper", paper_id=paper["paper_id"])["warnings"]
    ]
    desk.call(
        "update_question", items=[change | {"options": ["$\\pm3$", "$1$", "$2$", "$81$"], "checked": True}]
    )
    again = desk.call("import_paper", file=file)
    assert not {"ocr", "unchecked", "pictured"} & read(desk, again)[1].keys()
    assert [warning["code"] for warning in again["warnings"]] == ["ocr_text"]


def test_a_mend_moves_the_doubt_and_the_picture_with_the_lines(desk, reads, scanned):
    paper = desk.call("import_paper", file=desk.upload("扫描.pdf", scanned))
    start = paper["questions"][1]["line"]
    fix = {"line": start, "to_line": start + 1}
    joined = desk.call("resplit_paper", paper_id=paper["paper_id"], lines=[fix | {"role": "analysis"}])
    assert (read(desk, joined)[0]["unchecked"], list(read(desk, joined)[0]["pictured"])) == (
        ["analysis"],
    ) * 2
    back = desk.call("resplit_paper", paper_id=paper["paper_id"], lines=[fix | {"reset": True}])
    assert [list(question.get("pictured", ())) for question in read(desk, back)] == [[], ["stem"], [], []]


def test_progress_is_told_and_no_page_is_read_twice(any_desk, reads, scanned):
    file, told = any_desk.upload("扫描.pdf", scanned), []
    ctx = replace(any_desk.context(), reporter=lambda done, total, message: told.append((done, message)))
    with pytest.raises(AppError, match="1 of 2 scanned pages") as paused:
        call(replace(ctx, pause_at=0, reporter=None), import_paper, file=file)
    assert paused.value.retryable
    assert call(ctx, import_paper, file=file, dry_run=True).count == 4
    assert told == sorted(told)
    assert told[1][1] == "Reading scanned page 2 of 2"
    assert any_desk.call("import_paper", file=file)["created"] == 4
    assert reads == [1, 2]


def test_photos_in_any_order_and_any_way_up_make_one_paper_with_its_key(desk, reads, photos):
    first, second, key = (desk.upload(*photo) for photo in photos.items())
    assert desk.call("import_paper", file=second)["count"] == 2
    paper = desk.call("import_paper", file=second, more_files=[first, second], answer_file=key)
    assert_whole(questions := read(desk, paper))
    assert [question["answer"] for question in questions[:2]] == ["A", "A"]
    assert (
        "IMG_10.jpg, IMG_9.png"
        in next(w for w in paper["warnings"] if w["code"] == "pages_reordered")["message"]
    )
    assert desk.call("import_paper", file=first, more_files=[second])["paper_id"] == paper["paper_id"]
    assert len(reads) == 3


def test_dropped_photos_show_progress_then_a_preview_then_their_pictures(desk, reads, photos, monkeypatch):
    monkeypatch.setattr("routers.pages.paper_imports._PATIENCE", -1)
    page = visit(desk, "/papers").press("导入", files=[("file", photo) for photo in photos.items()])
    assert "已识别 1 页，共 3 页" in page.text
    preview = page.press("继续识别").press("继续识别")
    assert "IMG_9.png 等 2 张照片：4 道题" in preview.text
    assert "答案取自 答案.heic" in preview.text
    page = preview.press("确认导入")
    assert (page.text.count("自动识别，未校对"), page.text.count("自动识别的文字"), len(reads)) == (1, 3, 3)
    for address in page.document.xpath("//a[contains(@class, 'original')]/img/@src"):
        assert Image.open(io.BytesIO(desk.http.get(address).content)).width > 50
    assert page.press("文字已校对").text.count("自动识别的文字") == 2


def test_the_command_takes_a_folder_of_photos(desk, scan, photos, tmp_path):
    for name in list(photos)[:2]:
        (tmp_path / name).write_bytes(photos[name])
    assert "4 questions" in desk.cli("import", "paper", str(tmp_path)).stderr


def test_the_scanned_pages_of_a_mixed_pdf_are_read_in_their_place(desk, reads, sheets, monkeypatch):
    mixed = pypdfium2.PdfDocument(
        pdf(text(40, 60, "1. Why is ice cold?") + text(40, 80, "2. Why is fire hot?"))
    )
    mixed.import_pages(pypdfium2.PdfDocument(as_pdf(sheets[1])))
    mixed.save(file := io.BytesIO())
    mixed = desk.upload("混合.pdf", file.getvalue())
    with monkeypatch.context() as without_the_extra:
        without_the_extra.setattr(scanning, "can_scan", lambda: False)
        first = desk.call(
            "import_paper", file=mixed, answer_file=desk.upload("答案.txt", b"1. Answer: It is")
        )
    assert "scanned_pages" in [warning["code"] for warning in first["warnings"]]
    desk.call("update_question", items=[{"question_id": first["question_ids"][1], "stem": "Why is it hot?"}])
    paper = desk.call("import_paper", file=mixed)
    assert (paper["paper_id"], paper["question_ids"][:2]) == (first["paper_id"], first["question_ids"])
    assert [(q["stem"], q["answer"]) for q in read(desk, paper)[:2]] == [
        ("Why is ice cold?", "It is"),
        ("Why is it hot?", ""),
    ]
    assert "scanned_pages" not in [warning["code"] for warning in paper["warnings"]]
    assert ([question.get("ocr", False) for question in paper["questions"]], reads) == (
        [False, False, True, True],
        [2],
    )


def test_a_question_that_runs_from_text_into_a_scanned_page_prints_as_one_picture(desk, reads, tmp_path):
    mixed = pypdfium2.PdfDocument(pdf(text(40, 60, "1. Why is ice cold?") + text(40, 80, "2. What is x?")))
    mixed.import_pages(pypdfium2.PdfDocument(as_pdf(sheet(FIRST[3:]))))
    mixed.save(path := tmp_path / "混合.pdf")
    paper = call(replace(desk.context(), local=True), import_paper, file=str(path))  # so not yet stored
    _, question = desk.call("get_question", ids=paper.question_ids)["items"]
    assert asset_ids(question["pictured"]["stem"])


def test_the_sample_scan_keeps_its_figures_with_their_questions(desk, reads, shared):
    sample = pypdfium2.PdfDocument(shared / "papers" / "chem_2023_fujian_grade9_image_only.pdf")
    (start := pypdfium2.PdfDocument.new()).import_pages(sample, [0, 1])
    start.save(file := io.BytesIO())
    questions = read(desk, desk.call("import_paper", file=desk.upload("化学.pdf", file.getvalue())))
    assert [len(question["options"]) for question in questions] == [4] * 10
    assert [len(asset_ids(question["stem"])) for question in questions] == [0] * 7 + [1] * 3
    assert [len(asset_ids(option["text"])) for option in questions[4]["options"]] == [1] * 4
    assert "options" in questions[3]["unchecked"]  # Mg⁺², which OCR reads as Mg+²


def test_bad_photos_are_refused_with_their_cause(desk, reads, photos):
    photo, blank = photos["IMG_10.jpg"], saved(Image.new("RGB", (300, 200), "white"))
    for data, cause in ((photo[: len(photo) // 2], "damaged"), (blank, "no text")):
        with pytest.raises(ToolFailed, match=f"坏.jpg.*{cause}"):
            desk.call("import_paper", file=desk.upload("坏.jpg", data))
    with pytest.raises(ToolFailed, match="not a picture"):
        desk.call(
            "import_paper", file=desk.upload("好.jpg", photo), more_files=[desk.upload("a.txt", b"1. a?")]
        )


@pytest.mark.parametrize(("data", "code"), [(pdf(SCAN), "NEED_INPUT"), (b"\xff\xd8\xff", "INVALID_INPUT")])
def test_without_the_extra_the_refusal_says_what_to_install(data, code, monkeypatch):
    monkeypatch.setattr(formats, "can_scan", lambda: False)
    with pytest.raises(AppError, match=r"pip install.*\[scan\]") as refusal:
        formats.read_document("卷", data)
    assert (refusal.value.code, "ingest_items" in refusal.value.message) == (code, True)


@pytest.mark.parametrize(
    "text",
    [
        "镁离子Mg+²",
        "O5P2",
        "t2时",
        "3",
        "-3",
        "约为102",
        "点A在圆上",
        "1/2",
        "∠1的度数",
        "x",
        "If x2 is 4, find it",
    ],
)
def test_what_may_be_a_formula_is_doubted(text):
    assert may_hold_formula(text)


@pytest.mark.parametrize(
    "text",
    [
        "(1)如图1，2023年有3种______。",
        "B、氧气能供给呼吸，故选：B。",
        "I don't think it's 5 o'clock yet.",
        "①②④",
    ],
)
def test_prose_is_not_doubted(text):
    assert not may_hold_formula(text)


def test_photos_are_ordered_by_the_numbers_in_their_names():
    assert sorted(["IMG_10", "img_9", "IMG_9 (2)"], key=by_name) == ["img_9", "IMG_9 (2)", "IMG_10"]
