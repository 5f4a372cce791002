"""The office's week, changes to a whole day, exports and calendar feeds, and course plans."""

from fastapi import APIRouter, Response

from routers.pages.office_parts import Field, render
from routers.pages.visit import OpenVisit, Shown, TeacherVisit, Visit
from services.schedule import boards
from services.schedule.choices import load_choices
from services.schedule.deadlines import CALENDAR_LOCK
from services.schedule.plans.editing import get_plan_detail
from services.schedule.timetable import ical
from services.schedule.timetable.days import change_day
from services.schedule.timetable.exporting import export_schedule
from services.schedule.timetable.listing import list_schedule

router = APIRouter()


@router.get("/schedule")
def week_grid(
    visit: TeacherVisit, date: str = "", target_id: str = "", teacher: str = "", act: str = ""
) -> Response:
    week = visit.call(boards.load_week, date=date or None, target_id=target_id or None, teacher=teacher)
    return render(
        visit,
        "week",
        week=week,
        target_id=target_id,
        teacher=teacher,
        unfolded=act,
        choices=visit.call(load_choices),
    )


def _lessons_on(visit: Visit, day: str | None) -> object:
    """What the preview of a day's change was drawn from."""
    return visit.call(list_schedule, start=day, end=day).items


@router.get("/schedule/day")
def preview_day(
    visit: TeacherVisit,
    date: str = "",
    action: str = "",
    to_date: str = "",
    teacher: str = "",
    reason: str = "",
) -> Response:
    # The form hides to_date, but still sends it, once another action is chosen.
    moved_to = to_date if action == "move" else ""
    given = {
        "date": date,
        "action": action,
        "to_date": moved_to or None,
        "teacher": teacher,
        "reason": reason,
    }
    lessons = _lessons_on(visit, date)
    changed = visit.rehearse(change_day, **given)
    return render(visit, "day", changed=changed, given=given, lessons=lessons)


@router.post("/schedule/day")
def change_whole_day(
    visit: TeacherVisit,
    date: Field = None,
    action: Field = None,
    to_date: Field = None,
    teacher: Field = None,
    reason: Field = None,
    force: Field = None,
) -> Response:
    given = {"date": date, "action": action, "to_date": to_date, "teacher": teacher or "", "reason": reason}
    shown = Shown(CALENDAR_LOCK, lambda now: _lessons_on(now, date))
    changed = visit.call_if_current(shown, change_day, force=bool(force), **given)
    return render(visit, "day", changed=changed, given=given)


@router.post("/schedule/calendar-link")
def calendar_link(
    visit: TeacherVisit, target_id: Field = None, teacher: Field = None, revoke: Field = None
) -> Response:
    link = visit.call(ical.get_calendar_link, target_id=target_id, teacher=teacher, revoke=bool(revoke))
    back = visit.sent.origin.page if visit.sent.origin else "/schedule"
    if revoke:
        return visit.done("原来的订阅地址已停用。" if link.revoked else "没有正在使用的订阅地址。", back)
    return render(visit, "calendar_link", link=link, back=back)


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


@router.get("/plans/{plan_id}")
def one_plan(visit: TeacherVisit, plan_id: str) -> Response:
    return render(visit, "plan", detail=visit.call(get_plan_detail, plan_id=plan_id))


@router.api_route("/calendar/{token}.ics", methods=["GET", "HEAD"])
def calendar_feed(visit: OpenVisit, token: str) -> Response:
    headers = {"Cache-Control": "private, no-cache", "X-Robots-Tag": "noindex"}
    return Response(visit.call(ical.load_feed, token=token).text, media_type=ical.ICS, headers=headers)
