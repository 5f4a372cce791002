"""Backing up and restoring."""

import os
import shutil
from pathlib import Path

from services.admin.scratch import draft_in
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Model
from storage import audit, backups
from storage.audit import AuditEntry
from storage.bank.questions import rebuild_index
from storage.copying import replace_all
from storage.engine import Database
from storage.errors import Conflict, InvalidInput, NotFound


class BackedUp(Model):
    file: Path
    size: int


class Restored(Model):
    rows: int
    replaced_data_kept_in: Path | None


@operation(access="admin", slow=True)
def back_up(ctx: Context, *, file: Path) -> BackedUp:
    """Write everything that users stored, as of one moment, while the service keeps serving."""
    if file.is_dir() or (file.exists() and file.stat().st_size and not backups.is_backup(file)):
        raise Conflict(f"{file} exists and is not a backup, so it is left alone. Choose another name.")
    with draft_in(file.parent) as draft:
        backups.write(ctx.service.database, draft)
        _require_fit_to_replace(file, draft)
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.chmod(0o600)
        draft.replace(file)
    return BackedUp(file=file, size=file.stat().st_size)


@operation(access="admin", write=True, slow=True, destructive=True)
def restore(ctx: Context, *, file: Path, force: bool = False) -> Restored:
    """Replace the database's contents with a backup's, all or nothing."""
    if not file.is_file():
        raise NotFound(f"There is no file at {file}.")
    with draft_in(ctx.settings.home) as draft:
        shutil.copyfile(file, draft)
        if fault := backups.find_fault(draft):
            raise InvalidInput(
                f"{file.name} is damaged, cut off or not a backup ({fault}). Nothing was changed."
            )
        with backups.opened(draft) as backup:
            return replace_data(ctx, backup, f"restored {file.name}", force=force)


def replace_data(ctx: Context, source: Database, detail: str, *, force: bool) -> Restored:
    """Put the source's rows in place of the present ones, of which a backup is kept."""
    kept = _keep_present_data(ctx, force)
    with source.engine.connect() as reading, ctx.service.database.transaction(write=True) as db:
        rows = replace_all(reading, db.connection())
        rebuild_index(db)
        # No actor: the account that asked may not be among the restored ones.
        db.add(AuditEntry(at=ctx.now(), action=ctx.action, detail=detail))
    return Restored(rows=rows, replaced_data_kept_in=kept)


def _require_fit_to_replace(file: Path, draft: Path) -> None:
    if not (file.exists() and file.stat().st_size):
        return
    if fault := backups.find_fault(draft):
        raise Conflict(
            f"The database is damaged ({fault}), so the earlier backup {file} is left alone. "
            "To copy it as it is, choose a new name."
        )
    if backups.find_first_write(file) not in (None, backups.find_first_write(draft)):
        raise Conflict(
            f"{file} is the backup of another database, so it is left alone. Check TEACHDESK_HOME and "
            "TEACHDESK_DATABASE_URL; if they are right, choose another name."
        )


def _keep_present_data(ctx: Context, force: bool) -> Path | None:
    with ctx.transaction() as tx:
        if not audit.any_write(tx.db):
            return None
    if not force:
        raise Conflict("This database already holds data. Add --force to replace it; a copy of it is kept.")
    name = f"before-{ctx.action.replace('_', '-')}-{ctx.now():%Y%m%d-%H%M%S-%f}.backup"
    return back_up(ctx, file=ctx.settings.home / name).file
