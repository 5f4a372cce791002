"""Pages of papers: importing them, and going through one."""

from typing import Annotated, Any

from fastapi import APIRouter, File, Form, Response, UploadFile

from routers.pages.bank_forms import PARTS, Typed, TypedForm, open_editor, upload
from routers.pages.visit import TeacherVisit
from services.importing.papers import import_paper
from services.papers.reading import Item, PaperDetail, load_paper, load_papers
from services.papers.review import correct_item, dismiss_warnings
from storage.errors import AppError, Conflict, InvalidInput, NotFound

router = APIRouter()
NAV = [(31, "试卷", "/papers")]
HOME = [(30, "bank/home_card.html", load_papers)]

_PAGE_SIZE = 20


@router.get("/papers")
def papers_page(visit: TeacherVisit, page: int = 1) -> Response:
    return _listing(visit, page, [])


@router.post("/papers")
def import_from_form(
    visit: TeacherVisit, file: list[UploadFile], answer_file: Annotated[UploadFile | None, File()] = None
) -> Response:
    answers = upload(visit, answer_file) if answer_file and answer_file.filename else None
    if len(file) == 1:
        return visit.redirect(
            visit.call(import_paper, file=upload(visit, file[0]), answer_file=answers).view_url
        )
    if answers:
        raise InvalidInput("An answer file goes with one paper.", zh="带答案文件时，一次只能导入一份试卷。")
    outcomes = []
    for sent in file:
        try:
            outcomes.append((sent.filename, visit.call(import_paper, file=upload(visit, sent))))
        except AppError as error:
            outcomes.append((sent.filename, error))
    return _listing(visit, 1, outcomes)


@router.get("/papers/{paper_id}")
def paper_page(visit: TeacherVisit, paper_id: str, edit: int | None = None) -> Response:
    paper, editor = visit.call(load_paper, paper_id=paper_id), None
    if edit and (item := _item_at(paper, edit)).editable:
        editor = open_editor(visit, Typed.of(item.question, item.score), position=edit)
    return visit.render("bank/paper.html", paper=paper, editor=editor, **PARTS)


@router.post("/papers/{paper_id}/items/{position}")
def save_item(visit: TeacherVisit, paper_id: str, position: int, typed: TypedForm) -> Response:
    paper = visit.call(load_paper, paper_id=paper_id)
    change = typed.change(_item_at(paper, position).question.id)
    try:
        return visit.redirect(visit.call(correct_item, paper_id=paper_id, change=change).view_url)
    except (InvalidInput, Conflict) as error:
        editor = open_editor(visit, typed, error, position)
        return visit.render("bank/paper.html", paper=paper, editor=editor, **PARTS)


@router.post("/papers/{paper_id}/checked")
def mark_checked(visit: TeacherVisit, paper_id: str, position: Annotated[str, Form()] = "") -> Response:
    return visit.redirect(visit.call(dismiss_warnings, paper_id=paper_id, position=position or None).view_url)


def _listing(visit: TeacherVisit, page: int, outcomes: list[tuple[str | None, Any]]) -> Response:
    papers = visit.call(load_papers, page=page, page_size=_PAGE_SIZE)
    return visit.render("bank/papers.html", papers=papers, page=page, page_size=_PAGE_SIZE, outcomes=outcomes)


def _item_at(paper: PaperDetail, position: int) -> Item:
    for item in (item for section in paper.sections for item in section.items):
        if item.position == position:
            return item
    raise NotFound(f"The paper has no question at position {position}.", zh="试卷中没有这道题。")
