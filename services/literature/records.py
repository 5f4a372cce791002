"""OpenAlex's and Crossref's records as papers. Any level of either may be null."""

import html
import re
from typing import Any

from services.literature.journals.hosts import site_of
from services.literature.journals.model import read_issns
from services.literature.schemas import Found

_ABSTRACT_LENGTH = 1500
_UNTITLED = "(untitled)"
_RETRACTIONS = ("retraction", "withdrawal", "removal")


def dig(record: Any, *path: str | int) -> Any:
    for step in path:
        try:
            record = record[step]
        except (LookupError, TypeError):
            return None
    return record


def from_openalex(work: dict[str, Any], position: int) -> Found:
    source = dig(work, "primary_location", "source")
    link = dig(work, "primary_location", "landing_page_url") or ""
    names = [plain_text(dig(entry, "author", "display_name")) for entry in work.get("authorships") or ()]
    placed = sorted(
        (at, word)
        for word, places in (work.get("abstract_inverted_index") or {}).items()
        for at in places or ()
    )
    pages = dict.fromkeys(filter(None, (dig(work, "biblio", "first_page"), dig(work, "biblio", "last_page"))))
    return _paper(
        position,
        names=[name for name in names if name],
        issns=[dig(source, "issn_l"), *(dig(source, "issn") or ())],
        abstract=" ".join(word for _, word in placed),
        doi=re.sub(r"^https?://(dx\.)?doi\.org/", "", work.get("doi") or "") or None,
        link=link or work.get("id"),
        host="" if site_of(link).endswith("doi.org") else site_of(link),
        title=plain_text(work.get("title") or work.get("display_name")) or _UNTITLED,
        year=work.get("publication_year"),
        venue=plain_text(dig(source, "display_name")),
        cited_by=work.get("cited_by_count"),
        is_retracted=work.get("is_retracted"),
        volume=dig(work, "biblio", "volume"),
        issue=dig(work, "biblio", "issue"),
        pages="-".join(map(str, pages)) or None,
    )


def from_crossref(work: dict[str, Any], position: int) -> Found:
    people = [
        [plain_text(dig(author, part)) for part in ("family", "given", "name")]
        for author in work.get("author") or ()
    ]
    # `updated-by` marks the retracted paper, and `update-to` the notice that retracts it.
    updates = [*(work.get("updated-by") or ()), *(work.get("update-to") or ())]
    return _paper(
        position,
        names=[", ".join(filter(None, parts)) for parts in people if any(parts)],
        issns=work.get("ISSN") or [],
        abstract=plain_text(
            re.sub(r"<jats:title>.*?</jats:title>", "", work.get("abstract") or "").replace("</jats:p>", " ")
        ),
        doi=work.get("DOI"),
        link=work.get("URL"),
        title=plain_text(dig(work, "title", 0)) or _UNTITLED,
        year=dig(work, "issued", "date-parts", 0, 0),
        venue=plain_text(dig(work, "container-title", 0)),
        cited_by=work.get("is-referenced-by-count"),
        is_retracted=any(dig(update, "type") in _RETRACTIONS for update in updates),
        volume=work.get("volume"),
        issue=work.get("issue"),
        pages=work.get("page"),
    )


def plain_text(markup: str | None) -> str:
    return " ".join(html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", markup or "")).replace("\0", "").split())


def _paper(
    position: int, *, names: list[str], issns: list[str | None], abstract: str, link: str | None, **known: Any
) -> Found:
    authors = ", ".join(" ".join(reversed(name.split(", ", 1))) for name in names)
    return Found(
        position=position,
        authors=authors,
        author_list=names,
        issns=list(dict.fromkeys(issn for text in issns for issn in read_issns(text or ""))),
        annotation=abstract if len(abstract) <= _ABSTRACT_LENGTH else abstract[:_ABSTRACT_LENGTH] + "…",
        scholar_url=f"https://doi.org/{known['doi']}" if known["doi"] else link,
        raw_text=f"{known['title']} {authors} - {known['venue']}, {known['year'] or ''}".strip(" ,"),
        **known,
    )
