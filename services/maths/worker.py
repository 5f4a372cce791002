"""The processes in which sympy runs. A thread could not be stopped; these are killed and replaced."""

import atexit
import importlib
import logging
import sys
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from services.core.workers import FRESH_PROCESSES, settle_in
from services.maths.schemas import Exercise, Finding, Template
from storage.errors import AppError, InvalidInput

if TYPE_CHECKING:
    from pebble import ProcessPool

ITEM_SECONDS = 3.0
CALL_SECONDS = 20.0
MEMORY_BYTES = 512 * 2**20
_DRAWING_SECONDS = 12.0
_PROCESSES = 2
_log = logging.getLogger(__name__)
_starting = threading.Lock()
_pool: "ProcessPool | None" = None


class Stopped(Exception):
    """The work ran out of time or memory, or sympy gave up on it."""


def verify(exercise: Exercise, seconds: float = ITEM_SECONDS) -> Finding:
    try:
        finding: Finding = _run("verifying.verifier.verify", seconds, exercise)
    except Stopped as error:
        return Finding("degrade", f"Cannot tell: {error}.", "验算未能完成。")
    return finding


def verify_all(exercises: Sequence[Exercise], started: float) -> list[Finding]:
    """`started` is when the call began, by `time.monotonic`."""
    late = Finding("degrade", "Cannot tell: the call ran out of time. Call verify_variant.", "验算超时。")
    findings = []
    for exercise in exercises:
        left = started + CALL_SECONDS - time.monotonic()
        findings.append(verify(exercise, min(ITEM_SECONDS, left)) if left > 0 else late)
    return findings


def draw(template: Template, count: int, seed: int, taken: Collection[str]) -> list[Exercise]:
    """Up to `count` questions whose stems are not among `taken`."""
    try:
        drawn: list[Exercise] = _run(
            "generating.templates.draw", _DRAWING_SECONDS, template, count, seed, taken
        )
    except Stopped as error:
        raise InvalidInput(f"The template cannot be used: {error}.") from error
    return drawn


def can_swap(mother: Exercise) -> bool:
    with suppress(Stopped):
        return bool(_run("generating.swapping.can_swap", ITEM_SECONDS, mother))
    return False


def swap(mother: Exercise, count: int, seed: int, taken: Collection[str]) -> list[Exercise]:
    try:
        swapped: list[Exercise] = _run(
            "generating.swapping.swap", _DRAWING_SECONDS, mother, count, seed, taken
        )
    except Stopped as error:
        raise InvalidInput(f"The numbers could not be swapped: {error}. Send a template or items.") from error
    return swapped


def _run(job: str, seconds: float, *arguments: Any) -> Any:
    from pebble import ProcessExpired

    try:
        return _running_pool().schedule(_perform, args=[job, *arguments], timeout=seconds).result()
    except TimeoutError:
        raise Stopped(f"the computation was stopped after {seconds:.0f} seconds") from None
    except (ProcessExpired, MemoryError):
        raise Stopped("the computation ran out of memory") from None
    except AppError:
        raise
    except Exception as error:
        # Sympy raises many kinds of error for what it cannot do. None of them is a verdict.
        _log.warning("%s gave up", job, exc_info=True)
        raise Stopped(f"the computation failed ({type(error).__name__})") from error


def _perform(job: str, *arguments: Any) -> Any:
    """Jobs go by name, so that the server need not import what they import."""
    module, function = job.rsplit(".", 1)
    return getattr(importlib.import_module(f"services.maths.{module}"), function)(*arguments)


def _prepare() -> None:
    settle_in()
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    # Sympy loads much on first use, which must not count against the first question's time.
    _perform("verifying.verifier.verify", Exercise(r"化简：$\sin^2 x+\cos^2 x$", "1"))


def _running_pool() -> "ProcessPool":
    from pebble import ProcessPool

    global _pool
    with _starting:
        if _pool is None or not _pool.active:
            _pool = ProcessPool(max_workers=_PROCESSES, initializer=_prepare, context=FRESH_PROCESSES)
            atexit.register(_pool.stop)
        return _pool
