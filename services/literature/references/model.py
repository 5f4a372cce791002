import re
from dataclasses import dataclass
from urllib.parse import unquote

_DOI = re.compile(r"10\.\d{4,9}/[!-~]+")
_CLOSING = {")": "(", "]": "[", "}": "{", ">": "<"}


@dataclass(frozen=True)
class Reference:
    """What a reference says. Without a `venue` it could not be read, or is no article."""

    text: str
    title: str = ""
    authors: str = ""
    year: int | None = None
    venue: str = ""
    issn: str = ""
    doi: str | None = None
    is_article: bool = True


def find_doi(text: str) -> str | None:
    """Without the punctuation of the sentence around it."""
    found = _DOI.search(unquote(text).replace("\\_", "_"))
    if not found:
        return None
    doi = re.sub(r"[?#](utm_|via=|af=).*", "", found[0])
    while doi[-1] in ".,;:\"'" or (doi[-1] in _CLOSING and doi.count(doi[-1]) > doi.count(_CLOSING[doi[-1]])):
        doi = doi[:-1]
    return doi


def find_year(text: str) -> int | None:
    found = re.search(r"(?<!\d)(1[6-9]|20)\d\d(?!\d)", text)
    return int(found[0]) if found else None
