"""Who or what would be in two places at once, among stored sessions or ones about to be made or moved."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from pydantic import Field

from services.core.context import Context
from services.core.names import fold
from services.core.schemas import Model
from services.schedule import access
from services.schedule.times import span_text
from storage.accounts import Account
from storage.errors import Conflict
from storage.schedule import timetable
from storage.schedule.tables import SEATED, Booking, ClassSession, TeachTarget

Kind = Literal["teacher", "room", "student"]
Resource = tuple[Kind, str]
Held = Iterable[tuple[str, ClassSession]]  # a student's id, and a session in which they have a seat
ADVICE = "Change the time, or pass force=true."
LISTED = 100
NAMED_IN_ERROR = 5
_KINDS_ZH = {"teacher": "老师", "room": "教室", "student": "学员"}
_NO_ROOM = {"线上", "网课", "online"}


class Timed(Protocol):
    @property
    def starts_at(self) -> datetime: ...
    @property
    def ends_at(self) -> datetime: ...


def room_of(location: str) -> str:
    """The room that a location occupies; any number of sessions can be online at once."""
    return "" if fold(location) in _NO_ROOM else fold(location)


def overlap(one: Timed, other: Timed) -> bool:
    """Sessions that merely touch do not overlap."""
    return one.starts_at < other.ends_at and other.starts_at < one.ends_at


@dataclass(frozen=True)
class Claim:
    """A stretch of time, and who and what it needs. `session` is the stored one that it stands for."""

    starts_at: datetime
    ends_at: datetime
    teacher: Account | None = None
    location: str = ""
    targets: Sequence[TeachTarget] = ()
    session: ClassSession | None = None

    def needs(self) -> Iterator[tuple[Resource, str]]:
        if self.teacher:
            yield ("teacher", self.teacher.id), self.teacher.name
        if self.location and (room := room_of(self.location)):
            yield ("room", room), self.location
        for target in self.targets:
            yield ("student", target.id), target.name


class Clash(Model):
    kind: Kind
    who: str = Field(description="The teacher, room, student or class that is needed twice.")
    time: str = Field(description="The time that was asked for.")
    session_id: str | None = Field(
        description="The session in the way; null for another teacher's, or one of the same call."
    )
    with_: str = Field(alias="with", description="When that session is, and whose if the caller may know.")


def find(ctx: Context, claims: Sequence[Claim], held: Held | None = None) -> list[Clash]:
    """A caller who knows the seats that the students hold gives them as `held`, and they are not read."""
    if not claims:
        return []
    diaries = _stored_diaries(ctx, claims, held)
    found = []
    for claim in sorted(claims, key=lambda claim: claim.starts_at):
        for resource, who in claim.needs():
            others = (other for other in diaries[resource] if overlap(claim, other))
            found += [_clash(ctx, resource[0], who, claim, other) for other in others]
            diaries[resource].append(claim)
        if len(found) >= LISTED:
            break
    return found[:LISTED]


def check(ctx: Context, claims: Sequence[Claim], *, force: bool, held: Held | None = None) -> list[Clash]:
    """Refuses when there is a clash, unless it is forced. Returns the forced ones."""
    found = find(ctx, claims, held)
    if found and not force:
        raise refusal(found, ADVICE)
    return found


def refusal(found: Sequence[Clash], advice: str) -> Conflict:
    named = "; ".join(
        f"the {clash.kind} {clash.who} is needed at {clash.time} but has {clash.with_}"
        + (f" (session {clash.session_id})" if clash.session_id else "")
        for clash in found[:NAMED_IN_ERROR]
    )
    more, first = "; and more" * (len(found) > NAMED_IN_ERROR), found[0]
    return Conflict(
        f"Nothing was changed: {named}{more}. {advice}",
        zh=f"时间冲突：{_KINDS_ZH[first.kind]} {first.who} 在 {first.with_} 已有安排。",
    )


def _stored_diaries(ctx: Context, claims: Sequence[Claim], held: Held | None) -> dict[Resource, list[Claim]]:
    wanted: dict[Kind, set[str]] = defaultdict(set)
    for claim in claims:
        for (kind, key), _ in claim.needs():
            wanted[kind].add(key)
    start, end = min(claim.starts_at for claim in claims), max(claim.ends_at for claim in claims)
    if held is None:
        booked = timetable.list_booked_since(ctx.db, wanted["student"], start)
        held = [(student_id, session) for student_id, status, session in booked if status in SEATED]
    uses: list[tuple[Resource, ClassSession]] = [(("student", key), session) for key, session in held]
    classes = {target.id for claim in claims for target in claim.targets if target.kind == "class"}
    if wanted["teacher"] or wanted["room"] or classes:
        for session in timetable.list_occupying(
            ctx.db,
            start,
            end,
            teacher_ids=wanted["teacher"],
            target_ids=classes,
            is_wanted_room=lambda location: room_of(location) in wanted["room"],
        ):
            uses += [
                (("teacher", session.teacher_id), session),
                (("room", room_of(session.location)), session),
            ]
            if session.target_id in classes:
                uses.append((("student", session.target_id), session))
    replaced = {claim.session for claim in claims}
    diaries: dict[Resource, list[Claim]] = defaultdict(list)
    for resource, session in uses:
        if session.status != "cancelled" and session not in replaced:
            diaries[resource].append(Claim(session.starts_at, session.ends_at, session=session))
    return diaries


def _clash(ctx: Context, kind: Kind, who: str, claim: Claim, other: Claim) -> Clash:
    shown = other.session if other.session and access.sees(ctx, other.session) else None
    when = span_text(other.starts_at, other.ends_at, ctx.zone)
    return Clash.model_validate(
        {
            "kind": kind,
            "who": who,
            "time": span_text(claim.starts_at, claim.ends_at, ctx.zone),
            "session_id": shown.id if shown else None,
            "with": f"{when} {shown.target.name}" if shown else when,
        }
    )


def find_clash(
    session: ClassSession, bookings: Iterable[Booking], *, ignoring: Iterable[Booking | None]
) -> Booking | None:
    """The seat among a student's bookings that keeps them from attending the session."""
    ignored = set(ignoring)
    for booking in bookings:
        counts = booking.status in SEATED and booking.session.status != "cancelled"
        if counts and booking not in ignored and overlap(booking.session, session):
            return booking
    return None


def double_bookings(
    sessions: Iterable[ClassSession], bookings: Iterable[Booking]
) -> Iterator[tuple[str, ClassSession, ClassSession]]:
    """Each teacher, room or student, in words, with two of their sessions that overlap."""
    diaries: dict[tuple[str, str], list[ClassSession]] = defaultdict(list)
    for session in sessions:
        diaries[f"teacher {session.teacher.name}", session.teacher.id].append(session)
        if room := room_of(session.location):
            diaries[f"room {room}", ""].append(session)
    for booking in bookings:
        if booking.status in SEATED and booking.status != "held":
            diaries[f"student {booking.student.name}", booking.student.id].append(booking.session)
    for (who, _), diary in diaries.items():
        for one, other in _overlapping(session for session in diary if session.status != "cancelled"):
            yield who, one, other


def _overlapping(sessions: Iterable[ClassSession]) -> Iterator[tuple[ClassSession, ClassSession]]:
    """Each session that starts while an earlier one runs, with that one."""
    running: ClassSession | None = None
    for session in sorted(sessions, key=lambda session: (session.starts_at, session.id)):
        if running and overlap(running, session):
            yield running, session
        if running is None or session.ends_at > running.ends_at:
            running = session
