"""Scheduling lessons, and a lesson's page: its roll call, its changes and their undoing."""

from collections.abc import Callable
from typing import Any, get_args
from urllib.parse import quote

from fastapi import APIRouter, Response

from routers.pages.notes import Note
from routers.pages.office_parts import BadField, Field, Fields, changes, makeups_owed, render
from routers.pages.visit import Shown, TeacherVisit, Visit
from services.core.dates import parse_day, parse_time
from services.prep.boards import load_session_work
from services.schedule import boards, clashes
from services.schedule.changes.review import review_schedule_change
from services.schedule.changes.submitting import submit_schedule_change
from services.schedule.choices import load_choices
from services.schedule.deadlines import CALENDAR_LOCK
from services.schedule.timetable.attendance import Mark, take_attendance
from services.schedule.timetable.scheduling import schedule_sessions
from services.schedule.timetable.updating import update_session
from storage.errors import Conflict

router = APIRouter()
_DONE = {
    "reschedule": "已改好",
    "substitute": "已换老师",
    "cancel": "已停课",
    "restore": "已恢复上课",
    "delete": "已删除",
    "note": "已保存",
    "clear_roll_call": "已撤销点名，课时已退回",
    "withdraw_leave": "已销假",
    "waive_makeup": "这节课不再补课",
    "owe_makeup": "已恢复为待补课",
}


def _roll(page: boards.SessionPage) -> object:
    """What a session's roll call shows."""
    session = page.session
    return session.status, session.date, session.start, [(s.target_id, s.status) for s in session.students]


def _facts(page: boards.SessionPage) -> object:
    """What the forms that change a session show."""
    return page.session.model_dump(
        include={"status", "date", "start", "end", "teacher", "location", "content", "note"}
    )


def _change(
    visit: Visit,
    showing: Callable[[boards.SessionPage], object],
    function: Callable[..., Any],
    session_id: str,
    **arguments: Any,
) -> Any:
    shown = Shown(CALENDAR_LOCK, lambda now: showing(now.call(boards.load_session, session_id=session_id)))
    updated = visit.call_if_current(shown, function, session_id=session_id, **arguments)
    for lesson in updated.overflow:
        visit.notes.append(Note(f"课程计划已顺延，第 {lesson.seq} 次课“{lesson.title}”现在没有排课。"))
    return updated


def _parsed(name: str, text: str | None, parse: Callable[[str], Any], zh: str) -> Any:
    try:
        return parse(text or "")
    except ValueError:
        raise BadField(name, zh) from None


@router.post("/targets/{target_id}/sessions")
def schedule(
    visit: TeacherVisit,
    target_id: str,
    date: Field = None,
    start: Field = None,
    end: Field = None,
    weeks: Field = None,
    until: Field = None,
    weekdays: Fields = None,
    location: Field = None,
    content: Field = None,
    teacher: Field = None,
    course_name: Field = None,
    makeup: Field = None,
    force: Field = None,
) -> Response:
    first = _parsed("date", date, parse_day, "请选择日期。")
    if _parsed("end", end, parse_time, "请填写下课时间。") <= _parsed(
        "start", start, parse_time, "请填写上课时间。"
    ):
        raise BadField("end", "下课时间应晚于上课时间。")
    timing: dict[str, Any] = {"start": start, "end": end, "location": location, "content": content}
    when: dict[str, Any] = {"items": [timing | {"date": date}]}
    if weeks:
        if _parsed("until", until, parse_day, "重复排课，请选择排到哪一天。") < first:
            raise BadField("until", "这一天不能早于第一次上课的日期。")
        rule = {"from": date, "until": until, "weekdays": weekdays or [first.isoweekday()], "weeks": weeks}
        when = {"repeat": timing | rule}
    elif until or weekdays:
        raise BadField("weeks", "填了星期或截止日期，请把这里改为“每周”或“隔周”。")
    made = visit.call(
        schedule_sessions,
        target_id=target_id,
        teacher=teacher,
        course_name=course_name,
        makeup=bool(makeup),
        force=bool(force),
        **when,
    )
    if made.conflicts and not force:
        raise clashes.refusal(made.conflicts, clashes.ADVICE)
    text = f"已排 {len(made.created)} 节课。"
    if off := [f"{each.date.month}月{each.date.day}日" for each in made.skipped if not each.session_id]:
        text += f"节假日没有排：{'、'.join(off)}。"
    if known := sum(bool(each.session_id) for each in made.skipped):
        text += f"另有 {known} 节已在课表上。"
    return visit.done(text, f"/targets/{target_id}")


