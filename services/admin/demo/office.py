"""The demo school at work: hours bought, last week's roll calls, leave, and a tutored student with a plan."""

from datetime import timedelta

from services.core.context import Context
from services.core.operation import call
from services.schedule.ledger.hours import get_hours
from services.schedule.ledger.selling import add_hours
from services.schedule.people.targets import create_teach_target
from services.schedule.plans.editing import upsert_course_plan
from services.schedule.timetable.attendance import take_attendance
from services.schedule.timetable.listing import list_schedule
from services.schedule.timetable.scheduling import schedule_sessions
from services.schedule.timetable.updating import update_session

PACKAGES = (20, 12, 30, 16, 3, 24, 10)
# By session of data/db.json: who missed it, and how.
MISSED = {
    "math-a1": {"杨欣怡": "leave"},
    "math-c1": {"高博文": "absent"},
    "eng-a1": {"赵浩然": "leave"},
    "chem-b1": {"唐亦凡": "absent"},
}
LESSONS = ("声音的产生与传播", "光的反射", "光的折射", "凸透镜成像", "声与光单元测验")


def seed(ctx: Context) -> None:
    with ctx.transaction(write=True) as tx:
        _sell_hours(tx)
        _call_past_rolls(tx)
        call(tx, update_session, session_id="eng-b3", action="substitute", teacher="王老师")
        _tutor(tx)


def _sell_hours(ctx: Context) -> None:
    for number, balance in enumerate(call(ctx, get_hours).balances):
        hours = PACKAGES[number % len(PACKAGES)]
        call(ctx, add_hours, student_id=balance.student_id, course_name=balance.course_name, hours=hours)


def _call_past_rolls(ctx: Context) -> None:
    today = ctx.today()
    for session in call(
        ctx, list_schedule, start=today - timedelta(days=7), end=today - timedelta(days=1)
    ).items:
        missed = MISSED.get(session.session_id, {})
        marks = {missed[seat.name]: [seat.target_id] for seat in session.students if seat.name in missed}
        call(ctx, take_attendance, session_id=session.session_id, **marks)


def _tutor(ctx: Context) -> None:
    details = {"course_name": "初二物理", "teacher": "吴老师", "location": "301", "hours_per_session": 1.5}
    student_id = call(
        ctx, create_teach_target, kind="student", name="沈星河", phone="6120", **details
    ).target_id
    call(ctx, add_hours, student_id=student_id, course_name="初二物理", hours=15)
    plan = {"name": "初二物理一对一", "target_id": student_id, "segments": ["回顾", "新知", "例题", "小测"]}
    lessons = [
        {"seq": seq, "title": title, "kind": "test" if "测验" in title else "teach"}
        for seq, title in enumerate(LESSONS, 1)
    ]
    plan_id = call(ctx, upsert_course_plan, plan=plan, lessons=lessons).plan_id
    days = [ctx.today() + timedelta(days=7 * week - 6) for week in range(len(LESSONS) + 1)]
    items = [{"date": day, "start": "15:00", "end": "16:30"} for day in days]
    first, second, *_ = call(
        ctx, schedule_sessions, target_id=student_id, items=items, plan_id=plan_id
    ).created
    call(ctx, take_attendance, session_id=first.session_id)
    call(ctx, update_session, session_id=second.session_id, action="cancel", note="老师参加教研活动")
