"""Reading files whose pages may need OCR: a job a page, and no page twice."""

import threading
import time
from collections.abc import Sequence

from services.bank.originals import SIGHTING
from services.core.context import Context
from services.core.extras import can_scan
from services.core.limits import MB
from services.core.workers import CONVERTING, Pool
from services.documents.scans.model import ScannedPage, Scans
from services.files import store
from services.files.schemas import InputFile
from services.importing.converting.albums import pages_in
from services.importing.converting.conversion import (
    CONVERSION_SECONDS,
    ConvertedPaper,
    Unread,
    convert_paper,
)
from storage import files
from storage.errors import AppError, Unavailable
from storage.originals import ReadPage

SCANNING = Pool(size=1, most_bytes=1200 * MB)
_PAGE_SECONDS = 180
# Held for a page, so that imports take turns, and a retry finds what the call before it is still reading.
_TURN = threading.Lock()


class StillReading(Unavailable):
    """The caller's patience ran out. The same call goes on from here."""

    done = total = 0


def convert(ctx: Context, paper: InputFile, key: InputFile | None) -> ConvertedPaper:
    """Call it outside a transaction."""
    scans: list[Scans] | None = [{}, {}] if can_scan() else None
    try:
        return CONVERTING.run(convert_paper, paper, key, scans, seconds=CONVERSION_SECONDS)
    except Unread as unread:
        scans = _read_all(ctx, [paper, key] if key else [paper], unread.pages)
    return CONVERTING.run(convert_paper, paper, key, scans, seconds=CONVERSION_SECONDS)


def _read_all(ctx: Context, sent: Sequence[InputFile], unread: Sequence[list[int]]) -> list[Scans]:
    scans: list[dict[int, ScannedPage]] = [{}, {}]
    done, total, has_worked = 0, sum(map(len, unread)), False
    for read, file, numbers in zip(scans, sent, unread, strict=False):
        for number, holder, sha256, page in pages_in(file, numbers):
            if not (found := _recalled(ctx, sha256, page)):
                if has_worked and ctx.pause_at is not None and time.monotonic() > ctx.pause_at:
                    raise _still_reading(done, total)
                ctx.progress((done + 0.5) / total, 2, f"Reading scanned page {done + 1} of {total}")
                with _TURN:
                    found = _recalled(ctx, sha256, page) or _read(ctx, holder, sha256, page)
                has_worked = True
            read[number], done = found, done + 1
    return list(scans)


def _recalled(ctx: Context, sha256: str, page: int) -> ScannedPage | None:
    with ctx.transaction() as tx:
        row = tx.db.get(ReadPage, (sha256, page))
        jpeg = row and files.contents(tx.db, store.readable(tx, [row.picture])).get(row.picture)
        return ScannedPage(jpeg, SIGHTING.validate_python(row.seen)) if row and jpeg else None


def _read(ctx: Context, file: InputFile, sha256: str, page: int) -> ScannedPage:
    try:
        read = SCANNING.run(_read_page, file.data, page, seconds=_PAGE_SECONDS)
    except AppError as error:
        raise type(error)(
            f"{file.name}, page {page}: {error.message}", zh=error.zh and f"{file.name}：{error.zh}"
        ) from error
    with ctx.transaction(write=True, audited=False) as tx:
        tx.lock("scans")
        picture = store.put(tx, read.jpeg, name=f"page-{page}.jpg", media_type="image/jpeg")
        seen = SIGHTING.dump_python(read.seen, mode="json", exclude_defaults=True)
        tx.db.merge(ReadPage(file=sha256, page=page, picture=picture, seen=seen))
    return read


def _read_page(data: bytes, page: int) -> ScannedPage:
    from services.documents.scans.page import read_page

    return read_page(data, page)


def _still_reading(done: int, total: int) -> StillReading:
    error = StillReading(
        f"{done} of {total} scanned pages are read.", zh=f"已识别 {done} 页，共 {total} 页。"
    )
    error.done, error.total = done, total
    return error
