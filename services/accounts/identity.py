"""Who is calling. Looked up on every call, so that disabling an account works at once."""

import hashlib
import secrets
from datetime import datetime
from typing import Literal

from services.core.context import NOBODY, Actor, Context
from services.core.names import fold
from services.core.service import Service
from storage import accounts
from storage.accounts import FIRST_ADMIN, Account, Credential
from storage.engine import translated_errors
from storage.errors import Unauthenticated

Kind = Literal["token", "cookie"]


def actor_of(account: Account) -> Actor:
    builtin = account.id == FIRST_ADMIN and account.added_at is None
    return Actor(account.id, account.name, account.role, builtin)


def digest(secret: str) -> str:
    """A secret is 256 random bits, so a fast hash protects it."""
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(ctx: Context, account_id: str, kind: Kind, expires_at: datetime | None = None) -> str:
    secret = "td_" + secrets.token_urlsafe(32)
    ctx.db.add(Credential(digest=digest(secret), kind=kind, account_id=account_id, expires_at=expires_at))
    return secret


def holder_of(service: Service, kind: Kind, secret: str) -> Actor:
    with translated_errors(), service.database.engine.connect() as connection:
        row = accounts.find_holder(connection, kind, digest(secret))
    if row is None or (row.expires_at and row.expires_at <= service.clock()):
        return NOBODY
    return Actor(row.id, row.name, row.role)


def single_teacher(service: Service) -> Actor | None:
    """The built-in admin, while the service has no users and no public address."""
    if service.settings.public_url:
        return None
    with translated_errors(), service.database.engine.connect() as connection:
        if accounts.has_users(connection):
            return None
    return BUILT_IN_ADMIN


BUILT_IN_ADMIN = Actor(FIRST_ADMIN, "admin", "admin", builtin=True)


def local_actor(service: Service, name: str | None) -> Actor:
    """Whom stdio and the command line act as: the named account, else the first admin who is not disabled."""
    with service.database.transaction(write=False) as db:
        if name:
            account = accounts.find_by_name(db, fold(name))
            if account is None or account.disabled:
                raise Unauthenticated(
                    f"The account {name!r} is unknown or disabled. "
                    "See `teachdesk user list`, and check TEACHDESK_USER."
                )
            return actor_of(account)
        first = db.get_one(Account, FIRST_ADMIN)
        others = (a for a in accounts.list_accounts(db) if a.role == "admin" and not a.disabled)
        return actor_of(next(others, first) if first.disabled else first)
