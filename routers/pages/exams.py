"""An exam's report, its review lesson and its parents' messages."""

from fastapi import APIRouter, Response

from routers.pages.bank_forms import PARTS
from routers.pages.lectures import Chosen
from routers.pages.visit import TeacherVisit
from services.exams.analysis.charts import draw_exam_chart
from services.exams.analysis.exporting import export_exam_report
from services.exams.analysis.reporting import get_exam_report
from services.exams.follow_up.lesson import build_review_lesson, has_lesson, load_lesson
from services.exams.follow_up.parents import build_parent_reports, load_messages
from services.prep.practice import BASIS_NAMES
from services.records.changing import load_record

router = APIRouter()
_STUDENTS_A_PAGE = 100


@router.get("/exams/{exam_id}")
def report(visit: TeacherVisit, exam_id: str, class_id: str = "", page: int = 1) -> Response:
    found = visit.call(get_exam_report, exam_id=exam_id, class_id=class_id or None)
    start = (max(page, 1) - 1) * _STUDENTS_A_PAGE
    return visit.render(
        "exams/report.html",
        report=found,
        class_id=class_id,
        names={student.student_id: student.name for student in found.students},
        students=found.students[start : start + _STUDENTS_A_PAGE],
        page=page,
        page_size=_STUDENTS_A_PAGE,
        has_lesson=visit.call(has_lesson, exam_id=exam_id, class_id=class_id or None),
        record=visit.call(load_record, id=exam_id),
    )


@router.get("/exams/{exam_id}/{chart}.png")
def chart(visit: TeacherVisit, exam_id: str, chart: str, class_id: str = "") -> Response:
    picture = visit.call(draw_exam_chart, exam_id=exam_id, class_id=class_id or None, chart=chart)
    return visit.send_file(picture, name=f"{chart}.png", media_type="image/png")


@router.post("/exams/{exam_id}/export")
def export(visit: TeacherVisit, exam_id: str, class_id: Chosen = "", format: Chosen = "xlsx") -> Response:
    made = visit.call(export_exam_report, exam_id=exam_id, class_id=class_id or None, format=format)
    return visit.offer({"下载": made.url}, page=made.view_url)


@router.post("/exams/{exam_id}/lesson")
def build_lesson(
    visit: TeacherVisit, exam_id: str, class_id: Chosen = "", count: Chosen = "", format: Chosen = "pdf"
) -> Response:
    made = visit.call(
        build_review_lesson, exam_id=exam_id, class_id=class_id or None, count=count or None, format=format
    )
    return visit.offer({"学生讲义": made.student.url, "教师版": made.teacher.url}, page=made.view_url)


@router.get("/exams/{exam_id}/lesson")
def lesson(visit: TeacherVisit, exam_id: str, class_id: str = "") -> Response:
    found = visit.call(load_lesson, exam_id=exam_id, class_id=class_id or None)
    return visit.render("exams/lesson.html", lesson=found, bases=BASIS_NAMES, **PARTS)


@router.get("/exams/{exam_id}/parents")
def messages(visit: TeacherVisit, exam_id: str, class_id: str = "", ranks: bool = False) -> Response:
    found = visit.call(load_messages, exam_id=exam_id, class_id=class_id or None, ranks=ranks)
    return visit.render("exams/parents.html", messages=found, exam_id=exam_id, class_id=class_id, ranks=ranks)


@router.post("/exams/{exam_id}/parents")
def print_reports(
    visit: TeacherVisit, exam_id: str, class_id: Chosen = "", ranks: Chosen = "", duplex: Chosen = ""
) -> Response:
    made = visit.call(
        build_parent_reports,
        exam_id=exam_id,
        class_id=class_id or None,
        ranks=bool(ranks),
        duplex=bool(duplex),
    )
    return visit.offer({"下载": made.url}, page=made.view_url)
