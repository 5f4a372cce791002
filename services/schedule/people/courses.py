"""Courses, which come into being when first named, and who takes them outside a class."""

from services.core.context import Context
from services.core.names import fold
from storage.base import new_id
from storage.schedule import calendar, people
from storage.schedule.tables import Course, Enrolment, TeachTarget


def ensure_course(ctx: Context, name: str) -> Course:
    course = people.find_course(ctx.db, fold(name))
    if course is None:
        course = Course(id=new_id("co"), name=name, name_key=fold(name))
        ctx.db.add(course)
    return course


def ensure_enrolled(ctx: Context, student: TeachTarget, course: Course, tutor_id: str | None = None) -> bool:
    """Enrols the student without a class, unless they take the course already. True when that is new."""
    taken = [e for e in calendar.list_enrolments(ctx.db, student.id, ctx.today()) if e.course is course]
    if any(tutor_id in (None, enrolment.tutor_id) for enrolment in taken):
        return False
    ctx.db.add(
        Enrolment(id=new_id("en"), student=student, course=course, tutor_id=tutor_id, joined_on=ctx.today())
    )
    return True
