"""Listing a week, and a slot query, in a large school against one a tenth its size.

python -m benchmarks.school_size

Both hold the same sessions in the week in view. The large one has ten times the students, classes and
sessions; its other sessions lie in the 100 weeks around that week, in the same courses.
"""

import statistics
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import insert

from services.accounts.identity import BUILT_IN_ADMIN
from services.admin.startup import prepare
from services.core.context import Actor, Context
from services.core.operation import call
from services.core.service import Service
from services.schedule.changes.availability import query_available_slots
from services.schedule.timetable.listing import list_schedule
from storage.accounts import Account
from storage.schedule.tables import Booking, ClassSession, Course, TeachTarget
from tests.support.desk import settings_of

MONDAY = datetime(2027, 3, 1, 1, tzinfo=UTC)
IN_VIEW, CLASS_SIZE, COURSES, ROUNDS = 100, 5, 10, 40
WEEK = {"start": "2027-03-01", "end": "2027-03-07"}
SLOT = {"course_name": "course0", "original_date": "2027-03-01", "target_date": "2027-03-03"}


def named(prefix, number, **more):
    name = f"{prefix}{number}"
    return {"id": name, "name": name, "name_key": name} | more


def session_row(number, classes):
    week = 0 if number < IN_VIEW else (number // 7 % 50 + 1) * (1 if number // 350 % 2 else -1)
    start = MONDAY + timedelta(weeks=week, days=number % 7, hours=number % 11)
    group = number % classes
    return {
        "id": f"session{number}",
        "target_id": f"class{group}",
        "course_id": f"course{group % COURSES}",
        "teacher_id": f"teacher{group // 10}",
        "starts_at": start,
        "ends_at": start + timedelta(hours=1),
        "location": "",
        "content": "",
        "status": "scheduled",
        # Wednesdays are full, so the slot query has to look for alternatives.
        "capacity": CLASS_SIZE + (number % 7 != 2),
        "seats_taken": CLASS_SIZE,
        "unnamed_seats": 0,
    }


def build(home, students, sessions):
    service = Service.of(
        settings_of({"home": home, "database_url": None}), lambda: MONDAY - timedelta(days=1)
    )
    prepare(service)
    classes = students // CLASS_SIZE
    made = {"created_at": MONDAY}
    rows = [
        (Account, [named("teacher", n, role="teacher") for n in range(classes // 10)]),
        (Course, [named("course", n) for n in range(COURSES)]),
        (TeachTarget, [named("student", n, kind="student", **made) for n in range(students)]),
        (
            TeachTarget,
            [named("class", n, kind="class", teacher_id=f"teacher{n // 10}", **made) for n in range(classes)],
        ),
        (ClassSession, [session_row(n, classes) for n in range(sessions)]),
        (
            Booking,
            [
                {
                    "id": f"seat{n}-{seat}",
                    "session_id": f"session{n}",
                    "student_id": f"student{n % classes * CLASS_SIZE + seat}",
                    "status": "booked",
                }
                for n in range(sessions)
                for seat in range(CLASS_SIZE)
            ],
        ),
    ]
    with service.database.transaction(write=True) as db:
        for model, values in rows:
            db.execute(insert(model.__table__), values)
    return service


def compare(label, schools, actor, function, arguments):
    """The two schools take turns, so that a busy machine slows both."""
    seconds = [[], []]
    for _ in range(ROUNDS):
        for spent, service in zip(seconds, schools, strict=True):
            began = time.perf_counter()
            call(Context(service, actor), function, **arguments)
            spent.append(time.perf_counter() - began)
    small, large = (statistics.median(spent) * 1000 for spent in seconds)
    print(f"{label:24} small {small:6.2f} ms   large {large:6.2f} ms   ratio {large / small:.2f}")


def main():
    with TemporaryDirectory() as folder:
        schools = [build(Path(folder, "small"), 2_000, 10_000), build(Path(folder, "large"), 20_000, 100_000)]
        weeks = [call(Context(service, BUILT_IN_ADMIN), list_schedule, **WEEK) for service in schools]
        assert weeks[0] == weeks[1]
        assert weeks[0].total == IN_VIEW
        compare("the school's week", schools, BUILT_IN_ADMIN, list_schedule, WEEK)
        compare("one teacher's week", schools, Actor("teacher0", "teacher0", "teacher"), list_schedule, WEEK)
        compare("slot query", schools, BUILT_IN_ADMIN, query_available_slots, SLOT)
        for service in schools:
            service.database.close()


if __name__ == "__main__":
    main()
