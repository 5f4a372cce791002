"""Serves MCP at /mcp and /mcp/<view>, with or without a final slash."""

import json
from collections.abc import Callable
from dataclasses import replace

from fastmcp import FastMCP
from fastmcp.server.dependencies import get_http_request
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from routers.desk import RUNNERS
from routers.replaying import replaying
from routers.tools import offered
from services.core.context import Context
from services.core.limits import JSON_BYTES

_QUICK_BYTES = 64 * 1024


def http_caller() -> Context:
    state = get_http_request().state
    if outage := getattr(state, "outage", None):
        raise outage
    ctx: Context = state.ctx
    return ctx


class McpMount:
    def __init__(self, mcp: FastMCP, resolve_view: Callable[[str], str], default_view: str) -> None:
        # A JSON reply cannot carry progress, and a streamed one is refused by JSON-only clients.
        self.plain, self.streamed = (
            mcp.http_app(
                path="/", stateless_http=True, json_response=as_json, max_request_body_size=JSON_BYTES
            )
            for as_json in (True, False)
        )
        self.resolve_view, self.default_view = resolve_view, resolve_view(default_view)
        self.lifespans = [self.plain.lifespan, self.streamed.lifespan]
        self.routes = [Route("/mcp", self), Route("/mcp/{view:path}", self)]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        view = self.resolve_view(scope["path_params"].get("view", "").strip("/") or self.default_view)
        state = scope["state"] | {"ctx": replace(scope["state"]["ctx"], view=view)}
        inner = {**scope, "path": "/", "raw_path": b"/", "root_path": "", "state": state}
        headers = MutableHeaders(scope=inner)
        accept = headers.setdefault("accept", "application/json")
        body = await Request(scope, receive).body()
        replay = replaying([{"type": "http.request", "body": body}], receive)
        plain_will_do = "application/json" in accept and _is_quick_call(body)
        await (self.streamed if "text/event-stream" in accept and not plain_will_do else self.plain)(
            inner, replay, send
        )


def _is_quick_call(body: bytes) -> bool:
    """A quick tool reports no progress, and a stream would cost as much as the call itself."""
    if len(body) >= _QUICK_BYTES:
        return False
    try:
        call = json.loads(body)["params"]
        return not offered((call["arguments"] if call["name"] in RUNNERS else call)["name"]).slow
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
