import io
import json

import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from services.schedule.people.roster_file import read_roster
from services.schedule.phones import phone_digits
from tests.schedule.office import account, new_class, new_student, schedule, sessions, xlsx
from tests.support.desk import ToolFailed

ROWS = [
    ["学号", "姓名", "手机号", "民族"],
    ["0012", "张三", "13800000075", "汉"],
    ["0013", "李喆", "0075", "回"],
]
PUPILS = [("0012", "张三", "13800000075"), ("0013", "李喆", "0075")]


def text(rows, separator=","):
    return "\r\n".join(separator.join(row) for row in rows)


def xls(rows):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("名单")
    for r, row in enumerate(rows):
        for c, value in enumerate(row):
            sheet.write(r, c, int(value) if len(value) == 11 else value)
    book.save(file)
    return file.getvalue()


FORMATS = {
    "utf-8": lambda rows: text(rows).encode(),
    "bom": lambda rows: text(rows).encode("utf-8-sig"),
    "gbk": lambda rows: text(rows).encode("gbk"),
    "semicolons": lambda rows: text(rows, ";").encode("gbk"),
    "xlsx": xlsx,
    "xls": xls,
}
LAYOUTS = {
    "plain": (ROWS, PUPILS),
    "two lines": (ROWS[:2], PUPILS[:1]),
    "title and blank rows": ([["2027 春季名单"], [], *ROWS[:2], ["", "", "", ""], ROWS[2]], PUPILS),
    "english, reordered": ([["Phone", "Name", "Student No"], *(row[2::-1] for row in ROWS[1:])], PUPILS),
}


def load(desk, data, **more):
    return desk.call(
        "import_roster", file=desk.upload("名单", data.encode() if isinstance(data, str) else data), **more
    )


