"""Signing in to the pages, and out."""

from typing import Annotated

from fastapi import APIRouter, Form, Query
from starlette.responses import RedirectResponse, Response

from routers.gate import COOKIE
from routers.pages.forms import OWN_PATH, SUBMISSIONS
from routers.pages.notes import Note
from routers.pages.returning import PageWithNotes
from routers.pages.visit import OpenVisit
from services.accounts.signing_in import COOKIE_LIFE, sign_in, sign_out
from services.core.context import NOBODY
from storage.errors import RateLimited, Unauthenticated

router = APIRouter()
Typed = Annotated[str, Form()]
Back = Annotated[str, Query(alias="next")]


@router.get("/sign-in")
def form(visit: OpenVisit, back: Back = "/") -> Response:
    return visit.render("desk/sign_in.html", back=back)


@router.post("/sign-in")
def submit(
    visit: OpenVisit, username: Typed = "", password: Typed = "", token: Typed = "", back: Back = "/"
) -> Response:
    """The forms `beside` this one were sent after the last sign-in had ended."""
    address = visit.request.client.host if visit.request.client else ""
    try:
        cookie = visit.call(sign_in, username=username, password=password, token=token, address=address)
    except (Unauthenticated, RateLimited) as error:
        resume = SUBMISSIONS.dump_json(visit.beside).decode() if visit.beside else ""
        refusal = visit.render(
            "desk/sign_in.html", problem=error.zh, username=username, back=back, resume=resume
        )
        refusal.status_code = error.status
        return refusal
    response: Response = RedirectResponse(back if OWN_PATH.fullmatch(back) else "/", 303)
    if visit.beside and (origin := visit.beside[0].origin):
        again = Note("已重新登录。刚才的操作还没有完成，请核对后再提交一次。")
        signed_in = {"cookie": f"{COOKIE}={cookie}"}
        response = PageWithNotes(origin.page, [again], visit.beside[0], visit.beside, asking_with=signed_in)
    secure = visit.ctx.url("").startswith("https:")
    life = int(COOKIE_LIFE.total_seconds())
    response.set_cookie(COOKIE, cookie, max_age=life, httponly=True, samesite="lax", secure=secure)
    return response


@router.post("/sign-out")
def leave(visit: OpenVisit) -> Response:
    if visit.ctx.actor is not NOBODY:
        visit.call(sign_out, cookie=visit.request.cookies.get(COOKIE, ""))
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(COOKIE)
    return response
