"""Storing marks. A pupil's new marks replace those of the same questions, and leave the others."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from itertools import count
from typing import Any

from services.core.problems import Problem
from services.exams.entry.scoring import settle_electives
from services.exams.entry.sittings import Script, Sitting, day_of
from services.files import store
from storage import given, marks, prep
from storage.files import Use
from storage.marks import ExamNote, Mark
from storage.schedule.tables import TeachTarget


@dataclass
class Entered:
    student: TeachTarget
    class_id: str | None
    script: Script
    marks: dict[int, Mark] = field(default_factory=dict)
    absent: bool = False
    # Numbers whose stored marks are to go.
    cleared: Collection[int] = ()


class Saving:
    """What these entries make of an exam. Nothing is written until `save`."""

    def __init__(self, sitting: Sitting, entries: Sequence[Entered]) -> None:
        self.sitting, self.entries = sitting, entries
        heads = [head for entry in entries if (head := sitting.heads.get(entry.student.id))]
        stored = marks.list_marks(sitting.ctx.db, [head.serial for head in heads])
        self.before = {head.student_id: stored[head.serial] for head in heads}
        self.after = {entry.student.id: self._merged(entry) for entry in entries}

    @property
    def corrected(self) -> list[str]:
        """The students who had a mark that is now another."""
        return [key for key, old in self.before.items() if any(mark not in self.after[key] for mark in old)]

    @property
    def unmarked(self) -> list[int]:
        """The questions, electives apart, for which none of these students has a mark."""
        marked = {mark.number for own in self.after.values() for mark in own}
        scripts = self.sitting.scripts.values() if marked else ()
        free = {at + 1 for script in scripts for choice in script.electives for at in choice.rows}
        return sorted({number for script in scripts for number in script.asked} - marked - free)

    def save(self, name: str | None, day: date | None) -> None:
        ctx, exam, heads = self.sitting.ctx, self.sitting.exam, self.sitting.heads
        if ctx.actor.is_admin or exam.owner_id == ctx.actor.id:
            exam.title, exam.held_on = name or exam.title, day or exam.held_on
        exam.held_on = day_of(ctx, exam, list(heads.values()))
        exam.subject = exam.subject or next((s.subject for s in self.sitting.scripts.values()), "")
        ctx.db.add(exam)
        kept = [entry for entry in self.entries if entry.absent or self.after[entry.student.id]]
        emptied = self.before.keys() - {entry.student.id for entry in kept}
        marks.remove_sheets(ctx.db, [heads[key].serial for key in emptied])
        serials = count(prep.next_serial(ctx.db))
        rows = {entry.student.id: self._row(entry, next(serials), exam.held_on) for entry in kept}
        marks.save_sheets(
            ctx.db,
            [row for key, row in rows.items() if key not in heads],
            [row for key, row in rows.items() if key in heads],
            {row["serial"]: self.after[key] for key, row in rows.items()},
        )
        marks.measure(
            ctx.db, {m.question_id for own in (*self.before.values(), *self.after.values()) for m in own}
        )
        self._give()

    def note(self, problems: Sequence[Problem], scope: str | None) -> None:
        """Keeps doubts for the exam's page. They replace those of these students, and of `scope`."""
        ctx, exam_id = self.sitting.ctx, self.sitting.exam.id
        settled = self.after.keys() | {problem.about for problem in problems}
        for note in marks.list_notes(ctx.db, exam_id):
            if (note.about and note.about in settled) or (note.about, note.owner_id) == (scope, ctx.actor.id):
                ctx.db.delete(note)
        ctx.db.add_all(
            ExamNote(
                review_id=exam_id,
                owner_id=ctx.actor.id,
                about=p.about or scope or "",
                message=p.message,
                zh=p.zh,
            )
            for p in problems
        )

    def _merged(self, entry: Entered) -> list[Mark]:
        head = self.sitting.heads.get(entry.student.id)
        same_paper = head and head.marked_by and head.printing_id == entry.script.printing.id
        old = self.before[entry.student.id] if same_paper and not entry.absent else []
        touched = {*entry.marks, *entry.cleared}
        # A block has one mark, so none of it can stay when a part of it goes.
        broken = {mark.block for mark in old if mark.block and mark.number in touched}
        merged = {m.number: m for m in old if m.number not in touched and m.block not in broken} | entry.marks
        settle_electives(merged, entry.script)
        return sorted(merged.values())

    def _row(self, entry: Entered, serial: int, day: date) -> dict[str, Any]:
        ctx, head = self.sitting.ctx, self.sitting.heads.get(entry.student.id)
        is_dated = head is not None and head.answered_at.astimezone(ctx.zone).date() == day
        moment = ctx.now() if day == ctx.today() else datetime.combine(day, time(12), ctx.zone)
        return {
            "serial": head.serial if head else serial,
            "review_id": self.sitting.exam.id,
            "student_id": entry.student.id,
            "class_id": (head and head.class_id) or entry.class_id,
            "printing_id": entry.script.printing.id,
            "marked_by": (head and head.marked_by) or ctx.actor.id,
            "absent": entry.absent,
            "answered_at": head.answered_at if head and is_dated else moment,
        }

    def _give(self) -> None:
        """Practice must not repeat these questions, and each class's teacher must see their figures."""
        ctx, exam_id = self.sitting.ctx, self.sitting.exam.id
        gifts = {key: [mark.question_id for mark in own] for key, own in self.after.items()}
        classes = {
            entry.class_id: entry.script.printing.question_ids for entry in self.entries if entry.class_id
        }
        given.replace_all(
            ctx.db, {f"{exam_id} {key}": ([key], ids) for key, ids in (gifts | classes).items()}
        )
        pictures = store.readable(
            ctx, {p for script in self.sitting.scripts.values() for p in script.pictures}
        )
        teachers = {ctx.db.get_one(TeachTarget, key).teacher_id for key in classes}
        store.attach_all(ctx, "exam", [Use(f"{exam_id} {key}", pictures, key) for key in teachers if key])
