"""Whether a reference's DOI exists, is the paper that it describes, and still stands."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field
from rapidfuzz import fuzz

from services.core.schemas import Model
from services.literature.journals.abbreviations import abbreviates
from services.literature.journals.matching import Matcher
from services.literature.journals.titles import main_name, words
from services.literature.records import dig, from_crossref, plain_text
from services.literature.references.model import Reference
from services.literature.schemas import Found

_SAME_TITLE = 88
_MARKED = re.compile(r"(?i)^(retracted|withdrawn)( article)?\s*:\s*")
Status = Literal["verified", "mismatch", "retracted", "not_found", "other_agency", "unchecked"]


class Difference(Model):
    field: Literal["title", "author", "year", "journal"]
    given: str
    registered: str


class DoiCheck(Model):
    status: Status = Field(description="`other_agency` and `unchecked` say nothing against the reference.")
    differences: list[Difference] = Field(default_factory=list)
    notices: list[str] = Field(default_factory=list, description="Corrections, expressions of concern.")
    message: str | None = None


@dataclass(frozen=True)
class Verified:
    check: DoiCheck
    paper: Found | None = None  # the record, if it is of the paper cited


def compare(reference: Reference, work: dict[str, Any], matcher: Matcher) -> Verified:
    paper, differences = from_crossref(work, 1), []

    def differs(field: Any, given: object, registered: object) -> None:
        differences.append(Difference(field=field, given=str(given), registered=str(registered)))

    titles = [plain_text(title) for key in ("title", "original-title") for title in work.get(key) or ()]
    comparable = [title for title in titles if _is_chinese(title) == _is_chinese(reference.title)]
    is_same = not reference.title or any(_same_title(reference, title) for title in comparable)
    if comparable and not is_same:
        differs("title", reference.title, paper.title)
    family = paper.author_list[0].partition(", ")[0] if paper.author_list else ""
    if reference.authors and family and not _names(reference.authors, family):
        differs("author", reference.authors, paper.authors)
    # A paper is often online a year or more before its issue.
    dates = ("issued", "published-print", "published-online")
    years = [year for key in dates if (year := dig(work, key, "date-parts", 0, 0))]
    if reference.year and years and not min(years) <= reference.year <= max(years):
        differs("year", reference.year, paper.year)
    if reference.venue and paper.venue and not _same_journal(reference.venue, paper, work, matcher):
        differs("journal", reference.venue, paper.venue)
    notices = [str(dig(update, "type")) for update in work.get("updated-by") or ()]
    status: Status = "mismatch" if differences else "verified"
    message = None
    if (is_same or not comparable) and (paper.is_retracted or _MARKED.match(paper.title)):
        status = "retracted"
    elif not differences and not (reference.title and comparable):
        status = "unchecked"
        message = f"The DOI exists, but the titles could not be compared. Crossref has: {paper.title}"
    check = DoiCheck(status=status, differences=differences, notices=notices, message=message)
    return Verified(check, paper if is_same else None)


def _is_chinese(text: str) -> bool:
    return bool(re.search("[一-鿿]", text))


def _same_title(reference: Reference, registered: str) -> bool:
    """Either side may leave out the subtitle."""
    registered = _MARKED.sub("", registered)
    given, known = ("".join(words(title)) for title in (reference.title, registered))
    given_main, known_main = (
        "".join(words(re.split(r"[:?]|\. ", title)[0])) for title in (reference.title, registered)
    )
    pairs = ((given, known), (given_main, known), (given, known_main))
    return any(fuzz.ratio(*pair) >= _SAME_TITLE for pair in pairs)


def _names(authors: str, family: str) -> bool:
    if _is_chinese(authors) != _is_chinese(family):
        return True
    cited = words(authors)
    return any(
        fuzz.ratio(part, word) >= 80 or (_is_chinese(part) and part in word)
        for part in words(family)
        for word in cited
    )


def _same_journal(venue: str, paper: Found, work: dict[str, Any], matcher: Matcher) -> bool:
    if _is_chinese(venue) != _is_chinese(paper.venue):
        return True
    cited = matcher.match(venue).journal
    registered = matcher.match(paper.venue, issns=paper.issns)
    if cited and registered.status != "ambiguous":
        return cited == registered.journal
    names = [paper.venue, *map(plain_text, work.get("short-container-title") or ())]
    return any(
        main_name(venue) == main_name(name) or abbreviates(venue, main_name(name), ()) for name in names
    )
