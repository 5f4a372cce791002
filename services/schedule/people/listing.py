"""Finding students and classes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.schemas import Id, Listing, Model, Page, PageSize, labelled
from services.schedule import access
from storage.schedule import people, plans
from storage.schedule.tables import Enrolment, TargetKind, TeachTarget

KindWord = Annotated[
    TargetKind, labelled({"学生": "student", "学员": "student", "班级": "class", "班": "class"})
]


class Membership(Model):
    course_name: str
    class_id: str | None
    class_name: str | None


class PlanName(Model):
    plan_id: str
    name: str


class Target(Model):
    target_id: str
    kind: TargetKind
    name: str
    course_name: str | None
    teacher: str | None
    capacity: int | None
    location: str
    hours_per_session: float
    grade: str
    student_no: str
    phone: str
    phone_last4: str | None
    parent_name: str
    notes: str
    archived: bool
    student_count: int | None = Field(description="A class's members.")
    enrolments: list[Membership] = Field(description="What a student takes.")
    plans: list[PlanName]


@operation(access="teacher")
def list_teach_targets(
    ctx: Context,
    *,
    kind: Annotated[KindWord | None, Field(description="Only students, or only classes.")] = None,
    keyword: Annotated[
        str, Field(max_length=100, description="Part of a name, phone number or student number.")
    ] = "",
    class_id: Annotated[Id | None, Field(description="Only the members of this class.")] = None,
    include_archived: Annotated[bool, Field(description="Also those who were archived.")] = False,
    page: Page = 1,
    page_size: PageSize = 50,
) -> Listing[Target]:
    """List classes and students, classes first, each with the target_id that the other calendar tools take.
    A teacher sees their own classes and students. Students may share a name: tell them apart by phone.
    """
    total, found = people.list_page(
        ctx.db,
        access.visible_targets(ctx),
        kind=kind,
        keyword=fold(keyword),
        class_id=access.get_target(ctx, class_id, "class").id if class_id else None,
        today=ctx.today(),
        include_archived=include_archived,
        page=page,
        page_size=page_size,
    )
    return Listing[Target](total=total, items=describe(ctx, found))


def describe(ctx: Context, targets: Sequence[TeachTarget]) -> list[Target]:
    ids = [target.id for target in targets]
    enrolments: dict[str | None, list[Enrolment]] = defaultdict(list)
    for enrolment in people.list_memberships(ctx.db, ids, ctx.today()):
        enrolments[enrolment.student_id].append(enrolment)
        enrolments[enrolment.class_id].append(enrolment)
    planned = defaultdict(list)
    for plan in plans.list_of_targets(ctx.db, ids):
        if access.sees_plan(ctx, plan):
            planned[plan.target_id].append(PlanName(plan_id=plan.id, name=plan.name))
    return [_target(ctx, target, enrolments[target.id], planned[target.id]) for target in targets]


def _target(
    ctx: Context, target: TeachTarget, enrolments: list[Enrolment], planned: list[PlanName]
) -> Target:
    is_class = target.kind == "class"
    return Target(
        target_id=target.id,
        kind=target.kind,
        name=target.name,
        course_name=target.course.name if target.course else None,
        teacher=target.teacher.name if target.teacher else None,
        capacity=target.capacity,
        location=target.location,
        hours_per_session=float(target.hours_per_session),
        grade=target.grade,
        student_no=target.student_no,
        phone=target.phone,
        phone_last4=target.phone_last4,
        parent_name=target.parent_name,
        notes=target.notes,
        archived=target.archived,
        student_count=len(enrolments) if is_class else None,
        enrolments=[
            Membership(
                course_name=e.course.name,
                class_id=e.class_id,
                class_name=e.in_class.name if e.in_class else None,
            )
            for e in enrolments
            if not is_class and access.may_act_on(ctx, e)
        ],
        plans=planned,
    )
