"""See-through fills, of which metafile-render draws nothing.

Windows stores one as three steps: invert a box by the colour, mask the shape with a dither, invert again.
"""

import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from metafile_render.commands import DrawCommand, DrawPathCommand
from metafile_render.primitives import Brush, Color
from PIL import Image, ImageChops, ImageStat

_SIZE = (8, 8)
_SAVE, _RESTORE, _SELECT, _BRUSH, _DELETE, _BIT_BLT = 33, 34, 37, 39, 40, 76
_PATTERN_BRUSHES = (93, 94)
_STOCK_BRUSHES, _STOCK_BLACK = (*range(0x80000000, 0x80000006), 0x80000012), 0x80000004
_LEAVE_AS_IT_IS, _INVERT_BY_BRUSH = b"\x29\x00\xaa\x00", b"\x49\x00\x5a\x00"


def idle_copies(emf: bytes) -> set[int]:
    """The offsets of BitBlt records that change nothing: they leave all as it is, or invert by black."""
    is_black = {brush: brush == _STOCK_BLACK for brush in _STOCK_BRUSHES}
    # Whether the brush in use is black, after those that were saved.
    in_use, idle = [False], set()
    for at, kind, body in _records(emf):
        first = int.from_bytes(body[:4], "little")
        if kind == _BRUSH or kind in _PATTERN_BRUSHES:
            is_black[first] = kind == _BRUSH and body[4:12] == bytes(8)
        elif kind == _DELETE:
            is_black.pop(first, None)
        elif kind == _SELECT:
            in_use[-1] = is_black.get(first, in_use[-1])
        elif kind == _SAVE:
            in_use.append(in_use[-1])
        elif kind == _RESTORE:
            in_use = in_use[: int.from_bytes(body[:4], "little", signed=True)] or [False]
        elif kind == _BIT_BLT:
            operation = body[32:36]
            if operation == _LEAVE_AS_IT_IS or (operation == _INVERT_BY_BRUSH and in_use[-1]):
                idle.add(at)
    return idle


def _records(emf: bytes) -> Iterator[tuple[int, int, bytes]]:
    at = 0
    while at + 8 <= len(emf):
        kind, size = struct.unpack_from("<II", emf, at)
        yield at, kind, emf[at + 8 : at + size]
        at += max(size, 8)


def is_patterned(command: DrawCommand) -> bool:
    return isinstance(command, DrawPathCommand) and command.fill and command.brush.kind == "pattern"


def undithered(command: DrawCommand) -> DrawCommand:
    """A pattern that repeats every second dot is seen as one tone, and is painted as that."""
    if isinstance(command, DrawPathCommand) and is_patterned(command) and (tone := _tone(command.brush)):
        return replace(command, brush=Brush(kind="solid", color=tone))
    return command


def _tone(brush: Brush) -> Color | None:
    with (
        suppress(OSError, ValueError, Image.DecompressionBombError),
        Image.open(io.BytesIO(brush.pattern or b""), formats=["DIB"]) as bitmap,
    ):
        if bitmap.size == _SIZE:
            dots = bitmap.convert("RGB")
            if dots == ImageChops.offset(dots, 2, 0) == ImageChops.offset(dots, 0, 2):
                return Color(*map(round, ImageStat.Stat(dots).mean))
    return None
