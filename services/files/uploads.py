"""Taking files in, and handing them out."""

import base64
import mimetypes
from datetime import datetime
from pathlib import PureWindowsPath
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Listing, Model, Page, PageSize, Written
from services.files import store
from storage import files
from storage.errors import InvalidInput
from storage.files import StoredFile


class Uploaded(Written):
    file: str = Field(description="Pass this as the `file` argument of another tool.")
    name: str
    size: int


class Upload(Model):
    file: str = Field(description="Pass this as the `file` argument of another tool.")
    name: str
    size: int
    uploaded_at: datetime


class Uploads(Listing[Upload]):
    upload_url: str = Field(description="The page on which the teacher drops a file.")


class ListedFile(Model):
    sha256: str
    name: str
    stored_at: datetime


@operation(access="teacher", write=True, destructive=False)
def upload_file(
    ctx: Context,
    *,
    filename: Annotated[str, Field(min_length=1, description="The file's name.", examples=["期末.docx"])],
    content_base64: Annotated[str, Field(description="The file's bytes in Base64.", examples=["aGVsbG8="])],
) -> Uploaded:
    """Store a file and get the `upload:<id>` that other tools take as `file`.

    A JSON body holds about 7 MB of file. Send larger ones, up to 50 MB, as the multipart field `file`
    of POST /api/files, or ask the teacher to use the page /upload and call list_uploads. Over stdio,
    just pass a path as `file`.
    """
    encoded = content_base64.partition(",")[2] if content_base64.startswith("data:") else content_base64
    try:
        data = base64.b64decode("".join(encoded.split()), validate=True)
    except ValueError as error:
        raise InvalidInput(f"content_base64 is not Base64 ({error}); it may have been cut off.") from error
    return upload_bytes(ctx, filename=filename, data=data)


@operation(access="teacher", write=True)
def upload_bytes(ctx: Context, *, filename: str, data: bytes) -> Uploaded:
    """Store a file that came as a multipart field."""
    name = store.safe_name(PureWindowsPath(filename).name)  # takes both kinds of slash
    store.check_size(len(data), name)
    if not data:
        raise InvalidInput(f"{name} is empty.", zh="文件是空的。")
    media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
    sha256 = store.put(ctx, data, name=name, media_type=media_type)
    files.mark_uploaded(ctx.db, sha256, ctx.actor.id, ctx.now())
    return Uploaded(file=f"upload:{sha256}", name=name, size=len(data), view_url=ctx.url(f"/upload/{sha256}"))


@operation(access="teacher")
def list_uploads(ctx: Context, *, page: Page = 1, page_size: PageSize = 10) -> Uploads:
    """List the files that you or the teacher uploaded with this account, the newest first.

    "The paper I just dropped" is the first item. If it is not there, give the teacher `upload_url`.
    """
    total, found = files.list_uploaded(ctx.db, ctx.actor.id, (page - 1) * page_size, page_size)
    items = [
        Upload(file=f"upload:{sha256}", name=name, size=size, uploaded_at=at.astimezone(ctx.zone))
        for sha256, name, size, at in found
    ]
    return Uploads(total=total, items=items, upload_url=ctx.url("/upload"))


@operation(access="teacher")
def download(ctx: Context, *, sha256: str) -> StoredFile:
    """A file that the caller owns, or that a record they may see uses."""
    return store.read(ctx, sha256)


@operation(access="teacher")
def load_unused_files(ctx: Context, *, page: Page = 1, page_size: PageSize = 20) -> Listing[ListedFile]:
    """The caller's uploads and exports that none of their records uses."""
    total, found = files.list_unused(ctx.db, ctx.actor.id, (page - 1) * page_size, page_size)
    items = [ListedFile(sha256=file.sha256, name=file.name, stored_at=file.stored_at) for file in found]
    return Listing[ListedFile](total=total, items=items)
