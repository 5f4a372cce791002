"""Lectures: the list, one lecture, and its downloads."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Response

from routers.pages.bank_forms import PARTS
from routers.pages.visit import AdminVisit, Shown, TeacherVisit
from services.bank.topics.finding import load_lineage
from services.lectures.assembling import list_lecture_docs, load_lecture
from services.lectures.saving import LECTURE_LOCK, remove_lecture_frag, share_lecture
from services.lectures.typesetting import export_lecture

router = APIRouter()
PAGE_SIZE = 100


def _which(knowledge_id: str, book: str = "", owner_id: str = "") -> dict[str, str | None]:
    return {"knowledge_id": knowledge_id, "book": book or None, "owner_id": owner_id or None}


Which = Annotated[dict[str, str | None], Depends(_which)]
Chosen = Annotated[str, Form()]


@router.get("/lectures")
def all_lectures(visit: TeacherVisit, removed: str = "", page: str = "1") -> Response:
    found = visit.call(list_lecture_docs, removed=bool(removed), page=page, page_size=PAGE_SIZE)
    site = visit.ctx.url("")
    return visit.render(
        "lectures/list.html", found=found, removed=removed, page=page, size=PAGE_SIZE, site=site
    )


@router.get("/lectures/{knowledge_id}")
def lecture(visit: TeacherVisit, which: Which) -> Response:
    return visit.render(
        "lectures/lecture.html",
        lecture=visit.call(load_lecture, **which),
        lineage=visit.call(load_lineage, knowledge_id=which["knowledge_id"]),
        **PARTS,
    )


@router.post("/lectures/{knowledge_id}/export")
def download(
    visit: TeacherVisit, which: Which, format: Chosen = "pdf", edition: Chosen = "student"
) -> Response:
    made = visit.call(export_lecture, **which, format=format, edition=edition)
    query = urlencode({name: which[name] for name in ("book", "owner_id") if which[name]})
    return visit.offer({"下载": made.url}, page=f"/lectures/{which['knowledge_id']}?{query}")


@router.post("/lectures/{knowledge_id}/remove")
def remove(visit: TeacherVisit, which: Which, restore: Chosen = "") -> Response:
    removal = visit.call_if_current(_shown(which), remove_lecture_frag, **which, restore=bool(restore))
    return visit.redirect(removal.view_url)


@router.post("/lectures/{knowledge_id}/share")
def share(visit: AdminVisit, which: Which, shared: Chosen = "") -> Response:
    saved = visit.call_if_current(_shown(which), share_lecture, **which, shared=bool(shared))
    return visit.redirect(saved.view_url)


def _shown(which: Which) -> Shown:
    return Shown(LECTURE_LOCK, lambda now: now.call(load_lecture, **which))
