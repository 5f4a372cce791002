"""Random runs of every calendar and ledger operation, with the rules checked after each step."""

from collections import Counter, defaultdict
from contextlib import suppress
from datetime import date, timedelta
from itertools import combinations

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from sqlalchemy import select, true

from services.core.operation import call
from services.schedule.changes.review import review_schedule_change
from services.schedule.changes.submitting import submit_schedule_change
from services.schedule.deadlines import reading_calendar
from services.schedule.ledger.hours import all_balances
from services.schedule.ledger.selling import add_hours, refund_hours
from services.schedule.ledger.worth import Worth
from services.schedule.people.enrolment import enroll_students
from services.schedule.people.merging import merge_students
from services.schedule.people.targets import create_teach_target, update_teach_target
from services.schedule.timetable.attendance import take_attendance
from services.schedule.timetable.days import change_day
from services.schedule.timetable.scheduling import schedule_sessions
from services.schedule.timetable.updating import update_session
from storage.audit import RememberedCall
from storage.errors import Conflict, InvalidInput, NotFound
from storage.schedule import ledger, school
from storage.schedule.tables import SEATED, HoursEntry
from storage.schema import all_tables
from tests.support.desk import Clock

DAYS = [date(2027, 1, 5) + timedelta(days=n) for n in range(5)]
picks, days, hours = st.integers(0, 59), st.sampled_from(DAYS), st.sampled_from([9, 10, 11, 14])
teachers, rooms = st.sampled_from(["甲", "乙", "丙"]), st.sampled_from(["101", "102", "103"])
forces, scopes = st.sampled_from([False] * 5 + [True]), st.sampled_from(["this", "this", "following"])
PACKAGES = [
    {"hours": 3, "amount": 100, "gift_hours": 1},
    {"hours": 0.7, "amount": 35.01},
    {"hours": 10},
    {"hours": -2},
    {"hours": -1, "amount": 20},
]
UNDOING = ["restore", "clear_roll_call", "withdraw_leave", "waive_makeup", "owe_makeup"]
TABLES = {"hours_entries", "change_requests", "bookings", "class_sessions", "enrolments", "teach_targets"}


def pick(items, number):
    return items[number % len(items)]


def overlaps(stored):
    """Worked out here from the rows, not by the code that is meant to prevent them."""
    diaries = defaultdict(list)
    for session in stored.sessions:
        diaries["teacher", session.teacher_id].append(session)
        diaries["room", session.location or session.id].append(session)
    held_instead = {(b.id, b.replaces_id) for b in stored.bookings if b.status == "held"}
    pairs = [(who, one, other) for who, diary in diaries.items() for one, other in combinations(diary, 2)]
    pairs += [
        (one.student_id, one.session, other.session)
        for one, other in combinations([b for b in stored.bookings if b.status in SEATED], 2)
        if one.student_id == other.student_id and not {(one.id, other.id), (other.id, one.id)} & held_instead
    ]
    return {
        (who, frozenset((one.id, other.id)))
        for who, one, other in pairs
        if "cancelled" not in (one.status, other.status)
        and max(one.starts_at, other.starts_at) < min(one.ends_at, other.ends_at)
    }


