"""Whose part of the calendar a caller sees."""

from services.core.context import Context
from storage.schedule.tables import Enrolment


def teacher_scope(ctx: Context) -> str | None:
    """The teacher whom queries are limited to, or None for the whole school."""
    return ctx.actor.id if ctx.actor.role == "teacher" else None


def may_act_on(ctx: Context, enrolment: Enrolment) -> bool:
    """A teacher acts for the members of their own classes, and for their own one-to-one students."""
    scope = teacher_scope(ctx)
    return scope is None or (enrolment.in_class or enrolment.student).teacher_id == scope
