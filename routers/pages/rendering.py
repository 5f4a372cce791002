"""Templates, their filters, and the headers that every page carries."""

from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode
from zoneinfo import ZoneInfo

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse

from routers.pages.forms import form
from routers.pages.navigation import JOBS, job_of
from services.core.context import NOBODY
from services.core.operation import permits
from services.richtext import to_html

POLICY = "Content-Security-Policy"
# Alone, it is for a page whose form is redirected to another site.
BASIC_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self'; base-uri 'none'; frame-ancestors 'none'"
)
PAGE_HEADERS = {
    POLICY: f"{BASIC_POLICY}; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@cache
def _templates(zone: ZoneInfo | None) -> Environment:
    def when(moment: datetime | None, pattern: str = "%Y-%m-%d %H:%M") -> str:
        return moment.astimezone(zone).strftime(pattern) if moment else ""

    loader = FileSystemLoader(Path(__file__).parent / "templates")
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(
        rich=lambda text: Markup(to_html(text or "")),
        prose=lambda text: Markup(to_html(text or "", prose=True)),
        when=when,
        percent=lambda share: "—" if share is None else f"{share:.0%}",
    )
    environment.globals["form"] = form
    return environment


def wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def address_of(request: Request) -> str:
    query = request.scope["query_string"].decode("latin-1")
    return "/" + quote(request.scope["path"].lstrip("/")) + (f"?{query}" if query else "")


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    def with_query(**changes: Any) -> str:
        query = {**request.query_params, **changes}
        return "?" + urlencode({key: value for key, value in query.items() if value not in (None, "")})

    ctx = getattr(request.state, "ctx", None)  # none when the gate refused the request
    actor = ctx.actor if ctx else NOBODY
    shared = {
        "nav": JOBS if permits(actor, "teacher") else {},
        "job": job_of(request.scope["path"]),
        "path": request.scope["path"],
        "address": address_of(request) if request.method == "GET" else "/",
        "request_id": request.state.trace.request_id,
        "actor": None if actor is NOBODY else actor,
        "with_query": with_query,
    }
    html = _templates(ctx.zone if ctx else None).get_template(template).render(shared | values)
    return HTMLResponse(html, status, PAGE_HEADERS)
