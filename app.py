"""Wiring: settings, the merged lifespan, the routes and the MCP mount."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from anyio import create_task_group, sleep, to_thread
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from fastmcp.utilities.lifespan import combine_lifespans
from starlette.exceptions import HTTPException

from mcp_server import build_mcp, resolve_view
from routers import failures, openapi, rest
from routers.api import BINDINGS
from routers.gate import Gate
from routers.mcp_mount import McpMount, http_caller
from routers.oauth import OAuthEndpoints
from routers.pages.site import add_pages
from routers.request_log import RequestLog, configure_logging
from routers.service import PLAIN_ROUTES
from services.admin import cleanup
from services.admin.startup import FIRST_CLEAN_UP, load_settings, prepare
from services.core.service import Service
from storage.errors import AppError


def create_app(service: Service | None = None, *, with_rest: bool = True, with_mcp: bool = True) -> FastAPI:
    running = service or Service.of(load_settings())
    configure_logging()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await to_thread.run_sync(prepare, running)
        async with create_task_group() as tasks:
            tasks.start_soon(_keep_tidy, running)
            yield
            tasks.cancel_scope.cancel()
        running.database.close()

    mount = McpMount(build_mcp(http_caller), resolve_view, running.settings.mcp_view)
    merged = combine_lifespans(lifespan, *mount.lifespans) if with_mcp else lifespan
    app = (
        FastAPIOffline(title="teachdesk", lifespan=merged)
        if with_rest
        else FastAPI(lifespan=merged, openapi_url=None)
    )
    app.openapi = cache(openapi.describe)  # type: ignore[method-assign]
    app.router.routes[:0] = [
        *((*mount.routes, *OAuthEndpoints(running).routes) if with_mcp else ()),
        *PLAIN_ROUTES,
        *(rest.routes(BINDINGS) if with_rest else ()),
    ]
    add_pages(app)
    for kind in (AppError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, failures.handle)
    app.add_middleware(Gate, service=running)
    app.add_middleware(RequestLog)
    return app


async def _keep_tidy(service: Service) -> None:
    await sleep(FIRST_CLEAN_UP.total_seconds())
    while True:
        await to_thread.run_sync(cleanup.clean_up_unattended, service)
        await sleep(cleanup.INTERVAL.total_seconds())


def __getattr__(name: str) -> FastAPI:
    """`uvicorn app:app` finds the app here; importing this module reads no settings."""
    if name != "app":
        raise AttributeError(name)
    app = globals()["app"] = create_app()
    return app
