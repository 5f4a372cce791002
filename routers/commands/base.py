"""What commands share: their groups, the service they act on, and how they print."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import typer
from pydantic_core import to_json

from services.accounts.identity import local_actor
from services.admin.startup import load_settings, prepare, require_database
from services.core import operation
from services.core.context import Context
from services.core.service import Service

_GROUPS = {
    "import": "Read a file into the database.",
    "export": "Print what the database holds.",
    "user": "Manage accounts and their tokens.",
    "corpus": "Manage the classical books.",
    "scholar": "Manage the browser profile for Scholar Labs.",
}


class Commands:
    def __init__(self, root: typer.Typer) -> None:
        self.root = root
        self._groups: dict[str, typer.Typer] = {}

    def group(self, name: str) -> typer.Typer:
        if name not in self._groups:
            self._groups[name] = typer.Typer(help=_GROUPS[name], no_args_is_help=True)
            self.root.add_typer(self._groups[name], name=name)
        return self._groups[name]


@cache
def _service() -> Service:
    return Service.of(load_settings())


@cache
def open_service(*, create: bool) -> Service:
    """Without `create`, a missing database is an error: the settings are probably not the service's."""
    if not create:
        require_database(_service())
    prepare(_service())
    return _service()


def call(function: Callable[..., Any], /, **arguments: Any) -> Any:
    """Run an operation on the database that is there."""
    return operation.call(_context(create=False), function, **arguments)


def call_creating(function: Callable[..., Any], /, **arguments: Any) -> Any:
    """Run an operation that may be a new school's first, and make the database if there is none."""
    return operation.call(_context(create=True), function, **arguments)


def _context(*, create: bool) -> Context:
    service = open_service(create=create)
    actor = local_actor(service, service.settings.user)
    return Context(service, actor, local=True, reporter=_report if sys.stderr.isatty() else None)


def _report(done: float, total: float | None, message: str) -> None:
    print(message, file=sys.stderr)


def show(result: object) -> None:
    print(to_json(result, indent=2).decode())
