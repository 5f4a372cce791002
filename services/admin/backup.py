"""Backups. A backup is a SQLite file with the release's schema, so migrations also upgrade old backups."""

import hashlib
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, select

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Model
from storage.audit import AuditEntry
from storage.bank.questions import rebuild_index
from storage.copying import replace_all
from storage.engine import Database, translated_errors
from storage.errors import Conflict, InvalidInput, NotFound, StorageFull
from storage.migrations import copy_sqlite, migrate

_MARK = b"TDBK"  # SQLite's application id, at byte 68 of the file
_SQLITE = b"SQLite format 3\0"


class BackedUp(Model):
    file: Path
    size: int


class Restored(Model):
    rows: int
    replaced_data_kept_in: Path | None


@operation(access="admin", slow=True)
def back_up(ctx: Context, *, file: Path) -> BackedUp:
    """Write everything that users stored, as of one moment, while the service keeps serving."""
    if file.is_dir() or (file.exists() and file.stat().st_size and _header(file)[68:72] != _MARK):
        raise Conflict(f"{file} exists and is not a backup, so it is left alone. Choose another name.")
    with _scratch(file.parent) as draft:
        database = ctx.service.database
        if database.is_sqlite:
            copy_sqlite(Path(database.url.database or ""), draft)
        else:
            with _opened(draft) as copy, copy.write_engine.begin() as target:
                snapshot = database.engine.execution_options(isolation_level="REPEATABLE READ")
                with snapshot.connect() as source:
                    replace_all(source, target)
        with closing(sqlite3.connect(draft)) as finishing:
            finishing.execute("PRAGMA journal_mode=DELETE")  # one file, which opens on read-only media too
            finishing.execute(f"PRAGMA application_id={int.from_bytes(_MARK)}")
        draft.chmod(0o600)
        draft.replace(file)
    return BackedUp(file=file, size=file.stat().st_size)


@operation(access="admin", write=True, slow=True, destructive=True)
def restore(ctx: Context, *, file: Path, force: bool = False) -> Restored:
    """Replace the database's contents with a backup's, all or nothing."""
    if not file.is_file():
        raise NotFound(f"There is no file at {file}.")
    with _scratch(ctx.settings.home) as draft:
        shutil.copyfile(file, draft)
        _verify(draft, file.name)
        with _opened(draft) as backup, backup.engine.connect() as source:
            kept = _keep_present_data(ctx, force)
            with ctx.service.database.transaction(write=True) as db:
                rows = replace_all(source, db.connection())
                rebuild_index(db)
                # No actor: the account that asked may not be among the restored ones.
                db.add(AuditEntry(at=ctx.now(), action=ctx.action, detail=f"restored {file.name}"))
    return Restored(rows=rows, replaced_data_kept_in=kept)


def _keep_present_data(ctx: Context, force: bool) -> Path | None:
    with ctx.transaction() as tx:
        if tx.db.scalar(select(AuditEntry.id).limit(1)) is None:  # every write leaves one
            return None
    if not force:
        raise Conflict("This database already holds data. Add --force to replace it; a copy of it is kept.")
    return back_up(ctx, file=ctx.settings.home / f"before-restore-{ctx.now():%Y%m%d-%H%M%S-%f}.backup").file


def _header(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(100)


def _verify(draft: Path, name: str) -> None:
    if not _header(draft).startswith(_SQLITE):
        raise InvalidInput(f"{name} is not a teachdesk backup. Nothing was changed.")
    try:
        with closing(sqlite3.connect(draft)) as connection:
            (fault,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
            connection.execute("SELECT version_num FROM alembic_version").fetchone()
            for sha256, data in connection.execute("SELECT sha256, data FROM blobs"):
                if hashlib.sha256(data).hexdigest() != sha256:
                    fault = f"the stored file {sha256[:12]} has changed"
    except sqlite3.DatabaseError as error:
        fault = str(error)
    if fault != "ok":
        raise InvalidInput(f"{name} is damaged, cut off or not a backup ({fault}). Nothing was changed.")


@contextmanager
def _opened(file: Path) -> Iterator[Database]:
    with closing(Database(URL.create("sqlite", database=str(file)).render_as_string())) as database:
        migrate(database)
        yield database


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """A place for an unfinished file, on the same disk as where it is going."""
    try:
        with translated_errors(), TemporaryDirectory(dir=folder, prefix=".teachdesk-") as made:
            yield Path(made, "draft.db")
    except (OSError, sqlite3.OperationalError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        kind = StorageFull if "full" in reason or "space" in reason else InvalidInput
        raise kind(f"Cannot write in {folder}: {reason}. Nothing was changed.") from error
