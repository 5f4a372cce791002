"""Grading a list of venues, and browsing the journal list."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.schemas import Listing, Model, Page, PageSize
from services.literature.journals.lists import Shelf, page_of, shelf_of, usable_lists
from services.literature.journals.model import read_issns
from services.literature.references.prose import read_reference
from services.literature.schemas import Graded, ListChoice, ListGrade

_SHOWN_CANDIDATES = 10


class Venue(Model):
    venue: Annotated[str, Field(max_length=500, description="The journal's name as cited. Keep any `…`.")] = (
        ""
    )
    host: Annotated[str, Field(max_length=500, description="The publisher, site or link, if known.")] = ""
    issn: Annotated[str, Field(max_length=100, description="Its ISSN, if known.")] = ""


class GradedVenue(Graded):
    venue: str
    status: Literal["matched", "ambiguous", "unlisted"]
    grade: str | None = Field(description="In journal_list.")
    candidates: list[str] = Field(description="Listed titles that it may be.")
    basis: str
    doubt_zh: str | None = Field(description="Why it is ambiguous, in Chinese.")


class GradedVenues(Model):
    items: list[GradedVenue]
    journal_list: str
    message: str | None


class JournalPage(Listing[ListGrade]):
    list_name: str
    name: str
    is_core: bool


class JournalListShown(Model):
    list_name: str
    grades: list[str] = Field(description="The highest first.")
    count: int
    source: str
    view_url: str


def _named(venue: Any) -> Any:
    return {"venue": venue} if isinstance(venue, str) else venue


@operation(access="teacher", slow=True)
def match_journals(
    ctx: Context,
    *,
    venues: Annotated[
        list[Annotated[Venue, BeforeValidator(_named)]], Field(description="The journals to grade.")
    ],
    journal_list: ListChoice = "",
) -> GradedVenues:
    """Grade journals by name, in order. Abbreviated, former and cut-off titles are understood.

    Only `matched` has a grade. For `ambiguous`, look the paper up and call again with its ISSN or full name.
    For a pasted reference list, call grade_references.
    """
    shelf, items = shelf_of(ctx, journal_list), []
    listed = shelf.chosen
    for asked in venues:
        name = read_reference(asked.venue).venue or asked.venue
        graded = grade_venue(shelf, name, asked.host, read_issns(asked.issn))
        items.append(graded.model_copy(update={"venue": asked.venue}))
    notice = (
        "This is only the core list: the full AJG list may include an unlisted journal. See import_journals."
    )
    return GradedVenues(items=items, journal_list=listed.label, message=notice if listed.is_core else None)


def grade_venue(shelf: Shelf, venue: str, host: str, issns: Sequence[str]) -> GradedVenue:
    found = shelf.chosen.matcher.match(venue, host, issns, host)
    ajg_info, grades = shelf.grades(found.journal, venue, host, issns, host)
    return GradedVenue(
        venue=venue,
        status=found.status,
        grade=found.journal.grade if found.journal else None,
        ajg_info=ajg_info,
        grades=grades,
        candidates=[]
        if found.journal
        else [journal.title for journal in found.candidates[:_SHOWN_CANDIDATES]],
        basis=found.basis,
        doubt_zh=found.doubt_zh if found.status == "ambiguous" else None,
    )


@operation(access="teacher", slow=True)
def list_journal_lists(ctx: Context) -> Listing[JournalListShown]:
    """The journal lists that you can name as `journal_list`, each with its grades."""
    items = [
        JournalListShown(
            list_name=listed.list_name,
            grades=list(reversed(listed.scale)),
            count=len(listed.matcher.journals),
            source=listed.name,
            view_url=page_of(ctx, listed.list_name),
        )
        for listed in usable_lists(ctx)
    ]
    return Listing[JournalListShown](total=len(items), items=items)


@operation(access="teacher", slow=True)
def load_journals(
    ctx: Context,
    *,
    journal_list: ListChoice = "",
    keyword: str = "",
    page: Page = 1,
    page_size: PageSize = 50,
) -> JournalPage:
    """A page of one list."""
    listed = shelf_of(ctx, journal_list).chosen
    found = [
        j for j in listed.matcher.journals if fold(keyword) in fold(f"{j.title} {j.field} {j.print_issn}")
    ]
    shown = [
        ListGrade.of(listed.list_name, journal)
        for journal in found[(page - 1) * page_size : page * page_size]
    ]
    return JournalPage(
        total=len(found),
        items=shown,
        list_name=listed.list_name,
        name=listed.name.partition(": ")[2],
        is_core=listed.is_core,
    )
