"""Signing in: to the pages with a cookie, and to a stdio session."""

from dataclasses import replace
from datetime import timedelta
from typing import Annotated

from pydantic import Field

from services.accounts import identity, passwords
from services.core.context import NOBODY, Context
from services.core.names import fold
from services.core.operation import operation
from services.core.schemas import Model
from storage import accounts
from storage.errors import InvalidInput, Unauthenticated

COOKIE_LIFE = timedelta(days=30)


class Caller(Model):
    teacher_id: str
    username: str
    role: str


@operation(access="teacher", manual=True)
def login(
    ctx: Context,
    *,
    username: Annotated[str, Field(description="Leave empty to ask who is calling.")] = "",
    password: Annotated[str, Field(max_length=200, description="Over stdio only.")] = "",
) -> Caller:
    """Report which account is calling. Over stdio, a name and password switch to that account.

    Over HTTP nothing needs signing in: the bearer token says who you are.
    """
    actor = ctx.actor
    if password or (username and fold(username) != fold(actor.name)):
        if ctx.switch_account is None:
            raise InvalidInput(
                "HTTP keeps no session, so login cannot switch account or take a password. Send "
                "`Authorization: Bearer <token>` instead; `teachdesk user token NAME` makes a token."
            )
        actor = passwords.check(ctx, username, password, "stdio")
        ctx.switch_account(actor)
    return Caller(teacher_id=actor.id, username=actor.name, role=actor.role)


@operation(access="anyone", write=True, slow=True)
def sign_in(ctx: Context, *, username: str, password: str, token: str, address: str) -> str:
    """Trade a token, or a name and password, for a cookie."""
    if token.strip():
        actor = identity.holder_of(ctx.service, "token", token.strip())
        if actor is NOBODY:
            raise Unauthenticated("That token is not valid.", zh="令牌无效，或账号已停用。")
    else:
        actor = passwords.check(ctx, username, password, address)
    with replace(ctx, actor=actor).transaction(write=True) as tx:
        return identity.issue(tx, actor.id, "cookie", ctx.now() + COOKIE_LIFE)


@operation(access="frontdesk", write=True)
def sign_out(ctx: Context, *, cookie: str) -> None:
    """Forget a cookie."""
    accounts.forget_cookie(ctx.db, identity.digest(cookie))
