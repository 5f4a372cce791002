"""`teachdesk backup`, `restore` and `clean-up`."""

from pathlib import Path
from typing import Annotated

import typer

from routers.commands.base import Commands, call, show
from services.admin import backup as backups
from services.admin import cleanup
from services.core.limits import MB


def register(commands: Commands) -> None:
    for command in (backup, restore, clean_up):
        commands.root.command()(command)


def backup(file: Path) -> None:
    """Write everything that users stored to one file. It is safe while the service runs."""
    done = call(backups.back_up, file=file)
    typer.echo(f"Wrote {done.file} ({done.size / MB:.1f} MB).")


def restore(
    file: Path, force: Annotated[bool, typer.Option("--force", help="Replace data that is there.")] = False
) -> None:
    """Load a backup, made on either kind of database. Stop the service first."""
    done = call(backups.restore, file=file, force=force)
    typer.echo(f"Restored {done.rows} rows.")
    if done.replaced_data_kept_in:
        typer.echo(f"What was replaced is kept in {done.replaced_data_kept_in}.")


def clean_up() -> None:
    """Remove unused uploads and expired caches now. `serve` does it by itself."""
    show(call(cleanup.clean_up))
