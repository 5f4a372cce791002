"""Importing a spreadsheet of marks by question (小题分)."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.problems import Problem
from services.core.schemas import Id, Model
from services.exams.entry import schemas
from services.exams.entry.partial_credit import PartialCredit
from services.exams.entry.recording import record, some_of
from services.exams.entry.saving import Entered, Saving
from services.exams.entry.schemas import MOST_PUPILS, Pupil, Recorded
from services.exams.entry.scoring import Fault, Remark
from services.exams.entry.sittings import lock_marks, open_sitting
from services.exams.files.matching import Register, Who
from services.exams.files.rows import Line, Marker
from services.exams.files.tables import Table, tables_in
from services.files import store
from services.files.schemas import FileRef, InputFile
from services.schedule import access
from services.sheets import Row, read_sheets
from storage.errors import InvalidInput, TooLarge
from storage.schedule.tables import TeachTarget

_MOST_PROBLEMS = 200
_NUMBERED = re.compile(r"^\W*(?!\d{4})\d|\d题|题\d|^第.{1,3}题")


class LeftOut(Model):
    name: str
    student_no: str
    cell: str = Field(description="Such as F7, or 一班!F7.")
    reason: str


class ImportedMarks(Recorded):
    dry_run: bool
    unknown: list[LeftOut] = Field(description="Rows of nobody, or of one of several namesakes. Not stored.")
    skipped: list[LeftOut] = Field(description="Rows with a cell that cannot be a mark. Not stored.")
    not_listed: list[Pupil] = Field(description="Members of these classes who have no row and no marks.")
    questions: list[str] = Field(description="The columns of marks, as they were understood.")
    ignored_columns: list[str]


@operation(access="teacher", write=True, slow=True)
def import_marks(
    ctx: Context,
    *,
    paper_id: schemas.PaperId = None,
    file: FileRef,
    class_id: Annotated[
        Id | None, Field(description="Only this class. By default each row's 班级, or its sheet's name.")
    ] = None,
    name: schemas.ExamName = None,
    date: schemas.ExamDay = None,
    version: schemas.SatVersion = None,
    printing: schemas.SatPrinting = None,
    partial_credit: PartialCredit = None,
    exam_id: schemas.ExamToCorrect = None,
    dry_run: Annotated[bool, Field(description="Report what would be stored, and store nothing.")] = False,
) -> ImportedMarks:
    """Import an exam's marks by question (小题分) from Excel or CSV, as a marking system exports them.

    A row is a pupil, known by 学号 or 姓名. A column is a question, a part such as 17(1), or a block such as
    1-10. Chosen letters are scored by the key. Importing again corrects. Tell the teacher of `unknown`,
    `skipped` and `warnings`. Next: get_exam_report.
    """
    tables, problems = _read(store.read_input(ctx, file))
    with ctx.transaction(write=True, rehearsed=dry_run) as tx:
        lock_marks(tx)
        group = access.get_target(tx, class_id, "class") if class_id else None
        reading = _Reading(Register(tx), group, problems)
        lines = reading.match(tables)
        listed = {line.student.id for line in lines}
        sitting = open_sitting(
            tx, paper_id=paper_id, exam_id=exam_id, name=name, day=date, student_ids=listed
        )
        saving = Saving(sitting, reading.mark(lines, Marker(sitting, version, printing, partial_credit)))
        others = reading.register.members({line.class_id for line in lines if line.class_id})
        not_listed = [s for s in others if s.id not in listed and s.id not in sitting.heads]
        problems = _capped([*reading.problems, *_gaps(saving, tables, not_listed)])
        result = record(saving, problems, name=name, day=date, scope=class_id or "", save=not dry_run)
        return ImportedMarks(
            **dict(result),
            dry_run=dry_run,
            unknown=reading.unknown,
            skipped=reading.skipped,
            not_listed=[Pupil(student_id=student.id, name=student.name) for student in not_listed],
            questions=list(
                dict.fromkeys(column.label for table in tables for column in table.columns.values())
            ),
            ignored_columns=list(dict.fromkeys(heading for table in tables for heading in table.ignored)),
        )


def _read(source: InputFile) -> tuple[list[Table], list[Problem]]:
    sheets = read_sheets(source.name, source.data)
    found = [[t for t in tables_in(s, s.name * (len(sheets) > 1)) if t.columns and t.rows] for s in sheets]
    tables = [table for own in found for table in own]
    if not tables:
        raise InvalidInput(
            f"{source.name} has no table of marks. It needs a header with 姓名 or 学号 and a column for each "
            "question, such as 1, 第2题 or 17(1); then a row for each pupil. Totals alone are not enough.",
            zh="没有找到小题分。表头要有“姓名”或“学号”，每题一列（如 1、第2题、17(1)），"
            "每个学生一行；只有总分不行。",
        )
    if sum(len(table.rows) for table in tables) > MOST_PUPILS:
        raise TooLarge(
            f"A file may hold the marks of {MOST_PUPILS:,} pupils. Split it.",
            zh=f"一个文件最多 {MOST_PUPILS} 人。",
        )
    unread = some_of(sheet.name for sheet, own in zip(sheets, found, strict=True) if not own)
    said = f"These sheets hold no marks by question: {unread}.", f"工作表“{unread}”里没有小题分，没有读取。"
    return tables, [Problem("sheet_unread", *said)] * bool(unread)


class _Reading:
    """Takes a file's rows to students, then to marks, and keeps what it had to leave out."""

    def __init__(self, register: Register, group: TeachTarget | None, problems: list[Problem]) -> None:
        self.register, self.group, self.problems = register, group, problems
        self.unknown: list[LeftOut] = []
        self.skipped: list[LeftOut] = []

    def match(self, tables: Sequence[Table]) -> list[Line]:
        lines = []
        for table in tables:
            rows = self._own_rows(table)
            by_number = self.register.numbers_are_ours([who for _, who in rows])
            if not by_number:
                message = "The file's numbers are not these students' numbers, so rows were matched by name."
                self._note(
                    Problem("other_numbers", message, "表里的号码不是这些学员的学号，已只按姓名对应。")
                )
            for row, who in rows:
                match = self.register.match(who, by_number=by_number)
                place, called = table.place(row), who.name or who.number
                if match.student:
                    class_id = who.group.id if who.group else self.register.only_class(match.student)
                    lines.append(Line(table, row, match.student, class_id))
                else:
                    self.unknown.append(
                        LeftOut(name=who.name, student_no=who.number, cell=place, reason=match.message)
                    )
                if match.message:
                    fate = ("", "") if match.student else (" The row was not stored.", "，这一行没有导入")
                    said = (
                        f"{place} ({called}): {match.message}.{fate[0]}",
                        f"{place}（{called}）：{match.zh}{fate[1]}。",
                    )
                    self.problems.append(
                        Problem("doubtful_row", *said, about=match.student.id if match.student else None)
                    )
        return lines

    def mark(self, lines: Sequence[Line], marker: Marker) -> list[Entered]:
        by_student: dict[str, list[Line]] = defaultdict(list)
        for line in lines:
            by_student[line.student.id].append(line)
        entries = [entry for own in by_student.values() if (entry := self._joined(own, marker))]
        self.problems += marker.problems
        return entries

    def _joined(self, lines: list[Line], marker: Marker) -> Entered | None:
        """A workbook may list a pupil on several sheets, with the same marks or with other questions."""
        joined: Entered | None = None
        for line in lines:
            try:
                entry = marker.mark(line)
                if joined and entry:
                    entry = _together(joined, entry, lines[0], line)
            except Fault as fault:
                at, message, zh = fault.remark
                student, place = line.student, line.table.place(line.row, at)
                self.skipped.append(
                    LeftOut(name=student.name, student_no=student.student_no, cell=place, reason=message)
                )
                fate = Remark(
                    at, f"{message}. Nothing was stored for this student", f"{zh}，这位学生没有导入"
                )
                self.problems.append(line.problem("bad_mark", fate))
                return None
            joined = entry or joined
        return joined

    def _own_rows(self, table: Table) -> list[tuple[Row, Who]]:
        labels = {row.number: table.text(row, "group") for row in table.rows}
        named = {label: self.register.class_named(label or table.sheet) for label in set(labels.values())}
        if strange := some_of(label for label, group in sorted(named.items()) if label and not group):
            message = f"No one class of yours is named {strange}. Those rows were matched without it."
            self._note(
                Problem("class_unknown", message, f"对不上班级“{strange}”，这些行只按学号和姓名对应。")
            )
        others = {
            label: group.name for label, group in named.items() if group and self.group not in (None, group)
        }
        if left_out := some_of(sorted(others.values())):
            message = f"The rows of {left_out} were left out, since `class_id` names another class."
            self._note(Problem("other_class", message, f"{left_out}不是所选的班级，这些行没有导入。"))
        return [
            (
                row,
                Who(
                    table.text(row, "name"),
                    table.text(row, "number"),
                    self.group or named[labels[row.number]],
                ),
            )
            for row in table.rows
            if labels[row.number] not in others
        ]

    def _note(self, problem: Problem) -> None:
        self.problems += [problem] * (problem not in self.problems)


