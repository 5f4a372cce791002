"""What is printed on a page."""

import ctypes
import math
import re
import statistics
import unicodedata
from dataclasses import dataclass
from typing import Any

from services.documents import symbols
from services.documents.pdf.boxes import Box

_MAX_PATHS = 4000
_SYMBOL_FONT = re.compile(rb"(?:\w{6}\+)?Symbol")
_WINDING = {0: (1, 0), 90: (0, 1), 180: (-1, 0), 270: (0, -1)}


@dataclass(eq=False)
class Glyph:
    """A character, or something made of several: `kind` is then "latex" or "markup"."""

    text: str
    box: Box
    baseline: float
    size: float
    kind: str = "text"

    @property
    def middle(self) -> float:
        return (self.box.left + self.box.right) / 2

    def within(self, box: Box) -> bool:
        return box.left <= self.middle <= box.right and box.top <= self.baseline - self.size / 3 <= box.bottom


@dataclass
class Marks:
    sheet: Box
    glyphs: list[Glyph]
    paths: list[Box]
    images: list[Box]

    @property
    def em(self) -> float:
        """The size of the body text."""
        return statistics.median(glyph.size for glyph in self.glyphs) if self.glyphs else 10


class _Frame:
    """From a page's own coordinates to those of the page as shown, turned and cropped."""

    def __init__(self, page: Any) -> None:
        self._cos, self._sin = _WINDING[page.get_rotation()]
        self._origin = (0.0, 0.0)
        self._origin = self.box(*page.get_bbox())[:2]

    def turn(self, x: float, y: float) -> tuple[float, float]:
        return x * self._cos + y * self._sin, x * self._sin - y * self._cos

    def point(self, x: float, y: float) -> tuple[float, float]:
        across, down = self.turn(x, y)
        return across - self._origin[0], down - self._origin[1]

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        (x0, y0), (x1, y1) = self.point(left, bottom), self.point(right, top)
        return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def read_marks(page: Any) -> Marks:
    import pypdfium2.raw as raw  # type: ignore[import-untyped]

    frame, sheet = _Frame(page), Box(0, 0, *page.get_size())
    boxes: dict[int, list[Box]] = {raw.FPDF_PAGEOBJ_PATH: [], raw.FPDF_PAGEOBJ_IMAGE: []}
    for item in page.get_objects(filter=list(boxes)):
        bounds, holder = item.get_bounds(), item.container
        while holder is not None:
            bounds, holder = holder.get_matrix().on_rect(*bounds), holder.container
        if len(boxes[item.type]) < _MAX_PATHS and (box := frame.box(*bounds)).meets(sheet):
            boxes[item.type].append(box)
    glyphs = [glyph for glyph in _glyphs(page.get_textpage(), frame) if glyph.box.meets(sheet)]
    return Marks(sheet, glyphs, *boxes.values())


def _glyphs(text: Any, frame: _Frame) -> list[Glyph]:
    import pypdfium2.raw as raw

    matrix, font = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
    x, y = ctypes.c_double(), ctypes.c_double()
    glyphs: dict[tuple[str, int, int], Glyph] = {}
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(text, index)
        character = "-" if code == 2 else chr(min(code, 0x10FFFF))  # PDFium marks a line-end hyphen so
        raw.FPDFText_GetMatrix(text, index, matrix)
        across, down = frame.turn(matrix.a, matrix.b)
        # Slanted and sideways text is a watermark or the binding margin's name fields.
        if character.isspace() or (abs(down) > across / 5 and character not in "∥‖|/"):
            continue
        raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        box = frame.box(*text.get_charbox(index, loose=True))
        size = abs(raw.FPDFText_GetFontSize(text, index)) * math.hypot(matrix.c, matrix.d)
        baseline = frame.point(x.value, y.value)[1]
        # TeX's tall brackets hang from their baseline; they belong to the line that they are centred on.
        if character in "()[]{}" and (ink := frame.box(*text.get_charbox(index))).height > 1.15 * size:
            baseline = (ink.top + ink.bottom) / 2 + size / 4
        character = _readable(character, symbolic=bool(_SYMBOL_FONT.match(font.value)))
        # Bold is often faked by printing a character several times over.
        if size > 1:
            glyphs.setdefault(
                (character, round(box.left), round(baseline)), Glyph(character, box, baseline, size)
            )
    return list(glyphs.values())


def _readable(character: str, *, symbolic: bool) -> str:
    is_letter = character.isascii() and character.isalpha()
    character = symbols.decode(character, "symbol" if symbolic and is_letter else "")
    if unicodedata.category(character)[0] == "C":
        return symbols.UNKNOWN
    # Radicals that look like characters, ligatures, and the styled letters of formulas.
    lookalike = re.match("[\u2e80-\u2fdf\ufb00-\ufb06\U0001d400-\U0001d7ff]", character)
    return unicodedata.normalize("NFKC", character) if lookalike else character
