"""A request's life: it holds a seat, then either keeps it or gives it back."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from services.core.names import fold
from services.schedule import clashes, seats
from storage.base import Db, new_id
from storage.schedule import calendar, ledger, requests
from storage.schedule.tables import Booking, ChangeRequest, RequestStatus

REVIEW_SECONDS = 180


def new_request(student_name: str, phone_last4: str | None, at: datetime) -> ChangeRequest:
    return ChangeRequest(
        id=new_id("req"),
        token=secrets.token_urlsafe(24),
        student_name=student_name,
        name_key=fold(student_name),
        phone_last4=phone_last4,
        created_at=at.astimezone(UTC),
    )


def start(request: ChangeRequest, held: Booking, given_up: Booking | None) -> None:
    """Makes the request pending on a held seat, and sets its deadlines."""
    request.status = "PENDING_AUDIT"
    request.to_booking, request.to_session = held, held.session
    request.from_booking, request.from_session = given_up, given_up.session if given_up else None
    request.approve_at = request.created_at + timedelta(seconds=REVIEW_SECONDS)
    set_expiry(request)


def set_expiry(request: ChangeRequest) -> None:
    """Called again whenever one of a pending request's ends changes."""
    held, given_up = request.to_booking, request.from_booking
    assert held is not None
    request.expires_at = held.session.starts_at
    # A make-up does not lapse when the missed lesson starts; a seat does.
    if given_up and given_up.status == "booked":
        request.expires_at = min(held.session.starts_at, given_up.session.starts_at)


def find_obstacle(db: Db, request: ChangeRequest) -> str | None:
    """Checks both ends again before an approval. Returns a reason code when one no longer holds."""
    held, given_up = request.to_booking, request.from_booking
    if held is None or held.status != "held" or held.session.status != "scheduled":
        return "SLOT_NOT_FOUND_OR_FULL"
    if given_up and given_up.status not in ("booked", "leave"):
        return "NO_LESSON_TO_MOVE"
    bookings = calendar.list_bookings(db, held.student_id)
    if clashes.find_clash(held.session, bookings, ignoring=(held, given_up)):
        return "TIME_CONFLICT"
    return None


def approve(request: ChangeRequest, at: datetime) -> None:
    assert request.to_booking is not None
    seats.confirm(request.to_booking, request.from_booking)
    _finish(request, "SUCCESS", at)


def close(
    db: Db, request: ChangeRequest, status: RequestStatus, at: datetime, reason: str | None = None
) -> None:
    """Ends a request without a move: the held seat is freed, and the student keeps what they had."""
    held = request.to_booking
    request.to_booking = request.from_booking = None
    request.reason = reason
    _finish(request, status, at)
    if held:
        seats.release(db, held)


def undo(db: Db, runs: Sequence[Sequence[Booking]], at: datetime, reason: str) -> None:
    """Removes runs of bookings, each the replacement of the one before, and cancels their requests.
    None may have a charge standing."""
    removed = {booking for run in runs for booking in run}
    ledger.detach(db, [booking.id for booking in removed])
    for request in requests.list_standing(db, *{booking.student_id for booking in removed}):
        if request.to_booking in removed:
            request.to_booking = request.from_booking = None
            request.reason = reason
            _finish(request, "CANCELLED", at)
    # A replacement refers to the booking before it, so it goes first.
    for depth in reversed(range(max(map(len, runs), default=0))):
        seats.release(db, *(run[depth] for run in runs if depth < len(run)))


def _finish(request: ChangeRequest, status: RequestStatus, at: datetime) -> None:
    request.status, request.decided_at = status, at
    request.approve_at = request.expires_at = None
