"""Pages of the question bank: papers, one paper, questions, one question."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, File, Request, Response, UploadFile

from routers.pages.visit import TeacherVisit
from services.bank.finding import search_questions
from services.bank.reading import load_question
from services.bank.schemas import DIFFICULTY_NAMES, TYPE_NAMES, Option
from services.core import limits
from services.files.uploads import upload_bytes
from services.importing.papers import import_paper
from services.papers.reading import load_paper, load_papers
from services.richtext import line_width

router = APIRouter()
NAV = [(30, "题库", "/questions"), (31, "试卷", "/papers")]
HOME = [(30, "bank/home_card.html", load_papers)]

_PAGE_SIZE = 20
# Filters that come from a link, not from the search form, and how the page names each.
_NARROWINGS = {
    "paper_id": "一份试卷中的题",
    "knowledge_id": "一个知识点下的题",
    "similar_to": "与所选题目相似的题",
    "tag": "标签“{}”",
    "year": "{} 年的题",
}
_FILTERS = ("keyword", "type", "difficulty", *_NARROWINGS)
# The widest option, in Chinese characters, that still lets this many stand side by side.
_COLUMN_WIDTHS = {4: 9, 2: 20}


def _option_columns(options: Sequence[Option]) -> int:
    widest = max(line_width(option.text) for option in options)
    return next((columns for columns, width in _COLUMN_WIDTHS.items() if widest <= width), 1)


_SHARED = {
    "words": {"types": TYPE_NAMES, "difficulties": DIFFICULTY_NAMES},
    "option_columns": _option_columns,
}


@router.get("/papers")
def papers_page(visit: TeacherVisit, page: int = 1) -> Response:
    papers = visit.call(load_papers, page=page, page_size=_PAGE_SIZE)
    return visit.render("bank/papers.html", papers=papers, page=page, page_size=_PAGE_SIZE)


@router.post("/papers")
def import_from_form(
    visit: TeacherVisit, file: UploadFile, answer_file: Annotated[UploadFile | None, File()] = None
) -> Response:
    chosen = {"file": file}
    if answer_file and answer_file.filename:
        chosen["answer_file"] = answer_file
    handles = {
        key: visit.call(upload_bytes, filename=sent.filename, data=sent.file.read(limits.FILE_BYTES + 1)).file
        for key, sent in chosen.items()
    }
    return visit.redirect(f"/papers/{visit.call(import_paper, **handles).paper_id}")


@router.get("/papers/{paper_id}")
def paper_page(visit: TeacherVisit, paper_id: str) -> Response:
    return visit.render("bank/paper.html", paper=visit.call(load_paper, paper_id=paper_id), **_SHARED)


@router.get("/questions")
def questions_page(visit: TeacherVisit, request: Request, page: int = 1) -> Response:
    filters = {name: value for name in _FILTERS if (value := request.query_params.get(name, "").strip())}
    return visit.render(
        "bank/questions.html",
        found=visit.call(search_questions, **filters, page=page, page_size=_PAGE_SIZE),
        filters=filters,
        narrowings=_NARROWINGS,
        page=page,
        page_size=_PAGE_SIZE,
        **_SHARED,
    )


@router.get("/questions/{question_id}")
def question_page(visit: TeacherVisit, question_id: str) -> Response:
    loaded = visit.call(load_question, question_id=question_id)
    return visit.render("bank/question.html", question=loaded.question, topics=loaded.topics, **_SHARED)
