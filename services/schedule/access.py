"""Whose part of the calendar a caller sees. Another teacher's id reads as not found."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from urllib.parse import quote

from services.core.context import Context
from services.schedule import seats
from storage.base import Condition
from storage.errors import InvalidInput, NotFound
from storage.schedule import ledger, people, timetable
from storage.schedule.ledger import Pair
from storage.schedule.tables import (
    Booking,
    ClassSession,
    CoursePlan,
    Enrolment,
    PlanLesson,
    TargetKind,
    TeachTarget,
)


def teacher_scope(ctx: Context) -> str | None:
    """The teacher whom queries are limited to, or None for the whole school."""
    return ctx.actor.id if ctx.actor.role == "teacher" else None


def may_act_on(ctx: Context, enrolment: Enrolment) -> bool:
    """A teacher acts for the members of their own classes, and for their own one-to-one students."""
    owner_id = (enrolment.in_class or enrolment.student).teacher_id
    scope = teacher_scope(ctx)
    return scope is None or scope in (owner_id, enrolment.tutor_id)


def own_accounts(ctx: Context, students: Condition, pairs: Collection[Pair]) -> set[Pair]:
    """Of these students' accounts of hours, those that the caller may read and change.

    An account belongs to whoever teaches the student that course; failing that, to whoever did; then to the
    teachers who entered its hours; then to whoever added the student. An unused one is anyone's to open.
    """
    if (me := teacher_scope(ctx)) is None:
        return set(pairs)
    now, once, entered = (defaultdict[Pair, set[str]](set) for _ in range(3))
    for pair, teacher_id, until in ledger.list_teaching(ctx.db, students):
        (once if until and until <= ctx.today() else now)[pair].add(teacher_id)
    writers = ledger.list_writers(ctx.db, students)
    for pair, account_id, role in writers:
        if role == "teacher":
            entered[pair].add(account_id)
    used = {pair for pair, _, _ in writers}
    owners = {student.id: student.teacher_id or "" for student in ledger.list_students(ctx.db, students)}
    return {
        pair
        for pair in pairs
        if me
        in (now[pair] or once[pair] or entered[pair] or {owners.get(pair[0], "") if pair in used else me})
    }


def visible_targets(ctx: Context) -> Condition:
    return people.seen_by(teacher_scope(ctx), ctx.today())


def get_target(ctx: Context, target_id: str, kind: TargetKind | None = None) -> TeachTarget:
    target = people.get_target(ctx.db, target_id, visible_targets(ctx))
    if kind and target.kind != kind:
        raise InvalidInput(f"{target_id} is the {target.kind} {target.name}, and a {kind} is needed here.")
    return target


def get_students(ctx: Context, student_ids: Collection[str]) -> list[TeachTarget]:
    """In the order given, and refused as `get_target` refuses."""
    found = {s.id: s for s in people.list_students(ctx.db, student_ids, visible_targets(ctx))}
    return [found.get(key) or get_target(ctx, key, "student") for key in student_ids]


def unseen_namesakes(
    ctx: Context, name_keys: Collection[str], seen: Collection[TeachTarget]
) -> list[TeachTarget]:
    """Colleagues' students of these names. Show one only to a caller who has proved to know them."""
    if teacher_scope(ctx) is None:
        return []
    known, named = (
        set(seen),
        people.list_named(ctx.db, "student", name_keys, people.seen_by(None, ctx.today())),
    )
    return [student for student in named if student not in known and not student.archived]


def get_session(ctx: Context, session_id: str) -> ClassSession:
    return timetable.get_session(ctx.db, session_id, teacher_id=teacher_scope(ctx))


def sees(ctx: Context, session: ClassSession) -> bool:
    return teacher_scope(ctx) in (None, session.teacher_id, session.target.teacher_id)


def followed(ctx: Context, bookings: Sequence[Booking]) -> list[Booking]:
    """Of one student's bookings, those in the caller's sessions and wherever these were moved to."""
    seen = {booking for booking in bookings if sees(ctx, booking.session)}
    if len(seen) < len(bookings):
        seen.update(*[seats.replacements(booking, bookings) for booking in seen])
    return [booking for booking in bookings if booking in seen]


def title_of(ctx: Context, session: ClassSession) -> str:
    """A colleague's session goes by its course, since it may bear the name of their student."""
    return session.target.name if sees(ctx, session) else session.course.name


def runs(ctx: Context, session: ClassSession) -> bool:
    """False for someone who only stands in for a class's teacher."""
    if session.target.kind == "student":
        return sees(ctx, session)
    return teacher_scope(ctx) in (None, session.target.teacher_id)


def sees_plan(ctx: Context, plan: CoursePlan) -> bool:
    return teacher_scope(ctx) in (None, plan.owner_id, plan.target.teacher_id)


def get_plan(ctx: Context, plan_id: str) -> CoursePlan:
    plan = ctx.db.get(CoursePlan, plan_id)
    if plan is None or not sees_plan(ctx, plan):
        raise NotFound(
            f"No plan has the id {plan_id!r}. list_teach_targets shows each target's plans.",
            zh="没有找到这份课程计划。",
        )
    return plan


def get_lesson(ctx: Context, lesson_id: str) -> PlanLesson:
    lesson = ctx.db.get(PlanLesson, lesson_id)
    if lesson is None or not sees_plan(ctx, lesson.plan):
        raise NotFound(
            f"No lesson has the id {lesson_id!r}. Take a lesson_id from get_plan_detail.",
            zh="没有找到这个课次。",
        )
    return lesson


def session_url(ctx: Context, session: ClassSession) -> str:
    """A school file chooses its own session ids, so they may hold any character."""
    return ctx.url(f"/sessions/{quote(session.id, safe='')}")


def target_url(ctx: Context, target: TeachTarget) -> str:
    return ctx.url(f"/targets/{target.id}")
