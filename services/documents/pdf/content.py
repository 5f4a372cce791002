"""A page's glyphs, strokes and pictures, as PDFium gives them."""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pypdfium2.raw as raw  # type: ignore[import-untyped]
from pypdfium2 import PdfMatrix

from services.documents.pdf.boxes import Box, bounds
from services.documents.pdf.fonts import Font, font_of, meaning
from services.documents.pdf.marks import Area, Content, Field, Mark, Point, Shape, centred, usual_size

_THICKEST_RULE = 2.3
_MOST_SEGMENTS = 60_000  # on a page; further paths are known only by their bounds
_SHADING, _WHITE = 205, 240  # lightness, of 255
_LINE_END_HYPHEN = 2
# Some printers rename every font. One with private codes, plus, minus or equals, and no letters, is Symbol.
_PRIVATE, _OF_SYMBOL = range(0xF020, 0xF100), {0xF02B, 0xF02D, 0xF03D, *map(ord, "+−=")}
_WINDING = {0: (1, 0), 90: (0, 1), 180: (-1, 0), 270: (0, -1)}


@dataclass
class _Setting:
    """What the glyphs of one text object share."""

    font: Font
    size: float
    width: float
    is_turned: bool
    into: list[Mark]


def read_content(page: Any) -> Content:
    cos, sin = _WINDING[page.get_rotation()]
    turn = PdfMatrix(cos, sin, sin, -cos, 0, 0)
    left, top, *_ = turn.on_rect(*page.get_bbox())
    return _Reader(page, turn.translate(-left, -top)).read()


