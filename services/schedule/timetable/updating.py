"""Everything that can happen to a session once it is scheduled."""

from typing import Annotated, Literal, TypeVar

from pydantic import Field

from services.accounts.teachers import ensure_teacher
from services.core.context import Context
from services.core.dates import ClockTime, Day
from services.core.operation import operation
from services.core.schemas import Id, labelled
from services.schedule import access
from services.schedule.deadlines import lock_calendar
from services.schedule.fields import Force, Line, SessionId, Text
from services.schedule.plans import binding
from services.schedule.timetable import attendance, cancelling, deleting, leaves, moving
from services.schedule.timetable.listing import week_url
from services.schedule.timetable.outcome import Outcome, SessionUpdated
from storage.errors import Forbidden, InvalidInput
from storage.schedule import timetable
from storage.schedule.tables import ClassSession

T = TypeVar("T")
Action = Literal[
    "reschedule",
    "cancel",
    "leave",
    "mark_done",
    "substitute",
    "lock",
    "unlock",
    "rebind",
    "note",
    "restore",
    "clear_roll_call",
    "delete",
    "withdraw_leave",
    "waive_makeup",
    "owe_makeup",
]
_LABELS = {
    "改期": "reschedule",
    "改时间": "reschedule",
    "停课": "cancel",
    "取消": "cancel",
    "请假": "leave",
    "已上": "mark_done",
    "代课": "substitute",
    "锁定": "lock",
    "解锁": "unlock",
    "改绑": "rebind",
    "备注": "note",
    "恢复": "restore",
    "复课": "restore",
    "撤销点名": "clear_roll_call",
    "删除": "delete",
    "销假": "withdraw_leave",
    "撤销请假": "withdraw_leave",
    "免补": "waive_makeup",
    "恢复待补": "owe_makeup",
}
# Any action may carry a note. Another argument that an action would ignore is refused.
_TAKES: dict[str, set[str]] = {
    "reschedule": {"date", "start", "end", "location", "teacher", "content"},
    "leave": {"student_id"},
    "withdraw_leave": {"student_id"},
    "waive_makeup": {"student_id"},
    "owe_makeup": {"student_id"},
    "substitute": {"teacher"},
    "rebind": {"lesson_id"},
    "note": {"content"},
}
_OPEN_TO_SUBSTITUTES = ("leave", "withdraw_leave", "mark_done", "clear_roll_call", "note")
_ONE_AT_A_TIME = ("mark_done", "clear_roll_call", "rebind", "waive_makeup", "owe_makeup")
_EVEN_IF_CANCELLED = ("cancel", "note", "restore", "delete", "waive_makeup", "owe_makeup")
# The later sessions that `following` adds, where they are not just those still to be held.
_FOLLOWING = {"restore": ("cancelled",), "delete": ("scheduled", "cancelled")}