@router.post("/targets/{target_id}/makeup")
def book_makeup(visit: TeacherVisit, target_id: str, seat: Field = None) -> Response:
    """A class change that the office asks for and approves at once. `seat` is a day and a session's id."""
    day, _, slot_id = (seat or "").partition(" ")
    student = visit.call(boards.load_target, target_id=target_id).target
    wish = {"student_name": student.name, "phone_last4": student.phone_last4, "target_date": day}
    with visit.together(submit_schedule_change, CALENDAR_LOCK) as one:
        # Without a make-up to use, the request would move one of the coming lessons.
        visit.require_current(makeups_owed(one.call(boards.load_target, target_id=target_id)))
        asked = one.call(submit_schedule_change, slot_id=slot_id, **wish)
        if asked.result == "FAILED":
            raise Conflict(f"The make-up was refused: {asked.reason}.", zh=asked.message)
        one.call(review_schedule_change, request_id=asked.request_id, decision="approve")
    return visit.done("补课已约好。", f"/targets/{target_id}")


@router.post("/sessions/{session_id:path}/roll-call")
def roll_call(visit: TeacherVisit, session_id: str, early: Field = None) -> Response:
    """The form has one radio group for each student, named by their id."""
    if visit.sent.origin and "early" in visit.sent.origin.drawn and not early:
        raise BadField("early", "这节课还没有开始。确定要现在扣课时，请先勾选这一项。")
    changed = visit.sent.changed()
    marks = {mark: [key for key in changed if changed[key] == [mark]] for mark in get_args(Mark)}
    return visit.redirect(_change(visit, _roll, take_attendance, session_id, **marks).view_url)


@router.post("/sessions/{session_id:path}/leave")
def take_leave(visit: TeacherVisit, session_id: str, student_id: Field = None) -> Response:
    updated = _change(visit, _roll, update_session, session_id, action="leave", student_id=student_id)
    return visit.redirect(updated.view_url)


@router.post("/sessions/{session_id:path}/undo")
def undo(visit: TeacherVisit, session_id: str, act: Field = None, student_id: Field = None) -> Response:
    updated = _change(visit, _roll, update_session, session_id, action=act, student_id=student_id)
    return visit.done(f"{_DONE.get(act or '', '已完成')}。", updated.view_url)


@router.post("/sessions/{session_id:path}/change")
def change(
    visit: TeacherVisit, session_id: str, act: Field = None, following: Field = None, force: Field = None
) -> Response:
    given = changes(visit, "date", "start", "end", "location", "teacher", "content", "note")
    # The form shows an end, so a new start does not move it.
    if "start" in given and (ends := visit.sent.values.get("end")):
        given["end"] = ends[0]
    if act in ("reschedule", "note") and not given:
        return visit.done("没有改动。", f"/sessions/{quote(session_id, safe='')}")
    scope = "following" if following else "this"
    updated = _change(
        visit, _facts, update_session, session_id, action=act, scope=scope, force=bool(force), **given
    )
    count = f"，共 {len(updated.session_ids)} 节" if following else ""
    return visit.done(f"{_DONE.get(act or '', '已完成')}{count}。", updated.view_url)


@router.get("/sessions/{session_id:path}")
def one_session(visit: TeacherVisit, session_id: str) -> Response:
    page = visit.call(boards.load_session, session_id=session_id)
    return render(
        visit,
        "session",
        page=page,
        roll=_roll(page),
        facts=_facts(page),
        work=visit.call(load_session_work, session_id=session_id),
        choices=visit.call(load_choices),
    )
