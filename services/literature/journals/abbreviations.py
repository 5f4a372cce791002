"""Whether an abbreviated title, such as J. Bank. Finance, stands for a full one."""

import re
from collections.abc import Collection

from services.literature.journals.titles import SMALL_WORDS, Words, words

# Stems that abbreviation standards keep for certain words, though longer words begin alike.
_RESERVED = {
    "j": "journal",
    "econ": "econom(?!etr)|econ$",
    "econom": "econometr",
    "soc": "social|societ|socio$",
    "res": "research",
    "rev": "review|revue|revista",
    "int": "international",
    "stat": "statisti",
    "am": "americ",
    "q": "quarterly",
}
_WHOLE_WORD = 6


def significant(name: Words) -> Words:
    return tuple(word for word in name if word not in SMALL_WORDS)


def initials(name: Words) -> str:
    return "".join(word[0] for word in significant(name))


def abbreviates(venue: str, name: Words, vocabulary: Collection[str]) -> bool:
    """Word for word. A long word with no full stop that titles use whole is not an abbreviation."""
    short, full = significant(words(venue)), significant(name)
    if len(short) < 2 or len(short) != len(full):
        return False
    if short == full:  # only the small words differ: abbreviations drop them, and namesakes change them
        return short == words(venue)
    dotted = {word.casefold() for word in re.findall(r"(\w+)\.", venue)}
    return all(
        stem == word
        or ((stem in dotted or len(stem) < _WHOLE_WORD or stem not in vocabulary) and _shortens(stem, word))
        for stem, word in zip(short, full, strict=True)
    )


def _shortens(stem: str, word: str) -> bool:
    if stem in _RESERVED:
        return bool(re.match(_RESERVED[stem], word))
    if word.startswith(stem):
        return len(stem) > 1 or word in ("zeitschrift", "royal")
    letters = iter(word)  # a contraction, such as Natl or Mgmt
    is_contraction = len(stem) > 2 and (stem[-1] == word[-1] or not set(stem) & set("aeiou"))
    return is_contraction and all(letter in letters for letter in stem)
