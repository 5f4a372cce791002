"""The words of a title, and the shorter names that a listed journal is cited by."""

import re
import unicodedata

Words = tuple[str, ...]

SMALL_WORDS = frozenset(
    [
        "the",
        "of",
        "and",
        "for",
        "in",
        "on",
        "to",
        "an",
        "at",
        "part",
        "de",
        "des",
        "du",
        "la",
        "le",
        "et",
        "y",
        "der",
        "die",
        "und",
        "fur",
    ]
)
_WORD = re.compile(r"[^\W_]+")
_BRACKETED = re.compile(r"\s*\(([^()]*)\)")
_SUBTITLE = re.compile(r":|\s[-–—]\s")
_FORMERLY = re.compile(r"(?i)^(previously|formerly)\W*")
_NAMES_A_JOURNAL = re.compile(r"(?i)\b(journal|review|revista|revue|zeitschrift)\b|^(?-i:[A-Z]{5,})$")


def words(title: str) -> Words:
    """Without case, accents, punctuation or a leading "the"; "&" is "and", and "Series B" is "Part B"."""
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", title) if not unicodedata.combining(c)
    ).casefold()
    plain = re.sub(r"\b(series|ser|pt|section)\.? (?=[a-f]\b)", "part ", re.sub("['’]", "", plain))
    found = _WORD.findall(plain.replace("&amp;", "&").replace("&", " and ").replace("isation", "ization"))
    return tuple(word.replace("behaviour", "behavior") for word in found[found[:1] == ["the"] :])


def whole_names(title: str) -> list[Words]:
    """The title without what lists add in brackets, and each language of a bilingual one."""
    bare = _BRACKETED.sub("", title)
    halves = [half for half in bare.split("/") if len(words(half)) > 1]
    others = [
        _FORMERLY.sub("", inner) for inner in _BRACKETED.findall(title) if _NAMES_A_JOURNAL.search(inner)
    ]
    return _distinct([bare, *(halves if len(halves) == bare.count("/") + 1 else ()), *others])


def main_name(title: str) -> Words:
    return words(_SUBTITLE.split(_BRACKETED.sub("", title))[0])


def without_description(venue: str) -> Words | None:
    """The venue without a subtitle that only describes it. "Review: Insights" is another journal."""
    main, *subtitle = _SUBTITLE.split(_BRACKETED.sub("", venue), maxsplit=1)
    name = words(main)
    if not subtitle or not name or re.search(r"(?i)^\s*(an?|the)\s|\b(journal|official)\b", subtitle[0]):
        return name
    return name if len(name[-1]) == 1 else None  # a lettered series, such as "Planning A: Economy"


def _distinct(titles: list[str]) -> list[Words]:
    return list(dict.fromkeys(filter(None, map(words, titles))))