@operation(access="teacher", write=True, destructive=True)
def update_session(
    ctx: Context,
    *,
    session_id: SessionId,
    action: Annotated[Action, labelled(_LABELS), Field(description="What to do.")],
    student_id: Annotated[
        Id | None, Field(description="Whose leave or make-up. Not needed one-to-one, or to waive everyone's.")
    ] = None,
    scope: Annotated[
        Literal["this", "following"],
        labelled({"本次": "this", "以后": "following"}),
        Field(description="following adds the later sessions of the same class or student and course."),
    ] = "this",
    date: Annotated[Day | None, Field(description="reschedule: the new day.")] = None,
    start: Annotated[ClockTime | None, Field(description="reschedule: the new start.")] = None,
    end: Annotated[
        ClockTime | None, Field(description="reschedule: the new end; by default it lasts as long.")
    ] = None,
    location: Annotated[Line | None, Field(description="reschedule: the new room.")] = None,
    teacher: Annotated[Line | None, Field(description="substitute, reschedule: who teaches.")] = None,
    lesson_id: Annotated[Id | None, Field(description="rebind: a lesson from get_plan_detail.")] = None,
    content: Annotated[Text | None, Field(description="note, reschedule: what is taught.")] = None,
    note: Annotated[Text | None, Field(description="A note for staff, stored with any action.")] = None,
    force: Force = False,
) -> SessionUpdated:
    """Change a session.

    reschedule: another date, time or room; a clash is a CONFLICT that names it. substitute: another teacher.
    cancel (停课): refunds it and owes each student a make-up. leave (请假): frees one student's seat and owes
    them a make-up, which submit_schedule_change books. mark_done: a roll call with everyone booked present.
    note: sets note or content. lock, unlock: keep its plan lesson in place. rebind: another lesson.

    To undo: restore a cancelled session; clear_roll_call; withdraw_leave (销假); delete a session entered by
    mistake, for good, so that nobody pays or is owed anything. waive_makeup drops the make-up owed for this
    session, and owe_makeup brings it back.

    Cancelling, or a one-to-one leave, moves the plan's lessons one session later: see `deferred`, and
    schedule more sessions for `overflow`.
    """
    lock_calendar(ctx)
    given = {"student_id": student_id, "date": date, "start": start, "end": end, "location": location}
    given |= {"teacher": teacher, "lesson_id": lesson_id, "content": content}
    _check_arguments(action, scope, {name for name, value in given.items() if value is not None}, note)
    session = access.get_session(ctx, session_id)
    sessions, outcome = _scope(ctx, session, action, scope), Outcome()
    match action:
        case "reschedule":
            move = moving.Move(date, start, end, location, ensure_teacher(ctx, teacher) if teacher else None)
            moving.reschedule(ctx, sessions, move, outcome, force=force)
        case "substitute":
            stand_in = ensure_teacher(ctx, _needed(teacher, "teacher"))
            moving.substitute(ctx, sessions, stand_in, outcome, force=force)
        case "cancel":
            for each in sessions:
                cancelling.cancel(ctx, each, outcome)
        case "restore":
            for each in sessions:
                cancelling.restore(ctx, each, outcome, force=force)
        case "delete":
            for each in sessions:
                deleting.empty(ctx, each, outcome)
        case "leave":
            leaves.take(ctx, sessions, _whose(session, student_id), outcome)
        case "withdraw_leave":
            leaves.withdraw(ctx, sessions, _whose(session, student_id), outcome, force=force)
        case "waive_makeup" | "owe_makeup":
            leaves.waive(ctx, session, student_id, outcome, waived=action == "waive_makeup")
        case "clear_roll_call":
            attendance.clear_roll_call(ctx, session, outcome, force=force)
        case "mark_done":
            attendance.call_roll(ctx, session, {}, outcome)
        case "rebind":
            binding.rebind(
                ctx, session, access.get_lesson(ctx, _needed(lesson_id, "lesson_id")), outcome.shifts
            )
            outcome.touch(session)
        case "lock" | "unlock" | "note":
            for each in sessions:
                each.locked = each.locked if action == "note" else action == "lock"
                outcome.touch(each)
    for each in outcome.sessions:
        each.content = each.content if content is None else content
        _write_note(each, note, replace=action == "note")
    report = outcome.report(ctx, session)
    if action == "delete":
        ctx.audit(f"delete {len(sessions)} sessions of {session.target_id} from {report.date}")
        report.deleted, report.view_url = True, week_url(ctx, report.date)
        for each in sessions:
            ctx.db.delete(each)
    else:
        whose = f" for {student_id}" if student_id else ""
        ids = " ".join(each.id for each in outcome.sessions)
        ctx.audit(f"{action} {ids}{whose}" + ", forced" * bool(outcome.forced))
    return report


def _check_arguments(action: str, scope: str, given: set[str], note: str | None) -> None:
    takes = _TAKES.get(action, set())
    if stray := sorted(given - takes):
        raise InvalidInput(
            f"{action} does not take {', '.join(stray)}; it takes {', '.join([*sorted(takes), 'note'])}."
        )
    if action == "reschedule" and not given:
        raise InvalidInput("reschedule needs a new date, start, end or location.")
    if action == "note" and not given and note is None:
        raise InvalidInput("The action note needs note or content.")
    if scope != "this" and action in _ONE_AT_A_TIME:
        raise InvalidInput(f"{action} applies to one session. Leave scope out.")


def _needed(value: T | None, name: str) -> T:
    if not value:
        raise InvalidInput(f"This action needs {name}.", zh="请把表单填写完整。")
    return value


def _whose(session: ClassSession, student_id: str | None) -> str:
    return _needed(
        student_id or (session.target_id if session.target.kind == "student" else None), "student_id"
    )


def _scope(ctx: Context, session: ClassSession, action: str, scope: str) -> list[ClassSession]:
    if action not in _OPEN_TO_SUBSTITUTES and not access.runs(ctx, session):
        raise Forbidden(
            f"A substitute cannot {action} a session. Ask the class's teacher or an admin.",
            zh="代课老师不能做这项改动，请联系任课老师。",
        )
    if action not in _EVEN_IF_CANCELLED:
        attendance.require_not_cancelled(session)
    later = timetable.list_of_target(ctx.db, session.target_id, session.starts_at) if scope != "this" else ()
    return [session] + [
        other
        for other in later
        if other is not session
        and other.status in _FOLLOWING.get(action, ("scheduled",))
        and other.course_id == session.course_id
        and access.sees(ctx, other)
    ]


def _write_note(session: ClassSession, note: str | None, *, replace: bool) -> None:
    """The reason for a leave or a move is added to what the note already says."""
    if note is not None and replace:
        session.note = note
    elif note:
        session.add_note(note)
