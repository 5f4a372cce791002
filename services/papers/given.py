"""Remembering what a student or class has had, so that a new paper repeats none of it."""

from collections.abc import Collection

from services.core.context import Context
from storage import given
from storage.schedule import people


def record_given(
    ctx: Context, record_id: str, target_ids: Collection[str], question_ids: Collection[str]
) -> None:
    """Replace what one paper, pack or review gave. What a class gets, its present members get too."""
    enrolments = people.list_memberships(ctx.db, target_ids, ctx.today())
    members = {enrolment.student_id for enrolment in enrolments if enrolment.class_id in target_ids}
    given.replace(ctx.db, record_id, {*target_ids, *members}, question_ids)
