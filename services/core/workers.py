"""Warm processes for heavy work, so that it neither holds up other calls nor outlives its deadline."""

import atexit
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

from storage.errors import AppError, TooLarge

if TYPE_CHECKING:
    from pebble import ProcessPool

T = TypeVar("T")
_PROCESSES = 2
_starting = threading.Lock()
_pool: "ProcessPool | None" = None
_hiding_main = threading.Lock()
_is_worker = threading.Event()


class _FreshProcess(SpawnProcess):
    def start(self) -> None:
        """A spawned process would first run the main script again, and that script may start a server."""
        with _hiding_main:
            main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
            try:
                super().start()
            finally:
                sys.modules["__main__"] = main


class _FreshContext(SpawnContext):
    Process = _FreshProcess


FRESH_PROCESSES: Any = _FreshContext()  # forking a threaded server is unsafe


def run_isolated(function: Callable[..., T], *arguments: Any, seconds: float = 60) -> T:
    """Run a top-level function in a process that is killed after `seconds`; from a worker, in that worker."""
    from pebble import ProcessExpired

    if _is_worker.is_set():
        return function(*arguments)
    try:
        result: T = _running_pool().schedule(function, args=list(arguments), timeout=seconds).result()
    except TimeoutError:
        raise TooLarge(
            f"The work took more than {seconds:g} seconds and was stopped. Send it in smaller parts, "
            "or again if the server was busy.",
            zh=f"处理超过 {seconds:g} 秒，已停止。请拆成较小的部分再试。",
        ) from None
    except ProcessExpired as error:
        raise AppError(f"The process doing this work died ({error}). Nothing was stored.") from error
    return result


def settle_in() -> None:
    """Prepare a worker: it yields to the server, keeps off stdio's channel and dies with its parent."""
    _is_worker.set()
    if hasattr(os, "nice"):
        os.nice(5)
    os.dup2(2, 1)
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _running_pool() -> "ProcessPool":
    from pebble import ProcessPool

    global _pool
    with _starting:
        if _pool is None or not _pool.active:
            _pool = ProcessPool(max_workers=_PROCESSES, initializer=settle_in, context=FRESH_PROCESSES)
            atexit.register(_pool.stop)
        return _pool