class _Reader:
    def __init__(self, page: Any, shown: Any) -> None:
        self._page, self._shown = page, shown
        self._area = Area(Box(0, 0, *page.get_size()), Field())
        self._content = Content(self._area)
        self._upright: list[Mark] = []
        self._settings: dict[int, _Setting] = {}
        self._segments = 0
        self._symbol_fonts: set[str] = set()
        self._edges = [ctypes.c_double() for _ in range(4)]

    def read(self) -> Content:
        area = self._area
        self._read_glyphs(self._page.get_textpage())
        area.marks.add(*self._upright)
        area.em = usual_size(self._upright)
        for item, outer in _objects(
            self._page, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject, self._shown
        ):
            kind = raw.FPDFPageObj_GetType(item)
            if kind == raw.FPDF_PAGEOBJ_TEXT and _address(item) in self._settings:
                continue
            edges = [ctypes.c_float() for _ in range(4)]
            raw.FPDFPageObj_GetBounds(item, *edges)
            box = Box(*outer.on_rect(*(edge.value for edge in edges)))
            is_large = kind != raw.FPDF_PAGEOBJ_TEXT and min(box.width, box.height) > _THICKEST_RULE
            box = box.inside(_clip(item, outer, area.box)) if is_large else box
            if not box.meets(area.box) or min(box.width, box.height) < 0:
                continue
            if kind == raw.FPDF_PAGEOBJ_PATH:
                self._read_path(item, _matrix(item).multiply(outer), box)
            elif kind == raw.FPDF_PAGEOBJ_TEXT:
                self._read_nameless(box)
            else:
                area.pictures.append(box)
        return self._content

    def _placed(self, left: float, bottom: float, right: float, top: float) -> Box:
        (x0, y0), (x1, y1) = self._shown.on_point(left, bottom), self._shown.on_point(right, top)
        return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    def _read_glyphs(self, text: Any) -> None:
        x, y = ctypes.c_double(), ctypes.c_double()
        a, b, c, d, e, f = self._shown.get()
        printed: dict[tuple[str, int, int], Mark] = {}
        last, spaced = None, False
        codes = list(_codes(text))
        if any(code in _PRIVATE for _, code in codes):
            self._symbol_fonts = {_font_name(text, index)[0] for index, code in codes if code in _OF_SYMBOL}
            self._symbol_fonts -= {_font_name(text, index)[0] for index, code in codes if chr(code).isalnum()}
        for index, code in codes:
            item = raw.FPDFText_GetTextObject(text, index)
            if not item or (code <= 32 and raw.FPDFText_IsGenerated(text, index)):
                continue
            setting = self._settings.get(_address(item)) or self._read_setting(text, index, item)
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            left, baseline = a * x.value + c * y.value + e, b * x.value + d * y.value + f
            mark = self._glyph(text, index, code, setting, left, baseline)
            was_spaced, spaced = spaced, mark is None
            if mark is None or mark.size <= 1 or not mark.box.meets(self._area.box):
                continue
            if last and last.box == mark.box and last.text[:1] == "f" and mark.text in ("f", "i", "l", "t"):
                last.text += mark.text  # a ligature
                continue
            # Bold is often faked by printing a character several times over.
            twin = printed.setdefault((mark.text, round(left), round(baseline)), mark)
            if twin is mark:
                mark.spaced = was_spaced
                setting.into.append(last := mark)

    def _glyph(
        self, text: Any, index: int, code: int, setting: _Setting, left: float, baseline: float
    ) -> Mark | None:
        size, is_mapped = setting.size, not raw.FPDFText_HasUnicodeMapError(text, index)
        code = ord("-") if code == _LINE_END_HYPHEN and raw.FPDFText_IsHyphen(text, index) else code
        character, face = meaning(code, setting.font, is_mapped=is_mapped)
        if "\u3400" <= character <= "\u9fff" and not setting.is_turned:
            box = Box(left, baseline - 0.84 * size, left + setting.width, baseline + 0.12 * size)
            return Mark(character, box, baseline, size, face=face)
        raw.FPDFText_GetCharBox(text, index, *self._edges)
        box = self._placed(*(self._edges[at].value for at in (0, 2, 1, 3)))
        if not character.strip():
            # A glyph that calls itself a space, but has ink, is not known either.
            is_blank = box.height < 0.02 * size or (character and not face.maths)
            return None if is_blank else centred("", box, size, "ink", face)

        # An accent takes no room, and stands left of its origin.
        if (
            not setting.is_turned
            and box.x > left
            and (character.isalnum() or character in "()（）.,，。、；：")
        ):
            raw.FPDFText_GetLooseCharBox(text, index, room := raw.FS_RECTF())
            right = self._placed(room.left, room.bottom, room.right, room.top).right
            box = Box(left, box.top, max(right, box.right), box.bottom)
        return Mark(character, box, baseline, size, face=face)

    def _read_setting(self, text: Any, index: int, item: Any) -> _Setting:
        (name, flags), own = _font_name(text, index), raw.FS_MATRIX()
        name = "Symbol" if name in self._symbol_fonts and not font_of(name, flags).is_known else name
        raw.FPDFText_GetMatrix(text, index, own)
        across, down, slant, up, *_ = PdfMatrix.from_raw(own).multiply(self._shown).get()
        scale, mode = abs(raw.FPDFText_GetFontSize(text, index)), raw.FPDFTextObj_GetTextRenderMode(item)
        is_slanted, is_stroked = slant > abs(up) / 8, mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        font = font_of(name, flags, is_slanted=is_slanted, is_stroked=is_stroked)
        is_turned = abs(down) > across / 5 or up > 0

        width, height = (
            scale * math.hypot(across, down),
            scale * (math.hypot(slant, up) if is_turned else -up),
        )
        if mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            into = self._content.unseen
        elif (
            mode == raw.FPDF_TEXTRENDERMODE_FILL and _lightness(item, raw.FPDFPageObj_GetFillColor) > _SHADING
        ):
            into = self._content.pale
        else:
            into = self._content.turned if is_turned else self._upright
        # A bracket or a root is made tall by stretching it, and a sign long.
        size = min(width, height) if font.face.maths else height
        self._settings[_address(item)] = setting = _Setting(font, size, width, is_turned, into)
        return setting

    def _read_nameless(self, box: Box) -> None:
        """Glyphs that PDFium gives no character for: a second printing, or further parts of a tall sign."""
        marks, em = self._area.marks, self._area.em
        known = [mark.box for mark in marks.within(box.grown(0.5, 0.15 * em)) if mark.kind == "character"]
        is_known = known and (around := bounds(known).grown(0.1 * em + 0.5)).union(box) == around
        if min(box.width, box.height) > 0.2 and box.height < 2.5 * em and not is_known:
            marks.add(centred("", box, em, "ink"))

    def _read_path(self, item: Any, matrix: Any, box: Box) -> None:
        area, fill, stroke = self._area, ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(item, fill, stroke)
        is_stroked = stroke.value and _lightness(item, raw.FPDFPageObj_GetStrokeColor) < _WHITE
        lightness = _lightness(item, raw.FPDFPageObj_GetFillColor) if fill.value else 255
        if not is_stroked and lightness >= _WHITE:
            return
        self._segments += raw.FPDFPath_CountSegments(item)
        outlines, is_curved = _outlines(item, matrix) if self._segments < _MOST_SEGMENTS else ([], True)
        edges = [edge for outline in outlines for edge in pairwise(outline) if edge[0] != edge[1]]
        if is_stroked:
            parts = [_box_around(edge).grown(0.25) for edge in edges]
            is_ruled = all(min(part.width, part.height) < 0.8 for part in parts)
        else:
            parts = [_box_around(outline) for outline in outlines if len(outline) > 2]
            is_ruled = all(min(part.width, part.height) < _THICKEST_RULE for part in parts)
        if is_ruled and parts and not is_curved:
            for part in parts:
                (area.rules if part.width >= part.height else area.uprights).append(part)
        elif is_stroked or not (lightness > _SHADING or self._is_ground(edges, box)):
            area.shapes.append(Shape(box, [] if is_curved else edges))
        elif lightness <= _SHADING:  # pale text shows on it
            area.marks.add(*(mark for mark in self._content.pale if box.holds(mark.box)))

    def _is_ground(self, edges: list[tuple[Point, Point]], box: Box) -> bool:
        """A coloured rectangle behind text."""
        is_rectangle = len(edges) in (3, 4) and all(
            min(abs(a[0] - b[0]), abs(a[1] - b[1])) < 0.3 for a, b in edges
        )
        has_text = self._area.marks.within(box) or any(box.holds(mark.box) for mark in self._content.pale)
        return is_rectangle and bool(has_text)


