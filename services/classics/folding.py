"""Text as it is compared: simplified, without punctuation. What is shown is always the unaltered original."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Any

# Variant forms in the transcriptions that OpenCC leaves alone.
_VARIANTS = dict(zip("馀钜雒彊竝鞌瓚", "余巨洛强并鞍瓒", strict=True))
# Marks of a damaged character stay, so that its neighbours do not join into a word that is not there.
_LITERAL = "%_□■"
_SENTENCE_END = re.compile(r"[。！？][”’」』]*")
_ENDS = "。！？"


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


class _Folds(dict[int, str | None]):
    """One character for one, or none: a place in folded text leads back to a place in the original."""

    def __missing__(self, point: int) -> str | None:
        character = unicodedata.normalize("NFKC", chr(point)).lower()[0]
        folded = None
        if character.isalnum() or character in _LITERAL or unicodedata.category(character) == "Co":
            simple = _simplifier().convert(character)[0]
            folded = _VARIANTS.get(simple, simple)
        self[point] = folded
        return folded


class _Shapes(dict[int, str]):
    def __missing__(self, point: int) -> str:
        self[point] = _FOLDS[point] or chr(point)
        return self[point]


class _Letters(dict[int, int | None]):
    def __missing__(self, point: int) -> int | None:
        self[point] = point if _FOLDS[point] else None
        return self[point]


_FOLDS, _SHAPES, _LETTERS = _Folds(), _Shapes(), _Letters()


def fold(text: str) -> str:
    return text.translate(_FOLDS)


def simplify(text: str) -> str:
    """Fold the characters and keep the punctuation, so that every offset holds."""
    return text.translate(_SHAPES)


def modern(text: str) -> str:
    """In simplified characters, except where the simplified form is one that few fonts have."""
    return "".join(new if "一" <= new <= "鿿" else old for old, new in zip(text, simplify(text), strict=True))


def letters(text: str) -> str:
    """The characters that folding keeps, unaltered."""
    return text.translate(_LETTERS)


def offsets_of(text: str) -> list[int]:
    """Where each folded character lies in the original."""
    return [offset for offset, character in enumerate(text) if _FOLDS[ord(character)]]


def key_list(names: Iterable[str]) -> str:
    """Folded names, joined so that a whole one can be told from a part."""
    return "|" + "|".join(map(fold, names)) + "|"


def unfold(text: str, start: int, end: int) -> tuple[int, int]:
    """Where the folded characters `start:end` lie in the original."""
    offsets = []
    for offset, character in enumerate(text):
        if _FOLDS[ord(character)]:
            offsets.append(offset)
            if len(offsets) == end:
                break
    return offsets[start], offsets[-1] + 1


def around(text: str, start: int, end: int, reach: int = 60) -> str:
    """The sentences that hold `text[start:end]`, cut `reach` characters to either side."""
    floor = max(0, start - reach)
    first = max(floor, *(text.rfind(mark, floor, start) + 1 for mark in _ENDS))
    closing = _SENTENCE_END.search(text, max(start, end - 1), end + reach)
    return text[first : closing.end() if closing else end + reach].lstrip("”’」』 ").strip()


def excerpt_of(text: str, key: str, wanted: str) -> str:
    """The sentences of a paragraph that hold `wanted`; `key` is the paragraph folded."""
    start = key.index(wanted)
    return around(text, *unfold(text, start, start + len(wanted)))


def opening_of(text: str, length: int) -> str:
    """Whole sentences from the start, of at most about `length` characters."""
    ends = [found.end() for found in _SENTENCE_END.finditer(text, 0, length)]
    return text if len(text) <= length else text[: ends[-1] if ends else length]


def sentences(text: str) -> list[str]:
    return [found.strip() for found in re.findall(r"[^。！？]+[。！？]?[”’」』]*", text)]
