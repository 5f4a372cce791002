"""Gives sessions another time, room or teacher."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time

from services.core.context import Context
from services.core.problems import Problem
from services.schedule import clashes, holds
from services.schedule.clashes import Claim
from services.schedule.times import day_of
from services.schedule.timetable.outcome import Outcome
from services.schedule.timetable.recurrence import calendar_warnings
from storage.accounts import Account
from storage.errors import Conflict, InvalidInput
from storage.schedule import calendar, plans, requests
from storage.schedule.tables import ClassSession


@dataclass(frozen=True)
class Move:
    """What is to change; None keeps it."""

    day: date | None
    start: time | None
    end: time | None
    location: str | None
    teacher: Account | None


def reschedule(
    ctx: Context, sessions: Sequence[ClassSession], move: Move, outcome: Outcome, *, force: bool
) -> None:
    """Moves the first session, and those after it that keep the same weekly pattern, by as many days."""
    first = sessions[0]
    if first.status == "done":
        raise Conflict(
            f"Session {first.id} has had its roll call. If that was a mistake, use clear_roll_call first.",
            zh="这节课已经点名，不能改时间。",
        )
    claims = [_claim(ctx, s, first, move) for s in sessions if _keeps_pattern(ctx, s, first, move)]
    _carry_out(ctx, claims, move, outcome, force=force)


def move_day(
    ctx: Context, sessions: Sequence[ClassSession], day: date, outcome: Outcome, *, force: bool
) -> None:
    """Each keeps its time, room and teacher."""
    move = Move(day, None, None, None, None)
    _carry_out(ctx, [_claim(ctx, s, s, move) for s in sessions], move, outcome, force=force)


def _carry_out(ctx: Context, claims: Sequence[Claim], move: Move, outcome: Outcome, *, force: bool) -> None:
    outcome.forced = clashes.check(ctx, claims, force=force)
    for claim in claims:
        session = claim.session
        assert session is not None
        session.starts_at, session.ends_at = claim.starts_at, claim.ends_at
        session.location = session.location if move.location is None else move.location
        session.teacher = move.teacher or session.teacher
        outcome.touch(session)
    for session in outcome.sessions:
        for request in requests.list_pending(ctx.db, session.id):
            holds.set_expiry(request)
            if request.to_session is session:
                request.target_date = day_of(session.starts_at, ctx.zone)
    if move.day:
        days = sorted({day_of(claim.starts_at, ctx.zone) for claim in claims})
        disorder = {
            w for plan_id in {s.plan_id for s in outcome.sessions} for w in _order_warnings(ctx, plan_id)
        }
        outcome.warnings += calendar_warnings(days, warn_of_holidays=days) + list(disorder)


def substitute(
    ctx: Context, sessions: Sequence[ClassSession], teacher: Account, outcome: Outcome, *, force: bool
) -> None:
    others = [session for session in sessions if session.teacher_id != teacher.id]
    claims = [Claim(s.starts_at, s.ends_at, teacher=teacher, session=s) for s in others]
    # Those that the teacher has already stay in their diary, since they are not among the claims.
    outcome.forced = clashes.check(ctx, claims, force=force)
    for session in sessions:
        session.teacher = teacher
        outcome.touch(session)


def _keeps_pattern(ctx: Context, session: ClassSession, first: ClassSession, move: Move) -> bool:
    """Moving Tuesday's lessons to Wednesday leaves Thursday's alone, and so for the time of day."""
    this, lead = session.starts_at.astimezone(ctx.zone), first.starts_at.astimezone(ctx.zone)
    day_fits = move.day in (None, lead.date()) or this.weekday() == lead.weekday()
    return day_fits and (not (move.start or move.end) or this.time() == lead.time())


def _claim(ctx: Context, session: ClassSession, first: ClassSession, move: Move) -> Claim:
    old = session.starts_at.astimezone(ctx.zone)
    day = old.date() + (move.day - day_of(first.starts_at, ctx.zone)) if move.day else old.date()
    start = datetime.combine(day, move.start or old.time(), ctx.zone)
    end = datetime.combine(day, move.end, ctx.zone) if move.end else start + (session.ends_at - old)
    if end <= start:
        raise InvalidInput(
            f"end ({end:%H:%M}) must be after start ({start:%H:%M}).", zh="下课时间要晚于上课时间。"
        )
    location = session.location if move.location is None else move.location
    targets = [booking.student for booking in calendar.list_seated(ctx.db, [session.id])]
    if session.target.kind == "class":
        targets.insert(0, session.target)
    return Claim(start, end, move.teacher or session.teacher, location, targets, session)


def _order_warnings(ctx: Context, plan_id: str | None) -> list[Problem]:
    sessions = plans.list_sessions(ctx.db, plan_id) if plan_id else []
    order = [session.lesson.seq for session in sessions if session.lesson and not session.locked]
    message = "The plan's lessons are now out of order; rebind swaps two."
    return (
        [] if order == sorted(order) else [Problem("out_of_order", message, "课程计划的课次顺序已被打乱。")]
    )
