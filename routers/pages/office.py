"""The office's pages: the week, a session, classes and students, plans, and the calendar feed."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response

from routers.pages.visit import OpenVisit, TeacherVisit, Visit
from services.prep.boards import load_session_work
from services.schedule import boards
from services.schedule.ledger.hours import get_hours
from services.schedule.people.listing import list_teach_targets
from services.schedule.plans.editing import get_plan_detail
from services.schedule.timetable import ical, wording
from services.schedule.timetable.attendance import take_attendance
from services.schedule.timetable.exporting import export_schedule
from services.schedule.timetable.scheduling import UNLIMITED
from services.schedule.timetable.updating import update_session

router = APIRouter()
PAGE_SIZE = 100
Field = Annotated[str | None, Form()]


def _render(visit: Visit, name: str, **values: Any) -> Response:
    return visit.render(f"office/{name}.html", words=wording, unlimited=UNLIMITED, **values)


async def _marks(request: Request) -> dict[str, list[str]]:
    """The roll-call form has one radio group for each student, named by their id."""
    form = await request.form(max_fields=UNLIMITED)
    return {mark: [key for key in form if form[key] == mark] for mark in ("present", "absent", "leave")}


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
    return visit.redirect(exported.url)


@router.post("/sessions/{session_id:path}/roll-call")
def roll_call(visit: TeacherVisit, session_id: str, marks: Annotated[Any, Depends(_marks)]) -> Response:
    return visit.redirect(visit.call(take_attendance, session_id=session_id, **marks).view_url)


@router.post("/sessions/{session_id:path}/leave")
def take_leave(visit: TeacherVisit, session_id: str, student_id: Field = None) -> Response:
    updated = visit.call(update_session, session_id=session_id, action="leave", student_id=student_id)
    return visit.redirect(updated.view_url)


@router.get("/sessions/{session_id:path}")
def one_session(visit: TeacherVisit, session_id: str) -> Response:
    page = visit.call(boards.load_session, session_id=session_id)
    return _render(visit, "session", page=page, work=visit.call(load_session_work, session_id=session_id))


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