def _font_name(text: Any, index: int) -> tuple[str, int]:
    name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
    raw.FPDFText_GetFontInfo(text, index, name, len(name), flags)
    return name.value.decode("latin-1"), flags.value


def _codes(text: Any) -> Iterator[tuple[int, int]]:
    """PDFium counts a character beyond U+FFFF as two."""
    high = 0
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(text, index)
        if 0xD800 <= code < 0xDC00 and not high:
            high = code
            continue
        if high and 0xDC00 <= code < 0xE000:
            code = 0x10000 + ((high - 0xD800) << 10) + code - 0xDC00
        elif high:
            yield index - 1, 0
        high = 0
        yield index, min(code, 0x10FFFF)


def _objects(holder: Any, count: Any, get: Any, matrix: Any) -> Iterator[tuple[Any, Any]]:
    """Each with the matrix from the space that holds it to the page as shown."""
    for index in range(count(holder)):
        item = get(holder, index)
        if raw.FPDFPageObj_GetType(item) == raw.FPDF_PAGEOBJ_FORM:
            inner = _matrix(item).multiply(matrix)
            yield from _objects(item, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, inner)
        else:
            yield item, matrix


def _clip(item: Any, matrix: Any, sheet: Box) -> Box:
    """Of a cropped picture, the PDF still holds the whole."""
    clip, x, y = raw.FPDFPageObj_GetClipPath(item), ctypes.c_float(), ctypes.c_float()
    for path in range(raw.FPDFClipPath_CountPaths(clip) if clip else 0):
        points = []
        for index in range(raw.FPDFClipPath_CountPathSegments(clip, path)):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, index), x, y)
            points.append(matrix.on_point(x.value, y.value))
        sheet = sheet.inside(_box_around(points)) if points else sheet
    return sheet


def _address(item: Any) -> int:
    return ctypes.addressof(item.contents)


def _matrix(item: Any) -> Any:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return PdfMatrix.from_raw(matrix)


def _lightness(item: Any, get_colour: Any) -> float:
    """On white paper. A pattern counts as black."""
    channels = [ctypes.c_uint() for _ in range(4)]
    if not get_colour(item, *channels):
        return 0
    red, green, blue, opacity = (channel.value for channel in channels)
    return 255 - (255 - 0.3 * red - 0.59 * green - 0.11 * blue) * opacity / 255


def _outlines(path: Any, matrix: Any) -> tuple[list[list[Point]], bool]:
    """The points of each part of a path, and whether any part is curved."""
    outlines: list[list[Point]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            return [], True
        if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        outlines[-1].append(matrix.on_point(x.value, y.value))
        if raw.FPDFPathSegment_GetClose(segment):
            outlines[-1].append(outlines[-1][0])
    return outlines, False


def _box_around(points: "tuple[Point, ...] | list[Point]") -> Box:
    return bounds(Box(x, y, x, y) for x, y in points)
