"""Who or what would be in two places at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Protocol

from services.core.names import fold
from storage.schedule.tables import SEATED, Booking, ClassSession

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
