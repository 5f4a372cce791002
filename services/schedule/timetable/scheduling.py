"""Puts new sessions on the calendar."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Annotated

from pydantic import Field

from services.accounts.teachers import ensure_teacher
from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.problems import Problem, Warnings
from services.core.schemas import Id, Written
from services.schedule import access, clashes, seats
from services.schedule.clashes import Claim, Clash
from services.schedule.deadlines import lock_calendar
from services.schedule.fields import Force, Line
from services.schedule.people.admissions import require_active
from services.schedule.people.courses import ensure_course, ensure_enrolled
from services.schedule.plans import binding
from services.schedule.timetable.listing import SessionSummary, summarise, week_url
from services.schedule.timetable.recurrence import Meeting, Repeat, Skipped, calendar_warnings, expand
from storage.accounts import Account
from storage.base import new_id
from storage.errors import Conflict, InvalidInput
from storage.schedule import calendar, people, timetable
from storage.schedule.tables import Booking, ClassSession, Course, CoursePlan, Enrolment, TeachTarget

# The seats in a session of a class that has no capacity.
UNLIMITED = 9999
ONE_TO_ONE = "一对一"


class Scheduled(Written):
    created: list[SessionSummary]
    conflicts: list[Clash]
    skipped: list[Skipped]
    warnings: Warnings


@operation(access="teacher", write=True, destructive=False)
def schedule_sessions(
    ctx: Context,
    *,
    target_id: Annotated[Id, Field(description="The class, or the student taught one-to-one.")],
    items: Annotated[list[Meeting] | None, Field(description="Sessions on single dates.")] = None,
    repeat: Annotated[Repeat | None, Field(description="A weekly rule, over two years at most.")] = None,
    course_name: Annotated[
        Line | None, Field(description="For a student: the course whose hours these sessions use.")
    ] = None,
    teacher: Annotated[
        Line | None, Field(description="By default the target's teacher, else the caller.")
    ] = None,
    plan_id: Annotated[
        Id | None, Field(description="Give this plan's waiting lessons to the new sessions, in order.")
    ] = None,
    makeup: Annotated[
        bool,
        Field(description="Make-ups (补课): each uses one that is owed, and a class's books nobody else."),
    ] = False,
    force: Force = False,
) -> Scheduled:
    """Schedule sessions for a class or a one-to-one student, from dates, a weekly rule or both, and book the
    class's members into them. Past dates are allowed.

    Check `conflicts`: if a teacher, room or student would be in two places, nothing is saved and `created` is
    empty, unless you pass force. `skipped` lists holidays and sessions that exist already, so repeating a
    call adds nothing. Tell the teacher the `warnings`.
    """
    lock_calendar(ctx)
    target = access.get_target(ctx, target_id)
    require_active(target)
    if not items and not repeat:
        raise InvalidInput("Give items, repeat or both.")
    plan = _plan_for(ctx, target, plan_id) if plan_id else None
    repeated, skipped = expand(repeat) if repeat else ([], [])
    meetings = sorted([*repeated, *(items or ())], key=lambda meeting: (meeting.date, meeting.start))
    days = [meeting.date for meeting in meetings]
    result = Scheduled(
        created=[],
        conflicts=[],
        skipped=skipped,
        warnings=calendar_warnings(days, warn_of_holidays=[item.date for item in items or ()]),
        view_url=week_url(ctx, days[0] if days else skipped[0].date, target_id=target.id),
    )
    with ctx.db.begin_nested() as attempt:
        course, tutor = _course(ctx, target, course_name, result), _teacher(ctx, target, teacher)
        claims = _claims(ctx, target, course, tutor, meetings, result)
        owed = _owed(ctx, course, claims) if makeup else {}
        if makeup and target.kind == "class":
            claims = _for_those_owed(claims, owed, result)
        result.conflicts = clashes.find(ctx, [claim for claim, _ in claims])
        if result.conflicts and not force:
            attempt.rollback()  # a new teacher or course may have been made
            result.warnings.insert(
                0,
                Problem(
                    "conflicts",
                    f"Nothing was saved, because of the conflicts. {clashes.ADVICE}",
                    "时间冲突，没有排课。",
                ),
            )
            return result
    sessions = [_create(ctx, target, course, claim, content) for claim, content in claims]
    coming = {session: _students(claim) for session, (claim, _) in zip(sessions, claims, strict=True)}
    for session in sessions:
        session.makeup = makeup
    _book(ctx, coming, owed)
    if target.kind == "student":
        ensure_enrolled(ctx, target, course, tutor.id)
    ctx.db.flush()
    if plan and sessions:
        _bind(ctx, plan, sessions, result)
    result.created = [summarise(ctx, session) for session in sessions]
    ctx.audit(f"{len(sessions)} sessions for {target.id}" + ", forced" * bool(result.conflicts))
    return result


def _plan_for(ctx: Context, target: TeachTarget, plan_id: str) -> CoursePlan:
    plan = access.get_plan(ctx, plan_id)
    if plan.target_id != target.id:
        raise InvalidInput(f"The plan {plan.name} is for {plan.target.name}, not for {target.name}.")
    return plan


def _teacher(ctx: Context, target: TeachTarget, name: str | None) -> Account:
    if name:
        return ensure_teacher(ctx, name)
    return ctx.db.get_one(Account, access.teacher_scope(ctx) or target.teacher_id or ctx.actor.id)


def _course(ctx: Context, target: TeachTarget, name: str | None, result: Scheduled) -> Course:
    if target.kind == "class":
        assert target.course is not None
        if name and fold(name) != target.course.name_key:
            raise InvalidInput(f"{target.name} is a class of {target.course.name}. Leave course_name out.")
        return target.course
    if name:
        return ensure_course(ctx, name)
    if target.course:
        return target.course
    taken = sorted({e.course.name for e in calendar.list_enrolments(ctx.db, target.id, ctx.today())})
    if len(taken) > 1:
        raise InvalidInput(f"{target.name} takes {'、'.join(taken)}. Say which with course_name.")
    course = ensure_course(ctx, taken[0] if taken else ONE_TO_ONE)
    result.warnings.append(
        Problem(
            "course_assumed",
            f"No course_name was given, so these sessions use the hours of {course.name}.",
            f"这些课扣“{course.name}”的课时。",
        )
    )
    return course


def _claims(
    ctx: Context,
    target: TeachTarget,
    course: Course,
    teacher: Account,
    meetings: Sequence[Meeting],
    result: Scheduled,
) -> list[tuple[Claim, str]]:
    """What each meeting needs, with its content. One that is on the calendar already is skipped."""
    stored = {
        (s.starts_at, s.ends_at, fold(s.location)): s
        for s in timetable.list_of_target(ctx.db, target.id)
        if s.status != "cancelled" and s.course_id == course.id and s.teacher_id == teacher.id
    }
    memberships = people.list_memberships(ctx.db, [target.id], ctx.today()) if target.kind == "class" else []
    claims = []
    for meeting in meetings:
        start, end = (datetime.combine(meeting.date, at, ctx.zone) for at in (meeting.start, meeting.end))
        location = target.location if meeting.location is None else meeting.location
        if known := stored.get((start, end, fold(location))):
            result.skipped.append(Skipped(date=meeting.date, reason="already scheduled", session_id=known.id))
        else:
            targets = [target, *_members_on(memberships, max(meeting.date, ctx.today()))]
            claims.append((Claim(start, end, teacher, location, targets), meeting.content))
    return claims


def _members_on(memberships: Sequence[Enrolment], day: date) -> list[TeachTarget]:
    return [e.student for e in memberships if e.joined_on <= day and (e.left_on is None or e.left_on > day)]


def _for_those_owed(
    claims: Sequence[tuple[Claim, str]], owed: Mapping[str, Sequence[Booking]], result: Scheduled
) -> list[tuple[Claim, str]]:
    """A class's make-up takes only the members who still have one to come."""
    left, narrowed = {student_id: len(leaves) for student_id, leaves in owed.items()}, []
    for claim, content in claims:
        group, *members = claim.targets
        coming = [student for student in members if left[student.id]]
        for student in coming:
            left[student.id] -= 1
        if not coming:
            result.warnings.append(
                Problem(
                    "nobody_owed",
                    f"Nobody is owed a make-up on {claim.starts_at:%Y-%m-%d}, so nobody is booked.",
                    f"没有学员需要补课，{claim.starts_at:%Y-%m-%d} 这节课的名单是空的。",
                )
            )
        narrowed.append((replace(claim, targets=[group, *coming]), content))
    return narrowed


