"""Has the workers read every page of some files. Files and pictures wait on disk, not in memory."""

import hashlib
import json
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field

from services.cards.sightings import Outcome, Sighting
from services.core import limits
from services.core.context import Context
from services.core.schemas import Model
from services.core.workers import Crashed, Pool
from services.documents.model import UnreadablePicture
from services.files.schemas import InputFile
from storage.cards import CardSet
from storage.errors import InvalidInput, TooLarge

_SECONDS, _WAIT = 60, 300
Cause = Literal["unreadable_file", "no_code", "empty", "unknown_card", "other_paper", "other_student"]
_CAUSES: dict[Cause, tuple[str, str]] = {
    "no_code": (
        "No card's code could be read, or not every card's. Take it again: the whole page, flat and sharp.",
        "没有认出答题卡上的二维码。请把整页放平、拍全、拍清楚。",
    ),
    "empty": ("The page is empty.", "这一页是空白的。"),
    "unknown_card": ("This card is of no paper of yours.", "这不是你的试卷的答题卡。"),
}


def _one_thread() -> None:
    """Two workers already fill two cores."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"


READING = Pool(_one_thread, most_bytes=500 * limits.MB)


class Unread(Model):
    file: str = Field(description="Its name.")
    page: int = Field(description="Within that file, from 1.")
    cause: Cause
    message: str
    zh: str = Field(exclude=True)


@dataclass(frozen=True)
class Source:
    """A page of a file."""

    name: str
    path: Path
    index: int = 0

    def unread(self, cause: Cause, *words: str) -> Unread:
        message, zh = words or _CAUSES[cause]
        return Unread(file=self.name, page=self.index + 1, cause=cause, message=message, zh=zh)


class Batch:
    """`may_read` says whether the caller may read the cards of a set."""

    def __init__(self, ctx: Context, folder: Path, may_read: Callable[[Context, CardSet], bool]) -> None:
        self.ctx, self.folder, self.may_read = ctx, folder, may_read
        self.seen: list[tuple[Source, Sighting]] = []
        self.unread: list[Unread] = []
        self._sets: dict[str, Path | None] = {}
        self._lock = threading.Lock()

    def read(self, files: Iterator[InputFile]) -> None:
        """The first page of each file says how many more it has."""
        firsts = [self._spooled(file) for file in files]
        counts = self._read_all(firsts, 0)
        if sum(counts) > limits.ITEMS:
            raise TooLarge(
                f"The files hold {sum(counts)} pages; the limit is {limits.ITEMS}. Send them in parts.",
                zh=f"一次最多读 {limits.ITEMS} 页，请分几次上传。",
            )
        pairs = zip(firsts, counts, strict=True)
        self._read_all(
            [Source(f.name, f.path, at) for f, count in pairs for at in range(1, count)], len(firsts)
        )

    def _spooled(self, file: InputFile) -> Source:
        path = self.folder / hashlib.sha256(file.data).hexdigest()
        path.write_bytes(file.data)
        return Source(file.name, path)

    def _read_all(self, sources: Sequence[Source], done: int) -> list[int]:
        counts = []
        with ThreadPoolExecutor(READING.size) as threads:
            for source, outcome in zip(sources, threads.map(self._read, sources), strict=True):
                counts.append(self._note(source, outcome))
                self.ctx.progress(done + len(counts), done + len(sources), source.name)
        return counts

    def _read(self, source: Source) -> Outcome | Unread:
        try:
            while True:
                with self._lock:
                    known = dict(self._sets)
                outcome = READING.run(
                    read_page, source.path, source.index, known, seconds=_SECONDS, grace=_WAIT
                )
                if not outcome.wanted:
                    return outcome
                self._fetch(outcome.wanted)
        except (InvalidInput, TooLarge, Crashed) as error:
            return source.unread("unreadable_file", error.message, error.zh or "无法读取这个文件。")

    def _fetch(self, set_ids: set[str]) -> None:
        with self._lock, self.ctx.transaction() as tx:
            for key in set_ids - self._sets.keys():
                found, path = tx.db.get(CardSet, key), None
                if found and self.may_read(tx, found):
                    path = self.folder / key
                    path.with_suffix(".json").write_text(json.dumps(found.layout), encoding="utf-8")
                    path.with_suffix(".pdf").write_bytes(found.blank)
                self._sets[key] = path

    def _note(self, source: Source, outcome: Outcome | Unread) -> int:
        if isinstance(outcome, Unread):
            self.unread.append(outcome)
            return 1
        self.seen += [(source, sighting) for sighting in outcome.sightings]
        if outcome.has_foreign:
            self.unread.append(source.unread("unknown_card"))
        elif outcome.has_more or not outcome.sightings:
            self.unread.append(source.unread("empty" if outcome.is_empty else "no_code"))
        return outcome.page_count


def read_page(file: Path, index: int, sets: Mapping[str, Path | None]) -> Outcome:
    from services.cards.vision.job import read_picture

    try:
        return read_picture(file, index, sets)
    except UnreadablePicture as error:
        raise error.refusal() from error
