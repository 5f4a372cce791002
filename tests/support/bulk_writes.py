"""Every write that takes a long list, at any size. Each sets a school up, and returns the call to make."""

import io
from datetime import date, timedelta

from PIL import Image

FIRST_DAY = date(2060, 1, 5)  # still to come, by any clock


def _weeks(count):
    days = (FIRST_DAY + timedelta(weeks=week) for week in range(count))
    return [{"date": str(day), "start": "10:00", "end": "11:00"} for day in days]


def _class(desk, name, weeks):
    details = {"name": name, "course_name": "数学", "teacher": f"{name}老师"}
    class_id = desk.call("create_teach_target", kind="class", **details)["target_id"]
    made = desk.call("schedule_sessions", target_id=class_id, items=_weeks(weeks))["created"] if weeks else []
    return class_id, [session["session_id"] for session in made]


def _csv(desk, header, rows):
    return desk.upload("表.csv", "\n".join([header, *rows]).encode())


def _students(desk, count, **joining):
    file = _csv(desk, "姓名", (f"学生{n}" for n in range(count)))
    return [student["target_id"] for student in desk.call("import_roster", file=file, **joining)["students"]]


def _stem(n):
    return f"已知 $x+{n}={2 * n + 1}$，求 $x$ 的值。"


def _items(desk, count):
    """One in four has a picture."""
    Image.new("L", (9, 9)).save(file := io.BytesIO(), "PNG")
    picture = desk.call("upload_image", file=desk.upload("图.png", file.getvalue()))["markdown"]
    return [
        {"stem": _stem(n) + picture * (n % 4 == 0), "tags": ["方程"], "external_key": f"k{n}"}
        for n in range(count)
    ]


def _questions(desk, count):
    return [
        result["question_id"] for result in desk.call("ingest_items", items=_items(desk, count))["results"]
    ]


def perform(desk, tool, arguments):
    """A write whose items are refused would be quick too."""
    result = desk.call(tool, **arguments)
    assert not any(result.get(refused) for refused in ("failed", "skipped", "conflicts"))
    return result


def roster(desk, size):
    for n in range(2):
        _class(desk, f"班{n}", 4)
    rows = (f"学生{n},{13800000000 + n},班{n % 2},20" for n in range(size))
    return "import_roster", {"file": _csv(desk, "姓名,手机号,班级,剩余课时", rows)}


def roster_again(desk, size):
    tool, arguments = roster(desk, size)
    desk.call(tool, **arguments)
    return tool, arguments


def joining(desk, size):
    return "enroll_students", {"class_id": _class(desk, "班", 20)[0], "student_ids": _students(desk, size)}


def leaving(desk, size):
    tool, arguments = joining(desk, size)
    desk.call(tool, **arguments)
    return tool, arguments | {"action": "leave"}


def series(desk, size):
    class_id, _ = _class(desk, "班", 0)
    _students(desk, size, class_id=class_id)
    return "schedule_sessions", {"target_id": class_id, "items": _weeks(40)}


def make_ups(desk, size):
    tool, arguments = cancelling(desk, size)
    class_id = desk.call(tool, **arguments)["target_id"]
    return "schedule_sessions", {"target_id": class_id, "items": _weeks(10), "makeup": True}


def cancelling(desk, size):
    class_id, session_ids = _class(desk, "班", 20)
    _students(desk, size, class_id=class_id)
    return "update_session", {"session_id": session_ids[0], "action": "cancel", "scope": "following"}


def restoring(desk, size):
    tool, arguments = cancelling(desk, size)
    desk.call(tool, **arguments)
    return tool, arguments | {"action": "restore"}


def deleting_sessions(desk, size):
    tool, arguments = cancelling(desk, size)
    return tool, arguments | {"action": "delete"}


def whole_day(desk, size):
    cancelling(desk, size)
    return "change_day", {"date": str(FIRST_DAY), "action": "cancel"}


def moving(desk, size):
    tool, arguments = cancelling(desk, size)
    return tool, arguments | {"action": "reschedule", "start": "14:00"}


def roll_call(desk, size):
    return "take_attendance", {"session_id": cancelling(desk, size)[1]["session_id"]}


def marks(desk, size):
    paper_id = desk.call("ingest_items", items=_items(desk, 25), paper_name="月考")["paper_id"]
    results = [{"student_id": key, "wrong": [n % 25 + 1]} for n, key in enumerate(_students(desk, size))]
    return "submit_review", {"paper_id": paper_id, "students": results}


def marks_file(desk, size):
    paper_id = desk.call("ingest_items", items=_items(desk, 25), paper_name="月考")["paper_id"]
    _students(desk, size)
    rows = [
        "姓名" + "".join(f",{n}(4分)" for n in range(1, 26)),
        *(f"学生{n}" + ",3" * 25 for n in range(size)),
    ]
    return "import_marks", {"paper_id": paper_id, "file": desk.upload("成绩.csv", "\n".join(rows).encode())}


def ingesting(desk, size):
    return "ingest_items", {"items": _items(desk, size), "paper_name": "题集"}


def ingesting_answers(desk, size):
    tool, arguments = ingesting(desk, size)
    desk.call(tool, **arguments)
    return tool, {"items": [item | {"answer": "1"} for item in arguments["items"]]}


def importing(desk, size):
    topic = desk.call("import_kg_tree", name="数学", nodes=["方程"])["root_id"]
    text = "".join(f"{n % 100 + 1}. {_stem(n)}\n【答案】{n + 1}\n\n" for n in range(size))
    file = desk.upload("题集.txt", text.encode())
    return "import_paper", {"file": file, "knowledge_id": topic}


def labelling(desk, size):
    topic = desk.call("import_kg_tree", name="数学", nodes=["方程"])["root_id"]
    labels = {"difficulty": 3, "knowledge_ids": [topic], "tags": ["易错"], "solution_outline": "移项"}
    return "label_question", {"items": [labels | {"question_id": key} for key in _questions(desk, size)]}


def editing(desk, size):
    edits = [{"question_id": key, "stem": f"改过的第 {n} 题"} for n, key in enumerate(_questions(desk, size))]
    return "update_question", {"items": edits}


def deleting(desk, size):
    shared = [item | {"shared": True} for item in _items(desk, size)]
    return "delete_questions", {
        "ids": [r["question_id"] for r in desk.call("ingest_items", items=shared)["results"]]
    }


def tree(desk, size):
    file = _csv(desk, "章,节", (f"第{n // 10}章,知识点{n}" for n in range(size)))
    return "import_kg_tree", {"file": file, "name": "数学"}


def journals(desk, size):
    return "import_journals", {"file": _csv(desk, "Title,AJG 2024", (f"Journal {n},3" for n in range(size)))}


# With the size that a large school gives each: students, questions, topics or journals.
BULK_WRITES = {
    roster: 5000,
    roster_again: 5000,
    joining: 200,
    leaving: 200,
    series: 200,
    make_ups: 200,
    cancelling: 200,
    restoring: 200,
    deleting_sessions: 200,
    whole_day: 200,
    moving: 200,
    roll_call: 200,
    marks: 500,
    marks_file: 500,
    ingesting: 2000,
    ingesting_answers: 2000,
    importing: 2000,
    labelling: 2000,
    editing: 2000,
    deleting: 2000,
    tree: 5000,
    journals: 2000,
}
