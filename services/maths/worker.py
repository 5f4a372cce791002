"""The processes in which sympy runs. A thread could not be stopped; these are killed and replaced."""

import importlib
import logging
import os
import sys
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from services.core.workers import Busy, Crashed, Pool
from services.maths.schemas import Exercise, Finding, Template
from storage.errors import AppError, InvalidInput, TooLarge

ITEM_SECONDS = 3.0
CALL_SECONDS = 20.0
MEMORY_BYTES = 512 * 2**20
LATE = Finding("degrade", "Cannot tell: the call ran out of time. Call verify_variant.", "验算超时。")
_DRAWING_SECONDS = 12.0
_log = logging.getLogger(__name__)


class Stopped(Exception):
    """The work ran out of time or memory, or sympy gave up on it."""


def verify(exercise: Exercise, within: float = CALL_SECONDS) -> Finding:
    try:
        finding: Finding = _run(
            "verifying.verifier.verify", min(ITEM_SECONDS, within), exercise, within=within
        )
    except Stopped as error:
        return Finding("degrade", f"Cannot tell: {error}.", "验算未能完成。")
    return finding


def verify_all(exercises: Sequence[Exercise], started: float) -> list[Finding]:
    """`started` is when the call began, by `time.monotonic`."""
    findings = []
    for exercise in exercises:
        left = started + CALL_SECONDS - time.monotonic()
        try:
            findings.append(verify(exercise, left) if left > 0 else LATE)
        except Busy:
            findings.append(LATE)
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


def _run(job: str, seconds: float, *arguments: Any, within: float = CALL_SECONDS) -> Any:
    """It computes for `seconds` at most, and ends `within` that many, its wait for a process included."""
    try:
        return _POOL.run(_perform, job, *arguments, seconds=seconds, grace=within - seconds)
    except TooLarge:
        raise Stopped(f"the computation was stopped after {seconds:.0f} seconds") from None
    except (Crashed, MemoryError):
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
    # Pint loads numpy, which would reserve memory for a thread on every core.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    # Sympy loads much on first use, which must not count against the first question's time.
    _perform("verifying.verifier.verify", Exercise(r"化简：$\sin^2 x+\cos^2 x$", "1"))


_POOL = Pool(_prepare, keeps_spare=True)
