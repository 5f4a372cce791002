from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal

from sqlalchemy import JSON, BigInteger, CheckConstraint, Dialect, ForeignKey, Index, String, text
from sqlalchemy.orm import Mapped, mapped_column, relationship
from sqlalchemy.types import TypeDecorator

from storage.accounts import Account
from storage.base import Base

TargetKind = Literal["student", "class"]
SessionStatus = Literal["scheduled", "done", "cancelled"]
BookingStatus = Literal["booked", "held", "moved", "leave", "present", "absent"]
RequestStatus = Literal["PENDING_AUDIT", "SUCCESS", "FAILED", "REJECTED", "CANCELLED", "EXPIRED"]
EntryKind = Literal["opening", "purchase", "gift", "refund", "charge", "reversal"]
LessonKind = Literal["teach", "test"]
PrepState = Literal["none", "preparing", "ready"]

# The bookings that count against a session's capacity.
SEATED: tuple[BookingStatus, ...] = ("booked", "held", "present", "absent")
CHARGED: tuple[BookingStatus, ...] = ("present", "absent")
_IS_SEATED = text("status IN ('booked', 'held', 'present', 'absent')")


class Hours(TypeDecorator[Decimal]):
    """Lesson hours, kept as whole ten-thousandths because SQLite has no exact decimal type."""

    impl = BigInteger
    cache_ok = True
    SCALE = 10_000

    def process_bind_param(self, value: Decimal | None, dialect: Dialect) -> int | None:
        return None if value is None else round(value * self.SCALE)

    def process_result_value(self, value: Any, dialect: Dialect) -> Decimal | None:
        return None if value is None else Decimal(value) / self.SCALE


class Course(Base):
    __tablename__ = "courses"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(unique=True)


class TeachTarget(Base):
    """A student or a class. Either can have sessions of its own."""

    __tablename__ = "teach_targets"

    id: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[TargetKind] = mapped_column(String)
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(index=True)
    teacher_id: Mapped[str | None] = mapped_column(ForeignKey("accounts.id"), index=True)
    course_id: Mapped[str | None] = mapped_column(ForeignKey("courses.id"))
    capacity: Mapped[int | None]
    location: Mapped[str] = mapped_column(default="")
    hours_per_session: Mapped[Decimal] = mapped_column(Hours, default=Decimal(1))
    grade: Mapped[str] = mapped_column(default="")
    student_no: Mapped[str] = mapped_column(default="")
    # Which row of which file made this student, so that importing it again finds them without a phone.
    roster_mark: Mapped[str | None]
    # Digits only. A school file gives just the last four.
    phone: Mapped[str] = mapped_column(default="")
    parent_name: Mapped[str] = mapped_column(default="")
    # The ids of the teachers, beside its own, who have added this same student.
    shared_with: Mapped[list[str]] = mapped_column(JSON, default=list)
    notes: Mapped[str] = mapped_column(default="")
    archived: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime]

    teacher: Mapped[Account | None] = relationship()
    course: Mapped[Course | None] = relationship()

    @property
    def phone_last4(self) -> str | None:
        return self.phone[-4:] or None

    def share_with(self, teacher_id: str) -> None:
        if teacher_id not in (self.teacher_id, *self.shared_with):
            self.shared_with = [*self.shared_with, teacher_id]


class Enrolment(Base):
    """A student takes a course, usually as a member of a class."""

    __tablename__ = "enrolments"

    id: Mapped[str] = mapped_column(primary_key=True)
    student_id: Mapped[str] = mapped_column(ForeignKey("teach_targets.id"), index=True)
    course_id: Mapped[str] = mapped_column(ForeignKey("courses.id"))
    class_id: Mapped[str | None] = mapped_column(ForeignKey("teach_targets.id"), index=True)
    # Who teaches it one-to-one.
    tutor_id: Mapped[str | None] = mapped_column(ForeignKey("accounts.id"), index=True)
    joined_on: Mapped[date]
    left_on: Mapped[date | None]

    student: Mapped[TeachTarget] = relationship(foreign_keys=student_id)
    course: Mapped[Course] = relationship()
    in_class: Mapped[TeachTarget | None] = relationship(foreign_keys=class_id)


class CoursePlan(Base):
    __tablename__ = "course_plans"

    id: Mapped[str] = mapped_column(primary_key=True)
    target_id: Mapped[str] = mapped_column(ForeignKey("teach_targets.id"), index=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    name: Mapped[str]
    term: Mapped[str] = mapped_column(default="")
    notes: Mapped[str] = mapped_column(default="")
    segments: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list)
    created_at: Mapped[datetime]

    target: Mapped[TeachTarget] = relationship()


