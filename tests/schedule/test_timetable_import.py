from datetime import datetime

import pytest

from services.schedule.sheet.reading import read_timetable
from tests.schedule.office import new_class, new_student, sessions, xlsx
from tests.schedule.test_rosters import FORMATS
from tests.support.desk import ToolFailed

# Eight weeks from a Monday.
TERM = {"start": "2026-03-02", "end": "2026-04-26"}


def read(rows, edit=None):
    data = xlsx(rows, edit) if edit else "\n".join(",".join(f'"{c}"' for c in row) for row in rows).encode()
    return read_timetable("课表.csv", data)


def times(reading):
    return [(day, f"{s.span.start:%H:%M}-{s.span.end:%H:%M}") for s in reading.slots for day in s.weekdays]


def weeks(slot):
    return sorted(week for week in slot.weeks.numbers if week <= 8)


def faults(reading):
    return [fault.place.cell for fault in reading.faults]


def load(desk, text, **more):
    return desk.call("import_timetable", file=desk.upload("课表.csv", text.encode()), **TERM | more)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("8:30～10:00", "08:30-10:00"),
        ("０８：３０—１０：００", "08:30-10:00"),
        ("8.30-10.00", "08:30-10:00"),
        ("08:30:00 - 10:00:00", "08:30-10:00"),
        ("下午2:00-3:30", "14:00-15:30"),
        ("下午2点到3点半", "14:00-15:30"),
        ("2:00-3:30pm", "14:00-15:30"),
        ("2:00-3:30", "14:00-15:30"),
        ("11:00-1:00 PM", "11:00-13:00"),
        ("上午11:30-1:00", "11:30-13:00"),
        ("中午12:30-1:30", "12:30-13:30"),
        ("晚7:00-8:30", "19:00-20:30"),
        ("晚上7-9点", "19:00-21:00"),
        ("06:30-07:30", "06:30-07:30"),
        ("第1-2节 8:00-9:40", "08:00-09:40"),
    ],
)
def test_times_are_read_as_people_type_them(typed, meant):
    assert times(read([["班级", "星期", "时间"], ["A班", "周六", typed]])) == [(6, meant)]


@pytest.mark.parametrize(
    "typed", ["10:00-9:00", "8:30", "第1-2节", "3-4", "25:00-26:00", "9:00-10:00 隔周", "9:00-10:00 16周", ""]
)
def test_a_time_that_is_not_clear_is_reported_by_its_cell(typed):
    reading = read([["课表"], ["班级", "星期", "时间"], ["A班", "周六", typed]])
    assert (reading.slots, faults(reading)) == ([], ["C3"])


@pytest.mark.parametrize(
    ("typed", "days"),
    [
        ("星期天", [7]),
        ("每周二、四", [2, 4]),
        ("周一三五", [1, 3, 5]),
        ("周一至周三", [1, 2, 3]),
        ("周六/周日", [6, 7]),
        ("Tue, Thursday", [2, 4]),
        ("六", [6]),
        ("1,3", [1, 3]),
    ],
)
def test_weekdays_are_read_as_people_type_them(typed, days):
    assert [day for day, _ in times(read([["班级", "星期", "时间"], ["A班", typed, "9:00-10:00"]]))] == days


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("3-17周", [3, 4, 5, 6, 7, 8]),
        ("1-16周(单)", [1, 3, 5, 7]),
        ("2-6周（双周）", [2, 4, 6]),
        ("1-5(单)周", [1, 3, 5]),
        ("单周", [1, 3, 5, 7]),
        ("双周", [2, 4, 6, 8]),
        ("第1,2,5-6周", [1, 2, 5, 6]),
        ("1-4周(单),6-8周", [1, 3, 6, 7, 8]),
        ("第2周至第4周", [2, 3, 4]),
        ("1-2周 7-8周", [1, 2, 7, 8]),
        ("第5周", [5]),
        ("每周", [1, 2, 3, 4, 5, 6, 7, 8]),
    ],
)
def test_weeks_mean_the_same_in_a_column_a_time_and_a_grid(typed, meant):
    layouts = [
        [["班级", "时间", "周次"], ["A班", "周六 9:00-10:00", typed]],
        [["班级", "时间"], ["A班", f"周六 9:00-10:00 {typed}"]],
        [["", "周五", "周六"], ["9:00-10:00", "", f"A班\n{typed}\n305"]],
    ]
    assert [[weeks(slot) for slot in read(rows).slots] for rows in layouts] == [[meant]] * 3


