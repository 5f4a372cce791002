import io
import zipfile

import pypdfium2
import pytest

from services.prep.charts import draw_mastery
from services.prep.profiles import Mastery
from storage.bank import Question
from tests.schedule.office import account, new_class, new_student, schedule, update
from tests.support.desk import ToolFailed
from tests.support.docx import docx, paragraph

ABSOLUTE = "jm-1-1-4"
PAPER = """绝对值小测
1．下列各数中，绝对值最大的是（  ）
A．2  B．1  C．0  D．-5
【答案】D
【解析】离原点最远。
2．到原点距离为三的点表示的数是______。
【答案】正负三
3．绝对值最小的有理数是______。
【答案】零"""


def pages(desk, url):
    document = pypdfium2.PdfDocument(desk.http.get(url).content)
    return ["".join(page.get_textpage().get_text_range().split()) for page in document]


def add_questions(desk, *stems):
    items = [{"stem": stem, "answer": "略"} for stem in stems]
    return [
        r["question_id"] for r in desk.call("ingest_items", items=items, knowledge_id=ABSOLUTE)["results"]
    ]


def review(desk, student_id, wrong=(), **occasion):
    return desk.call("submit_review", students=[{"student_id": student_id, "wrong": list(wrong)}], **occasion)


def mistakes(desk, target_id):
    return [
        found["question_id"]
        for found in desk.call("get_student_profile", target_id=target_id)["open_mistakes"]
    ]


def plan_course(desk, class_id):
    lessons = [{"seq": 1, "title": "绝对值", "parent_note": "今天学了绝对值。"}, {"seq": 2, "title": "复习"}]
    plan = desk.call("upsert_course_plan", plan={"name": "秋季", "target_id": class_id}, lessons=lessons)
    return plan, schedule(desk, class_id, "2027-03-06", "2027-03-13", plan_id=plan["plan_id"])


@pytest.mark.over_mcp
def test_from_an_imported_paper_to_an_empty_mistake_book(any_desk):
    desk = any_desk
    file = desk.upload("小测.docx", docx(*map(paragraph, PAPER.splitlines())))
    ids = desk.call("import_paper", file=file)["question_ids"]
    desk.call(
        "label_question",
        items=[{"question_id": key, "knowledge_ids": [ABSOLUTE], "difficulty": 4} for key in ids],
    )
    [unseen] = add_questions(desk, "比较两个负数的大小，说明理由。")
    desk.call("save_lecture_frag", fragments=[{"knowledge_id": ABSOLUTE, "content": "绝对值是一段距离。"}])
    class_id = new_class(desk)
    zhang, li, wang = (new_student(desk, name, class_id) for name in ("张三", "李四", "王五"))
    plan, (session_id, _) = plan_course(desk, class_id)

    segments = [
        {"name": "新知", "lecture_knowledge_id": ABSOLUTE, "note": "多提问后排"},
        {"name": "练习", "question_ids": ids},
    ]
    pack = desk.call("build_prep_pack", lesson_id=plan["lesson_ids"][0], segments=segments)
    printed = desk.call("render_prep_pack", pack_id=pack["pack_id"])
    handout, copy = ("".join(pages(desk, printed[edition]["url"])) for edition in ("student", "teacher"))
    assert "绝对值是一段距离" in handout
    for private in ("多提问后排", "正负三", "离原点最远"):
        assert (private in handout, private in copy) == (False, True)
    assert desk.call("get_plan_detail", plan_id=plan["plan_id"])["lessons"][0]["prep_state"] == "ready"

    results = [
        {"student_id": zhang, "wrong": [2], "causes": ["分类不全"]},
        {"student_id": li, "stuck": "1、3", "parent_message": "比张三差一些"},
        {"student_id": wang},
    ]
    desk.clock.advance(days=61)
    reviewed = desk.call("submit_review", session_id=session_id, students=results, teacher_note="纪律差")
    for sent in reviewed["parent_messages"]:
        assert [name for name in ("张三", "李四", "王五") if name in sent["message"]] == [
            sent["student_name"]
        ]
        assert "今天学了绝对值" in sent["message"]
        assert not any(word in sent["message"] for word in ("纪律差", "压轴"))
    assert "第 2 题做错了" in reviewed["parent_messages"][0]["message"]
    assert len(reviewed["warnings"]) == 1
    profile = desk.call("get_student_profile", target_id=class_id)
    assert [(m["right"], m["wrong"], m["stuck"]) for m in profile["mastery"]] == [(6, 1, 2)]
    assert profile["attendance"]["present"] == 3
    for link in (pack["view_url"], reviewed["view_url"], profile["view_url"], f"/sessions/{session_id}"):
        assert "绝对值" in desk.http.get(link).text

    book = desk.call("build_mistake_paper", target_id=class_id)
    assert book["without_mistakes"] == [wang]
    for paper, page in zip(book["papers"], pages(desk, book["url"])[::2], strict=True):
        assert paper["student_name"] in page
        assert "正负三" not in page
    [own] = [paper for paper in book["papers"] if paper["student_id"] == zhang]
    assert own["question_ids"] == [ids[1], unseen]
    assert desk.call("build_mistake_paper", target_id=zhang)["papers"] == [own]

    for _ in ("submitted", "and corrected"):
        review(desk, zhang, paper_id=own["paper_id"])
    assert mistakes(desk, zhang) == [ids[1]]
    [again] = desk.call("build_mistake_paper", target_id=zhang)["papers"]
    assert (again["question_ids"], again["similar_missing"]) == ([ids[1]], 1)
    assert review(desk, zhang, paper_id=again["paper_id"])["profile_changes"][0]["mistakes_cleared"] == [
        ids[1]
    ]
    assert desk.call("build_mistake_paper", target_id=zhang)["papers"] == []


