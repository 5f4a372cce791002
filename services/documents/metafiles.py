"""WMF and EMF drawings, which no browser shows, as PNG."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from services.documents import symbols
from services.documents.model import Shares, UnreadablePicture
from services.documents.wmf_text import wmf_lettering

if TYPE_CHECKING:
    from metafile_render.commands import DrawTextCommand
    from metafile_render.context import ReplayContext
    from metafile_render.primitives import Rect

DPI = 240

_WMF_SIGNATURES = (b"\xd7\xcd\xc6\x9a", b"\x01\x00\x09\x00", b"\x02\x00\x09\x00")
_LONGEST_SIDE = 2400
# The library reports these, but nothing visible is lost: Windows ignores them too, or smooths differently.
_HARMLESS = {
    "close_figure_without_path", "end_path_without_begin", "invalid_miter_limit", "missing_object",
    "restore_dc_out_of_range", "restore_dc_underflow", "restore_dc_zero",
    "emfplus_image_approximation", "emfplus_rendering_approximation", "emfplus_text_approximation",
}  # fmt: skip
_PATTERN_BRUSH = 94
_SPACE_GLYPH = b"\x03\x00"
_CHINESE_FONT = "宋体"


def is_metafile(data: bytes) -> bool:
    return data.startswith(_WMF_SIGNATURES) or _is_emf(data)


def can_draw() -> bool:
    """The library does not install on Python 3.15."""
    return find_spec("metafile_render") is not None


def _is_emf(data: bytes) -> bool:
    return data[40:44] == b" EMF"


def lettering(data: bytes) -> list[tuple[str, str]]:
    """Each piece of text that is drawn, with its typeface. Empty if the drawing cannot be read."""
    if not _is_emf(data):
        return wmf_lettering(data)
    return _emf_lettering(data) if can_draw() else []


def _emf_lettering(data: bytes) -> list[tuple[str, str]]:
    from metafile_render import MetafileError
    from metafile_render.commands import DrawTextCommand
    from metafile_render.parser import parse_metafile

    try:
        drawing = parse_metafile(data)
    except MetafileError:
        return []
    texts = (command for command in drawing.commands if isinstance(command, DrawTextCommand))
    return [] if drawing.partial else [(text.text, text.font.face_name) for text in texts]


def to_png(data: bytes, points: tuple[float, float] | None, part: Shares | None = None) -> tuple[bytes, bool]:
    """The drawing or a part of it, at its size on the page, and whether all that shows could be drawn."""
    if not can_draw():
        raise UnreadablePicture(
            "it is a WMF or EMF drawing, which needs Python 3.14 or older",
            "WMF 或 EMF 图需要 Python 3.14 或更早的版本",
        )
    # The library's two steps are called apart because it does not know symbol fonts: θ would be drawn as q.
    from metafile_render import MetafileError
    from metafile_render.commands import DrawTextCommand
    from metafile_render.parser import parse_metafile
    from metafile_render.render import encode_raster

    from services.documents.brushes import is_patterned, undithered
    from services.documents.canvas import paint

    pixels = None
    if points and min(points) > 0:
        scale = min(DPI / 72, _LONGEST_SIDE / max(points))
        pixels = (max(1, round(points[0] * scale)), max(1, round(points[1] * scale)))
    context = _context(data)
    try:
        drawing = parse_metafile(_in_its_frame(data), dpi=DPI, size_hint=pixels, context=context)
        commands = tuple(
            _legible(c, data) if isinstance(c, DrawTextCommand) else undithered(c) for c in drawing.commands
        )
        bounds = _part_of(drawing.bounds.normalized(), part) if part else drawing.bounds
        with _reusing_memory():
            png, _ = encode_raster(paint(replace(drawing, commands=commands, bounds=bounds)), "png", dpi=DPI)
    except MetafileError as error:
        raise UnreadablePicture(
            "it is a WMF or EMF drawing that cannot be drawn", "WMF 或 EMF 格式"
        ) from error
    illegible = any(isinstance(command, DrawTextCommand) and _lacks_glyphs(command) for command in commands)
    patterned = any(map(is_patterned, commands))
    return png, not (context.partial or illegible or patterned)


def _part_of(bounds: "Rect", part: Shares) -> "Rect":
    left, right = (bounds.left + share * bounds.width for share in part[::2])
    top, bottom = (bounds.top + share * bounds.height for share in part[1::2])
    return replace(bounds, left=left, top=top, right=right, bottom=bottom)


@contextmanager
def _reusing_memory() -> Iterator[None]:
    """Every stroke gets a mask of its own, and asking the system for each is slow."""
    from PIL.Image import core  # type: ignore[attr-defined]

    core.set_blocks_max(16)
    try:
        yield
    finally:
        core.set_blocks_max(0)


def _context(data: bytes) -> "ReplayContext":
    """One that calls a drawing partial only if something visible is missing."""
    from metafile_render.context import ReplayContext

    from services.documents.brushes import idle_copies

    idle = idle_copies(data) if _is_emf(data) else set()

    class Context(ReplayContext):
        def warn(self, code: str, message: str, *, partial: bool = True) -> None:
            at = self.location.offset or 0
            blank = code == "glyph_index_text" and _is_spaces(data, at)
            # A pattern counts where it is painted with.
            brush = self.location.record_type == _PATTERN_BRUSH and code == "pattern_brush_approximation"
            harmless = at in idle or blank or brush or code in _HARMLESS
            super().warn(code, message, partial=partial and not harmless)

    return Context()


def _in_its_frame(data: bytes) -> bytes:
    """Word shows an EMF's frame. The library shows the bounds of its ink, which a stray line widens."""
    if not _is_emf(data) or len(data) < 88:
        return data
    header, device = struct.unpack_from("<8i", data, 8), struct.unpack_from("<4i", data, 72)
    if min(device) <= 0:
        return data
    frame = [round(side / 100 * device[at % 2] / device[2 + at % 2]) for at, side in enumerate(header[4:])]
    width, height = frame[2] - frame[0], frame[3] - frame[1]
    if min(width, height) <= 0 or max(map(abs, frame)) >= 2**31:
        return data
    # Where both are much the same, the picture stays as it is stored: the bank knows it by its bytes.
    across, down = (header[2] - header[0]) / width, (header[3] - header[1]) / height
    if max(across, down) < 1.15 and min(across, down) > 0.7:
        return data
    return data[:8] + struct.pack("<4i", *frame) + data[24:]


