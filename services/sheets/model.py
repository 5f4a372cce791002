from collections.abc import Iterable
from dataclasses import dataclass

from storage.errors import TooLarge

MAX_ROWS = 100_000
MAX_COLUMNS = 256
Merge = tuple[tuple[int, int], tuple[int, int]]  # first and last cell, by row and column from 0


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[Row]
    merges: tuple[Merge, ...] = ()


def sheet_of(name: str, lines: Iterable[Iterable[str]]) -> Sheet:
    """Trim the cells and drop blank rows; the others keep their numbers."""
    rows = []
    for number, line in enumerate(lines, 1):
        cells = [cell.replace("\0", "").strip() for cell in line]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(number, cells))
        check_extent(len(rows), len(cells))
    return Sheet(name, rows)


def column_letters(at: int) -> str:
    """A for 0."""
    from openpyxl.utils import get_column_letter

    return get_column_letter(at + 1)


def check_extent(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise TooLarge(
            f"A sheet may have at most {MAX_ROWS:,} rows and {MAX_COLUMNS} columns. Split the file.",
            zh=f"表格最多 {MAX_ROWS} 行、{MAX_COLUMNS} 列，请拆分文件。",
        )