class PlanLesson(Base):
    __tablename__ = "plan_lessons"

    id: Mapped[str] = mapped_column(primary_key=True)
    plan_id: Mapped[str] = mapped_column(ForeignKey("course_plans.id"), index=True)
    seq: Mapped[int]
    title: Mapped[str]
    kind: Mapped[LessonKind] = mapped_column(String, default="teach")
    knowledge_ids: Mapped[list[str]] = mapped_column(JSON, default=list)
    goal: Mapped[str] = mapped_column(default="")
    parent_note: Mapped[str] = mapped_column(default="")
    # Empty when the lesson follows its plan's outline.
    segments: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list)
    prep_state: Mapped[PrepState] = mapped_column(String, default="none")

    plan: Mapped[CoursePlan] = relationship()


class ClassSession(Base):
    """One dated meeting of a class or of a one-to-one student; a slot, to parents."""

    __tablename__ = "class_sessions"
    __table_args__ = (
        CheckConstraint("seats_taken >= 0 AND seats_taken <= capacity", name="within_capacity"),
        Index("ix_class_sessions_course_start", "course_id", "starts_at"),
        Index("ix_class_sessions_teacher_start", "teacher_id", "starts_at"),
        Index("ix_class_sessions_target_start", "target_id", "starts_at"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    target_id: Mapped[str] = mapped_column(ForeignKey("teach_targets.id"))
    course_id: Mapped[str] = mapped_column(ForeignKey("courses.id"))
    teacher_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    starts_at: Mapped[datetime] = mapped_column(index=True)
    ends_at: Mapped[datetime]
    location: Mapped[str]
    content: Mapped[str]
    status: Mapped[SessionStatus] = mapped_column(String)
    capacity: Mapped[int]
    # Seated bookings plus unnamed seats, kept by services.schedule.seats so that a slot query counts nothing.
    seats_taken: Mapped[int]
    # Seats that a school file reported as taken without saying by whom.
    unnamed_seats: Mapped[int]
    note: Mapped[str] = mapped_column(default="")
    # Rises with each change, which is how a subscribed calendar knows the newer event.
    revision: Mapped[int] = mapped_column(default=0)
    # A session may belong to a plan and have no lesson yet: it takes one when lessons are deferred.
    plan_id: Mapped[str | None] = mapped_column(ForeignKey("course_plans.id"), index=True)
    lesson_id: Mapped[str | None] = mapped_column(ForeignKey("plan_lessons.id"), unique=True)
    locked: Mapped[bool] = mapped_column(default=False)
    # The plan that it dropped out of, which it rejoins if it takes place after all.
    left_plan_id: Mapped[str | None]
    # The hours that it costs, fixed by its roll call.
    rate: Mapped[Decimal | None] = mapped_column(Hours)
    # An extra session, only for those who are owed one.
    makeup: Mapped[bool] = mapped_column(default=False)

    lesson: Mapped[PlanLesson | None] = relationship()
    target: Mapped[TeachTarget] = relationship()
    course: Mapped[Course] = relationship()
    teacher: Mapped[Account] = relationship()

    @property
    def seats_left(self) -> int:
        return self.capacity - self.seats_taken

    def add_note(self, line: str) -> None:
        if line and line not in self.note.splitlines():
            self.note = f"{self.note}\n{line}".strip()

    @property
    def cost(self) -> Decimal:
        return self.target.hours_per_session if self.rate is None else self.rate


class Booking(Base):
    """One student's seat in one session. A `leave` that nothing replaces is a make-up owed, unless waived."""

    __tablename__ = "bookings"
    __table_args__ = (
        Index(
            "uq_bookings_one_seat",
            "session_id",
            "student_id",
            unique=True,
            sqlite_where=_IS_SEATED,
            postgresql_where=_IS_SEATED,
        ),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    session_id: Mapped[str] = mapped_column(ForeignKey("class_sessions.id"), index=True)
    student_id: Mapped[str] = mapped_column(ForeignKey("teach_targets.id"), index=True)
    status: Mapped[BookingStatus] = mapped_column(String)
    # Unique: a booking yields at most one replacement seat.
    replaces_id: Mapped[str | None] = mapped_column(ForeignKey("bookings.id"), unique=True)
    waived: Mapped[bool] = mapped_column(default=False)
    # The status that clearing the roll call, or restoring the session, goes back to.
    before_roll_call: Mapped[BookingStatus | None] = mapped_column(String)
    before_cancel: Mapped[BookingStatus | None] = mapped_column(String)

    session: Mapped[ClassSession] = relationship()
    student: Mapped[TeachTarget] = relationship()


class ChangeRequest(Base):
    """One attempt to move a booking, whatever came of it."""

    __tablename__ = "change_requests"
    __table_args__ = (
        Index("ix_change_requests_name_time", "name_key", "created_at"),
        Index("ix_change_requests_status_time", "status", "created_at"),
    )

    # Orders requests made within one tick of the clock.
    number: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(unique=True)
    # The secret part of the parent's status link.
    token: Mapped[str] = mapped_column(unique=True)
    status: Mapped[RequestStatus] = mapped_column(String)
    reason: Mapped[str | None]

    # What was asked, as typed.
    student_name: Mapped[str]
    name_key: Mapped[str]
    phone_last4: Mapped[str | None]
    target_date: Mapped[date | None]
    requester_id: Mapped[str | None] = mapped_column(ForeignKey("accounts.id"))
    by_frontdesk: Mapped[bool] = mapped_column(default=False)

    # What it was understood to mean; a failed request has only the parts that were found.
    student_id: Mapped[str | None] = mapped_column(ForeignKey("teach_targets.id"), index=True)
    from_session_id: Mapped[str | None] = mapped_column(ForeignKey("class_sessions.id"), index=True)
    to_session_id: Mapped[str | None] = mapped_column(ForeignKey("class_sessions.id"), index=True)
    from_booking_id: Mapped[str | None] = mapped_column(ForeignKey("bookings.id"), index=True)
    to_booking_id: Mapped[str | None] = mapped_column(ForeignKey("bookings.id"), index=True)

    created_at: Mapped[datetime] = mapped_column(index=True)
    # Both deadlines are set exactly while the request holds a seat.
    approve_at: Mapped[datetime | None] = mapped_column(index=True)
    expires_at: Mapped[datetime | None] = mapped_column(index=True)
    decided_at: Mapped[datetime | None]
    reviewer_id: Mapped[str | None] = mapped_column(ForeignKey("accounts.id"))
    # A school file's own slot ids and timestamp, which may be missing or name no session here.
    imported: Mapped[dict[str, str | None] | None] = mapped_column(JSON(none_as_null=True))

    student: Mapped[TeachTarget | None] = relationship()
    from_session: Mapped[ClassSession | None] = relationship(foreign_keys=from_session_id)
    to_session: Mapped[ClassSession | None] = relationship(foreign_keys=to_session_id)
    from_booking: Mapped[Booking | None] = relationship(foreign_keys=from_booking_id)
    to_booking: Mapped[Booking | None] = relationship(foreign_keys=to_booking_id)
    reviewer: Mapped[Account | None] = relationship(foreign_keys=reviewer_id)

    @property
    def awaits_review(self) -> bool:
        """False for a pending request that was imported as history and holds no seat."""
        return self.expires_at is not None


class HoursEntry(Base):
    """One line of the hours ledger. Lines are only ever added; a balance is their sum."""

    __tablename__ = "hours_entries"
    __table_args__ = (Index("ix_hours_entries_student_course", "student_id", "course_id"),)

    number: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(unique=True)
    student_id: Mapped[str] = mapped_column(ForeignKey("teach_targets.id"))
    course_id: Mapped[str] = mapped_column(ForeignKey("courses.id"))
    kind: Mapped[EntryKind] = mapped_column(String)
    hours: Mapped[Decimal] = mapped_column(Hours)
    # The money received, or if negative paid back. Null when none was recorded.
    fen: Mapped[int | None] = mapped_column(BigInteger)
    method: Mapped[str] = mapped_column(default="")
    note: Mapped[str]
    # A reversed charge outlives a booking that is removed, and then only this says which lesson it was.
    lesson_at: Mapped[datetime | None]
    booking_id: Mapped[str | None] = mapped_column(ForeignKey("bookings.id"), index=True)
    # Unique: a charge is reversed at most once.
    reverses_id: Mapped[str | None] = mapped_column(unique=True)
    actor_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    created_at: Mapped[datetime]

    course: Mapped[Course] = relationship()
    booking: Mapped[Booking | None] = relationship()
    actor: Mapped[Account] = relationship()
    student: Mapped[TeachTarget] = relationship()


class CalendarLink(Base):
    """A subscription address. It shows what its owner may see of a target, a teacher or the school."""

    __tablename__ = "calendar_links"

    token: Mapped[str] = mapped_column(primary_key=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    target_id: Mapped[str | None] = mapped_column(ForeignKey("teach_targets.id"), index=True)
    teacher_id: Mapped[str | None] = mapped_column(ForeignKey("accounts.id"))

    owner: Mapped[Account] = relationship(foreign_keys=owner_id)
    target: Mapped[TeachTarget | None] = relationship()
    teacher: Mapped[Account | None] = relationship(foreign_keys=teacher_id)
