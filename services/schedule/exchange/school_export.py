"""Writes the calendar as a school file."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from typing import Any

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Model
from services.schedule.deadlines import reading_calendar
from services.schedule.exchange.school_file import default_class_name
from services.schedule.times import slot_time
from storage.schedule import school
from storage.schedule.school import School
from storage.schedule.tables import SEATED, ChangeRequest, ClassSession

JsonRow = dict[str, Any]


class SchoolExport(Model):
    courses: list[JsonRow]
    slots: list[JsonRow]
    requests: list[JsonRow]


@operation(access="admin", manual=True)
def export_school(ctx: Context) -> SchoolExport:
    """The school file as of now: enrolments, sessions with their current seat counts, and every request."""
    with reading_calendar(ctx) as tx:
        stored = school.load(tx.db)
        people = _people(stored)
        return SchoolExport(
            courses=_course_rows(tx, stored, people),
            slots=[_slot_row(tx, session, people) for session in stored.sessions],
            requests=[request_row(tx, request) for request in stored.requests],
        )


def request_row(ctx: Context, request: ChangeRequest) -> JsonRow:
    # Staff may leave out the digits, but a reader of the file needs them to tell namesakes apart.
    student = None if request.imported else request.student
    return {
        "student_name": student.name if student else request.student_name,
        "phone_last4": student.phone_last4 if student else request.phone_last4,
        "from_slot_id": request.from_session_id,
        "slot_id": request.to_session_id,
        "status": request.status,
        "timestamp": timestamp(ctx, request.created_at),
        "reason": request.reason,
    } | (request.imported or {})


def timestamp(ctx: Context, moment: datetime) -> str:
    return moment.astimezone(ctx.zone).isoformat(timespec="seconds")


def _people(stored: School) -> dict[str, JsonRow]:
    """How the file names each student, by id."""
    students = [target for target in stored.targets if target.kind == "student"]
    alike = Counter((student.name_key, student.phone_last4) for student in students)
    return {
        student.id: {"student_name": student.name, "phone_last4": student.phone_last4}
        | ({"target_id": student.id} if alike[student.name_key, student.phone_last4] > 1 else {})
        for student in students
    }


def _course_rows(ctx: Context, stored: School, people: dict[str, JsonRow]) -> list[JsonRow]:
    slot_ids, owed = defaultdict(list), defaultdict(list)
    made_up = {booking.replaces_id for booking in stored.bookings if booking.status != "held"}
    for booking in sorted(stored.bookings, key=lambda b: (b.session.starts_at, b.session_id)):
        pair = booking.student, booking.session.course
        # A held seat is told by its pending request.
        if booking.status in SEATED and booking.status != "held":
            slot_ids[pair].append(booking.session_id)
        elif booking.status == "leave" and not booking.waived and booking.id not in made_up:
            owed[pair].append(booking.session_id)
    today = ctx.today()
    current = {(e.student, e.course) for e in stored.enrolments if e.left_on is None or e.left_on > today}
    return [
        people[student.id]
        | {"course_name": course.name, "slot_ids": slot_ids[student, course]}
        | ({"leave_slot_ids": owed[student, course]} if owed[student, course] else {})
        for student, course in sorted(current, key=lambda p: (p[0].name, p[0].phone[-4:], p[1].name, p[0].id))
    ]


def _slot_row(ctx: Context, session: ClassSession, people: dict[str, JsonRow]) -> JsonRow:
    row: JsonRow = {
        "slot_id": session.id,
        "course_name": session.course.name,
        "time": slot_time(session.starts_at, ctx.zone),
        "minutes": (session.ends_at - session.starts_at) // timedelta(minutes=1),
        "teacher": session.teacher.name,
        "content": session.content,
        "location": session.location,
        "capacity": session.capacity,
        "booked": session.seats_taken,
    }
    if session.status == "cancelled":
        row["cancelled"] = True
    if session.target.kind == "student":
        row["one_to_one"] = people[session.target_id]
    elif session.target.name != default_class_name(session.course.name, session.teacher.name):
        row["class_name"] = session.target.name
    return row
