from routers.rest import table
from services.schedule.ledger.hours import get_hours
from services.schedule.ledger.receipts import export_receipt
from services.schedule.ledger.selling import add_hours, refund_hours
from services.schedule.monthly import export_accounts
from services.schedule.people.enrolment import enroll_students
from services.schedule.people.listing import list_teach_targets
from services.schedule.people.merging import merge_students
from services.schedule.people.roster import import_roster
from services.schedule.people.targets import create_teach_target, update_teach_target
from services.schedule.plans.editing import get_plan_detail, upsert_course_plan
from services.schedule.reminders import list_reminders
from services.schedule.sheet.importing import import_timetable
from services.schedule.timetable.attendance import take_attendance
from services.schedule.timetable.days import change_day
from services.schedule.timetable.exporting import export_schedule
from services.schedule.timetable.ical import get_calendar_link
from services.schedule.timetable.listing import list_schedule
from services.schedule.timetable.scheduling import schedule_sessions
from services.schedule.timetable.updating import update_session

router = table(
    "office",
    ("POST", "/teach-targets", create_teach_target),
    ("GET", "/teach-targets", list_teach_targets),
    ("PATCH", "/teach-targets/{target_id}", update_teach_target),
    ("POST", "/student-merges", merge_students),
    ("POST", "/enrolments", enroll_students),
    ("POST", "/roster-imports", import_roster),
    ("POST", "/timetable-imports", import_timetable),
    ("POST", "/sessions", schedule_sessions),
    ("GET", "/sessions", list_schedule),
    ("PATCH", "/sessions/{session_id}", update_session),
    ("POST", "/sessions/{session_id}/attendance", take_attendance),
    ("POST", "/hours", add_hours),
    ("GET", "/hours", get_hours),
    ("POST", "/hours/refunds", refund_hours),
    ("POST", "/receipts", export_receipt),
    ("POST", "/account-exports", export_accounts),
    ("GET", "/reminders", list_reminders),
    ("POST", "/day-changes", change_day),
    ("POST", "/schedule-exports", export_schedule),
    ("POST", "/calendar-links", get_calendar_link),
    ("POST", "/course-plans", upsert_course_plan),
    ("GET", "/course-plans/{plan_id}", get_plan_detail),
)