def _students(claim: Claim) -> list[TeachTarget]:
    return [student for student in claim.targets if student.kind == "student"]


def _create(ctx: Context, target: TeachTarget, course: Course, claim: Claim, content: str) -> ClassSession:
    students = _students(claim)
    capacity = 1 if target.kind == "student" else UNLIMITED if target.capacity is None else target.capacity
    if len(students) > capacity:
        raise Conflict(
            f"{target.name} has {len(students)} members but {capacity} seats. Raise its capacity.",
            zh=f"{target.name}的人数超过了上限，请先提高人数上限。",
        )
    session = ClassSession(
        id=new_id("se"),
        target=target,
        course=course,
        teacher=claim.teacher,
        starts_at=claim.starts_at,
        ends_at=claim.ends_at,
        location=claim.location,
        content=content,
        status="scheduled",
        capacity=capacity,
        seats_taken=0,
        unnamed_seats=0,
    )
    ctx.db.add(session)
    return session


def _book(
    ctx: Context, coming: Mapping[ClassSession, Sequence[TeachTarget]], owed: Mapping[str, Sequence[Booking]]
) -> None:
    batch, unused = seats.Batch(), {student_id: iter(leaves) for student_id, leaves in owed.items()}
    for session, students in coming.items():
        for student in students:
            batch.book(session, student, replaces=next(unused[student.id], None) if owed else None)
    batch.save(ctx.db)


def _owed(ctx: Context, course: Course, claims: Sequence[tuple[Claim, str]]) -> dict[str, list[Booking]]:
    """Each student's leaves in the course that have no make-up yet, oldest first."""
    ids = {student.id for claim, _ in claims for student in _students(claim)}
    owed = {}
    for student_id, theirs in calendar.bookings_of(ctx.db, ids).items():
        replaced = {booking.replaces_id for booking in theirs}
        leaves = (b for b in theirs if b.status == "leave" and b.session.course_id == course.id)
        owed[student_id] = [leave for leave in leaves if not leave.waived and leave.id not in replaced]
    return owed


def _bind(ctx: Context, plan: CoursePlan, sessions: Sequence[ClassSession], result: Scheduled) -> None:
    if waiting := binding.bind_new(ctx, plan, sessions):
        result.warnings.append(
            Problem(
                "lessons_waiting",
                f"{len(waiting)} lessons of the plan still have no session.",
                f"计划里还有 {len(waiting)} 次课没有排。",
            )
        )
    if spare := sum(session.lesson is None for session in sessions):
        result.warnings.append(
            Problem(
                "sessions_spare",
                f"{spare} sessions have no lesson; they take one if lessons are deferred.",
                f"有 {spare} 节课没有对应的计划内容。",
            )
        )
