"""One log line a request, under an id that the reply carries too.

Arguments, queries and the ids in a path are left out: they hold names, phone numbers and secret links.
"""

import logging
import re
import secrets
import sys
import time

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from services.core.context import Trace

log = logging.getLogger("teachdesk.requests")
_PRIVATE = re.compile(r"tdo?_[\w-]{20,}|(?<![\w.])1\d{10}(?!\w)", re.ASCII)  # a token, a mobile number
_UNLOGGED = ("/static", "/health")


class _Masking(logging.Formatter):
    """A fault's traceback may quote its input."""

    def format(self, record: logging.LogRecord) -> str:
        return _PRIVATE.sub("***", super().format(record))


def configure_logging() -> None:
    ours = logging.getLogger("teachdesk")
    if not ours.handlers:
        handler = logging.StreamHandler(sys.stderr)
        handler.setFormatter(_Masking("%(asctime)s %(levelname)s %(message)s"))
        ours.addHandler(handler)
        ours.setLevel(logging.INFO)
    logging.getLogger("uvicorn.access").disabled = True  # it prints whole addresses


def _route(scope: Scope) -> str:
    """The path with its ids named, not shown. One that reached no route could hold anything."""
    if "endpoint" not in scope:
        return "-"
    path: str = scope["path"]
    for name, value in scope["path_params"].items():
        before, found, after = path.rpartition(str(value) or "/")
        path = before + (f"{{{name}}}" if value else found) + after
    return path if path.isprintable() else "-"


class RequestLog:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        state, started, status = scope.setdefault("state", {}), time.perf_counter(), 500
        trace = state["trace"] = Trace(secrets.token_hex(6))

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).append("X-Request-ID", trace.request_id)
            await send(message)

        try:
            return await self.app(scope, receive, send_with_id)
        finally:
            if status >= 400 or not scope["path"].startswith(_UNLOGGED):
                log.info(
                    "%s %s %s %d %.0fms user=%s %s",
                    trace.request_id,
                    scope["method"],
                    _route(scope),
                    status,
                    (time.perf_counter() - started) * 1000,
                    ("ctx" in state and state["ctx"].actor.id) or "-",
                    " ".join(trace.events),
                )
