"""Finding teachers: on the site, and in the pages already read."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Listing, Model, Page, PageSize, labelled
from services.faculty.errors import SearchUnavailable
from services.faculty.hashing import digest
from services.faculty.saved import Reader, oldest_kept, searchable
from services.faculty.schemas import (
    AllowStale,
    Blocks,
    Directory,
    Failure,
    Freshness,
    Homepage,
    Provenance,
    Query,
)
from storage import faculty
from storage.faculty import Key, SavedRead

_QUOTE_LENGTH = 400


class FoundTeachers(Directory):
    page: int
    provenance: Provenance
    stale: bool
    refresh_error: Failure | None


class Hit(Model):
    teacher_ref: str
    name: str
    department: str | None
    section_id: str | None = Field(description="Null for the basic facts.")
    section_title: str | None
    block_id: str | None
    quote: str
    source_url: str
    fetched_at: datetime
    view_url: str


class Hits(Listing[Hit]):
    teachers_searched: int = Field(description="How many homepages are saved. No others were searched.")


@operation(access="teacher", slow=True, open_world=True)
def search_teachers(
    ctx: Context,
    *,
    query: Annotated[
        Query, Field(description="A name, unit, subject, title or research area.", examples=["机器学习"])
    ],
    mode: Annotated[
        Literal["basic", "fulltext"],
        labelled({}),
        Field(description="fulltext works only if it is configured."),
    ] = "basic",
    page: Annotated[int, Field(ge=0, le=100_000, description="Which page, from 0.")] = 0,
    page_size: Annotated[int, Field(ge=1, le=50, description="How many teachers a page holds.")] = 12,
    freshness: Freshness = "live",
    allow_stale_on_error: AllowStale = False,
) -> FoundTeachers:
    """Search Zhejiang University's faculty directory. Pass a teacher_ref on to get_teacher_profile.

    The order is the site's, and says nothing of fit. Namesakes are different people. A full-text hit may be a
    mention on someone else's page.
    """
    from services.faculty.zju.site import open_faculty_site  # loads httpx and BeautifulSoup

    if mode == "fulltext" and not ctx.settings.zju_fulltext_path:
        raise SearchUnavailable(
            "The site's full-text request is unknown, and ZJU_MCP_FULLTEXT_PATH is not set. Use "
            'mode="basic", or search_saved_teachers for the text of the pages already read.'
        )
    key, url = (
        Key("search", key=digest(f"{mode} {page} {page_size} {query}")),
        f"{ctx.settings.zju_base_url}/index/",
    )
    with open_faculty_site(ctx) as site:
        reader = Reader(ctx, freshness, allow_stale_on_error)
        got = reader.obtain(
            key, Directory, lambda: site.search(query, mode == "fulltext", page, page_size), url
        )
    origin = got.provenance
    return FoundTeachers(
        **dict(got.content),
        page=page,
        provenance=origin,
        stale=origin.stale,
        refresh_error=origin.refresh_error,
    )


@operation(access="teacher")
def search_saved_teachers(
    ctx: Context,
    *,
    query: Annotated[Query, Field(description="Words that must all occur in one block.", examples=["招生"])],
    page: Page = 1,
    page_size: PageSize = 20,
) -> Hits:
    """Search the text of the homepages that have already been read, with no network.

    Each hit quotes its block and says when it was fetched. A miss says nothing about pages not yet read.
    """
    terms = searchable(query).split() or [query]
    homepages = {row.teacher_ref: row for row in faculty.list_homepages(ctx.db, oldest_kept(ctx))}
    rows = faculty.list_containing(ctx.db, terms, oldest_kept(ctx))
    hits = [
        hit
        for row in rows
        if row.teacher_ref in homepages
        for hit in _hits(ctx, row, homepages[row.teacher_ref], terms)
    ]
    return Hits(
        total=len(hits),
        items=hits[(page - 1) * page_size : page * page_size],
        teachers_searched=len(homepages),
    )


@operation(access="teacher")
def load_saved_teachers(ctx: Context, *, page: Page = 1, page_size: PageSize = 20) -> Hits:
    """The saved homepages, the latest read first."""
    rows = faculty.list_homepages(ctx.db, oldest_kept(ctx))
    shown = [
        hit for row in rows[(page - 1) * page_size : page * page_size] for hit in _hits(ctx, row, row, [""])
    ]
    return Hits(total=len(rows), items=shown, teachers_searched=len(rows))


def _hits(ctx: Context, row: SavedRead, homepage: SavedRead, terms: list[str]) -> Iterator[Hit]:
    home = Homepage.model_validate(homepage.content)
    texts: list[tuple[str | None, str]] = [(None, "；".join(fact.text for fact in home.evidence))]
    if row.kind == "section":
        texts = [(block.block_id, block.markdown) for block in Blocks.model_validate(row.content).blocks]
    for block_id, text in texts:
        if all(term in searchable(text) for term in terms):
            yield Hit(
                teacher_ref=row.teacher_ref,
                name=home.teacher.name,
                department=home.teacher.department,
                section_id=row.key or None,
                section_title=next(
                    (name.title for name in home.sections if name.section_id == row.key), None
                ),
                block_id=block_id,
                quote=_quote(text, terms[0]),
                source_url=f"{ctx.settings.zju_base_url}/{row.teacher_ref}" + f"#{row.key}" * bool(row.key),
                fetched_at=row.fetched_at.astimezone(ctx.zone),
                view_url=ctx.url(f"/faculty/{row.teacher_ref}" + f"#b{block_id}" * bool(block_id)),
            )


def _quote(text: str, term: str) -> str:
    """The first stretch of a long block that shows the term. Folding moves offsets, so we try each."""
    stretches = (text[at : at + _QUOTE_LENGTH] for at in range(0, len(text), _QUOTE_LENGTH // 2))
    return next((stretch for stretch in stretches if term in searchable(stretch)), text[:_QUOTE_LENGTH])
