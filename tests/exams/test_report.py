"""Every figure of a report, against a calculation that shares no code with it."""

import itertools
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from services.exams.analysis import statistics
from tests.exams.school import ABSOLUTE, FULLS, OPPOSITE, by_number, enrol, import_rows, new_paper, scores
from tests.support.desk import ToolFailed

HEADER = ["姓名", 1, 2, 3, 4, 5]


def near(value):
    return pytest.approx(value, abs=1e-4)


def group_mean(values, totals, size):
    """Of the best `size`. Over all ways to break a tie, each of the tied stands for their mean."""
    smoothed = [values[totals == total].mean() for total in sorted(totals, reverse=True)]
    return np.mean(smoothed[:size])


def report_of(desk, paper, rows, **more):
    return desk.call("get_exam_report", exam_id=import_rows(desk, paper, rows, **more)["exam_id"])


@pytest.mark.parametrize("size", [7, 45])
def test_every_statistic(any_desk, size):
    desk, draw = any_desk, random.Random(size)
    names = [f"学生{n}" for n in range(size)]
    enrol(desk, "一班", *names[::2], "缺考生")
    enrol(desk, "二班", *names[1::2])
    abilities = [draw.random() for _ in names]
    marks = np.array([[sum(draw.random() < a for _ in range(2 * f)) / 2 for f in FULLS] for a in abilities])
    marks[:, 1] = 4
    rows = [HEADER, *([name, *row] for name, row in zip(names, marks, strict=True)), ["缺考生", "缺考"]]
    report, totals = report_of(desk, new_paper(desk), rows), marks.sum(axis=1)

    summary, extreme = report["summary"], round(0.27 * size)
    assert (summary["count"], summary["absent"]) == (size, 1)
    expected = {
        "mean": totals.mean(),
        "median": np.median(totals),
        "stdev": totals.std(),
        "alpha": 5 / 4 * (1 - np.trace(np.cov(marks.T)) / np.cov(marks.T).sum()),
        "pass_rate": (totals >= 18).mean(),
        "excellence_rate": (totals >= 25.5).mean(),
        "highest": totals.max(),
    }
    assert {name: summary[name] for name in expected} == near(expected)
    assert [band["count"] for band in summary["bands"]] == list(np.histogram(totals, 10, (0, 30))[0])
    assert [group["mean"] for group in summary["classes"]] == near([totals[::2].mean(), totals[1::2].mean()])
    for question, column, full in zip(report["questions"], marks.T, FULLS, strict=True):
        gap = group_mean(column, totals, extreme) - group_mean(column, -totals, extreme)
        rest = near(np.corrcoef(column, totals - column)[0, 1]) if column.std() else None
        assert (question["score_rate"], question["discrimination"]) == near(
            (column.mean() / full, gap / full)
        )
        assert (question["item_rest_correlation"], len(question["lost_marks"])) == (
            rest,
            (column < full).sum(),
        )
    assert {s["name"]: s["rank"] for s in report["students"]} == {
        name: 1 + (totals > total).sum() for name, total in zip(names, totals, strict=True)
    }
    assert {topic["knowledge_id"]: topic["score_rate"] for topic in report["topics"]} == near(
        {ABSOLUTE: marks[:, [0, 2]].sum() / (10 * size), OPPOSITE: marks[:, [1, 4]].sum() / (14 * size)}
    )
    assert any("mean little" in warning for warning in report["warnings"]) == (size < 30)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 4)), min_size=2, max_size=6))
def test_shared_ties_equal_the_mean_over_every_way_to_break_them(pupils):
    size = max(1, round(0.27 * len(pupils)))
    orders = [sorted(order, key=lambda pupil: pupil[0]) for order in itertools.permutations(pupils)]
    gaps = [sum(mark for _, mark in o[-size:]) - sum(mark for _, mark in o[:size]) for o in orders]
    totals, marks = zip(*pupils, strict=True)
    expected = near(np.mean(gaps) / size) if len(set(totals)) > 1 else None
    assert statistics.discrimination(marks, totals) == expected


@pytest.mark.parametrize(
    "rows", [[["甲", "缺考"]], [["甲", *[0.1] * 5]], [[name, *[0.1] * 5] for name in "甲乙丙"]]
)
def test_without_variance_a_figure_is_null(desk, rows):
    enrol(desk, "一班", *"甲乙丙")
    report = report_of(desk, new_paper(desk), [HEADER, *rows])
    assert (report["summary"]["alpha"], report["summary"]["stdev"] or 0) == (None, 0)
    assert {(q["discrimination"], q["item_rest_correlation"]) for q in report["questions"]} <= {(None, None)}
    assert desk.http.get(report["view_url"]).status_code == 200
    assert desk.call("export_exam_report", exam_id=report["exam_id"])["url"]


def test_a_wrong_key_is_doubted_until_it_is_corrected_and_the_marks_follow(desk):
    enrol(desk, "一班", *(f"学生{n}" for n in range(12)))
    paper = new_paper(desk)
    rows = [HEADER, *([f"学生{n}", "BD"[n > 3], "C", 6, n / 2, n * 0.9] for n in range(12))]
    report = report_of(desk, paper, rows)
    first = report["questions"][0]
    assert (first["options"], first["common_wrong"]) == ({"A": 0, "B": 4, "C": 0, "D": 8}, "D")
    assert "prefer D to the key, B" in report["warnings"][0]
    desk.call("update_question", items=[{"question_id": first["question_id"], "answer": "D"}])
    assert "import them again" in desk.call("get_exam_report", exam_id=report["exam_id"])["warnings"][0]
    mended = report_of(desk, paper, rows)
    assert (mended["questions"][0]["score_rate"], len(mended["warnings"])) == (0.6667, 1)


