from routers.rest import table
from services.schedule.changes.availability import query_available_slots
from services.schedule.changes.review import list_schedule_changes, review_schedule_change
from services.schedule.changes.submitting import submit_schedule_change

router = table(
    "class changes",
    ("GET", "/query-available-slots", query_available_slots),
    ("POST", "/query-available-slots", query_available_slots),
    ("POST", "/submit-schedule-change", submit_schedule_change),
    ("GET", "/schedule-changes", list_schedule_changes),
    ("POST", "/schedule-changes/{request_id}/review", review_schedule_change),
)