def _together(first: Entered, second: Entered, earlier: Line, line: Line) -> Entered:
    agree = all(first.marks.get(number, mark) == mark for number, mark in second.marks.items())
    if not agree or first.absent != second.absent or first.script is not second.script:
        other = earlier.table.place(earlier.row)
        raise Fault(
            line.table.roles.get("name", 0),
            f"{other} is the same student or a namesake, with other marks",
            f"{other} 也是这个名字，分数却不同；若是同名的两个人，请在名单和表里写上学号",
        )
    return replace(first, marks=first.marks | second.marks, class_id=first.class_id or second.class_id)


def _gaps(saving: Saving, tables: Sequence[Table], not_listed: Sequence[TeachTarget]) -> list[Problem]:
    found = []
    if odd := some_of(h for table in tables for h in table.ignored if _NUMBERED.search(h)):
        message = f"These headings have a number, but were not understood as questions: {odd}."
        found.append(Problem("column_unread", message, f"没有看懂“{odd}”是哪一题，这些列没有导入。"))
    if numbers := some_of(map(str, saving.unmarked), 30):
        message = f"None of these students has a mark for questions {numbers}. Another file may add them."
        found.append(
            Problem("questions_unmarked", message, f"第 {numbers} 题还没有分数，可以再导入一个文件补上。")
        )
    if not saving.entries:
        message = "No row could be stored. If the pupils are new here, give this file to import_roster first."
        found.append(
            Problem("nothing_stored", message, "没有可以导入的行。学生如果还不在名单里，请先导入名单。")
        )
    if names := some_of(student.name for student in not_listed):
        found.append(Problem("not_listed", f"The file has no row for {names}.", f"表里没有{names}。"))
    return found


def _capped(problems: list[Problem]) -> list[Problem]:
    if (more := len(problems) - _MOST_PROBLEMS) <= 0:
        return problems
    said = (
        f"{more} more warnings are not shown. Mend these and import again.",
        f"另有 {more} 条提示没有列出。",
    )
    return [*problems[:_MOST_PROBLEMS], Problem("more", *said)]
