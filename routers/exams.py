from routers.rest import table
from services.exams.analysis.exporting import export_exam_report
from services.exams.analysis.reporting import get_exam_report, list_exams
from services.exams.entry.grid import export_marks_sheet
from services.exams.entry.typing_in import record_marks
from services.exams.files.importing import import_marks
from services.exams.follow_up.lesson import build_review_lesson
from services.exams.follow_up.parents import build_parent_reports

router = table(
    "exams",
    ("POST", "/exams/import", import_marks),
    ("POST", "/exams/marks", record_marks),
    ("POST", "/papers/{paper_id}/marks-sheet", export_marks_sheet),
    ("GET", "/exams", list_exams),
    ("GET", "/exams/{exam_id}", get_exam_report),
    ("POST", "/exams/{exam_id}/export", export_exam_report),
    ("POST", "/exams/{exam_id}/review-lesson", build_review_lesson),
    ("POST", "/exams/{exam_id}/parent-reports", build_parent_reports),
)
