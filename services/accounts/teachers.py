"""Teachers as a timetable names them: accounts, found by name."""

from services.core.context import Context
from services.core.names import fold
from storage import accounts
from storage.accounts import Account
from storage.base import new_id
from storage.errors import InvalidInput

NAME_LENGTH = 100


def find_teacher(ctx: Context, name: str) -> Account | None:
    return accounts.find_by_name(ctx.db, fold(name))


def ensure_teacher(ctx: Context, name: str) -> Account:
    """The account of that name; a new one has no credentials until `teachdesk user add` names it."""
    if known := find_teacher(ctx, name):
        return known
    if not 0 < len(fold(name)) <= NAME_LENGTH:
        raise InvalidInput(f"A teacher's name has 1 to {NAME_LENGTH} characters.")
    account = Account(id=new_id("u"), name=name.strip(), name_key=fold(name), role="teacher")
    ctx.db.add(account)
    ctx.db.flush()
    return account
