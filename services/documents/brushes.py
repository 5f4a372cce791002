"""The brushes of a drawing that paint with a small bitmap, which metafile-render takes for white."""

import io
from contextlib import suppress
from dataclasses import replace

from metafile_render.commands import DrawCommand, DrawPathCommand
from metafile_render.primitives import Brush, Color
from PIL import Image, ImageChops, ImageStat

_SIZE = (8, 8)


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
