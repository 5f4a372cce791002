"""A whole day at once: called off for a typhoon, or moved for 调休."""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from pydantic import Field

from services.core.context import Context
from services.core.dates import Day
from services.core.operation import operation
from services.core.problems import Warnings
from services.core.schemas import Model, Written, labelled
from services.schedule import access, clashes
from services.schedule.clashes import Clash
from services.schedule.deadlines import lock_calendar
from services.schedule.fields import DryRun, Force, Line
from services.schedule.times import slot_time, spoken
from services.schedule.timetable import cancelling, moving
from services.schedule.timetable.listing import OnlyTeacher, SessionDetail, describe, select, week_url
from services.schedule.timetable.outcome import Outcome, ShiftedLesson
from storage.errors import InvalidInput
from storage.schedule import calendar, people, timetable
from storage.schedule.tables import ClassSession, TeachTarget

_LABELS = {"停课": "cancel", "取消": "cancel", "调休": "move", "改期": "move", "恢复": "restore"}
_Seat = tuple[TeachTarget, ClassSession, bool]  # with whether it only awaits review


class FamilyMessage(Model):
    student_ids: list[str]
    student_names: list[str]
    parent_name: str
    phone: str = Field(description="Empty where a substitute may not see it.")
    message: str


class DayChanged(Written):
    dry_run: bool
    session_ids: list[str]
    sessions: list[SessionDetail] = Field(description="As they are afterwards.")
    messages: list[FamilyMessage] = Field(description="One for each family, in Chinese. Nothing is sent.")
    overflow: list[ShiftedLesson] = Field(description="Plan lessons left without a session.")
    conflicts: list[Clash] = Field(description="Those that were forced, or that a dry run found.")
    warnings: Warnings


@operation(access="teacher", write=True, destructive=True)
def change_day(
    ctx: Context,
    *,
    date: Annotated[Day, Field(description="The day whose sessions change.")],
    action: Annotated[
        Literal["cancel", "move", "restore"],
        labelled(_LABELS),
        Field(description="cancel owes make-ups; move keeps times and rooms; restore undoes a cancel."),
    ],
    to_date: Annotated[Day | None, Field(description="move: the day on which they take place.")] = None,
    teacher: OnlyTeacher = None,
    reason: Annotated[Line, Field(description="Why, in Chinese, such as 台风. Families read it.")] = "",
    dry_run: DryRun = False,
    force: Force = False,
) -> DayChanged:
    """Cancel a whole day (a typhoon) or move it to another (调休), all or nothing: a clash is a CONFLICT
    that names it. Sessions that have had their roll call stay. A teacher changes only their own classes.

    Try dry_run first. Hand each of `messages` to that family alone. Calendar feeds follow by themselves.
    """
    lock_calendar(ctx)
    if (action == "move") != (to_date is not None) or to_date == date:
        raise InvalidInput(
            "move needs a to_date other than date, and no other action takes one.",
            zh="调课要选另一个日期；停课和恢复不用选。",
        )
    outcome, lenient = Outcome(), force or dry_run
    sessions = _sessions(ctx, date, teacher, "cancelled" if action == "restore" else "scheduled", outcome)
    was, seats = {session: session.starts_at for session in sessions}, _seats(ctx, sessions)
    with ctx.db.begin_nested() as attempt:
        if to_date:
            moving.move_day(ctx, sessions, to_date, outcome, force=lenient)
        elif action == "cancel":
            for session in sessions:
                cancelling.cancel(ctx, session, outcome)
        else:
            for session in sessions:
                cancelling.restore(ctx, session, outcome, force=lenient)
            seats = _seats(ctx, sessions)
        for session in sessions:
            session.add_note(reason)
        if outcome.forced and not force:
            message = f"This would be refused, because of the conflicts. {clashes.ADVICE}"
            outcome.warn("conflicts", message, "有时间冲突，不能直接这样改。")
        result = DayChanged(
            dry_run=dry_run,
            session_ids=[session.id for session in sessions],
            sessions=describe(ctx, sessions),
            messages=_messages(ctx, seats, was, action, reason),
            overflow=[lesson for lesson in outcome.shifted(ctx) if not lesson.session_id],
            conflicts=outcome.forced,
            warnings=outcome.warnings,
            view_url=week_url(ctx, date if dry_run else to_date or date, teacher=teacher),
        )
        if dry_run:
            attempt.rollback()
    ctx.audit("dry run" if dry_run else f"{action} {' '.join(result.session_ids)}")
    return result


