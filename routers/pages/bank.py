"""Pages of the question bank: browsing, one question, and the knowledge trees."""

from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Request, Response, UploadFile

from routers.failures import in_chinese
from routers.pages.bank_forms import PARTS, PRINT_ACTS, PrintAct, Typed, TypedForm, open_editor, upload
from routers.pages.notes import Note
from routers.pages.visit import Shown, TeacherVisit, Visit
from services.bank.editing import delete_questions, update_question
from services.bank.finding import LACK_NAMES, search_questions
from services.bank.formatting import format_question
from services.bank.intake import problems_of
from services.bank.origin import Origin
from services.bank.questions import (
    draw_original,
    load_listed,
    load_places,
    load_question,
    load_subjects,
    load_tags,
)
from services.bank.saving import BANK_LOCK
from services.bank.topics.filing import file_questions, search_topics
from services.bank.topics.finding import list_kg_tree, load_lineage
from services.bank.topics.outline import MAX_DEPTH
from services.bank.topics.storing import import_kg_tree
from services.papers.building.basket import load_basket
from services.records.changing import load_record
from storage.errors import InvalidInput

router = APIRouter()

_PAGE_SIZES = (20, 50, 100)
# Filters that come from a link, not from the search form, and how the page names each.
_NARROWINGS = {"paper_id": "一份试卷中的题", "similar_to": "与所选题目相似的题"}
_FILTERS = ("keyword", "knowledge_id", "type", "difficulty", "max_score_rate", "tag", "missing", "status")
_ACTS: dict[str, dict[str, Any]] = {
    "restore": {"restore": True},
    "publish": {"status": "published"},
    "share": {"shared": True},
    "withdraw": {"shared": False},
    **PRINT_ACTS,
}
Act = Literal["delete", "restore", "publish", "share", "withdraw"] | PrintAct
Field = Annotated[str, Form()]


@router.get("/questions")
def questions_page(visit: TeacherVisit, request: Request, page: int = 1, size: int = 0) -> Response:
    names = (*_FILTERS, *Origin.model_fields, *_NARROWINGS)
    filters = {name: value for name in names if (value := request.query_params.get(name, "").strip())}
    topic = filters.get("knowledge_id")
    tags = dict.fromkeys(filter(None, [*visit.call(load_tags), filters.get("tag")]))
    subjects = dict.fromkeys(filter(None, [*visit.call(load_subjects), filters.get("subject")]))
    size = size if size in _PAGE_SIZES else _PAGE_SIZES[0]
    found = visit.call(search_questions, **filters, page=page, page_size=size)
    return visit.render(
        "bank/questions.html",
        found=found,
        listed=visit.call(load_listed, ids=[question.id for question in found.items]),
        similarities={question.id: question.similarity for question in found.items},
        picked=visit.call(load_basket).question_ids,
        filters=filters,
        narrowings=_NARROWINGS,
        tags=[(tag, tag) for tag in tags],
        subjects=[(subject, subject) for subject in subjects],
        lacks=[(lack, f"缺{name}") for lack, name in LACK_NAMES.items()],
        lineage=visit.call(load_lineage, knowledge_id=topic) if topic else [],
        branches=visit.call(list_kg_tree, root_id=topic, depth=1).nodes,
        page=page,
        page_size=size,
        page_sizes=[(each, f"{each} 道") for each in _PAGE_SIZES],
        **PARTS,
    )


@router.get("/topics")
def topics_for_picker(visit: TeacherVisit, words: str = "") -> Any:
    return visit.call(search_topics, words=words)


@router.post("/topics/questions")
def file_under_topic(visit: TeacherVisit, topic: Field = "", remove: Field = "") -> Response:
    ids = visit.sent.values.get("ids", [])
    filed = visit.call(file_questions, ids=ids, topic=topic, remove=bool(remove))
    done, already = ("移出", "本来就不在其中") if remove else ("归入", "本来就在其中")
    others = f"另有 {len(ids) - filed.changed} 道{already}。" * (filed.changed < len(ids))
    visit.notes.append(Note(f"已把 {filed.changed} 道题{done}“{filed.topic}”。{others}", "ok"))
    return visit.redirect(visit.sent.origin.page if visit.sent.origin else filed.view_url)


