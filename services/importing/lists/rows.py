"""Excel and CSV: a row a question, under headings."""

import re
from collections import defaultdict
from html import escape, unescape
from pathlib import PurePath

from services.bank.schemas import CHOICE_TYPES
from services.bank.stems import ANY_CHOICE
from services.core.problems import Problem
from services.importing.lists.choices import cut_lettered, split_options
from services.importing.lists.columns import COLUMNS, FACTS, LETTERS, read_fact, read_type
from services.importing.lists.entries import Entry, QuestionList
from services.importing.lists.hypertext import Hypertext
from services.importing.lists.workbooks import Looks, is_workbook, read_looks
from services.richtext import Skeleton
from services.sheets import Row, Sheet, Table, find_table, read_sheets
from storage.errors import AppError, InvalidInput

_TEXT_COLUMNS = ("stem", "options", "answer", "analysis", "passage", *LETTERS)
_NUMBERED = re.compile(r"(\d{1,4})\s*(?:[．、]|\.)(?!\d)\s*(?=\S)")
_HEADING = re.compile(r"[一二三四五六七八九十]+[、.．]\s*(\w{2,6}题)(?:\s*[(（:：].*)?")
# How the exports of quiz sites wrap a cell.
_HTML = re.compile(r"<(p|div)\b[^>]*>.*</\1>", re.DOTALL)
_ROWS_NAMED = 10


def read_rows(name: str, data: bytes) -> QuestionList | None:
    suffix = PurePath(name).suffix.lower()
    is_text = not data.startswith((b"PK\x03\x04", b"\xd0\xcf", b"%PDF"))
    if not (is_workbook(data) or (is_text and suffix in (".csv", ".tsv")) or _is_saved_as_text(name, data)):
        return None
    sheets = read_sheets(name, data)
    tables = [find_table(sheet, COLUMNS, ["stem"]) for sheet in sheets]
    if not any(tables):
        raise InvalidInput(
            f"{name} has no column of questions. Head it 题干 or Question, beside 选项A…, 答案 and 解析.",
            zh="表格中找不到题干一列。请加上表头，如：题型、题干、选项A、选项B、答案、解析。",
        )
    found, looks = QuestionList(), read_looks(data)
    for sheet, table in zip(sheets, tables, strict=True):
        if table:
            _SheetReader(found, sheet, table, looks, named=len(sheets) > 1).read()
        else:
            first, *_ = [found.add_line("skip", _joined(row)) for row in sheet.rows]
            message = f"The sheet {sheet.name} has no column of questions, and was left out."
            found.warn(Problem("sheet_unread", message, f"工作表“{sheet.name}”没有题干一列，未导入。"), first)
    if looks.has_unread or looks.by_row:
        message = "The workbook has pictures or objects that lie in no question's row, or cannot be read."
        found.warn(Problem("picture_unread", message, "表格中有图片或对象未能读取，请对照原表补上。"))
    return found


def _is_saved_as_text(name: str, data: bytes) -> bool:
    """Excel names a tab-separated file .txt. A paper may have such a table too, but not at its top."""
    if PurePath(name).suffix.lower() != ".txt":
        return False
    try:
        sheet = read_sheets(name, data)[0]
    except AppError:
        return False
    table = find_table(Sheet(name, sheet.rows[:3]), COLUMNS, ["stem"])
    return table is not None and len(table.columns) > 1


def _joined(row: Row) -> str:
    return "\u3000".join(filter(None, row.cells))


