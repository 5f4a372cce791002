"""The copies of exports that local callers get as paths, in the data folder."""

import hashlib
import os
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from services.core.context import Context
from storage.errors import StorageFull


def write_copy(ctx: Context, name: str, data: bytes) -> Path:
    """A copy that someone has edited in place is theirs, so the new one goes beside it."""
    first = _folder(ctx) / _mark(data) / name
    names = (first.with_stem(f"{first.stem} ({n})") if n > 1 else first for n in count(1))
    try:
        path = next(path for path in names if not path.exists() or _is_unedited(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():  # an equal copy may be open in Word, which then forbids writing
            path.write_bytes(data)
        os.utime(path, (ctx.now().timestamp(),) * 2)
    except OSError as error:
        raise StorageFull(f"Could not write {first}: {error.strerror}.") from error
    return path


def remove_copies(ctx: Context, written_before: datetime) -> int:
    """Remove old copies, but none that was edited and nothing else that was put there."""
    removed = 0
    for path in list(_folder(ctx).glob("*/*")):
        with suppress(OSError):  # it is open in Word, or its folder holds more
            if path.stat().st_mtime < written_before.timestamp() and _is_unedited(path):
                path.unlink()
                removed += 1
                path.parent.rmdir()
    return removed


def _folder(ctx: Context) -> Path:
    return ctx.settings.home / "exports"


def _mark(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _is_unedited(path: Path) -> bool:
    return path.parent.name == _mark(path.read_bytes())