@router.post("/questions/preview")
def preview(visit: TeacherVisit, typed: TypedForm) -> Response:
    try:
        question = visit.call(format_question, **typed.content())
    except InvalidInput as error:
        return visit.render("bank/preview.html", problems=[{"zh": in_chinese(error)}], **PARTS)
    return visit.render("bank/preview.html", question=question, problems=problems_of(question), **PARTS)


@router.get("/questions/{question_id}")
def question_page(visit: TeacherVisit, question_id: str, edit: bool = False) -> Response:
    loaded = visit.call(load_question, question_id=question_id)
    typed = Typed.of(loaded.question, loaded.question.score) if edit and loaded.editable else None
    return visit.render(
        "bank/question.html",
        loaded=loaded,
        question=loaded.question,
        problems=problems_of(loaded.question),
        places=visit.call(load_places, ids=[question_id]).get(question_id, []),
        editor=open_editor(visit, typed) if typed else None,
        **PARTS,
    )


@router.get("/questions/{question_id}/original/{part}")
def original(visit: TeacherVisit, question_id: str, part: str, paper_id: str | None = None) -> Response:
    png = visit.call(draw_original, question_id=question_id, part=part, paper_id=paper_id)
    return visit.send_file(png, name=f"{part}.png", media_type="image/png")


@router.post("/questions/{question_id}")
def save_question(visit: TeacherVisit, question_id: str, typed: TypedForm) -> Response:
    def as_stored(now: Visit) -> Typed:
        question = now.call(load_question, question_id=question_id).question
        return Typed.of(question, question.score)

    change = typed.change(visit, question_id)
    saved = visit.call_if_current(Shown(BANK_LOCK, as_stored), update_question, items=[change])
    return visit.redirect(saved.view_url)


@router.post("/questions/{question_id}/state")
def change_state(visit: TeacherVisit, question_id: str, act: Annotated[Act, Form()]) -> Response:
    shown = Shown(BANK_LOCK, lambda now: now.call(load_question, question_id=question_id))
    if act == "delete":
        visit.call_if_current(shown, delete_questions, ids=[question_id])
    else:
        visit.call_if_current(shown, update_question, items=[{"question_id": question_id, **_ACTS[act]}])
    return visit.redirect(f"/questions/{question_id}")


@router.get("/knowledge")
def trees_page(visit: TeacherVisit) -> Response:
    return visit.render("bank/knowledge.html", nodes=visit.call(list_kg_tree, depth=2).nodes, lineage=[])


@router.post("/knowledge")
def send_tree(visit: TeacherVisit, file: UploadFile, name: Field = "") -> Response:
    handle = upload(visit, file)
    if not visit.by_a_person:
        return visit.redirect(visit.call(import_kg_tree, file=handle, name=name).view_url)
    tree = _try_import(visit, handle, name)  # here, so that a file that cannot be read returns to the form
    return visit.redirect("/knowledge/preview?" + urlencode({"handle": handle, "name": tree.name}))


@router.get("/knowledge/preview")
def preview_tree(visit: TeacherVisit, handle: str, name: str = "") -> Response:
    return visit.render(
        "bank/tree_preview.html",
        upload=visit.call(load_record, id=handle),
        tree=_try_import(visit, handle, name),
        handle=handle,
    )


@router.post("/knowledge/import")
def import_tree(visit: TeacherVisit, handle: Field, name: Field = "") -> Response:
    visit.require_current(_try_import(visit, handle, name))
    return visit.redirect(visit.call(import_kg_tree, file=handle, name=name).view_url)


def _try_import(visit: Visit, handle: str, name: str) -> Any:
    return visit.call_quietly(import_kg_tree, file=handle, name=name, dry_run=True)


@router.get("/knowledge/{knowledge_id}")
def tree_page(visit: TeacherVisit, knowledge_id: str) -> Response:
    return visit.render(
        "bank/knowledge.html",
        nodes=visit.call(list_kg_tree, root_id=knowledge_id, depth=MAX_DEPTH).nodes,
        lineage=visit.call(load_lineage, knowledge_id=knowledge_id),
        record=visit.call(load_record, id=knowledge_id),
    )
