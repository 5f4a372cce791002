"""The rules for joining a class. They work in memory, so a roster asks the database nothing for each row."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

from services.core.context import Context
from services.schedule import clashes, seats
from services.schedule.clashes import Claim, Clash
from services.schedule.times import day_span, slot_time
from storage.base import new_id
from storage.errors import Conflict
from storage.schedule import people, timetable
from storage.schedule.tables import SEATED, ClassSession, Enrolment, TeachTarget

FULL_SESSIONS_NAMED = 20


@dataclass(frozen=True)
class Admission:
    """Students joining one class: checked, and not yet carried out."""

    group: TeachTarget
    students: Sequence[TeachTarget]
    new: Sequence[TeachTarget]  # the others are members already
    places: int  # how many members the class gains
    wanted: dict[ClassSession, list[TeachTarget]]
    forced: list[Clash]


@dataclass
class _Class:
    members: int
    coming: list[ClassSession]
    cancelled: list[ClassSession]


class Admissions:
    """One call's, from one day on. `check` writes nothing, `admit` refuses nothing, and `save` comes last.

    `stored` must hold every student whom it will meet, except those made since. Hold the calendar lock.
    """

    def __init__(self, ctx: Context, stored: Collection[TeachTarget], day: date | None = None) -> None:
        self._ctx, self._first_day = ctx, day or ctx.today()
        self._since = day_span(day, ctx.zone)[0] if day else ctx.now()
        self._classes: dict[TeachTarget, _Class] = {}
        self._batch = seats.Batch()
        ids = [student.id for student in stored]
        self.enrolments: dict[TeachTarget, list[Enrolment]] = defaultdict(list)
        for enrolment in people.list_memberships(ctx.db, ids, ctx.today()):
            self.enrolments[enrolment.student].append(enrolment)
        # By student. A leave or a move accounts for its session as a seat does.
        self._accounted: dict[str, set[ClassSession]] = defaultdict(set)
        self._seated: dict[str, list[ClassSession]] = defaultdict(list)
        for student_id, status, session in timetable.list_booked_since(ctx.db, ids, self._since):
            self._accounted[student_id].add(session)
            if status in SEATED:
                self._seated[student_id].append(session)

    def check(
        self, groups: Sequence[TeachTarget], students: Sequence[TeachTarget], *, force: bool = False
    ) -> list[Admission]:
        """Refuses unless the students can join all these classes, which may also clash with each other."""
        for student in students:
            require_active(student)
        held = [(student.id, session) for student in students for session in self._seated[student.id]]
        admissions = []
        for group in groups:
            admissions.append(admission := self._check(group, students, held, force=force))
            held += [(s.id, session) for session, coming in admission.wanted.items() for s in coming]
        return admissions

    def admit(self, admission: Admission) -> None:
        group = admission.group
        for student in admission.students:
            enrolment = self._membership(student, group) or self._new_membership(student, group)
            enrolment.joined_on, enrolment.left_on = min(enrolment.joined_on, self._first_day), None
        self._classes[group].members += admission.places
        for session, coming in admission.wanted.items():
            for student in coming:
                self._batch.book(session, student)
                self._accounted[student.id].add(session)
                self._seated[student.id].append(session)
        for session in self._classes[group].cancelled:
            for student in admission.new:
                if session not in self._accounted[student.id]:
                    self._batch.reserve(session, student)
                    self._accounted[student.id].add(session)

    def save(self) -> None:
        self._batch.save(self._ctx.db)

    def _check(
        self,
        group: TeachTarget,
        students: Sequence[TeachTarget],
        held: Sequence[tuple[str, ClassSession]],
        *,
        force: bool,
    ) -> Admission:
        require_active(group)
        state = self._classes.get(group) or self._load(group)
        current = {student: self._membership(student, group) for student in students}
        new = [s for s, membership in current.items() if not membership or membership.left_on is not None]
        places = sum(_absent_on(membership, self._first_day) for membership in current.values())
        _require_places(group, state.members, places)
        had = [(student, self._accounted[student.id]) for student in students]
        wanted = {
            session: coming
            for session in state.coming
            if (coming := [student for student, accounted in had if session not in accounted])
        }
        refuse_full(self._ctx, [s for s, coming in wanted.items() if len(coming) > s.seats_left])
        claims = [Claim(s.starts_at, s.ends_at, targets=coming, session=s) for s, coming in wanted.items()]
        forced = clashes.check(self._ctx, claims, force=force, held=held)
        return Admission(group, students, new, places, wanted, forced)

    def _load(self, group: TeachTarget) -> _Class:
        db, day = self._ctx.db, max(self._first_day, self._ctx.today())
        usual = [s for s in timetable.list_of_target(db, group.id, self._since) if not s.makeup]
        coming = [session for session in usual if session.status == "scheduled"]
        off = [session for session in usual if session.status == "cancelled" and session.rate is None]
        self._classes[group] = _Class(people.count_members(db, group.id, day), coming, off)
        return self._classes[group]

    def _membership(self, student: TeachTarget, group: TeachTarget) -> Enrolment | None:
        return next((e for e in reversed(self.enrolments[student]) if e.in_class is group), None)

    def _new_membership(self, student: TeachTarget, group: TeachTarget) -> Enrolment:
        """Someone who took the course without a class or a tutor was waiting for this class."""
        known = self.enrolments[student]
        waiting = (e for e in known if e.course is group.course and not (e.in_class or e.tutor_id))
        if (enrolment := next(waiting, None)) is None:
            known.append(enrolment := Enrolment(id=new_id("en"), student=student, course=group.course))
        enrolment.in_class, enrolment.joined_on = group, self._first_day
        self._ctx.db.add(enrolment)
        return enrolment


def require_active(target: TeachTarget) -> None:
    if target.archived:
        raise Conflict(
            f"{target.name} is archived. Restore it first: update_teach_target with archived=false.",
            zh=f"{target.name}已归档。",
        )


def refuse_full(ctx: Context, full: Sequence[ClassSession]) -> None:
    if full:
        named = "; ".join(
            f"{slot_time(s.starts_at, ctx.zone)} (session {s.id}, {s.seats_taken} of {s.capacity} taken)"
            for s in full[:FULL_SESSIONS_NAMED]
        )
        more = "; and more" * (len(full) > FULL_SESSIONS_NAMED)
        raise Conflict(
            f"These sessions would be over full: {named}{more}. Nothing was changed.",
            zh=f"{slot_time(full[0].starts_at, ctx.zone)} 的课名额不够。",
        )


def _absent_on(enrolment: Enrolment | None, day: date) -> bool:
    return enrolment is None or (enrolment.left_on is not None and enrolment.left_on <= day)


def _require_places(group: TeachTarget, taken: int, wanted: int) -> None:
    if wanted and group.capacity is not None and taken + wanted > group.capacity:
        raise Conflict(
            f"{group.name} is full: it has {taken} of {group.capacity} members and cannot take {wanted} "
            "more. Raise its capacity with update_teach_target, or choose another class.",
            zh=f"{group.name}已满员。",
        )
