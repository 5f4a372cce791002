"""What the class-change pages and the home page's cards show."""

from collections import defaultdict
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Listing, Model, Page
from services.schedule.access import session_url, teacher_scope
from services.schedule.changes import wording
from services.schedule.changes.review import describe
from services.schedule.changes.schemas import SINCE_LABELS, STATUS_LABELS, Change
from services.schedule.deadlines import reading_calendar
from services.schedule.times import day_span, spoken
from storage.schedule import calendar, requests
from storage.schedule.tables import ChangeRequest

BOARD_ROWS = 30
CARD_ROWS = 5
LESSON_ROWS = 30


class ShownChange(Model):
    """A request, with its parts in the words that a page prints."""

    request: Change
    label: str
    why: str
    message: str
    old_time: str
    new_time: str


class ReviewBoard(Model):
    awaiting: Listing[ShownChange]
    history: Listing[ShownChange]
    page: int
    page_size: int = BOARD_ROWS


class TodaysLesson(Model):
    url: str
    hours: str
    name: str
    content: str
    teacher: str
    location: str
    cancelled: bool
    seats_taken: int
    capacity: int
    students: list[str]


@operation(access="teacher", write=False, manual=True)
def load_review_board(ctx: Context, *, page: Page = 1) -> ReviewBoard:
    """The requests awaiting review, most urgent first, and one page of the others."""
    with reading_calendar(ctx) as tx:
        return ReviewBoard(
            awaiting=_changes(tx, awaiting=True, page=1, rows=BOARD_ROWS),
            history=_changes(tx, awaiting=False, page=page, rows=BOARD_ROWS),
            page=page,
        )


@operation(access="teacher", write=False, manual=True)
def load_awaiting_review(ctx: Context) -> Listing[ShownChange]:
    """The most urgent requests awaiting review."""
    with reading_calendar(ctx) as tx:
        return _changes(tx, awaiting=True, page=1, rows=CARD_ROWS)


@operation(access="teacher", write=False, manual=True)
def load_change(ctx: Context, *, request_id: Annotated[Id, Field(description="The request.")]) -> ShownChange:
    """One request, for staff."""
    with reading_calendar(ctx) as tx:
        return _show(tx, requests.get(tx.db, request_id, teacher_id=teacher_scope(tx)))


@operation(access="anyone", write=False, manual=True)
def load_change_status(
    ctx: Context, *, token: Annotated[str, Field(description="The secret part of the link.")]
) -> ShownChange:
    """One request, for whoever has its link."""
    with reading_calendar(ctx) as tx:
        return _show(tx, requests.get_by_token(tx.db, token))


@operation(access="teacher", write=False, manual=True)
def load_todays_lessons(ctx: Context) -> Listing[TodaysLesson]:
    """Today's sessions, with who is coming."""
    with reading_calendar(ctx) as tx:
        today = calendar.list_sessions(tx.db, *day_span(tx.today(), tx.zone), teacher_id=teacher_scope(tx))
        shown = today[:LESSON_ROWS]
        names = defaultdict(list)
        for booking in calendar.list_seated(tx.db, [session.id for session in shown]):
            names[booking.session_id].append(booking.student.name + "（待审核）" * (booking.status == "held"))
        lessons = [
            TodaysLesson(
                hours=f"{s.starts_at.astimezone(tx.zone):%H:%M}–{s.ends_at.astimezone(tx.zone):%H:%M}",
                url=session_url(tx, s),
                name=s.target.name,
                content=s.content,
                teacher=s.teacher.name,
                location=s.location,
                cancelled=s.status == "cancelled",
                seats_taken=s.seats_taken,
                capacity=s.capacity,
                students=sorted(names[s.id]),
            )
            for s in shown
        ]
        return Listing[TodaysLesson](total=len(today), items=lessons)


def _changes(ctx: Context, *, awaiting: bool, page: int, rows: int) -> Listing[ShownChange]:
    total, found = requests.list_page(
        ctx.db, teacher_id=teacher_scope(ctx), awaiting=awaiting, page=page, page_size=rows
    )
    return Listing[ShownChange](total=total, items=[_show(ctx, request) for request in found])


def _show(ctx: Context, request: ChangeRequest) -> ShownChange:
    change = describe(ctx, request)
    old, new = change.original_schedule, change.updated_schedule
    history_only = change.status == "PENDING_AUDIT" and not change.awaits_review
    return ShownChange(
        request=change,
        label="历史记录"
        if history_only
        else SINCE_LABELS.get(change.since or "", STATUS_LABELS[change.status]),
        why=wording.explain(change.reason),
        message=wording.message(change),
        old_time=spoken(old.time) if old else "",
        new_time=spoken(new.time) if new else "",
    )
