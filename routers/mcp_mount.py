"""Serves MCP at /mcp and /mcp/<view>, with or without a final slash."""

from collections.abc import Callable
from dataclasses import replace

from fastmcp import FastMCP
from fastmcp.server.dependencies import get_http_request
from starlette.datastructures import MutableHeaders
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from services.core.context import Context


def http_caller() -> Context:
    ctx: Context = get_http_request().state.ctx
    return ctx


class McpMount:
    def __init__(self, mcp: FastMCP, resolve_view: Callable[[str], str], default_view: str) -> None:
        # A JSON reply cannot carry progress, and a streamed one is refused by JSON-only clients.
        self.plain, self.streamed = (
            mcp.http_app(path="/", stateless_http=True, json_response=as_json, max_request_body_size=None)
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
        await (self.streamed if "text/event-stream" in accept else self.plain)(inner, receive, send)
