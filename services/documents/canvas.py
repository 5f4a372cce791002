"""Painting a drawing's commands, each only where it has ink.

metafile-render's own loop mixes several layers of the whole picture for every stroke, dash and label.
This one uses the same painters and must give the same pixels, since the bank knows a picture by its bytes.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from math import ceil, dist, floor

from metafile_render.backends import composite, paths
from metafile_render.backends.bitmap import _render_image_command
from metafile_render.backends.mapping import _document_matrix
from metafile_render.backends.session import RenderSession
from metafile_render.backends.text import _render_text_command
from metafile_render.commands import (
    ClearCommand,
    DrawCommand,
    DrawImageCommand,
    DrawPathCommand,
    DrawTextCommand,
    MetafileDocument,
)
from metafile_render.geometry import flatten_path, transform_path
from metafile_render.primitives import ClipStack, Color, Point
from metafile_render.sizing import check_render_size, choose_raster_scale, render_work_units
from PIL import Image, ImageChops, ImageFilter

Box = tuple[int, int, int, int]
Outlines = list[tuple[list[Point], bool]]

_PAINT_OVER = 13
_SHARPEN = ImageFilter.UnsharpMask(radius=0.6, percent=100, threshold=2)
# How a clip's next shape changes it; any other mode cuts the shape out. A mask is only 0 or 255.
_CLIP_MODES = {
    "copy": lambda _, shape: shape,
    "and": ImageChops.darker,
    "or": ImageChops.lighter,
    "xor": ImageChops.difference,
}


def paint(drawing: MetafileDocument) -> Image.Image:
    """Painted at up to four times its size and then reduced, for smooth edges."""
    scale = choose_raster_scale(drawing, maximum=4)
    check_render_size(drawing.width * scale, drawing.height * scale, render_work_units(drawing))
    with RenderSession() as session:
        canvas = _Canvas(drawing, scale, session)
        for command in drawing.commands:
            canvas.draw(command)
    if scale == 1:
        return canvas.image
    return canvas.image.resize((drawing.width, drawing.height), Image.Resampling.LANCZOS).filter(_SHARPEN)


class _Canvas:
    def __init__(self, drawing: MetafileDocument, scale: int, session: RenderSession) -> None:
        matrix = _document_matrix(drawing, raster_scale=scale)
        size = (drawing.width * scale, drawing.height * scale)
        self._matrix, self._size, self._scale = matrix, size, scale
        self._session, self._budget = session, session.flatten
        self._clip_shape = lru_cache(4)(
            lambda path, rule: paths._path_mask(path, matrix, size, rule, session.flatten)
        )
        self.image = Image.new("RGBA", size, (255, 255, 255, 0))

    def draw(self, command: DrawCommand) -> None:
        match command:
            case DrawTextCommand():
                self._text(command)
            case DrawPathCommand() if _covers(command):
                self._path(command)
            case DrawPathCommand():
                layer = paths._render_path_command(
                    command, self._matrix, self._size, self._scale, self._budget, self._session
                )
                composite._composite_path(self.image, layer, command.rop2)
            case DrawImageCommand():
                layer = _render_image_command(command, self._matrix, self._size, self._budget, self._session)
                composite._composite_image(self.image, layer, command.rop)
            case ClearCommand():
                self._cover(command.color, Image.new("L", self._size, 255), (0, 0, *self._size), command.clip)

    def _path(self, command: DrawPathCommand) -> None:
        outlines = flatten_path(transform_path(command.path, self._matrix), budget=self._budget)
        points = [point for outline, _ in outlines for point in outline]
        if command.fill and command.brush.kind != "null" and (box := self._around(points, 0)):
            mask = paths._subpath_mask(outlines, box[2:], command.fill_rule, self._budget)
            self._cover(command.brush.color, mask, box, command.clip)
        if command.stroke and not command.pen.null:
            for mask, box in self._strokes(command, outlines):
                self._cover(command.pen.color, mask, box, command.clip)

    def _strokes(self, command: DrawPathCommand, outlines: Outlines) -> Iterator[tuple[Image.Image, Box]]:
        pen = command.pen
        scale = self._scale if pen.cosmetic else (abs(self._matrix.a) + abs(self._matrix.d)) / 2
        width = max(1, min(pen.width * scale, 2 * max(self._size)))
        reach = width * (max(command.miter_limit, 2) / 2 if pen.join == "miter" else 1)
        dashes = tuple(length * scale for length in pen.dashes)
        for outline, closed in outlines:
            for dash in paths._dash_polyline(outline, dashes=dashes, closed=closed):
                if box := self._around(dash, reach):
                    mask = paths._offset_stroke_path(
                        dash,
                        closed=closed and not dashes,
                        width=width,
                        pen=pen,
                        miter_limit=command.miter_limit,
                        size=box[2:],
                        budget=self._budget,
                    )
                    yield mask, box

    def _cover(self, colour: Color, mask: Image.Image, box: Box, clip: ClipStack) -> None:
        """`mask` starts at the canvas's corner: a shape that is moved has its edges rounded differently."""
        ink, shown = mask.crop(box), self._shown(clip, box)
        ink = ImageChops.darker(ink, shown) if shown else ink
        self.image.paste(colour.rgba(), box, ink.convert("1", dither=Image.Dither.NONE))

    def _text(self, command: DrawTextCommand) -> None:
        points = [command.origin, *command.positions]
        if command.opaque and (ground := command.bounds):
            points += [(ground.left, ground.top), (ground.right, ground.bottom)]
        # No glyph is two ems wide or high. A text that is not placed letter by letter runs on.
        ems = 2 if command.positions else 2 * len(command.text)
        reach = ems * (command.font_height * abs(self._matrix.d) + 1)
        if command.advance_end and command.alignment.horizontal != "left":
            reach += dist(*map(self._matrix.transform_point, (command.origin, command.advance_end)))
        if box := self._around([self._matrix.transform_point(point) for point in points], reach):
            left, top, right, bottom = box
            moved = replace(self._matrix, e=self._matrix.e - left, f=self._matrix.f - top)
            layer = _render_text_command(
                replace(command, clip=()), moved, (right - left, bottom - top), self._budget, self._session
            )
            if shown := self._shown(command.clip, box):
                layer.putalpha(ImageChops.darker(layer.getchannel("A"), shown))
            self.image.alpha_composite(layer, (left, top))

    def _around(self, points: list[Point], reach: float) -> Box | None:
        """The canvas's pixels within reach of the points, if there are any."""
        if not points:
            return None
        across, down = zip(*points, strict=True)
        left, top = (max(0, min(side) - reach - 2) for side in (across, down))
        right, bottom = min(self._size[0], max(across) + reach + 2), min(self._size[1], max(down) + reach + 2)
        if left >= right or top >= bottom:
            return None
        return floor(left), floor(top), ceil(right), ceil(bottom)

    def _shown(self, clip: ClipStack, box: Box) -> Image.Image | None:
        """The mask of what a clip leaves of the box. None without a clip."""
        if not clip:
            return None
        shown = Image.new("L", (box[2] - box[0], box[3] - box[1]), 255)
        for step in clip:
            shape = self._clip_shape(step.path, step.fill_rule).crop(box)
            shown = _CLIP_MODES.get(step.mode, ImageChops.subtract)(shown, shape)
        return shown


def _covers(command: DrawPathCommand) -> bool:
    """Whether its plain colours hide what lies below, so that nothing has to be mixed."""
    opaque = command.pen.color.alpha == command.brush.color.alpha == 255
    return opaque and command.rop2 == _PAINT_OVER and command.brush.kind != "hatch"
