import gzip
import importlib
import re

from lxml import html

from routers.desk import RUNNERS
from services.admin.backup import restore
from services.admin.trail import list_audit_entries
from services.admin.trail_wording import ACTS
from services.core.operation import OPERATIONS, call
from tests.releases.keep import FOLDER
from tests.schedule.office import new_class, new_student, schedule, update
from tests.support.desk import ROOT


def said(desk, keyword=""):
    page = html.fromstring(desk.http.get("/audit", params={"keyword": keyword}).raise_for_status().text)
    return [cell.text_content() for cell in page.xpath("//tbody/tr/td[3]")][::-1]


def a_week_of_school(desk):
    group = new_class(desk, "初二A班")
    zhang, li = new_student(desk, "张三", group), new_student(desk, "李四", group)
    first, second = schedule(desk, group, "2027-01-05", "2027-01-12")
    desk.call("add_hours", student_id=zhang, course_name="数学", hours=10)
    update(desk, second, "leave", student_id=li)
    desk.clock.advance(days=2)
    desk.call("take_attendance", session_id=first, absent=[zhang])


def test_a_students_name_finds_what_was_done_to_them_in_sentences(any_desk):
    a_week_of_school(any_desk)
    assert said(any_desk, "张三") == [
        "新建学员或班级：张三",
        "调整班级名单：张三 加入 初二A班",
        "登记课时：张三，10 课时",
        "点名：初二A班 1月5日 09:00 的课，张三缺勤",
    ]
    assert said(any_desk, "李四")[2:] == [
        "调整课次：李四 请假，初二A班 1月12日 09:00 的课",
        "点名：初二A班 1月5日 09:00 的课，张三缺勤",
    ]


def test_an_undo_says_what_it_undid_and_a_preview_that_it_was_one(desk):
    pupil = new_student(desk, "张三", group := new_class(desk))
    [session_id] = schedule(desk, group, "2027-01-05")
    for action in ("leave", "withdraw_leave"):
        update(desk, session_id, action, student_id=pupil)
    desk.call("change_day", date="2027-01-05", action="cancel", dry_run=True)
    assert said(desk)[-2:] == ["调整课次：张三 销假，A班 1月5日 09:00 的课", "调整全天课程：仅预览，没有保存"]
    update(desk, session_id, "delete")
    assert said(desk)[-1] == "调整课次：删除 A班 的 1 节课，自 2027-01-05 起"


def test_an_act_or_a_class_is_found_and_wildcards_are_text(desk):
    a_week_of_school(desk)
    assert said(desk, "排课") == ["排课：初二A班，2 次"]
    assert len(said(desk, "初二a班")) == 6
    assert said(desk, "%") == said(desk, "王五") == []


def test_no_row_that_the_first_release_wrote_reads_as_ids_or_english(desk, tmp_path):
    (tmp_path / "old").write_bytes(gzip.decompress((FOLDER / "schema-variants.backup.gz").read_bytes()))
    call(desk.context(), restore, file=tmp_path / "old")
    sentences = [act.sentence for act in call(desk.context(), list_audit_entries, page_size=200).items]
    assert len(sentences) > 20
    assert [text for text in sentences if re.search(r"[a-z]{6}|\w_\w|其他操作", text)] == []


def test_every_write_has_its_words():
    for path in (ROOT / "services").rglob("*.py"):
        if "@operation" in path.read_text("utf-8"):
            importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    # A runner leaves the row of the tool that it runs.
    assert {op.name for op in OPERATIONS.values() if op.write} - set(RUNNERS) - set(ACTS) == set()
