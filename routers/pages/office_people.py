"""The pages of classes and students: making and editing them, and who is in which class."""

from fastapi import APIRouter, Response

from routers.pages.office_parts import BadField, Field, changes, makeups_owed, render
from routers.pages.visit import Shown, TeacherVisit, Visit
from services.schedule import boards
from services.schedule.choices import load_choices, load_makeups, load_students
from services.schedule.deadlines import CALENDAR_LOCK
from services.schedule.people.enrolment import enroll_students
from services.schedule.people.listing import list_teach_targets
from services.schedule.people.merging import merge_students
from services.schedule.people.targets import create_teach_target, update_teach_target

router = APIRouter()
PAGE_SIZE = 100
_TEXTS = (
    "name",
    "course_name",
    "teacher",
    "location",
    "grade",
    "student_no",
    "phone",
    "parent_name",
    "notes",
)
_NUMBERS = ("capacity", "hours_per_session")
_ENROLLED = {"join": "已加入班级", "leave": "已退班", "transfer": "已转班"}


def _details(page: boards.TargetPage) -> object:
    """What the form that edits a class or a student shows."""
    return page.target.model_dump(include={*_TEXTS, *_NUMBERS, "archived"})


@router.get("/targets")
def all_targets(visit: TeacherVisit, keyword: str = "", archived: str = "", page: str = "1") -> Response:
    found = visit.call(
        list_teach_targets, keyword=keyword, include_archived=bool(archived), page=page, page_size=PAGE_SIZE
    )
    return render(
        visit, "targets", found=found, keyword=keyword, archived=archived, page=page, size=PAGE_SIZE
    )


@router.get("/targets/new")
def new_target(visit: TeacherVisit, kind: str = "class") -> Response:
    kind = "student" if kind == "student" else "class"
    return render(visit, "new_target", kind=kind, choices=visit.call(load_choices))


@router.post("/targets")
def create(visit: TeacherVisit, kind: Field = None, class_id: Field = None, key: Field = None) -> Response:
    """A student whom their class refuses is not created."""
    given = {name: texts[0] for name in (*_TEXTS, *_NUMBERS) if any(texts := visit.sent.values.get(name, []))}
    with visit.together(create_teach_target, CALENDAR_LOCK) as one:
        saved = one.call(create_teach_target, kind=kind, key=key, **given)
        if class_id:
            one.call(enroll_students, class_id=class_id, student_ids=[saved.target_id])
    from_class = visit.sent.origin and visit.sent.origin.page.startswith(f"/targets/{class_id}")
    return visit.done(f"已添加{saved.name}。", f"/targets/{class_id}" if from_class else saved.view_url)


@router.get("/targets/{target_id}")
def one_target(visit: TeacherVisit, target_id: str, act: str = "") -> Response:
    page = visit.call(boards.load_target, target_id=target_id)
    is_student = page.target.kind == "student"
    return render(
        visit,
        page.target.kind,
        page=page,
        details=_details(page),
        owed=makeups_owed(page),
        unfolded=act,
        choices=visit.call(load_choices),
        students=visit.call(load_students),
        makeups=visit.call(load_makeups, student_id=target_id) if is_student else None,
    )


@router.post("/targets/{target_id}")
def edit(visit: TeacherVisit, target_id: str, archived: Field = None, force: Field = None) -> Response:
    changed = changes(visit, *_TEXTS, *_NUMBERS)
    for name in ("course_name", "teacher", *_NUMBERS):
        if name in changed and not changed[name].strip():
            raise BadField(name, "这一项只能修改，不能清空。")
    shown = Shown(CALENDAR_LOCK, lambda now: _details(now.call(boards.load_target, target_id=target_id)))
    saved = visit.call_if_current(
        shown, update_teach_target, target_id=target_id, archived=archived, force=bool(force), **changed
    )
    return visit.done("已归档。" if saved.archived and archived else "已保存。", saved.view_url)


@router.post("/enrolments")
def enrol(
    visit: TeacherVisit,
    student_id: Field = None,
    class_id: Field = None,
    from_class_id: Field = None,
    from_date: Field = None,
    act: Field = None,
    force: Field = None,
) -> Response:
    action = act or ("transfer" if from_class_id else "join")
    enrolled = visit.call(
        enroll_students,
        class_id=class_id,
        student_ids=[student_id],
        action=action,
        from_class_id=from_class_id,
        from_date=from_date,
        force=bool(force),
    )
    booked = f"，排入 {enrolled.seats_booked} 节课" if enrolled.seats_booked else ""
    freed = f"，空出 {enrolled.seats_freed} 节课的名额" if enrolled.seats_freed else ""
    back = visit.sent.origin.page if visit.sent.origin else enrolled.view_url
    return visit.done(f"{_ENROLLED.get(action, '已保存')}{booked}{freed}。", back)


@router.get("/targets/{target_id}/merge")
def preview_merge(visit: TeacherVisit, target_id: str, duplicate_id: str = "") -> Response:
    merged = visit.rehearse(merge_students, student_id=target_id, duplicate_id=duplicate_id, force=True)
    kept, spare = (visit.call(boards.load_target, target_id=each) for each in (target_id, duplicate_id))
    return render(visit, "merge", merged=merged, kept=kept, spare=spare)


@router.post("/targets/{target_id}/merge")
def merge(visit: TeacherVisit, target_id: str, duplicate_id: Field = None, force: Field = None) -> Response:
    def both(now: Visit) -> object:
        pages = (now.call(boards.load_target, target_id=each) for each in (target_id, duplicate_id))
        return [(page.target, page.statement.balances if page.statement else None) for page in pages]

    arguments = {"student_id": target_id, "duplicate_id": duplicate_id, "force": bool(force)}
    merged = visit.call_if_current(Shown(CALENDAR_LOCK, both), merge_students, **arguments)
    return visit.done("两条记录已合并。", merged.view_url)
