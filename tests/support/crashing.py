"""Mixed writes against a server that is killed in their midst."""

import itertools
import random
import subprocess
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

from sqlalchemy import select

from benchmarks.served import Wire, day
from storage.bank import Question
from storage.files import Blob
from storage.schedule import school
from storage.schedule.tables import SEATED, ChangeRequest, ClassSession, HoursEntry
from tests.schedule.test_always_true import overlaps
from tests.support.desk import in_subprocess

WRITERS, STUDENTS = 4, 12
ACKNOWLEDGED_IN = {
    "question": Question.id,
    "file": Blob.sha256,
    "hours": HoursEntry.id,
    "request": ChangeRequest.id,
    "session": ClassSession.id,
}


class School:
    def __init__(self, desk):
        self.classes, self.students = [], []
        for name in "甲乙":
            facts = {
                "name": f"{name}班",
                "course_name": "数学",
                "teacher": name,
                "capacity": STUDENTS // 2 + 1,
            }
            self.classes.append(desk.call("create_teach_target", kind="class", **facts)["target_id"])
            names = [f"{name}{n}" for n in range(STUDENTS // 2)]
            ids = [desk.call("create_teach_target", kind="student", name=name)["target_id"] for name in names]
            desk.call("enroll_students", class_id=self.classes[-1], student_ids=ids)
            self.students += zip(names, ids, strict=True)
        self.acknowledged, self.called, self.serial = defaultdict(list), set(), itertools.count()

    def write(self, wire, dice):
        """One write. What the server acknowledges is noted."""
        serial, (name, student), noted = next(self.serial), dice.choice(self.students), self.acknowledged
        match dice.randrange(7):
            case 0:
                noted["question"].append(
                    wire.call("ingest_question", stem=f"计算 ${serial}+1$")["question_id"]
                )
            case 1:
                handle = wire.call("upload_file", filename="a.txt", content_base64=f"{serial:08}" * 2000)[
                    "file"
                ]
                noted["file"].append(handle.removeprefix("upload:"))
            case 2:
                bought = wire.call(
                    "add_hours", student_id=student, course_name="数学", hours=2, key=str(serial)
                )
                noted["hours"].append(bought["entry_id"])
            case 3:
                hour = dice.randrange(8, 20)
                item = {"date": day(dice.randrange(-30, 30)), "start": f"{hour}:00", "end": f"{hour + 1}:30"}
                made = wire.call("schedule_sessions", target_id=dice.choice(self.classes), items=[item])
                noted["session"] += [session["session_id"] for session in made["created"]]
            case 4:
                asked = wire.call(
                    "submit_schedule_change", student_name=name, target_date=day(dice.randrange(2, 30))
                )
                noted["request"].append(asked["request_id"])
            case 5 if noted["request"]:
                wire.call(
                    "review_schedule_change",
                    request_id=dice.choice(noted["request"][-5:]),
                    decision="approve",
                )
            case 6 if noted["session"]:
                session = dice.choice(noted["session"])
                wire.call("take_attendance", session_id=session)
                self.called.add(session)

    def keep_writing(self, url, seed):
        wire, dice = Wire(url), random.Random(seed)
        while True:
            try:
                self.write(wire, dice)
            except RuntimeError as refusal:
                if not any(code in str(refusal) for code in ("CONFLICT", "INVALID_INPUT")):
                    raise
            except (OSError, HTTPException):
                return

    def check(self, db):
        for kind, column in ACKNOWLEDGED_IN.items():
            assert set(self.acknowledged[kind]) <= set(map(str, db.scalars(select(column)))), f"lost a {kind}"
        stored = school.load(db)
        assert self.called <= {session.id for session in stored.sessions if session.status == "done"}
        seated = Counter(booking.session_id for booking in stored.bookings if booking.status in SEATED)
        assert all(s.seats_taken == seated[s.id] <= s.capacity for s in stored.sessions)
        assert not overlaps(stored)
        replaced = {booking.replaces_id for booking in stored.bookings if booking.status != "held"}
        assert {b.id for b in stored.bookings if b.status == "moved"} == replaced - {None}
        charged = Counter()
        for entry in db.scalars(select(HoursEntry).where(HoursEntry.booking_id.is_not(None))):
            charged[entry.booking_id] -= entry.hours
        assert dict(+charged) == {booking.id: 1 for booking in stored.bookings if booking.status == "present"}


def kill_repeatedly(options, kills):
    """Returns how many writes were acknowledged. Each start checks them all, and the calendar's rules."""
    dice, known = random.Random(1), None
    for round in range(kills + 1):
        with (
            in_subprocess(options, log=subprocess.DEVNULL, warm=True) as desk,
            ThreadPoolExecutor(WRITERS) as pool,
        ):
            known = known or School(desk)
            with desk.context().transaction() as tx:
                known.check(tx.db)
            if round == kills:
                break
            goal = sum(map(len, known.acknowledged.values())) + dice.randrange(15, 45)
            writers = [pool.submit(known.keep_writing, desk.url, f"{round} {n}") for n in range(WRITERS)]
            while sum(map(len, known.acknowledged.values())) < goal and not any(w.done() for w in writers):
                time.sleep(dice.random() / 50)
            desk.process.kill()
            for writer in writers:
                writer.result()
    return sum(map(len, known.acknowledged.values()))
