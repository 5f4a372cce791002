"""Backup files. One is a SQLite file with the release's schema, so migrations also upgrade old backups."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL

from storage.copying import replace_all
from storage.engine import Database
from storage.migrations import migrate

_MARK = b"TDBK"  # SQLite's application id, at byte 68 of the file
_SQLITE = b"SQLite format 3\0"


@contextmanager
def opened(file: Path) -> Iterator[Database]:
    """A SQLite file as a database of this release. It is made, or upgraded in place."""
    with closing(Database(URL.create("sqlite", database=str(file)).render_as_string())) as database:
        migrate(database)
        yield database


def write(database: Database, file: Path) -> None:
    """Copy the database as of one moment into a new file, without the room that removed rows left."""
    if database.is_sqlite:
        with closing(sqlite3.connect(database.url.database or "")) as original:
            original.execute("VACUUM INTO ?", [str(file)])
    else:
        with opened(file) as copy, copy.write_engine.begin() as target:
            snapshot = database.engine.execution_options(isolation_level="REPEATABLE READ")
            with snapshot.connect() as source:
                replace_all(source, target)
    with closing(sqlite3.connect(file)) as finishing:
        finishing.execute("PRAGMA journal_mode=DELETE")  # one file, which opens on read-only media too
        finishing.execute(f"PRAGMA application_id={int.from_bytes(_MARK)}")


def is_backup(file: Path) -> bool:
    return _header(file)[68:72] == _MARK


def find_fault(file: Path) -> str | None:
    """What keeps a file from being restored, if anything."""
    if not _header(file).startswith(_SQLITE):
        return "it is not a SQLite file"
    try:
        with closing(sqlite3.connect(file)) as connection:
            (fault,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
            connection.execute("SELECT version_num FROM alembic_version").fetchone()
            for sha256, data in connection.execute("SELECT sha256, data FROM blobs"):
                if hashlib.sha256(data).hexdigest() != sha256:
                    fault = f"the stored file {sha256[:12]} has changed"
    except sqlite3.DatabaseError as error:
        fault = str(error)
    return None if fault == "ok" else fault


def find_first_write(file: Path) -> tuple[str, str] | None:
    """The time and action of the oldest audit entry, which all the backups of one database share."""
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(file)) as connection:
        first: tuple[str, str] | None = connection.execute(
            "SELECT at, action FROM audit_entries ORDER BY id LIMIT 1"
        ).fetchone()
        return first
    return None


def _header(file: Path) -> bytes:
    with file.open("rb") as reading:
        return reading.read(100)
