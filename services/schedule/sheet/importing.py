"""Imports a timetable: its classes, and their sessions over a term."""

from collections import defaultdict
from dataclasses import replace
from datetime import date, timedelta
from typing import Annotated

from pydantic import Field

from services.accounts.teachers import ensure_teacher
from services.core.context import Context
from services.core.dates import Day
from services.core.names import fold
from services.core.operation import operation
from services.core.problems import Problem, Warnings
from services.core.schemas import Model, Written
from services.files import store
from services.files.schemas import FileRef
from services.schedule import access, clashes
from services.schedule.clashes import Clash
from services.schedule.deadlines import lock_calendar
from services.schedule.fields import Force
from services.schedule.people.courses import ensure_course
from services.schedule.people.targets import new_target
from services.schedule.sheet.model import Place, Reading, Slot, Who
from services.schedule.sheet.reading import read_timetable
from services.schedule.times import day_span
from services.schedule.timetable import holidays
from services.schedule.timetable.listing import week_url
from services.schedule.timetable.recurrence import LONGEST_REPEAT, Meeting, calendar_warnings
from services.schedule.timetable.scheduling import schedule_sessions
from storage.errors import AppError, Conflict, Forbidden, InvalidInput, TooLarge
from storage.schedule import people, timetable
from storage.schedule.tables import TeachTarget

MOST_SESSIONS = 20_000
LONGEST_NAME = 100


class Located(Model):
    sheet: str
    row: int
    cell: str = Field(description="As a spreadsheet names it, such as C5.")


class TimetableEntry(Located):
    name: str
    target_id: str | None = Field(description="Null for a new class in a dry run.")
    teacher: str
    location: str
    weekdays: list[int]
    start: str
    end: str
    dates: list[date]
    created: int = Field(description="The others were on the calendar already.")


class TimetableClash(Located, Clash):
    name: str
    count: int = Field(description="How many clashes the entry has. This is the first.")


class SkippedCell(Located):
    text: str
    reason: str
    zh: str = Field("", exclude=True)


class TimetableImported(Written):
    dry_run: bool
    created: int = Field(description="How many sessions.")
    classes_created: list[str]
    entries: list[TimetableEntry] = Field(description="What was read and scheduled.")
    conflicts: list[TimetableClash] = Field(description="Entries that were left out, unless forced.")
    skipped: list[SkippedCell] = Field(description="Cells that could not be read or scheduled.")
    holidays: list[date] = Field(description="Days on which lessons were left out.")
    warnings: Warnings


@operation(access="teacher", write=True, slow=True, destructive=False)
def import_timetable(
    ctx: Context,
    *,
    file: FileRef,
    start: Annotated[Day, Field(description="The term's first day. Its Monday-to-Sunday week is week 1.")],
    end: Annotated[Day, Field(description="The term's last day, included.")],
    dry_run: Annotated[bool, Field(description="Report what would happen, but store nothing.")] = False,
    skip_holidays: Annotated[bool, Field(description="Leave out mainland public holidays.")] = True,
    force: Force = False,
) -> TimetableImported:
    """Schedule a term from the school's own Excel or CSV timetable: a row for each class (班级, 星期, 时间,
    and perhaps 课程, 老师, 教室, 周次), or a grid of weekdays and periods. It creates missing classes.

    Try dry_run first, and show the teacher `entries`, `conflicts`, `skipped` and `warnings`. An entry that
    clashes or cannot be read is left out and named by its cell; the rest is stored. Importing again adds only
    what is missing, and removes nothing. Then call import_roster.
    """
    if not timedelta(0) <= end - start <= LONGEST_REPEAT:
        raise InvalidInput(
            f"end ({end}) must be on or after start ({start}), and within two years of it.",
            zh="结束日期不能早于开始日期，两者最多相隔两年。",
        )
    source = store.read_input(ctx, file)
    reading = read_timetable(source.name, source.data)
    with ctx.transaction(write=True, rehearsed=dry_run) as tx:
        lock_calendar(tx)
        # The audit row gives the totals, not each entry.
        term = _Term(replace(tx, notes=[]), start, end, dry_run=dry_run, skip_holidays=skip_holidays)
        result = term.fill(reading, force=force)
        tx.audit(f"timetable: {len(result.classes_created)} classes, {result.created} sessions")
    return result


