"""Keeps a site's request interval and concurrency limit, however many workers there are."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from services.core.context import Context
from services.fetching.errors import UpstreamTimeout
from storage.base import new_id
from storage.fetching import SiteLease, SitePace, count_leases, end_lease

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 5


@dataclass(frozen=True)
class Manners:
    site: str  # as messages name it
    interval: float
    concurrency: int = 1
    timeout: float = 30
    retries: int = 1
    max_bytes: int = 20_000_000


@contextmanager
def turn(ctx: Context, manners: Manners, deadline: float) -> Iterator[Callable[[], None]]:
    """Wait for a turn. Call what is yielded once the request has left: the interval counts from then."""
    lease = new_id("l")
    while not _take(ctx, manners, lease):
        if time.monotonic() + _POLL_SECONDS > deadline:
            raise UpstreamTimeout(
                f"Other requests to {manners.site} took up all the time. Try again shortly."
            )
        time.sleep(_POLL_SECONDS)
    unsent = True

    def sent() -> None:
        nonlocal unsent
        if unsent:
            unsent = False
            slow_down(ctx, manners)

    try:
        yield sent
    finally:
        sent()
        with ctx.transaction(write=True, audited=False) as tx:
            end_lease(tx.db, lease, time.time())


def slow_down(ctx: Context, manners: Manners) -> None:
    """Let the next request start no sooner than one interval from now."""
    with ctx.transaction(write=True, audited=False) as tx:
        tx.db.merge(SitePace(site=manners.site, next_start=time.time() + manners.interval))


def _take(ctx: Context, manners: Manners, lease: str) -> bool:
    with ctx.transaction() as tx:  # waiting takes no write lock
        if not _is_free(tx, manners):
            return False
    with ctx.transaction(write=True, audited=False) as tx:
        tx.lock(f"site {manners.site}")
        if not _is_free(tx, manners):
            return False
        expires = time.time() + 2 * manners.timeout + _GRACE_SECONDS
        tx.db.add(SiteLease(id=lease, site=manners.site, expires=expires))
        tx.db.merge(SitePace(site=manners.site, next_start=expires))
    return True


def _is_free(ctx: Context, manners: Manners) -> bool:
    pace, now = ctx.db.get(SitePace, manners.site), time.time()
    is_due = pace is None or pace.next_start <= now
    return is_due and count_leases(ctx.db, manners.site, now) < manners.concurrency
