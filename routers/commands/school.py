"""teachdesk import school and import roster, and teachdesk export school."""

from pathlib import Path
from typing import Annotated

import typer

from routers.commands.base import Commands, call, call_creating, show


def import_school(
    file: Annotated[Path, typer.Argument(help="A school file: JSON with courses, slots and requests.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check and count, but store nothing.")] = False,
) -> None:
    """Add students, sessions and requests from a school file, all or nothing."""
    from services.schedule.exchange import school_import

    show(call_creating(school_import.import_school, file=str(file), dry_run=dry_run))


def import_roster(
    file: Annotated[Path, typer.Argument(help="A CSV or Excel list of students.")],
    class_id: Annotated[str | None, typer.Option(help="A class that every student joins.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, but store nothing.")] = False,
) -> None:
    """Add students from a roster, with their classes and opening balances."""
    from services.schedule.people import roster

    show(call_creating(roster.import_roster, file=str(file), class_id=class_id, dry_run=dry_run))


def export_school() -> None:
    """Print the calendar as a school file, with current seat counts and every request."""
    from services.schedule.exchange import school_export

    show(call(school_export.export_school))


def register(commands: Commands) -> None:
    commands.group("import").command("school")(import_school)
    commands.group("import").command("roster")(import_roster)
    commands.group("export").command("school")(export_school)
