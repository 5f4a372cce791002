"""Literature searches, and the journal list that they go by."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from routers.pages.visit import TeacherVisit
from services.literature.exporting import REASON_NAMES, export_papers
from services.literature.journals.grading import list_journal_lists, load_journals
from services.literature.references.grading import grade_references
from services.literature.searches import load_search, load_searches

router = APIRouter()
_PAGE_SIZE = 50
_SOURCES = {"scholar_labs": "Scholar Labs", "openalex": "OpenAlex", "crossref": "Crossref"}


@router.get("/literature")
def searches(visit: TeacherVisit, page: int = 1) -> Response:
    found = visit.call(load_searches, page=page, page_size=_PAGE_SIZE)
    return visit.render(
        "literature/searches.html", found=found, page=page, page_size=_PAGE_SIZE, sources=_SOURCES
    )


@router.get("/literature/journals")
def journals(visit: TeacherVisit, journal_list: str = "", keyword: str = "", page: int = 1) -> Response:
    found = visit.call(
        load_journals, journal_list=journal_list, keyword=keyword, page=page, page_size=_PAGE_SIZE
    )
    return visit.render(
        "literature/journals.html",
        found=found,
        lists=_lists(visit),
        keyword=keyword,
        page=page,
        page_size=_PAGE_SIZE,
    )


@router.get("/literature/references")
def references(visit: TeacherVisit) -> Response:
    return visit.render("literature/references.html", lists=_lists(visit), text="", graded=None)


@router.post("/literature/references")
def grade(
    visit: TeacherVisit, text: Annotated[str, Form()] = "", journal_list: Annotated[str, Form()] = ""
) -> Response:
    graded = visit.call(grade_references, text=text, journal_list=journal_list)
    return visit.render("literature/references.html", lists=_lists(visit), text=text, graded=graded)


def _lists(visit: TeacherVisit) -> list[tuple[str, str]]:
    return [
        (listed.list_name, f"{listed.list_name}（{' > '.join(listed.grades)}）")
        for listed in visit.call(list_journal_lists).items
    ]


@router.get("/literature/{search_id}")
def search(visit: TeacherVisit, search_id: str) -> Response:
    found = visit.call(load_search, search_id=search_id)
    return visit.render("literature/search.html", search=found, reasons=REASON_NAMES, sources=_SOURCES)


@router.post("/literature/{search_id}/export")
def export(visit: TeacherVisit, search_id: str, format: Annotated[str, Form()]) -> Response:
    made = visit.call(export_papers, search_id=search_id, format=format)
    return visit.offer({"下载": made.url}, page=f"/literature/{search_id}")
