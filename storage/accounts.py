"""Accounts and what proves them."""

from datetime import datetime

from sqlalchemy import Connection, ForeignKey, Row, bindparam, delete, func, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from storage.base import Base

FIRST_ADMIN = "admin"  # the id of the built-in account, which the first admin takes over


class Account(Base):
    __tablename__ = "accounts"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]
    password_hash: Mapped[str | None]
    # When `user add` made it a user. Teachers who are only named in a timetable have none.
    added_at: Mapped[datetime | None] = mapped_column(index=True)
    disabled: Mapped[bool] = mapped_column(default=False)


class Credential(Base):
    """A bearer token or a sign-in cookie, by its SHA-256."""

    __tablename__ = "credentials"

    digest: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]
    account_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"), index=True)
    expires_at: Mapped[datetime | None]


class SignInAttempt(Base):
    __tablename__ = "sign_in_attempts"

    id: Mapped[int] = mapped_column(primary_key=True)
    name_key: Mapped[str]
    address: Mapped[str]
    at: Mapped[datetime] = mapped_column(index=True)


def find_by_name(db: Session, name_key: str) -> Account | None:
    return db.scalar(select(Account).where(Account.name_key == name_key))


def list_accounts(db: Session) -> list[Account]:
    return list(db.scalars(select(Account).order_by(Account.role, Account.name_key)))


_COLUMNS = (Account.id, Account.name, Account.role)
_BY_CREDENTIAL = (
    select(*_COLUMNS, Credential.expires_at)
    .join(Credential, Credential.account_id == Account.id)
    .where(Credential.digest == bindparam("digest"), Credential.kind == bindparam("kind"), ~Account.disabled)
)
_ANY_USER = select(Account.id).where(Account.added_at.is_not(None))


def find_holder(connection: Connection, kind: str, digest: str) -> Row[str, str, str, datetime | None] | None:
    """The id, name and role of a credential's account, and when it expires. Asked at every request."""
    return connection.execute(_BY_CREDENTIAL, {"digest": digest, "kind": kind}).first()


def has_users(db: Session | Connection) -> bool:
    return db.scalar(_ANY_USER) is not None


def revoke(db: Session, account_id: str, *kinds: str) -> None:
    db.execute(delete(Credential).where(Credential.account_id == account_id, Credential.kind.in_(kinds)))


def forget_cookie(db: Session, digest: str) -> None:
    db.execute(delete(Credential).filter_by(digest=digest, kind="cookie"))


def count_attempts(db: Session, since: datetime, **match: str) -> int:
    query = select(func.count()).select_from(SignInAttempt).filter_by(**match)
    return db.scalar(query.where(SignInAttempt.at > since)) or 0


def forget_attempts(db: Session, name_key: str) -> None:
    db.execute(delete(SignInAttempt).where(SignInAttempt.name_key == name_key))
