"""The saved faculty homepages. Opening a page never asks the site."""

from urllib.parse import quote

from fastapi import APIRouter, Response

from routers.pages.notes import Note
from routers.pages.visit import TeacherVisit
from services.faculty.profiles import get_teacher_full_profile, load_saved_teacher
from services.faculty.searching import load_saved_teachers, search_saved_teachers

router = APIRouter()
_PAGE_SIZE = 20


@router.get("/faculty")
def saved(visit: TeacherVisit, keyword: str = "", page: int = 1) -> Response:
    paging = {"page": page, "page_size": _PAGE_SIZE}
    found = (
        visit.call(search_saved_teachers, query=keyword, **paging)
        if keyword.strip()
        else visit.call(load_saved_teachers, **paging)
    )
    return visit.render("faculty/saved.html", found=found, keyword=keyword, **paging)


@router.get("/faculty/{teacher_ref}")
def profile(visit: TeacherVisit, teacher_ref: str) -> Response:
    return visit.render("faculty/profile.html", read=visit.call(load_saved_teacher, teacher_ref=teacher_ref))


@router.post("/faculty/{teacher_ref}")
def read_again(visit: TeacherVisit, teacher_ref: str) -> Response:
    live = visit.call(get_teacher_full_profile, teacher_ref=teacher_ref)
    for section in live.sections:
        if section.error:
            visit.notes.append(
                Note(f"这次没能读到“{section.title}”。如有内容，是先前保存的。", about=section.title)
            )
    return visit.redirect(f"/faculty/{quote(teacher_ref, safe='')}")
