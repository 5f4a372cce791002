"""Storing files and deciding who may read them. Each function joins the open transaction, or opens one."""

import hashlib
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from services.core import limits
from services.core.context import Context
from services.files import exports
from services.files.schemas import Exported, InputFile
from storage import files
from storage.errors import Forbidden, InvalidInput, NotFound, TooLarge
from storage.files import Blob, StoredFile, Use

_HANDLE = re.compile(r"(?:upload|asset):(.*)", re.DOTALL)
_UNFIT_IN_NAME = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]')


def check_size(size: int, name: str) -> None:
    if size > limits.FILE_BYTES:
        most = limits.FILE_BYTES // limits.MB
        raise TooLarge(
            f"{name} is larger than the limit of {most} MB a file.", zh=f"文件超过 {most} MB 的上限。"
        )


def safe_name(name: str) -> str:
    """A name that every file system takes and that cannot leave its folder."""
    cleaned = _UNFIT_IN_NAME.sub("_", name).strip(". ") or "file"
    return cleaned if len(cleaned) <= 80 else cleaned[:68] + "…" + cleaned[-10:]


def put(ctx: Context, data: bytes, *, name: str, media_type: str) -> str:
    """Store bytes as the caller's, and return their SHA-256."""
    return put_all(ctx, [StoredFile(name, media_type, data)])[0]


def put_all(ctx: Context, given: Iterable[StoredFile]) -> list[str]:
    """Store files as the caller's, in two statements for all, and return each one's SHA-256."""
    named = [
        (hashlib.sha256(file.data).hexdigest(), replace(file, name=safe_name(file.name))) for file in given
    ]
    if named:
        with ctx.transaction(write=True, audited=False) as tx:
            files.add_all(tx.db, dict(named), tx.actor.id, tx.now())
    return [sha256 for sha256, _ in named]


def readable(ctx: Context, sha256s: Collection[str]) -> set[str]:
    """Those of the files that exist and that the caller may read."""
    if not sha256s:
        return set()
    with ctx.transaction() as tx:
        return files.readable(tx.db, sha256s, None if ctx.actor.is_admin else ctx.actor.id)


def require_readable(ctx: Context, sha256: str) -> None:
    if not readable(ctx, [sha256]):
        raise NotFound(f"There is no file {sha256[:70]!r}. Upload it again.", zh="找不到这个文件。")


def read(ctx: Context, sha256: str) -> StoredFile:
    with ctx.transaction() as tx:
        require_readable(tx, sha256)
        blob = tx.db.get_one(Blob, sha256)
        return StoredFile(files.find_name(tx.db, sha256, ctx.actor.id) or sha256, blob.media_type, blob.data)


def read_all(ctx: Context, sha256s: Collection[str]) -> dict[str, bytes]:
    """The bytes of those that the caller may read."""
    with ctx.transaction() as tx:
        return files.contents(tx.db, readable(tx, sha256s))


def attach(
    ctx: Context, kind: str, record_id: str, sha256s: Iterable[str], *, owner_id: str, shared: bool = False
) -> None:
    """Say which files a record uses from now on. Naming a file never gains the right to read it."""
    attach_all(ctx, kind, [Use(record_id, set(sha256s), owner_id, shared)])


def attach_all(ctx: Context, kind: str, uses: Sequence[Use]) -> None:
    """`attach` for many records of one kind."""
    record_ids = [use.record_id for use in uses]
    wanted = {(use.record_id, sha256) for use in uses for sha256 in use.sha256s}
    new = {sha256 for _, sha256 in wanted and wanted - files.list_uses(ctx.db, kind, record_ids)}
    if missing := new - readable(ctx, new):
        raise NotFound(
            f"There is no picture asset:{min(missing)}. Store it with upload_image first.",
            zh="找不到引用的图片。",
        )
    files.remove_uses(ctx.db, kind, *record_ids)
    files.add_uses(ctx.db, kind, uses)


def lend(ctx: Context, kind: str, record_id: str, sha256s: Iterable[str]) -> None:
    """Let the caller read files of a record that they may see. Check first that its owner may read them."""
    files.add_uses(ctx.db, kind, [Use(record_id, set(sha256s), ctx.actor.id)])


def url_of(ctx: Context, sha256: str) -> str:
    return ctx.url(f"/files/{sha256}")


def export(ctx: Context, data: bytes, *, name: str, media_type: str) -> Exported:
    sha256 = put(ctx, data, name=name, media_type=media_type)
    path = str(exports.write_copy(ctx, safe_name(name), data)) if ctx.local else None
    return Exported(file=f"upload:{sha256}", url=url_of(ctx, sha256), path=path)


def sha256_of(file: str) -> str | None:
    """The stored file that a `file` argument names; None for a path."""
    handle = _HANDLE.fullmatch(file.strip())
    return handle[1] if handle else None


def read_input(ctx: Context, file: str) -> InputFile:
    """The bytes that a `file` argument names."""
    if (sha256 := sha256_of(file)) is not None:
        stored = read(ctx, sha256)
        return InputFile(stored.name, stored.data)
    if re.match(r"(?i)(https?|ftp)://", file):
        raise InvalidInput("The server fetches no URL. Download the file, then send it with upload_file.")
    try:
        path = _permitted_path(ctx, file)
        if not path.is_file():
            raise NotFound(f"There is no file at {file}.")
        check_size(path.stat().st_size, path.name)
        return InputFile(path.name, path.read_bytes())
    except (OSError, RuntimeError) as error:
        raise InvalidInput(f"{file[:200]} cannot be read: {getattr(error, 'strerror', error)}.") from error


def _permitted_path(ctx: Context, file: str) -> Path:
    if ctx.local:
        return Path(file).expanduser()
    folders = [folder.resolve() for folder in ctx.settings.import_dirs]
    candidates = [(folder / file).resolve() for folder in folders]
    inside = [path for path in candidates if any(path.is_relative_to(folder) for folder in folders)]
    if not inside:
        raise Forbidden(
            "Over HTTP a path must lie inside TEACHDESK_IMPORT_DIRS. Send the file with upload_file "
            "or POST /api/files, and pass the `upload:<id>` that comes back."
        )
    return next((path for path in inside if path.is_file()), inside[0])
