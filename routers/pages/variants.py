"""Pages of variant threads, where a teacher accepts or rejects what could not be proved."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from routers.pages.bank_forms import PARTS
from routers.pages.visit import Shown, TeacherVisit
from services.variants.items import thread_lock
from services.variants.keys import check_paper_keys
from services.variants.reviewing import decide_variant, load_thread, load_threads
from services.variants.threads import confirm_variant_chapter

router = APIRouter()

_PAGE_SIZE = 20


@router.get("/variants")
def threads_page(visit: TeacherVisit, page: int = 1) -> Response:
    total, threads = visit.call(load_threads, page=page, page_size=_PAGE_SIZE)
    return visit.render(
        "variants/threads.html", total=total, threads=threads, page=page, page_size=_PAGE_SIZE
    )


@router.get("/variants/{thread_id}")
def thread_page(visit: TeacherVisit, thread_id: str, topic: str = "") -> Response:
    thread = visit.call(load_thread, thread_id=thread_id, topic_words=topic)
    return visit.render("variants/thread.html", thread=thread, topic_words=topic, **PARTS)


@router.post("/variants/{thread_id}/chapter")
def choose_chapter(visit: TeacherVisit, thread_id: str, knowledge_id: Annotated[str, Form()]) -> Response:
    shown = Shown(thread_lock(thread_id), lambda now: [now.call(load_thread, thread_id=thread_id).topic])
    visit.call_if_current(shown, confirm_variant_chapter, thread_id=thread_id, knowledge_id=knowledge_id)
    return visit.redirect(f"/variants/{thread_id}")


@router.post("/variants/{thread_id}/items/{item_id}")
def decide(
    visit: TeacherVisit,
    thread_id: str,
    item_id: str,
    content_hash: Annotated[str, Form()],
    decision: Annotated[Literal["accept", "reject"], Form()],
) -> Response:
    accept = decision == "accept"
    visit.call(decide_variant, thread_id=thread_id, item_id=item_id, content_hash=content_hash, accept=accept)
    return visit.redirect(f"/variants/{thread_id}#{item_id}")


@router.post("/papers/{paper_id}/keys")
def check_keys(visit: TeacherVisit, paper_id: str) -> Response:
    return visit.redirect(visit.call(check_paper_keys, paper_id=paper_id).view_url)
