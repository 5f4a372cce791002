"""What `services.sheets` does not tell of a file: whether it is a workbook, and how its cells look."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction
from typing import Any

import olefile  # type: ignore[import-untyped]

from services.documents.markup import BLANK, Span, write_line
from services.sheets.workbooks import OLE

_EMU_A_POINT = 12700
_SCRIPTS = {"superscript": "sup", "subscript": "sub"}
_PLACES = re.compile(r"0(?:\.(0+))?(%?)(?:_.)?\s*")
_FRACTION = re.compile(r"#\\? \?+/(\?+)")


@dataclass(frozen=True)
class Drawn:
    column: int
    data: bytes
    points: tuple[float, float] | None


@dataclass
class Looks:
    # By the sheet's name and the number of the row in which a picture's top left corner lies.
    by_row: dict[tuple[str, int], list[Drawn]] = field(default_factory=lambda: defaultdict(list))
    # Whether there are others: pictures set into cells, equations, shapes.
    has_unread: bool = False
    # By sheet, row and column: the rich text that a cell shows; empty where that is just its value.
    shown: dict[tuple[str, int, int], str] = field(default_factory=dict)
    dates: set[tuple[str, int, int]] = field(default_factory=set)


def is_workbook(data: bytes) -> bool:
    if not data.startswith(OLE):
        is_ods = b"opendocument.spreadsheet" in data[:200]
        return is_ods or any(name.startswith("xl/workbook.") for name in _members(data))
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as file:
            return bool(file.exists("Workbook") or file.exists("Book"))
    except (OSError, ValueError, IndexError):
        return False


def read_looks(data: bytes) -> Looks:
    """For a workbook that has been read without an error."""
    from openpyxl import load_workbook

    members = _members(data)
    media = [name for name in members if name.startswith(("xl/media/", "xl/embeddings/", "Pictures/"))]
    media = [name for name in media if not name.endswith("/")]
    looks = Looks()
    if "xl/workbook.xml" in members:
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), data_only=True, keep_links=False, rich_text=True)
        for sheet in book.worksheets:
            _read_pictures(sheet, looks)
            _read_cells(sheet, looks)
    looks.has_unread = sum(map(len, looks.by_row.values())) < len(media)
    return looks


def _read_pictures(sheet: Any, looks: Looks) -> None:
    for picture in sheet._images:
        if corner := getattr(picture.anchor, "_from", None):
            extent = getattr(picture.anchor, "ext", None)
            points = (extent.cx / _EMU_A_POINT, extent.cy / _EMU_A_POINT) if extent else None
            looks.by_row[sheet.title, corner.row + 1].append(Drawn(corner.col, picture._data(), points))


def _read_cells(sheet: Any, looks: Looks) -> None:
    for (row, column), cell in sheet._cells.items():
        place, value = (sheet.title, row, column - 1), cell.value
        if isinstance(value, date):
            looks.dates.add(place)
        elif isinstance(value, list):
            looks.shown[place] = _styled(value)
        elif type(value) in (int, float):
            looks.shown[place] = _number(value, cell.number_format)


def _styled(runs: list[Any]) -> str:
    """Empty unless something is raised, lowered or underlined, which changes what a question says."""
    pieces = []
    for run in runs:
        font, text = getattr(run, "font", None), str(run)
        tags = tuple(filter(None, (font.u and "u", _SCRIPTS.get(font.vertAlign)))) if font else ()
        if tags and (core := text.strip()):
            text = text.replace(core, "\n".join(write_line([Span(line, tags)]) for line in core.split("\n")))
        elif "u" in tags and len(text) > 1:
            text = BLANK
        pieces.append(text)
    return "".join(pieces).strip() if pieces != list(map(str, runs)) else ""


def _number(value: float, number_format: str) -> str:
    """Excel stores a typed 25% as 0.25, and 2.50 as 2.5. Nothing is rounded to the format's places."""
    if fixed := _PLACES.fullmatch(number_format):
        scaled = value * 100 if fixed[2] else value
        digits = f"{scaled:.{len(fixed[1] or '')}f}"
        return (digits if float(digits) == float(f"{scaled:.15g}") else f"{scaled:.15g}") + fixed[2]
    if (parted := _FRACTION.fullmatch(number_format)) and value % 1:
        whole, part = divmod(Fraction(abs(value)).limit_denominator(10 ** len(parted[1]) - 1), 1)
        return rf"${'-' * (value < 0)}{whole or ''}\frac{{{part.numerator}}}{{{part.denominator}}}$"
    return ""


def _members(data: bytes) -> list[str]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return archive.namelist() if data.startswith(b"PK") else []
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return []
