"""Tells which listed journal a venue is. When in doubt it names the candidates and matches none."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from services.literature.journals import hosts
from services.literature.journals.abbreviations import abbreviates, initials, significant
from services.literature.journals.model import Journal
from services.literature.journals.namesakes import belongs_to, describes, doubt_about, is_acronym_of
from services.literature.journals.other_names import acronym_key, other_names
from services.literature.journals.titles import (
    Words,
    brackets,
    main_name,
    partings,
    telling,
    whole_names,
    without_brackets,
    words,
)

# In a list this long, being the only title that fits is good evidence. In a short one it is not.
_FULL_LIST = 1000
_SHORTEST_ACRONYM = 3
_CUT = r"(?:…|\.\s?\.\s?\.)"
_CITATION_TAIL = re.compile(r"(?i)[\s,.;]+(?:\(?\d|vol\b|forthcoming|in press).*")


@dataclass(frozen=True)
class Match:
    status: Literal["matched", "ambiguous", "unlisted"]
    basis: str
    candidates: Sequence[Journal] = ()
    doubt_zh: str | None = None  # why it is ambiguous, for a page

    @property
    def journal(self) -> Journal | None:
        return self.candidates[0] if self.status == "matched" else None


class Matcher:
    def __init__(self, journals: Sequence[Journal]) -> None:
        self.journals = journals
        self._by_issn = {issn: journal for journal in journals for issn in journal.issns}
        self._by_title: dict[Words, list[Journal]] = defaultdict(list)
        self._by_name: dict[Words, list[Journal]] = defaultdict(list)
        self._by_main_name: dict[Words, list[Journal]] = defaultdict(list)
        self._by_word: dict[str, list[tuple[Words, Journal]]] = defaultdict(list)
        self._by_initials: dict[str, list[tuple[Words, Journal]]] = defaultdict(list)
        self._by_other_title: dict[Words, list[Journal]] = defaultdict(list)
        self._by_acronym: dict[str, list[Journal]] = defaultdict(list)
        for journal in journals:
            known = other_names(journal.title)
            others = (*known.titles, *known.former_titles)
            for name in others:
                self._by_other_title[name].append(journal)
            for acronym in known.acronyms:
                self._by_acronym[acronym].append(journal)
            names, main = whole_names(journal.title), main_name(journal.title)
            self._by_title[words(journal.title)].append(journal)
            for name in names:
                self._by_name[name].append(journal)
                for word in set(name):
                    self._by_word[word].append((name, journal))
            if main not in names:
                self._by_main_name[main].append(journal)
            for name in {*names, main, *others}:
                self._by_initials[initials(name)].append((name, journal))

    def match(self, venue: str, host: str = "", issns: Sequence[str] = (), link: str = "") -> Match:
        if known := next((self._by_issn[issn] for issn in issns if issn in self._by_issn), None):
            return Match("matched", "its ISSN", [known])
        platform = hosts.platform_in_link(link) or hosts.platform_of(host)
        venue = venue.strip()
        cut = bool(re.match(_CUT, venue)), bool(re.search(_CUT + "$", venue))
        if any(cut):
            return self._truncated(words(venue), cut, host, platform, hosts.issn_in_link(link))
        venue = re.sub(r"(?i),\s*the$", "", venue)
        found = self._whole(venue, host, platform)
        if found.status == "unlisted" and (shorter := _CITATION_TAIL.sub("", venue)) != venue:
            found = self._whole(shorter, host, platform)
        if issns and found.journal and found.journal.issns:
            # The list may know only the other of a journal's two ISSNs.
            sure = max(len(found.journal.issns), len(issns)) > 1
            return Match(
                "unlisted" if sure else "ambiguous",
                "the title is listed, but with another ISSN",
                found.candidates,
                "刊名相同，但 ISSN 不同",
            )
        return found

    def _whole(self, venue: str, host: str, platform: str | None) -> Match:
        found, additions = self._with_additions(venue, platform)
        if found.journal and (doubt := doubt_about(found.journal, additions, host, platform)):
            return Match("ambiguous", doubt.message, found.candidates, doubt.zh)
        return found

    def _with_additions(self, venue: str, platform: str | None) -> tuple[Match, list[str]]:
        """The journal that the venue names, and what the venue says besides."""
        if found := self._named(venue, platform):
            return found, []
        bare, added = without_brackets(venue), brackets(venue)
        if added and (found := self._named(bare, platform)):
            return _narrowed(found, added), added
        for first, second in partings(bare):
            after = self._named(second, platform)
            if after and after.journal and is_acronym_of(after.journal, first):
                return after, added
            if found := self._named(first, platform):
                fits = any(belongs_to(journal, second) for journal in found.candidates)
                if fits or describes(second):
                    return _narrowed(found, [second, *added]), [second, *added]
        return Match("unlisted", "no listed title fits"), []

    def _named(self, text: str, platform: str | None) -> Match | None:
        name = words(text)
        if exact := self._by_title.get(name) or self._by_name.get(name):
            # Two journals are cited as Corporate Governance: one has a place added, and one a subtitle.
            rivals = () if name in self._by_title else self._by_main_name.get(name, ())
            return _one_of([*exact, *rivals], platform, "its title")
        if found := self._by_main_name.get(name):
            is_everyday_word = len(name) == 1 and len(self._by_word[name[0]]) > 1
            on_site = _on(platform, found)
            elsewhere = platform and not on_site and all(hosts.platform_of(j.publisher) for j in found)
            if elsewhere or (is_everyday_word and not on_site):
                return Match(
                    "ambiguous", "only the start of a listed title", found, "只与目录中刊名的开头相同"
                )
            return _one_of(found, platform, "the listed title, without its subtitle")
        if found := self._by_other_title.get(name):
            return _one_of(found, platform, "a former or other title")
        if found := self._by_acronym.get(acronym := acronym_key(text)):
            if len(acronym) < _SHORTEST_ACRONYM and not _on(platform, found):
                return Match(
                    "ambiguous", "two letters stand for many journals", found, "缩写太短，所指不止一种"
                )
            return _one_of(found, platform, "its acronym")
        similar = self._by_initials.get(initials(name), ())
        if found := [journal for full, journal in similar if abbreviates(text, full, self._by_word)]:
            # Am. Econ. Rev. is the Review itself, not the one that adds a subtitle.
            whole = [journal for journal in found if main_name(journal.title) in whole_names(journal.title)]
            return _one_of(whole or found, platform, "its abbreviation")
        return None

    def _truncated(
        self, seen: Words, cut: tuple[bool, bool], host: str, platform: str | None, issn: str | None
    ) -> Match:
        rarest = min((self._by_word.get(word, []) for word in seen), key=len, default=[])
        fitting = _distinct(journal for name, journal in rarest if _fits(seen, name, *cut))
        if (
            issn
            and (linked := self._by_issn.get(issn))
            and (linked in fitting or main_name(linked.title) == seen)
        ):
            return Match("matched", "the ISSN in its link", [linked])
        if not fitting or hosts.holds_no_journals(host):
            return Match(
                "unlisted", "it is on a site for preprints or books" if fitting else "no listed title fits"
            )
        if issn and all(journal.issns for journal in fitting):
            return Match("unlisted", "the ISSN in its link is another journal's", fitting)
        # Being the one listed title that fits proves nothing: most journals are not listed.
        on_site = _on(platform, fitting)
        if len(on_site) == 1 and (platform in hosts.SOCIETIES or self._tells_enough(seen, on_site[0])):
            return Match("matched", "the visible words and the site", on_site)
        return Match("ambiguous", "the title is cut off", on_site or fitting, "刊名不完整")

    def _tells_enough(self, seen: Words, journal: Journal) -> bool:
        """A large publisher has many unlisted journals that begin or end like a listed one."""
        if len(telling(seen)) >= 2:
            return True
        name, visible = significant(main_name(journal.title)), significant(seen)
        if not telling(seen) or len(visible) < 2 or len(self.journals) < _FULL_LIST or visible[0] not in name:
            return False
        # Namesakes differ most in how they begin, so a cut there may hide only common words.
        return not telling(name[: name.index(visible[0])]) and len(name) - len(visible) <= 2


def _narrowed(found: Match, additions: list[str]) -> Match:
    """A subtitle or bracket that only one candidate has settles which is meant."""
    said = {word for addition in additions for word in words(addition)}
    fitting = [
        journal
        for journal in found.candidates
        if all(belongs_to(journal, addition) for addition in additions)
        and said & (set(significant(words(journal.title))) - set(main_name(journal.title)))
    ]
    if found.status == "ambiguous" and len(fitting) == 1:
        return Match("matched", "its title and subtitle", fitting)
    return found


def _fits(seen: Words, name: Words, cut_before: bool, cut_after: bool) -> bool:
    """What is cut is at least a word, except that a leading "The" may be all."""
    starts = range(len(name) - len(seen) + 1) if cut_before else [0]
    return any(
        name[at : at + len(seen)] == seen and (at + len(seen) < len(name)) == cut_after for at in starts
    )


def _distinct(journals: Iterable[Journal]) -> list[Journal]:
    return list(dict.fromkeys(journals))


def _on(platform: str | None, journals: Iterable[Journal]) -> list[Journal]:
    return [journal for journal in journals if platform and hosts.platform_of(journal.publisher) == platform]


def _one_of(journals: Iterable[Journal], platform: str | None, basis: str) -> Match:
    found = _distinct(journals)
    if len(found) == 1:
        return Match("matched", basis, found)
    if len(on_site := _on(platform, found)) == 1:
        return Match("matched", f"{basis}, and the site", on_site)
    return Match("ambiguous", "several listed titles fit", found, "目录中有几种期刊与之相符")
