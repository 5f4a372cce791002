"""Runs on the service's connection, or, for `alembic revision`, on a scratch database."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from alembic import context
from sqlalchemy import Connection

from storage.base import Moment
from storage.engine import Database
from storage.schema import all_tables

_UPGRADE = "import sys, storage.migrations as m; m.migrate(m.Database(sys.argv[1]))"


def _render(kind: str, item: object, _: object) -> str | Literal[False]:
    """Keep migrations free of imports from code that will change."""
    return "sa.DateTime()" if kind == "type" and isinstance(item, Moment) else False


def _modelled(name: str | None, kind: str, _: object) -> bool:
    """Search indexes differ by database and have no model."""
    return kind != "table" or name in all_tables().tables


def _draft(connection: Connection) -> None:
    context.configure(
        connection,
        target_metadata=all_tables(),
        render_as_batch=True,
        render_item=_render,
        include_name=_modelled,
    )
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    context.configure(given, transactional_ddl=True)
    context.run_migrations()
else:
    with TemporaryDirectory() as folder:
        url = f"sqlite:///{Path(folder, 'scratch.db')}"
        # Alembic's context is global, so the upgrade cannot run inside this process.
        subprocess.run([sys.executable, "-c", _UPGRADE, url], check=True)
        scratch = Database(url)
        with scratch.engine.connect() as opened:
            _draft(opened)
        scratch.close()
