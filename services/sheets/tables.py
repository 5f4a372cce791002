"""Finds the table in a sheet: its header may lie under a title, in any order and spelling."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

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
    number: int  # the header's row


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
    return Table(header.cells, found, [Record(row.number, values(row)) for row in below], header.number)


def stacked(sheet: Sheet, columns: Mapping[str, Sequence[str]]) -> list[Sheet]:
    """Cuts a sheet before each header but the first, since a list under another may order its columns anew.

    A header is a row that is made mostly of headings.
    """
    known = {_plain(name) for names in columns.values() for name in names}
    starts = []
    for index, row in enumerate(sheet.rows):
        cells = [_REMARK.sub("", _plain(cell[:200])) for cell in row.cells if cell]
        found = known.intersection(cells)
        if len(found) > 1 and 2 * sum(cell in found for cell in cells) >= len(cells):
            starts.append(index)
    # Two in a row are one header of two lines.
    cuts = [0, *(index for index in starts[1:] if index - 1 not in starts), len(sheet.rows)]
    return [replace(sheet, rows=sheet.rows[first:last]) for first, last in pairwise(cuts)]


def side_by_side(table: Table, key: str) -> list[list[int]]:
    """The columns of each list, where the heading of `key` is repeated. Those before the first are shared."""
    plain = [_plain(heading) for heading in table.headers]
    first, *others = (i for i, heading in enumerate(plain) if heading == plain[table.columns[key]])
    if not others:
        return [list(range(len(plain)))]
    lead = 0  # how many columns, such as 序号, stand before `key` in every list
    while lead < min(first, others[0] - first - 1) and plain[first - lead - 1] == plain[others[0] - lead - 1]:
        lead += 1
    edges = [*(i - lead for i in (first, *others)), len(plain)]
    headed = [set(plain[left:right]) - {""} for left, right in pairwise(edges)]
    if not all(headed[0] <= each for each in headed):  # 姓名, 性别, 姓名, 电话 is a child and a parent
        return [list(range(len(plain)))]
    return [[*range(left, right), *range(edges[0])] for left, right in pairwise(edges)]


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
