"""Courses, which come into being when first named, and who takes them outside a class."""

from collections.abc import Collection
from difflib import get_close_matches

from services.core.context import Context
from services.core.names import fold
from storage.base import new_id
from storage.schedule import calendar, people
from storage.schedule.tables import Course, Enrolment, TeachTarget

_ALIKE = 0.7


def probably_meant(name: str, courses: Collection[str]) -> list[str]:
    """The courses whose names are so like a new one that it is probably mistyped."""
    return [] if fold(name) in map(fold, courses) else get_close_matches(name, courses, cutoff=_ALIKE)


def ensure_course(ctx: Context, name: str) -> Course:
    course = people.find_course(ctx.db, fold(name))
    if course is None:
        course = Course(id=new_id("co"), name=name, name_key=fold(name))
        ctx.db.add(course)
    return course


def ensure_enrolled(ctx: Context, student: TeachTarget, course: Course, tutor_id: str | None = None) -> bool:
    """Enrols the student without a class, unless they take the course already. True when that is new."""
    known = list(calendar.list_enrolments(ctx.db, student.id, ctx.today()))
    return ensure_among(ctx, known, student, course, tutor_id)


def ensure_among(
    ctx: Context, known: list[Enrolment], student: TeachTarget, course: Course, tutor_id: str | None = None
) -> bool:
    """`ensure_enrolled` for a caller who holds the student's enrolments. A new one is added to them."""
    if any(e.course is course and tutor_id in (None, e.tutor_id) for e in known):
        return False
    known.append(
        Enrolment(id=new_id("en"), student=student, course=course, tutor_id=tutor_id, joined_on=ctx.today())
    )
    ctx.db.add(known[-1])
    return True
