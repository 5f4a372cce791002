"""Answer cards: printing, photographing, the review queue and marking."""

from typing import Annotated

from fastapi import APIRouter, File, Form, Response, UploadFile

from routers.pages.bank_forms import PARTS
from routers.pages.lectures import Chosen
from routers.pages.notes import Note
from routers.pages.office_parts import BadField
from routers.pages.visit import Shown, TeacherVisit, Visit
from services.cards.board import get_answer_cards
from services.cards.marking import WrittenAnswer, load_marking
from services.cards.printing.issuing import print_answer_cards
from services.cards.reading import read_photos
from services.cards.settling import (
    load_card_page,
    load_card_picture,
    load_queue,
    score_again,
    settle_answers,
    settle_page,
)
from services.core.extras import INSTALL_SCAN, can_scan
from services.exams.analysis.reporting import list_exams
from services.exams.entry.recording import some_of
from services.papers.loading import load_paper, load_papers
from services.schedule.choices import load_choices
from services.schedule.deadlines import CALENDAR_LOCK

router = APIRouter()
_PAPERS_OFFERED, _EXAMS_OFFERED, _DOUBTS_SHOWN = 200, 10, 20
# The exam's own page shows these as figures and names.
_ON_THE_BOARD = ("cards_pending", "cards_missing")


def _camera() -> dict[str, str]:
    return {"install": "" if can_scan() else INSTALL_SCAN}


@router.get("/cards")
def start(visit: TeacherVisit, paper_id: str = "") -> Response:
    papers = {p.paper_id: p.name for p in visit.call(load_papers, page_size=_PAPERS_OFFERED).items}
    if paper_id and paper_id not in papers:
        papers[paper_id] = visit.call(load_paper, paper_id=paper_id).name
    return visit.render(
        "cards/start.html",
        papers=papers,
        paper_id=paper_id,
        classes=visit.call(load_choices).classes,
        exams=visit.call(list_exams, page_size=_EXAMS_OFFERED).items,
        **_camera(),
    )


@router.post("/cards/print")
def print_cards(
    visit: TeacherVisit,
    paper_id: Chosen = "",
    class_id: Chosen = "",
    version: Chosen = "",
    size: Chosen = "a4",
) -> Response:
    made = visit.call(
        print_answer_cards, paper_id=paper_id, class_id=class_id or None, version=version, size=size
    )
    return visit.offer({"下载": made.url}, page=made.view_url)


@router.post("/cards/read")
def read(
    visit: TeacherVisit, file: Annotated[list[UploadFile] | None, File()] = None, exam_id: Chosen = ""
) -> Response:
    if not (photos := [(each.filename, each.file.read()) for each in file or () if each.filename]):
        raise BadField("file", "请先拍照，或选择文件。")
    result = visit.call_quietly(read_photos, photos=photos, exam_id=exam_id or None)
    if names := some_of(
        card.name + f"（{len(card.doubtful)} 处待确认）" * bool(card.doubtful) for card in result.cards
    ):
        visit.notes.append(Note(f"已读：{names}", "ok", at_top=True))
    for page in result.unread:
        where = page.file + f" 第 {page.page} 页" * (page.page > 1)
        visit.notes.append(Note(f"{where}：{page.zh}", "bad", at_top=True))
    visit.notes.extend(
        Note(each.zh, at_top=True) for each in result.warnings if each.code not in _ON_THE_BOARD
    )
    return visit.redirect(result.view_url)


@router.get("/cards/{exam_id}")
def board(visit: TeacherVisit, exam_id: str) -> Response:
    return visit.render("cards/board.html", board=visit.call(get_answer_cards, exam_id=exam_id), **_camera())


@router.post("/cards/{exam_id}/score")
def score(visit: TeacherVisit, exam_id: str) -> Response:
    return visit.done("已按现在的答案判分。", visit.call(score_again, exam_id=exam_id).view_url)


@router.get("/cards/{exam_id}/pictures/{id}.jpg")
def picture(visit: TeacherVisit, exam_id: str, id: str) -> Response:
    data = visit.call(load_card_picture, exam_id=exam_id, id=id)
    return visit.send_file(data, name=f"{id}.jpg", media_type="image/jpeg")


