"""Makes the demo's database, once. What users store there stays until they ask for a reset."""

from dataclasses import replace

from filelock import FileLock

from services.accounts.identity import BUILT_IN_ADMIN
from services.admin.backup import Restored, replace_data
from services.admin.demo import bank, exams, office, prep, school, variants
from services.admin.scratch import draft_in
from services.core.context import Context
from services.core.operation import operation
from services.core.service import Service
from storage import backups
from storage.engine import Database
from storage.errors import Forbidden

_AREAS = (school, office, bank, prep, exams, variants)  # each builds on those before it


def ensure_demo(service: Service) -> None:
    """The file appears whole or not at all, so a start that is cut short leaves no half of a school."""
    file = service.settings.home / "demo.db"
    with FileLock(file.with_suffix(".lock")):
        if file.exists():
            return
        for journal in file.parent.glob("demo.db-*"):  # of a demo.db that someone removed
            journal.unlink()
        with draft_in(file.parent) as draft:
            with backups.opened(draft) as database:
                _seed(service, database)
            draft.replace(file)


@operation(access="admin", write=True, slow=True, destructive=True)
def reset_demo(ctx: Context) -> Restored:
    """Make the demo school anew, with dates that count from today."""
    if not ctx.settings.demo:
        raise Forbidden("Only the demo can be reset.")
    with draft_in(ctx.settings.home) as draft, backups.opened(draft) as fresh:
        _seed(ctx.service, fresh)
        return replace_data(ctx, fresh, "reset the demo", force=True)


def _seed(service: Service, database: Database) -> None:
    ctx = Context(replace(service, database=database), BUILT_IN_ADMIN, action="demo")
    for area in _AREAS:
        area.seed(ctx)
