"""Adds to the calendar what a school file has and the database lacks. Stored rows always win."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache

from services.accounts.teachers import ensure_teacher
from services.core.context import Context
from services.core.names import fold
from services.schedule import clashes, holds, seats
from services.schedule.exchange.school_export import request_row, timestamp
from services.schedule.exchange.school_file import (
    CourseRow,
    Person,
    RequestRow,
    SchoolFile,
    SlotRow,
    default_class_name,
    fault,
    place,
)
from services.schedule.times import day_of
from storage.accounts import Account
from storage.base import new_id
from storage.schedule import school
from storage.schedule.tables import (
    SEATED,
    Booking,
    BookingStatus,
    ChangeRequest,
    ClassSession,
    Course,
    Enrolment,
    TargetKind,
    TeachTarget,
)

_KINDS = ("courses", "classes", "students", "enrolments", "sessions", "bookings", "requests")


class SchoolMerge:
    """One import. It reads the calendar once and looks rows up in memory, so a large file stays quick."""

    def __init__(self, ctx: Context, file: SchoolFile) -> None:
        self.ctx, self.file, self.now = ctx, file, ctx.now()
        self.created = dict.fromkeys(_KINDS, 0)
        self.warnings: list[str] = []
        self.stored = stored = school.load(ctx.db)
        self.teacher = cache(lambda name: ensure_teacher(ctx, name))
        self.courses = {course.name_key: course for course in stored.courses}
        self.classes = {(t.course_id, t.name_key): t for t in stored.targets if t.kind == "class"}
        self.students: dict[str, list[TeachTarget]] = defaultdict(list)
        for target in stored.targets:
            if target.kind == "student":
                self.students[target.name_key].append(target)
        self.enrolled = {(enrolment.student_id, enrolment.course_id) for enrolment in stored.enrolments}
        self.left = {(e.student_id, e.class_id) for e in stored.enrolments if e.left_on}
        self.sessions = {session.id: session for session in stored.sessions}
        # Where a student left a session and came back, the seat sorts last and wins.
        by_seat = sorted(stored.bookings, key=lambda booking: booking.status in SEATED)
        self.bookings = {(booking.student_id, booking.session_id): booking for booking in by_seat}
        self.replaced = {booking.replaces_id for booking in stored.bookings}
        # A seat that an imported request held and gave back leaves no booking, and must not return either.
        self.once_held = {
            (r.student_id, r.to_session_id) for r in stored.requests if r.imported and r.decided_at
        }
        self.fresh: set[ClassSession | Booking] = set()
        # By session: how many of its unnamed seats this file puts a name to.
        self.nameable: Counter[str] = Counter()

    def run(self) -> None:
        self._add_slots()
        for index, row in enumerate(self.file.courses):
            self._add_student(index, row)
        self.ctx.db.flush()
        for index, request in self._new_requests():
            self._add_request(index, request)
        self.ctx.db.flush()
        self._warn_of_miscounts()
        self._warn_of_overlaps()

    def _add_slots(self) -> None:
        listed = Counter(slot_id for row in self.file.courses for slot_id in set(row.slot_ids))
        listed.update(row.slot_id or "" for row in self.file.requests if row.status == "PENDING_AUDIT")
        first_row: dict[str, int] = {}
        for index, row in enumerate(self.file.slots):
            if (first := first_row.setdefault(row.slot_id, index)) != index:
                raise fault(f"{place('slots', index, 'slot_id')}: row {first + 1} is also {row.slot_id!r}")
            booked = row.booked or 0
            if booked > row.capacity:
                raise fault(
                    f"{place('slots', index, 'booked')}: {booked} exceeds the capacity of {row.capacity}"
                )
            if known := self.sessions.get(row.slot_id):
                self._compare(index, row, known)
                self.nameable[known.id] = known.unnamed_seats - max(0, booked - listed[known.id])
            else:
                seats.set_unnamed(self._add_session(index, row), booked)
                self.nameable[row.slot_id] = booked

    def _add_session(self, index: int, row: SlotRow) -> ClassSession:
        course, teacher = self._course(row.course_name), self.teacher(row.teacher)
        start = self._aware(row.time)
        if row.one_to_one:
            group = self._student(place("slots", index, "one_to_one"), row.one_to_one)
        else:
            group = self._class(row, course, teacher)
        session = self.sessions[row.slot_id] = ClassSession(
            id=row.slot_id,
            target=group,
            course=course,
            teacher=teacher,
            starts_at=start,
            ends_at=start + timedelta(minutes=row.minutes),
            location=row.location,
            content=row.content,
            status="cancelled" if row.cancelled else "scheduled",
            capacity=row.capacity,
            seats_taken=0,
            unnamed_seats=0,
        )
        self.ctx.db.add(session)
        self.fresh.add(session)
        self.created["sessions"] += 1
        return session

    def _class(self, row: SlotRow, course: Course, teacher: Account) -> TeachTarget:
        name = row.class_name or default_class_name(course.name, teacher.name)
        group = self.classes.get((course.id, fold(name)))
        if group is None:
            group = self.classes[course.id, fold(name)] = self._add_target("class", name)
            group.course, group.teacher = course, teacher
            group.capacity, group.location = row.capacity, row.location
            self.created["classes"] += 1
        return group

    def _compare(self, index: int, row: SlotRow, known: ClassSession) -> None:
        if fold(row.course_name) != known.course.name_key:
            where = place("slots", index, "slot_id")
            raise fault(f"{where}: {row.slot_id!r} is already stored, as a session of {known.course.name}")
        same = {
            "time": self._aware(row.time) == known.starts_at,
            "minutes": timedelta(minutes=row.minutes) == known.ends_at - known.starts_at,
            "teacher": fold(row.teacher) == known.teacher.name_key,
            "content": row.content == known.content,
            "location": row.location == known.location,
            "capacity": row.capacity == known.capacity,
        }
        if differing := ", ".join(field for field, equal in same.items() if not equal):
            self.warnings.append(f"{place('slots', index)}: {row.slot_id!r} keeps its stored {differing}.")

    def _add_student(self, index: int, row: CourseRow) -> None:
        student, course = (
            self._student(place("courses", index, "phone_last4"), row),
            self._course(row.course_name),
        )
        groups: Counter[TeachTarget] = Counter()
        tutor_id = None
        listed = [(slot_id, "slot_ids") for slot_id in row.slot_ids]
        for slot_id, field in listed + [(slot_id, "leave_slot_ids") for slot_id in row.leave_slot_ids]:
            where = place("courses", index, field)
            session = self._listed_session(where, slot_id, course)
            if session.target.kind == "class":
                groups[session.target] += 1
            elif session.target is student:
                tutor_id = session.teacher.id
            seat = student.id, slot_id
            known = (
                seat in self.bookings
                or seat in self.once_held
                or (student.id, session.target.id) in self.left
            )
            if not known:
                seated = field == "slot_ids" and session.status != "cancelled"
                self._book(where, session, student, "booked" if seated else "leave")
        if (student.id, course.id) not in self.enrolled:
            self.enrolled.add((student.id, course.id))
            enrolment = Enrolment(id=new_id("en"), student=student, course=course, tutor_id=tutor_id)
            enrolment.in_class = groups.most_common(1)[0][0] if groups else None
            enrolment.joined_on = self.now.date()
            self.ctx.db.add(enrolment)
            self.created["enrolments"] += 1

    def _listed_session(self, where: str, slot_id: str, course: Course) -> ClassSession:
        session = self.sessions.get(slot_id)
        if session is None:
            raise fault(f"{where}: no slot has the id {slot_id!r}")
        if session.course is not course:
            raise fault(f"{where}: {slot_id!r} is a slot of {session.course.name}, not of {course.name}")
        return session

    def _student(self, where: str, row: Person) -> TeachTarget:
        namesakes = self.students[fold(row.student_name)]
        known = [s for s in namesakes if s.phone_last4 == row.phone_last4]
        if row.target_id:
            known = [s for s in namesakes if row.target_id in (s.id, s.roster_mark)]
        if len(known) > 1:
            raise fault(f"{where}: {len(known)} stored students have this name and these digits")
        if known:
            return known[0]
        student = self._add_target("student", row.student_name)
        student.phone, student.roster_mark = row.phone_last4 or "", row.target_id
        namesakes.append(student)
        self.created["students"] += 1
        return student

    def _new_requests(self) -> Iterator[tuple[int, RequestRow]]:
        """A request is recognised by who, where and when, since its status may have changed since."""
        rows = (request_row(self.ctx, request) for request in self.stored.requests)
        known = Counter(
            (fold(r["student_name"]), r["from_slot_id"], r["slot_id"], r["timestamp"]) for r in rows
        )
        for index, row in enumerate(self.file.requests):
            key = (fold(row.student_name), row.from_slot_id, row.slot_id, self._timestamp(row))
            known[key] -= 1
            if known[key] < 0:
                yield index, row

    def _add_request(self, index: int, row: RequestRow) -> None:
        at = self._aware(row.timestamp) if row.timestamp else self.now
        request = holds.new_request(row.student_name, row.phone_last4, at)
        request.status, request.reason = row.status, row.reason
        request.imported = {
            "from_slot_id": row.from_slot_id,
            "slot_id": row.slot_id,
            "timestamp": self._timestamp(row),
        }
        origin, target = self.sessions.get(row.from_slot_id or ""), self.sessions.get(row.slot_id or "")
        named = [s for s in self.students[request.name_key] if row.phone_last4 in (None, s.phone_last4)]
        student = named[0] if len(named) == 1 else None
        request.student, request.from_session, request.to_session = student, origin, target
        request.target_date = day_of(target.starts_at, self.ctx.zone) if target else None
        if student and origin and target and origin.course is target.course:
            self._attach_seats(place("requests", index, "slot_id"), request, student, origin, target)
        if row.status == "PENDING_AUDIT" and not request.awaits_review:
            self.warnings.append(
                f"{place('requests', index)} is kept as history and holds no seat: a pending request needs "
                "its student, a slot that they can still give up, and one that they do not have yet."
            )
        self.ctx.db.add(request)
        self.created["requests"] += 1

    def _attach_seats(
        self,
        where: str,
        request: ChangeRequest,
        student: TeachTarget,
        origin: ClassSession,
        target: ClassSession,
    ) -> None:
        old, new = self.bookings.get((student.id, origin.id)), self.bookings.get((student.id, target.id))
        if request.status == "PENDING_AUDIT" and old and old.status in ("booked", "leave") and old is not new:
            # A file may list the held seat among the student's own, or leave it to the request.
            if old.id not in self.replaced and (new is None or self._is_plain_new(new)):
                held = new or self._book(where, target, student, "booked")
                seats.set_status(held, "held")
                self._link(held, old)
                holds.start(request, held, old)
        elif request.status == "SUCCESS" and old is None and new and self._is_plain_new(new):
            # The seat that was left is remembered, so that an older file cannot bring it back.
            request.from_booking, request.to_booking = self._book(where, origin, student, "moved"), new
            self.ctx.db.add(request)
            self.ctx.db.flush()
            self._link(new, request.from_booking)

    def _is_plain_new(self, booking: Booking) -> bool:
        """A seat from this file that no other request has claimed as one of its ends."""
        unclaimed = not booking.replaces_id and booking.id not in self.replaced
        return booking in self.fresh and booking.status == "booked" and unclaimed

    def _link(self, new: Booking, old: Booking) -> None:
        seats.link(new, old)
        self.replaced.add(old.id)

    def _book(
        self, where: str, session: ClassSession, student: TeachTarget, status: BookingStatus
    ) -> Booking:
        if status in SEATED and self.nameable[session.id] > 0:
            self.nameable[session.id] -= 1
            seats.set_unnamed(session, session.unnamed_seats - 1)
        if status in SEATED and session.seats_left < 1:
            raise fault(
                f"{where}: {session.id!r} has no seat left for {student.name} (capacity {session.capacity})"
            )
        booking = seats.book(self.ctx.db, session, student, status=status)
        self.bookings[student.id, session.id] = booking
        self.fresh.add(booking)
        self.created["bookings"] += 1
        return booking

    def _warn_of_miscounts(self) -> None:
        for index, row in enumerate(self.file.slots):
            session = self.sessions[row.slot_id]
            if session in self.fresh and row.booked is not None and session.seats_taken > row.booked:
                self.warnings.append(
                    f"{place('slots', index, 'booked')} says {row.booked}, but the file seats "
                    f"{session.seats_taken} students there; {session.seats_taken} seats are taken."
                )

    def _warn_of_overlaps(self) -> None:
        touched = {item.session if isinstance(item, Booking) else item for item in self.fresh}
        for who, one, other in clashes.double_bookings(self.sessions.values(), self.bookings.values()):
            if one in touched or other in touched:
                self.warnings.append(f"Slots {one.id!r} and {other.id!r} overlap for {who}.")

    def _course(self, name: str) -> Course:
        key = fold(name)
        if key not in self.courses:
            self.courses[key] = Course(id=new_id("co"), name=name, name_key=key)
            self.ctx.db.add(self.courses[key])
            self.created["courses"] += 1
        return self.courses[key]

    def _add_target(self, kind: TargetKind, name: str) -> TeachTarget:
        target = TeachTarget(
            id=new_id(kind[:2]), kind=kind, name=name, name_key=fold(name), created_at=self.now
        )
        self.ctx.db.add(target)
        return target

    def _aware(self, moment: datetime) -> datetime:
        return moment.replace(tzinfo=moment.tzinfo or self.ctx.zone).astimezone(UTC)

    def _timestamp(self, row: RequestRow) -> str | None:
        return timestamp(self.ctx, self._aware(row.timestamp)) if row.timestamp else None