def test_one_cell_may_hold_several_meetings():
    reading = read([["班级", "上课时间"], ["A班", "单周周二、周四 18:00-19:30，双周周六上午9:00-10:30"]])
    assert times(reading) == [(2, "18:00-19:30"), (4, "18:00-19:30"), (6, "09:00-10:30")]
    assert [weeks(slot) for slot in reading.slots] == [[1, 3, 5, 7], [2, 4, 6, 8]]


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_same_timetable(form):
    rows = [
        ["春季课表"],
        [],
        ["教室", "开始时间", "结束时间", "星期", "班级"],
        ["305", "14:00", "15:30", "六", "A班"],
    ]
    reading = read_timetable("课表", FORMATS[form](rows))
    assert (times(reading), reading.slots[0].who.room) == ([(6, "14:00-15:30")], "305")


@pytest.mark.parametrize(
    ("cell", "lessons"),
    [
        ("初二(3)班\n李老师\n305", [("初二(3)班", "", "李老师", "305")]),
        ("数学（李老师） A101", [("数学", "数学", "李老师", "A101")]),
        ("高等数学/张三/教3-201/1-16周", [("高等数学", "高等数学", "张三", "教3-201")]),
        ("Python 入门班 教师：欧阳明 地点：东区", [("Python 入门班", "", "欧阳明", "东区")]),
        ("A班 英语 线上", [("A班", "英语", "", "线上")]),
        ("A班 李老师\nB班 王老师", [("A班", "", "李老师", ""), ("B班", "", "王老师", "")]),
        ("B班 周老师 306 单周", [("B班", "", "周老师", "306")]),
        ("B班 12 双周", [("B班", "", "", "12")]),
        ("B班 1-101 单周", [("B班", "", "", "1-101")]),
        ("B班,305,1-16周", [("B班", "", "", "305")]),
        ("单周 数学/双周 英语", [("数学", "数学", "", ""), ("英语", "英语", "", "")]),
        ("数学(单)\n英语(双)", [("数学", "数学", "", ""), ("英语", "英语", "", "")]),
        ("数学\n英语", None),
        ("A班\n李老师\n王老师", None),
        ("A班\n数学\n待定", None),
        ("初二 1 班 李老师", [("初二1班", "", "李老师", "")]),
        ("A班(停课)", None),
        ("李老师", None),
    ],
)
def test_a_grid_cell_is_read_whole_or_reported(cell, lessons):
    reading = read([["时间", "周一", "周二"], ["9:00-10:00", "—", cell]])
    assert [(s.who.name, s.who.course, s.who.teacher, s.who.room) for s in reading.slots] == (lessons or [])
    assert faults(reading) == ([] if lessons else ["C2"])


def test_merged_cells_of_a_grid_span_periods_and_days():
    rows = [
        ["李老师课表"],
        ["", "节次", "星期一", "星期二", "星期三"],
        ["上午", "1\n8:00-8:45", "A班", "B班"],
        ["", "2\n8:55-9:40", "", "", ""],
        ["午休"],
        ["下午", "2:00-3:30", "", "C班"],
        ["", "第6节", "D班"],
    ]

    def merge(sheet):
        for cells in ("A1:E1", "A3:A4", "C3:C4", "A5:E5", "A6:A7", "D6:E6"):
            sheet.merge_cells(cells)

    reading = read(rows, merge)
    assert times(reading) == [(1, "08:00-09:40"), (2, "08:00-08:45"), (2, "14:00-15:30"), (3, "14:00-15:30")]
    assert {slot.who.teacher for slot in reading.slots} == {"李老师"}
    assert faults(reading) == ["C7"]


def test_a_grid_may_be_turned_or_stand_under_another():
    turned = read([["", "9:00-10:00", "晚上7:00-8:00"], ["周六", "A班"], ["周日", "", "B班"]])
    assert times(turned) == [(6, "09:00-10:00"), (7, "19:00-20:00")]
    grid = [["", "周一", "周二"], ["9:00-10:00", "数学"]]
    two = read([["一班课表（单周）"], *grid, ["二班课程表"], *grid])
    assert [(slot.who.name, len(weeks(slot))) for slot in two.slots] == [("一班数学", 4), ("二班数学", 8)]
    assert two.faults == []


