"""Packs, reviews and profiles."""

from fastapi import APIRouter, Response

from routers.pages.bank_forms import PARTS
from routers.pages.lectures import Chosen
from routers.pages.notes import Note
from routers.pages.visit import TeacherVisit
from services.prep.boards import load_mistake_sheets, load_review
from services.prep.charts import draw_chart
from services.prep.handouts import render_prep_pack
from services.prep.mistake_book import build_mistake_paper
from services.prep.pack_printings import load_pack_printings
from services.prep.packs import find_pack_id, open_pack
from services.prep.profiles import get_student_profile
from services.records.changing import load_record

router = APIRouter()


@router.get("/lessons/{lesson_id}/pack")
def pack_of_lesson(visit: TeacherVisit, lesson_id: str) -> Response:
    return visit.redirect(f"/packs/{visit.call(find_pack_id, lesson_id=lesson_id)}")


@router.get("/packs/{pack_id}")
def pack(visit: TeacherVisit, pack_id: str) -> Response:
    return visit.render(
        "prep/pack.html",
        pack=visit.call(open_pack, pack_id=pack_id),
        printings=visit.call(load_pack_printings, pack_id=pack_id),
        **PARTS,
    )


@router.post("/packs/{pack_id}/render")
def print_pack(visit: TeacherVisit, pack_id: str, format: Chosen = "pdf", printing: Chosen = "") -> Response:
    made = visit.call(render_prep_pack, pack_id=pack_id, format=format, printing=printing)
    return visit.offer({"学生讲义": made.student.url, "教师版": made.teacher.url}, page=made.view_url)


@router.get("/reviews/{review_id}")
def review(visit: TeacherVisit, review_id: str) -> Response:
    if (shown := visit.call(load_review, review_id=review_id)) is None:
        return visit.redirect(f"/exams/{review_id}")
    return visit.render("prep/review.html", review=shown, record=visit.call(load_record, id=review_id))


@router.get("/profiles/{target_id}")
def profile(visit: TeacherVisit, target_id: str) -> Response:
    return visit.render(
        "prep/profile.html",
        profile=visit.call(get_student_profile, target_id=target_id),
        sheets=visit.call(load_mistake_sheets, target_id=target_id),
    )


@router.get("/profiles/{target_id}/{chart}.png")
def chart(visit: TeacherVisit, target_id: str, chart: str) -> Response:
    picture = visit.call(draw_chart, target_id=target_id, chart=chart)
    return visit.send_file(picture, name=f"{chart}.png", media_type="image/png")


@router.post("/profiles/{target_id}/mistakes")
def print_mistakes(
    visit: TeacherVisit, target_id: str, edition: Chosen = "student", exam_id: Chosen = "", count: Chosen = ""
) -> Response:
    made = visit.call(
        build_mistake_paper,
        target_id=target_id,
        edition=edition,
        exam_id=exam_id or None,
        count=count or None,
    )
    if made.url is None:
        visit.notes.append(Note("现在没有待巩固的错题，所以没有生成文件。"))
        return visit.redirect(made.view_url)
    return visit.offer({"下载": made.url}, page=made.view_url)
