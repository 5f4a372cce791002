"""One search at a time on a profile. A repeated call collects the search instead of starting another."""

import time
from datetime import timedelta
from pathlib import Path

from services.core.context import Context
from services.literature.scholar import browser
from services.literature.scholar.states import Sight
from storage.base import new_id
from storage.errors import RateLimited
from storage.literature import ScholarRun

_ABANDONED_AFTER = timedelta(seconds=90)  # of silence: its worker has died
_COLLECTABLE_FOR = timedelta(minutes=10)
_HEARTBEAT_SECONDS = 5
_POLL_SECONDS = 0.5


def run_or_collect(ctx: Context, query: str, profile: Path, headless: bool) -> Sight:
    key, run_id = str(profile.resolve()), new_id("run")
    with ctx.transaction(write=True, audited=False) as tx:
        tx.lock("scholar")
        last = tx.db.get(ScholarRun, key)
        running = last is not None and _is_running(tx, last)
        if last and running and last.query != query:
            raise RateLimited("Another search is running on this profile. Try again in a minute or two.")
        if last and last.query == query and (running or _is_collectable(tx, last)):
            return_of = last.run_id
        else:
            return_of = run_id
            started = {"run_id": run_id, "query": query, "progress": "Starting the browser", "outcome": None}
            tx.db.merge(ScholarRun(profile=key, touched_at=tx.now(), **started))
    return _run(ctx, key, query, profile, headless) if return_of == run_id else _collect(ctx, key, return_of)


def _is_running(ctx: Context, run: ScholarRun) -> bool:
    return run.outcome is None and ctx.now() - run.touched_at < _ABANDONED_AFTER


def _is_collectable(ctx: Context, run: ScholarRun) -> bool:
    """After a block the user acts and asks again, so only results are kept."""
    has_result = run.outcome is not None and (run.outcome["state"] == "done" or run.outcome["papers"])
    return bool(has_result) and ctx.now() - run.touched_at < _COLLECTABLE_FOR


def _run(ctx: Context, key: str, query: str, profile: Path, headless: bool) -> Sight:
    started, told, told_at = time.monotonic(), "", 0.0

    def store(progress: str, outcome: Sight | None = None) -> None:
        with ctx.transaction(write=True, audited=False) as tx:
            run = tx.db.get_one(ScholarRun, key)
            run.progress, run.touched_at = progress, tx.now()
            run.outcome = outcome.model_dump(mode="json") if outcome else None

    def report(progress: str) -> None:
        nonlocal told, told_at
        if progress != told or time.monotonic() > told_at + _HEARTBEAT_SECONDS:
            told, told_at = progress, time.monotonic()
            store(progress)
            ctx.progress(told_at - started, None, progress)

    sight = Sight(state="failed", says="The search was interrupted.")
    try:
        sight = browser.search(ctx.settings, query, profile, headless, report)
    finally:
        store("", sight)
    return sight


def _collect(ctx: Context, key: str, run_id: str) -> Sight:
    started = time.monotonic()
    while True:
        with ctx.transaction() as tx:
            run = tx.db.get_one(ScholarRun, key)
            if run.run_id == run_id and run.outcome:
                return Sight.model_validate(run.outcome)
            if run.run_id != run_id or not _is_running(tx, run):
                return Sight(state="failed", says="The search was interrupted. Call again to start it anew.")
            progress = run.progress
        ctx.progress(time.monotonic() - started, None, progress)
        time.sleep(_POLL_SECONDS)