@router.get("/cards/{exam_id}/doubts")
def doubts(visit: TeacherVisit, exam_id: str) -> Response:
    queue = visit.call(load_queue, exam_id=exam_id)
    return visit.render("cards/doubts.html", exam_id=exam_id, queue=queue, most=_DOUBTS_SHOWN)


@router.post("/cards/{exam_id}/doubts/{answer_id}")
def settle(
    visit: TeacherVisit, exam_id: str, answer_id: str, value: Annotated[list[str] | None, Form()] = None
) -> Response:
    def doubt(now: Visit) -> object:
        return next(
            (d for d in now.call(load_queue, exam_id=exam_id).doubts if d.answer_id == answer_id), None
        )

    values = {answer_id: "" if "-" in (value or ()) else "".join(value or ())}
    visit.call_if_current(Shown(CALENDAR_LOCK, doubt), settle_answers, exam_id=exam_id, values=values)
    return visit.redirect(f"/cards/{exam_id}/doubts")


@router.get("/cards/{exam_id}/pages/{page_id}")
def page(visit: TeacherVisit, exam_id: str, page_id: str) -> Response:
    shown = visit.call(load_card_page, exam_id=exam_id, page_id=page_id)
    return visit.render("cards/page.html", exam_id=exam_id, shown=shown)


@router.post("/cards/{exam_id}/pages/{page_id}")
def assign(
    visit: TeacherVisit, exam_id: str, page_id: str, student_id: Chosen = "", act: Chosen = ""
) -> Response:
    if act != "erase" and not student_id:
        raise BadField("student_id", "请选择学员。")
    which = {"exam_id": exam_id, "page_id": page_id}
    shown = Shown(CALENDAR_LOCK, lambda now: now.call(load_card_page, **which).page)
    done = visit.call_if_current(
        shown, settle_page, **which, student_id=None if act == "erase" else student_id
    )
    queue = visit.call(load_queue, exam_id=exam_id)
    return visit.redirect(f"/cards/{exam_id}/doubts" if queue.held or queue.doubts else done.view_url)


@router.get("/cards/{exam_id}/marking/{question_id}")
def marking(visit: TeacherVisit, exam_id: str, question_id: str) -> Response:
    found = visit.call(load_marking, exam_id=exam_id, question_id=question_id)
    return visit.render(
        "cards/marking.html",
        exam_id=exam_id,
        question_id=question_id,
        marking=found,
        shows=_stamped(found.answers),
        questions=visit.call(get_answer_cards, exam_id=exam_id).written,
        **PARTS,
    )


@router.post("/cards/{exam_id}/marking/{question_id}")
def mark(visit: TeacherVisit, exam_id: str, question_id: str, act: Chosen = "") -> Response:
    which = {"exam_id": exam_id, "question_id": question_id}
    answers, typed = visit.call(load_marking, **which).answers, visit.sent.changed()
    values = {a.answer_id: f"{a.proposed:g}" for a in answers if act == "accept" and a.proposed is not None}
    values |= {a.answer_id: "".join(typed[a.answer_id][:1]) for a in answers if a.answer_id in typed}
    shown = Shown(CALENDAR_LOCK, lambda now: _stamped(now.call(load_marking, **which).answers))
    visit.call_if_current(shown, settle_answers, exam_id=exam_id, values=values)
    waiting = [
        each.question_id for each in visit.call(get_answer_cards, exam_id=exam_id).written if each.unmarked
    ]
    following = question_id if question_id in waiting else next(iter(waiting), None)
    below = f"/marking/{following}" if following else ""
    return visit.done(f"已保存 {len(values)} 份。", f"/cards/{exam_id}{below}")


def _stamped(answers: list[WrittenAnswer]) -> object:
    """A card that comes in meanwhile changes nothing that the teacher saw."""
    return [(a.answer_id, a.score, a.proposed) for a in answers if (a.score, a.proposed) != (None, None)]
