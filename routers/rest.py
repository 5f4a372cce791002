"""Binds operations to REST routes. The operation validates; this only gathers its arguments."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from routers.threads import invoke_in_thread
from services.core.operation import OPERATIONS, Operation
from storage.errors import InvalidInput

BODY_METHODS = ("POST", "PUT", "PATCH")


@dataclass(frozen=True)
class Binding:
    tag: str
    method: str
    path: str
    op: Operation

    async def respond(self, request: Request) -> Response:
        raw = _query(request)
        if self.method in BODY_METHODS:
            raw |= _body(await request.body())
        result = await invoke_in_thread(self.op, request.state.ctx, raw | request.path_params)
        return Response(result.model_dump_json(), media_type="application/json")


def table(tag: str, *rows: tuple[str, str, Callable[..., Any]]) -> list[Binding]:
    """An area's routes, as (method, path under /api, operation)."""
    return [Binding(tag, method, "/api" + path, OPERATIONS[function]) for method, path, function in rows]


def routes(bindings: Iterable[Binding]) -> list[Route]:
    """One route a path, so that a 405 names every method; fixed paths come before those with an id."""
    by_path: dict[str, dict[str, Binding]] = {}
    for binding in sorted(bindings, key=lambda binding: binding.path.count("{")):
        by_path.setdefault(binding.path, {})[binding.method] = binding
    return [_route(path, methods) for path, methods in by_path.items()]


def _route(path: str, methods: dict[str, Binding]) -> Route:
    async def endpoint(request: Request) -> Response:
        return await methods["GET" if request.method == "HEAD" else request.method].respond(request)

    return Route(path, endpoint, methods=list(methods))


def _query(request: Request) -> dict[str, Any]:
    values = {key: request.query_params.getlist(key) for key in request.query_params}
    return {key: given[0] if len(given) == 1 else given for key, given in values.items()}


def _body(data: bytes) -> dict[str, Any]:
    try:
        body = json.loads(data) if data.strip() else {}
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"The body is not JSON in UTF-8: {error}.") from error
    if not isinstance(body, dict):
        raise InvalidInput("The body must be a JSON object of arguments.")
    return body
