"""Writing a course plan, and reading it back."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.schemas import Id
from services.schedule import access
from services.schedule.deadlines import lock_calendar
from services.schedule.plans import binding
from services.schedule.plans.schemas import (
    Lesson,
    LessonDraft,
    Plan,
    PlanDetail,
    PlanDraft,
    PlanSaved,
    Segment,
)
from services.schedule.timetable.listing import summarise
from storage.bank import knowledge
from storage.base import new_id
from storage.errors import Conflict, InvalidInput, NotFound
from storage.schedule import plans
from storage.schedule.tables import CoursePlan, PlanLesson


@operation(access="teacher", write=True)
def upsert_course_plan(
    ctx: Context,
    *,
    plan: Annotated[PlanDraft, Field(description="The plan itself.")],
    lessons: Annotated[list[LessonDraft] | None, Field(description="Lessons to add or update.")] = None,
) -> PlanSaved:
    """Create or update a course plan: the numbered lessons that a class or a student will be taught. Fields
    and lessons that are omitted stay as they are.

    Then call schedule_sessions with plan_id, which gives the lessons to the new sessions in order.
    """
    lock_calendar(ctx)
    stored = _find_or_start(ctx, plan)
    for field, value in plan.model_dump(exclude={"id", "target_id"}, exclude_none=True).items():
        setattr(stored, field, value)
    ctx.db.add(stored)
    known = plans.list_lessons(ctx.db, stored.id)
    saved = _save_lessons(ctx, stored, known, lessons or [])
    every = {*known, *saved}
    if repeated := [seq for seq, count in Counter(lesson.seq for lesson in every).items() if count > 1]:
        raise InvalidInput(f"Two lessons would have the seq {repeated[0]}. Give each its own.")
    return PlanSaved(
        plan_id=stored.id,
        lesson_ids=[lesson.id for lesson in saved],
        lesson_count=len(every),
        view_url=ctx.url(f"/plans/{stored.id}"),
    )


@operation(access="teacher")
def get_plan_detail(
    ctx: Context,
    *,
    plan_id: Annotated[Id, Field(description="From upsert_course_plan or list_teach_targets.")],
) -> PlanDetail:
    """Read a course plan: its lessons in order, each with its session (null when it has none) and its
    prep_state, which is none, preparing or ready."""
    plan = access.get_plan(ctx, plan_id)
    lessons = plans.list_lessons(ctx.db, plan.id)
    sessions = {s.lesson_id: summarise(ctx, s) for s in plans.list_sessions(ctx.db, plan.id)}
    names = knowledge.names(ctx.db, {node for lesson in lessons for node in lesson.knowledge_ids})
    return PlanDetail(
        plan=Plan(
            id=plan.id,
            plan_id=plan.id,
            name=plan.name,
            target_id=plan.target_id,
            target_name=plan.target.name,
            term=plan.term,
            notes=plan.notes,
            segments=[Segment(**segment) for segment in plan.segments],
        ),
        lessons=[
            Lesson(
                id=lesson.id,
                lesson_id=lesson.id,
                seq=lesson.seq,
                title=lesson.title,
                kind=lesson.kind,
                knowledge_ids=lesson.knowledge_ids,
                knowledge_names=[names[node] for node in lesson.knowledge_ids if node in names],
                goal=lesson.goal,
                parent_note=lesson.parent_note,
                segments=[Segment(**segment) for segment in lesson.segments or plan.segments],
                prep_state=lesson.prep_state,
                session_id=sessions[lesson.id].session_id if lesson.id in sessions else None,
                session=sessions.get(lesson.id),
            )
            for lesson in lessons
        ],
        view_url=ctx.url(f"/plans/{plan.id}"),
    )


def _find_or_start(ctx: Context, draft: PlanDraft) -> CoursePlan:
    if draft.id:
        plan = access.get_plan(ctx, draft.id)
        if draft.target_id and draft.target_id != plan.target_id:
            if plans.list_sessions(ctx.db, plan.id):
                raise Conflict(f"This plan has sessions of {plan.target.name}. Make a new plan for another.")
            plan.target = access.get_target(ctx, draft.target_id)
        return plan
    if not (draft.name and draft.target_id):
        raise InvalidInput("A new plan needs plan.name and plan.target_id; to update one, give plan.id.")
    target = access.get_target(ctx, draft.target_id)
    for plan in plans.list_of_targets(ctx.db, [target.id]):
        same_term = not (draft.term and plan.term) or draft.term == plan.term
        if fold(plan.name) == fold(draft.name) and same_term and access.sees_plan(ctx, plan):
            return plan
    return CoursePlan(id=new_id("pl"), target=target, owner_id=ctx.actor.id, created_at=ctx.now())


def _save_lessons(
    ctx: Context, plan: CoursePlan, known: Sequence[PlanLesson], drafts: Sequence[LessonDraft]
) -> list[PlanLesson]:
    _require_nodes(ctx, {node for draft in drafts for node in draft.knowledge_ids or ()})
    by_id = {lesson.id: lesson for lesson in known}
    # A lesson that this call renumbers gives up its old seq, which a new lesson may then take.
    addressed = {draft.id for draft in drafts}
    by_seq = {lesson.seq: lesson for lesson in known if lesson.id not in addressed}
    saved: list[PlanLesson] = []
    for index, draft in enumerate(drafts):
        lesson = by_id.get(draft.id) if draft.id else by_seq.get(-1 if draft.seq is None else draft.seq)
        if draft.id and lesson is None:
            raise NotFound(f"lessons[{index}]: this plan has no lesson {draft.id!r}.")
        if lesson is None:
            if draft.seq is None or not draft.title:
                raise InvalidInput(f"lessons[{index}] is new, so it needs seq and title.")
            lesson = PlanLesson(id=new_id("ls"), plan=plan)
        elif lesson in saved:
            raise InvalidInput(f"lessons[{index}] names the lesson with seq {lesson.seq} a second time.")
        elif draft.title and (session := plans.find_session_of(ctx.db, lesson.id)):
            binding.retitle(session, lesson.title, draft.title)
        for field, value in draft.model_dump(exclude={"id"}, exclude_none=True).items():
            setattr(lesson, field, value)
        ctx.db.add(lesson)
        saved.append(lesson)
    return saved


def _require_nodes(ctx: Context, wanted: set[str]) -> None:
    if missing := sorted(wanted - knowledge.names(ctx.db, wanted).keys()):
        raise NotFound(f"No knowledge node has the id {', '.join(missing[:10])}. Take ids from resolve_kg.")
