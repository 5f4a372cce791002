"""Students join and leave classes, and their seats follow."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import Field

from services.core.context import Context
from services.core.dates import Day
from services.core.operation import operation
from services.core.problems import Problem, Warnings
from services.core.schemas import Id, Ids, Written, labelled
from services.schedule import access, holds, seats
from services.schedule.clashes import Clash
from services.schedule.deadlines import lock_calendar
from services.schedule.fields import Force
from services.schedule.people.admissions import Admissions
from services.schedule.times import day_span, slot_time
from storage.errors import InvalidInput
from storage.schedule import calendar, people
from storage.schedule.tables import CHARGED, Booking, TeachTarget


class Enrolled(Written):
    class_id: str
    student_count: int = Field(description="The class's members now.")
    changed: list[str] = Field(description="The students who joined or left; the others already had.")
    seats_booked: int = 0
    seats_freed: int = 0
    conflicts: list[Clash] = Field(default_factory=list, description="Those that were forced.")
    warnings: Warnings = Field(default_factory=list)


@operation(access="teacher", write=True, destructive=True)
def enroll_students(
    ctx: Context,
    *,
    class_id: Annotated[Id, Field(description="The class's target_id.")],
    student_ids: Annotated[Ids, Field(min_length=1, description="The students' target_ids.")],
    action: Annotated[
        Literal["join", "leave", "transfer"],
        labelled(
            {
                "入班": "join",
                "加入": "join",
                "报名": "join",
                "退班": "leave",
                "退出": "leave",
                "转班": "transfer",
            }
        ),
        Field(description="join the class, transfer to it, or leave it. For one absence use update_session."),
    ] = "join",
    from_date: Annotated[Day | None, Field(description="The first day it applies. By default, now.")] = None,
    from_class_id: Annotated[
        Id | None, Field(description="transfer: the class they leave. By default, theirs in the same course.")
    ] = None,
    force: Force = False,
) -> Enrolled:
    """Put students into a class, which books its coming sessions, or take them out, which frees those seats.

    All or nothing: a full class, a full session or a student who is busy at that time is a CONFLICT that
    names it. Hours and past attendance stay as they are. A refused transfer changes neither class.
    """
    lock_calendar(ctx)
    group = access.get_target(ctx, class_id, "class")
    students = access.get_students(ctx, dict.fromkeys(student_ids))
    if from_class_id and action == "leave":
        raise InvalidInput("from_class_id belongs to a transfer. To leave a class, give it as class_id.")
    if from_class_id or action == "transfer":
        old = access.get_target(ctx, from_class_id, "class") if from_class_id else None
        result = _transfer(ctx, old, group, students, from_date, force=force)
    elif action == "join":
        result = join(ctx, group, students, from_date, force=force)
    else:
        result = leave(ctx, group, students, from_date)
    ctx.audit(f"{'transfer' if from_class_id else action} {group.id}: {', '.join(result.changed)}")
    return result


def members(ctx: Context, target: TeachTarget) -> list[TeachTarget]:
    """A class's students today, by name; for a student, that student."""
    if target.kind == "student":
        return [target]
    students = {e.student for e in people.list_memberships(ctx.db, [target.id], ctx.today())}
    return sorted(students, key=lambda student: (student.name_key, student.id))


def join(
    ctx: Context, group: TeachTarget, students: Sequence[TeachTarget], day: date | None, *, force: bool
) -> Enrolled:
    admissions = Admissions(ctx, students, day)
    [admission] = admissions.check([group], students, force=force)
    admissions.admit(admission)
    admissions.save()
    result = _result(ctx, group, admission.new)
    result.seats_booked, result.conflicts = sum(map(len, admission.wanted.values())), admission.forced
    return result


