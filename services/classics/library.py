"""Getting at the corpus: opening it, building it, and saying what to do while there is none."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from services.classics.building.sources import BuildFailed, download, pinned_files
from services.core.context import Context
from services.core.workers import CONVERTING
from settings import Settings
from storage.classics.corpus import Corpus
from storage.errors import AppError, Conflict
from storage.resources import data_path

log = logging.getLogger("teachdesk")

RECIPE = data_path("classics")
_TRY_AGAIN_AFTER = timedelta(hours=1)
_ADVICE = (
    "Run `teachdesk corpus build` (about 56 MB to download; TEACHDESK_CORPUS_MIRROR names a mirror, and "
    "`--from DIR` needs no network), or point TEACHDESK_CORPUS_PATH at a corpus built elsewhere."
)


OUTDATED = (
    "An earlier release built this corpus. `teachdesk corpus build` would add the second edition with its "
    "corrections, the textbook pieces, and mended biographies, relatives and places."
)


class CorpusMissing(AppError):
    code, status = "CORPUS_MISSING", 503

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} {_ADVICE}", zh="古籍库还没有建好。请管理员运行 teachdesk corpus build。")


class CorpusBuilding(AppError):
    code, status, retryable = "CORPUS_BUILDING", 503, True

    def __init__(self) -> None:
        super().__init__(
            "The classical books are being downloaded and indexed, once. Try again in a minute.",
            zh="正在下载并整理古籍，只需这一次。请过一分钟再刷新。",
        )


class CorpusOutdated(AppError):
    code, status = "CORPUS_MISSING", 503


def corpus_file(settings: Settings) -> Path:
    if not settings.corpus_path and settings.storyextractor_db and _is_ours(settings.storyextractor_db):
        return settings.storyextractor_db
    return settings.corpus_path or settings.home / "corpus.db"


def _is_ours(file: Path) -> bool:
    """The variable may still name the other server's database, which is neither read nor overwritten."""
    try:
        with closing(Corpus(file)) as corpus:
            corpus.layers()
    except sqlite3.DatabaseError:
        return False
    return True


def note_on(corpus: Corpus) -> str | None:
    return None if corpus.is_current else OUTDATED


def require_current(corpus: Corpus) -> None:
    if not corpus.is_current:
        raise CorpusOutdated(
            OUTDATED, zh="古籍库是旧版本建的，还没有课文。请管理员重新运行 teachdesk corpus build。"
        )


@contextmanager
def opened(ctx: Context) -> Iterator[Corpus]:
    """The corpus. Where there is none, this starts the build if it may, and raises."""
    if not corpus_file(ctx.settings).exists():
        _start_build(ctx)
    with existing(ctx.settings) as corpus:
        yield corpus


@contextmanager
def existing(settings: Settings) -> Iterator[Corpus]:
    file = corpus_file(settings)
    if not file.exists():
        raise CorpusMissing(f"There is no corpus at {file}.")
    try:
        with closing(Corpus(file)) as corpus:
            yield corpus
    except sqlite3.DatabaseError as error:
        raise CorpusMissing(f"The corpus {file} cannot be read: {error}.") from error


def build(
    settings: Settings, folder: Path | None, layers: Collection[str], progress: Callable[[int, int], None]
) -> dict[str, int]:
    """Build from `folder`, or from downloads when it is None. Returns how much of each thing it holds."""
    from services.classics.building.assembly import assemble

    try:
        with _build_lock(settings):
            folder = folder or _downloaded(settings, layers, progress)
            counts = assemble(RECIPE, folder, layers, corpus_file(settings))
            _failure_file(settings).unlink(missing_ok=True)
            return counts
    except Timeout:
        raise Conflict("Another build of the corpus is running. Wait for it to finish.") from None
    except (OSError, sqlite3.Error) as error:
        raise BuildFailed(f"The corpus could not be written: {error}.") from error


def _downloaded(settings: Settings, layers: Collection[str], progress: Callable[[int, int], None]) -> Path:
    folder = settings.home / "corpus-sources"
    download(pinned_files(RECIPE, layers), str(settings.corpus_mirror), folder, progress)
    return folder


def _build_lock(settings: Settings) -> BaseFileLock:
    file = corpus_file(settings)
    file.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(f"{file}.lock", timeout=0, thread_local=False)


def _failure_file(settings: Settings) -> Path:
    return settings.home / "corpus.failed"


def _start_build(ctx: Context) -> None:
    """Returns only when there is nothing to wait for. Whichever worker gets the lock builds."""
    settings = ctx.settings
    if settings.corpus_path:
        return
    lock = _build_lock(settings)
    try:
        lock.acquire()
    except Timeout:
        raise CorpusBuilding from None
    obstacle = _obstacle(ctx)
    if obstacle or corpus_file(settings).exists():
        lock.release()
        if obstacle:
            raise CorpusMissing(obstacle)
        return
    threading.Thread(target=_build_unattended, args=(ctx, lock), name="corpus", daemon=True).start()
    raise CorpusBuilding


def _obstacle(ctx: Context) -> str | None:
    if not ctx.settings.corpus_auto_build:
        return "The classical books are not installed, and building on first use is switched off."
    with suppress(OSError, ValueError):
        when, _, cause = _failure_file(ctx.settings).read_text(encoding="utf-8").partition("\n")
        if ctx.now() - datetime.fromisoformat(when) < _TRY_AGAIN_AFTER:
            return f"Building the classical books failed. {cause}"
    return None


def _build_unattended(ctx: Context, lock: BaseFileLock) -> None:
    from services.classics.building.assembly import assemble

    settings = ctx.settings
    try:
        folder = _downloaded(settings, (), lambda done, total: None)
        CONVERTING.run(assemble, RECIPE, folder, (), corpus_file(settings), seconds=900)
        _failure_file(settings).unlink(missing_ok=True)
    except Exception as error:
        log.warning("building the classical books failed: %s", error)
        _failure_file(settings).write_text(f"{ctx.now().isoformat()}\n{error}", encoding="utf-8")
    finally:
        lock.release()