def students(desk, **filters):
    return desk.call("list_teach_targets", kind="student", **filters)["items"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("form", FORMATS)
def test_every_format_and_layout_gives_the_same_students(form, layout):
    rows, expected = LAYOUTS[layout]
    pupils = [row.pupil for row in read_roster("名单", FORMATS[form](rows)).rows]
    assert [(pupil.student_no, pupil.name, pupil.phone) for pupil in pupils] == expected


@given(
    st.from_regex(r"1[0-9]{10}", fullmatch=True),
    st.sampled_from(["{}{}{}", "+86 {} {} {}", "{}-{}-{}（妈妈）"]),
)
def test_a_phone_is_the_same_however_it_is_typed(digits, pattern):
    assert phone_digits(pattern.format(digits[:3], digits[3:7], digits[7:])) == digits


def test_numbers_keep_their_zeros_and_a_merged_class_cell_enrols_each_row(desk):
    def edit(sheet):
        sheet["A2"].number_format = "0000"
        sheet.merge_cells("D2:D3")

    class_id = new_class(desk)
    rows = [
        ["学号", "姓名", "电话", "班级", "身份证号"],
        [12, "张三", 13800000075, "A班", "X110"],
        [13, "李四"],
    ]
    assert load(desk, xlsx(rows, edit))["created"] == 2
    first, _ = members = students(desk, class_id=class_id)
    assert (first["student_no"], first["phone_last4"]) == ("0012", "0075")
    assert "X110" not in json.dumps(members)


def test_a_bad_row_is_reported_by_number_and_the_others_import_once(desk):
    new_class(desk, capacity=2)
    lines = [
        "名单",
        "姓名,电话,班级,剩余课时",
        "张三,0001,A班,12.5",
        ",0002,A班,1",
        "王五,1.38E+10,A班,1",
        "",
    ]
    file = "\n".join([*lines, "赵六,0004,A班,很多", "钱七,0005,A班,3", "孙八,0006,A班,3", "周九,0007,,3"])
    rehearsal = load(desk, file, dry_run=True)
    assert (rehearsal["created"], students(desk)) == (2, [])
    first, again = load(desk, file), load(desk, file)
    assert [row["row"] for row in first["skipped"]] == [4, 5, 7, 9, 10]
    assert "full" in first["skipped"][3]["reason"]
    assert (again["created"], again["updated"], again["students"]) == (0, 0, first["students"])
    assert len(students(desk)) == 2
    assert account(desk, first["students"][0]["target_id"]) == (12.5, 0)


def test_a_refused_row_leaves_no_student_seat_course_or_hours(any_desk):
    desk = any_desk
    for name in "AB":
        schedule(desk, new_class(desk, f"{name}班", teacher=f"{name}老师", capacity=2), "2027-01-09")
    schedule(desk, new_class(desk, "C班", course_name="英语"), "2027-01-10")
    rows = [
        "甲,1111,A班、B班,物理,5",
        "乙,2222,A班、C班,,5",
        "丙,3333,A班,,5",
        "丙,3333,B班,,5",
        "丙,3333,A班,,6",
    ]
    result = load(desk, "\n".join(["姓名,电话,班级,课程,剩余课时", *rows]))
    reasons = {row["row"]: row["reason"] for row in result["skipped"]}
    assert list(reasons) == [2, 3, 5]
    assert all("is needed at" in reasons[row] for row in (2, 5))
    assert "no single course" in reasons[3]
    assert "keeps the opening balance of 5" in result["warnings"][0]
    [student] = students(desk)
    assert account(desk, student["target_id"]) == (5, 0)
    assert sorted(len(session["students"]) for session in sessions(desk)) == [0, 0, 1]


def test_rows_take_only_the_seats_that_a_guest_has_left(any_desk):
    desk = any_desk
    schedule(desk, new_class(desk, capacity=2), "2027-01-09")
    other = new_class(desk, "B班")
    schedule(desk, other, "2027-01-10")
    new_student(desk, "客人", other, phone="0001")
    desk.call("submit_schedule_change", student_name="客人", phone_last4="0001", target_date="2027-01-09")
    result = load(desk, "姓名,班级\n甲,A班\n乙,A班")
    assert (result["created"], [row["row"] for row in result["skipped"]]) == (1, [3])
    assert "over full" in result["skipped"][0]["reason"]


def test_namesakes_are_never_merged_by_name_alone(desk):
    assert [load(desk, "姓名\n张伟\n张伟")["created"] for _ in range(2)] == [2, 0]
    assert load(desk, "姓名,电话\n张伟,1111\n张伟,2222\n张伟,13800002222")["created"] == 2
    assert sorted(student["phone"] for student in students(desk)) == ["", "", "1111", "13800002222"]


def test_a_file_without_a_name_column_is_refused(desk):
    with pytest.raises(ToolFailed, match="no column headed 姓名"):
        load(desk, "张三,0123\n李四,4567")


def test_the_command_imports_a_roster(desk, tmp_path):
    (tmp_path / "名单.csv").write_bytes(FORMATS["gbk"](ROWS))
    assert json.loads(desk.cli("import", "roster", tmp_path / "名单.csv").stdout)["created"] == 2
    assert [student["student_no"] for student in students(desk)] == ["0012", "0013"]


def test_cells_formatted_as_amounts_are_read_as_typed():
    [row] = read_roster("名单", "学号;姓名;电话;剩余课时\n12.0;张三;13,800,000,075;1 200,5".encode()).rows
    assert (row.pupil.student_no, row.pupil.phone, row.pupil.hours) == ("12", "13800000075", 1200.5)


TWO_CLASSES = [("张三", "1111", "一班"), ("鲁班", "", "一班"), ("王五", "3333", "二班")]
NO_CLASSES = [(name, phone, "") for name, phone, _ in TWO_CLASSES]
SEVERAL_LISTS = {
    "stacked": ("一班名单\n姓名,电话\n张三,1111\n鲁班\n二班名单\n姓名,电话\n王五,3333", TWO_CLASSES),
    "in another order": ("一班\n姓名,电话\n张三,1111\n鲁班\n\n二班\n电话,姓名\n3333,王五", TWO_CLASSES),
    "under one header": ("姓名,电话\n一班名单\n张三,1111\n鲁班\n二班学生名单（1人）\n王五,3333", TWO_CLASSES),
    "any title, set apart": ("姓名,电话\n张三,1111\n鲁班\n\n周六上午\n姓名,电话\n王五,3333", NO_CLASSES),
    "a title with more": (
        "一班名单\n姓名,电话\n张三,1111\n鲁班\n二班名单,已核对\n姓名,电话\n王五,3333",
        TWO_CLASSES,
    ),
    "printed pages": ("一班名单\n姓名,电话\n张三,1111\n鲁班\n姓名,电话\n王五,3333", NO_CLASSES),
    "side by side": ("序号,姓名,电话,序号,姓名,电话\n1,张三,1111,3,王五,3333\n2,鲁班,,4,,", NO_CLASSES),
    "with a title each": ("一班,,,二班\n姓名,电话,,姓名,电话\n张三,1111,,王五,3333\n鲁班", TWO_CLASSES),
    "sharing a column": (
        "班级,姓名,姓名\n一班,张三,李四\n二班,王五,",
        [("张三", "", "一班"), ("王五", "", "二班"), ("李四", "", "一班")],
    ),
    "a parent is no pupil": ("学生,家长,\n姓名,姓名,电话\n张三,张大,1111", [("张三", "1111", "")]),
    "nor one in unlike columns": ("姓名,性别,姓名,电话\n张三,男,张大,1111", [("张三", "1111", "")]),
    "a child's name": ("家长姓名,孩子姓名,电话\n张大,张三,1111", [("张三", "1111", "")]),
}


@pytest.mark.parametrize("form", ["gbk", "xlsx"])
@pytest.mark.parametrize("layout", SEVERAL_LISTS)
def test_lists_under_and_beside_each_other_give_every_pupil_and_no_title(layout, form):
    lines, expected = SEVERAL_LISTS[layout]
    rows = read_roster("名单", FORMATS[form]([line.split(",") for line in lines.split("\n")])).rows
    assert [(r.pupil.name, r.pupil.phone, r.pupil.class_name) for r in rows if r.pupil] == expected
    assert all("title" in row.fault for row in rows if not row.pupil)


@pytest.mark.parametrize("cell", ["10节", "10次", "10 节课", "10课时", "１０次课"])
def test_hours_may_carry_their_unit(cell):
    [row] = read_roster("名单", f"姓名,剩余课时\n张三,{cell}".encode()).rows
    assert row.pupil.hours == 10


def test_a_roster_neither_credits_hours_twice_nor_takes_a_new_phone_for_a_new_child(any_desk):
    desk = any_desk
    pupil = new_student(desk, "张三", new_class(desk), phone="13800000001")
    desk.call("add_hours", student_id=pupil, course_name="数学", hours=20)
    header, same, changed = "姓名,电话,班级,剩余课时", "张三,13800000001,A班,20", "张三,13900000002,A班,20"
    assert "were entered already" in load(desk, f"{header}\n{same}")["warnings"][0]
    assert "ends in 0001" in load(desk, f"{header}\n{changed}")["skipped"][0]["reason"]
    assert (len(students(desk)), account(desk, pupil)) == (1, (20, 0))
    assert load(desk, f"{header}\n{changed}\n{same}")["created"] == 1


def test_two_teachers_who_add_one_child_share_the_record_but_not_its_hours(any_desk):
    maths, english, art = (any_desk.user(name) for name in ("李老师", "周老师", "吴老师"))
    header = "姓名,电话,课程,剩余课时,备注,学号\n"
    [first] = load(maths, header + "张三,13800000001,数学,20,花生过敏,1")["students"]
    assert load(english, "姓名,电话\n张三,0001", dry_run=True)["created"] == 1
    for _ in range(2):
        [second] = load(english, header + "张三,13800000001,英语,8,坐前排,7")["students"]
    pupil = new_student(art, "张三", phone="13800000001")
    assert first["target_id"] == second["target_id"] == pupil
    assert (account(maths, pupil), account(english, pupil)) == ((20, 0), (8, 0))
    assert [student["notes"] for student in students(art)] == ["花生过敏"]


def test_an_old_roster_does_not_undo_a_transfer(any_desk):
    desk = any_desk
    new_class(desk)
    other = new_class(desk, "B班")
    [row] = load(desk, "姓名,班级\n张三,A班")["students"]
    desk.call("enroll_students", class_id=other, student_ids=[row["target_id"]], action="transfer")
    assert "张三 has left A班" in load(desk, "姓名,班级,年级\n张三,A班,初二")["warnings"][0]
    [student] = students(desk)
    assert [each["class_name"] for each in student["enrolments"]] == ["B班"]


def test_name_columns_side_by_side_are_read_with_a_warning():
    assert "side by side" in read_roster("名单", "姓名,姓名\n张三,李四".encode()).warnings[0]


@pytest.mark.parametrize(
    ("title", "group"),
    [("数学提高班", "数学提高班"), ("初二（3）班 班主任：王老师", "初二(3)班"), ("以下为新生", "")],
)
def test_a_title_among_the_names_is_reported_and_may_name_a_class(title, group):
    _, between, below = read_roster("名单", f"姓名,电话\n张三,1111\n{title}\n李四,2222".encode()).rows
    assert (between.pupil, below.pupil.class_name) == (None, group)
