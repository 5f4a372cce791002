"""Finds the tables of marks in a workbook, and tells pupils' rows from those of averages and keys."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from services.core.names import fold
from services.exams.files.headings import Column, Role, names_a_question, plain, read_columns, role_of
from services.sheets import Row, Sheet, column_letters

_HEADER_ROWS_BELOW = 2
_FULL_MARKS = re.compile(
    r"(?:各题|每题|小题|题目)?(?:满分|分值|满分值)|(?:full|max)(?:marks?|score|points)|outof"
)
_KEY = re.compile(r"(?:正确|标准|参考)?答案|key")
_SUMMARY = re.compile(
    r"平均|均分|最高|最低|[分确错格秀]率|合计|总计|小计|总分|难度|区分度|标准差|方差|中位|众数|人数|人次|知识点|题型"
    r"|^(?:mean|average|avg|median|total|highest|lowest|sd|stdev)$"
)


@dataclass
class Table:
    sheet: str
    roles: dict[Role, int]
    columns: dict[int, Column]
    # The headings that mean nothing here.
    ignored: list[str]
    rows: list[Row] = field(default_factory=list)
    # The row of right answers, if it has one.
    key: Row | None = None

    def text(self, row: Row, role: Role) -> str:
        return cell(row, self.roles[role]) if role in self.roles else ""

    def place(self, row: Row, at: int | None = None) -> str:
        """As a spreadsheet names a cell, such as 一班!F7. By default the row's name."""
        at = self.roles.get("name", self.roles.get("number", 0)) if at is None else at
        return f"{self.sheet}!" * bool(self.sheet) + f"{column_letters(at)}{row.number}"


def cell(row: Row, at: int) -> str:
    return row.cells[at] if at < len(row.cells) else ""


def tables_in(sheet: Sheet, name: str) -> Iterator[Table]:
    """One under each row that says 姓名 or 学号. `name` is how to call the sheet in messages."""
    rows, at, table = sheet.rows, 0, None
    while at < len(rows):
        if _is_header(rows[at], table):
            header = _header(rows, at, taken=table.rows if table else [])
            if table:
                table.rows = [row for row in table.rows if row not in header]
                yield table
            table = _table(name, header)
            at += sum(row.number >= rows[at].number for row in header)
            continue
        if table:
            _add(table, rows[at])
        at += 1
    if table:
        yield table


def _is_header(row: Row, above: Table | None) -> bool:
    """Among pupils' rows, a word such as 学生 heads a new table only where the names stand."""
    who = _who_columns(row)
    if above is None or len(who) > 1:
        return bool(who)
    return any(at == above.roles.get("name") or plain(row.cells[at]) in ("姓名", "学号") for at in who)


def _who_columns(row: Row) -> list[int]:
    roles = ((at, role_of(text)) for at, text in enumerate(row.cells) if not text[:1].isdecimal())
    return [at for at, role in roles if role and role[0] in ("name", "number")]


def _header(rows: Sequence[Row], at: int, taken: Sequence[Row]) -> list[Row]:
    """The row at `at`, with the rows around it that name nobody."""
    who, header = _who_columns(rows[at]), [rows[at]]

    def names_nobody(row: Row) -> bool:
        return all(cell(row, i) in ("", cell(rows[at], i)) or plain(cell(row, i)) == "题号" for i in who)

    for row in rows[at + 1 : at + 1 + _HEADER_ROWS_BELOW]:
        if not names_nobody(row) or _kind_of(row.cells[: max(who) + 2]):
            break
        header.append(row)
    above = rows[at - 1] if at else None
    if (
        above
        and above not in taken[:-1]
        and names_nobody(above)
        and not _kind_of(above.cells[: max(who) + 1])
    ):
        header[:0] = [above] * any(map(names_a_question, above.cells))
    return header


def _table(name: str, header: Sequence[Row]) -> Table:
    columns = read_columns([row.cells for row in header])
    stacks = [list(filter(None, stack)) for stack in zip_longest(*(r.cells for r in header), fillvalue="")]
    ranked = sorted(
        (role[1], at, role[0])
        for at, stack in enumerate(stacks)
        if at not in columns and (role := _role(stack))
    )
    roles: dict[Role, int] = {}
    for _, at, role_name in ranked:
        roles.setdefault(role_name, at)
    used = {*columns, *roles.values()}
    ignored = [" ".join(dict.fromkeys(stack)) for at, stack in enumerate(stacks) if stack and at not in used]
    return Table(name, roles, columns, ignored)


def _role(stack: Sequence[str]) -> tuple[Role, int] | None:
    """A total is one only if nothing above or below qualifies it, as 选择题 or 排名 would."""
    roles = [role_of(text) for text in stack if not re.fullmatch(r"\(?[\d.]+分?\)?", plain(text))]
    known = [role for role in roles if role]
    return known[0] if known and (known[0][0] != "total" or len(known) == len(roles)) else None


def _kind_of(labels: Sequence[str]) -> str:
    """What a row is, if these cells say that it is no pupil's."""
    for text in map(plain, filter(None, labels)):
        if _FULL_MARKS.fullmatch(text):
            return "full marks"
        if _KEY.fullmatch(text):
            return "key"
        if _SUMMARY.search(text):
            return "summary"
    return ""


def _add(table: Table, row: Row) -> None:
    name = table.text(row, "name")
    kind = _kind_of([name] if name else row.cells[: min(table.columns, default=0)])
    if kind == "full marks":
        for at, column in table.columns.items():
            if stated := re.fullmatch(r"(\d+(?:\.\d+)?)分?", fold(cell(row, at))):
                table.columns[at] = replace(column, full=float(stated[1]))
    elif kind == "key":
        table.key = row
    elif not kind and (len(row.cells) > 1 or table.text(row, "name") or table.text(row, "number")):
        table.rows.append(row)
