"""`teachdesk backup`, `restore`, `reset-demo` and `clean-up`."""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from routers.commands.base import Commands, call, call_creating, show
from services.admin import backup as backups
from services.admin import cleanup
from services.core.limits import MB


def register(commands: Commands) -> None:
    for command in (backup, restore, reset_demo, clean_up):
        commands.root.command()(command)


def backup(file: Path) -> None:
    """Write everything that users stored to one file. It is safe while the service runs."""
    _tidy_up_when_stopped()
    done = call(backups.back_up, file=file)
    typer.echo(f"Wrote {done.file} ({done.size / MB:.1f} MB).")


def restore(
    file: Path, force: Annotated[bool, typer.Option("--force", help="Replace data that is there.")] = False
) -> None:
    """Load a backup, made on either kind of database. Stop the service first."""
    _tidy_up_when_stopped()
    done = call_creating(backups.restore, file=file, force=force)
    typer.echo(f"Restored {done.rows} rows.")
    if done.replaced_data_kept_in:
        typer.echo(f"What was replaced is kept in {done.replaced_data_kept_in}.")


def reset_demo() -> None:
    """Make the demo school anew, with dates that count from today. What it held is kept as a backup."""
    from services.admin.demo import seeding

    os.environ["TEACHDESK_DEMO"] = "true"
    _tidy_up_when_stopped()
    kept = call(seeding.reset_demo).replaced_data_kept_in
    typer.echo(f"The demo is new. What it held is kept in {kept}.")


def clean_up() -> None:
    """Remove unused uploads and expired caches now. `serve` does it by itself."""
    show(call(cleanup.clean_up))


def _tidy_up_when_stopped() -> None:
    """By default SIGTERM ends Python on the spot, which would leave the unfinished copy behind."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
