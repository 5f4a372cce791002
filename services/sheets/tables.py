"""Finds the table in a sheet: its header may lie under a title, in any order and spelling."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from services.core.names import fold
from services.sheets.model import Row, Sheet

_ROWS_ABOVE_HEADER = 30
_REMARK = re.compile(r"\(.*?\)|\[.*?]|【.*?】")  # 手机号（非必填）
_FILLER = re.compile(r"[\s_*:.-]")  # 姓  名, *姓名, student_name


@dataclass(frozen=True)
class Record:
    number: int
    values: dict[str, str]  # every wanted key; "" where the sheet has no such column


@dataclass(frozen=True)
class Table:
    headers: list[str]
    columns: dict[str, int]  # the keys that were found, and where
    records: list[Record]


def find_table(sheet: Sheet, columns: Mapping[str, Sequence[str]], required: Collection[str]) -> Table | None:
    """The table under the row that names most of `columns`, and all that are required.

    `columns` lists each key's headings, the preferred one first. A header repeated further down, as on
    each page of a printed list, is left out.
    """
    headings = {key: [_plain(name) for name in names] for key, names in columns.items()}
    candidates = [(row, _locate(row, headings)) for row in sheet.rows[:_ROWS_ABOVE_HEADER]]
    fitting = [(row, found) for row, found in candidates if found and found.keys() >= set(required)]
    if not fitting:
        return None
    header, found = max(fitting, key=lambda candidate: len(candidate[1]))

    def values(row: Row) -> dict[str, str]:
        return {
            key: row.cells[found[key]] if found.get(key, len(row.cells)) < len(row.cells) else ""
            for key in columns
        }

    below = [row for row in sheet.rows if row.number > header.number and values(row) != values(header)]
    return Table(header.cells, found, [Record(row.number, values(row)) for row in below])


def _plain(heading: str) -> str:
    return _FILLER.sub("", fold(heading))


def _locate(row: Row, headings: Mapping[str, Sequence[str]]) -> dict[str, int]:
    found: dict[str, int] = {}
    whole = [_plain(cell[:200]) for cell in row.cells]
    for cells in (whole, [_REMARK.sub("", cell) for cell in whole]):
        for key, names in headings.items():
            places = (i for name in names for i, cell in enumerate(cells) if cell == name)
            place = next((i for i in places if i not in found.values()), None)
            if place is not None:
                found.setdefault(key, place)
    return found