def _sessions(
    ctx: Context, day: dt.date, teacher: str | None, status: str, outcome: Outcome
) -> list[ClassSession]:
    selection, found = select(ctx, day, day, None, teacher), []
    for session in timetable.list_selected(
        ctx.db, selection, limit=timetable.count_selected(ctx.db, selection)
    ):
        which = f"{slot_time(session.starts_at, ctx.zone)} {session.target.name}"
        if session.status == status and access.runs(ctx, session):
            found.append(session)
        elif session.status == status:
            message = f"{which} stays: you only stand in there. Tell its teacher."
            outcome.warn("not_yours", message, f"{which} 是您代的课，没有改动，请联系任课老师。")
        elif session.status == "done" and status == "scheduled":
            outcome.warn(
                "called", f"{which} stays: it has had its roll call.", f"{which} 已经点名，没有改动。"
            )
    if not found:
        outcome.warn("no_sessions", f"There is no session to change on {day}.", f"{day} 没有可以改动的课。")
    return found


def _seats(ctx: Context, sessions: Sequence[ClassSession]) -> list[_Seat]:
    bookings = calendar.list_seated(ctx.db, [session.id for session in sessions])
    in_order = sorted(bookings, key=lambda b: (b.student.name_key, b.student_id, b.session.starts_at))
    return [(booking.student, booking.session, booking.status == "held") for booking in in_order]


def _messages(
    ctx: Context, seats: Sequence[_Seat], was: Mapping[ClassSession, dt.datetime], action: str, reason: str
) -> list[FamilyMessage]:
    """Children who share a whole phone number are one family; four digits could be anyone's."""
    families = defaultdict(list)
    for seat in seats:
        families[seat[0].phone if len(seat[0].phone) > 4 else seat[0].id].append(seat)
    known = set(people.list_students(ctx.db, {seat[0].id for seat in seats}, access.visible_targets(ctx)))
    why = f"因{reason.removeprefix('因为').removeprefix('因').rstrip('。，')}，" if reason else ""
    messages = []
    for theirs in families.values():
        children = list(dict.fromkeys(student for student, _, _ in theirs))
        news = "；".join(_news(ctx, seat, was[seat[1]], action) for seat in theirs)
        owed = action == "cancel" and not all(held for _, _, held in theirs)
        messages.append(
            FamilyMessage(
                student_ids=[child.id for child in children],
                student_names=[child.name for child in children],
                parent_name=next((c.parent_name for c in children if c.parent_name and c in known), ""),
                phone=next((child.phone for child in children if child in known), ""),
                message=f"家长您好：{why}{news}。" + "停课不扣课时，补课时间另行安排。" * owed,
            )
        )
    return messages


def _news(ctx: Context, seat: _Seat, was: dt.datetime, action: str) -> str:
    student, session, held = seat
    course = session.course.name.removesuffix("课")
    lesson = f"{student.name}{'申请调入' if held else '原定'}{spoken(slot_time(was, ctx.zone))} 的{course}课"
    if action == "move":
        return f"{lesson}改到{spoken(slot_time(session.starts_at, ctx.zone))}"
    if action == "restore":
        return f"{lesson}恢复上课，不再另行补课"
    return f"{lesson}停课" + "，这次调课申请随之取消" * held
