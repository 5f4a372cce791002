"""Renaming and deleting, for the pages of papers, trees, reviews and uploads (templates/records.html)."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from routers.pages.notes import Note
from routers.pages.visit import Shown, TeacherVisit
from services.records.changing import kind_of, load_record, rename_or_delete

router = APIRouter()
Field = Annotated[str, Form()]


@router.post("/records/{record_id}")
def change(
    visit: TeacherVisit, record_id: str, act: Field = "", name: Field = "", with_questions: Field = ""
) -> Response:
    shown = Shown(kind_of(record_id).locks[0], lambda now: now.call(load_record, id=record_id))
    changed = visit.call_if_current(
        shown,
        rename_or_delete,
        id=record_id,
        action=act,
        name=name or None,
        with_questions=bool(with_questions),
    )
    if act == "delete" and changed.kind != "paper":  # a paper's own page says so
        visit.notes.append(Note(f"已删除“{changed.name}”。", "ok"))
    if with_questions:
        visit.notes.append(Note(f"同时从题库删除了 {len(changed.deleted_question_ids)} 道题。", "ok"))
    return visit.redirect(changed.view_url)
