"""Binds operations to MCP tools."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from anyio import from_thread, to_thread
from fastmcp.prompts import Prompt
from fastmcp.server.dependencies import get_context
from fastmcp.server.providers import Provider
from fastmcp.tools import Tool, ToolResult
from mcp_types import ToolAnnotations
from pydantic import Field

from routers import prompts, replies
from routers.desk import DESK, OWN_TOOLS, RUNNERS, runner_of
from routers.json_schemas import input_schema, output_schema
from routers.routed import routed_operations
from routers.threads import in_thread
from services.core.context import Context, Reporter
from services.core.operation import Operation, invoke, permits
from storage.errors import AppError, NotFound, Unavailable

Views = Mapping[str, Sequence[str]]


def offered(name: str) -> Operation:
    return OWN_TOOLS.get(name) or routed_operations()[name]


class Toolbox(Provider):
    """Offers each caller the tools of their view and role. Schemas are built on first use."""

    def __init__(self, views: Views, caller: Callable[[], Context], *, caller_blocks: bool = False) -> None:
        super().__init__()
        self.views, self._caller, self._caller_blocks = views, caller, caller_blocks
        self._built: dict[str, Tool] = {}

    async def caller(self) -> Context:
        return await to_thread.run_sync(self._caller) if self._caller_blocks else self._caller()

    async def get_tasks(self) -> Sequence[Tool]:
        return []  # asked at start-up, when there is no caller; no tool is a background task

    async def _list_tools(self) -> Sequence[Tool]:
        ctx = await self.caller()
        operations = [offered(name) for name in self.views[ctx.view]]
        return [self._tool(op) for op in operations if permits(ctx.actor, op.access)]

    async def _get_tool(self, name: str, version: Any = None) -> Tool:
        if name in self.views["all"] or name in OWN_TOOLS:
            return self._tool(offered(name))
        # Calling it fails in our own words, with the names that were probably meant.
        return _OperationTool(name=name, parameters={"type": "object"}, toolbox=self)

    async def _list_prompts(self) -> Sequence[Prompt]:
        ctx = await self.caller()
        if not permits(ctx.actor, "teacher"):
            return []
        return [job for job in prompts.jobs() if ctx.view in (job.view, DESK, "all")]

    def _tool(self, op: Operation) -> Tool:
        if op.name not in self._built:
            hints = ToolAnnotations(
                read_only_hint=not op.write,
                destructive_hint=op.destructive,
                idempotent_hint=op.idempotent,
                open_world_hint=op.open_world,
            )
            self._built[op.name] = _OperationTool(
                name=op.name,
                description=op.description,
                parameters=input_schema(op),
                output_schema=None if op.name in RUNNERS else output_schema(op),
                annotations=hints,
                toolbox=self,
            )
        return self._built[op.name]

    async def call(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        try:
            ctx = await self.caller()
        except Unavailable as error:
            from services.admin.health import health_check, without_database

            if name == health_check.__name__:
                return replies.plain(without_database(error))
            raise
        if name not in self.views[ctx.view]:
            raise NotFound(self._absence(name, ctx.view))
        op, brief = offered(name), False
        if name in RUNNERS:
            wanted = invoke(op, ctx, arguments)
            op, arguments, brief = offered(wanted.name), wanted.arguments, not wanted.full
        if op.slow:
            ctx = replace(ctx, reporter=_reporter())

        def answer() -> ToolResult:
            result = invoke(op, ctx, arguments)
            return replies.reply(ctx, op, result, brief=brief, has_schema=name not in RUNNERS)

        return await in_thread(answer, slow=op.slow)

    def _absence(self, name: str, view: str) -> str:
        if view == DESK and name in self.views["all"]:
            return f"In this view, run {name} with {runner_of(offered(name))}."
        if others := [other for other, names in self.views.items() if name in names]:
            return f"The view {view} does not offer {name}. These views do: {', '.join(others)}."
        close = get_close_matches(name[:100], self.views[view])
        return f"There is no tool {name[:100]!r}." + (f" Close names: {', '.join(close)}." if close else "")


class _OperationTool(Tool):
    toolbox: Any = Field(exclude=True)

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        try:
            answer: ToolResult = await self.toolbox.call(self.name, arguments)
        except AppError as error:
            return replies.failure(error)
        return answer


def _reporter() -> Reporter:
    session = get_context()

    def report(done: float, total: float | None, message: str) -> None:
        with suppress(Exception):  # a client that has gone must not stop the work
            from_thread.run(session.report_progress, done, total, message)

    return report
