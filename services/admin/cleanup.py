"""Removes what nobody can need any more. A serving process does it every few hours."""

import logging
from datetime import timedelta

from services.admin import replies, scratch
from services.core.context import NOBODY, Context
from services.core.operation import operation
from services.core.retries import KEYLESS
from services.core.service import Service
from services.faculty import saved
from services.files import exports
from services.records.papers import erase_deleted
from services.schedule.people import roster_upload
from storage import expiry, files, oauth
from storage.errors import AppError

UNUSED_FILE_LIFE = timedelta(days=30)
INTERVAL = timedelta(hours=6)


@operation(access="admin", write=True, slow=True, destructive=True)
def clean_up(ctx: Context) -> dict[str, int]:
    """Remove old deleted papers, old files that no record uses, and expired sign-ins and caches."""
    now, yesterday, long_ago = ctx.now(), ctx.now() - timedelta(days=1), ctx.now() - UNUSED_FILE_LIFE
    removed = {
        "export copies": exports.remove_copies(ctx, long_ago),
        "abandoned drafts": scratch.remove_abandoned(ctx.settings.home),
    }
    with ctx.transaction(write=True, audited=False) as tx:
        tx.lock("clean-up")
        removed |= {
            "deleted papers": erase_deleted(tx, long_ago),
            "files": files.remove_unused(tx.db, long_ago),
            "read rosters": expiry.remove_remembered(tx.db, roster_upload.KEY_PREFIX, long_ago),
            "faculty pages": saved.prune(tx),
            "sign-ins": expiry.remove_sign_ins(tx.db, now),
            "sign-in attempts": expiry.remove_sign_in_attempts(tx.db, yesterday),
            "remembered calls": expiry.remove_remembered(tx.db, KEYLESS, yesterday),
            "kept results": expiry.remove_remembered(tx.db, replies.KEY_PREFIX, now - replies.LIFE),
            "connections": oauth.remove_ended(tx.db, now, long_ago),
        }
        if removed["files"]:
            tx.audit(f"removed {removed['files']} unused files")
    ctx.service.database.empty_log()
    return removed


def clean_up_unattended(service: Service) -> None:
    try:
        clean_up(Context(service, NOBODY, action="clean_up"))
    except AppError as error:
        logging.getLogger("teachdesk").warning("clean-up will be tried again later: %s", error.message)
