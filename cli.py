"""The `teachdesk` command."""

import gc
import io
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Annotated
from urllib.parse import quote

import typer

from routers.commands.base import Commands, open_service
from services.accounts.identity import local_actor, single_teacher
from services.admin.startup import FIRST_CLEAN_UP
from services.core.context import NOBODY, Actor, Context
from services.core.service import Service
from services.core.version import VERSION
from storage.errors import AppError, Conflict

os.environ.setdefault("FASTMCP_CHECK_FOR_UPDATES", "off")

LOOPBACK = "127.0.0.1"
root = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
Demo = Annotated[bool, typer.Option("--demo", help="Serve a demo school from its own database.")]


class Transport(StrEnum):
    STDIO = "stdio"
    HTTP = "streamable-http"


@root.callback(invoke_without_command=True)
def teachdesk(version: Annotated[bool, typer.Option("--version", help="Print the release.")] = False) -> None:
    """A self-hosted service through which an AI agent does a teacher's work."""
    if version:
        typer.echo(VERSION)
        raise typer.Exit


@root.command()
def serve(
    demo: Demo = False,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = LOOPBACK,
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="Server processes.")] = 1,
    open_page: Annotated[bool, typer.Option("--open", help="Open the home page in the browser.")] = False,
) -> None:
    """Migrate the database, then serve the pages, the REST API and MCP."""
    import uvicorn

    _listen(host, port).close()
    service = _start(demo=demo)
    base = service.settings.public_url or f"http://{_reached_at(host)}:{port}"
    _greet(service, base)
    if open_page:
        address = _reached_at(host).strip("[]"), port
        threading.Thread(target=_open_when_ready, args=(address, f"{base}/"), daemon=True).start()
    service.database.close()
    uvicorn.run(
        "app:create_app",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        timeout_worker_healthcheck=120,  # on a busy machine the default kills a worker that is still starting
    )


@root.command()
def mcp(
    view: Annotated[str | None, typer.Option(help="Offer only this view's tools.")] = None,
    transport: Transport = Transport.STDIO,
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help="By default 8000 for HTTP; any free one for stdio's pages."),
    ] = None,
    demo: Demo = False,
) -> None:
    """Serve MCP without the REST API. Pages and downloads are served on loopback."""
    over_http = transport is Transport.HTTP
    if not over_http:
        gc.disable()  # the client is waiting, and loading libraries makes no garbage
    from mcp_server import build_mcp, resolve_view

    service = _start(demo=demo, view=view)
    host, usual_port = LOOPBACK, 8000 if over_http else 0
    if over_http and resolve_view(service.settings.mcp_view) == "faculty":
        host, usual_port = service.settings.zju_host, service.settings.zju_port
    listener = _listen(host, port or usual_port)
    base_url = f"http://{_reached_at(host)}:{listener.getsockname()[1]}"
    typer.echo(f"Pages: {base_url}/" + (f"\nMCP:   {base_url}/mcp" if over_http else ""), err=True)
    if over_http:
        return _serve_without_rest(service, listener, with_mcp=True)
    session = _StdioSession(service, base_url, service.settings.user)
    session.context()  # an unknown TEACHDESK_USER stops the start, not the first call
    threading.Thread(target=_serve_pages_on_demand, args=(service, listener), daemon=True).start()
    threading.Thread(target=_tidy_up_once, args=(service,), daemon=True).start()
    server = build_mcp(session.context, caller_blocks=True)
    gc.freeze()
    gc.enable()
    return server.run(show_banner=False, log_level="WARNING")


@dataclass
class _StdioSession:
    service: Service
    base_url: str
    user: str | None

    def context(self) -> Context:
        from mcp_server import resolve_view

        actor, view = local_actor(self.service, self.user), resolve_view(self.service.settings.mcp_view)
        return Context(self.service, actor, self.base_url, local=True, view=view, switch_account=self._switch)

    def _switch(self, actor: Actor) -> None:
        self.user = actor.name


def _start(*, demo: bool, view: str | None = None) -> Service:
    """Flags go through the environment, which is how worker processes learn them."""
    from mcp_server import resolve_view

    if demo:
        os.environ["TEACHDESK_DEMO"] = "true"
    if view:
        os.environ["TEACHER_MCP_ROLE"] = view
    service = open_service(create=True)
    resolve_view(service.settings.mcp_view)
    return service


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Conflict(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port.") from error


def _serve_pages_on_demand(service: Service, listener: socket.socket) -> None:
    """Most sessions open no page, and none should wait for the page server to load."""
    import select

    select.select([listener], [], [])
    _serve_without_rest(service, listener, with_mcp=False)


def _tidy_up_once(service: Service) -> None:
    """Someone who only ever uses stdio has no server to do it."""
    time.sleep(FIRST_CLEAN_UP.total_seconds())
    from services.admin.cleanup import clean_up_unattended  # which loads half of the service

    clean_up_unattended(service)


def _serve_without_rest(service: Service, listener: socket.socket, *, with_mcp: bool) -> None:
    import uvicorn

    from app import create_app

    app = create_app(service, with_rest=False, with_mcp=with_mcp)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def _reached_at(host: str) -> str:
    return LOOPBACK if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host


def _open_when_ready(address: tuple[str, int], page: str) -> None:
    import webbrowser

    while True:
        with suppress(OSError), socket.create_connection(address):
            break
        time.sleep(0.2)
    webbrowser.open(page)


def _greet(service: Service, base: str) -> None:
    alone = single_teacher(service) is not None
    token = "" if alone else " -H 'Authorization: Bearer TOKEN'"
    access = (
        "Single-teacher mode: only this machine is let in, and it needs no token."
        if alone
        else "Callers need a token: `teachdesk user add NAME --role admin` prints one."
    )
    original, target = (Context(service, NOBODY).today() + timedelta(days=days) for days in (7, 8))
    trial = f"course_name={quote('初二数学')}&original_date={original}&target_date={target}"
    typer.echo(
        f"teachdesk {VERSION}{' (demo)' if service.settings.demo else ''}\n"
        f"  Page: {base}/\n"
        f"  MCP:  {base}/mcp/desk\n"
        f"  API:  {base}/docs\n"
        f"  Data: {service.settings.home}\n"
        f"  Try:  curl{token} '{base}/api/query-available-slots?{trial}'\n"
        f"{access}"
    )
    if service.settings.demo:
        typer.echo("What you store in the demo stays. `teachdesk reset-demo` starts it anew, from today.")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # redirected on Windows, it may not take Chinese
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Loading every area's commands would slow the start of `mcp`, which clients wait for.
    if sys.argv[1:2] != ["mcp"]:
        from routers.commands import bank, corpus, doctor, literature, school, upkeep, users

        commands = Commands(root)
        for module in (bank, corpus, doctor, literature, school, upkeep, users):
            module.register(commands)
    try:
        root(prog_name="teachdesk")
    except AppError as error:
        typer.echo(f"{error.code}: {error.message}", err=True)
        sys.exit(1)


if __name__ == "__main__":
    main()
