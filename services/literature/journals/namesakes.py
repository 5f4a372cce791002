"""Whether what stands beside a title (a subtitle, a bracket, the site) speaks of another journal."""

import re
from typing import NamedTuple

from services.literature.journals import hosts
from services.literature.journals.abbreviations import initials, significant
from services.literature.journals.model import Journal
from services.literature.journals.other_names import acronym_key, other_names
from services.literature.journals.titles import brackets, main_name, telling, words

_SAYS_NOTHING = re.compile(
    r"(?i)(online|print|electronic|internet|new series|n\.? ?s\.?|forthcoming|in press|s?sci|ft ?50|utd ?24"
    r"|(e-?)?issn.*|(formerly|previously|pre-|special issue).*|[\d\W]*x?)"
)
# Catalogues tell namesakes apart by their city. These are the seats of the large publishers.
_SEATS = re.compile(
    r"(?i)(\W*(amsterdam|berlin|bingley|boston|bradford|cambridge|chicago|chichester|dordrecht|england"
    r"|heidelberg|hoboken|london|malden|mass|netherlands|new york|n\.?y|oxford|thousand oaks|u\.?k"
    r"|u\.?s(\.?a)?|united kingdom|united states))+\W*"
)
_SAME_COUNTRY = {"uk": "united kingdom", "us": "united states", "usa": "united states"}
_SAME_STEM = 6


class Doubt(NamedTuple):
    message: str
    zh: str


def doubt_about(journal: Journal, additions: list[str], host: str, platform: str | None) -> Doubt | None:
    for addition in additions:
        if not belongs_to(journal, addition):
            return Doubt(
                f"{addition!r} is no part of the listed title, so this may be a namesake",
                f"“{addition}”与目录中的期刊不符，可能是同名的另一本期刊",
            )
    if _is_elsewhere(journal, host, platform):
        site, publisher = host or platform, journal.publisher
        return Doubt(
            f"it is on {site}, which is not known to carry the listed journal"
            + f" (published by {publisher})" * bool(publisher),
            f"它来自 {site}，不是目录中这本期刊已知的出处" + f"（出版方是 {publisher}）" * bool(publisher),
        )
    return None


def belongs_to(journal: Journal, addition: str) -> bool:
    """The addition repeats or describes the listed title, or names its publisher."""
    if _SAYS_NOTHING.fullmatch(addition) or is_acronym_of(journal, addition):
        return True
    if _SEATS.fullmatch(addition):
        places = [place for place in brackets(journal.title) if _SEATS.fullmatch(place)]
        return not places or _country(addition) in map(_country, places)
    if (platform := hosts.platform_of(addition)) and platform == hosts.platform_of(journal.publisher):
        return True
    known = other_names(journal.title)
    own = (
        words(journal.title),
        words(journal.publisher),
        *known.titles,
        *known.former_titles,
        *known.subtitles,
    )
    stems = {word[:_SAME_STEM] for name in own for word in name}
    if all(word[:_SAME_STEM] in stems for word in telling(words(addition)) - {"a", "official"}):
        return True
    # Lists drop subtitles. One that only describes is no warning after a title that is hard to share.
    main = main_name(journal.title)
    if main != words(journal.title):
        return False
    is_lettered_series = len(main) > 1 and len(main[-1]) == 1
    return is_lettered_series or (describes(addition) and len(telling(main)) > 2)


def describes(subtitle: str) -> bool:
    """ "Review: Insights" is another journal; "Review: A Journal of Ideas" may be the same."""
    return bool(re.search(r"(?i)^(an?|the)\s|\b(journal|official|revue|revista|zeitschrift)\b", subtitle))


def is_acronym_of(journal: Journal, text: str) -> bool:
    name, key = main_name(journal.title), acronym_key(text)
    spelt = (initials(name), "".join(word[0] for word in name))
    return len(key) > 1 and key in (*spelt, *other_names(journal.title).acronyms)


def _country(place: str) -> str:
    return _SAME_COUNTRY.get(acronym_key(place), " ".join(words(place)))


def _is_elsewhere(journal: Journal, host: str, platform: str | None) -> bool:
    own, name = hosts.platform_of(journal.publisher), main_name(journal.title)
    if platform:
        # Journals move among the large publishers, but a one-word title is as likely to be borne twice.
        could_have_moved = len(significant(name)) > 1 and platform not in hosts.FOUNDERS
        return own is not None and platform != own and not could_have_moved
    site = words(hosts.site_of(host))
    # A university's address that begins with the title's acronym is its own journal's, and no repository.
    if not site or (hosts.holds_copies(host) and not is_acronym_of(journal, site[0])):
        return False
    publisher = words(journal.publisher)
    signs = {initials(publisher), *(word for word in telling(publisher) if len(word) > 4)}
    if set(site) & (signs - hosts.TRADE_WORDS):
        return False
    # A small publisher's site is not known to us, so there only a title that is easily shared is doubted.
    return own is not None or (len(telling(name)) < 2 and "".join(name).isascii())
