"""RTF without fields. LibreOffice follows those that link, and drops those that hold formulas."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from services.documents import refusals
from services.documents.office import marks

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)")
_TOKEN = re.compile(rb"(?:\\\*\s*)?\\([A-Za-z]+)(-?\d{1,10})? ?|\\.?|[{}]|[^\\{}]+", re.S)
_NOT_HEX = re.compile(rb"[^0-9A-Fa-f]")
# What a control word becomes, and what is added at the end of its group.
_FIELD_WORDS = {
    b"field": ("", marks.FIELD_END),
    b"fldinst": (marks.FIELD_BEGIN, marks.FIELD_RESULT),
    b"fldrslt": ("", ""),
}


@dataclass
class _Group:
    start: int
    ending: str = ""
    is_picture: bool = False
    texts: list[bytes] = field(default_factory=list)


def is_rtf(data: bytes) -> bool:
    return bool(_START.match(data))


def without_links(data: bytes) -> bytes:
    written: list[bytes] = []
    groups: list[_Group] = []
    for token, word in _tokens(data, data.index(b"{")):
        if token == b"{":
            groups.append(_Group(len(written)))
        group = groups[-1]
        if word in _FIELD_WORDS:
            opening, group.ending = _FIELD_WORDS[word]
            token = _as_text(opening)
        elif word == b"pict":
            group.is_picture = True
        elif token == b"}":
            groups.pop()
            if group.is_picture and not _is_closed_picture(group.texts):
                written[group.start :] = [b"{", _as_text(marks.LOST_PICTURE)]
            token = _as_text(group.ending) + token if group.ending else token
        elif group.is_picture and token[:1] not in b"\\{":
            group.texts.append(token)
        written.append(token)
        if not groups:
            return b"".join(written)
    raise refusals.invalid("damaged")


def _tokens(data: bytes, at: int) -> Iterator[tuple[bytes, bytes | None]]:
    """Each with its control word, if it is one. Binary data comes as hexadecimal, which means the same."""
    while token := _TOKEN.match(data, at):
        at = token.end()
        if token[1] == b"bin":
            length = max(0, int(token[2] or 0))
            yield b" " + data[at : at + length].hex().encode(), None
            at += length
        else:
            yield token[0], token[1]


def _as_text(mark: str) -> bytes:
    return b"{\\uc0" + b"".join(b"\\u%d " % (ord(character) - 0x10000) for character in mark) + b"}"


def _is_closed_picture(texts: list[bytes]) -> bool:
    digits = _NOT_HEX.sub(b"", b"".join(texts)[:1000])
    return marks.is_closed_picture(bytes.fromhex(digits[: len(digits) // 2 * 2].decode()))
