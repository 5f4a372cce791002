"""Variant forms of one character (髙 and 高), which are no difference between two editions."""

from functools import cache

from services.classics.folding import fold
from storage.resources import data_path


@cache
def _table() -> tuple[dict[int, str], frozenset[str]]:
    """The forms that stand for one character only, and every pair. All are as `fold` leaves them."""
    usual: dict[int, str] = {}
    pairs: set[str] = set()
    for line in data_path("classics").joinpath("forms.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        character, only, also = [*line.split("\t"), ""][:3]
        usual |= dict.fromkeys(map(ord, only), character)
        pairs |= {pair for form in only + also for pair in (character + form, form + character)}
    return usual, frozenset(pairs)


def usual_forms(key: str) -> str:
    """Folded text, character for character."""
    return key.translate(_table()[0])


def usual_key(text: str) -> str:
    """What two editions are compared by."""
    return usual_forms(fold(text))


def same_character(one: str, other: str) -> bool:
    return one == other or one + other in _table()[1] or usual_forms(one) == usual_forms(other)


def same_words(one: str, other: str) -> bool:
    return len(one) == len(other) and all(map(same_character, one, other))
