"""A new school's autumn term, through the office view alone."""

import base64
from datetime import datetime

import pytest

from tests.schedule.office import xlsx

# 26 September is in the Mid-Autumn break, and 3 October in the National Day one.
WEEKLY_SATURDAYS = ["09-05", "09-12", "09-19", "10-10", "10-17", "10-24", "10-31"]
# Weeks 1, 3, 5, 7 and 9 from Monday 31 August. The Sunday of week 5 is 4 October, inside the holiday.
ODD_SUNDAYS = ["09-06", "09-20", "10-18", "11-01"]


@pytest.mark.over_mcp
def test_a_term_ends_with_the_balances_worked_out_by_hand(desk):
    office, calls = desk.view("office"), []

    def call(tool, **arguments):
        calls.append(tool)
        return office.call(tool, **arguments)

    def on(day):
        desk.clock.set(datetime.fromisoformat(f"2026-{day}T07:00+08:00"))

    # Ten maths classes meet each Saturday for 2 hours' credit, ten English ones on odd Sundays for 1.5.
    on("08-28")
    classes = [
        call(
            "create_teach_target",
            kind="class",
            name=f"{n}班",
            course_name="数学" if n < 10 else "英语",
            teacher=f"老师{n % 5}",
            location=f"10{n % 5}",
            capacity=11,
            hours_per_session=2 if n < 10 else 1.5,
        )["target_id"]
        for n in range(20)
    ]
    rows = [["秋季学员名单"], ["姓名", "家长电话", "班级", "课程", "剩余课时"]]
    rows += [
        [f"学生{n}", 13800000000 + n, f"{n // 10}班", "数学" if n < 100 else "英语", 30 + n % 4 / 2]
        for n in range(200)
    ]
    upload = call("upload_file", filename="名单.xlsx", content_base64=base64.b64encode(xlsx(rows)).decode())
    roster = call("import_roster", file=upload["file"])
    assert (roster["created"], roster["skipped"]) == (200, [])
    student = [row["target_id"] for row in roster["students"]]
    term = []
    for n, class_id in enumerate(classes):
        start, end = ("09:00", "11:00") if n % 10 < 5 else ("11:00", "13:00")
        rule = {"weekdays": [6]} if n < 10 else {"weekdays": [7], "weeks": "odd"}
        rule |= {"from": "2026-08-31", "until": "2026-11-01", "start": start, "end": end}
        reply = call("schedule_sessions", target_id=class_id, repeat=rule)
        term.append({session["date"][5:]: session["session_id"] for session in reply["created"]})
        assert list(term[n]) == (WEEKLY_SATURDAYS if n < 10 else ODD_SUNDAYS)
        assert reply["skipped"][-1]["date"] == ("2026-10-03" if n < 10 else "2026-10-04")
        assert ("2026-10-10" if n < 10 else "2026-09-20") in "".join(reply["warnings"])
    assert len(calls) == 42

    def move(n, original, session_day, into):
        request = call(
            "submit_schedule_change",
            student_name=f"学生{n}",
            phone_last4=f"{n:04}",
            original_date=f"2026-{original}",
            target_date=f"2026-{session_day}",
            slot_id=term[into][session_day],
        )
        reviewed = call("review_schedule_change", request_id=request["request_id"], decision="approve")
        assert reviewed["status"] == "SUCCESS"

    on("09-01")
    call("update_session", session_id=term[0]["09-12"], action="leave", student_id=student[0])
    move(0, "09-12", "09-19", into=5)
    call("update_session", session_id=term[0]["09-12"], action="请假", student_id=student[1])
    move(10, "09-19", "10-10", into=6)
    call("update_session", session_id=term[2]["10-17"], action="cancel")
    call("update_session", session_id=term[3]["10-24"], action="substitute", teacher="代课老师")
    call("add_hours", student_id=student[199], course_name="英语", hours=10)

    on("11-02")
    exceptions = {term[4]["09-05"]: {"absent": [student[40], student[41]], "leave": [student[42]]}}
    for session in call("list_schedule", start="2026-08-31", end="2026-11-01")["items"]:
        if session["status"] != "cancelled":
            call(
                "take_attendance",
                session_id=session["session_id"],
                **exceptions.get(session["session_id"], {}),
            )
    call("take_attendance", session_id=term[4]["09-05"], leave=[student[41]], present=[student[42]])

    expected = {n: [30 + n % 4 / 2 - (7 * 2 if n < 100 else 4 * 1.5), 0] for n in range(200)}
    for n in (1, *range(20, 30), 41):  # a leave never made up, the cancelled class, a corrected absence
        expected[n] = [expected[n][0] + 2, 1]
    expected[199][0] += 10
    balances = call("get_hours")["balances"]
    assert {student.index(b["student_id"]): [b["hours"], b["makeups_owed"]] for b in balances} == expected
    [covered] = call("list_schedule", start="2026-08-31", end="2026-11-01", teacher="代课老师")["items"]
    assert (covered["session_id"], covered["status"]) == (term[3]["10-24"], "done")
    assert len(call("get_hours", below=16.5)["balances"]) == sum(h < 16.5 for h, _ in expected.values())
