"""The two ways into the calendar. Both first settle the deadlines that have passed, so no timer runs."""

from collections.abc import Iterator
from contextlib import contextmanager

from services.core.context import Context
from services.schedule import holds
from storage.schedule import requests
from storage.schedule.tables import ChangeRequest

CALENDAR_LOCK = "calendar"


def lock_calendar(ctx: Context) -> None:
    """Begins every calendar write. The rules span rows, so there is one lock for the whole school."""
    ctx.lock(CALENDAR_LOCK)
    for request in requests.list_due(ctx.db, ctx.now(), auto_approve=ctx.settings.auto_approve):
        _settle(ctx, request)
    ctx.db.flush()


@contextmanager
def reading_calendar(ctx: Context) -> Iterator[Context]:
    """A read transaction on an up-to-date calendar. It writes first only when a deadline is due."""
    with ctx.transaction(write=False) as tx:
        if not requests.any_due(tx.db, tx.now(), auto_approve=tx.settings.auto_approve):
            yield tx
            return
    with ctx.transaction(write=True, audited=False) as tx:
        lock_calendar(tx)
    with ctx.transaction(write=False) as tx:
        yield tx


def _settle(ctx: Context, request: ChangeRequest) -> None:
    """Applies whichever deadline came first, as of that moment, however late it is noticed."""
    approve_at, expires_at = request.approve_at, request.expires_at
    assert approve_at is not None
    assert expires_at is not None
    if not ctx.settings.auto_approve or expires_at <= approve_at:
        holds.close(ctx.db, request, "EXPIRED", expires_at)
    elif obstacle := holds.find_obstacle(ctx.db, request):
        holds.close(ctx.db, request, "REJECTED", approve_at, obstacle)
    else:
        holds.approve(request, approve_at)
