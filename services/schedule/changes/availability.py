"""Which sessions of a course still have a seat."""

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, date, datetime, timedelta
from difflib import get_close_matches
from typing import Annotated, Literal

from pydantic import Field

from services.core.context import Context
from services.core.dates import Day
from services.core.names import fold
from services.core.operation import operation
from services.schedule.changes.schemas import Availability, Match, OpenSlot, Requested
from services.schedule.deadlines import reading_calendar
from services.schedule.times import day_of, day_span, slot_time
from storage.schedule import slots
from storage.schedule.slots import Slot

ALTERNATIVES = 3
LISTED_A_DAY = 50
_END_OF_TIME = datetime(9999, 1, 1, tzinfo=UTC)


@operation(access="frontdesk", write=False, manual=True)
def query_available_slots(
    ctx: Context,
    *,
    course_name: Annotated[
        str, Field(min_length=1, max_length=200, description="The course.", examples=["初二数学"])
    ],
    original_date: Annotated[Day, Field(description="The day of the lesson that the student would miss.")],
    target_date: Annotated[Day, Field(description="The day on which they would like to come instead.")],
) -> Availability:
    """Check whether a course has a free seat on the day a parent asks for. Call it before
    submit_schedule_change; it reserves nothing.

    requested.reason is AVAILABLE (that day's open sessions are in `available`), FULL or NOT_FOUND. For the
    last two, `alternatives` has up to three open sessions on the nearest days: offer them to the parent.
    `match` says whether a session has the teacher and content of the lesson on original_date.
    """
    with reading_calendar(ctx) as tx:
        course_id = slots.find_course_id(tx.db, fold(course_name))
        if course_id is None:
            return Availability(
                requested=_requested("NOT_FOUND", target_date), message=_unknown_course(tx, course_name)
            )
        now = tx.now()
        that_day = [
            slot
            for slot in slots.list_between(tx.db, course_id, *day_span(target_date, tx.zone))
            if slot.status == "scheduled" and slot.starts_at > now
        ]
        originals = slots.list_between(tx.db, course_id, *day_span(original_date, tx.zone))
        if free := [slot for slot in that_day if slot.seats_left > 0]:
            more = len(free) > LISTED_A_DAY
            return Availability(
                requested=_requested("AVAILABLE", target_date),
                available=describe(tx, free[:LISTED_A_DAY], originals),
                message=f"Showing the first {LISTED_A_DAY} of {len(free)} open sessions." if more else None,
            )
        nearest = nearest_open(tx, course_id, target_date, never_on=original_date)
        return Availability(
            requested=_requested("FULL" if that_day else "NOT_FOUND", target_date),
            alternatives=describe(tx, nearest, originals),
        )


def nearest_open(
    ctx: Context, course_id: str, day: date, *, never_on: date | None, without: Collection[str] = ()
) -> list[Slot]:
    """The open sessions fewest days away from `day`, earliest first among equals."""
    soonest = ctx.now() + timedelta(microseconds=1)
    pivot = max(day_span(day, ctx.zone)[0], soonest)
    gap = day_span(never_on, ctx.zone) if never_on else None
    limit = ALTERNATIVES + len(without)

    def walk(start: datetime, end: datetime, *, backwards: bool = False) -> list[Slot]:
        spans = [(start, min(end, gap[0])), (max(start, gap[1]), end)] if gap else [(start, end)]
        found: list[Slot] = []
        for span in reversed(spans) if backwards else spans:
            if len(found) < limit:
                wanted = limit - len(found)
                found += slots.list_open(ctx.db, course_id, *span, limit=wanted, latest_first=backwards)
        return found

    def rank(slot: Slot) -> tuple[timedelta, datetime, str]:
        return abs(day_of(slot.starts_at, ctx.zone) - day), slot.starts_at, slot.id

    def best(found: Iterable[Slot]) -> list[Slot]:
        return sorted({slot for slot in found if slot.id not in without}, key=rank)[:ALTERNATIVES]

    before = walk(soonest, pivot, backwards=True)
    nearest = best(before + walk(pivot, _END_OF_TIME))
    if len(before) == limit:
        # Walking backwards met the farthest day's last sessions, but its first ones rank higher.
        edge = day_of(before[-1].starts_at, ctx.zone)
        if any(day_of(slot.starts_at, ctx.zone) == edge for slot in nearest):
            nearest = best(nearest + walk(max(day_span(edge, ctx.zone)[0], soonest), before[-1].starts_at))
    return nearest


def describe(ctx: Context, found: Iterable[Slot], originals: Sequence[Slot]) -> list[OpenSlot]:
    teachers = {slot.teacher for slot in originals}
    contents = {fold(slot.content) for slot in originals}
    return [
        OpenSlot(
            slot_id=slot.id,
            time=slot_time(slot.starts_at, ctx.zone),
            teacher=slot.teacher,
            content=slot.content,
            capacity_left=slot.seats_left,
            location=slot.location,
            match=Match(same_teacher=slot.teacher in teachers, same_content=fold(slot.content) in contents),
        )
        for slot in found
    ]


def _requested(reason: Literal["AVAILABLE", "FULL", "NOT_FOUND"], day: date) -> Requested:
    return Requested(is_available=reason == "AVAILABLE", reason=reason, requested_date=day)


def _unknown_course(ctx: Context, course_name: str) -> str:
    names = {fold(name): name for name in slots.list_course_names(ctx.db)}
    if not names:
        return "The calendar has no courses yet."
    close = get_close_matches(fold(course_name), names, n=5, cutoff=0.3)
    lead = "Close names" if close else "Courses include"
    listed = "、".join(names[key] for key in close or list(names)[:10])
    return f"No course is named {course_name!r}. {lead}: {listed}."
