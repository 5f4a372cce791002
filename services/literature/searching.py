"""Searching an open catalogue."""

import re
from typing import Annotated, Literal

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Page, labelled
from services.literature.schemas import Fields, ListChoice, MinGrade, MinStars, Query, SearchResult
from services.literature.searches import save
from services.literature.sifting import Sieve
from storage.errors import InvalidInput

_ISSNS_A_REQUEST = 100
_DEEPEST = 10_000
Year = Annotated[int, Field(ge=1600, le=2200)]


@operation(access="teacher", write=True, slow=True, open_world=True, destructive=False)
def search_papers(
    ctx: Context,
    *,
    query: Query,
    min_stars: MinStars = None,
    journal_list: ListChoice = "",
    min_grade: MinGrade = "",
    fields: Fields = None,
    year_from: Annotated[Year | None, Field(description="The earliest year of publication.")] = None,
    year_to: Annotated[Year | None, Field(description="The latest year of publication.")] = None,
    source: Annotated[
        Literal["openalex", "crossref"], labelled({}), Field(description="openalex also searches abstracts.")
    ] = "openalex",
    page: Page = 1,
    page_size: Annotated[int, Field(ge=1, le=100, description="How many results to examine.")] = 25,
) -> SearchResult:
    """Search by keywords for papers in journals of a given grade, with no browser or account.

    Every result examined is either in qualified_papers or in exclusions, with its reason. Read on while
    has_next is true. Pass search_id to export_papers for a reference list.
    """
    from services.literature import catalogues  # loads httpx

    if year_from and year_to and year_from > year_to:
        raise InvalidInput(f"year_from ({year_from}) is after year_to ({year_to}).")
    if page * page_size > _DEEPEST:
        raise InvalidInput(f"The sources give only their first {_DEEPEST:,} results. Narrow the query.")
    sieve = Sieve.of(ctx, journal_list, min_stars, min_grade, fields)
    asked = catalogues.Request(query, _wanted_issns(sieve), year_from, year_to, page, page_size)
    total, found = (catalogues.search_openalex if source == "openalex" else catalogues.search_crossref)(
        ctx, asked
    )
    result = sieve.sift(query, source, found)
    result.total, result.has_next = total, page * page_size < min(total, _DEEPEST)
    result.page, result.year_from, result.year_to = page, year_from, year_to
    if source == "openalex" and re.search(r"\w[*?]\w|\*", query):
        result.message += " OpenAlex takes no wildcards here, so they were left out; it matches word stems."
    if asked.issns:
        result.message += (
            f" Only the journals that pass the filters were searched, of the {sieve.listed.label}."
        )
    return save(ctx, result)


def _wanted_issns(sieve: Sieve) -> list[str]:
    """The qualifying journals, if one request can name them all; else the search is open."""
    wanted = [journal.issns for journal in sieve.listed.matcher.journals if not sieve.objection(journal)]
    if not all(wanted) or len(wanted) > _ISSNS_A_REQUEST:
        return []
    firsts, seconds = [issns[0] for issns in wanted], [issn for issns in wanted for issn in issns[1:]]
    return [*firsts, *seconds][:_ISSNS_A_REQUEST]