class Office(RuleBasedStateMachine):
    def __init__(self, desk, succeeded):
        super().__init__()
        self.clock, self.ctx, self.succeeded = desk.clock, desk.context(), succeeded
        self.clock.set(Clock().now)
        self.forced, self.allowed, self.ledger = False, set(), []
        with self.ctx.transaction(write=True) as tx:
            for table in reversed(all_tables().sorted_tables):
                if table.name in TABLES or table is RememberedCall.__table__:
                    tx.db.execute(table.delete())
            self.students = [self.target(tx, "student", f"学生{n}") for n in range(4)]
            self.classes = [
                self.target(tx, "class", name, teacher=name, location=room, capacity=3)
                for name, room in (("甲", "101"), ("乙", "102"))
            ]
            for n, class_id in enumerate(self.classes):
                call(tx, enroll_students, class_id=class_id, student_ids=self.students[2 * n : 2 * n + 2])
                items = [{"date": day, "start": 9 + 2 * n, "end": 11 + 2 * n} for day in DAYS[n : n + 3]]
                call(tx, schedule_sessions, target_id=class_id, items=items)
            for student_id in self.students[::2]:
                call(tx, add_hours, student_id=student_id, course_name="数学", key=student_id, **PACKAGES[0])

    def target(self, tx, kind, name, **more):
        return call(tx, create_teach_target, kind=kind, name=name, course_name="数学", **more).target_id

    def do(self, function, **arguments):
        self.forced = arguments.get("force", False)
        with suppress(Conflict, InvalidInput, NotFound):
            reply = call(self.ctx, function, **arguments)
            self.succeeded[arguments.get("action") or getattr(reply, "result", function.__name__)] += 1
            return reply

    def session(self, number):
        return pick(self.sessions, number).id if self.sessions else "none"

    @rule(n=picks, day=days, hour=hours, room=rooms, teacher=teachers, makeup=st.booleans(), force=forces)
    def schedule(self, n, day, hour, room, **more):
        item = {"date": day, "start": hour, "end": hour + 2, "location": room}
        self.do(
            schedule_sessions, target_id=pick(self.classes * 2 + self.students[:2], n), items=[item], **more
        )

    @rule(
        c=picks,
        s=picks,
        action=st.sampled_from(["join", "leave", "transfer"]),
        from_date=st.none() | days,
        force=forces,
    )
    def enrol(self, c, s, **more):
        self.do(enroll_students, class_id=pick(self.classes, c), student_ids=[pick(self.students, s)], **more)

    @rule(n=picks, capacity=st.integers(1, 4), teacher=st.none() | teachers, location=st.none() | rooms)
    def edit_class(self, n, **more):
        self.do(update_teach_target, target_id=pick(self.classes, n), **more)

    @rule(n=picks, archived=st.sampled_from([False, False, True]))
    def archive(self, n, archived):
        self.do(update_teach_target, target_id=pick(self.students, n), archived=archived)

    @rule(n=picks, date=days, start=hours, location=st.none() | rooms, scope=scopes, force=forces)
    def reschedule(self, n, **more):
        self.do(update_session, session_id=self.session(n), action="reschedule", **more)

    @rule(n=picks, teacher=teachers, scope=scopes, force=forces)
    def substitute(self, n, **more):
        self.do(update_session, session_id=self.session(n), action="substitute", **more)

    @rule(n=picks, action=st.sampled_from(["cancel", "mark_done"]))
    def finish(self, n, action):
        self.do(update_session, session_id=self.session(n), action=action)

    @rule(n=picks, mark=st.sampled_from(["present", "absent", "leave", "ahead"]))
    def mark(self, n, mark):
        if self.bookings:
            seat = pick(self.bookings, n)
            if mark == "ahead":
                self.do(
                    update_session, session_id=seat.session_id, action="leave", student_id=seat.student_id
                )
            else:
                self.do(take_attendance, session_id=seat.session_id, **{mark: [seat.student_id]})

    @rule(n=picks, target_date=days, original_date=st.none() | days, approve=st.booleans())
    def ask_to_move(self, n, approve, **dates):
        reply = self.do(submit_schedule_change, student_name=f"学生{n % 4}", **dates)
        if approve:
            self.do(review_schedule_change, request_id=reply.request_id, decision="approve")

    @rule(n=picks, decision=st.sampled_from(["approve", "reject", "cancel"]))
    def review(self, n, decision):
        if pending := [request.id for request in self.stored.requests if request.awaits_review]:
            self.do(review_schedule_change, request_id=pick(pending, n), decision=decision)

    @rule(n=picks, package=st.sampled_from(PACKAGES))
    def buy(self, n, package):
        self.do(add_hours, student_id=pick(self.students, n), course_name="数学", **package)

    @rule(n=picks)
    def refund(self, n):
        account = {"student_id": pick(self.students, n), "course_name": "数学"}
        quoted, done = (self.do(refund_hours, **account, dry_run=dry_run) for dry_run in (True, False))
        assert quoted.amount == done.amount
        assert self.do(refund_hours, **account, dry_run=True).amount == 0

    @rule(n=picks, action=st.sampled_from([*UNDOING, "delete"]), force=forces)
    def undo(self, n, action, force):
        if leaves := [booking for booking in self.bookings if booking.status == "leave"]:
            seat = pick(leaves, n)
            whose = {"student_id": seat.student_id} if action in UNDOING[2:] else {}
            self.do(update_session, session_id=seat.session_id, action=action, force=force, **whose)
        else:
            self.do(update_session, session_id=self.session(n), action=action, force=force)

    @rule(date=days, to_date=days, action=st.sampled_from(["cancel", "move", "restore"]), force=forces)
    def change_a_day(self, to_date, action, **more):
        before, more["to_date"] = self.standing(), to_date if action == "move" else None
        self.do(change_day, action=action, dry_run=True, **more)
        assert self.standing() == before
        self.do(change_day, action=action, **more)

    @rule(kept=picks, spare=picks, force=forces)
    def merge(self, kept, spare, force):
        kept, spare = pick(self.students, kept), pick(self.students, spare)
        if len(self.students) > 2 and self.do(
            merge_students, student_id=kept, duplicate_id=spare, force=force
        ):
            self.students.remove(spare)
            self.allowed = {(kept if who == spare else who, pair) for who, pair in self.allowed}

    @rule(n=picks, first=st.integers(0, 5))
    def an_act_and_its_undo_change_nothing(self, n, first):
        """A request that an act turned down stays turned down, so seats awaiting review are left out."""
        pending = [request for request in self.stored.requests if request.awaits_review]
        asked = {key for request in pending for key in (request.from_session_id, request.to_session_id)}
        seats = [b for b in self.bookings if b.session_id not in asked and b.status in ("booked", "present")]
        if not seats:
            return
        seat, before = pick(seats, n), self.standing()
        at, who = {"session_id": seat.session_id}, {"student_id": seat.student_id}

        def update(action, **more):
            call(self.ctx, update_session, action=action, force=True, **at | more)

        def cancel():
            update("cancel")
            update("waive_makeup", **who)
            update("owe_makeup", **who)
            assert self.standing() != before
            update("restore")

        def leave():
            update("leave", **who)
            update("withdraw_leave", **who)

        def roll_call():
            call(self.ctx, take_attendance, **at, **{pick(["absent", "leave"], n): [seat.student_id]})
            update("clear_roll_call")

        def schedule():
            item = {"date": DAYS[0], "start": 19, "end": 20}
            extra = {"target_id": pick(self.classes, n), "items": [item], "makeup": n % 2, "force": True}
            for made in getattr(self.do(schedule_sessions, **extra), "created", []):
                update("mark_done", session_id=made.session_id)
                update("delete", session_id=made.session_id)

        acts = [cancel, schedule, *([leave, roll_call] if seat.session.status == "scheduled" else [])]
        for act in acts[first % len(acts) :][:2]:
            act()
            assert self.standing() == before, act.__name__
            self.succeeded[f"undone {act.__name__}"] += 1
        self.forced = False

    def standing(self):
        """Seats, balances and make-ups, and what the hours left are worth."""
        with reading_calendar(self.ctx) as tx:
            stored, lines = school.load(tx.db), ledger.list_lines(tx.db, true())
            return (
                {s.id: (s.status, s.starts_at, s.seats_taken) for s in stored.sessions},
                {b.id: (b.status, b.replaces_id, b.waived) for b in stored.bookings},
                [b for b in all_balances(tx) if b.hours or b.makeups_owed or b.makeups_pending],
                {pair: owed for pair, theirs in lines.items() if (owed := Worth.of(theirs).owed)},
            )

    @rule(span=st.sampled_from([1, 12]))
    def wait(self, span):
        self.clock.advance(hours=span)

    @invariant()
    def the_rules_hold(self):
        with self.ctx.transaction() as tx:
            self.stored = stored = school.load(tx.db)
            # Ids are random, so they must not decide what a seeded run picks.
            self.sessions = sorted(stored.sessions, key=lambda s: (s.starts_at, s.target.name))
            self.bookings = sorted(stored.bookings, key=lambda b: (b.student.name, b.session.starts_at))
            entries = tx.db.scalars(select(HoursEntry).order_by(HoursEntry.number)).all()
            self.check_capacity(stored)
            self.check_replacements(stored)
            self.check_overlaps(stored)
            self.check_charges(stored, entries)
            self.check_money(entries)

    def check_money(self, entries):
        for student_id in self.students:
            theirs = [entry for entry in entries if entry.student_id == student_id]
            worth, sums = Worth.of(theirs), [entry.fen or 0 for entry in theirs]
            received, refunded = sum(fen for fen in sums if fen > 0), -sum(fen for fen in sums if fen < 0)
            assert received == refunded + worth.used + worth.owed
            left = sum(map(worth.left, ("paid", "unpriced", "gift")))
            assert sum(entry.hours for entry in theirs) == (left or -worth.short)
            # The two prices on sale, in fen an hour.
            assert 3333 * worth.left("paid") - 2 <= worth.owed <= 5002 * worth.left("paid") + 2

    def check_capacity(self, stored):
        seated = Counter(booking.session_id for booking in stored.bookings if booking.status in SEATED)
        for session in stored.sessions:
            assert session.seats_taken == seated[session.id] <= session.capacity

    def check_replacements(self, stored):
        by_id = {booking.id: booking for booking in stored.bookings}
        replacements = [booking for booking in stored.bookings if booking.replaces_id]
        replaced = {booking.replaces_id for booking in replacements}
        assert len(replaced) == len(replacements)
        for new in replacements:
            may_be = ("booked", "leave") if new.status == "held" else ("moved", "leave")
            assert by_id[new.replaces_id].status in may_be
        assert {booking.id for booking in stored.bookings if booking.status == "moved"} <= replaced
        held = {booking.id for booking in stored.bookings if booking.status == "held"}
        assert held == {r.to_booking_id for r in stored.requests if r.status == "PENDING_AUDIT"}

    def check_overlaps(self, stored):
        found = overlaps(stored)
        assert self.forced or found <= self.allowed
        self.allowed, self.forced = found, False

    def check_charges(self, stored, entries):
        lines = [(entry.id, entry.hours) for entry in entries]
        assert lines[: len(self.ledger)] == self.ledger
        self.ledger = lines
        undone = {entry.reverses_id for entry in entries}
        standing = Counter(e.booking_id for e in entries if e.kind == "charge" and e.id not in undone)
        assert standing == {b.id: 1 for b in stored.bookings if b.status in ("present", "absent")}
        assert sum(entry.hours for entry in entries if entry.lesson_at) == -len(standing)


def test_the_rules_hold_after_every_step(any_desk):
    succeeded = Counter()
    # Shrinking would replay a failure hundreds of times against a real database.
    runs = settings(max_examples=10, stateful_step_count=40, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Office(any_desk, succeeded), settings=runs)
    assert {"join", "leave", "reschedule", "cancel", "take_attendance", "PENDING_AUDIT"} <= set(succeeded)
    assert {"transfer", "move", "refund_hours", "merge_students"} <= set(succeeded)
    assert {f"undone {act}" for act in ("cancel", "leave", "roll_call", "schedule")} <= set(succeeded)
