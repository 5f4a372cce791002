"""Excel and OpenDocument files, read in a worker process: a small one can describe a huge grid."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time

from services.core import limits
from services.sheets.model import Merge, Sheet, check_extent, sheet_of
from storage.errors import AppError, InvalidInput, TooLarge

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
Grid = dict[int, dict[int, str]]  # by row, then column, from 0


def read_workbook(name: str, data: bytes) -> list[Sheet]:
    try:
        is_xlsx = data.startswith(ZIP) and "xl/workbook.xml" in _members(name, data)
        return list(_xlsx_sheets(data) if is_xlsx else _other_sheets(data))
    except AppError:
        raise
    except Exception as error:
        raise InvalidInput(
            f"{name} cannot be read as a spreadsheet ({str(error)[:100]}). It may be cut off, protected by a "
            "password, or another kind of file. Save it again as .xlsx or CSV.",
            zh="无法读取这个表格：它可能不完整、设有密码，或不是表格。请另存为 .xlsx 后再试。",
        ) from None


def _members(name: str, data: bytes) -> list[str]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.UNZIPPED_BYTES:
            raise TooLarge(f"{name} unzips to more than {limits.UNZIPPED_BYTES // limits.MB} MB.")
        return archive.namelist()


def _xlsx_sheets(data: bytes) -> Iterator[Sheet]:
    """openpyxl, because only it tells that the number 12 is shown as 0012."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(io.BytesIO(data), data_only=True, keep_links=False)
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        grid: Grid = {}
        # iter_rows would make every empty cell up to the last formatted one.
        for (row, column), cell in sheet._cells.items():
            if cell.value is not None:
                grid.setdefault(row - 1, {})[column - 1] = _text(cell.value, cell.number_format)
        merges = [
            ((m.min_row - 1, m.min_col - 1), (m.max_row - 1, m.max_col - 1)) for m in sheet.merged_cells
        ]
        yield _sheet(sheet.title, grid, merges)


def _other_sheets(data: bytes) -> Iterator[Sheet]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(about.name)
            lines = enumerate(sheet.to_python(skip_empty_area=False))
            grid = {row: {c: _text(v) for c, v in enumerate(line) if v != ""} for row, line in lines}
            yield _sheet(about.name, grid, sheet.merged_cell_ranges or ())


def _sheet(name: str, grid: Grid, merges: Sequence[Merge]) -> Sheet:
    """A cell merged over several rows speaks for each. One merged across columns stays in its first."""
    for (top, left), (bottom, _) in merges:
        if value := grid.get(top, {}).get(left):
            for row in range(top + 1, bottom + 1):
                if grid.get(row):
                    grid[row][left] = value
    check_extent(0, max((max(cells, default=0) + 1 for cells in grid.values()), default=0))
    lines = (grid.get(row, {}) for row in range(max(grid, default=0) + 1))
    rows = ([cells.get(c, "") for c in range(max(cells, default=-1) + 1)] for cells in lines)
    return replace(sheet_of(name, rows), merges=tuple(merges))


def _text(value: object, number_format: str = "") -> str:
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    digits = f"{value:.15g}"
    return digits.zfill(len(number_format)) if re.fullmatch("0+", number_format) else digits
