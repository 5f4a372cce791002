"""Imports a roster: students, their classes and their opening balances."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from functools import cache
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.problems import Problem, Warnings
from services.core.schemas import Id, Model, Written
from services.files.schemas import FileRef
from services.schedule import access, clashes
from services.schedule.deadlines import lock_calendar
from services.schedule.people.admissions import Admissions
from services.schedule.people.courses import ensure_among, ensure_course, probably_meant
from services.schedule.people.roster_balances import OpeningBalances
from services.schedule.people.roster_file import Pupil, Roster, RosterRow
from services.schedule.people.roster_upload import discard_unread, open_roster
from services.schedule.people.targets import new_target
from services.schedule.phones import vouches_for
from storage.errors import Conflict
from storage.schedule import ledger, people
from storage.schedule.tables import Course, TeachTarget

WARNINGS_SHOWN = 50


class RosterStudent(Model):
    row: int
    target_id: str | None = Field(description="Null for a new student in a dry run.")
    name: str
    sheet: str | None = Field(description="Given when the file has several.")
    # For the preview on the page.
    phone_last4: str | None = Field(None, exclude=True)
    classes: list[str] = Field(default_factory=list, exclude=True)
    hours: Decimal | None = Field(None, exclude=True)


class SkippedRow(Model):
    row: int
    reason: str
    sheet: str | None
    zh: str = Field("", exclude=True)


class RosterImported(Written):
    dry_run: bool
    created: int
    updated: int
    unchanged: int
    students: list[RosterStudent]
    skipped: list[SkippedRow]
    warnings: Warnings


@operation(access="teacher", write=True, slow=True)
def import_roster(
    ctx: Context,
    *,
    file: FileRef,
    class_id: Annotated[Id | None, Field(description="A class that every student in the file joins.")] = None,
    dry_run: Annotated[bool, Field(description="Report what would happen, but store nothing.")] = False,
) -> RosterImported:
    """Import students from a CSV or Excel roster. Create the classes first: a 班级 column that names them
    enrols the students, and 课程 with 剩余课时 sets each opening balance once.

    Only 姓名 is required; 手机号, 学号, 年级, 家长姓名, 备注 and 实收金额 (the price of those hours) are
    stored, and no other column. A known student is recognised by name together with phone, student number or
    class, so importing again adds nobody. Show the teacher `skipped` (by spreadsheet row) and `warnings`.
    """
    roster = open_roster(ctx, file)
    with ctx.transaction(write=True, rehearsed=dry_run) as tx:
        lock_calendar(tx)
        merge = RosterMerge(tx, roster, access.get_target(tx, class_id, "class") if class_id else None)
        result = merge.run(dry_run=dry_run)
        tx.audit(f"roster: {result.created} created, {result.updated} updated")
        if not dry_run:
            result.warnings += discard_unread(tx, file, roster)
    if roster.holds_more and not dry_run:
        ctx.service.database.empty_log()
    return result


class RosterMerge:
    """One import. It reads what is stored once, and checks each row whole before it takes any of it."""

    def __init__(self, ctx: Context, roster: Roster, group: TeachTarget | None) -> None:
        self.ctx, self.rows, self.group = ctx, roster.rows, group
        self.warnings = [
            Problem("unread", message, roster.zh.get(message, "表里有些内容没有保存。"))
            for message in roster.warnings
        ]
        pupils = [row.pupil for row in roster.rows if row.pupil]
        self.digest = hashlib.sha256(repr((pupils, group and group.id)).encode()).hexdigest()[:20]
        seen = access.visible_targets(ctx)
        self.listed: dict[str, list[Pupil]] = defaultdict(list)
        for pupil in pupils:
            self.listed[fold(pupil.name)].append(pupil)
        stored = list(people.list_named(ctx.db, "student", self.listed, seen))
        # A colleague's student is the same child when the file has their name and their phone.
        self.colleagues = {
            student
            for student in access.unseen_namesakes(ctx, self.listed, stored)
            if any(vouches_for(pupil.phone, student.phone) for pupil in self.listed[student.name_key])
        }
        stored += sorted(self.colleagues, key=lambda student: student.id)
        ids = [student.id for student in stored]
        self.namesakes, self.classes = _by_name(stored), _by_name(people.list_active_classes(ctx.db, seen))
        self.course, self.course_names = cache(self._course), ledger.course_names(ctx.db).values()
        self.admissions = Admissions(ctx, stored)
        self.departures = people.list_departures(ctx.db, ids)
        self.balances = OpeningBalances(ctx, ids, self.admissions, self.warnings)
        self.created: set[TeachTarget] = set()
        self.updated: set[TeachTarget] = set()
        self.met: set[TeachTarget] = set()

    def run(self, *, dry_run: bool) -> RosterImported:
        several = len({row.sheet for row in self.rows}) > 1
        students, skipped, position = [], [], 0
        for row in self.rows:
            sheet = row.sheet if several else None
            if row.pupil is None:
                skipped.append(SkippedRow(row=row.number, reason=row.fault, zh=row.fault_zh, sheet=sheet))
                continue
            position += 1
            try:
                student = self._store(row, row.pupil, f"{self.digest}:{position}")
            except Conflict as refusal:
                reason = refusal.message.removesuffix(f" {clashes.ADVICE}")
                skipped.append(
                    SkippedRow(
                        row=row.number, reason=reason, zh=refusal.zh or "与现有记录冲突。", sheet=sheet
                    )
                )
                continue
            target_id = None if dry_run and student in self.created else student.id
            students.append(
                RosterStudent(
                    row=row.number,
                    target_id=target_id,
                    name=student.name,
                    sheet=sheet,
                    phone_last4=student.phone_last4,
                    classes=self._classes_of(student),
                    hours=row.pupil.hours,
                )
            )
        self.admissions.save()
        self.balances.save()
        warnings = list(dict.fromkeys(self.warnings))
        if (more := len(warnings) - WARNINGS_SHOWN) > 0:
            warnings[WARNINGS_SHOWN:] = [
                Problem("more", f"And {more} more warnings.", f"另有 {more} 条提醒。")
            ]
        return RosterImported(
            dry_run=dry_run,
            created=len(self.created),
            updated=len(self.updated - self.created),
            unchanged=len(self.met - self.updated - self.created),
            students=students,
            skipped=skipped,
            warnings=warnings,
            view_url=access.target_url(self.ctx, self.group) if self.group else self.ctx.url("/targets"),
        )

    def _classes_of(self, student: TeachTarget) -> list[str]:
        current = (e for e in self.admissions.enrolments[student] if e.left_on is None)
        return [
            e.in_class.name for e in current if e.in_class and e.in_class in self.classes[e.in_class.name_key]
        ]

    def _store(self, row: RosterRow, pupil: Pupil, mark: str) -> TeachTarget:
        groups = self._groups(row, pupil)
        namesakes = self.namesakes[fold(pupil.name)]
        known = self._recognise(pupil, groups, mark)
        student = known or new_target(self.ctx, "student", pupil.name)
        if known is None:
            self._refuse_if_phone_changed(pupil, groups)
        joining = [group for group in groups if not self._has_left(student, group)]
        admissions = self.admissions.check(joining, [student])
        taught = {group.course for group in groups if group.course}
        if pupil.hours is not None and not pupil.course_name and len(taught) != 1:
            raise Conflict(
                "The row has hours but no single course for them. Fill in its 课程 cell.",
                zh="有课时，但看不出是哪门课的。请填写已建好的班级，或加一列“课程”。",
            )

        self.ctx.db.add(student)  # from here on, nothing refuses the row
        changes = [self._update(row, student, pupil), *(bool(admission.new) for admission in admissions)]
        self._warn_of_classes(row, student, groups)
        for admission in admissions:
            self.admissions.admit(admission)
        course = self.course(pupil.course_name) if pupil.course_name else next(iter(taught), None)
        if course and course not in taught:
            changes.append(self._enrol_apart(pupil, student, course, groups if taught else []))
        if course and pupil.hours is not None:
            changes.append(self.balances.open(row, student, course, pupil.hours, pupil.fen))
        elif pupil.fen:
            self.warnings.append(
                Problem(
                    "amount_unstored",
                    f"Row {row.number}: an amount without 剩余课时 is not stored. Use add_hours.",
                    f"第 {row.number} 行：没有剩余课时，金额没有保存。",
                )
            )
        if known is None:
            if any(not _told_apart(other, pupil) for other in namesakes):
                self.warnings.append(
                    Problem(
                        "namesake",
                        f"Row {row.number}: there is another {pupil.name}, and no "
                        "phone or student number says "
                        "whether they are one person. They are kept as two.",
                        f"第 {row.number} 行：已有一位{pupil.name}，没有电话或学号可以分辨，按两个人保存。",
                    )
                )
            student.roster_mark = mark
            namesakes.append(student)
            self.created.add(student)
        if any(changes):
            self.updated.add(student)
        self.met.add(student)
        return student

    def _recognise(self, pupil: Pupil, groups: list[TeachTarget], mark: str) -> TeachTarget | None:
        """A name is never enough: it takes the same file, phone, student number or class as well."""
        namesakes = [
            s
            for s in self.namesakes[fold(pupil.name)]
            if s not in self.colleagues or vouches_for(pupil.phone, s.phone)
        ]
        # Numbers may start again in each class, so within one file a different phone outweighs them.
        fitting = (
            [s for s in namesakes if s.roster_mark == mark]
            or [
                s
                for s in namesakes
                if _same_phone(s, pupil) and (self._borrowed(s) or not _numbers_differ(s, pupil))
            ]
            or [
                s
                for s in namesakes
                if pupil.student_no
                and fold(s.student_no) == fold(pupil.student_no)
                and not (s in self.met and _told_apart(s, pupil))
            ]
            or [
                s
                for s in namesakes
                if s not in self.met and not _told_apart(s, pupil) and self._in(s, groups)
            ]
        )
        fitting = [s for s in fitting if s not in self.colleagues] or fitting
        if len(fitting) > 1:
            raise Conflict(
                f"{len(fitting)} stored students fit this row. Add a phone or a student number.",
                zh=f"有 {len(fitting)} 位学员都对得上这一行，请补上电话或学号。",
            )
        return fitting[0] if fitting else None

    def _borrowed(self, student: TeachTarget) -> bool:
        """A colleague added them first, and numbers their own students in their own way."""
        return student in self.colleagues or self.ctx.actor.id in student.shared_with

    def _in(self, student: TeachTarget, groups: list[TeachTarget]) -> bool:
        """Now, or before a transfer."""
        return any(e.in_class in groups for e in self.admissions.enrolments[student]) or any(
            (student.id, group.id) in self.departures for group in groups
        )

    def _has_left(self, student: TeachTarget, group: TeachTarget) -> bool:
        return (student.id, group.id) in self.departures and not any(
            e.in_class is group and e.left_on is None for e in self.admissions.enrolments[student]
        )

    def _refuse_if_phone_changed(self, pupil: Pupil, groups: list[TeachTarget]) -> None:
        """A namesake in the same class, whom the file does not list as well, may be this very child."""
        for other in self.namesakes[fold(pupil.name)]:
            if (
                other not in self.met
                and other.phone
                and pupil.phone
                and not _numbers_differ(other, pupil)
                and not any(_same_phone(other, listed) for listed in self.listed[other.name_key])
                and (self._in(other, groups) if groups else self._takes(other, pupil.course_name))
            ):
                raise Conflict(
                    f"{other.name} ({other.id}) is here already, with a phone that ends in "
                    f"{other.phone_last4}. "
                    "If this is that child, change the phone with update_teach_target; if it is another, "
                    "add them with create_teach_target. Then import again.",
                    zh=f"已有一位{other.name}，电话尾号 {other.phone_last4}。是同一人请先修改电话，"
                    "不是请单独添加。",
                )

    def _takes(self, student: TeachTarget, course_name: str) -> bool:
        return any(e.course.name_key == fold(course_name) for e in self.admissions.enrolments[student])

    def _update(self, row: RosterRow, student: TeachTarget, pupil: Pupil) -> bool:
        if student not in self.colleagues:
            return _fill(student, pupil, overwrite=not self._borrowed(student))
        student.share_with(self.ctx.actor.id)
        _fill(student, pupil, overwrite=False)
        self.warnings.append(
            Problem(
                "known",
                f"Row {row.number}: {student.name} was at this school already, and is not added twice.",
                f"第 {row.number} 行：{student.name}已在本校登记过，沿用原来的记录。",
            )
        )
        return True

    def _warn_of_classes(self, row: RosterRow, student: TeachTarget, groups: list[TeachTarget]) -> None:
        current = [e.in_class for e in self.admissions.enrolments[student] if e.in_class and not e.left_on]
        for group in groups:
            if self._has_left(student, group):
                self.warnings.append(
                    Problem(
                        "has_left",
                        f"Row {row.number}: {student.name} has left {group.name}, and was not put back. For "
                        "that, use enroll_students.",
                        f"第 {row.number} 行：{student.name}已退出{group.name}，不会加回去。",
                    )
                )
            elif group not in current and any(other.course_id == group.course_id for other in current):
                self.warnings.append(
                    Problem(
                        "two_classes",
                        f"Row {row.number}: {student.name} is "
                        f"now in {group.name} and in another class of that "
                        "course. If this is a transfer, take them out of the other with enroll_students.",
                        f"第 {row.number} 行：{student.name}同时在{group.name}和同一课程的另一个班。"
                        "如果是转班，请退出原来的班。",
                    )
                )

    def _groups(self, row: RosterRow, pupil: Pupil) -> list[TeachTarget]:
        """The classes that a row joins. Without a class cell, a sheet named after a class stands for it."""
        cell = pupil.class_name or (row.sheet if self._named(row.sheet) else "")
        names = [cell] if self._named(cell) else re.split(r"[、,，;；/\n]", cell)
        groups = [self.group] if self.group else []
        for name in filter(fold, names):
            found = self._named(name)
            if len(found) > 1:
                found = [g for g in found if g is self.group or _teaches(g, pupil.course_name)]
                if len(found) != 1:
                    raise Conflict(
                        f"Several classes are named {name}. Rename one, or add a 课程 column.",
                        zh=f"有几个班都叫{name}，请改名，或加一列“课程”。",
                    )
            if not found:
                self.warnings.append(
                    Problem(
                        "no_class",
                        f"No class is named {name[:100]!r}, so nobody was enrolled in it.",
                        f"没有叫“{name[:100]}”的班级，这些学员不会入班。请先建好班级再导入。",
                    )
                )
            groups += found
        return list(dict.fromkeys(groups))

    def _named(self, name: str) -> list[TeachTarget]:
        return self.classes[fold(name)]

    def _course(self, name: str) -> Course:
        if likely := "、".join(probably_meant(name, self.course_names)):
            message = f"{name} is a new course. Check that it is not {likely}, mistyped."
            zh = f"“{name}”是一门新课程，请核对是不是{likely}。"
            self.warnings.append(Problem("new_course", message, zh))
        return ensure_course(self.ctx, name)

    def _enrol_apart(
        self, pupil: Pupil, student: TeachTarget, course: Course, groups: list[TeachTarget]
    ) -> bool:
        """In a course that none of the row's classes teaches."""
        if groups:
            self.warnings.append(
                Problem(
                    "other_course",
                    f"The course {pupil.course_name} is not that of {groups[0].name}, "
                    "whose sessions will not "
                    "draw on its hours.",
                    f"{groups[0].name}的课程不是{pupil.course_name}，上课不会扣这些课时。",
                )
            )
        return ensure_among(self.ctx, self.admissions.enrolments[student], student, course)


