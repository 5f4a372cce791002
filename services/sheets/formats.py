"""Reads any table file. The format is told from the content, since files get renamed."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from services.core.text import decoded
from services.core.workers import CONVERTING
from services.sheets.model import Sheet, sheet_of
from services.sheets.workbooks import OLE, ZIP, read_workbook
from storage.errors import InvalidInput

_SEPARATORS = "\t,;|，"
_SAMPLED_ROWS = 50
_WORKBOOK_SECONDS = 60
_AS_TEXT = re.compile(r'="(.*)"')  # how exports keep Excel from dropping leading zeros


def decode_text(name: str, data: bytes) -> str:
    text = decoded(data)
    if text is None:
        raise InvalidInput(
            f"{name} is not text in UTF-8, GBK or UTF-16. Save it as .xlsx or as UTF-8.",
            zh="无法读取这个文件，请另存为 .xlsx 或 UTF-8 文本。",
        )
    return text


def read_sheets(name: str, data: bytes) -> list[Sheet]:
    """The visible sheets that hold anything. A text file is one sheet."""
    if data.startswith((ZIP, OLE)):
        sheets = CONVERTING.run(read_workbook, name, data, seconds=_WORKBOOK_SECONDS)
    else:
        sheets = [_read_separated(name, decode_text(name, data))]
    if filled := [sheet for sheet in sheets if sheet.rows]:
        return filled
    raise InvalidInput(f"{name} is empty.", zh="文件是空的。")


def _read_separated(name: str, text: str) -> Sheet:
    if re.match(r"\s*(<(!doctype|html|table|\?xml)|%PDF)", text, re.IGNORECASE):
        raise InvalidInput(
            f"{name} is a web page, XML or a PDF. Open it in Excel or WPS and save it as .xlsx.",
            zh="这不是表格文件，请用 Excel 或 WPS 打开后另存为 .xlsx。",
        )
    text = re.sub(r"\A(?i:sep=).\r?\n", "", text)
    reader = _reader(text, max(_SEPARATORS, key=lambda separator: _fit(text, separator)), strict=True)
    read = 0

    def lines() -> Iterator[list[str]]:
        nonlocal read
        for line in reader:
            read += 1
            yield [kept[1] if (kept := _AS_TEXT.fullmatch(cell)) else cell for cell in line]

    try:
        return sheet_of(name, lines())
    except csv.Error as error:
        raise InvalidInput(
            f"{name}, row {read + 1}: {error}. Look for a quotation mark that is not closed.",
            zh=f"第 {read + 1} 行的引号不成对。",
        ) from error


def _reader(text: str, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline=None)
    # Tab-separated files seldom quote, so there a title may well begin with a quotation mark.
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict and separator != "\t")


def _fit(text: str, separator: str) -> int:
    """How many of the first rows a separator divides."""
    rows = (row for row in _reader(text[:50_000], separator) if row)
    return sum(len(row) > 1 for row in islice(rows, _SAMPLED_ROWS))