class _Term:
    def __init__(self, ctx: Context, start: date, end: date, *, dry_run: bool, skip_holidays: bool) -> None:
        self.ctx, self.start, self.end, self.skip_holidays = ctx, start, end, skip_holidays
        self.days = [start + timedelta(days=offset) for offset in range((end - start).days + 1)]
        self.new: set[str] = set()
        self.sessions: dict[TeachTarget, set[str | None]] = defaultdict(set)
        self.result = TimetableImported(
            dry_run=dry_run,
            created=0,
            classes_created=[],
            entries=[],
            conflicts=[],
            skipped=[],
            holidays=[],
            warnings=[],
            view_url=week_url(ctx, start),
        )

    def fill(self, reading: Reading, *, force: bool) -> TimetableImported:
        result = self.result
        result.warnings += reading.warnings
        for fault in reading.faults:
            self._skip(fault.place, fault.text, str(fault.cause), fault.cause.zh)
        planned = [(slot, self._days(slot)) for slot in reading.slots]
        if (count := sum(len(days) for _, days in planned)) > MOST_SESSIONS:
            raise TooLarge(
                f"That is {count} sessions; one import may make {MOST_SESSIONS}. Import a shorter term.",
                zh=f"一次最多排 {MOST_SESSIONS} 节课，请缩短日期范围。",
            )
        for slot, days in planned:
            try:
                self._schedule(slot, days, force=force)
            except (Conflict, Forbidden, InvalidInput) as refusal:
                self._refused(slot, refusal)
        self._warn_of_others()
        held = [day for entry in result.entries for day in entry.dates]
        result.warnings = list(
            dict.fromkeys([*result.warnings, *calendar_warnings(held, warn_of_holidays=held)])
        )
        result.skipped.sort(key=lambda cell: (cell.sheet, cell.row, len(cell.cell), cell.cell))
        result.holidays = sorted(set(result.holidays))
        return result

    def _week(self, day: date) -> int:
        return ((day - self.start).days + self.start.weekday()) // 7 + 1

    def _days(self, slot: Slot) -> list[date]:
        days = [
            day
            for day in self.days
            if day.isoweekday() in slot.weekdays
            and self._week(day) in slot.weeks.numbers
            and (slot.first or day) <= day <= (slot.last or day)
        ]
        off = [day for day in days if self.skip_holidays and not slot.dated and holidays.holiday_on(day)]
        self.result.holidays += off
        return [day for day in days if day not in off]

    def _schedule(self, slot: Slot, days: list[date], *, force: bool) -> None:
        ctx, who, span = self.ctx, slot.who, slot.span
        if not days:
            raise InvalidInput(
                f"it has no lesson from {self.start} to {self.end}", zh="在所选的日期范围里一节课也没有"
            )
        if max(map(len, (who.name, who.course, who.teacher, who.room))) > LONGEST_NAME:
            raise InvalidInput(f"a name has more than {LONGEST_NAME} characters", zh="名称太长")
        room = who.room or None
        items = [
            Meeting(date=d, start=span.start, end=span.end, location=room, content=slot.content) for d in days
        ]
        with ctx.db.begin_nested() as attempt:
            known = self._find(who)
            target = known or self._create(who)
            done = schedule_sessions(
                ctx,
                target_id=target.id,
                items=items,
                course_name=who.course or None if target.kind == "student" else None,
                teacher=who.teacher or None,
                force=force,
            )
            if done.conflicts:
                first = done.conflicts[0].model_dump() | {"name": who.name, "count": len(done.conflicts)}
                self.result.conflicts.append(TimetableClash.model_validate(first | _at(slot.place)))
                if not force:
                    attempt.rollback()
                    return
        if known is None:
            self.new.add(target.id)
            self.result.classes_created.append(target.name)
        self.sessions[target] |= {s.session_id for s in done.created} | {s.session_id for s in done.skipped}
        self.result.created += len(done.created)
        self._warn_of(slot, target)
        entry = {
            "name": target.name,
            "target_id": None if self.result.dry_run and target.id in self.new else target.id,
            "teacher": who.teacher or (target.teacher.name if target.teacher else ctx.actor.name),
            "location": who.room or target.location,
            "weekdays": slot.weekdays,
            "start": f"{span.start:%H:%M}",
            "end": f"{span.end:%H:%M}",
            "dates": days,
            "created": len(done.created),
        }
        self.result.entries.append(TimetableEntry.model_validate(entry | _at(slot.place)))

    def _find(self, who: Who) -> TeachTarget | None:
        """The class of that name and course, or else the student of that name."""
        db, seen = self.ctx.db, access.visible_targets(self.ctx)
        names = [fold(who.name), fold(who.name + who.course)]
        found = [t for t in people.list_named(db, "class", names, seen) if not t.archived]
        if who.course:  # a class that was given no course is a course of its own
            found = [t for t in found if t.course and t.course.name_key in (fold(who.course), t.name_key)]
        if len(found) > 1:
            found = [t for t in found if t.teacher and fold(t.teacher.name) == fold(who.teacher)] or found
        found = found or [t for t in people.list_named(db, "student", names[:1], seen) if not t.archived]
        if len(found) > 1:
            raise Conflict(
                f"{len(found)} classes or students are named {who.name}; use schedule_sessions",
                zh=f"有 {len(found)} 个班级或学员都叫“{who.name}”，请改名，或到各自的页面排课",
            )
        return found[0] if found else None

    def _create(self, who: Who) -> TeachTarget:
        """A class has one course. When the name is taken by one of another course, the course is added."""
        ctx = self.ctx
        namesakes = people.list_named(ctx.db, "class", [fold(who.name)], access.visible_targets(ctx))
        taken = any(not namesake.archived for namesake in namesakes)
        target = new_target(ctx, "class", (who.name + who.course)[:LONGEST_NAME] if taken else who.name)
        if who.teacher:
            target.teacher_id = ensure_teacher(ctx, who.teacher).id
            if access.teacher_scope(ctx) not in (None, target.teacher_id):
                raise Forbidden(
                    f"only an admin can create a class for {who.teacher}",
                    zh=f"只有管理员能为{who.teacher}新建班级",
                )
        course = ensure_course(ctx, who.course or who.name)
        ctx.db.add(target)
        target.course, target.location, target.capacity = course, who.room, who.capacity
        if who.hours_per_session is not None:
            target.hours_per_session = who.hours_per_session
        ctx.db.flush()
        return target

    def _warn_of(self, slot: Slot, target: TeachTarget) -> None:
        cell, who, at = slot.place.cell, slot.who, f"{slot.span.start:%H:%M}"
        if slot.span.doubtful:
            self._warn(
                "half_of_day",
                f"{cell} does not say 上午 or 下午, and was read as {at}.",
                f"{cell} 没有写上午还是下午，按 {at} 排课。",
            )
        if slot.weeks.last_named > (last := self._week(self.end)):
            self._warn(
                "weeks_cut",
                f"{cell} runs to week {slot.weeks.last_named}, but `end` is in week {last}.",
                f"{cell} 排到第 {slot.weeks.last_named} 周，但结束日期在第 {last} 周，之后的没有排。",
            )
        if who.capacity not in (None, target.capacity) or who.hours_per_session not in (
            None,
            target.hours_per_session,
        ):
            self._warn(
                "class_kept",
                f"{cell}: {target.name} keeps its capacity and hours. Change them with update_teach_target.",
                f"{cell}：{target.name}的人数上限和每节课时保持不变，可在班级页面修改。",
            )

    def _warn_of_others(self) -> None:
        """After a changed timetable is imported, the lessons at the old times are still there."""
        since, until = day_span(self.start, self.ctx.zone)[0], day_span(self.end, self.ctx.zone)[1]
        for target, named in self.sessions.items():
            stored = timetable.list_of_target(self.ctx.db, target.id, since)
            if count := sum(
                s.status == "scheduled" and s.starts_at < until and s.id not in named for s in stored
            ):
                self._warn(
                    "other_sessions",
                    f"{target.name} has {count} other sessions in this term, which stay.",
                    f"{target.name}在这段时间还有 {count} 节课不在表里，它们保持不变。",
                )

    def _warn(self, code: str, message: str, zh: str) -> None:
        self.result.warnings.append(Problem(code, message, zh))

    def _refused(self, slot: Slot, refusal: AppError) -> None:
        reason = refusal.message.removesuffix(f" {clashes.ADVICE}")
        self._skip(slot.place, slot.who.name, reason, refusal.zh or "与现有记录冲突")

    def _skip(self, place: Place, text: str, reason: str, zh: str) -> None:
        cell = SkippedCell.model_validate(_at(place) | {"text": text[:200], "reason": reason, "zh": zh})
        if cell not in self.result.skipped:
            self.result.skipped.append(cell)


def _at(place: Place) -> dict[str, object]:
    return {"sheet": place.sheet, "row": place.row, "cell": place.cell}