def test_score_rates_go_to_the_bank_and_leave_with_their_exam(any_desk):
    desk = any_desk
    _, ids = enrol(desk, "一班", "张三", "李四")
    report = report_of(desk, new_paper(desk), [HEADER, "张三,4,4,6,0,9", "李四,4,0,6,3,8.4"])
    hard = desk.call("search_questions", min_score_rate=0.2, max_score_rate=0.4)["items"]
    assert [(q["id"], q["score_rate"], q["times_marked"]) for q in hard] == [
        (by_number(report)["4"]["question_id"], 0.25, 2)
    ]
    assert desk.call("compose_paper", outline=[{"count": 5, "min_score_rate": 0.87}])["question_count"] == 3
    profile = desk.call("get_student_profile", target_id=ids["张三"])
    assert (profile["trend"][0]["score"], profile["mastery"][0]["rate"]) == (23, 0.95)
    desk.call("rename_or_delete", id=report["exam_id"], action="delete")
    assert desk.call("search_questions", max_score_rate=1)["total"] == desk.call("list_exams")["total"] == 0


def test_right_and_wrong_are_marks_of_one_and_never_overwrite_real_marks(desk):
    _, ids = enrol(desk, "一班", "张三")
    paper, sheet = new_paper(desk), {"student_id": ids["张三"], "wrong": [5]}
    review_id = desk.call("submit_review", paper_id=paper, students=[sheet])["review_id"]
    assert scores(desk.call("get_exam_report", exam_id=review_id)) == {"张三": 4}
    imported = import_rows(desk, paper, [HEADER, "张三,4,4,6,6,9"])
    assert (imported["exam_id"], "replace the right and wrong" in imported["warnings"][0]) == (
        review_id,
        True,
    )
    again = desk.call("submit_review", paper_id=paper, students=[sheet | {"causes": ["计算失误"]}])
    assert ("得 29 分" in again["parent_messages"][0]["message"], "stay" in again["warnings"][0]) == (
        True,
        True,
    )


def test_a_teacher_sees_their_own_pupils_and_other_classes_only_as_figures(any_desk):
    desk = any_desk
    li, wang, stranger = (desk.user(name) for name in ("李老师", "王老师", "赵老师"))
    own, ids = enrol(li, "一班", "甲一", "甲二")
    other, others = enrol(wang, "二班", "乙一", "乙二", "乙三")
    enrol(wang, "三班", "丙一")
    rows = [[name, 4, 4, 6, 6, n] for n, name in enumerate(["甲一", "甲二", "乙一", "乙二", "乙三", "丙一"])]
    exam_id = import_rows(
        desk, new_paper(desk), [[*HEADER, "总分"], *rows[:-1], [*rows[-1], 1], ["丁一", 4]]
    )["exam_id"]

    report = li.call("get_exam_report", exam_id=exam_id)
    assert [(s["name"], s["rank"], s["class_rank"]) for s in report["students"]] == [
        ("甲二", 5, 1),
        ("甲一", 6, 2),
    ]
    assert {c["name"]: c["mean"] for c in report["summary"]["classes"]} == {
        "一班": 20.5,
        "二班": 23,
        "三班": None,
    }
    lesson = li.call("build_review_lesson", exam_id=exam_id, format="docx")
    pages = [
        li.http.get(f"/exams/{exam_id}{below}").raise_for_status().text
        for below in ("", "/parents", "/lesson")
    ]
    for shown in (str(report), str(lesson), *pages):
        assert not [secret for secret in ("乙", "丙", "丁", other, *others.values()) if secret in shown]
    assert li.call("build_mistake_paper", target_id=own, exam_id=exam_id, format="docx")["url"]

    li.call(
        "record_marks",
        exam_id=exam_id,
        name="改名",
        students=[{"student_id": ids["甲一"], "marks": {"5": 10}}],
    )
    seen = desk.call("get_exam_report", exam_id=exam_id)
    assert (scores(seen)["甲一"], seen["name"]) == (30, "期中")
    for caller, tool, arguments in [
        (stranger, "get_exam_report", {"exam_id": exam_id}),
        (li, "get_exam_report", {"exam_id": exam_id, "class_id": other}),
        (li, "build_parent_reports", {"exam_id": exam_id, "student_id": others["乙一"]}),
        (
            li,
            "record_marks",
            {"exam_id": exam_id, "students": [{"student_id": others["乙一"], "absent": True}]},
        ),
    ]:
        with pytest.raises(ToolFailed, match="NOT_FOUND"):
            caller.call(tool, **arguments)
    with pytest.raises(ToolFailed, match="FORBIDDEN"):
        li.call("rename_or_delete", id=exam_id, action="delete")
    assert stranger.call("list_exams")["total"] == 0


def test_a_pupil_of_two_classes_has_marks_only_for_the_teacher_of_the_one_that_sat(desk):
    li, wang = desk.user("李老师"), desk.user("王老师")
    (own, _), (_, ids) = enrol(li, "一班", "甲"), enrol(wang, "二班", "乙")
    paper = new_paper(desk)
    exam_id = import_rows(desk, paper, ["姓名,1", "甲,4", "乙,3"])["exam_id"]
    desk.call("enroll_students", class_id=own, student_ids=[ids["乙"]])
    with pytest.raises(ToolFailed, match="colleague"):
        li.call("record_marks", exam_id=exam_id, students=[{"student_id": ids["乙"], "marks": {"2": 0}}])
    assert li.call("get_student_profile", target_id=ids["乙"])["trend"] == []
    assert "乙" not in li.http.get(f"/marks?exam_id={exam_id}&class_id={own}").raise_for_status().text
