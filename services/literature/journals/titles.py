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
_COMMON = frozenset(
    {
        "journal",
        "international",
        "review",
        "research",
        "studies",
        "applied",
        "american",
        "european",
        "british",
    }
    | {
        "asian",
        "annals",
        "advances",
        "proceedings",
        "transactions",
        "quarterly",
        "letters",
        "bulletin",
        "new",
    }
    | {"current"}
)
_WORD = re.compile(r"[^\W_]+")
# A Chinese journal's edition, such as (哲学社会科学版), is part of its name.
_BRACKETED = re.compile(r"\s*[(（]([^()（）]*)(?<!版)[)）]")
_SUBTITLE = re.compile(r"[:：]|\s[-–—]\s")
_JOINT = re.compile(r"\s*[-–—:：/=]+\s*")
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


def telling(name: Words) -> set[str]:
    """The words that few titles share."""
    return set(name) - SMALL_WORDS - _COMMON


def brackets(title: str) -> list[str]:
    return [inner.strip() for inner in _BRACKETED.findall(title)]


def without_brackets(title: str) -> str:
    return _BRACKETED.sub("", title)


def partings(title: str) -> list[tuple[str, str]]:
    """Each reading as title and subtitle, the longest title first. Indexes join the two by a hyphen."""
    joints = list(_JOINT.finditer(title))
    return [(title[: joint.start()], title[joint.end() :]) for joint in reversed(joints)]


def _distinct(titles: list[str]) -> list[Words]:
    return list(dict.fromkeys(filter(None, map(words, titles))))
