"""Reads Scholar's result cards."""

import re
from urllib.parse import parse_qs

from lxml.html import HtmlElement

from services.literature.schemas import Found

_LABEL = re.compile(r"^(\[[A-Z]+\]\s*)+")
_YEAR = re.compile(r"(?:^|,\s*)((?:1[5-9]|20)\d\d)$")
_HOST = re.compile(r"[\w-]+(\.[\w-]+)+")


def by_class(root: HtmlElement, *names: str) -> list[HtmlElement]:
    return [
        element for element in root.find_class(names[0]) if all(name in element.classes for name in names)
    ]


def text_of(element: HtmlElement | None) -> str:
    return "" if element is None else " ".join(element.text_content().split())


def read_cards(root: HtmlElement) -> list[Found]:
    return [_card(card, position) for position, card in enumerate(by_class(root, "gs_r", "gs_or"), 1)]


def _first(root: HtmlElement, *names: str) -> HtmlElement | None:
    return next(iter(by_class(root, *names)), None)


def _card(card: HtmlElement, position: int) -> Found:
    for parted in card.iter("br", "li", "div", "h3"):
        parted.text = " " + (parted.text or "")
    heading = _first(card, "gs_rt")
    link = None if heading is None else heading.find(".//a")
    authors, venue, year, host = _byline(card)
    counts = (re.search(r"\d[\d,]*", text_of(a)) for a in card.iter("a") if "cites=" in a.get("href", ""))
    cited = next(filter(None, counts), None)
    return Found(
        position=position,
        title=text_of(link) or _LABEL.sub("", text_of(heading)),
        authors=authors,
        author_list=[name.strip() for name in authors.replace("…", "").split(",") if name.strip()],
        authors_truncated="…" in authors,
        year=year,
        venue=venue,
        host=host,
        scholar_url=None if link is None else _target(link.get("href", "")),
        annotation=text_of(_first(card, "gs_rs")),
        cited_by=int(cited[0].replace(",", "")[:9]) if cited else None,
        raw_text=text_of(card)[:2000],
    )


def _target(href: str) -> str | None:
    if "/scholar_url?" in href:
        href = parse_qs(href.partition("?")[2]).get("url", [""])[0]
    return href if href.startswith(("http://", "https://")) else None


def _byline(card: HtmlElement) -> tuple[str, str, int | None, str]:
    """Authors, venue, year and host. An expanded card has a second line, in which nothing is cut off."""
    full = _first(card, "gs_a", "gs_fma_p")
    if full is not None and (authors := text_of(_first(full, "gs_fmaa"))):
        middle, _, host = text_of(full).removeprefix(authors).partition("•")
    else:
        authors, *rest = f"{text_of(_first(card, 'gs_a'))} ".split(" - ")
        # A citation has no host, so a single part after the authors may be either.
        has_host = len(rest) > 1 or (rest and not _YEAR.search(rest[0].strip()) and _is_host(rest[0].strip()))
        host = rest.pop() if has_host else ""
        middle = " - ".join(rest)
    year = _YEAR.search(middle.strip())
    return authors.strip(), _YEAR.sub("", middle.strip()), int(year[1]) if year else None, host.strip()


def _is_host(text: str) -> bool:
    return bool(_HOST.fullmatch(text)) or bool(
        re.fullmatch(r"Elsevier|Springer|JSTOR|Citeseer|Wiley .*|Taylor .*", text)
    )
