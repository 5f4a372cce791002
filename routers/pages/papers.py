"""A paper's page, on which it is checked and mended."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response, UploadFile

from routers.failures import in_chinese
from routers.pages.bank_forms import PARTS, PRINT_ACTS, PrintAct, Typed, TypedForm, open_editor, upload
from routers.pages.paper_lines import MendForm, beside_questions
from routers.pages.visit import Shown, TeacherVisit, Visit
from services.bank.editing import update_question
from services.bank.questions import load_places
from services.bank.saving import BANK_LOCK
from services.importing.converting.images import upload_image
from services.importing.lines.fixing import ROLE_NAMES
from services.importing.mending import load_lines, resplit_paper
from services.papers.contents.review import correct_item, correct_passage, dismiss_warnings, take_edit
from services.papers.doubts import doubts_about
from services.papers.loading import QUESTIONS_A_PAGE, Item, PaperDetail, items_of, load_paper
from services.papers.printings.listing import load_printings
from services.records.changing import load_record
from services.variants.keys import keys_of, load_key_findings
from storage.errors import AppError, NotFound

router = APIRouter()

Field = Annotated[str, Form()]


@router.get("/papers/{paper_id}")
def paper_page(
    visit: TeacherVisit,
    paper_id: str,
    page: int = 1,
    edit: str = "",
    passage: str = "",
    line: int | None = None,
) -> Response:
    """`edit` and `passage` name the question at which an editor is open."""
    paper, editor = visit.call(load_paper, paper_id=paper_id), None
    item = _item_named(paper, edit or passage) if edit or passage else None
    if item and edit and item.editable:
        editor = open_editor(visit, Typed.of(item.question, item.score))
    at = item.position if item else None
    return _review(visit, paper, page=page, at=at, line=line, editor=editor, passage_open=bool(passage))


@router.post("/papers/{paper_id}/items/{item}")
def save_item(visit: TeacherVisit, paper_id: str, item: str, typed: TypedForm) -> Response:
    def find(now: Visit) -> Item:
        return _item_named(now.call(load_paper, paper_id=paper_id), typed.question_id or item)

    def as_stored(now: Visit) -> Typed | None:
        found = find(now)
        return Typed.of(found.question, found.score) if found.editable else None

    change = typed.change(visit, find(visit).question.id)
    saved = visit.call_if_current(Shown(BANK_LOCK, as_stored), correct_item, paper_id=paper_id, change=change)
    return visit.redirect(saved.view_url)


@router.post("/papers/{paper_id}/items/{item}/printing")
def choose_printing(
    visit: TeacherVisit, paper_id: str, item: str, act: Annotated[PrintAct, Form()]
) -> Response:
    found = _item_named(visit.call(load_paper, paper_id=paper_id), item)
    visit.require_current([found.question.version, found.editable])
    change = {"question_id": found.question.id, "version": found.question.version, **PRINT_ACTS[act]}
    visit.call(update_question, items=[change])
    return visit.redirect(visit.call(take_edit, paper_id=paper_id, question_id=found.question.id).view_url)


@router.post("/papers/{paper_id}/passage")
def save_passage(
    visit: TeacherVisit, paper_id: str, question_id: Field, version: Field = "", passage: Field = ""
) -> Response:
    def find(now: Visit) -> Item:
        return _item_named(now.call(load_paper, paper_id=paper_id), question_id)

    shown = Shown(BANK_LOCK, lambda now: find(now).question.passage)
    saved = visit.call_if_current(
        shown,
        correct_passage,
        paper_id=paper_id,
        question_id=find(visit).question.id,
        passage=passage,
        version=version or None,
    )
    return visit.redirect(saved.view_url)


@router.post("/papers/{paper_id}/lines")
def mend(visit: TeacherVisit, paper_id: str, form: MendForm) -> Response:
    fixes = form.fixes()
    visit.call_quietly(resplit_paper, paper_id=paper_id, lines=fixes, revision=form.revision)
    return visit.redirect(f"/papers/{paper_id}?line={form.near or fixes[0]['line']}#here")


@router.post("/papers/{paper_id}/checked")
def mark_checked(visit: TeacherVisit, paper_id: str, position: Field = "", marks: Field = "") -> Response:
    checked = visit.call(dismiss_warnings, paper_id=paper_id, position=position or None, marks=marks.split())
    return visit.redirect(checked.view_url)


@router.post("/pictures")
def keep_picture(visit: TeacherVisit, file: UploadFile) -> dict[str, str]:
    """For the editor, which shows a refusal in its own place."""
    try:
        return {"markdown": visit.call(upload_image, file=upload(visit, file)).markdown}
    except AppError as error:
        return {"error": in_chinese(error)}


def _review(
    visit: TeacherVisit,
    paper: PaperDetail,
    *,
    page: int = 1,
    at: int | None = None,
    line: int | None = None,
    **shown: Any,
) -> Response:
    """The page that has the question `at`, or the source `line`."""
    lines, unreadable = None, None
    try:
        lines = (
            beside_questions(visit.call(load_lines, paper_id=paper.paper_id)) if paper.source_file else None
        )
    except AppError as error:  # the questions of a paper stored without lines are still worth showing
        unreadable = in_chinese(error)
    at = at or (lines.places.get(line) if lines and line else None)
    last = max(paper.question_count - 1, 0) // QUESTIONS_A_PAGE + 1
    page = (at - 1) // QUESTIONS_A_PAGE + 1 if at else min(max(page, 1), last)
    on_page = items_of(paper)[(page - 1) * QUESTIONS_A_PAGE : page * QUESTIONS_A_PAGE]
    return visit.render(
        "bank/paper.html",
        paper=paper,
        record=visit.call(load_record, id=paper.paper_id),
        items=items_of(paper),
        printings=visit.call(load_printings, paper_id=paper.paper_id),
        keys=keys_of(paper, visit.call(load_key_findings, paper_id=paper.paper_id)),
        doubts=doubts_about(paper.sections),
        lines=lines,
        places=visit.call(load_places, ids=[item.question.id for item in on_page], paper_id=paper.paper_id),
        unreadable=unreadable,
        here=line,
        at=at,
        page=page,
        page_size=QUESTIONS_A_PAGE,
        role_names=ROLE_NAMES,
        **shown,
        **PARTS,
    )


def _item_named(paper: PaperDetail, name: str) -> Item:
    """By its question's id. Addresses of earlier releases give its position."""
    for item in items_of(paper):
        if name in (item.question.id, str(item.position)):
            return item
    raise NotFound(f"The paper has no question {name[:50]!r}.", zh="试卷中没有这道题。")
