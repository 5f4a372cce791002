"""Grading a list of venues, and browsing the journal list."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.schemas import Listing, Model, Page, PageSize
from services.literature.journals.lists import active_list
from services.literature.journals.model import read_issns
from services.literature.schemas import AjgInfo

_SHOWN_CANDIDATES = 10


class Venue(Model):
    venue: Annotated[str, Field(max_length=500, description="The journal's name as cited. Keep any `…`.")] = (
        ""
    )
    host: Annotated[str, Field(max_length=500, description="The publisher, site or link, if known.")] = ""
    issn: Annotated[str, Field(max_length=100, description="Its ISSN, if known.")] = ""


class GradedVenue(Model):
    venue: str
    status: Literal["matched", "ambiguous", "unlisted"]
    ajg_info: AjgInfo | None
    candidates: list[str] = Field(description="Listed titles that it may be.")
    basis: str


class GradedVenues(Model):
    items: list[GradedVenue]
    journal_list: str
    message: str | None


class JournalPage(Listing[AjgInfo]):
    name: str
    is_core: bool


def _named(venue: Any) -> Any:
    return {"venue": venue} if isinstance(venue, str) else venue


@operation(access="teacher", slow=True)
def match_journals(
    ctx: Context,
    *,
    venues: Annotated[
        list[Annotated[Venue, BeforeValidator(_named)]], Field(description="The journals to grade.")
    ],
) -> GradedVenues:
    """Grade the journals of a reference list or a CV, in order. Abbreviated and cut-off names are understood.

    Only `matched` has a grade. For `ambiguous`, look the paper up and call again with its ISSN or full name.
    """
    listed, items = active_list(ctx), []
    for asked in venues:
        found = listed.matcher.match(asked.venue, asked.host, read_issns(asked.issn), asked.host)
        candidates = (
            [] if found.journal else [journal.title for journal in found.candidates[:_SHOWN_CANDIDATES]]
        )
        info = AjgInfo.of(found.journal) if found.journal else None
        items.append(
            GradedVenue(
                venue=asked.venue,
                status=found.status,
                ajg_info=info,
                candidates=candidates,
                basis=found.basis,
            )
        )
    notice = (
        "This is only the core list: the full AJG list may include an unlisted journal. See import_journals."
    )
    return GradedVenues(items=items, journal_list=listed.label, message=notice if listed.is_core else None)


@operation(access="teacher", slow=True)
def load_journals(
    ctx: Context, *, keyword: str = "", page: Page = 1, page_size: PageSize = 50
) -> JournalPage:
    """The list that the caller's searches use."""
    listed = active_list(ctx)
    found = [
        j for j in listed.matcher.journals if fold(keyword) in fold(f"{j.title} {j.field} {j.print_issn}")
    ]
    shown = [AjgInfo.of(journal) for journal in found[(page - 1) * page_size : page * page_size]]
    return JournalPage(
        total=len(found), items=shown, name=listed.name.partition(": ")[2], is_core=listed.is_core
    )
