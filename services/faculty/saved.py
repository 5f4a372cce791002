"""Reads live or from the saved copy, as the caller chose, and says which it was."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from services.core.context import Context
from services.core.names import fold
from services.core.schemas import Model
from services.faculty.errors import CacheMiss
from services.faculty.hashing import digest
from services.faculty.schemas import Failure, Provenance
from storage import faculty
from storage.errors import AppError
from storage.faculty import Key

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Obtained(Generic[M]):
    content: M
    provenance: Provenance
    earlier: M | None = None  # the copy that a live read replaced
    changed: bool | None = None


@dataclass(frozen=True)
class Reader:
    ctx: Context
    freshness: str
    allow_stale: bool

    def obtain(self, key: Key, model: type[M], fetch: Callable[[], M], url: str) -> Obtained[M]:
        now, failure = self.ctx.now(), None
        with self.ctx.transaction() as tx:
            saved = faculty.find_read(tx.db, key, oldest_kept(tx))
        copy = model.model_validate(saved.content) if saved else None
        if self.freshness == "live":
            try:
                content = fetch()
            except AppError as error:
                if saved is None or not self.allow_stale or not is_upstream(error):
                    raise
                failure = Failure.model_validate(error.body)
            else:
                mark = _save(self.ctx, key, content)
                changed = saved.content_hash != mark if saved else None
                return Obtained(content, _provenance(url, mark, now, now, "live"), copy, changed)
        if saved is None or copy is None:
            raise CacheMiss(
                'There is no saved copy of this. Read it with freshness="live".', zh="没有保存的副本。"
            )
        fetched = saved.fetched_at.astimezone(self.ctx.zone)
        return Obtained(
            copy,
            _provenance(url, saved.content_hash, fetched, now if failure else fetched, "cached", failure),
        )


def is_upstream(error: AppError) -> bool:
    return error.code.startswith("UPSTREAM_")


def prune(ctx: Context) -> int:
    return faculty.prune(ctx.db, oldest_kept(ctx), ctx.now())


def oldest_kept(ctx: Context) -> datetime:
    return ctx.now() - timedelta(hours=ctx.settings.zju_cache_retention_hours)


def _provenance(
    url: str, mark: str, fetched: datetime, checked: datetime, origin: Any, failure: Failure | None = None
) -> Provenance:
    return Provenance(
        source_url=url,
        source_updated_at=None,
        fetched_at=fetched,
        checked_at=checked,
        content_hash=mark,
        freshness=origin,
        stale=failure is not None,
        refresh_error=failure,
    )


def _save(ctx: Context, key: Key, content: Model) -> str:
    data = content.model_dump(mode="json")
    texts = [
        *(block["markdown"] for block in data.get("blocks", ())),
        *(e["text"] for e in data.get("evidence", ())),
    ]
    mark = digest("\n".join(texts) if "blocks" in data else content.model_dump_json())
    values = {
        "content": data,
        "content_hash": mark,
        "search_text": searchable("\n".join(texts)),
        "fetched_at": ctx.now(),
    }
    with ctx.transaction(write=True, audited=False) as tx:
        tx.lock("faculty cache")
        prune(tx)
        faculty.save_read(tx.db, key, values)
    return mark


def searchable(markdown: str) -> str:
    return fold(re.sub(r"\]\([^)]*\)|\\", "", markdown))
