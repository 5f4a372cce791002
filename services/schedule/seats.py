"""The only writer of bookings and of a session's seat count. Callers hold the calendar lock."""

from collections.abc import Iterable

from storage.base import Db, new_id
from storage.bulk import insert_rows
from storage.errors import Conflict
from storage.schedule.tables import SEATED, Booking, BookingStatus, ClassSession, TeachTarget


def book(
    db: Db,
    session: ClassSession,
    student: TeachTarget,
    *,
    status: BookingStatus = "booked",
    replaces: Booking | None = None,
) -> Booking:
    """Gives the student a booking, or refuses when it needs a seat and the session is full."""
    if status in SEATED:
        _take_seat(session)
    booking = Booking(
        id=new_id("bk"),
        session=session,
        student=student,
        status=status,
        waived=False,
        replaces_id=replaces.id if replaces else None,
    )
    db.add(booking)
    return booking


class Batch:
    """Many bookings. Each takes its seat at once, and `save` stores them in one statement."""

    def __init__(self) -> None:
        self._rows: list[dict[str, object]] = []

    def book(self, session: ClassSession, student: TeachTarget, *, replaces: Booking | None = None) -> None:
        _take_seat(session)
        self._add(session, student, replaces_id=replaces.id if replaces else None)

    def reserve(self, cancelled: ClassSession, student: TeachTarget) -> None:
        """For someone who joins later: they are owed nothing, and have a seat if the session is restored."""
        self._add(cancelled, student, status="leave", waived=True, before_cancel="booked")

    def _add(self, session: ClassSession, student: TeachTarget, **values: object) -> None:
        row = {"id": new_id("bk"), "session_id": session.id, "student_id": student.id, "status": "booked"}
        self._rows.append(row | {"replaces_id": None, "waived": False, "before_cancel": None} | values)

    def save(self, db: Db) -> None:
        insert_rows(db, Booking, self._rows)
        self._rows = []


def set_status(booking: Booking, status: BookingStatus) -> None:
    """Changes a booking, taking or freeing its seat as the new status requires."""
    if status in SEATED and booking.status not in SEATED:
        _take_seat(booking.session)
    elif status not in SEATED and booking.status in SEATED:
        booking.session.seats_taken -= 1
    booking.status, booking.waived = status, booking.waived and status == "leave"


def link(replacement: Booking, given_up: Booking | None) -> None:
    """Records that one existing booking stands in for another, or for none."""
    replacement.replaces_id = given_up.id if given_up else None


def confirm(held: Booking, given_up: Booking | None) -> None:
    """Finishes a change. A leave stays a leave: having a replacement is what marks its make-up as used."""
    set_status(held, "booked")
    if given_up and given_up.status == "booked":
        set_status(given_up, "moved")


def release(db: Db, *bookings: Booking) -> None:
    """Removes bookings that never came to anything, and frees their seats."""
    for booking in bookings:
        if booking.status in SEATED:
            booking.session.seats_taken -= 1
        db.delete(booking)
    # Inserts are flushed before deletes, so a new replacement would collide with this one.
    db.flush()


def replacements(booking: Booking, bookings: Iterable[Booking]) -> list[Booking]:
    """Among a student's bookings: the one that replaced this, the one that replaced that, and so on."""
    successor = {other.replaces_id: other for other in bookings}
    chain = [booking]
    while following := successor.get(chain[-1].id):
        chain.append(following)
    return chain[1:]


def set_unnamed(session: ClassSession, count: int) -> None:
    """Sets how many seats belong to people whom the school file does not name."""
    session.seats_taken += count - session.unnamed_seats
    session.unnamed_seats = count


def _take_seat(session: ClassSession) -> None:
    if session.seats_left < 1:
        raise Conflict(
            f"Session {session.id} is full: all {session.capacity} seats are taken.", zh="这节课已经满员。"
        )
    session.seats_taken += 1