def test_an_import_creates_classes_books_members_and_adds_nothing_the_second_time(any_desk):
    desk = any_desk
    desk.clock.set(datetime.fromisoformat("2026-03-01T09:00+08:00"))
    new_student(desk, "张三", new_class(desk, "A班"))
    file = "班级,课程,老师,教室,时间,人数上限\nA班,,,,周一 9:00-10:00,\n"
    file += "B班,英语,王老师,305,周六 下午2:00-3:30 双周,8"
    rehearsal = load(desk, file, dry_run=True)
    assert (rehearsal["created"], rehearsal["classes_created"], sessions(desk)) == (11, ["B班"], [])
    first, again = load(desk, file), load(desk, file)
    assert (first["created"], first["holidays"]) == (11, ["2026-04-06"])
    assert (again["created"], again["classes_created"], again["conflicts"]) == (0, [], [])
    english = sessions(desk, target_id=first["entries"][1]["target_id"])
    assert [s["date"][5:] for s in english] == ["03-14", "03-28", "04-11", "04-25"]
    assert {(s["start"], s["teacher"], s["location"], s["course_name"], s["capacity"]) for s in english} == {
        ("14:00", "王老师", "305", "英语", 8)
    }
    assert sessions(desk)[0]["students"][0]["name"] == "张三"
    assert "7 other sessions" in load(desk, "班级,时间\nA班,周二 9:00-10:00")["warnings"][0]


def test_a_clash_or_a_bad_cell_leaves_out_its_entry_and_its_class(any_desk):
    desk = any_desk
    file = "班级,教室,星期,时间\nA班,305,二,9:00-10:00\nB班,305,二,9:30-11:00\nC班,306,周八,9:00-10:00"
    result = load(desk, file)
    [clash], [skipped] = result["conflicts"], result["skipped"]
    assert (clash["cell"], clash["kind"], clash["count"] >= 8) == ("A3", "teacher", True)
    assert (skipped["cell"], skipped["text"]) == ("C4", "周八")
    assert [target["name"] for target in desk.call("list_teach_targets")["items"]] == ["A班"]
    assert load(desk, file, force=True)["classes_created"] == ["B班"]


def test_a_teacher_cannot_create_a_colleagues_class(desk):
    file = "班级,老师,时间\nA班,李老师,周二 9:00-10:00\nB班,王老师,周三 9:00-10:00"
    result = load(desk.user("李老师", "teacher"), file)
    assert (result["classes_created"], [cell["row"] for cell in result["skipped"]]) == (["A班"], [3])


def test_a_name_with_two_courses_is_two_classes_and_a_students_name_is_one_to_one(desk):
    new_student(desk, "张三")
    file = "班级,课程,时间\n一班,数学,周二 9:00-10:00\n一班,英语,周三 9:00-10:00\n张三,物理,周四 9:00-10:00"
    assert [load(desk, file)["classes_created"] for _ in range(2)] == [["一班", "一班英语"], []]
    assert [(s["target_kind"], s["course_name"]) for s in sessions(desk)[:3]] == [
        ("class", "数学"),
        ("class", "英语"),
        ("student", "物理"),
    ]


def test_another_kind_of_file_or_a_backward_term_is_refused(desk):
    with pytest.raises(ToolFailed, match="no timetable"):
        load(desk, "姓名,电话\n张三,1111")
    with pytest.raises(ToolFailed, match="on or after"):
        load(desk, "班级,时间\nA班,周二 9:00-10:00", end="2026-01-01")


def test_the_evening_goes_on_within_a_cell():
    reading = read([["班级", "时间"], ["A班", "周六晚上7:00-8:00、8:10-9:10"]])
    assert times(reading) == [(6, "19:00-20:00"), (6, "20:10-21:10")]


def test_a_note_limits_the_weeks_only_if_it_says_nothing_else():
    reading = read(
        [["班级", "时间", "备注"], *(["A班", "周六 9:00-10:00", n] for n in ("单周", "第5周停课"))]
    )
    assert [len(weeks(slot)) for slot in reading.slots] == [4, 8]
    assert "第5周停课" in reading.warnings[0].message


@pytest.mark.parametrize("heading", ["周一(单)", "周—"])
def test_a_grid_loses_nothing_that_stands_in_its_margin(heading):
    reading = read([["时间", heading, "周二", "周三"], ["9:00-10:00(双周)", "A班", "B班"]])
    assert ([weeks(slot) for slot in reading.slots], faults(reading)) == ([[2, 4, 6, 8]], ["B2"])
