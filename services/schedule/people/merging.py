"""Joins two records of one child."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.problems import Problem, Warnings
from services.core.schemas import Id, Written
from services.schedule import access, clashes, holds, seats
from services.schedule.clashes import Claim, Clash
from services.schedule.deadlines import lock_calendar
from services.schedule.fields import DryRun, Force
from services.schedule.ledger import entries
from services.schedule.ledger.hours import Balance, balances_of
from services.schedule.people.admissions import require_active
from services.schedule.times import slot_time
from storage.errors import Conflict, Forbidden, InvalidInput
from storage.schedule import calendar, ledger, merging, people
from storage.schedule.tables import CHARGED, SEATED, Booking, Enrolment, TeachTarget

_DETAILS = {"name": "姓名", "phone": "电话", "parent_name": "家长", "student_no": "学号", "grade": "年级"}


class StudentsMerged(Written):
    dry_run: bool
    target_id: str
    name: str
    seats_dropped: int = Field(description="Lessons that both records had, and that now count once.")
    balances: list[Balance]
    conflicts: list[Clash] = Field(description="Those that were forced.")
    warnings: Warnings


@operation(access="teacher", write=True, destructive=True)
def merge_students(
    ctx: Context,
    *,
    student_id: Annotated[Id, Field(description="The record to keep.")],
    duplicate_id: Annotated[Id, Field(description="The other record of the same child, which goes.")],
    dry_run: DryRun = False,
    force: Force = False,
) -> StudentsMerged:
    """Join two records of one child. The kept one gets the other's classes, seats, ledger, plans and results;
    a lesson that both had is booked and charged once. Details that differ go into its notes.

    This cannot be undone, so show the teacher the `balances` and `warnings` of a dry_run first.
    """
    lock_calendar(ctx)
    if student_id == duplicate_id:
        raise InvalidInput("student_id and duplicate_id are the same record.", zh="请选择两条不同的记录。")
    kept, spare = access.get_students(ctx, [student_id, duplicate_id])
    require_active(kept)
    _check(ctx, kept, spare)
    with ctx.db.begin_nested() as attempt:
        warnings = _opened_twice(ctx, kept, spare)
        dropped = _drop_repeated_lessons(ctx, kept, spare)
        forced = _check_seats(ctx, kept, spare, force=force)
        _take_details(kept, spare)
        merging.hand_over(ctx.db, duplicate_id, student_id)
        ctx.db.delete(spare)
        _join_enrolments(ctx, kept)
        result = StudentsMerged(
            dry_run=dry_run,
            target_id=kept.id,
            name=kept.name,
            seats_dropped=dropped,
            balances=balances_of(ctx, [kept.id]),
            conflicts=forced,
            warnings=warnings,
            view_url=access.target_url(ctx, kept),
        )
        if dry_run:
            attempt.rollback()
    ctx.audit("dry run" if dry_run else f"{student_id} took in {duplicate_id}")
    return result


def _check(ctx: Context, kept: TeachTarget, spare: TeachTarget) -> None:
    ids = [kept.id, spare.id]
    pairs = {*ledger.sum_hours(ctx.db, ledger.among(ids))}
    pairs |= {(e.student_id, e.course_id) for e in people.list_memberships(ctx.db, ids, ctx.today())}
    if access.own_accounts(ctx, ledger.among(ids), pairs) != pairs:
        raise Forbidden(
            f"{kept.name} also studies with another teacher, so only an admin can merge the records.",
            zh="这位学员还在其他老师那里上课，请让管理员来合并。",
        )
    if review_id := merging.find_shared_review(ctx.db, *ids):
        raise Conflict(
            f"Both records have results in the review {review_id}. If they are one child, delete it first.",
            zh="两条记录在同一次课后反馈里都有成绩，请先确认是不是同一个孩子。",
        )


def _opened_twice(ctx: Context, kept: TeachTarget, spare: TeachTarget) -> list[Problem]:
    openings, names = ledger.openings_of(ctx.db, [kept.id, spare.id]), ledger.course_names(ctx.db)
    return [
        Problem(
            "opened_twice",
            f"Both records had an opening balance in {names[course_id]}, and the two are added up. If the "
            f"second ({float(hours):g}) repeated the first, take it off with add_hours.",
            f"两条记录都有{names[course_id]}的期初课时，现已相加。"
            f"如果那 {float(hours):g} 课时是重复导入的，请扣除。",
        )
        for (owner_id, course_id), hours in openings.items()
        if owner_id == spare.id and (kept.id, course_id) in openings
    ]


def _drop_repeated_lessons(ctx: Context, kept: TeachTarget, spare: TeachTarget) -> int:
    """Of a lesson that both had, the record stays that says more about what happened."""

    def weight(run: Sequence[Booking]) -> tuple[bool, int, bool, bool]:
        return run[-1].status == "present", len(run), run[-1].status == "leave", run[-1].status == "absent"

    best: dict[str, list[Booking]] = {}
    dropped = []
    for theirs in calendar.bookings_of(ctx.db, [kept.id, spare.id]).values():
        for first in (booking for booking in theirs if booking.replaces_id is None):
            run = [first, *seats.replacements(first, theirs)]
            if (rival := best.get(first.session_id)) and rival[0].student_id != first.student_id:
                run, weaker = sorted((rival, run), key=weight, reverse=True)
                dropped.append(weaker)
            best[first.session_id] = run
    charged = [run[-1] for run in dropped if run[-1].status in CHARGED]
    for booking in charged:
        seats.set_status(booking, "leave")
    entries.recharge(ctx, charged, "合并学员")
    holds.undo(ctx.db, dropped, ctx.now(), "MERGED")
    return len(dropped)


def _check_seats(ctx: Context, kept: TeachTarget, spare: TeachTarget, *, force: bool) -> list[Clash]:
    ours, theirs = (
        [booking.session for booking in bookings if booking.status in SEATED]
        for bookings in calendar.bookings_of(ctx.db, [kept.id, spare.id]).values()
    )
    if both := [session for session in theirs if session in ours]:
        when = slot_time(both[0].starts_at, ctx.zone)
        raise Conflict(
            f"Both records have a seat at {when} (session {both[0].id}), for different lessons. Record a "
            "leave for one of them first.",
            zh=f"两条记录在 {when} 的课上都有座位，请先给其中一条请假。",
        )
    claims = [Claim(s.starts_at, s.ends_at, targets=[kept], session=s) for s in theirs]
    return clashes.check(ctx, claims, force=force)


def _take_details(kept: TeachTarget, spare: TeachTarget) -> None:
    notes = [kept.notes, spare.notes]
    if spare.phone.endswith(kept.phone):
        kept.phone = spare.phone
    for field, label in _DETAILS.items():
        ours, theirs = getattr(kept, field), getattr(spare, field)
        if not ours:
            setattr(kept, field, theirs)
        elif theirs and theirs != ours:
            notes.append(f"合并前的另一条记录：{label} {theirs}")
    kept.notes = "\n".join(dict.fromkeys(filter(None, notes)))
    kept.roster_mark = kept.roster_mark or spare.roster_mark
    for teacher_id in filter(None, (spare.teacher_id, *spare.shared_with)):
        kept.share_with(teacher_id)


def _join_enrolments(ctx: Context, student: TeachTarget) -> None:
    first: dict[tuple[str, str | None, str | None], Enrolment] = {}
    for enrolment in people.list_memberships(ctx.db, [student.id], ctx.today()):
        kept = first.setdefault((enrolment.course_id, enrolment.class_id, enrolment.tutor_id), enrolment)
        if kept is not enrolment:
            kept.left_on = kept.left_on and enrolment.left_on and max(kept.left_on, enrolment.left_on)
            ctx.db.delete(enrolment)
