"""Which session teaches which lesson of a plan."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from services.core.context import Context
from storage.errors import Conflict, InvalidInput
from storage.schedule import plans
from storage.schedule.tables import ClassSession, CoursePlan, PlanLesson

# Each lesson that a call moved, and the session that it has now.
Shifts = dict[PlanLesson, ClassSession | None]


def bind_new(ctx: Context, plan: CoursePlan, sessions: Sequence[ClassSession]) -> list[PlanLesson]:
    """Gives the lessons without a session to these, earliest first. Returns the lessons left over."""
    bound = {session.lesson for session in plans.list_sessions(ctx.db, plan.id)}
    waiting = [lesson for lesson in plans.list_lessons(ctx.db, plan.id) if lesson not in bound]
    for session in sessions:
        session.plan_id = plan.id
    _assign(ctx, dict(zip(sorted(sessions, key=lambda session: session.starts_at), waiting, strict=False)))
    return waiting[len(sessions) :]


def defer(ctx: Context, vacated: ClassSession, shifts: Shifts) -> None:
    """Takes a session out of its plan. Its lesson goes to the next session that is free to change, whose
    own goes to the one after, until a session has none to pass on or the sessions run out."""
    if vacated.plan_id is None:
        return
    sessions = plans.list_sessions(ctx.db, vacated.plan_id)
    takers, queue = [], []
    if vacated.lesson:
        for session in sessions[sessions.index(vacated) + 1 :]:
            if session.status == "scheduled" and not session.locked:
                takers.append(session)
                if session.lesson is None:
                    break
                queue.append(session.lesson)
        # Earlier lessons may have been deferred past a lock. They stay ahead of the lesson it held.
        ahead = next((i for i, lesson in enumerate(queue) if lesson.seq > vacated.lesson.seq), len(queue))
        queue.insert(ahead if vacated.locked else 0, vacated.lesson)
    shifts.update({lesson: s for lesson, s in zip_longest(queue, takers) if not s or s.lesson is not lesson})
    _assign(ctx, {vacated: None, **dict(zip(takers, queue, strict=False))})
    vacated.left_plan_id, vacated.plan_id, vacated.locked = vacated.plan_id, None, False


def rejoin(ctx: Context, session: ClassSession, shifts: Shifts) -> None:
    """Undoes `defer`, unless a later session has been taught since: the lessons move up again."""
    plan_id, session.left_plan_id = session.left_plan_id, None
    if plan_id is None or session.plan_id:
        return
    sessions = plans.list_sessions(ctx.db, plan_id)
    later = [other for other in sessions if other.starts_at > session.starts_at]
    if any(other.status == "done" for other in later):
        return
    movable, bound = [other for other in later if not other.locked], {other.lesson for other in sessions}
    lessons = [other.lesson for other in movable if other.lesson]
    lessons += [lesson for lesson in plans.list_lessons(ctx.db, plan_id) if lesson not in bound]
    given = {taker: lesson for taker, lesson in zip_longest([session, *movable], lessons) if taker}
    shifts.update({lesson: s for s, lesson in given.items() if lesson and s.lesson is not lesson})
    session.plan_id = plan_id
    _assign(ctx, given)


def rebind(ctx: Context, session: ClassSession, lesson: PlanLesson, shifts: Shifts) -> None:
    """Gives a session another lesson. If a second session had that lesson, the two swap."""
    if lesson.plan.target_id != session.target_id:
        raise InvalidInput(
            f"Lesson {lesson.id} is in a plan for {lesson.plan.target.name}, not for this one."
        )
    holder, displaced = plans.find_session_of(ctx.db, lesson.id), session.lesson
    if holder is session:
        return
    for fixed in (session, holder):
        if fixed and fixed.locked:
            raise Conflict(
                f"Session {fixed.id} is locked to its lesson. Unlock it first.", zh="请先解除锁定。"
            )
    if holder and holder.status == "done":
        raise Conflict(f"This lesson was taught in session {holder.id}. Rebind that session first.")
    _assign(ctx, {session: lesson} | ({holder: displaced} if holder else {}))
    if displaced:
        shifts[displaced] = holder


def retitle(session: ClassSession, old_title: str, new_title: str) -> None:
    """A session's content follows its lesson's title, unless someone gave it a content of its own."""
    if session.content in ("", old_title) and session.content != new_title:
        session.content, session.revision = new_title, session.revision + 1


def _assign(ctx: Context, lessons: Mapping[ClassSession, PlanLesson | None]) -> None:
    for session, lesson in lessons.items():
        retitle(session, session.lesson.title if session.lesson else "", lesson.title if lesson else "")
        session.lesson = None
    ctx.db.flush()  # a lesson has one session at most, even between two statements
    for session, lesson in lessons.items():
        if lesson:
            session.lesson, session.plan_id = lesson, lesson.plan_id
    ctx.db.flush()
