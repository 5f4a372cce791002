"""Finds the lists on a roster's sheet, which may stand under and beside each other, each with its title."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from unicodedata import normalize

from services.core.names import fold
from services.sheets import Record, Row, Sheet, Table, find_table, side_by_side, stacked

_TITLE = re.compile(
    r"(.*(名单|名册|年级)|(..+|[一二三四五六七八九十大中小\da-z])班)(\(.*\))?:?|.*(班级|班主任):.*|以下.+|[男女新老]生"
)
_CLASS = re.compile(r"(?:班级: ?)?(.+?班)(?:学[生员])?的?(?:名单|花?名册)?(?:\(.*\))?:?(?: *班主任:.*)?")
_FAMILY = re.compile("家长|父|母|爸|妈|监护|联系人")


@dataclass(frozen=True)
class Listed:
    record: Record
    # The class in the title of its list, on a sheet of several.
    class_name: str = ""
    is_title: bool = False


def find_lists(sheet: Sheet, columns: Mapping[str, Sequence[str]]) -> tuple[list[Table | None], list[Listed]]:
    """A table is None where a part of the sheet has no name column."""
    tables: list[Table | None] = []
    found: list[tuple[Record, str, bool]] = []
    above: list[Row] = []
    for cut in stacked(sheet, columns):
        part = replace(cut, rows=[*above, *cut.rows])
        above = [] if part.rows[-1] is sheet.rows[-1] else _titles_at_end(part)
        for each in _lists(replace(part, rows=part.rows[: len(part.rows) - len(above)]), columns):
            table = find_table(each, columns, {"name"})
            tables.append(table)
            found += _titled(each, table, found[-1][1] if found else "") if table else ()
        # A title that only its place gave away might be a name, so it is reported.
        found += [
            (Record(row.number, {}), "", True) for row in above if not _title(part, row) and _alone(row)
        ]
    several = len({title for _, title, is_title in found if not is_title}) > 1
    return tables, [
        Listed(
            record,
            match[1] if several and (match := _CLASS.fullmatch(normalize("NFKC", title))) else "",
            is_title,
        )
        for record, title, is_title in found
    ]


def _title(sheet: Sheet, row: Row, *, set_apart: bool = False) -> str:
    """The text of a row that is a title. A name alone in its row is a student, unless it is set apart."""
    first, *others = (cell for cell in row.cells if cell)
    if re.search("名单|名册", first) and _TITLE.fullmatch(fold(first)):
        return first
    if any(not re.fullmatch(r"(班主任|老师|教师|教室|人数|共).*", cell) for cell in others):
        return ""
    at = row.number - 1, row.cells.index(first)
    spread = any(start == at and end[1] > at[1] + 1 for start, end in sheet.merges)
    return first if set_apart or spread or _TITLE.fullmatch(fold(first)) else ""


def _titles_at_end(part: Sheet) -> list[Row]:
    """The last row, if it is the title of the next list, or of the next lists side by side."""
    *before, last = part.rows
    set_apart = bool(before) and before[-1].number < last.number - 1
    all_titles = all(_TITLE.fullmatch(fold(cell)) for cell in last.cells if cell)
    return [last] if before and (all_titles or _title(part, last, set_apart=set_apart)) else []


def _lists(part: Sheet, columns: Mapping[str, Sequence[str]]) -> Iterator[Sheet]:
    table = find_table(part, columns, {"name"})
    if table is None:
        yield part
        return
    over = [row.cells for row in part.rows if row.number == table.number - 1]
    blocks = side_by_side(table, "name")
    # 姓名 under 家长 is no second list.
    if len(blocks) == 1 or any(_FAMILY.match(cell) for cells in over for cell in cells[1:]):
        yield part
        return
    for block in blocks:
        rows = [Row(r.number, [r.cells[i] if i < len(r.cells) else "" for i in block]) for r in part.rows]
        own = [i for i, column in enumerate(block) if column >= block[0] and _counts(table.headers[column])]
        # The shorter list ends in rows that hold only a number, or what the lists share.
        kept = [row for row in rows if any(row.cells[i] for i in own) or row.number < table.number]
        yield Sheet(part.name, [row for row in kept if any(row.cells)])


def _counts(heading: str) -> bool:
    return fold(heading) not in ("序号", "no", "no.", "#")


def _alone(row: Row) -> bool:
    return sum(map(bool, row.cells)) == 1


def _titled(sheet: Sheet, table: Table, title: str) -> Iterator[tuple[Record, str, bool]]:
    """Each record, the title over it, and whether it is itself one. `title` is that of the list before."""
    records = {record.number: record for record in table.records}
    for row in sheet.rows:
        own = _title(sheet, row, set_apart=row is sheet.rows[0] and row.number < table.number)
        title = own or title
        if row.number in records:
            yield records[row.number], title, bool(own)
