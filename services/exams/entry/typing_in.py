"""Marks that are typed: by an agent, or into the page's grid."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Model
from services.exams.entry import schemas
from services.exams.entry.partial_credit import PartialCredit, Rule
from services.exams.entry.recording import by_setting, record, stored_fulls
from services.exams.entry.saving import Entered, Saving
from services.exams.entry.schemas import Recorded
from services.exams.entry.scoring import Fault, Scheme
from services.exams.entry.sittings import Script, Sitting, lock_marks, open_sitting
from services.exams.files.headings import Column, read_label
from services.exams.files.matching import Register
from services.schedule import access
from storage.errors import InvalidInput
from storage.schedule.tables import TeachTarget


class TypedMarks(Model):
    student_id: Id = Field(description="The student's target_id.")
    marks: dict[str, str] = Field(
        default_factory=dict,
        max_length=500,
        description='By printed number: {"1": "B", "16": 4, "17(1)": 3, "17(2)": 2, "18": "3+4"}. Give all '
        'the parts of a question together. "-" is unanswered, and "" removes a mark.',
    )
    absent: bool = Field(False, description="缺考. It removes the student's marks.")
    version: schemas.SatVersion = None


class BadMark(InvalidInput):
    """On the page, its cause stands at the student's row."""

    def __init__(self, student: TeachTarget, label: str, message: str, zh: str) -> None:
        super().__init__(
            f"{student.name}, question {label}: {message}. Nothing was recorded.",
            zh=f"{student.name}的第 {label} 题：{zh}。这次的修改都还没有保存。",
        )
        self.field = f"{student.id} {label}"


@operation(access="teacher", write=True)
def record_marks(
    ctx: Context,
    *,
    students: Annotated[
        list[TypedMarks], Field(min_length=1, description="Whose marks to enter or correct.")
    ],
    paper_id: schemas.PaperId = None,
    exam_id: schemas.ExamToCorrect = None,
    class_id: Annotated[Id | None, Field(description="The class in which they sat it.")] = None,
    name: schemas.ExamName = None,
    date: schemas.ExamDay = None,
    version: schemas.SatVersion = None,
    printing: schemas.SatPrinting = None,
    partial_credit: PartialCredit = None,
) -> Recorded:
    """Enter or correct marks by question, without a file. Questions that you do not name stay as they are.

    Chosen letters are scored by the key. If one mark is refused, nothing changes. For a spreadsheet use
    import_marks; for right and wrong alone, submit_review. Next: get_exam_report.
    """
    lock_marks(ctx)
    named = Counter(each.student_id for each in students)
    if repeated := [key for key, times in named.items() if times > 1]:
        raise InvalidInput(f"{repeated[0]} is in `students` twice. Give each student one entry.")
    found = access.get_students(ctx, named)
    sitting = open_sitting(ctx, paper_id=paper_id, exam_id=exam_id, name=name, day=date, student_ids=named)
    register = Register(ctx)
    in_class = set(register.members({access.get_target(ctx, class_id, "class").id}) if class_id else ())
    typist, entries = Typist(sitting, partial_credit), []
    for student, typed in zip(found, students, strict=True):
        script = sitting.script(student.id, version if typed.version is None else typed.version, printing)
        entry = Entered(
            student,
            class_id if student in in_class else register.only_class(student),
            script,
            absent=typed.absent,
        )
        if typed.absent and any(typed.marks.values()):
            raise BadMark(
                student, min(typed.marks), "an absent student has no marks", "勾了缺考，就不能再填分数"
            )
        typist.fill(entry, typed.marks)
        entries.append(entry)
    problems = [by_setting(sitting)] * typist.by_setting
    return record(Saving(sitting, entries), problems, name=name, day=date, scope=None, save=True)


class Typist:
    """Scores what was typed for one pupil after another."""

    def __init__(self, sitting: Sitting, rule: Rule | None) -> None:
        self.rule, self.usual = rule, sitting.ctx.settings.partial_credit
        self.fulls, self.by_setting = stored_fulls(sitting), False

    def fill(self, entry: Entered, typed: Mapping[str, str]) -> None:
        columns = {label: _column(entry.student, label, entry.script) for label in typed}
        given = [label for label in typed if typed[label].strip()]
        scheme = Scheme(
            entry.script, dict(enumerate(map(columns.__getitem__, given))), self.fulls, self.rule, self.usual
        )
        try:
            scored = scheme.score([typed[label] for label in given])
        except Fault as fault:
            raise BadMark(entry.student, given[fault.remark.at], *fault.remark[1:]) from None
        if scored.doubts:
            raise BadMark(
                entry.student, given[scored.doubts[0].at], scored.doubts[0].message, "与各小题合计不符"
            )
        entry.marks, self.by_setting = scored.marks, self.by_setting or scored.by_setting
        entry.cleared = [n for column in columns.values() for n in range(column.first, column.last + 1)]


def _column(student: TeachTarget, label: str, script: Script) -> Column:
    column, count = read_label(label), len(script.asked)
    if column is None or column.last > count:
        raise BadMark(student, label[:20], f"the numbers run from 1 to {count}", f"试卷只有 {count} 题")
    return column
