"""Lesson hours (课时): what is left, and the entries behind it."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Model, Page
from services.schedule import access
from services.schedule.deadlines import reading_calendar
from services.schedule.fields import Amount
from services.schedule.ledger.worth import to_yuan
from services.schedule.times import slot_time
from storage.base import Condition
from storage.schedule import ledger, people
from storage.schedule.tables import EntryKind, HoursEntry, TeachTarget


class Balance(Model):
    student_id: str
    student_name: str
    phone_last4: str | None
    archived: bool
    course_name: str
    hours: float = Field(description="Negative when more was taught than bought.")
    makeups_owed: int = Field(description="Leaves and cancelled lessons that have no make-up seat yet.")
    makeups_pending: int = Field(description="Those whose make-up seat awaits review.")


class Entry(Model):
    entry_id: str
    student_id: str
    course_name: str
    kind: EntryKind
    hours: float
    amount: float | None = Field(description="The yuan received, or if negative paid back.")
    method: str
    note: str
    session_id: str | None
    session_time: str | None
    created_at: datetime
    made_by: str = Field(description="The name of the account that made the entry.")


class Statement(Model):
    total: int = Field(description="How many balances there are.")
    balances: list[Balance]
    entries_total: int = 0
    entries: list[Entry] = Field(default_factory=list, description="One student's ledger, newest first.")


@operation(access="teacher", manual=True)
def get_hours(
    ctx: Context,
    *,
    student_id: Annotated[Id | None, Field(description="One student, with their ledger entries.")] = None,
    below: Annotated[
        Amount | None, Field(description="Only balances under this many hours, lowest first.")
    ] = None,
    page: Page = 1,
    page_size: Annotated[
        int, Field(ge=1, le=2000, description="How many balances, or one student's entries, a page holds.")
    ] = 500,
) -> Statement:
    """Hours left and make-ups owed, for each student and course. Use `below` to find who should renew, and
    student_id to see every purchase, charge and reversal behind a balance."""
    with reading_calendar(ctx) as tx:
        if student_id is None:
            found = _under(all_balances(tx), below)
            return Statement(total=len(found), balances=found[(page - 1) * page_size : page * page_size])
        statement = statement_of(
            tx, access.get_target(tx, student_id, "student"), page=page, page_size=page_size
        )
        statement.balances = _under(statement.balances, below)
        statement.total = len(statement.balances)
        return statement


def statement_of(ctx: Context, student: TeachTarget, *, page: int, page_size: int) -> Statement:
    balances = balances_of(ctx, [student.id])
    theirs = ledger.among([student.id])
    own = access.own_accounts(ctx, theirs, ledger.sum_hours(ctx.db, theirs))
    count, written = ledger.list_entries(
        ctx.db, student.id, [course_id for _, course_id in own], page=page, page_size=page_size
    )
    return Statement(
        total=len(balances), balances=balances, entries_total=count, entries=[_entry(ctx, e) for e in written]
    )


def balances_of(ctx: Context, student_ids: Collection[str]) -> list[Balance]:
    """Of these students, those whom the caller sees."""
    return _balances(ctx, ledger.among(student_ids, access.visible_targets(ctx)))


def all_balances(ctx: Context) -> list[Balance]:
    """Those of every student whom the caller sees, the archived only while hours are owed either way."""
    return [b for b in _balances(ctx, access.visible_targets(ctx)) if b.hours or not b.archived]


def _balances(ctx: Context, which: Condition) -> list[Balance]:
    hours, leaves = ledger.sum_hours(ctx.db, which), ledger.list_leaves(ctx.db, which)
    owed = Counter(pair for pair, makeup in leaves if makeup is None)
    pending = Counter(pair for pair, makeup in leaves if makeup == "held")
    enrolled = ledger.list_enrolled(ctx.db, which, people.not_left(ctx.today()))
    students, courses = {s.id: s for s in ledger.list_students(ctx.db, which)}, ledger.course_names(ctx.db)
    found = [
        Balance(
            student_id=pair[0],
            student_name=students[pair[0]].name,
            phone_last4=students[pair[0]].phone_last4,
            archived=students[pair[0]].archived,
            course_name=courses[pair[1]],
            hours=float(hours.get(pair, 0)),
            makeups_owed=owed[pair],
            makeups_pending=pending[pair],
        )
        for pair in access.own_accounts(ctx, which, {*hours, *owed, *pending, *enrolled})
        # On PostgreSQL a student may leave the caller's class between these statements.
        if pair[0] in students
    ]
    return sorted(found, key=lambda balance: (balance.student_name, balance.student_id, balance.course_name))


def _under(balances: list[Balance], limit: Decimal | None) -> list[Balance]:
    if limit is None:
        return balances
    return sorted((b for b in balances if b.hours < float(limit)), key=lambda balance: balance.hours)


def _entry(ctx: Context, entry: HoursEntry) -> Entry:
    session = entry.booking.session if entry.booking else None
    return Entry(
        entry_id=entry.id,
        student_id=entry.student_id,
        course_name=entry.course.name,
        kind=entry.kind,
        hours=float(entry.hours),
        amount=None if entry.fen is None else to_yuan(entry.fen),
        method=entry.method,
        note=entry.note,
        session_id=session.id if session and access.sees(ctx, session) else None,
        session_time=slot_time(entry.lesson_at, ctx.zone) if entry.lesson_at else None,
        made_by=entry.actor.name,
        created_at=entry.created_at.astimezone(ctx.zone),
    )
