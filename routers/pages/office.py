"""The office's pages: the week, a session, classes and students, plans, and the calendar feed."""

from collections.abc import Callable
from typing import Annotated, Any, get_args

from fastapi import APIRouter, Form, Response

from routers.pages.notes import Note
from routers.pages.visit import OpenVisit, Shown, TeacherVisit, Visit
from services.prep.boards import load_session_work
from services.schedule import boards
from services.schedule.deadlines import CALENDAR_LOCK
from services.schedule.ledger.hours import get_hours
from services.schedule.people.listing import list_teach_targets
from services.schedule.plans.editing import get_plan_detail
from services.schedule.timetable import ical, wording
from services.schedule.timetable.attendance import Mark, take_attendance
from services.schedule.timetable.exporting import export_schedule
from services.schedule.timetable.scheduling import UNLIMITED
from services.schedule.timetable.updating import update_session

router = APIRouter()
PAGE_SIZE = 100
Field = Annotated[str | None, Form()]


def _render(visit: Visit, name: str, **values: Any) -> Response:
    return visit.render(f"office/{name}.html", words=wording, unlimited=UNLIMITED, **values)


def _roll(page: boards.SessionPage) -> object:
    """What a session's forms show."""
    session = page.session
    return session.status, session.date, session.start, [(s.target_id, s.status) for s in session.students]


def _change_roll(visit: Visit, function: Callable[..., Any], session_id: str, **arguments: Any) -> Response:
    shown = Shown(CALENDAR_LOCK, lambda now: _roll(now.call(boards.load_session, session_id=session_id)))
    updated = visit.call_if_current(shown, function, session_id=session_id, **arguments)
    for lesson in updated.overflow:
        visit.notes.append(Note(f"课程计划已顺延，第 {lesson.seq} 次课“{lesson.title}”现在没有排课。"))
    return visit.redirect(updated.view_url)


@router.get("/schedule")
def week_grid(visit: TeacherVisit, date: str = "", target_id: str = "", teacher: str = "") -> Response:
    week = visit.call(boards.load_week, date=date or None, target_id=target_id or None, teacher=teacher)
    return _render(visit, "week", week=week, target_id=target_id, teacher=teacher)


@router.post("/schedule/export")
def export_week(
    visit: TeacherVisit,
    start: Field = None,
    end: Field = None,
    target_id: Field = None,
    teacher: Field = None,
) -> Response:
    exported = visit.call(export_schedule, start=start, end=end, target_id=target_id or None, teacher=teacher)
    return visit.offer({"下载": exported.url}, page="/schedule")


@router.post("/sessions/{session_id:path}/roll-call")
def roll_call(visit: TeacherVisit, session_id: str) -> Response:
    """The form has one radio group for each student, named by their id."""
    changed = visit.sent.changed()
    marks = {mark: [key for key in changed if changed[key] == [mark]] for mark in get_args(Mark)}
    return _change_roll(visit, take_attendance, session_id, **marks)


@router.post("/sessions/{session_id:path}/leave")
def take_leave(visit: TeacherVisit, session_id: str, student_id: Field = None) -> Response:
    return _change_roll(visit, update_session, session_id, action="leave", student_id=student_id)


@router.get("/sessions/{session_id:path}")
def one_session(visit: TeacherVisit, session_id: str) -> Response:
    page = visit.call(boards.load_session, session_id=session_id)
    return _render(
        visit,
        "session",
        page=page,
        roll=_roll(page),
        work=visit.call(load_session_work, session_id=session_id),
    )


@router.get("/targets")
def all_targets(visit: TeacherVisit, keyword: str = "", archived: str = "", page: str = "1") -> Response:
    found = visit.call(
        list_teach_targets, keyword=keyword, include_archived=bool(archived), page=page, page_size=PAGE_SIZE
    )
    return _render(
        visit, "targets", found=found, keyword=keyword, archived=archived, page=page, size=PAGE_SIZE
    )


@router.get("/targets/{target_id}")
def one_target(visit: TeacherVisit, target_id: str) -> Response:
    page = visit.call(boards.load_target, target_id=target_id)
    return _render(visit, page.target.kind, page=page)


@router.get("/hours")
def balances(visit: TeacherVisit, below: str = "", page: str = "1") -> Response:
    found = visit.call(get_hours, below=below or None, page=page, page_size=PAGE_SIZE)
    return _render(visit, "hours", found=found, below=below, page=page, size=PAGE_SIZE)


@router.get("/plans/{plan_id}")
def one_plan(visit: TeacherVisit, plan_id: str) -> Response:
    return _render(visit, "plan", detail=visit.call(get_plan_detail, plan_id=plan_id))


@router.api_route("/calendar/{token}.ics", methods=["GET", "HEAD"])
def calendar_feed(visit: OpenVisit, token: str) -> Response:
    headers = {"Cache-Control": "private, no-cache", "X-Robots-Tag": "noindex"}
    return Response(visit.call(ical.load_feed, token=token).text, media_type=ical.ICS, headers=headers)
