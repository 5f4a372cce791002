"""A paper's downloads and its blueprint."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from routers.pages.visit import TeacherVisit
from services.papers.blueprint_table import load_blueprint
from services.papers.contents.editing import update_paper
from services.papers.contents.review import take_edit
from services.papers.exports.exporting import export_paper
from services.papers.viewing import get_paper

router = APIRouter()
Chosen = Annotated[str, Form()]


@router.post("/papers/{paper_id}/export")
def download(
    visit: TeacherVisit,
    paper_id: str,
    format: Chosen = "pdf",
    edition: Chosen = "student",
    version: Chosen = "",
    printing: Chosen = "",
    layout: Chosen = "a4",
    answer_space: Chosen = "1",
) -> Response:
    made = visit.call(
        export_paper,
        paper_id=paper_id,
        format=format,
        edition=edition,
        version=version,
        printing=printing,
        layout=layout,
        answer_space=answer_space,
    )
    return visit.offer({"下载": made.url}, page=made.view_url)


@router.post("/papers/{paper_id}/refresh")
def refresh(visit: TeacherVisit, paper_id: str, question_id: Chosen = "") -> Response:
    if question_id:
        return visit.redirect(visit.call(take_edit, paper_id=paper_id, question_id=question_id).view_url)
    return visit.redirect(visit.call_quietly(update_paper, paper_id=paper_id, refresh=True).view_url)


@router.get("/papers/{paper_id}/blueprint")
def blueprint(visit: TeacherVisit, paper_id: str) -> Response:
    paper = visit.call(get_paper, paper_id=paper_id)
    return visit.render(
        "papers/blueprint.html", paper=paper, tables=visit.call(load_blueprint, paper_id=paper_id)
    )
