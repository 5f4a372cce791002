"""`teachdesk import journals` and `teachdesk scholar login`."""

from typing import Annotated

import typer

from routers.commands.base import Commands, call_creating, show
from services.admin.startup import load_settings
from services.literature.journals.importing import import_journals
from services.literature.scholar.browser import open_for_sign_in


def register(commands: Commands) -> None:
    commands.group("import").command()(journals)
    commands.group("scholar").command()(login)


def journals(
    file: str,
    name: Annotated[str, typer.Option(help="AJG, ABDC, CSSCI or any other.")] = "",
    grades: Annotated[str, typer.Option(help="Its grades, the highest first: A*,A,B,C.")] = "",
    grade_column: Annotated[str, typer.Option(help="The heading of the grades.")] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Store nothing.")] = False,
) -> None:
    """Import a graded journal list from CSV or Excel."""
    ordered = grades.replace("，", ",").split(",") if grades else None
    show(
        call_creating(
            import_journals,
            file=file,
            list_name=name,
            grades=ordered,
            grade_column=grade_column,
            dry_run=dry_run,
        )
    )


def login() -> None:
    """Open a browser on the search profile, for you to sign in to Google or solve a CAPTCHA."""
    typer.echo(
        "Sign in in the window that opens, then close it. Your password and cookies stay in the browser."
    )
    open_for_sign_in(load_settings())
