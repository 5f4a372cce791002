"""MTEF, the byte format of MathType (version 5) and of Equation Editor 3 and WPS (version 3)."""

from services.documents import symbols
from services.documents.mathtype.tree import (
    Char,
    Face,
    Kind,
    Line,
    Matrix,
    Node,
    Pile,
    Template,
    UnreadableEquation,
)
from services.documents.mathtype.version3 import as_version5

MAX_DEPTH = 60

_END, _LINE, _CHAR, _TEMPLATE, _PILE, _MATRIX, _EMBELLISHMENT, _RULER, _FONT_STYLE, _SIZE = range(10)
_TYPE_SIZES = range(10, 15)
_COLOUR, _COLOUR_DEFINITION, _FONT, _PREFERENCES, _ENCODING = range(15, 20)
_FUTURE = 100
_NUDGED = 8
_CUT_OFF = "its data is cut off"
_BOLD, _ITALIC = 1, 2


def parse(mtef: bytes) -> Line:
    """The equation's tree. It must end where the data ends: anything else means a record was misread."""
    if mtef[:1] not in (b"\x03", b"\x05"):
        raise UnreadableEquation(f"its format version, {mtef[0]}, is unknown" if mtef else "it is empty")
    reader = _Reader(mtef)
    reader.header()
    equation = Line(reader.nodes(depth=0))
    if reader.rest().strip(b"\0"):
        raise UnreadableEquation("its data goes on after its end")
    return equation


class _Bytes:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def take(self, count: int) -> bytes:
        if self._at + count > len(self._data):
            raise UnreadableEquation(_CUT_OFF)
        self._at += count
        return self._data[self._at - count : self._at]

    def byte(self) -> int:
        if self._at >= len(self._data):
            raise UnreadableEquation(_CUT_OFF)
        self._at += 1
        return self._data[self._at - 1]

    def word(self) -> int:
        return int.from_bytes(self.take(2), "little")

    def number(self) -> int:
        small = self.byte()
        return self.word() if small == 255 else small

    def string(self) -> str:
        end = self._data.find(0, self._at)
        if end < 0:
            raise UnreadableEquation(_CUT_OFF)
        return self.take(end + 1 - self._at)[:-1].decode("latin-1")

    def rest(self) -> bytes:
        return self._data[self._at :]


