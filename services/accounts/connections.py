"""A user's say over the agents that connect through OAuth: allowing one, seeing them, and ending one."""

from datetime import datetime
from urllib.parse import urlsplit

from services.accounts import granting
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Model
from storage import oauth
from storage.errors import Forbidden, NotFound
from storage.oauth import Connection, Secret


class Connected(Model):
    id: str
    # What the client calls itself. Only `returns_to` says who it is.
    client_name: str
    returns_to: str
    resource: str
    user: str
    made_at: datetime
    renewed_at: datetime


class Decision(Model):
    redirect_uri: str
    state: str | None
    code: str | None


@operation(access="frontdesk")
def load_consent(ctx: Context, *, asking: str) -> Connected:
    """Who is asking to act as the caller."""
    return _described(_open_request(ctx, asking).connection)


@operation(access="frontdesk", write=True)
def decide_consent(ctx: Context, *, asking: str, allow: bool) -> Decision:
    """Allow or refuse, once. A refusal has no code."""
    ctx.lock(granting.LOCK)
    if ctx.actor.builtin:
        raise Forbidden("Single-teacher mode needs no consent.", zh="单人模式不需要授权。")
    secret = _open_request(ctx, asking)
    connection, code = secret.connection, None
    request, destination = connection.request, _described(connection).returns_to
    if allow:
        ctx.db.delete(secret)
        connection.account_id, connection.client.was_allowed = ctx.actor.id, True
        code = granting.issue(ctx, connection, "code")
    else:
        oauth.remove(ctx.db, connection.id)
    ctx.audit(f"{'allowed' if allow else 'refused'} {destination}")
    return Decision(redirect_uri=request["redirect_uri"], state=request["state"], code=code)


@operation(access="frontdesk")
def list_connections(ctx: Context) -> list[Connected]:
    """The caller's; an admin sees everyone's."""
    whose = None if ctx.actor.is_admin else ctx.actor.id
    return [_described(connection) for connection in oauth.list_live(ctx.db, whose, ctx.now())]


@operation(access="frontdesk", write=True)
def end_connection(ctx: Context, *, connection_id: Id) -> None:
    """Its tokens stop working at once."""
    ctx.lock(granting.LOCK)
    connection = ctx.db.get(Connection, connection_id)
    if connection is None or not (ctx.actor.is_admin or connection.account_id == ctx.actor.id):
        raise NotFound(f"There is no connection {connection_id!r}.", zh="没有这个连接，它可能已经断开了。")
    ctx.audit(f"disconnected {_described(connection).returns_to}")
    oauth.remove(ctx.db, connection.id)


def _open_request(ctx: Context, asking: str) -> Secret:
    if (secret := granting.find_secret(ctx, "consent", asking)) is None:
        raise NotFound(
            "This request for consent has been answered, or has expired.",
            zh="这个授权请求已经处理过，或已过期。请回到助手里重新连接。",
        )
    return secret


def _described(connection: Connection) -> Connected:
    back = urlsplit(connection.request["redirect_uri"])
    return Connected(
        id=connection.id,
        client_name=connection.client.name,
        returns_to=f"{back.scheme}://{back.hostname or ''}",
        resource=connection.resource,
        user=connection.account.name if connection.account else "",
        made_at=connection.made_at,
        renewed_at=connection.renewed_at,
    )
