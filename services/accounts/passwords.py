"""Checking a password, with a limit on attempts that holds across workers."""

from datetime import timedelta

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from services.accounts.identity import actor_of
from services.core.context import Actor, Context
from services.core.names import fold
from storage import accounts
from storage.accounts import SignInAttempt
from storage.errors import RateLimited, Unauthenticated

WINDOW = timedelta(minutes=15)
ATTEMPTS_PER_NAME = 5
ATTEMPTS_PER_ADDRESS = 50  # a whole school may share one address

_hasher = PasswordHasher()


def hashed(password: str) -> str:
    return _hasher.hash(password)


def check(ctx: Context, name: str, password: str, address: str) -> Actor:
    """The account that a name and password open. Call it outside a transaction: hashing is slow."""
    name_key = fold(name)[:200]
    # The attempt is counted before it is judged, so that simultaneous guesses cannot slip past the limit.
    with ctx.transaction(write=True, audited=False) as tx:
        _count_attempt(tx, name_key, address)
        account = accounts.find_by_name(tx.db, name_key)
    if not _matches(account.password_hash if account else None, password) or not account or account.disabled:
        raise Unauthenticated(
            "Wrong name or password. An admin sets one with `teachdesk user password NAME`.",
            zh="用户名或密码不对。",
        )
    with ctx.transaction(write=True, audited=False) as tx:
        accounts.forget_attempts(tx.db, name_key)
    return actor_of(account)


def _count_attempt(ctx: Context, name_key: str, address: str) -> None:
    ctx.lock("sign-in")
    since = ctx.now() - WINDOW
    if (
        accounts.count_attempts(ctx.db, since, name_key=name_key) >= ATTEMPTS_PER_NAME
        or accounts.count_attempts(ctx.db, since, address=address) >= ATTEMPTS_PER_ADDRESS
    ):
        minutes = WINDOW // timedelta(minutes=1)
        raise RateLimited(
            f"Too many wrong passwords. Wait {minutes} minutes, or use a token.",
            zh=f"密码错误次数过多，请 {minutes} 分钟后再试，或改用令牌登录。",
        )
    ctx.db.add(SignInAttempt(name_key=name_key, address=address, at=ctx.now()))


def _matches(stored: str | None, password: str) -> bool:
    if stored is None:
        hashed(password)  # take as long as for a known name
        return False
    try:
        return _hasher.verify(stored, password)
    except VerificationError:
        return False
