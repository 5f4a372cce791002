"""Tables in CSV and Excel files, as people keep them."""

from services.sheets.formats import decode_text, read_sheets
from services.sheets.model import Row, Sheet, column_letters
from services.sheets.tables import Record, Table, find_table, side_by_side, stacked
from services.sheets.writing import XLSX, Share, write_workbook

__all__ = [
    "XLSX",
    "Record",
    "Row",
    "Share",
    "Sheet",
    "Table",
    "column_letters",
    "decode_text",
    "find_table",
    "read_sheets",
    "side_by_side",
    "stacked",
    "write_workbook",
]
