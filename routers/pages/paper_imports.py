"""The list of papers, and importing into it: a preview first, then the import."""

import time
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from pathlib import PurePath
from typing import Annotated, Any

from fastapi import APIRouter, File, Form, Response, UploadFile

from routers.failures import in_chinese
from routers.pages.bank_forms import PARTS, upload
from routers.pages.visit import TeacherVisit, Visit
from services.importing.converting.albums import by_name
from services.importing.converting.scanning import StillReading
from services.importing.pairing import (
    Outcome,
    Sent,
    arguments_for,
    gather_photos,
    import_one_of_many,
    import_together,
)
from services.importing.papers import NoQuestions, import_paper
from services.papers.loading import load_papers
from storage.errors import AppError, InvalidInput

router = APIRouter()

_PAGE_SIZE = 20
_PATIENCE = 1  # seconds, after which no further scanned page is begun until the page has said how far it is
Field = Annotated[str, Form()]
Fields = Annotated[list[str], Form()]


@router.get("/papers")
def papers_page(visit: TeacherVisit, page: int = 1, deleted: bool = False) -> Response:
    return _listing(visit, [], page=page, deleted=deleted)


@router.post("/papers")
def send_files(
    visit: TeacherVisit,
    file: list[UploadFile],
    answer_file: Annotated[list[UploadFile] | None, File()] = None,
) -> Response:
    answers = [_store(visit, each) for each in answer_file or () if each.filename]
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
def confirm(
    visit: TeacherVisit, handle: Fields, filename: Fields, preview: Annotated[bool, Form()] = False
) -> Response:
    """With `preview`, it goes on reading a scan."""
    sent = [Sent(PurePath(name), file) for name, file in zip(filename, handle, strict=False)]
    return _import(visit, sent, _answers_in(visit), [], preview=preview)


@router.post("/papers/unsplit")
def keep_unsplit(visit: TeacherVisit, handle: Fields) -> Response:
    sent = Sent(PurePath(), handle[0], tuple(Sent(PurePath(), file) for file in handle[1:]))
    paper = visit.call_quietly(
        import_paper, **arguments_for(sent, _as_one(_answers_in(visit))), keep_lines=True
    )
    return visit.redirect(paper.view_url)


def _store(visit: Visit, file: UploadFile) -> Sent:
    return Sent(PurePath(file.filename or ""), upload(visit, file))


def _answers_in(visit: Visit) -> list[Sent]:
    files, names = (visit.sent.values.get(field, []) for field in ("answer_file", "answer_name"))
    return [Sent(PurePath(name), file) for file, name in zip_longest(files, names, fillvalue="") if file]


def _as_one(photos: list[Sent]) -> Sent | None:
    return replace(photos[0], more=tuple(photos[1:])) if photos else None


def _import(
    visit: Visit, sent: list[Sent], answers: list[Sent], refused: list[Outcome], *, preview: bool
) -> Response:
    papers, answers = gather_photos(sent), sorted(answers, key=lambda each: by_name(each.path.stem))
    alone = len(papers) == 1 and not refused
    if answers and not alone:
        raise InvalidInput("An answer file goes with one paper.", zh="带答案文件时，一次只能导入一份试卷。")
    if preview:
        visit = replace(visit, ctx=replace(visit.ctx, pause_at=time.monotonic() + _PATIENCE))
    try:
        if alone:
            outcomes = [_import_one(visit, papers[0], _as_one(answers), dry_run=preview)]
        else:
            run = partial(visit.call_quietly, import_one_of_many, dry_run=preview)
            outcomes = [*refused, *{each.sent: each for each in import_together(papers, run)}.values()]
    except StillReading as reading:
        return _listing(visit, refused, reading=reading, sent=sent, answers=answers)
    if not preview and len(outcomes) == 1 and outcomes[0].paper:
        return visit.redirect(outcomes[0].paper.view_url)
    page = _listing(visit, outcomes, preview=preview, sent=sent, answers=answers)
    if alone and outcomes[0].error:
        page.status_code = outcomes[0].error.status
    return page


def _import_one(visit: Visit, sent: Sent, answers: Sent | None, *, dry_run: bool) -> Outcome:
    outcome = Outcome(sent, key=answers)
    try:
        outcome.paper = visit.call_quietly(import_paper, **arguments_for(sent, answers), dry_run=dry_run)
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
