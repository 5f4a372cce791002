"""A paper of five questions, a class, and files of their marks."""

import csv
import io

ABSOLUTE, OPPOSITE = "jm-1-1-4", "jm-1-1-3"
COLOURS = ["红色", "黄色", "蓝色", "绿色"]
# Out of 4, 4, 6, 6 and 10.
QUESTIONS = [
    {
        "stem": "下列各数中绝对值最大的是（  ）",
        "options": COLOURS,
        "answer": "B",
        "knowledge_ids": [ABSOLUTE],
    },
    {"stem": "与三互为相反数的是（  ）", "options": COLOURS, "answer": "C", "knowledge_ids": [OPPOSITE]},
    {"stem": "哪些说法正确（  ）", "options": COLOURS, "answer": "ABD", "knowledge_ids": [ABSOLUTE]},
    {"stem": "到原点距离为三的数是______。", "answer": "正负三", "analysis": "两侧各一个。"},
    {"stem": "（1）化简；（2）求值。", "answer": "见解析", "knowledge_ids": [OPPOSITE]},
]
FULLS = [4, 4, 6, 6, 10]


def new_paper(desk, questions=QUESTIONS, fulls=FULLS, name="期中"):
    items = [question | {"score": full} for question, full in zip(questions, fulls, strict=True)]
    ids = [result["question_id"] for result in desk.call("ingest_items", items=items)["results"]]
    return desk.call("create_paper", name=name, question_ids=ids)["paper_id"]


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


def enrol(desk, class_name, *pupils):
    """A pupil is a name, or a number and a name. Gives the class's id, and the ids by name."""
    class_id = desk.call("create_teach_target", kind="class", name=class_name)["target_id"]
    rows = [("学号", "姓名"), *(pupil if isinstance(pupil, tuple) else ("", pupil) for pupil in pupils)]
    found = desk.call("import_roster", file=desk.upload(f"{class_name}.csv", as_csv(rows)), class_id=class_id)
    return class_id, {student["name"]: student["target_id"] for student in found["students"]}


def import_rows(desk, paper_id, rows, **more):
    data = (
        rows
        if isinstance(rows, bytes)
        else as_csv(line.split(",") if isinstance(line, str) else line for line in rows)
    )
    return desk.call("import_marks", paper_id=paper_id, file=desk.upload("成绩", data), **more)


def scores(result):
    return {pupil["name"]: pupil["score"] for pupil in result.get("matched", result.get("students"))}


def by_number(report):
    return {question["number"]: question for question in report["questions"]}
