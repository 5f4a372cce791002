"""The text that a WMF picture draws. Playing the whole drawing for it would take longer than the equation."""

import struct
from collections.abc import Iterator

_PLACEABLE, _PLACEABLE_BYTES, _HEADER_BYTES = b"\xd7\xcd\xc6\x9a", 22, 18
_FONT, _SELECT, _DELETE, _SAVE, _RESTORE = 0x02FB, 0x012D, 0x01F0, 0x001E, 0x0127
_TEXT, _SPACED_TEXT, _HAS_BOX = 0x0521, 0x0A32, 0x0006
# Pens, brushes, palettes and regions share the table of fonts.
_OTHER_OBJECTS = {0x02FA, 0x02FC, 0x00F7, 0x01F9, 0x0142, 0x06FF}
# In these, the second byte of a character may be that of a Latin letter.
_WIDE_CHARSETS = {128: "shift_jis", 129: "cp949", 134: "gb18030", 136: "big5"}
_MAX_OBJECTS = 256


def wmf_lettering(data: bytes) -> list[tuple[str, str]]:
    """Each piece of text with its typeface. Empty if the picture is damaged."""
    try:
        return list(_texts(data))
    except (struct.error, IndexError):
        return []


def _texts(data: bytes) -> Iterator[tuple[str, str]]:
    objects: dict[int, tuple[str, str] | None] = {}
    # The typeface and encoding in use, after those that were saved.
    fonts = [("", "cp1252")]
    for kind, body in _records(data):
        first = int.from_bytes(body[:2], "little")
        if kind == _FONT or kind in _OTHER_OBJECTS:
            free = next((place for place in range(_MAX_OBJECTS) if place not in objects), _MAX_OBJECTS)
            objects[free] = _font(body) if kind == _FONT else None
        elif kind == _DELETE:
            objects.pop(first, None)
        elif kind == _SELECT:
            fonts[-1] = objects.get(first) or fonts[-1]
        elif kind == _SAVE:
            fonts.append(fonts[-1])
        elif kind == _RESTORE and len(fonts) > 1:
            fonts.pop()
        elif kind in (_TEXT, _SPACED_TEXT):
            length, options = (first, 0) if kind == _TEXT else struct.unpack_from("<HH", body, 4)
            start = 2 if kind == _TEXT else 16 if options & _HAS_BOX else 8
            face, encoding = fonts[-1]
            if length:
                yield body[start : start + length].decode(encoding, errors="replace"), face


def _font(body: bytes) -> tuple[str, str]:
    return body[18:50].partition(b"\0")[0].decode("latin-1"), _WIDE_CHARSETS.get(body[13], "cp1252")


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = _HEADER_BYTES + _PLACEABLE_BYTES * data.startswith(_PLACEABLE)
    while True:
        words, kind = struct.unpack_from("<IH", data, at)
        if not kind or words < 3:
            return
        yield kind, data[at + 6 : at + 2 * words]
        at += 2 * words
