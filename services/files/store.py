"""Storing files and deciding who may read them. Each function joins the open transaction, or opens one."""

import hashlib
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from sqlalchemy import delete, select

from services.core import limits
from services.core.context import Context
from services.files.schemas import Exported, InputFile, StoredFile
from storage import files
from storage.errors import Forbidden, InvalidInput, NotFound, StorageFull, TooLarge
from storage.files import Blob, FileOwner, FileUse
from storage.upsert import upsert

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
    sha256 = hashlib.sha256(data).hexdigest()
    with ctx.transaction(write=True, audited=False) as tx:
        blob = upsert(tx.db, Blob).values(sha256=sha256, media_type=media_type, size=len(data), data=data)
        # Updating also locks the row, so that a clean-up cannot remove it under us.
        better = {"media_type": media_type if media_type.startswith("image/") else Blob.media_type}
        tx.db.execute(blob.on_conflict_do_update(index_elements=["sha256"], set_=better))
        naming = {"name": safe_name(name), "stored_at": tx.now()}
        owner = upsert(tx.db, FileOwner).values(sha256=sha256, owner_id=tx.actor.id, **naming)
        tx.db.execute(owner.on_conflict_do_update(index_elements=["sha256", "owner_id"], set_=naming))
    return sha256


def readable(ctx: Context, sha256s: Collection[str]) -> set[str]:
    """Those of the files that exist and that the caller may read."""
    if not sha256s:
        return set()
    with ctx.transaction() as tx:
        return files.readable(tx.db, sha256s, None if ctx.actor.is_admin else ctx.actor.id)


def read(ctx: Context, sha256: str) -> StoredFile:
    with ctx.transaction() as tx:
        if not readable(tx, [sha256]):
            raise NotFound(f"There is no file {sha256[:70]!r}. Upload it again.", zh="找不到这个文件。")
        blob = tx.db.get_one(Blob, sha256)
        return StoredFile(files.find_name(tx.db, sha256, ctx.actor.id) or sha256, blob.media_type, blob.data)


def attach(
    ctx: Context, kind: str, record_id: str, sha256s: Iterable[str], *, owner_id: str, shared: bool = False
) -> None:
    """Say which files a record uses from now on. Naming a file never gains the right to read it."""
    wanted = set(sha256s)
    this_record = (FileUse.kind == kind, FileUse.record_id == record_id)
    kept = wanted and wanted & set(ctx.db.scalars(select(FileUse.sha256).where(*this_record)))
    if missing := wanted - kept - readable(ctx, wanted - kept):
        raise NotFound(
            f"There is no picture asset:{min(missing)}. Store it with upload_image first.",
            zh="找不到引用的图片。",
        )
    ctx.db.execute(delete(FileUse).where(*this_record))
    use = {"kind": kind, "record_id": record_id, "owner_id": owner_id, "shared": shared}
    if wanted:
        ctx.db.execute(upsert(ctx.db, FileUse), [use | {"sha256": sha256} for sha256 in wanted])


def lend(ctx: Context, kind: str, record_id: str, sha256s: Iterable[str]) -> None:
    """Let the caller read files of a record that they may see. Check first that its owner may read them."""
    use = {"kind": kind, "record_id": record_id, "owner_id": ctx.actor.id, "shared": False}
    ctx.db.execute(upsert(ctx.db, FileUse).on_conflict_do_nothing(), [use | {"sha256": s} for s in sha256s])


def url_of(ctx: Context, sha256: str) -> str:
    return ctx.url(f"/files/{sha256}")


def export(ctx: Context, data: bytes, *, name: str, media_type: str) -> Exported:
    sha256 = put(ctx, data, name=name, media_type=media_type)
    path = None
    if ctx.local:
        path = ctx.settings.home / "exports" / sha256[:12] / safe_name(name)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        except OSError as error:
            raise StorageFull(f"Could not write {path}: {error.strerror}.") from error
    return Exported(file=f"upload:{sha256}", url=url_of(ctx, sha256), path=str(path) if path else None)


def read_input(ctx: Context, file: str) -> InputFile:
    """The bytes that a `file` argument names."""
    if handle := _HANDLE.fullmatch(file.strip()):
        stored = read(ctx, handle[1])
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
