"""The list of papers, and importing into it: a preview first, then the import."""

from functools import partial
from pathlib import PurePath
from typing import Annotated, Any

from fastapi import APIRouter, File, Form, Response, UploadFile

from routers.failures import in_chinese
from routers.pages.bank_forms import PARTS, upload
from routers.pages.visit import TeacherVisit, Visit
from services.importing.pairing import Outcome, Sent, import_one_of_many, import_together
from services.importing.papers import NoQuestions, import_paper
from services.papers.loading import load_papers
from storage.errors import AppError, InvalidInput

router = APIRouter()

_PAGE_SIZE = 20
Field = Annotated[str, Form()]
Fields = Annotated[list[str], Form()]


@router.get("/papers")
def papers_page(visit: TeacherVisit, page: int = 1, deleted: bool = False) -> Response:
    return _listing(visit, [], page=page, deleted=deleted)


@router.post("/papers")
def send_files(
    visit: TeacherVisit, file: list[UploadFile], answer_file: Annotated[UploadFile | None, File()] = None
) -> Response:
    answers = _store(visit, answer_file) if answer_file and answer_file.filename else None
    sent, refused = [], []
    for each in file:
        try:
            sent.append(_store(visit, each))
        except AppError as error:
            if len(file) == 1:
                raise
            refused.append(Outcome(Sent(PurePath(each.filename or ""), ""), error=error))
    return _import(visit, sent, answers, refused, preview=visit.by_a_person)


@router.post("/papers/import")
def confirm(visit: TeacherVisit, handle: Fields, filename: Fields, answer_file: Field = "") -> Response:
    sent = [Sent(PurePath(name), file) for name, file in zip(filename, handle, strict=False)]
    return _import(visit, sent, Sent(PurePath(), answer_file) if answer_file else None, [], preview=False)


@router.post("/papers/unsplit")
def keep_unsplit(visit: TeacherVisit, handle: Field, answer_file: Field = "") -> Response:
    paper = visit.call_quietly(import_paper, file=handle, answer_file=answer_file or None, keep_lines=True)
    return visit.redirect(paper.view_url)


def _store(visit: Visit, file: UploadFile) -> Sent:
    return Sent(PurePath(file.filename or ""), upload(visit, file))


def _import(
    visit: Visit, sent: list[Sent], answers: Sent | None, refused: list[Outcome], *, preview: bool
) -> Response:
    alone = len(sent) == 1 and not refused
    if alone:
        outcomes = [_import_one(visit, sent[0], answers, dry_run=preview)]
    elif answers:
        raise InvalidInput("An answer file goes with one paper.", zh="带答案文件时，一次只能导入一份试卷。")
    else:
        run = partial(visit.call_quietly, import_one_of_many, dry_run=preview)
        outcomes = [*refused, *{each.sent: each for each in import_together(sent, run)}.values()]
    if not preview and len(outcomes) == 1 and outcomes[0].paper:
        return visit.redirect(outcomes[0].paper.view_url)
    page = _listing(visit, outcomes, preview=preview, sent=sent, answers=answers)
    if alone and outcomes[0].error:
        page.status_code = outcomes[0].error.status
    return page


def _import_one(visit: Visit, sent: Sent, answers: Sent | None, *, dry_run: bool) -> Outcome:
    outcome = Outcome(sent, key=answers)
    try:
        key = answers.file if answers else None
        outcome.paper = visit.call_quietly(import_paper, file=sent.file, answer_file=key, dry_run=dry_run)
    except NoQuestions as error:
        outcome.error = error
    return outcome


def _listing(
    visit: Visit, outcomes: list[Outcome], *, page: int = 1, deleted: bool = False, **shown: Any
) -> Response:
    return visit.render(
        "bank/papers.html",
        papers=visit.call(load_papers, page=page, page_size=_PAGE_SIZE, deleted=deleted),
        page=page,
        page_size=_PAGE_SIZE,
        deleted=deleted,
        outcomes=outcomes,
        unsplit=[outcome for outcome in outcomes if isinstance(outcome.error, NoQuestions)],
        in_chinese=in_chinese,
        **shown,
        **PARTS,
    )
