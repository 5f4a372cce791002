"""Short ways to set up a school through the office tools."""

import io

from openpyxl import Workbook


def new_class(desk, name="A班", **more):
    details = {"course_name": "数学", "teacher": "李老师"} | more
    return desk.call("create_teach_target", kind="class", name=name, **details)["target_id"]


def new_student(desk, name="张三", *class_ids, **more):
    student_id = desk.call("create_teach_target", kind="student", name=name, **more)["target_id"]
    for class_id in class_ids:
        desk.call("enroll_students", class_id=class_id, student_ids=[student_id])
    return student_id


def meeting(day, start="09:00", end="10:30", **more):
    return {"date": day, "start": start, "end": end} | more


def schedule(desk, target_id, *days, **more):
    items = [day if isinstance(day, dict) else meeting(day) for day in days]
    reply = desk.call("schedule_sessions", target_id=target_id, items=items, **more)
    assert len(reply["created"]) == len(days), reply
    return [session["session_id"] for session in reply["created"]]


def update(desk, session_id, action, **more):
    return desk.call("update_session", session_id=session_id, action=action, **more)


def sessions(desk, **filters):
    return desk.call("list_schedule", start="2026-01-01", end="2028-12-31", **filters)["items"]


def account(desk, student_id):
    """The hours left and the make-ups owed, in the student's one course."""
    [balance] = desk.call("get_hours", student_id=student_id)["balances"]
    return balance["hours"], balance["makeups_owed"]


def xlsx(rows, edit=lambda sheet: None):
    book, file = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    edit(book.active)
    book.save(file)
    return file.getvalue()
