"""The timetable as iCalendar: a file, and addresses that phones subscribe to."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, timedelta
from typing import Annotated

from pydantic import Field

from services.core.context import Actor, Context
from services.core.operation import operation
from services.core.schemas import Model, Written
from services.schedule import access
from services.schedule.deadlines import reading_calendar
from services.schedule.timetable.listing import OnlyTarget, OnlyTeacher, get_teacher, select, week_url
from storage.errors import NotFound
from storage.schedule import calendar, timetable
from storage.schedule.tables import CalendarLink, ClassSession, TeachTarget

ICS = "text/calendar; charset=utf-8"
FEED_PAST, FEED_FUTURE = timedelta(days=366), timedelta(days=3660)
FEED_EVENTS = 2000  # on each side of today


class Subscription(Written):
    url: str | None = Field(description="The address to subscribe to; null once revoked.")
    webcal_url: str | None = Field(description="The same, as a link that opens a phone's calendar.")
    revoked: int = Field(description="How many addresses stopped working.")


class Feed(Model):
    text: str


@operation(access="teacher", write=True, destructive=True)
def get_calendar_link(
    ctx: Context,
    *,
    target_id: OnlyTarget = None,
    teacher: OnlyTeacher = None,
    revoke: Annotated[
        bool, Field(description="Stop the address from working. Asking again then gives a new one.")
    ] = False,
) -> Subscription:
    """Get an iCalendar address that a phone's calendar can subscribe to: for a student, a class, a teacher,
    or with neither argument all that the caller sees. Asking again gives the same address.

    It opens without signing in, so give it only to the family or teacher concerned. It names no classmates.
    """
    ctx.lock("calendar links")
    target = access.get_target(ctx, target_id) if target_id else None
    whose = (target.id if target else None, get_teacher(ctx, teacher).id if teacher else None)
    links = timetable.list_links(ctx.db, *whose)
    own = [link for link in links if link.owner_id == ctx.actor.id]
    view_url = week_url(ctx, ctx.today(), target_id=target_id, teacher=teacher)
    if revoke:
        revoked = links if ctx.actor.is_admin else own
        for link in revoked:
            ctx.db.delete(link)
        return Subscription(url=None, webcal_url=None, revoked=len(revoked), view_url=view_url)
    token = own[0].token if own else secrets.token_urlsafe(24)
    if not own:
        ctx.db.add(CalendarLink(token=token, owner_id=ctx.actor.id, target_id=whose[0], teacher_id=whose[1]))
    url = ctx.url(f"/calendar/{token}.ics")
    return Subscription(
        url=url, webcal_url="webcal://" + url.partition("://")[2], revoked=0, view_url=view_url
    )


@operation(access="anyone", manual=True)
def load_feed(
    ctx: Context, *, token: Annotated[str, Field(description="The secret in the address.")]
) -> Feed:
    """What the link's maker may see today, so a link ends with their account or their class."""
    with reading_calendar(ctx) as tx:
        link = tx.db.get(CalendarLink, token)
        if link is None or link.owner.disabled or link.owner.role == "frontdesk":
            raise NotFound("No calendar has this address.", zh="这个日历地址不存在，或已经停用。")
        owner = replace(tx, actor=Actor(link.owner.id, link.owner.name, link.owner.role))
        today, teacher = tx.today(), link.teacher.name if link.teacher else None
        past = select(owner, today - FEED_PAST, today - timedelta(days=1), link.target_id, teacher)
        future = select(owner, today, today + FEED_FUTURE, link.target_id, teacher)
        sessions = [
            *reversed(timetable.list_selected(tx.db, past, limit=FEED_EVENTS, latest_first=True)),
            *timetable.list_selected(tx.db, future, limit=FEED_EVENTS),
        ]
        return Feed(text=write_calendar(owner, sessions, link.target, teacher).decode())


def write_calendar(
    ctx: Context, sessions: Sequence[ClassSession], target: TeachTarget | None, teacher: str | None
) -> bytes:
    """Times are in UTC, which every calendar reads alike, whatever zone the server or the phone is in."""
    from icalendar import Calendar, Event, Timezone

    student = target if target and target.kind == "student" else None
    bookings = calendar.list_bookings(ctx.db, student.id) if student else []
    attends = {b.session_id for b in bookings if b.status in ("booked", "present", "absent")}
    awaits = {booking.session_id for booking in bookings if booking.status == "held"}
    book = Calendar()
    book.add("prodid", "-//teachdesk//timetable//ZH")
    book.add("version", "2.0")
    book.add("x-wr-calname", f"{target.name if target else teacher or ''}课表")
    book.add("x-wr-timezone", ctx.zone.key)
    for session in sessions:
        status, remark = "CONFIRMED", ""
        if session.status == "cancelled":
            status, remark = "CANCELLED", "（停课）"
        elif session.id in awaits:
            status, remark = "TENTATIVE", "（待审核）"
        elif student and session.id not in attends:
            status, remark = "CANCELLED", "（请假）"
        # A one-to-one session bears its student's name, which another family must not see.
        title = session.course.name if student else session.target.name
        event = Event()
        event.add("uid", f"{session.id}@teachdesk")
        event.add("dtstamp", ctx.now().astimezone(UTC))
        event.add("dtstart", session.starts_at.astimezone(UTC))
        event.add("dtend", session.ends_at.astimezone(UTC))
        event.add("sequence", session.revision)
        event.add("status", status)
        event.add("summary", remark + " · ".join(filter(None, (title, session.content))))
        event.add("location", session.location)
        event.add("description", f"老师：{session.teacher.name}")
        book.add_component(event)
    if not sessions:  # RFC 5545 requires a component
        book.add_component(
            Timezone.from_tzinfo(ctx.zone, first_date=ctx.today(), last_date=ctx.today() + FEED_PAST)
        )
    data: bytes = book.to_ical()
    return data
