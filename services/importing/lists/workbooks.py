"""What `services.sheets` does not tell of a file: whether it is a workbook, and where its pictures lie."""

import io
import warnings
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field

import olefile  # type: ignore[import-untyped]

from services.sheets.workbooks import OLE

_EMU_A_POINT = 12700


@dataclass(frozen=True)
class Drawn:
    column: int
    data: bytes
    points: tuple[float, float] | None


@dataclass
class Drawings:
    # By the sheet's name and the number of the row in which a picture's top left corner lies.
    by_row: dict[tuple[str, int], list[Drawn]] = field(default_factory=lambda: defaultdict(list))
    # Whether there are others: pictures set into cells, equations, shapes.
    has_unread: bool = False


def is_workbook(data: bytes) -> bool:
    if not data.startswith(OLE):
        is_ods = b"opendocument.spreadsheet" in data[:200]
        return is_ods or any(name.startswith("xl/workbook.") for name in _members(data))
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as file:
            return bool(file.exists("Workbook") or file.exists("Book"))
    except (OSError, ValueError, IndexError):
        return False


def read_drawings(data: bytes) -> Drawings:
    """For a workbook that has been read without an error."""
    from openpyxl import load_workbook

    members = _members(data)
    media = [name for name in members if name.startswith(("xl/media/", "xl/embeddings/", "Pictures/"))]
    media = [name for name in media if not name.endswith("/")]
    drawings = Drawings()
    if media and "xl/workbook.xml" in members:
        with warnings.catch_warnings(action="ignore"):
            sheets = load_workbook(io.BytesIO(data), keep_links=False).worksheets
        for sheet in sheets:
            for picture in getattr(sheet, "_images", []):
                if corner := getattr(picture.anchor, "_from", None):
                    extent = getattr(picture.anchor, "ext", None)
                    points = (extent.cx / _EMU_A_POINT, extent.cy / _EMU_A_POINT) if extent else None
                    drawings.by_row[sheet.title, corner.row + 1].append(
                        Drawn(corner.col, picture._data(), points)
                    )
    drawings.has_unread = sum(map(len, drawings.by_row.values())) < len(media)
    return drawings


def _members(data: bytes) -> list[str]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return archive.namelist() if data.startswith(b"PK") else []
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return []
