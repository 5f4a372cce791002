"""What OAuth keeps: registrations, requests for consent, codes and tokens. FastMCP speaks the protocol."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic_core import to_json

from services.accounts import identity
from services.core.addresses import is_loopback
from services.core.context import NOBODY, Actor, Context
from services.core.service import Service
from storage import oauth
from storage.base import new_id
from storage.engine import translated_errors
from storage.errors import InvalidInput
from storage.oauth import Connection, OAuthClient, Secret

Kind = Literal["consent", "code", "access", "refresh"]
LIVES: dict[Kind, timedelta] = {
    "consent": timedelta(minutes=30),
    "code": timedelta(minutes=5),
    "access": timedelta(hours=1),
    "refresh": timedelta(days=90),
}
PREFIX = "tdo_"
LOCK = "accounts"
MOST_STRANGERS = 1000
_MOST_BYTES = 8000
# Two requests of one client may refresh at once. The later is refused, but is no sign of theft.
_SAME_MOMENT = timedelta(minutes=1)
_NO_DESTINATION = ("", "javascript", "vbscript", "data", "blob", "file", "about", "ftp", "ws", "wss")


@dataclass(frozen=True)
class Grant:
    client_id: str
    request: dict[str, Any]


def holder_of(service: Service, token: str, address: str) -> Actor:
    """An access token opens the address that it was asked for, and those below it."""
    with translated_errors(), service.database.engine.connect() as connection:
        row = oauth.find_holder(connection, identity.digest(token))
    if row is None or row.expires_at <= service.clock() or not f"{address}/".startswith(f"{row.resource}/"):
        return NOBODY
    return Actor(row.id, row.name, row.role)


def register(ctx: Context, registration: dict[str, Any]) -> None:
    _check_size(registration)
    for address in registration["redirect_uris"]:
        parts = urlsplit(address)
        in_the_clear = parts.scheme == "http" and not is_loopback(parts.hostname or "")
        if parts.scheme in _NO_DESTINATION or in_the_clear or parts.fragment:
            raise InvalidInput(
                "A redirect address is https, http on loopback, or an app's own, with no fragment."
            )
    name = " ".join((registration.get("client_name") or "").split())[:60]
    with ctx.transaction(write=True, audited=False) as tx:
        tx.lock(LOCK)
        oauth.keep_newest_strangers(tx.db, MOST_STRANGERS - 1)
        tx.db.add(
            OAuthClient(
                id=registration["client_id"], name=name, registration=registration, registered_at=tx.now()
            )
        )


def find_registration(ctx: Context, client_id: str) -> dict[str, Any] | None:
    with ctx.transaction() as tx:
        client = tx.db.get(OAuthClient, client_id) if client_id.isprintable() else None
        return client.registration if client else None


def ask_for_consent(ctx: Context, client_id: str, resource: str, request: dict[str, Any]) -> str:
    """The secret by which the consent page knows the request."""
    _check_size(request)
    with ctx.transaction(write=True, audited=False) as tx:
        tx.lock(LOCK)
        asked = Connection(
            id=new_id("cn"),
            client_id=client_id,
            resource=resource,
            request=request,
            made_at=tx.now(),
            renewed_at=tx.now(),
        )
        secret = issue(tx, asked, "consent")
        oauth.keep_newest_strangers(tx.db, MOST_STRANGERS)
        return secret


def find_grant(ctx: Context, kind: Kind, secret: str) -> Grant | None:
    """A spent secret is found too, so that `exchange` learns of its second use."""
    with ctx.transaction() as tx:
        found = find_secret(tx, kind, secret)
        return Grant(found.connection.client_id, found.connection.request) if found else None


def exchange(ctx: Context, kind: Kind, secret: str) -> tuple[str, str] | None:
    """An access token and a refresh token, once for each code or refresh token."""
    with ctx.transaction(write=True, audited=False) as tx:
        tx.lock(LOCK)
        found = find_secret(tx, kind, secret)
        if found is None or found.connection.account is None or found.connection.account.disabled:
            return None
        if found.spent_at:
            if kind == "code" or tx.now() - found.spent_at > _SAME_MOMENT:
                oauth.remove(tx.db, found.connection_id)  # two parties hold it, and one is a thief
            return None
        found.spent_at = found.connection.renewed_at = tx.now()
        return issue(tx, found.connection, "access"), issue(tx, found.connection, "refresh")


def revoke(ctx: Context, kind: Kind, secret: str) -> None:
    with ctx.transaction(write=True, audited=False) as tx:
        tx.lock(LOCK)
        if found := find_secret(tx, kind, secret):
            oauth.remove(tx.db, found.connection_id)


def find_secret(ctx: Context, kind: Kind, secret: str) -> Secret | None:
    found = ctx.db.get(Secret, identity.digest(secret))
    return found if found and found.kind == kind and found.expires_at > ctx.now() else None


def issue(ctx: Context, connection: Connection, kind: Kind) -> str:
    secret = PREFIX + secrets.token_urlsafe(32)
    expires_at = ctx.now() + LIVES[kind]
    ctx.db.add(
        Secret(digest=identity.digest(secret), kind=kind, connection=connection, expires_at=expires_at)
    )
    return secret


def _check_size(sent: dict[str, Any]) -> None:
    if len(to_json(sent)) > _MOST_BYTES:
        raise InvalidInput(f"The request is larger than {_MOST_BYTES} bytes.")