def test_a_pack_follows_its_lesson_and_a_refused_review_changes_nothing(desk):
    ids, class_id = add_questions(desk, "甲", "乙"), new_class(desk)
    zhang, li = new_student(desk, "张三", class_id), new_student(desk, "李四", class_id)
    plan, (first, second) = plan_course(desk, class_id)
    pack_id = desk.call("build_prep_pack", session_id=first, segments=[{"name": "空"}])["pack_id"]
    with pytest.raises(ToolFailed, match="empty"):
        desk.call("render_prep_pack", pack_id=pack_id)
    segments = [{"name": "练习", "question_ids": ids, "note": "只给老师"}]
    assert desk.call("build_prep_pack", session_id=first, segments=segments)["pack_id"] == pack_id
    word = desk.http.get(desk.call("render_prep_pack", pack_id=pack_id, format="docx")["student"]["url"])
    assert "只给老师" not in zipfile.ZipFile(io.BytesIO(word.content)).read("word/document.xml").decode()
    desk.call("build_prep_pack", session_id=first, segments=segments)

    update(desk, first, "cancel")
    with pytest.raises(ToolFailed, match="cancelled"):
        review(desk, zhang, session_id=first)
    with pytest.raises(ToolFailed, match="no question 3"):
        review(desk, zhang, [3], session_id=second)
    lesson = desk.call("get_plan_detail", plan_id=plan["plan_id"])["lessons"][0]
    assert (lesson["prep_state"], lesson["session"]["status"]) == ("preparing", "scheduled")

    assert review(desk, zhang, [1], session_id=second)["not_reviewed"] == [li]
    review(desk, li, [1], session_id=second)
    reviewed = review(desk, zhang, [2], session_id=second)
    assert (mistakes(desk, zhang), mistakes(desk, li)) == ([ids[1]], [ids[0]])
    stranger = desk.user("赵老师", "teacher")
    for link in (
        f"/packs/{pack_id}",
        reviewed["view_url"],
        f"/profiles/{zhang}",
        f"/profiles/{zhang}/trend.png",
    ):
        assert stranger.http.get(link).status_code == 404


def test_the_numbers_of_a_version_are_mapped_back_and_variants_come_first(desk):
    *ids, other, variant = add_questions(desk, *"甲乙丙丁戊己庚辛")
    student_id = new_student(desk)
    paper_id = desk.call("create_paper", name="小测", question_ids=ids)["paper_id"]
    order = desk.call("export_paper", paper_id=paper_id, version="B", format="moodle_xml")["order"]
    number = next((at for at, position in enumerate(order, 1) if at != position), 1)
    missed = ids[order[number - 1] - 1]
    review(desk, student_id, [number], paper_id=paper_id, version="b")
    with desk.context().transaction(write=True) as tx:
        stored = tx.db.get(Question, variant)
        stored.mother_id, stored.verification = missed, "proved"
    [paper] = desk.call("build_mistake_paper", target_id=student_id, similar=2)["papers"]
    assert paper["question_ids"] == [missed, variant, other]
    assert desk.call("build_mistake_paper", target_id=student_id, since="2099/1/1")["url"] is None
    for attempt in (2, 3):
        assert mistakes(desk, student_id) == [missed]
        review(desk, student_id, paper_id=paper_id, attempt=attempt)
    assert mistakes(desk, student_id) == []


@pytest.mark.filterwarnings("error:Glyph")
def test_a_topic_name_is_drawn_as_text():
    topic = Mastery(
        knowledge_id="k", name=r"绝对$\frac$", right=1, wrong=1, stuck=0, rate=0.5, last_seen="2027-03-06"
    )
    assert draw_mastery([topic]).startswith(b"\x89PNG")


