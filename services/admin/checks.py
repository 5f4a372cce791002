"""The parts that `health_check` reports, and how each is tried."""

from collections.abc import Callable
from typing import Literal

from pydantic import Field

from services.classics import library
from services.core.context import Context
from services.core.extras import INSTALL_SCAN, can_scan
from services.core.schemas import Model
from services.documents.metafiles import can_draw
from services.documents.office.libreoffice import find_libreoffice
from services.literature.journals.lists import shelf_of
from services.literature.scholar.browser import NO_BROWSER, find_browser
from services.maths import worker
from services.maths.schemas import Exercise
from storage.migrations import stored_revision


class Part(Model):
    status: Literal["ok", "missing", "failed"] = Field(
        description="`missing` is an optional part that is not installed."
    )
    detail: str


def _browser(ctx: Context) -> Part:
    program = find_browser(ctx.settings)
    return Part(status="ok", detail=program) if program else Part(status="missing", detail=NO_BROWSER)


def _corpus(ctx: Context) -> Part:
    try:
        with library.existing(ctx.settings) as corpus:
            layers = ", ".join(corpus.layers()) or "none"
            note = "" if corpus.is_current else f" {library.OUTDATED}"
    except library.CorpusMissing as error:
        damaged = library.corpus_file(ctx.settings).exists()
        return Part(status="failed" if damaged else "missing", detail=error.message)
    return Part(status="ok", detail=f"The classical books are built. Optional layers: {layers}.{note}")


def _database(ctx: Context) -> Part:
    with ctx.transaction() as tx:
        revision = stored_revision(tx.db.connection())
    kind = "SQLite" if ctx.service.database.is_sqlite else "PostgreSQL"
    return Part(status="ok", detail=f"{kind}, schema {revision}")


def _drawings(ctx: Context) -> Part:
    if can_draw():
        return Part(status="ok", detail="WMF and EMF drawings are converted")
    return Part(status="missing", detail="Install on Python 3.11 to 3.14 to convert WMF and EMF drawings")


def _journal_list(ctx: Context) -> Part:
    listed = shelf_of(ctx).chosen
    return Part(
        status="ok", detail=listed.label + "; `teachdesk import journals` adds the full one" * listed.is_core
    )


def _libreoffice(ctx: Context) -> Part:
    if find_libreoffice():
        return Part(status="ok", detail=".doc, RTF, ODT and web pages are converted")
    return Part(status="missing", detail="Install LibreOffice to read .doc, RTF and ODT; .docx needs nothing")


def _maths(ctx: Context) -> Part:
    finding = worker.verify(Exercise("解方程：$2x+1=7$", "$x=3$"))
    if finding.verdict == "pass":
        return Part(status="ok", detail="The worker solved a test equation")
    return Part(status="failed", detail=finding.reason)


def _scan(ctx: Context) -> Part:
    if can_scan():
        return Part(status="ok", detail="Answer cards, scans and photos are read")
    return Part(status="missing", detail=f"Run `{INSTALL_SCAN}` to read answer cards, scans and photos")


Check = Callable[[Context], Part]
CHECKS: dict[str, Check] = {
    "browser": _browser,
    "corpus": _corpus,
    "database": _database,
    "drawings": _drawings,
    "journal_list": _journal_list,
    "libreoffice": _libreoffice,
    "maths": _maths,
    "scan": _scan,
}
