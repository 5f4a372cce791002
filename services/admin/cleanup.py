"""Removes what nobody can need any more. A serving process does it every few hours."""

import logging
from datetime import timedelta

from sqlalchemy import Delete, delete, exists, select

from services.core.context import NOBODY, Context
from services.core.operation import operation
from services.core.retries import KEYLESS
from services.core.service import Service
from services.faculty import saved
from storage.accounts import Credential, SignInAttempt
from storage.audit import RememberedCall
from storage.errors import AppError
from storage.files import Blob, FileOwner, FileUse

UNUSED_FILE_LIFE = timedelta(days=30)
INTERVAL = timedelta(hours=6)


@operation(access="admin", write=True, slow=True, destructive=True)
def clean_up(ctx: Context) -> dict[str, int]:
    """Remove old uploads and exports that no record uses, and expired sign-ins and caches."""
    now, yesterday = ctx.now(), ctx.now() - timedelta(days=1)
    with ctx.transaction(write=True, audited=False) as tx:
        tx.lock("clean-up")
        removed = {
            "files": _unused_files(tx),
            "faculty pages": saved.prune(tx),
            "sign-ins": _removed(tx, delete(Credential).where(Credential.expires_at < now)),
            "sign-in attempts": _removed(tx, delete(SignInAttempt).where(SignInAttempt.at < yesterday)),
            "remembered calls": _removed(
                tx,
                delete(RememberedCall).where(
                    RememberedCall.key.startswith(KEYLESS), RememberedCall.at < yesterday
                ),
            ),
        }
        if removed["files"]:
            tx.audit(f"removed {removed['files']} unused files")
    return removed


def clean_up_unattended(service: Service) -> None:
    try:
        clean_up(Context(service, NOBODY, action="clean_up"))
    except AppError as error:
        logging.getLogger("teachdesk").warning("clean-up will be tried again later: %s", error.message)


def _removed(ctx: Context, statement: Delete) -> int:
    return ctx.db.connection().execute(statement).rowcount


def _unused_files(ctx: Context) -> int:
    used = exists(select(FileUse.sha256).where(FileUse.sha256 == FileOwner.sha256))
    _removed(ctx, delete(FileOwner).where(FileOwner.stored_at < ctx.now() - UNUSED_FILE_LIFE, ~used))
    wanted = [
        exists(select(holder.sha256).where(holder.sha256 == Blob.sha256)) for holder in (FileOwner, FileUse)
    ]
    return _removed(ctx, delete(Blob).where(*(~condition for condition in wanted)))