def leave(ctx: Context, group: TeachTarget, students: Sequence[TeachTarget], day: date | None) -> Enrolled:
    last, since = day or ctx.today(), day_span(day, ctx.zone)[0] if day else ctx.now()
    bookings, gone = calendar.bookings_of(ctx.db, [student.id for student in students]), set()
    for enrolment in people.list_memberships(ctx.db, [group.id], min(last, ctx.today())):
        if enrolment.student_id in bookings and (enrolment.left_on is None or enrolment.left_on > last):
            enrolment.left_on = last
            gone.add(enrolment.student)
    runs = _lessons_given_up(ctx, group, bookings, since)
    removed = {booking for run in runs for booking in run}
    holds.undo(ctx.db, runs, ctx.now(), "LEFT_CLASS")
    result = _result(ctx, group, [student for student in students if student in gone])
    result.seats_freed = sum(booking.status in ("booked", "held") for booking in removed)
    result.warnings = [
        Problem(
            "seat_kept",
            f"{student.name} keeps the seat at {slot_time(kept.session.starts_at, ctx.zone)} (session "
            f"{kept.session_id}), which stands in for another lesson. To free it, record a leave there.",
            f"{student.name}在 {slot_time(kept.session.starts_at, ctx.zone)} 的补课仍然保留。",
        )
        for student in students
        for kept in bookings[student.id]
        if kept not in removed
        and kept.status == "booked"
        and kept.replaces_id
        and kept.session.course_id == group.course_id
        and kept.session.starts_at >= since
    ]
    return result


def _transfer(
    ctx: Context,
    old: TeachTarget | None,
    new: TeachTarget,
    students: Sequence[TeachTarget],
    day: date | None,
    *,
    force: bool,
) -> Enrolled:
    """Whoever has made this transfer already stays as they are."""
    classes = defaultdict(list)
    for enrolment in people.list_memberships(ctx.db, [student.id for student in students], ctx.today()):
        if enrolment.in_class and enrolment.left_on is None and access.may_act_on(ctx, enrolment):
            classes[enrolment.student].append(enrolment.in_class)
    leaving = defaultdict(list)
    for student in students:
        others = [group for group in classes[student] if group is not new]
        found = [group for group in others if (group is old if old else group.course_id == new.course_id)]
        if len(found) == 1:
            leaving[found[0]].append(student)
        elif found or new not in classes[student]:
            raise InvalidInput(
                f"{student.name} is in {'、'.join(group.name for group in others) or 'no class of yours'}. "
                "Give the class that they leave as from_class_id, or use the action join.",
                zh=f"请选择{student.name}现在所在的班级。",
            )
    left = [leave(ctx, group, members, day) for group, members in leaving.items()]
    result = join(ctx, new, students, day, force=force)
    result.seats_freed = sum(each.seats_freed for each in left)
    result.warnings = [warning for each in left for warning in each.warnings]
    if old and old.course_id != new.course_id:
        result.warnings.append(
            Problem(
                "other_course",
                f"{new.name} teaches another course, so it does not draw on the same hours.",
                f"{new.name}是另一门课程，原来的课时不能用于这个班。",
            )
        )
    return result


def _lessons_given_up(
    ctx: Context, group: TeachTarget, bookings: Mapping[str, Sequence[Booking]], since: datetime
) -> list[list[Booking]]:
    """The class's coming lessons, each with wherever it has been moved to. What was charged stays."""
    runs = (
        [booking, *seats.replacements(booking, theirs)]
        for theirs in bookings.values()
        for booking in theirs
        if booking.session.target_id == group.id
        and not booking.replaces_id
        and booking.session.starts_at >= since
    )
    return [run for run in runs if run[-1].status not in CHARGED]


def _result(ctx: Context, group: TeachTarget, changed: Sequence[TeachTarget]) -> Enrolled:
    return Enrolled(
        class_id=group.id,
        student_count=people.count_members(ctx.db, group.id, ctx.today()),
        changed=[student.id for student in changed],
        view_url=access.target_url(ctx, group),
    )