def test_a_teachers_results_are_not_lost_in_an_admins_review_of_the_same_paper(desk):
    teacher = desk.user("赵老师", "teacher")
    ids = [teacher.call("ingest_question", stem=stem)["question_id"] for stem in "甲乙"]
    paper_id = teacher.call("create_paper", name="小测", question_ids=ids)["paper_id"]
    zhang, li = new_student(teacher, "张三"), new_student(teacher, "李四")
    review(desk, li, [2], paper_id=paper_id)
    reviewed = review(teacher, zhang, [1], paper_id=paper_id)
    assert mistakes(teacher, zhang) == [ids[0]]
    assert teacher.http.get(reviewed["view_url"]).status_code == 200
    review(desk, li, paper_id=paper_id)
    assert mistakes(desk, li) == []


def test_a_later_correction_keeps_its_day_and_warns_when_the_numbers_have_shifted(desk):
    ids, student_id = add_questions(desk, *"甲乙丙丁戊己"), new_student(desk)
    paper_id = desk.call("create_paper", name="小测", question_ids=ids)["paper_id"]
    first = review(desk, student_id, [1], paper_id=paper_id, version="B")
    desk.clock.advance(days=3)
    again = review(desk, student_id, [1], paper_id=paper_id, version="B")
    assert (again["parent_messages"], again["warnings"]) == (first["parent_messages"], [])
    [warning] = review(desk, student_id, [1], paper_id=paper_id)["warnings"]
    assert "now mean other questions" in warning


def test_a_parent_note_that_is_left_out_is_reported(desk):
    class_id = new_class(desk)
    student_id = new_student(desk, "张三", class_id)
    plan, (session_id, _) = plan_course(desk, class_id)
    lessons = [{"seq": 1, "parent_note": "今天讲了压轴题。"}]
    desk.call("upsert_course_plan", plan={"id": plan["plan_id"]}, lessons=lessons)
    desk.clock.advance(days=61)
    reviewed = review(desk, student_id, session_id=session_id)
    assert "压轴" not in reviewed["parent_messages"][0]["message"]
    assert "parent_note holds the difficulty label 压轴" in reviewed["warnings"][0]


def test_a_review_takes_the_roll_call_only_once_the_session_has_begun(desk):
    class_id = new_class(desk)
    student_id = new_student(desk, "张三", class_id)
    [session_id] = schedule(desk, class_id, "2027-01-05")
    [warning] = review(desk, student_id, session_id=session_id)["warnings"]
    assert ("no roll call" in warning, account(desk, student_id)) == (True, (0, 0))
    desk.clock.advance(days=1)
    review(desk, student_id, session_id=session_id)
    assert account(desk, student_id) == (-1, 0)


def test_a_rebuilt_pack_leaves_its_handout_and_the_review_of_it_as_they_were(desk):
    *ids, first, second = add_questions(desk, *"甲乙丙丁")
    class_id = new_class(desk)
    zhang, li = new_student(desk, "张三", class_id), new_student(desk, "李四", class_id)
    [session_id] = schedule(desk, class_id, "2027-01-05")

    def build(*question_ids):
        segments = [{"name": "练习", "question_ids": question_ids}]
        return desk.call("build_prep_pack", session_id=session_id, segments=segments)

    pack_id = build(*ids)["pack_id"]
    printed = desk.call("render_prep_pack", pack_id=pack_id)
    review(desk, zhang, [1], session_id=session_id)
    assert printed["printing"] in build(first, second, *ids)["warnings"][0]
    [warning] = desk.call("render_prep_pack", pack_id=pack_id)["warnings"]
    assert warning["code"] == "new_printing"
    for student_id in (zhang, li):
        assert printed["printing"] in review(desk, student_id, [1], session_id=session_id)["warnings"][-1]
        assert mistakes(desk, student_id) == [ids[0]]
    again = desk.call("render_prep_pack", pack_id=pack_id, printing=printed["printing"])
    assert (again["student"], again["teacher"]) == (printed["student"], printed["teacher"])
    assert f"印次{printed['printing']}" in pages(desk, again["student"]["url"])[0]


def test_a_mistake_sheets_teacher_edition_matches_the_sheet_whatever_the_bank_gains(desk):
    missed, other = add_questions(desk, *"甲乙")
    student_id = new_student(desk)
    review(
        desk, student_id, [1], paper_id=desk.call("create_paper", name="测", question_ids=missed)["paper_id"]
    )
    sheet = desk.call("build_mistake_paper", target_id=student_id)
    [variant] = add_questions(desk, "丙")
    with desk.context().transaction(write=True) as tx:
        stored = tx.db.get(Question, variant)
        stored.mother_id, stored.verification = missed, "proved"
    desk.call("update_question", items=[{"question_id": other, "answer": "改正的答案"}])
    copy = desk.call("build_mistake_paper", target_id=student_id, edition="teacher")
    assert (copy["papers"], copy["warnings"][0]["code"]) == (sheet["papers"], "earlier_printing")
    assert "改正的答案" in pages(desk, copy["url"])[0]
    renewed = desk.call("build_mistake_paper", target_id=student_id)
    assert renewed["papers"][0]["question_ids"] == [missed, variant]
    assert renewed["warnings"][0]["code"] == "new_printing"
