"""Agents that connect through OAuth: registrations, the connections that users allow, and secrets."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Row, Select, bindparam, delete, select
from sqlalchemy import Connection as DbConnection
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from storage.accounts import Account
from storage.base import Base, Condition


class OAuthClient(Base):
    __tablename__ = "oauth_clients"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    registration: Mapped[dict[str, Any]] = mapped_column(JSON)
    registered_at: Mapped[datetime]
    # Once a user has allowed it, it is kept: a client remembers its id and does not register again.
    was_allowed: Mapped[bool] = mapped_column(default=False)


class Connection(Base):
    __tablename__ = "oauth_connections"

    id: Mapped[str] = mapped_column(primary_key=True)
    client_id: Mapped[str] = mapped_column(ForeignKey("oauth_clients.id"), index=True)
    # None until a user allows it.
    account_id: Mapped[str | None] = mapped_column(ForeignKey("accounts.id"), index=True)
    resource: Mapped[str]
    request: Mapped[dict[str, Any]] = mapped_column(JSON)
    made_at: Mapped[datetime]
    renewed_at: Mapped[datetime]

    client: Mapped[OAuthClient] = relationship(lazy="joined")
    account: Mapped[Account | None] = relationship(lazy="joined")


class Secret(Base):
    """A request for consent, a code, an access token or a refresh token, by its SHA-256."""

    __tablename__ = "oauth_secrets"

    digest: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]
    connection_id: Mapped[str] = mapped_column(ForeignKey("oauth_connections.id"), index=True)
    expires_at: Mapped[datetime]
    spent_at: Mapped[datetime | None]

    connection: Mapped[Connection] = relationship(lazy="joined")


_BY_ACCESS_TOKEN = (
    select(Account.id, Account.name, Account.role, Secret.expires_at, Connection.resource)
    .join(Connection, Connection.account_id == Account.id)
    .join(Secret, Secret.connection_id == Connection.id)
    .where(Secret.digest == bindparam("digest"), Secret.kind == "access", ~Account.disabled)
)


def find_holder(connection: DbConnection, digest: str) -> Row[str, str, str, datetime, str] | None:
    return connection.execute(_BY_ACCESS_TOKEN, {"digest": digest}).first()


def list_live(db: Session, account_id: str | None, now: datetime) -> Sequence[Connection]:
    """The latest first; with no account, everyone's."""
    whose = Connection.account_id == account_id if account_id else Connection.account_id.is_not(None)
    live = Connection.id.in_(select(Secret.connection_id).where(Secret.expires_at > now))
    return db.scalars(select(Connection).where(whose, live).order_by(Connection.made_at.desc())).all()


def remove(db: Session, connection_id: str) -> None:
    _remove(db, Connection.id == connection_id)


def remove_all_of(db: Session, account_id: str) -> None:
    _remove(db, Connection.account_id == account_id)


def keep_newest_strangers(db: Session, most: int) -> None:
    """Anyone can register and ask for consent, so only so many of each wait for a user's word."""
    asking = select(Connection.id).where(Connection.account_id.is_(None))
    _remove(db, Connection.id.in_(list(db.scalars(asking.order_by(Connection.made_at.desc()).offset(most)))))
    _remove_clients(db, _strangers().order_by(OAuthClient.registered_at.desc()).offset(most))


def remove_ended(db: Session, now: datetime, registered_before: datetime) -> int:
    """Expired secrets, the connections that have none left, and old clients that nobody allowed."""
    db.execute(delete(Secret).where(Secret.expires_at < now))
    ended = _remove(db, Connection.id.not_in(select(Secret.connection_id)))
    _remove_clients(db, _strangers().where(OAuthClient.registered_at < registered_before))
    return ended


def _strangers() -> Select[str]:
    return select(OAuthClient.id).where(~OAuthClient.was_allowed)


def _remove_clients(db: Session, which: Select[str]) -> None:
    if ids := list(db.scalars(which)):
        _remove(db, Connection.client_id.in_(ids))
        db.execute(delete(OAuthClient).where(OAuthClient.id.in_(ids)))


def _remove(db: Session, which: Condition) -> int:
    db.execute(delete(Secret).where(Secret.connection_id.in_(select(Connection.id).where(which))))
    return db.connection().execute(delete(Connection).where(which)).rowcount
