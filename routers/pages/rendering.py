"""Templates, their filters, and the headers that every page carries."""

from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse

from services.core.context import NOBODY
from services.core.operation import permits
from services.richtext import to_html

NAVIGATION = [
    ("首页", "/"),
    ("课表", "/schedule"),
    ("班级学员", "/targets"),
    ("课时", "/hours"),
    ("调课", "/changes"),
    ("题库", "/questions"),
    ("试卷", "/papers"),
    ("讲义", "/lectures"),
    ("变式", "/variants"),
    ("古籍", "/classics"),
    ("文献", "/literature"),
    ("导师", "/faculty"),
    ("上传", "/upload"),
]
PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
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
    )
    return environment


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    def with_query(**changes: Any) -> str:
        query = {**request.query_params, **changes}
        return "?" + urlencode({key: value for key, value in query.items() if value not in (None, "")})

    ctx = getattr(request.state, "ctx", None)  # none when the gate refused the request
    actor = ctx.actor if ctx else NOBODY
    shared = {
        "nav": NAVIGATION if permits(actor, "teacher") else [],
        "path": request.scope["path"],
        "actor": None if actor is NOBODY else actor,
        "with_query": with_query,
    }
    html = _templates(ctx.zone if ctx else None).get_template(template).render(shared | values)
    return HTMLResponse(html, status, PAGE_HEADERS)
