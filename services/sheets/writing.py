"""Excel files for people to open."""

import io
from collections.abc import Iterable, Mapping, Sequence

from services.core.text import xml_text
from services.sheets.model import column_letters

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_WIDEST = 60


class Share(float):
    """Shown as a percentage."""


def write_workbook(sheets: Mapping[str, Iterable[Sequence[object]]]) -> bytes:
    """Each sheet's first row is its header. Text stays text, even when it starts with `=`."""
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book = Workbook()
    book.remove(book.worksheets[0])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        widths: dict[int, int] = {}
        for row, values in enumerate(rows, 1):
            for column, value in enumerate(values, 1):
                cell = sheet.cell(row, column, xml_text(value) if isinstance(value, str) else value)
                if isinstance(value, str):
                    cell.data_type = "s"
                if isinstance(value, Share):
                    cell.number_format = "0.0%"
                if row == 1:
                    cell.font = Font(bold=True)
                # In this encoding a Chinese character takes two bytes, as it takes two columns.
                widths[column] = max(widths.get(column, 6), len(str(value or "").encode("gbk", "replace")))
        for column, width in widths.items():
            sheet.column_dimensions[column_letters(column - 1)].width = min(width + 2, _WIDEST)
        sheet.freeze_panes = "A2"
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
