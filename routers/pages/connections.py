"""Allowing an agent to connect, and ending its connection."""

from typing import Annotated

from fastapi import APIRouter, Form
from mcp.server.auth.provider import construct_redirect_uri
from starlette.responses import RedirectResponse, Response

from routers.pages.rendering import BASIC_POLICY, POLICY
from routers.pages.visit import AccountVisit
from services.accounts.connections import decide_consent, end_connection, list_connections, load_consent

router = APIRouter()
Typed = Annotated[str, Form()]


@router.get("/consent")
def ask(visit: AccountVisit, asking: str = "") -> Response:
    page = visit.render("accounts/consent.html", asking=asking, asked=visit.call(load_consent, asking=asking))
    page.headers[POLICY] = BASIC_POLICY
    return page


@router.post("/consent")
def answer(visit: AccountVisit, asking: Typed = "", allow: Typed = "") -> Response:
    decision = visit.call(decide_consent, asking=asking, allow=allow == "yes")
    error = None if decision.code else "access_denied"
    back = construct_redirect_uri(
        decision.redirect_uri, code=decision.code, error=error, state=decision.state
    )
    return RedirectResponse(back, 303)


@router.get("/connections")
def connections(visit: AccountVisit) -> Response:
    found = visit.call(list_connections)
    return visit.render("accounts/connections.html", connections=found, mcp_url=visit.ctx.url("/mcp/desk"))


@router.post("/connections/{connection_id}")
def end(visit: AccountVisit, connection_id: str) -> Response:
    visit.call(end_connection, connection_id=connection_id)
    return visit.done("已断开。", "/connections")
