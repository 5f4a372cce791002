"""WMF and EMF drawings, which no browser shows, as PNG."""

from dataclasses import replace
from typing import TYPE_CHECKING

from services.documents import symbols
from services.documents.model import UnreadablePicture

if TYPE_CHECKING:
    from metafile_render.commands import DrawCommand

DPI = 240

_WMF_SIGNATURES = (b"\xd7\xcd\xc6\x9a", b"\x01\x00\x09\x00", b"\x02\x00\x09\x00")
_LONGEST_SIDE = 2400


def is_metafile(data: bytes) -> bool:
    return data.startswith(_WMF_SIGNATURES) or data[40:44] == b" EMF"


def to_png(data: bytes, points: tuple[float, float] | None) -> tuple[bytes, bool]:
    """The drawing at the size it has on the page, and whether all of it could be drawn."""
    # The library's two steps are called apart because it does not know symbol fonts: θ would be drawn as q.
    from metafile_render import MetafileError
    from metafile_render.context import ReplayContext
    from metafile_render.parser import parse_metafile
    from metafile_render.render import encode_document

    pixels = None
    if points and min(points) > 0:
        scale = min(DPI / 72, _LONGEST_SIDE / max(points))
        pixels = (max(1, round(points[0] * scale)), max(1, round(points[1] * scale)))
    context = ReplayContext()
    try:
        drawing = parse_metafile(data, dpi=DPI, size_hint=pixels, context=context)
        commands = tuple(map(_in_unicode, drawing.commands))
        png, _ = encode_document(replace(drawing, commands=commands), "png", dpi=DPI, context=context)
    except MetafileError as error:
        raise UnreadablePicture(
            "it is a WMF or EMF drawing that cannot be drawn", "WMF 或 EMF 格式"
        ) from error
    unknown = any(symbols.UNKNOWN in getattr(command, "text", "") for command in commands)
    return png, not (context.partial or unknown)


def _in_unicode(command: "DrawCommand") -> "DrawCommand":
    from metafile_render.commands import DrawTextCommand

    if not isinstance(command, DrawTextCommand):
        return command
    return replace(command, text=symbols.decode(command.text, command.font.face_name))
