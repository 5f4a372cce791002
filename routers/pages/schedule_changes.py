"""The review page, and the status page whose link a parent is given."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from routers.pages.visit import OpenVisit, TeacherVisit
from services.schedule.changes import boards
from services.schedule.changes.review import review_schedule_change

router = APIRouter()


@router.get("/changes")
def review_board(visit: TeacherVisit, page: str = "1") -> Response:
    return visit.render("schedule/changes.html", board=visit.call(boards.load_review_board, page=page))


@router.get("/changes/{request_id}")
def one_change(visit: TeacherVisit, request_id: str) -> Response:
    return visit.render("schedule/change.html", change=visit.call(boards.load_change, request_id=request_id))


@router.post("/changes/{request_id}")
def decide(
    visit: TeacherVisit,
    request_id: str,
    decision: Annotated[str, Form()] = "",
    reason: Annotated[str, Form()] = "",
) -> Response:
    reviewed = visit.call(review_schedule_change, request_id=request_id, decision=decision, reason=reason)
    return visit.redirect(f"/changes/{reviewed.request_id}")


@router.get("/change-status/{token}")
def change_status(visit: OpenVisit, token: str) -> Response:
    change = visit.call(boards.load_change_status, token=token)
    response = visit.render("schedule/status.html", change=change, nav={}, actor=None)
    response.headers["X-Robots-Tag"] = "noindex"
    return response
