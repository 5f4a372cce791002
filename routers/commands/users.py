"""`teachdesk user`."""

import sys
from typing import Annotated

import typer

from routers.commands.base import Commands, call, call_creating
from services.accounts import users


def register(commands: Commands) -> None:
    group = commands.group("user")
    for command in (add, token, password, disable, enable):
        group.command()(command)
    group.command("list")(list_)


def add(
    name: str,
    role: Annotated[str, typer.Option(help="admin, teacher or frontdesk.")] = "teacher",
    if_first: Annotated[bool, typer.Option("--if-first", help="Do nothing if any user exists.")] = False,
) -> None:
    """Make a user and print their bearer token. The first user ends single-teacher mode."""
    if user := call_creating(users.add_first_user if if_first else users.add_user, name=name, role=role):
        _print_token(user)


def token(
    name: str, keep_old: Annotated[bool, typer.Option("--keep-old", help="Leave older tokens valid.")] = False
) -> None:
    """Print a new token for a user; their older ones stop working."""
    _print_token(call(users.renew_token, name=name, keep_old=keep_old))


def password(name: str) -> None:
    """Set a user's password for the pages. It is asked for, or read from a pipe."""
    if sys.stdin.isatty():
        typed = typer.prompt("New password", hide_input=True, confirmation_prompt=True)
    else:
        typed = sys.stdin.readline().rstrip("\r\n")
    typer.echo(f"Set the password of {call(users.set_password, name=name, password=typed).name}.")


def disable(name: str) -> None:
    """Shut a user out from their next call. Their records stay."""
    typer.echo(f"Disabled {call(users.set_disabled, name=name, disabled=True).name}.")


def enable(name: str) -> None:
    """Let a disabled user back in."""
    typer.echo(f"Enabled {call(users.set_disabled, name=name, disabled=False).name}.")


def list_() -> None:
    """List every account, with its role and state."""
    for user in call(users.list_users):
        typer.echo(f"{user.name}\t{user.role}\t{user.state}")


def _print_token(user: users.User) -> None:
    typer.echo(f"The token of {user.name} ({user.role}). It is shown only this once:")
    typer.echo(user.token)
