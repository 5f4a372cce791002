"""Brings a database to this release's schema when the service starts."""

import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, inspect, text

from storage.engine import Database, lock, translated_errors
from storage.errors import Conflict
from storage.resources import shipped_folder


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(shipped_folder("alembic")).replace("%", "%%"))
    return config


@cache
def _scripts() -> ScriptDirectory:
    return ScriptDirectory.from_config(_config())


def head_revision() -> str:
    (head,) = _scripts().get_heads()
    return head


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision and revision not in {script.revision for script in _scripts().walk_revisions()}:
        raise Conflict(
            f"This data was written by a newer release of teachdesk (schema {revision}). "
            "Upgrade teachdesk to open it. Nothing was changed."
        )
    return revision


def is_set_up(database: Database) -> bool:
    """Whether a start has ever migrated it. Connecting to a SQLite file that is not there would make it."""
    if database.is_sqlite and not Path(database.url.database or "").is_file():
        return False
    with translated_errors(), database.engine.connect() as connection:
        return stored_revision(connection) is not None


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
    if database.is_sqlite:
        # Rebuilding a table with foreign keys on would delete its cascading children.
        connection.connection.cursor().execute("PRAGMA foreign_keys=OFF")
    with connection.begin():
        lock(connection, "migrations")
        revision = stored_revision(connection)
        if database.is_sqlite and revision not in (None, head_revision()):
            file = Path(database.url.database or "")
            copy_sqlite(file, file.with_name(f"{file.name}.at-{revision}.bak"))
        config = _config()
        config.attributes["connection"] = connection
        command.upgrade(config, target)


def copy_sqlite(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)
