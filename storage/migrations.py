"""Brings a database to this release's schema when the service starts."""

import re
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from storage.engine import Database, lock, translated_errors
from storage.errors import Conflict
from storage.resources import shipped_folder

_REVISION = re.compile(r'^(down_revision|revision) = "(.+)"$', re.MULTILINE)


@cache
def _revisions() -> tuple[set[str], str]:
    """Every revision and the newest. Read as text, because importing Alembic would slow each start."""
    scripts = (shipped_folder("alembic") / "versions").glob("*.py")
    found = [pair for script in scripts for pair in _REVISION.findall(script.read_text(encoding="utf-8"))]
    known = {name for _, name in found}
    (head,) = known - {name for key, name in found if key == "down_revision"}
    return known, head


def head_revision() -> str:
    return _revisions()[1]


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision and revision not in _revisions()[0]:
        raise Conflict(
            f"This data was written by a newer release of teachdesk (schema {revision}). "
            "Upgrade teachdesk to open it. Nothing was changed."
        )
    return revision


def migrate(database: Database, target: str = "head") -> None:
    """Upgrade in one transaction, so that workers starting together migrate once."""
    with translated_errors():
        with database.engine.connect() as connection:
            if stored_revision(connection) == head_revision():
                return
        try:
            with database.write_engine.connect() as connection:
                _upgrade(database, connection, target)
        finally:
            database.close()


def _upgrade(database: Database, connection: Connection, target: str) -> None:
    from alembic import command
    from alembic.config import Config

    if database.is_sqlite:
        # Rebuilding a table with foreign keys on would delete its cascading children.
        connection.connection.cursor().execute("PRAGMA foreign_keys=OFF")
    with connection.begin():
        lock(connection, "migrations")
        revision = stored_revision(connection)
        if database.is_sqlite and revision not in (None, head_revision()):
            file = Path(database.url.database or "")
            copy_sqlite(file, file.with_name(f"{file.name}.at-{revision}.bak"))
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(shipped_folder("alembic")).replace("%", "%%"))
        command.upgrade(config, target)


def copy_sqlite(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)
