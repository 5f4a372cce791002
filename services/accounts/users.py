"""Managing accounts."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from services.accounts import identity, passwords
from services.accounts.teachers import ensure_teacher, find_teacher
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Model, labelled
from storage import accounts, oauth
from storage.accounts import FIRST_ADMIN, Account
from storage.errors import Conflict, NotFound
from storage.schema import merge_accounts

Role = Annotated[
    Literal["admin", "teacher", "frontdesk"],
    labelled({"管理员": "admin", "老师": "teacher", "前台": "frontdesk"}),
]
Password = Annotated[str, StringConstraints(min_length=8, max_length=200)]


class User(Model):
    name: str
    role: str
    state: Literal["active", "disabled", "no credentials"]
    token: str | None = Field(None, description="Shown only when it is made.")


def _user(account: Account, token: str | None = None) -> User:
    if account.disabled:
        return User(name=account.name, role=account.role, state="disabled")
    state: Literal["active", "no credentials"] = "active" if account.added_at else "no credentials"
    return User(name=account.name, role=account.role, state=state, token=token)


def _added(ctx: Context, name: str) -> Account:
    account = find_teacher(ctx, name)
    if account is None or account.added_at is None:
        raise NotFound(f"There is no user {name!r}. Make one with `teachdesk user add NAME --role teacher`.")
    return account


@operation(access="admin", write=True)
def add_user(ctx: Context, *, name: str, role: Role) -> User:
    """Make a user and their first token. A teacher whom the timetable already names keeps their classes."""
    ctx.lock("accounts")
    account = ensure_teacher(ctx, name)
    if account.added_at:
        raise Conflict(
            f"{account.name} is already a user. `teachdesk user token` makes them a new token.",
            zh=f"{account.name}已经有账号了。",
        )
    if account.id == FIRST_ADMIN and role != "admin":
        raise Conflict(
            f"{account.name!r} is the built-in admin's name. Choose another, or use --role admin.",
            zh="这个名字留给管理员，请换一个。",
        )
    built_in = ctx.db.get_one(Account, FIRST_ADMIN)
    if role == "admin" and built_in.added_at is None and account is not built_in:
        merge_accounts(ctx.db, account, built_in)
        built_in.name, built_in.name_key = account.name, account.name_key
        account = built_in
    account.role, account.added_at = role, ctx.now()
    ctx.audit(f"added {account.name} as {role}")
    return _user(account, identity.issue(ctx, account.id, "token"))


@operation(access="admin", write=True, manual=True)
def add_first_user(ctx: Context, *, name: str, role: Role) -> User | None:
    """`add_user`, unless there is a user already. Replicas that start together make one between them."""
    with ctx.transaction(write=True, audited=False) as tx:
        tx.lock("accounts")
        return None if accounts.has_users(tx.db) else add_user(tx, name=name, role=role)


@operation(access="admin")
def list_users(ctx: Context) -> list[User]:
    """Every account."""
    return [_user(account) for account in accounts.list_accounts(ctx.db)]


@operation(access="admin", write=True)
def renew_token(ctx: Context, *, name: str, keep_old: bool = False) -> User:
    """Make a new token; unless kept, the old ones stop working, with the sign-ins and connections."""
    account = _added(ctx, name)
    if account.disabled:
        raise Conflict(
            f"{account.name} is disabled. Run `teachdesk user enable` first.", zh="请先启用这个账号。"
        )
    if not keep_old:
        accounts.revoke(ctx.db, account.id, "token", "cookie")
        oauth.remove_all_of(ctx.db, account.id)
    ctx.audit(f"made a token for {account.name}")
    return _user(account, identity.issue(ctx, account.id, "token"))


@operation(access="admin", write=True, manual=True)
def set_password(ctx: Context, *, name: str, password: Password) -> User:
    """Set the password for the pages, and end the user's sign-ins and connections."""
    hashed = passwords.hashed(password)
    with ctx.transaction(write=True) as tx:
        account = _added(tx, name)
        account.password_hash = hashed
        accounts.revoke(tx.db, account.id, "cookie")
        oauth.remove_all_of(tx.db, account.id)
        tx.audit(f"set the password of {account.name}")
        return _user(account)


@operation(access="admin", write=True)
def set_disabled(ctx: Context, *, name: str, disabled: bool) -> User:
    """Shut a user out, or let them back in. Their records stay."""
    account = _added(ctx, name)
    account.disabled = disabled
    accounts.revoke(ctx.db, account.id, "cookie")
    if disabled:
        oauth.remove_all_of(ctx.db, account.id)
    ctx.audit(f"{'disabled' if disabled else 'enabled'} {account.name}")
    return _user(account)
