"""Signing in to the pages, and out."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Query
from starlette.responses import Response

from routers.gate import COOKIE
from routers.pages.visit import OpenVisit
from services.accounts.signing_in import COOKIE_LIFE, sign_in, sign_out
from services.core.context import NOBODY
from storage.errors import RateLimited, Unauthenticated

router = APIRouter()
Typed = Annotated[str, Form()]
Back = Annotated[str, Query(alias="next")]
_OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x20]*")


@router.get("/sign-in")
def form(visit: OpenVisit) -> Response:
    return visit.render("desk/sign_in.html")


@router.post("/sign-in")
def submit(
    visit: OpenVisit, username: Typed = "", password: Typed = "", token: Typed = "", back: Back = "/"
) -> Response:
    address = visit.request.client.host if visit.request.client else ""
    try:
        cookie = visit.call(sign_in, username=username, password=password, token=token, address=address)
    except (Unauthenticated, RateLimited) as error:
        refusal = visit.render("desk/sign_in.html", problem=error.zh, username=username)
        refusal.status_code = error.status
        return refusal
    response = visit.redirect(back if _OWN_PATH.fullmatch(back) else "/")
    secure = visit.ctx.url("").startswith("https:")
    life = int(COOKIE_LIFE.total_seconds())
    response.set_cookie(COOKIE, cookie, max_age=life, httponly=True, samesite="lax", secure=secure)
    return response


@router.post("/sign-out")
def leave(visit: OpenVisit) -> Response:
    if visit.ctx.actor is not NOBODY:
        visit.call(sign_out, cookie=visit.request.cookies.get(COOKIE, ""))
    response = visit.redirect("/sign-in")
    response.delete_cookie(COOKIE)
    return response