def _by_name(targets: Iterable[TeachTarget]) -> dict[str, list[TeachTarget]]:
    named = defaultdict(list)
    for target in targets:
        named[target.name_key].append(target)
    return named


def _teaches(group: TeachTarget, course_name: str) -> bool:
    return group.course is not None and group.course.name_key == fold(course_name)


def _same_phone(student: TeachTarget, pupil: Pupil) -> bool:
    """Either side may hold only the last four digits."""
    shorter, longer = sorted((student.phone, pupil.phone), key=len)
    return bool(shorter) and longer.endswith(shorter)


def _numbers_differ(student: TeachTarget, pupil: Pupil) -> bool:
    return bool(student.student_no and pupil.student_no) and fold(student.student_no) != fold(
        pupil.student_no
    )


def _told_apart(student: TeachTarget, pupil: Pupil) -> bool:
    phones_differ = bool(student.phone and pupil.phone) and not _same_phone(student, pupil)
    return phones_differ or _numbers_differ(student, pupil)


def _fill(student: TeachTarget, pupil: Pupil, *, overwrite: bool) -> bool:
    """Takes what the row has; an empty cell erases nothing. True when anything changed."""
    less_exact = _same_phone(student, pupil) and len(pupil.phone) < len(student.phone)
    given = {
        "phone": "" if less_exact else pupil.phone,
        "student_no": pupil.student_no,
        "grade": pupil.grade,
        "parent_name": pupil.parent_name,
        "notes": pupil.notes,
    }
    news = {field: value for field, value in given.items() if value and value != getattr(student, field)}
    news = {field: value for field, value in news.items() if overwrite or not getattr(student, field)}
    for field, value in news.items():
        setattr(student, field, value)
    return bool(news)