class _Reader(_Bytes):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._old = data[0] == 3
        self._font_names: list[str] = []
        self._explicit_fonts: dict[int, tuple[str, int]] = {}
        self._style_fonts: dict[int, tuple[str, int]] = {}

    def header(self) -> None:
        self.take(5)
        if not self._old:
            self.string()
            self.byte()

    def nodes(self, depth: int) -> list[Node]:
        if depth > MAX_DEPTH:
            raise UnreadableEquation("it is nested too deeply")
        nodes: list[Node] = []
        while True:
            record, options = self._tag()
            if record == _END:
                return nodes
            if record == _LINE:
                nodes.append(self._line(options, depth + 1))
            elif record == _CHAR:
                nodes.append(self._char(options))
            elif record == _TEMPLATE:
                nodes.append(self._template(depth + 1))
            elif record == _PILE:
                nodes.append(self._pile(options, depth + 1))
            elif record == _MATRIX:
                nodes.append(self._matrix(depth + 1))
            else:
                self._setting(record)

    def _tag(self) -> tuple[int, int]:
        """A record's type and options. A nudge only moves it by a hair, and is passed over."""
        record, options = self.byte(), 0
        if self._old:
            options, record = divmod(record, 16)
        elif _LINE <= record <= _EMBELLISHMENT:
            options = self.byte()
        if options & _NUDGED and self.take(2) == b"\x80\x80":
            self.take(4)
        return record, options

    def _line(self, options: int, depth: int) -> Line:
        if options & 4:
            self.word()
        if options & 2:
            self._ruler()
        return Line() if options & 1 else Line(self.nodes(depth))

    def _ruler(self) -> None:
        if self._old:
            self.byte()  # the ruler's own tag, which version 5 leaves out
        self.take(3 * self.byte())

    def _char(self, options: int) -> Char:
        face = self.byte() - 128
        if self._old:
            code, position, embellished = self.word(), 0, options & 2
        else:
            code = 0 if options & 32 else self.word()
            position = self.byte() if options & 4 else self.word() if options & 16 else 0
            embellished = options & 1
        font, style = (self._explicit_fonts if face < 0 else self._style_fonts).get(abs(face), ("", 0))
        text = chr(code) if code else symbols.decode(chr(position), font)
        if self._old and (face < 0 or 0xF020 <= code <= 0xF0FF):
            text = symbols.decode(text, font)
        if face < 0 or face in (9, 10):
            face = Face.VECTOR if style & _BOLD else Face.VARIABLE if style & _ITALIC else Face.TEXT
        return Char(text, face, self._embellishments() if embellished else [])

    def _embellishments(self) -> list[int]:
        found = []
        while (record := self._tag()[0]) != _END:
            if record == _EMBELLISHMENT:
                found.append(self.word() & 0xFF if self._old else self.byte())
            else:
                self._setting(record)
        return found

    def _template(self, depth: int) -> Template:
        selector, variation = self.byte(), self.byte()
        if variation & 0x80 and not self._old:
            variation = variation & 0x7F | self.byte() << 8
        self.byte()
        nodes = self.nodes(depth)
        slots = [node for node in nodes if not isinstance(node, Char)]
        signs = [node for node in nodes if isinstance(node, Char)]
        if self._old:
            return as_version5(selector, variation, list(slots), signs)
        if selector > max(Kind):
            raise UnreadableEquation(f"its template {selector} is unknown")
        return Template(Kind(selector), variation, list(slots), signs)

    def _pile(self, options: int, depth: int) -> Pile:
        alignment = self.take(2)[0]
        if options & 2:
            self._ruler()
        return Pile(alignment, self.nodes(depth))

    def _matrix(self, depth: int) -> Matrix:
        _, alignment, _, height, width = self.take(5)
        row_rules, column_rules = self._rules(height + 1), self._rules(width + 1)
        cells = self.nodes(depth)
        if not cells or len(cells) != height * width:
            raise UnreadableEquation("a matrix in it has the wrong number of cells")
        rows = [cells[at : at + width] for at in range(0, len(cells), width)]
        return Matrix(alignment, rows, row_rules, column_rules)

    def _rules(self, count: int) -> list[int]:
        packed = int.from_bytes(self.take((count + 3) // 4), "little")
        return [packed >> 2 * at & 3 for at in range(count)]

    def _setting(self, record: int) -> None:
        """A record that draws nothing. Only fonts are remembered, since they say what a code means."""
        if record == _RULER:
            self.take(3 * self.byte())
        elif record == _FONT_STYLE and self._old:
            face, style = self.byte(), self.byte()
            bits = _ITALIC * (style & 1) | _BOLD * (style >> 1 & 1)
            self._explicit_fonts[abs(face - 128)] = (self.string(), bits)
        elif record == _FONT_STYLE:
            self._explicit_fonts[len(self._explicit_fonts) + 1] = self._font(self.number())
        elif record == _SIZE:
            self.take({101: 2, 100: 3}.get(self.byte(), 1))
        elif record == _COLOUR and not self._old:
            self.number()
        elif record == _COLOUR_DEFINITION:
            options = self.byte()
            self.take(8 if options & 1 else 6)
            if options & 4:
                self.string()
        elif record == _FONT:
            self.number()
            self._font_names.append(self.string())
        elif record == _PREFERENCES:
            self._preferences()
        elif record == _ENCODING:
            self.string()
        elif record >= _FUTURE:
            self.take(self.number())
        elif record not in _TYPE_SIZES:
            raise UnreadableEquation(f"its record type {record} is unknown")

    def _font(self, index: int) -> tuple[str, int]:
        return self._font_names[index - 1] if 0 < index <= len(self._font_names) else "", self.byte()

    def _preferences(self) -> None:
        self.byte()
        for _sizes_then_spacings in range(2):
            values = self.byte()
            while values > 0:
                values -= divmod(self.byte(), 16).count(0xF)
        for face in range(1, self.byte() + 1):
            if index := self.number():
                self._style_fonts[face] = self._font(index)