def _is_spaces(data: bytes, at: int) -> bool:
    """Whether the EMF text record at an offset, which names glyphs by number, has only the space."""
    count, start = (int.from_bytes(data[at + field : at + field + 4], "little") for field in (44, 48))
    return not data[at + start : at + start + 2 * count].replace(_SPACE_GLYPH, b"")


def _legible(command: "DrawTextCommand", data: bytes) -> "DrawTextCommand":
    if set(command.text) == {"□"} and command.location and _is_spaces(data, command.location.offset or 0):
        return replace(command, text=" " * len(command.text))
    command = replace(command, text=symbols.decode(command.text, command.font.face_name))
    # Windows takes what a font lacks from another.
    other = replace(command, font=replace(command.font, face_name=_CHINESE_FONT, charset=134))
    return other if _lacks_glyphs(command) and not _lacks_glyphs(other) else command


def _lacks_glyphs(command: "DrawTextCommand") -> bool:
    from metafile_render.font import load_font

    rare = {character for character in command.text if not character.isascii() and not character.isspace()}
    if not rare or symbols.UNKNOWN in rare:
        return bool(rare)
    asked = command.font
    font = load_font(asked.face_name, 24, asked.weight, asked.italic, asked.charset)
    return bytes(font.getmask("\U0010fffd")) in (bytes(font.getmask(character)) for character in rare)
