"""Queries on course plans and their lessons."""

from collections.abc import Collection, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from storage.schedule.tables import ClassSession, CoursePlan, PlanLesson


def list_of_targets(db: Session, target_ids: Collection[str]) -> Sequence[CoursePlan]:
    plans = select(CoursePlan).where(CoursePlan.target_id.in_(target_ids))
    return db.scalars(plans.order_by(CoursePlan.created_at, CoursePlan.id)).all()


def list_lessons(db: Session, plan_id: str) -> Sequence[PlanLesson]:
    return db.scalars(select(PlanLesson).where(PlanLesson.plan_id == plan_id).order_by(PlanLesson.seq)).all()


def list_sessions(db: Session, plan_id: str) -> Sequence[ClassSession]:
    return db.scalars(
        select(ClassSession)
        .where(ClassSession.plan_id == plan_id)
        .options(joinedload(ClassSession.lesson))
        .order_by(ClassSession.starts_at, ClassSession.id)
    ).all()


def find_session_of(db: Session, lesson_id: str) -> ClassSession | None:
    return db.scalar(select(ClassSession).where(ClassSession.lesson_id == lesson_id))
