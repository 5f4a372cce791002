"""Works out what a parent's request means: which student, which lesson, which seat. Writes nothing."""

from dataclasses import dataclass, field
from datetime import date, timedelta

from services.core.context import Context
from services.core.names import fold
from services.schedule import access, clashes
from services.schedule.times import day_of, day_span
from storage.schedule import calendar, requests
from storage.schedule.tables import SEATED, Booking, ChangeRequest, ClassSession, Course, TeachTarget

MISSES_ALLOWED = 5
MISS_WINDOW = timedelta(hours=1)


@dataclass(frozen=True)
class Wish:
    target_date: date
    original_date: date | None
    course_name: str | None
    slot_id: str | None


@dataclass(eq=False)
class Refusal(Exception):
    """Ends an attempt as FAILED, with what had been worked out by then."""

    reason: str
    course: Course | None = None
    lesson: Booking | None = None
    choices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Student:
    """A student with everything of theirs that a change depends on."""

    target: TeachTarget
    courses: list[Course]
    bookings: list[Booking]
    standing: list[ChangeRequest]


@dataclass(frozen=True)
class Move:
    session: ClassSession
    given_up: Booking | None
    supersedes: ChangeRequest | None


def identify(ctx: Context, name: str, phone_last4: str | None) -> Student:
    """Finds the student. The front desk gets one answer for every kind of miss, so it cannot probe names."""
    frontdesk = ctx.actor.role == "frontdesk"
    if frontdesk:
        since = ctx.now() - MISS_WINDOW
        if requests.count_frontdesk_failures(ctx.db, fold(name), "PHONE_MISMATCH", since) >= MISSES_ALLOWED:
            raise Refusal("TOO_MANY_ATTEMPTS")
        if not phone_last4:
            raise Refusal("PHONE_REQUIRED")
    named = _students_named(ctx, name)
    if not named and not frontdesk:
        raise Refusal("STUDENT_NOT_FOUND")
    matches = [target for target in named if phone_last4 in (None, target.phone_last4)]
    if not matches:
        raise Refusal("PHONE_MISMATCH")
    if len(matches) > 1:
        raise Refusal("AMBIGUOUS_STUDENT")
    [target] = matches
    bookings = calendar.list_bookings(ctx.db, target.id)
    return Student(target, named[target], bookings, requests.list_standing(ctx.db, target.id))


def find_retry(ctx: Context, student: Student, wish: Wish) -> ChangeRequest | None:
    """An earlier request that already got the student what this one asks for."""
    for request in student.standing:
        seat, origin = request.to_booking, request.from_session
        if (
            seat is not None
            and seat.status in SEATED
            and seat.session.course in student.courses
            and day_of(seat.session.starts_at, ctx.zone) == wish.target_date
            and wish.slot_id in (None, seat.session_id)
            and (not wish.course_name or fold(wish.course_name) == seat.session.course.name_key)
            and (origin is None or wish.original_date in (None, day_of(origin.starts_at, ctx.zone)))
        ):
            return request
    return None


def choose_move(ctx: Context, student: Student, wish: Wish) -> Move:
    course = _choose_course(ctx, student, wish)
    lessons = _movable(ctx, student, course, wish.original_date)
    # Someone enrolled without any booking has nothing to give up, and simply gains a seat.
    if not lessons and any(b.session.course_id == course.id and b.status != "held" for b in student.bookings):
        raise Refusal("NO_LESSON_TO_MOVE", course)
    now = ctx.now()
    moves = [
        _move_into(session, student, lessons)
        for session in calendar.list_course_sessions(ctx.db, course.id, *day_span(wish.target_date, ctx.zone))
        if wish.slot_id in (None, session.id)
        and session.status == "scheduled"
        and session.starts_at > now
        and session.seats_left > 0
    ]
    if not moves:
        raise Refusal("SLOT_NOT_FOUND_OR_FULL", course, lessons[0] if lessons else None)
    possible = [move for move in moves if not _clashes(move, student)]
    if not possible:
        raise Refusal("TIME_CONFLICT", course, moves[0].given_up)
    return min(possible, key=_preference)


