"""Queries on courses, students, classes and their members."""

from collections.abc import Collection, Sequence
from datetime import date

from sqlalchemy import ColumnElement, String, func, or_, select, true
from sqlalchemy.orm import Session, aliased, joinedload

from storage.errors import NotFound
from storage.schedule.tables import Course, Enrolment, TargetKind, TeachTarget


def not_left(day: date) -> ColumnElement[bool]:
    return or_(Enrolment.left_on.is_(None), Enrolment.left_on > day)


def seen_by(teacher_id: str | None, today: date) -> ColumnElement[bool]:
    """A teacher's targets: their own, the members of their classes, and those whom they tutor."""
    if teacher_id is None:
        return true()
    group = aliased(TeachTarget)
    own_classes = select(group.id).where(group.teacher_id == teacher_id)
    taught = select(Enrolment.student_id).where(
        or_(Enrolment.class_id.in_(own_classes), Enrolment.tutor_id == teacher_id), not_left(today)
    )
    shared = TeachTarget.shared_with.cast(String).contains(f'"{teacher_id}"', autoescape=True)
    return or_(TeachTarget.teacher_id == teacher_id, TeachTarget.id.in_(taught), shared)


def get_target(db: Session, target_id: str, seen: ColumnElement[bool]) -> TeachTarget:
    target = db.scalar(select(TeachTarget).where(TeachTarget.id == target_id, seen))
    if target is None:
        raise NotFound(
            f"No student or class has the id {target_id!r}. Take a target_id from list_teach_targets.",
            zh="没有找到这个班级或学员。",
        )
    return target


def list_named(
    db: Session, kind: TargetKind, name_keys: Collection[str], seen: ColumnElement[bool]
) -> Sequence[TeachTarget]:
    return db.scalars(
        select(TeachTarget)
        .where(TeachTarget.name_key.in_(name_keys), TeachTarget.kind == kind, seen)
        .order_by(TeachTarget.created_at, TeachTarget.id)
    ).all()


def list_students(db: Session, ids: Collection[str], seen: ColumnElement[bool]) -> Sequence[TeachTarget]:
    return db.scalars(
        select(TeachTarget).where(TeachTarget.id.in_(ids), TeachTarget.kind == "student", seen)
    ).all()


def list_active_classes(db: Session, seen: ColumnElement[bool]) -> Sequence[TeachTarget]:
    classes = select(TeachTarget).where(TeachTarget.kind == "class", ~TeachTarget.archived, seen)
    return db.scalars(classes.options(joinedload(TeachTarget.course))).all()


def list_active_students(db: Session, seen: ColumnElement[bool]) -> Sequence[TeachTarget]:
    students = select(TeachTarget).where(TeachTarget.kind == "student", ~TeachTarget.archived, seen)
    return db.scalars(students.order_by(TeachTarget.name_key, TeachTarget.id)).all()


def list_members(db: Session, class_ids: Collection[str], day: date) -> list[tuple[str, str]]:
    """Each student's id, with that of each of these classes that they are in."""
    pairs = select(Enrolment.student_id, Enrolment.class_id).where(Enrolment.class_id.in_(class_ids))
    return [(student_id, class_id or "") for student_id, class_id in db.execute(pairs.where(not_left(day)))]


def list_page(
    db: Session,
    seen: ColumnElement[bool],
    *,
    kind: TargetKind | None,
    keyword: str,
    class_id: str | None,
    today: date,
    include_archived: bool,
    page: int,
    page_size: int,
) -> tuple[int, Sequence[TeachTarget]]:
    """The total and one page: classes first, then by name."""
    filters = [seen]
    if kind:
        filters.append(TeachTarget.kind == kind)
    if keyword:
        searched = (TeachTarget.name_key, TeachTarget.phone, func.lower(TeachTarget.student_no))
        filters.append(or_(*(column.contains(keyword, autoescape=True) for column in searched)))
    if class_id:
        members = select(Enrolment.student_id).where(Enrolment.class_id == class_id, not_left(today))
        filters.append(TeachTarget.id.in_(members))
    if not include_archived:
        filters.append(~TeachTarget.archived)
    total = db.execute(select(func.count()).select_from(TeachTarget).where(*filters)).scalar_one()
    rows = db.scalars(
        select(TeachTarget)
        .where(*filters)
        .options(joinedload(TeachTarget.course), joinedload(TeachTarget.teacher))
        .order_by(TeachTarget.kind, TeachTarget.name_key, TeachTarget.id)
        .offset((page - 1) * page_size)
        .limit(page_size)
    ).all()
    return total, rows


def list_memberships(db: Session, target_ids: Collection[str], day: date) -> Sequence[Enrolment]:
    """The enrolments of these students, and in these classes, that have not ended by that day."""
    return db.scalars(
        select(Enrolment)
        .where(or_(Enrolment.student_id.in_(target_ids), Enrolment.class_id.in_(target_ids)), not_left(day))
        .options(joinedload(Enrolment.student), joinedload(Enrolment.in_class), joinedload(Enrolment.course))
        .order_by(Enrolment.joined_on, Enrolment.id)
    ).all()


def count_members(db: Session, class_id: str, day: date) -> int:
    return db.execute(select(func.count()).where(Enrolment.class_id == class_id, not_left(day))).scalar_one()


def find_course(db: Session, name_key: str) -> Course | None:
    return db.scalar(select(Course).where(Course.name_key == name_key))


def list_departures(db: Session, student_ids: Collection[str]) -> set[tuple[str, str | None]]:
    """The ids of each student and of a class that they have left, or are to leave."""
    left = select(Enrolment.student_id, Enrolment.class_id).where(Enrolment.left_on.is_not(None))
    return {(s, c) for s, c in db.execute(left.where(Enrolment.student_id.in_(student_ids)))}
