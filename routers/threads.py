"""Runs an operation off the event loop."""

from collections.abc import Mapping
from typing import Any

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar

from services.core.context import Context
from services.core.operation import Operation, invoke

_SLOW_THREADS = 40
_slow: RunVar[CapacityLimiter] = RunVar("slow operations")


async def invoke_in_thread(op: Operation, ctx: Context, raw: Mapping[str, Any]) -> Any:
    if op.slow and _slow.get(None) is None:
        _slow.set(CapacityLimiter(_SLOW_THREADS))
    return await to_thread.run_sync(invoke, op, ctx, raw, limiter=_slow.get() if op.slow else None)
