"""Saved searches, for their page and their exports."""

import hashlib
from datetime import datetime

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Listing, Model, Page, PageSize
from services.literature.schemas import SearchResult
from storage.errors import NotFound
from storage.literature import LiteratureSearch, list_searches, save_search


class PastSearch(Model):
    id: str
    query: str
    source: str
    qualified_count: int
    searched_at: datetime


def save(ctx: Context, result: SearchResult) -> SearchResult:
    """The id comes from the content, so repeating a search stores it once."""
    search_id = "ls_" + hashlib.sha256((ctx.actor.id + result.model_dump_json()).encode()).hexdigest()[:16]
    with ctx.transaction(write=True) as tx:
        save_search(
            tx.db,
            id=search_id,
            owner_id=tx.actor.id,
            searched_at=tx.now(),
            result=result.model_dump(mode="json"),
            **result.model_dump(include={"query", "source", "qualified_count"}),
        )
        tx.audit(f"search {search_id}")
    return result.model_copy(update={"search_id": search_id, "view_url": ctx.url(f"/literature/{search_id}")})


@operation(access="teacher")
def load_search(ctx: Context, *, search_id: str) -> SearchResult:
    """A search as it was when it ran."""
    row = ctx.db.get(LiteratureSearch, search_id)
    if row is None or not (ctx.actor.is_admin or row.owner_id == ctx.actor.id):
        raise NotFound(f"You have no search {search_id!r}. Use the search_id that a search returned.")
    return SearchResult.model_validate(row.result | {"search_id": row.id})


@operation(access="teacher")
def load_searches(ctx: Context, *, page: Page = 1, page_size: PageSize = 20) -> Listing[PastSearch]:
    """The caller's searches, the latest first."""
    total, rows = list_searches(ctx.db, ctx.actor.id, page=page, page_size=page_size)
    items = [PastSearch.model_validate(row, from_attributes=True) for row in rows]
    return Listing[PastSearch](total=total, items=items)
