"""`teachdesk doctor`."""

import asyncio
from functools import partial
from typing import Annotated
from urllib.parse import urlsplit

import typer

from routers.commands.base import Commands, call, open_service
from services.accounts.identity import single_teacher
from services.admin.checks import Part
from services.admin.health import health_check
from storage.errors import AppError, NotFound

_SECONDS = 15
_PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def register(commands: Commands) -> None:
    commands.root.command()(doctor)


def doctor(
    url: Annotated[
        str | None, typer.Argument(help="A running service, such as http://127.0.0.1:8000/mcp.")
    ] = None,
    token: Annotated[str | None, typer.Option(help="The bearer token to try it with.")] = None,
) -> None:
    """Check the settings, the database and the optional parts; with a URL, an MCP handshake too."""
    try:
        parts = {"settings": _settings(), **call(health_check).parts}
    except NotFound as absence:
        if not url:
            raise
        parts = {"database": Part(status="missing", detail=absence.message)}  # the service may run elsewhere
    if url:
        parts["mcp"] = _handshake(_mcp_address(url), token)
    for name, part in parts.items():
        typer.echo(f"{part.status:8}{name}: {part.detail}")
    raise typer.Exit(any(part.status == "failed" for part in parts.values()))


def _settings() -> Part:
    service = open_service(create=False)
    if absent := [str(folder) for folder in service.settings.import_dirs if not folder.is_dir()]:
        return Part(status="failed", detail=f"TEACHDESK_IMPORT_DIRS names no folder at {', '.join(absent)}.")
    mode = "single-teacher mode" if single_teacher(service) else "callers need a token"
    return Part(status="ok", detail=f"data in {service.settings.home}; {service.settings.timezone}; {mode}")


def _mcp_address(url: str) -> str:
    full = url if "://" in url else f"http://{url}"
    return full if urlsplit(full).path.strip("/") else full.rstrip("/") + "/mcp"


def _handshake(url: str, token: str | None) -> Part:
    try:
        # An MCP client hides the body of a refusal, so a plain request goes first.
        problem = _refusal(url, token)
        if problem is None:
            return Part(status="ok", detail=f"{url} offers {asyncio.run(_count_tools(url, token))} tools")
    except AppError as error:
        problem = error.message
    except Exception as error:
        problem = f"{url} does not speak MCP ({error}). The address should end in /mcp or /mcp/<view>."
    return Part(status="failed", detail=problem)


def _refusal(url: str, token: str | None) -> str | None:
    import httpx

    from services.fetching.proxies import new_client

    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        with new_client(timeout=_SECONDS) as client:
            reply = client.post(url, json=_PING, headers=headers)
    except httpx.TransportError as error:
        return f"Nothing answers at {url} ({error}). Start `teachdesk serve`, and check the host and port."
    if reply.is_success:
        return None
    if reply.is_redirect:
        return f"{url} redirects to {reply.headers['location']}. Give MCP clients that address."
    advice = " Pass the token with --token." if reply.status_code == 401 else ""
    return f"{url} answered {reply.status_code}: {reply.text[:400]}{advice}"


async def _count_tools(url: str, token: str | None) -> int:
    import httpx2
    from fastmcp import Client
    from fastmcp.client.transports import StreamableHttpTransport

    from services.fetching.proxies import DIRECT

    direct = partial(httpx2.AsyncClient, mounts=DIRECT)
    transport = StreamableHttpTransport(url, auth=token, httpx_client_factory=direct)
    async with Client(transport, timeout=_SECONDS) as client:
        return len(await client.list_tools())
