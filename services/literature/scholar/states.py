"""What a Scholar page says about the search on it."""

import re
from typing import Literal
from urllib.parse import urlsplit

from lxml import html
from pydantic import Field

from services.core.schemas import Model
from services.literature.schemas import Found
from services.literature.scholar.cards import by_class, read_cards, text_of

State = Literal[
    "idle", "working", "done", "stopped", "refused", "failed",
    "sign_in", "captcha", "consent", "quota", "no_access",
]  # fmt: skip
BLOCKS = ("sign_in", "captcha", "consent", "quota", "no_access")

_CAPTCHA = (
    '//*[@id="gs_captcha_ccl" or @id="captcha-form" or @id="recaptcha"'
    ' or contains(@class, "rc-doscaptcha-body")]'
)
_SIGN_IN = '//input[@type="password" or @id="identifierId"]'
_PHRASES: list[tuple[State, str]] = [
    ("quota", "Daily limit reached"),
    ("captcha", "unusual traffic from your computer|show you.re not a robot"),
    ("refused", "not designed for queries like this"),
    ("stopped", "Search stopped"),
    ("done", r"Found (\d+) relevant results?"),
    (
        "working",
        r"Analyzing your question|Running \d+ quer\w+|Looking for[a-z ]* results"
        r"|Evaluated \d+ top results?|Searching deeper",
    ),
]


class Sight(Model):
    state: State
    says: str = ""
    announced: int | None = None  # how many results the page says it found
    papers: list[Found] = Field(default_factory=list)


def read_page(markup: str, url: str = "", status: int = 200) -> Sight:
    if state := _by_address(url, status):
        return Sight(state=state)
    page = html.document_fromstring(f"<html>{markup}".encode(), html.HTMLParser(encoding="utf-8"))
    turns = by_class(page, "gs_as_cp_tr")
    papers = read_cards(turns[-1] if turns else page)
    is_classic = bool(page.xpath('//*[@id="gs_res_ccl_mid"]'))
    # A paper may be about CAPTCHAs, and the query may be anything: neither speaks for the page.
    unspoken = [*turns[:-1], *by_class(page, "gs_r", "gs_or"), *by_class(page, "gs_as_cp_tq")]
    for element in [*unspoken, *page.iter("script", "style", "textarea", "title", "template")]:
        element[:], element.text = [], ""
    if page.xpath(_CAPTCHA):
        return Sight(state="captcha")
    if page.xpath(_SIGN_IN) and not papers:
        return Sight(state="sign_in")
    words = text_of(page)
    for state, phrase in _PHRASES:
        if said := list(re.finditer(phrase, words, re.IGNORECASE)):
            count = int(said[-1][1][:6]) if state == "done" else None
            return Sight(state=state, says=said[-1][0], announced=count, papers=papers)
    return Sight(state="done" if is_classic else "working" if papers else "idle", papers=papers)


def _by_address(url: str, status: int) -> State | None:
    address = urlsplit(url)
    host = address.hostname or ""
    if host.startswith("accounts.") or re.match(r"/(ServiceLogin|v3/signin|signin)\b", address.path):
        return "sign_in"
    if host.startswith("consent."):
        return "consent"
    if address.path.startswith("/sorry/") or status in (403, 429):
        return "captcha"
    if "join_waitlist" in address.path:
        return "no_access"
    return None
