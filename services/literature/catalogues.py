"""Asks OpenAlex or Crossref for one page of works, and Crossref for the works of given DOIs."""

import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote

from services.core.context import Context
from services.fetching.client import Reply, Site, open_site, retry_after
from services.fetching.errors import (
    UpstreamFormatChanged,
    UpstreamRateLimited,
    UpstreamRefused,
    UpstreamUnavailable,
)
from services.fetching.pacing import Manners, slow_down
from services.literature.records import dig, from_crossref, from_openalex
from services.literature.schemas import Found
from storage.errors import AppError, InvalidInput

_SECONDS = 60
_OPENALEX = Manners("OpenAlex", interval=0.1, concurrency=4)
_CROSSREF = Manners("Crossref", interval=1, concurrency=1)  # within what it grants a caller with no address
_LONGEST_WAIT = 5
_DOIS_A_REQUEST = 20
_OPENALEX_FIELDS = (
    "id,doi,title,publication_year,cited_by_count,is_retracted,authorships,abstract_inverted_index,"
    "primary_location,biblio"
)


class AllowanceSpent(UpstreamRateLimited):
    retryable = False


@dataclass(frozen=True)
class Request:
    query: str
    issns: list[str]  # none: every journal
    year_from: int | None
    year_to: int | None
    page: int
    page_size: int

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.page_size


@dataclass
class Registered:
    works: dict[str, dict[str, Any]] = field(default_factory=dict)
    # Of the DOIs that have no work: who registered each, or None if nobody did.
    agencies: dict[str, str | None] = field(default_factory=dict)
    failure: str | None = None


def search_openalex(ctx: Context, asked: Request) -> tuple[int, list[Found]]:
    filters = _stated(
        {
            "primary_location.source.issn": "|".join(asked.issns),
            "from_publication_date": asked.year_from and f"{asked.year_from}-01-01",
            "to_publication_date": asked.year_to and f"{asked.year_to}-12-31",
        }
    )
    key = ctx.settings.openalex_api_key
    params = {
        "search": _without_operators(asked.query),
        "filter": ",".join(filters),
        "page": asked.page,
        "per_page": asked.page_size,
        "select": _OPENALEX_FIELDS,
        "api_key": key and key.get_secret_value(),
    }
    try:
        body = _json(ctx, _OPENALEX, ctx.settings.openalex_url, params)
    except UpstreamUnavailable as error:
        if not error.retryable:
            raise
        keyless = (
            "" if key else " Under load it turns away searches without a key: set a free OPENALEX_API_KEY."
        )
        raise UpstreamUnavailable(f'{error.message}{keyless} Meanwhile use source="crossref".') from None
    return _read("OpenAlex", dig(body, "meta", "count"), dig(body, "results"), from_openalex, asked)


def search_crossref(ctx: Context, asked: Request) -> tuple[int, list[Found]]:
    filters = _stated(
        {"type": "journal-article", "from-pub-date": asked.year_from, "until-pub-date": asked.year_to}
    )
    params = {
        "query.bibliographic": asked.query,
        "filter": ",".join([*filters, *(f"issn:{issn}" for issn in asked.issns)]),
        "rows": asked.page_size,
        "offset": asked.offset,
        "mailto": ctx.settings.crossref_mailto,
    }
    message = dig(_json(ctx, _CROSSREF, ctx.settings.crossref_url, params), "message")
    return _read("Crossref", dig(message, "total-results"), dig(message, "items"), from_crossref, asked)


