"""A place for an unfinished database. It holds a whole school's data, so it must not outlast its maker."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from storage.engine import translated_errors
from storage.errors import InvalidInput, StorageFull

_PREFIX, _DRAFT, _LOCK = ".teachdesk-", "draft.db", "lock"


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """A path on the same disk as `folder`. Whatever is still there afterwards is removed."""
    try:
        remove_abandoned(folder)
        with (
            translated_errors(),
            TemporaryDirectory(dir=folder, prefix=_PREFIX) as made,
            FileLock(Path(made, _LOCK)),
        ):
            yield Path(made, _DRAFT)
    except (OSError, sqlite3.OperationalError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        kind = StorageFull if "full" in reason or "space" in reason else InvalidInput
        raise kind(f"Cannot write in {folder}: {reason}. Nothing was changed.") from error


def remove_abandoned(folder: Path) -> int:
    """Remove the drafts of processes that were killed. A living process holds its draft's lock."""
    removed = 0
    for draft in list(folder.glob(f"{_PREFIX}*/{_DRAFT}")):
        with suppress(OSError):  # the lock is held, or the draft is another user's
            with FileLock(draft.with_name(_LOCK), timeout=0):
                pass
            shutil.rmtree(draft.parent)
            removed += 1
    return removed
