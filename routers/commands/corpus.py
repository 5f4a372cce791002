"""`teachdesk corpus build`."""

from pathlib import Path
from typing import Annotated

import typer

from routers.commands.base import Commands
from services.admin.startup import load_settings
from services.classics import library


def register(commands: Commands) -> None:
    commands.group("corpus").command()(build)


def build(
    folder: Annotated[
        Path | None, typer.Option("--from", help="Read the source files from this folder; download nothing.")
    ] = None,
    layers: Annotated[
        list[str] | None,
        typer.Option("--with", help="Optional layers, by commas: translation, gazetteer (non-commercial)."),
    ] = None,
) -> None:
    """Download and index the nine classical books. It is safe while the service runs."""
    from rich.console import Console
    from rich.progress import Progress

    settings = load_settings()
    wanted = ",".join(layers or []).replace("，", ",").replace(",", " ").lower().split()
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Indexing" if folder else "Downloading", total=None)

        def advance(done: int, total: int) -> None:
            bar.update(
                task, completed=done, total=total, description="Downloading" if done < total else "Indexing"
            )

        counts = library.build(settings, folder, wanted, advance)
    held = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    typer.echo(f"Built {library.corpus_file(settings)}: {held}.")
    typer.echo(f"Optional layers: {', '.join(wanted) or 'none'}.")