def look_up_dois(ctx: Context, dois: list[str]) -> Registered:
    """`dois` are in lower case. If Crossref fails or time runs out, what was learnt by then is returned."""
    found, works = Registered(), f"{ctx.settings.crossref_url}/works"
    polite = {"mailto": ctx.settings.crossref_mailto}
    plain = [doi for doi in dois if "," not in doi]  # a comma would end the filter
    try:
        with open_site(ctx, _CROSSREF, _SECONDS) as site:
            for at in range(0, len(plain), _DOIS_A_REQUEST):
                batch = plain[at : at + _DOIS_A_REQUEST]
                params = {"filter": ",".join(f"doi:{doi}" for doi in batch), "rows": len(batch)}
                for work in _ask(site, works, params | polite)["message"]["items"]:
                    found.works[work["DOI"].lower()] = _readable(work)
            for doi in (doi for doi in dois if doi not in found.works):
                address = f"{works}/{quote(doi, safe='')}"
                reply = _ask(site, f"{address}/agency", polite, may_lack=True)
                agency = reply and reply["message"]["agency"]["id"]
                if agency == "crossref" and (reply := _ask(site, address, polite, may_lack=True)):
                    found.works[doi] = _readable(reply["message"])
                else:
                    found.agencies[doi] = agency
    except AppError as error:
        found.failure = error.message
    except (LookupError, TypeError, ValueError, AttributeError):
        found.failure = "Crossref's reply is not as it used to be."
    return found


def _readable(work: dict[str, Any]) -> dict[str, Any]:
    from_crossref(work, 1)
    return work


def _without_operators(query: str) -> str:
    """OpenAlex refuses a search with a wildcard, a bar or a leading `!`."""
    bare = re.sub(r"[?*？]|(?<!\S)!+", " ", query)
    parts = [" ".join(part.split()).lstrip("! ") for part in bare.split("|")]
    if not (plain := " OR ".join(filter(None, parts))):
        raise InvalidInput("The query holds no words.")
    return plain


def _stated(filters: dict[str, object]) -> list[str]:
    return [f"{name}:{value}" for name, value in filters.items() if value]


def _json(ctx: Context, manners: Manners, base: str, params: dict[str, Any]) -> Any:
    with open_site(ctx, manners, _SECONDS) as site:
        return _ask(site, f"{base}/works", params)


def _ask(site: Site, url: str, params: dict[str, Any], *, may_lack: bool = False) -> Any:
    manners = site.manners
    given = {name: value for name, value in params.items() if value not in (None, "")}
    reply = site.get(url, given)
    if reply.status == 429 and not _is_spent(reply) and (wait := _retry_after(reply)) <= _LONGEST_WAIT:
        time.sleep(wait)
        reply = site.get(url, given)
    if (pause := _asked_interval(reply)) > manners.interval:
        slow_down(site.ctx, replace(manners, interval=pause))
    # No message quotes the reply, which may repeat the API key.
    if reply.status == 429 and _is_spent(reply):
        raise AllowanceSpent(
            f"Today's {manners.site} allowance is spent; it resets at midnight UTC. Set OPENALEX_API_KEY "
            'for a larger one, or use source="crossref".'
        )
    if reply.status == 429:
        raise UpstreamRateLimited(f"{manners.site} asks for a pause of {_retry_after(reply)} seconds.")
    if reply.status == 404 and may_lack:
        return None
    if reply.status != 200:
        advice = (
            "Check OPENALEX_API_KEY."
            if reply.status in (401, 403) and "api_key" in given
            else "Try plainer words."
        )
        raise UpstreamRefused(f"{manners.site} refused the search with HTTP {reply.status}. {advice}")
    try:
        return json.loads(reply.text)
    except ValueError:
        raise UpstreamFormatChanged(f"{manners.site} did not answer with JSON.") from None


def _is_spent(reply: Reply) -> bool:
    return "budget" in reply.text.lower()


def _retry_after(reply: Reply) -> int:
    stated = retry_after(reply)
    return 1 if stated is None else stated


def _asked_interval(reply: Reply) -> float:
    limit, span = (
        re.match(r"[1-9]\d*", reply.headers.get(f"x-rate-limit-{key}", "")) for key in ("limit", "interval")
    )
    return min(int(span[0]) / int(limit[0]), _SECONDS) if limit and span else 0


def _read(
    site: str, total: Any, works: Any, reader: Callable[[Any, int], Found], asked: Request
) -> tuple[int, list[Found]]:
    try:
        return int(total), [reader(work, position) for position, work in enumerate(works, asked.offset + 1)]
    except (TypeError, ValueError, AttributeError):
        raise UpstreamFormatChanged(f"{site}'s reply is not a list of works as it used to be.") from None
