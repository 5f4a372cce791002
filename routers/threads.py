"""Runs an operation off the event loop."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar

from services.core.context import Context
from services.core.operation import Operation, invoke

T = TypeVar("T")
_SLOW_THREADS = 40
_slow: RunVar[CapacityLimiter] = RunVar("slow operations")


async def in_thread(work: Callable[[], T], *, slow: bool) -> T:
    if slow and _slow.get(None) is None:
        _slow.set(CapacityLimiter(_SLOW_THREADS))
    return await to_thread.run_sync(work, limiter=_slow.get() if slow else None)


async def invoke_in_thread(op: Operation, ctx: Context, raw: Mapping[str, Any]) -> Any:
    return await in_thread(partial(invoke, op, ctx, raw), slow=op.slow)
