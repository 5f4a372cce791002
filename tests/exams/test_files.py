"""Spreadsheets of marks as they come, and whose rows they are."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from services.exams.entry.partial_credit import rule_in
from services.exams.entry.sittings import open_sitting
from services.exams.entry.values import read_value
from services.exams.files.headings import read_columns
from tests.exams.school import QUESTIONS, by_number, enrol, import_rows, new_paper, scores
from tests.schedule.office import new_student
from tests.support.desk import ToolFailed
from tests.support.docx import docx

HEADER = "姓名,1,2,3,4,5"


@pytest.fixture
def paper(desk):
    enrol(desk, "初二1班", ("0101", "张三"), ("0102", "李四"), ("0103", "王五"))
    return new_paper(desk)


def labels(*rows):
    columns = read_columns([row.split(",") for row in rows]).values()
    return " ".join(c.label + f"/{c.full or 0:g}" * bool(c.full) + "?" * c.answers for c in columns)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["姓名,1,第2题,T3,Q4,题5,６题,单选7,三、解答题8,总分,排名"], "1 2 3 4 5 6 7 8"),
        (["第1题（4分）,2(2.5分),3（满分6）,4/5,单选5(5.0),6 3分"], "1/4 2/2.5 3/6 4/5 5/5 6/3"),
        (["17(1),17（2）(4分),18.1,18.2,19-1,19-2"], "17(1) 17(2)/4 18(1) 18(2) 19(1) 19(2)"),
        (["20①,20②3分,第21题第1问,21(2)(3),第22题5分"], "20(1) 20(2)/3 21(1) 21(2)(3) 22/5"),
        (["1-10,11～14(12分),15—16题,2027-01-10,1月10日"], "1-10 11-14/12 15-16 1-10 1-10"),
        (["客-1,二2,单项选择题3,4(BD),填空题(5-8),9_10,主-11-(1),11-(2),12.作文(60分)"],
         "1 2 3 4 5-8 9-10 11(1) 11(2) 12/60"),
        (["1-1,1-2,2-4"], "1(1) 1(2) 2-4"),
        (["1(4),2(4),3(12)"], "1/4 2/4 3/12"),
        (["1答案,1得分,第2题作答,第2题(得分)"], "1? 1 2? 2"),
        (["选择题(30分),,,填空题,", "1,2,小计,3,4"], "1 2 3 4"),
        (["16,17(10分),,,18,,总分", ",(1),(2),小计,1,2,"], "16 17(1) 17(2) 18(1) 18(2)"),
        ([",,17,,", "15,16,(1),(2),18"], "15 16 17(1) 17(2) 18"),
        (["第1题,,第2题,", "答案,得分,答案,得分"], "1? 1 2? 2"),
        (["1,2,3", "4,1,（6分）"], "1/4 2/1 3/6"),
        (["1-3,,,4", "1,2,3,"], "1 2 3 4"),
        (["2027年,班级,初二3班,客观题,第一题"], ""),
    ],
)  # fmt: skip
def test_headings(rows, expected):
    assert labels(*rows) == expected


@settings(max_examples=150)
@given(
    st.lists(
        st.lists(st.text("第题分满()①1270.-/月日答案 A", max_size=8), max_size=5), min_size=1, max_size=3
    )
)
def test_any_heading_is_a_question_from_one_or_nothing(rows):
    assert all(1 <= column.first <= column.last for column in read_columns(rows).values())


@settings(max_examples=150)
@given(st.text("0159.,+-/()分AbT√缺考 e", max_size=8))
def test_no_cell_is_a_negative_or_endless_mark(text):
    value = read_value(text)
    assert value is None or 0 <= (value.number or 0) < 100_000


@pytest.mark.parametrize(
    ("heading", "rule"),
    [
        ("全部选对的得5分，部分选对的得2分，有选错的得0分", 2),
        ("全部选对的得6分，部分选对的得部分分", "proportional"),
        ("选对但不全的得3分", 3),
        ("多选、少选、错选均不得分", "none"),
        ("每小题有多个选项符合要求", None),
    ],
)
def test_a_headings_rule_for_partly_right_answers(heading, rule):
    assert rule_in(heading) == rule


def test_an_export_with_a_title_merged_headers_and_a_sheet_for_each_class(desk, paper):
    enrol(desk, "初二2班", "张三", "赵六")
    book = Workbook()
    book.active.title = "说明"
    book.active.append(["本表由阅卷系统生成"])
    pupils = {
        "初二(1)班": [
            [101, "张 三", "b", "Ｃ", "A,B,D", 6, 4, 5.5, 29.5, 1],
            [102, "李四", *["缺考"] * 7],
            [103, "王五", "A", "-", "ABC", 3, 0, "-", 3, 2],
        ],
        "二班": [
            [None, "张三", 4, 0, 3, "6分", 4, 6, 23, 1],
            [None, "赵六", *["-"] * 7],
            [None, "钱七", 4, 4, 6, 6, 4, 6, 30, 1],
        ],
    }
    for name, rows in pupils.items():
        sheet = book.create_sheet(name)
        top = ["学号", "姓名", "选择题", None, None, "第4题（6分）", 5, None, "总分", "排名"]
        under = [None, None, 1, 2, 3, None, "(1)4分", "(2)6分"]
        for row in (["期中考试小题分"], [], top, under, *rows, [None, "平均分", *[2.5] * 7]):
            sheet.append(row)
        for cells in ("A1:J1", "A3:A4", "B3:B4", "C3:E3", "F3:F4", "G3:H3", "I3:I4", "J3:J4"):
            sheet.merge_cells(cells)
    book.save(file := io.BytesIO())
    result = import_rows(desk, paper, file.getvalue())
    assert [(p["name"], p["score"]) for p in result["matched"]] == [("张三", 29.5), ("王五", 3), ("张三", 23)]
    assert [pupil["name"] for pupil in result["absent"]] == ["李四", "赵六"]
    assert [(row["name"], row["cell"]) for row in result["unknown"]] == [("钱七", "二班!B7")]
    assert (result["ignored_columns"], len(result["warnings"])) == (["排名"], 2)
    parts = by_number(desk.call("get_exam_report", exam_id=result["exam_id"]))["5"]["parts"]
    assert [(p["number"], p["score_rate"]) for p in parts] == [("5(1)", 0.6667), ("5(2)", 0.6389)]


def test_a_bad_mark_stops_its_pupil_and_a_doubt_is_named_by_its_cell(desk, paper):
    rows = [HEADER + ",总分", "张三,4,4,6,7,10,31", "李四,4,4,6,6,8,27", "王五,4,,6,6,8,"]
    result = import_rows(desk, paper, rows)
    assert (scores(result), [row["cell"] for row in result["skipped"]]) == ({"李四": 28, "王五": 24}, ["E2"])
    assert [warning.split()[0] for warning in result["warnings"]] == ["E2", "G3", "C4"]
    page = desk.http.get(result["view_url"]).text
    assert "E2（张三）：7 分超过了满分 6 分" in page
    again = import_rows(desk, paper, [HEADER, "张三,4,4,6,6,10", "李四,4,4,6,6,7", "王五,4,0,6,6,8"])
    assert (again["exam_id"], again["corrected"], again["warnings"]) == (result["exam_id"], 2, [])
    assert "导入时" not in desk.http.get(result["view_url"]).text


@pytest.mark.parametrize("cell", ["-2", "四", "1 2", "E", "缺考", "1e1"])
def test_what_is_no_mark_is_never_taken_for_one(desk, paper, cell):
    result = import_rows(desk, paper, [HEADER, f"张三,4,4,{cell},6,10"])
    assert (result["exam_id"], [row["cell"] for row in result["skipped"]]) == (None, ["D2"])


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("姓名,总分,排名", "no table of marks"),
        ("姓名,1,6", "has 5 questions"),
        ("姓名,1,1", "Two columns"),
        ("姓名,1-3,2", "block"),
    ],
)
def test_a_header_that_fits_no_paper_is_refused(desk, paper, header, cause):
    with pytest.raises(ToolFailed, match=cause):
        import_rows(desk, paper, [header, "张三,1,2"])


@pytest.mark.parametrize(("rule", "score"), [(None, 3), ("none", 0), ("按比例", 4), (2, 2), ("1.5", 1.5)])
def test_a_partly_right_answer_follows_the_rule(desk, paper, rule, score):
    result = import_rows(desk, paper, ["姓名,3", "张三,BA", "李四,ABC", "王五,DAB"], partial_credit=rule)
    assert scores(result) == {"张三": score, "李四": 0, "王五": 6}
    assert ("school's rule" in result["warnings"][0]) == (rule is None)
    assert "questions 1、2、4、5" in result["warnings"][-1]


def test_namesakes_are_told_apart_by_number_or_class_and_never_guessed(desk, paper):
    second, ids = enrol(desk, "初二2班", ("0201", "张三"))
    assert import_rows(desk, paper, ["姓名,1", "张三,4"])["unknown"][0]["reason"].startswith("several")
    for rows, more in [
        (["学号,姓名,1", "201,张三,4"], {}),
        (["班级,姓名,1", "2,张三,4"], {}),
        (["姓名,1", "张三,4"], {"class_id": second}),
    ]:
        assert [p["student_id"] for p in import_rows(desk, paper, rows, **more)["matched"]] == [ids["张三"]]
    twice = import_rows(desk, paper, ["姓名,1", "李四,4", "李四,0"], dry_run=True)
    assert (twice["matched"], len(twice["skipped"])) == ([], 1)
    rows = ["学号,姓名,1", "0101,张三,4", "0201,张三,0", "0102,王五,4", "0999,李四,4", "0103,王午,4"]
    crossed = import_rows(desk, paper, rows, dry_run=True)
    assert ([row["cell"] for row in crossed["unknown"]], crossed["matched"][-1]["name"]) == (
        ["B4", "B5"],
        "王五",
    )


def test_seat_numbers_are_not_taken_for_student_numbers(desk, paper):
    result = import_rows(desk, paper, ["考号,姓名,1", "101,李四,4", "102,王五,0", "103,张三,4"])
    assert scores(result) == {"李四": 4, "王五": 0, "张三": 4}
    assert "matched by name" in result["warnings"][0]


def test_a_block_counts_whole_and_puts_no_guess_in_the_mistake_book(desk, paper):
    result = import_rows(desk, paper, ["姓名,1-3,4,5", "张三,8,6,10", "李四,0,6,10", "王五,14,6,10"])
    report = desk.call("get_exam_report", exam_id=result["exam_id"])
    assert (scores(report), list(by_number(report))) == (
        {"王五": 30, "张三": 24, "李四": 16},
        ["1-3", "4", "5"],
    )
    profiles = [desk.call("get_student_profile", target_id=p["student_id"]) for p in result["matched"]]
    assert [profile["open_mistake_count"] for profile in profiles] == [0, 3, 0]
    assert desk.call("search_questions", max_score_rate=1)["total"] == 2


def test_two_files_add_up_and_a_dry_run_or_an_empty_row_changes_nothing(desk, paper):
    assert import_rows(desk, paper, ["姓名,1", "张三,4"], dry_run=True)["exam_id"] is None
    assert (desk.call("list_exams")["total"], desk.call("get_paper", paper_id=paper)["printings"]) == (0, [])
    import_rows(desk, paper, ["姓名,1,2,3", "张三,B,C,ABD", "李四,B,A,-"])
    second = import_rows(desk, paper, ["姓名,4,5,总分", "张三,6,3+4,27", "李四,,,"])
    assert (scores(second), second["corrected"]) == ({"张三": 27}, 0)
    assert "earlier marks stay" in second["warnings"][0]
    report = desk.call("get_exam_report", exam_id=second["exam_id"])
    assert scores(report) == {"张三": 27}
    assert any("李四" in warning and "in no figure" in warning for warning in report["warnings"])


def test_another_name_or_day_is_another_exam(desk, paper):
    first = import_rows(desk, paper, ["姓名,1", "张三,4"], date="2026-12-01")
    resit = import_rows(desk, paper, ["姓名,1", "张三,0"], date="2026-12-20")
    assert (resit["exam_id"] != first["exam_id"], "second exam" in resit["warnings"][0]) == (True, True)
    desk.clock.advance(days=300)
    new_student(desk, "新生")
    assert import_rows(desk, paper, ["姓名,1", "张三,4"])["exam_id"] == resit["exam_id"]
    import_rows(desk, paper, ["姓名,1", "新生,4"])
    assert desk.call("list_exams")["total"] == 3


def test_full_marks_come_from_the_file_where_the_paper_has_none(desk):
    enrol(desk, "一班", "张三")
    paper = desk.call(
        "import_paper",
        file=desk.upload("卷.docx", docx("1．甲是（  ）", "A．对  B．否", "【答案】B", "2．乙")),
    )["paper_id"]
    with pytest.raises(ToolFailed, match="no full mark"):
        import_rows(desk, paper, ["姓名,1", "张三,3"])
    exam_id = import_rows(desk, paper, ["姓名,1,2", "满分,3,5", "正确答案,B,C", "张三,B,2"])["exam_id"]
    assert desk.call("get_exam_report", exam_id=exam_id)["summary"]["full_score"] == 8


def test_true_or_false_and_ticks(desk):
    enrol(desk, "一班", "张三", "李四")
    paper = new_paper(desk, [{"stem": "零是正数。（  ）", "answer": "×"}, QUESTIONS[3]], [2, 5])
    assert scores(import_rows(desk, paper, ["姓名,1,2", "张三,×,√", "李四,T,×"])) == {"张三": 7, "李四": 0}


def test_only_the_elective_that_was_answered_counts(desk, paper):
    ids = desk.call("get_paper", paper_id=paper)["question_ids"]
    sections = [
        {"title": "必考题", "question_ids": ids[:3]},
        {"title": "选考题：请任选一题作答", "question_ids": ids[3:]},
    ]
    desk.call("update_paper", paper_id=paper, sections=sections)
    rows = ["姓名,1,2,3,4(8分),5(8分)", "张三,4,4,6,,7", "李四,4,4,0,5,0", "王五,0,4,0,2,3"]
    report = desk.call("get_exam_report", exam_id=import_rows(desk, paper, rows)["exam_id"])
    assert (scores(report), report["summary"]["full_score"]) == ({"张三": 21, "李四": 13, "王五": 7}, 22)
    assert [question["count"] for question in report["questions"]] == [3, 3, 3, 1, 2]
    assert sum("does not count" in warning for warning in report["warnings"]) == 1


def test_two_versions_in_one_class_are_lined_up_by_question_and_option(desk, paper):
    for version in "AB":
        desk.call("export_paper", paper_id=paper, version=version, format="docx")

    with desk.context().transaction(write=True, rehearsed=True) as tx:
        sitting = open_sitting(tx, paper_id=paper, exam_id=None, name=None, day=None, student_ids=())
        keys = {v: [asked.key or asked.full for asked in sitting.script("", v).asked.values()] for v in "AB"}
    assert keys["A"] != keys["B"]
    rows = [
        ["姓名", "卷别", 1, 2, 3, 4, 5],
        ["张三", "A", *keys["A"]],
        ["李四", "b卷", *keys["B"]],
        ["王五", "A", *keys["A"]],
    ]
    report = desk.call("get_exam_report", exam_id=import_rows(desk, paper, rows)["exam_id"])
    assert set(scores(report).values()) == {30}
    assert [{x for x, n in q["options"].items() if n == 3} for q in report["questions"][:3]] == [
        set(key) for key in keys["A"][:3]
    ]
    assert "another order" in import_rows(desk, paper, ["姓名,1", "张三,4"], name="补考")["warnings"][1]


def test_the_files_key_scores_only_what_the_paper_has_no_key_for(desk):
    enrol(desk, "一班", "张三")
    paper = new_paper(desk, [QUESTIONS[0], QUESTIONS[1] | {"answer": ""}], [4, 5])
    with pytest.raises(ToolFailed, match="Question 2 has no key"):
        import_rows(desk, paper, ["姓名,1,2", "张三,A,D"])
    result = import_rows(desk, paper, ["姓名,1,2", "正确答案,A,d", "张三,A,D"])
    assert (scores(result), "key differs from the paper's in questions 1." in result["warnings"][0]) == (
        {"张三": 5},
        True,
    )


def test_the_numbers_of_the_schools_own_file_may_begin_anew_in_each_section(desk):
    enrol(desk, "一班", "张三")
    lines = "一、填空题（每题2分）", "1．甲是____。", "2．乙是____。", "二、解答题（每题5分）", "1．求丙。"
    paper = desk.call("import_paper", file=desk.upload("卷.docx", docx(*lines)))["paper_id"]
    result = import_rows(desk, paper, [",填空题,,解答题", "姓名,1,2,1", "张三,2,0,4"])
    report = desk.call("get_exam_report", exam_id=result["exam_id"])
    assert [question["score_rate"] for question in report["questions"]] == [1, 0, 0.8]


def test_a_dry_run_names_who_has_no_row_and_no_pupil_is_taken_for_a_summary(desk):
    enrol(desk, "一班", "Max", "Min", "张三")
    rows = ["评语,Name,Q1", ",Max,3", "低于平均,Min,1", "平均,,2", ",最高分,3"]
    result = import_rows(desk, new_paper(desk), rows, dry_run=True)
    assert (scores(result), result["unknown"]) == ({"Max": 3, "Min": 1}, [])
    assert [pupil["name"] for pupil in result["not_listed"]] == ["张三"]


def test_zeros_are_an_absence_only_where_the_row_says_so(desk, paper):
    rows = [[*HEADER.split(","), "总分"], ["张三", *[0] * 5, "未扫，不计排名"], ["李四", *[0] * 6]]
    result = import_rows(desk, paper, rows)
    assert (scores(result), result["absent"][0]["name"]) == ({"李四": 0}, "张三")
    assert "every mark is 0" in result["warnings"][0]
