"""Pages of the classical books: asking, a book's contents, and reading a chapter."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from routers.pages.visit import TeacherVisit
from services.classics.books import TITLES
from services.classics.events import search_events
from services.classics.passages import load_chapter, read_passage, search_passages
from services.classics.persons import get_person
from services.classics.pieces import export_textbook_piece, get_textbook_piece
from services.classics.places import query_by_place
from services.classics.qualities import query_by_quality
from services.classics.quotations import find_quotation

router = APIRouter()

_PAGE_SIZE = 20
_WAYS = {
    "text": "全文",
    "quotation": "核对引文",
    "event": "事件与成语",
    "person": "人物",
    "place": "地点",
    "quality": "品质",
}


@router.get("/classics")
def search_page(
    visit: TeacherVisit,
    q: str = "",
    by: str = "text",
    book: str = "",
    chapter: str = "",
    every: bool = False,
    page: int = 1,
) -> Response:
    asks = {
        "text": lambda: visit.call(
            search_passages,
            query=q,
            book=book,
            chapter=chapter,
            every_occurrence=every,
            page=page,
            page_size=_PAGE_SIZE,
        ),
        "quotation": lambda: visit.call(find_quotation, text=q, limit=_PAGE_SIZE),
        "event": lambda: visit.call(search_events, keyword=q, book=book, limit=_PAGE_SIZE),
        "person": lambda: visit.call(get_person, name=q),
        "place": lambda: visit.call(query_by_place, place=q, limit=_PAGE_SIZE),
        "quality": lambda: visit.call(query_by_quality, quality=q),
    }
    by = by if by in asks else "text"
    found = asks[by]() if q.strip() else None
    asked = {
        "q": q,
        "by": by,
        "book": book,
        "chapter": chapter,
        "every": every,
        "page": page,
        "page_size": _PAGE_SIZE,
    }
    return visit.render("classics/search.html", found=found, books=TITLES, ways=_WAYS, **asked)


@router.get("/classics/pieces")
def pieces_page(visit: TeacherVisit, title: str = "") -> Response:
    return visit.render("classics/pieces.html", found=visit.call(get_textbook_piece, title=title))


@router.post("/classics/pieces/export")
def export_piece(
    visit: TeacherVisit, title: Annotated[str, Form()], format: Annotated[str, Form()]
) -> Response:
    made = visit.call(export_textbook_piece, title=title, format=format)
    return visit.offer({"下载": made.url}, page="/classics/pieces")


@router.get("/classics/{book}")
def contents_page(visit: TeacherVisit, book: str) -> Response:
    return visit.render("classics/contents.html", contents=visit.call(read_passage, book=book), slug=book)


@router.get("/classics/{book}/{chapter}")
def chapter_page(visit: TeacherVisit, book: str, chapter: str, para: int = 0, to: int = 0) -> Response:
    text = visit.call(load_chapter, book=book, chapter=chapter)
    return visit.render("classics/chapter.html", text=text, slug=book, first=para, last=max(para, to))