class _SheetReader:
    def __init__(self, found: QuestionList, sheet: Sheet, table: Table, looks: Looks, *, named: bool) -> None:
        self._found, self._sheet, self._table, self._looks = found, sheet, table, looks
        self._name, self._name_zh = (f" of {sheet.name}", f"工作表“{sheet.name}”") if named else ("", "")
        self._usual_kind = read_type(sheet.name)
        # By column, the rows whose cell was not taken.
        self._untaken: dict[int, list[int]] = defaultdict(list)

    def read(self) -> None:
        records = {record.number: record.values for record in self._table.records}
        for row in self._sheet.rows:
            is_alone = sum(map(bool, row.cells)) == 1
            if row.number not in records:
                is_title = is_alone and not self._found.lines and row.cells != self._table.headers
                self._found.add_line("title" if is_title else "skip", _joined(row))
            elif is_alone and (heading := _HEADING.fullmatch(_joined(row))):
                self._usual_kind = read_type(heading[1])
                self._found.add_line("heading", heading[0])
            else:
                place = f"Row {row.number}{self._name}", f"{self._name_zh}第 {row.number} 行"
                self._found.add_question(self._entry(row, records[row.number]), *place)
        for column, numbers in self._untaken.items():
            self._warn_of(column, numbers)

    def _entry(self, row: Row, cells: dict[str, str]) -> Entry:
        entry, columns = Entry(), self._table.columns
        for key in (key for key in _TEXT_COLUMNS if cells[key]):
            place = (self._sheet.name, row.number, columns[key])
            cells[key] = self._looks.shown.get(place) or cells[key]
            if place in self._looks.dates:
                entry.problems.append(_date_problem(cells[key]))
            if _HTML.fullmatch(cells[key]):
                cells[key] = Hypertext(self._found, entry, {}).read(_with_round_fences(cells[key]))
        for drawn in self._looks.by_row.pop((self._sheet.name, row.number), []):
            key = next((key for key in _TEXT_COLUMNS if columns.get(key) == drawn.column), "stem")
            cells[key] = f"{cells[key]}\n{self._found.picture(entry, drawn.data, drawn.points)}".strip()
        if not cells["stem"]:
            return Entry(left_out=[_joined(row)])
        entry.facts = {
            key: value for key in FACTS if cells[key] and (value := read_fact(key, cells[key])) is not None
        }
        stated = read_type(cells["type"])
        entry.kind = stated or self._usual_kind
        entry.stem, entry.analysis = cells["stem"], cells["analysis"]
        if (numbered := _NUMBERED.match(entry.stem)) and entry.facts.setdefault(
            "number", numbered[1]
        ) == numbered[1]:
            entry.stem = entry.stem[numbered.end() :]
        apart = {letter: cells[letter] for letter in LETTERS if cells[letter]}
        entry.options = apart or split_options(cells["options"])
        is_choice = entry.kind in (*CHOICE_TYPES, ANY_CHOICE) or re.fullmatch("[A-H]+", cells["answer"])
        if is_choice and not entry.options and all(cut := cut_lettered(entry.stem)):
            entry.stem, entry.options = cut
        entry.answer = _answer(cells["answer"], entry.options)
        taken = {
            "stem",
            "answer",
            "analysis",
            *entry.facts,
            *(apart or ["options"]),
            *["type"] * bool(stated),
        }
        used = {columns.get(key) for key in taken}
        for column, cell in enumerate(row.cells):
            if cell and column not in used:
                self._untaken[column].append(row.number)
                entry.left_out.append(f"{self._heading(column)}：{cell}")
        return entry

    def _heading(self, column: int) -> str:
        return "".join(self._table.headers[column : column + 1]) or f"#{column + 1}"

    def _warn_of(self, column: int, numbers: list[int]) -> None:
        heading = self._heading(column)
        rows = ", ".join(map(str, numbers[:_ROWS_NAMED])) + "…" * (len(numbers) > _ROWS_NAMED)
        known = column in self._table.columns.values()
        cause, zh = (
            ("values that its field does not take", "的内容无法识别")
            if known
            else ("no field in the bank", "没有对应的字段")
        )
        self._found.warn(
            Problem(
                "column_unread",
                f"The column {heading}{self._name} has {cause}. It was left out in rows {rows}.",
                f"{self._name_zh}“{heading}”一列{zh}，未导入（第 {rows} 行）。",
            )
        )


def _with_round_fences(source: str) -> str:
    """In HTML a dollar is only a dollar, so each `$…$` is handed on as `\\(…\\)`."""
    skeleton = Skeleton(source)
    return skeleton.replaced(
        re.compile(r"\$"), lambda sign: rf"\({escape(unescape(skeleton.source(sign.start()).strip('$')))}\)"
    )


def _date_problem(cell: str) -> Problem:
    return Problem(
        "cell_is_date",
        f"A cell holds the date {cell}. Excel makes a date of a typed 1/2 or 3-4: check what was meant.",
        f"有单元格是日期 {cell}。Excel 会把 1/2、3-4 自动改成日期，请核对。",
    )


def _answer(typed: str, options: dict[str, str]) -> str:
    """An answer may repeat the right option. A small number might as well count options, and stays."""
    same = [
        key for key, text in options.items() if re.fullmatch(rf"(?:{key}[.．、]\s*)?{re.escape(text)}", typed)
    ]
    counted = dict(zip(map(str, range(1, 11)), options, strict=False)).get(typed)
    return (
        same[0] if len(same) == 1 and typed.upper() not in options and counted in (None, same[0]) else typed
    )