def _students_named(ctx: Context, name: str) -> dict[TeachTarget, list[Course]]:
    """The caller's students of that name, each with the courses in which the caller may move them."""
    scope = access.teacher_scope(ctx)
    found = {}
    for target in calendar.list_students_named(ctx.db, fold(name)):
        enrolments = calendar.list_enrolments(ctx.db, target.id, ctx.today())
        courses = {enrolment.course for enrolment in enrolments if access.may_act_on(ctx, enrolment)}
        if courses or scope in (None, target.teacher_id):
            found[target] = sorted(courses, key=lambda course: course.name)
    return found


def _choose_course(ctx: Context, student: Student, wish: Wish) -> Course:
    courses = student.courses
    if wish.course_name:
        courses = [course for course in courses if course.name_key == fold(wish.course_name)]
    if len(courses) > 1 and wish.slot_id:
        session = ctx.db.get(ClassSession, wish.slot_id)
        if session is None or session.course not in courses:
            raise Refusal("SLOT_NOT_FOUND_OR_FULL")
        courses = [session.course]
    if len(courses) > 1 and wish.original_date:
        booked = {booking.session.course_id for booking in student.bookings if booking.status != "held"}
        that_day = [course for course in courses if _movable(ctx, student, course, wish.original_date)]
        courses = that_day or [course for course in courses if course.id not in booked]
    if not courses:
        raise Refusal("NO_LESSON_TO_MOVE", choices=[course.name for course in student.courses])
    if len(courses) > 1:
        raise Refusal("AMBIGUOUS_COURSE", choices=[course.name for course in courses])
    return courses[0]


def _movable(ctx: Context, student: Student, course: Course, day: date | None) -> list[Booking]:
    """What the student could give up, earliest first: unused make-ups if there are any, else seats."""
    now = ctx.now()
    replacement = {booking.replaces_id: booking.status for booking in student.bookings}
    bookings = [
        booking
        for booking in student.bookings
        if booking.session.course_id == course.id
        and day in (None, day_of(booking.session.starts_at, ctx.zone))
    ]
    leaves = [booking for booking in bookings if booking.status == "leave" and not booking.waived]
    return (
        [leave for leave in leaves if leave.id not in replacement]
        # A make-up that is only awaiting review can still be pointed at another day.
        or [leave for leave in leaves if replacement[leave.id] == "held"]
        or [
            booking
            for booking in bookings
            if booking.status == "booked"
            and booking.session.status == "scheduled"
            and booking.session.starts_at > now
        ]
    )


def _move_into(session: ClassSession, student: Student, lessons: list[Booking]) -> Move:
    given_up = min(lessons, key=lambda lesson: not _same_content(lesson.session, session), default=None)
    pending = (
        request
        for request in student.standing
        if request.awaits_review
        and request.from_booking is given_up
        and request.to_session is not None
        and request.to_session.course_id == session.course_id
    )
    return Move(session, given_up, next(pending, None))


def _clashes(move: Move, student: Student) -> bool:
    if move.given_up and move.given_up.status == "booked" and move.given_up.session is move.session:
        return True
    freed = (move.given_up, move.supersedes.to_booking if move.supersedes else None)
    return clashes.find_clash(move.session, student.bookings, ignoring=freed) is not None


def _preference(move: Move) -> tuple[bool, bool]:
    """Same content first, then same teacher. Moves come earliest first, which settles a tie."""
    if move.given_up is None:
        return True, True
    origin = move.given_up.session
    return not _same_content(origin, move.session), origin.teacher_id != move.session.teacher_id


def _same_content(one: ClassSession, other: ClassSession) -> bool:
    return fold(one.content) == fold(other.content)
