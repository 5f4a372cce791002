"""Making and editing students and classes."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from services.accounts.teachers import ensure_teacher
from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.problems import Problem, Warnings
from services.core.retries import Key, once
from services.core.schemas import Id, Written
from services.schedule import access, clashes
from services.schedule.clashes import Claim, Clash
from services.schedule.deadlines import lock_calendar
from services.schedule.fields import Amount, Force, Line, Name, Text
from services.schedule.ledger.hours import balances_of
from services.schedule.people import enrolment
from services.schedule.people.admissions import refuse_full
from services.schedule.people.courses import ensure_course, ensure_enrolled
from services.schedule.people.listing import KindWord
from services.schedule.phones import Phone, vouches_for
from storage.accounts import Account
from storage.base import new_id
from storage.errors import Conflict, Forbidden, InvalidInput
from storage.schedule import calendar, people, timetable
from storage.schedule.tables import TargetKind, TeachTarget

CourseName = Annotated[
    Line | None, Field(description="The course, such as 初二数学. Lessons move only within a course.")
]
Teacher = Annotated[Line | None, Field(description="The teacher's name; a new name makes an account.")]
Capacity = Annotated[int | None, Field(ge=1, le=100_000, description="How many seats a class has.")]
Location = Annotated[Line | None, Field(description="The usual room.")]
Rate = Annotated[
    Amount | None, Field(description="The lesson hours (课时) that one session costs; at first 1.")
]
Grade = Annotated[Line | None, Field(description="The school year, such as 初二.")]
StudentNo = Annotated[Line | None, Field(description="The school's own number for a student (学号).")]
FamilyPhone = Annotated[
    Phone | None, Field(description="The family's phone. Its last four digits identify a parent.")
]
ParentName = Annotated[Line | None, Field(description="The name of a student's parent (家长).")]
Notes = Annotated[Text | None, Field(description="Notes for staff.")]


class TargetSaved(Written):
    target_id: str
    kind: TargetKind
    name: str
    archived: bool = False
    conflicts: list[Clash] = Field(default_factory=list, description="Those that were forced.")
    warnings: Warnings = Field(default_factory=list)


@operation(access="teacher", write=True, destructive=False)
def create_teach_target(
    ctx: Context,
    *,
    kind: Annotated[KindWord, Field(description="A student, or a class.")],
    name: Annotated[Name, Field(description="The student's or the class's name.", examples=["初二数学A班"])],
    course_name: CourseName = None,
    teacher: Teacher = None,
    capacity: Capacity = None,
    location: Location = None,
    hours_per_session: Rate = None,
    grade: Grade = None,
    student_no: StudentNo = None,
    phone: FamilyPhone = None,
    parent_name: ParentName = None,
    notes: Notes = None,
    key: Key = None,
) -> TargetSaved:
    """Create a class or one student, and get its target_id. For a list of students use import_roster.

    A class without course_name is a course of its own; without teacher it is the caller's; without capacity
    it has no limit. Then call enroll_students and schedule_sessions. A student with one-to-one lessons needs
    no class.
    """
    lock_calendar(ctx)
    details = {"location": location, "grade": grade, "student_no": student_no, "phone": phone, "notes": notes}
    details |= {"parent_name": parent_name} if parent_name else {}

    def create() -> TargetSaved:
        namesakes = people.list_named(ctx.db, kind, [fold(name)], access.visible_targets(ctx))
        if kind == "student" and phone and (known := _same_child(ctx, name, phone, namesakes)):
            return _add_again(ctx, known, details, course_name)
        target = new_target(ctx, kind, name)
        ctx.db.add(target)
        ctx.db.flush()
        _fill(target, details, hours_per_session)
        if teacher:
            target.teacher = _owner(ctx, teacher)
        if kind == "class":
            target.course, target.capacity = ensure_course(ctx, course_name or name), capacity
        elif course_name:
            _set_course(ctx, target, course_name)
        saved = _saved(ctx, target)
        if namesakes:
            saved.warnings.append(
                Problem(
                    "namesake",
                    f"Another {kind} has this name: {', '.join(t.id for t in namesakes[:5])}.",
                    f"已有同名的{'班级' if kind == 'class' else '学员'}，请核对是否重复。",
                )
            )
        return saved

    arguments = (kind, name, course_name, teacher, capacity, hours_per_session, details)
    return once(ctx, key, arguments, TargetSaved, create)


@operation(access="teacher", write=True, destructive=True)
def update_teach_target(
    ctx: Context,
    *,
    target_id: Annotated[Id, Field(description="From list_teach_targets.")],
    name: Annotated[Name | None, Field(description="A new name.")] = None,
    course_name: CourseName = None,
    teacher: Teacher = None,
    capacity: Capacity = None,
    location: Location = None,
    hours_per_session: Rate = None,
    grade: Grade = None,
    student_no: StudentNo = None,
    phone: FamilyPhone = None,
    parent_name: ParentName = None,
    notes: Notes = None,
    archived: Annotated[
        bool | None,
        Field(
            description="true hides it from lists, and takes a student out of their classes; false restores."
        ),
    ] = None,
    force: Force = False,
) -> TargetSaved:
    """Edit or archive a student or a class. What is omitted stays; an empty text clears a field.

    A new teacher or room also goes to the coming sessions that had the old one, and a new capacity to every
    session not yet held. A clash, or a session with more students than the new capacity, is a CONFLICT that
    names it. Past charges never change.
    """
    lock_calendar(ctx)
    target = access.get_target(ctx, target_id)
    if name:
        target.name, target.name_key = name, fold(name)
    if course_name:
        _set_course(ctx, target, course_name)
    if capacity and target.kind == "class":
        _set_capacity(ctx, target, capacity)
    forced = _hand_over(ctx, target, _owner(ctx, teacher) if teacher else None, location, force=force)
    details = {"location": location, "grade": grade, "student_no": student_no, "phone": phone, "notes": notes}
    _fill(target, details | {"parent_name": parent_name}, hours_per_session)
    warnings = _archive(ctx, target) if archived else []
    if archived is not None:
        target.archived = archived
    saved = _saved(ctx, target)
    saved.conflicts, saved.warnings = forced, warnings
    return saved


def new_target(ctx: Context, kind: TargetKind, name: str) -> TeachTarget:
    """Not stored yet. A student whom an admin adds belongs to no teacher until they join a class."""
    owner_id = ctx.actor.id if kind == "class" else access.teacher_scope(ctx)
    return TeachTarget(
        id=new_id(kind[:2]),
        kind=kind,
        name=name,
        name_key=fold(name),
        teacher_id=owner_id,
        created_at=ctx.now(),
        phone="",
        student_no="",
        shared_with=[],
    )


def _same_child(ctx: Context, name: str, phone: str, seen: Sequence[TeachTarget]) -> TeachTarget | None:
    """A colleague's student of this name and phone. The caller's own namesakes are theirs to judge."""
    return next(
        (s for s in access.unseen_namesakes(ctx, [fold(name)], seen) if vouches_for(phone, s.phone)), None
    )


def _add_again(
    ctx: Context, student: TeachTarget, details: dict[str, str | None], course_name: str | None
) -> TargetSaved:
    student.share_with(ctx.actor.id)
    _fill(student, {field: value for field, value in details.items() if not getattr(student, field)}, None)
    if course_name:
        ensure_enrolled(ctx, student, ensure_course(ctx, course_name))
    saved = _saved(ctx, student)
    saved.warnings.append(
        Problem(
            "known",
            f"{student.name} was at this school already, with this phone, so this is their record. It keeps "
            "its teacher, its hours_per_session and the details that it had.",
            f"{student.name}已在本校登记过，沿用原来的记录。",
        )
    )
    return saved


def _saved(ctx: Context, target: TeachTarget) -> TargetSaved:
    return TargetSaved(
        target_id=target.id,
        kind=target.kind,
        name=target.name,
        archived=target.archived,
        view_url=access.target_url(ctx, target),
    )


def _fill(target: TeachTarget, details: dict[str, str | None], hours_per_session: Decimal | None) -> None:
    for field, value in details.items():
        if value is not None:
            setattr(target, field, value)
    if hours_per_session is not None:
        if hours_per_session < 0:
            raise InvalidInput("hours_per_session cannot be negative.", zh="每节课时不能是负数。")
        target.hours_per_session = hours_per_session


def _owner(ctx: Context, name: str) -> Account:
    teacher = ensure_teacher(ctx, name)
    if access.teacher_scope(ctx) not in (None, teacher.id):
        raise Forbidden(
            f"Only an admin can give a class or a student to another teacher, and you are {ctx.actor.name}. "
            "For single sessions, use update_session with the action substitute.",
            zh="只有管理员能把班级或学员交给别的老师。",
        )
    return teacher


def _set_course(ctx: Context, target: TeachTarget, course_name: str) -> None:
    course = ensure_course(ctx, course_name)
    if target.kind == "student":
        ensure_enrolled(ctx, target, course)
    elif course is not target.course:
        if timetable.list_of_target(ctx.db, target.id):
            raise Conflict(
                f"{target.name} already has sessions, so its course stays. Create a new class.",
                zh=f"{target.name}已经排过课，不能更换课程，请新建班级。",
            )
        for membership in people.list_memberships(ctx.db, [target.id], ctx.today()):
            membership.course = course
    target.course = course


def _set_capacity(ctx: Context, group: TeachTarget, capacity: int) -> None:
    sessions = [s for s in timetable.list_of_target(ctx.db, group.id) if s.status == "scheduled"]
    refuse_full(ctx, [session for session in sessions if session.seats_taken > capacity])
    if (count := people.count_members(ctx.db, group.id, ctx.today())) > capacity:
        raise Conflict(
            f"{group.name} has {count} members, more than {capacity}. Take some out first.",
            zh=f"{group.name}已有 {count} 人，上限不能更少。",
        )
    group.capacity = capacity
    for session in sessions:
        session.capacity = capacity


def _hand_over(
    ctx: Context, target: TeachTarget, teacher: Account | None, location: str | None, *, force: bool
) -> list[Clash]:
    """Gives the coming sessions the new teacher and room, except where they had been set apart."""
    if teacher and teacher.id != target.teacher_id and not ctx.actor.is_admin:
        raise Forbidden(
            f"{target.name} is not yours to take over. Ask an admin.", zh="只有管理员能更换任课老师。"
        )
    coming = [
        session
        for session in timetable.list_of_target(ctx.db, target.id, ctx.now())
        if session.status == "scheduled" and access.sees(ctx, session)
    ]
    forced = []
    if teacher and teacher.id != target.teacher_id:
        taught = [session for session in coming if session.teacher_id == target.teacher_id]
        claims = [Claim(s.starts_at, s.ends_at, teacher=teacher, session=s) for s in taught]
        forced += clashes.check(ctx, claims, force=force)
        target.teacher = teacher
        for session in taught:
            session.teacher, session.revision = teacher, session.revision + 1
    if location is not None and location != target.location:
        housed = [session for session in coming if session.location == target.location]
        claims = [Claim(s.starts_at, s.ends_at, location=location, session=s) for s in housed]
        forced += clashes.check(ctx, claims, force=force)
        for session in housed:
            session.location, session.revision = location, session.revision + 1
    return forced


def _archive(ctx: Context, target: TeachTarget) -> list[Problem]:
    warnings, balances = [], balances_of(ctx, [target.id])
    for membership in calendar.list_enrolments(ctx.db, target.id, ctx.today()):
        if not access.may_act_on(ctx, membership):
            raise Forbidden(
                f"{target.name} also studies with another teacher, so only an admin can archive them. To "
                "take them out of your class, use enroll_students with the action leave.",
                zh=f"{target.name}还在上别的老师的课，只有管理员能归档。可以改用“退班”。",
            )
        if membership.in_class:
            warnings += enrolment.leave(ctx, membership.in_class, [target], None).warnings
    warnings += [
        Problem(
            "balance_stays",
            f"{target.name} has a balance of {balance.hours:g} hours in {balance.course_name}. It stays in "
            "get_hours until add_hours or refund_hours settles it.",
            f"{balance.course_name}的课时余额是 {balance.hours:g}，结清前仍会列在“课时”里。",
        )
        for balance in balances
        if balance.hours
    ]
    coming = [s for s in timetable.list_of_target(ctx.db, target.id, ctx.now()) if s.status == "scheduled"]
    if coming:
        warnings.append(
            Problem(
                "sessions_stay",
                f"{len(coming)} coming sessions stay on the calendar. To cancel them, call update_session on "
                f"{coming[0].id} with the action cancel and the scope following.",
                f"还有 {len(coming)} 节课留在课表上。不再上的话，请到最近的一节停课或删除。",
            )
        )
    return warnings
