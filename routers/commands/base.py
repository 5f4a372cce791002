"""What commands share: their groups, the service they act on, and how they print."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import typer
from pydantic_core import to_json

from services.accounts.identity import local_actor
from services.admin.startup import load_settings, prepare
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
def open_service() -> Service:
    service = Service.of(load_settings())
    prepare(service)
    return service


def context() -> Context:
    service = open_service()
    return Context(service, local_actor(service, service.settings.user), local=True)


def call(function: Callable[..., Any], /, **arguments: Any) -> Any:
    return operation.call(context(), function, **arguments)


def show(result: object) -> None:
    """Print a result as JSON, in UTF-8 whatever the console's code page, so that `> file` reads back."""
    sys.stdout.flush()
    sys.stdout.buffer.write(to_json(result, indent=2) + b"\n")
    sys.stdout.buffer.flush()
