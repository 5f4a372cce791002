"""Reads a journal list as users have it."""

import re
from contextlib import suppress
from dataclasses import dataclass

from services.core.schemas import Model
from services.literature.journals.model import GRADES, Journal, read_grade, read_issns
from services.literature.journals.titles import words
from services.sheets import Record, Table, find_table, read_sheets
from storage.errors import InvalidInput, TooLarge

MAX_JOURNALS = 20_000
_YEARS = (2027, 2024, 2021, 2018, 2015, 2010)
_COLUMNS = {
    "title": [
        "journal title",
        "title",
        "ttitle",
        "journal name",
        "journal",
        "期刊名称",
        "期刊名",
        "刊名",
        "期刊",
    ],
    "grade": [
        *(f"{name} {year}" for year in (2024, *_YEARS) for name in ("ajg", "abs")),
        *("ajg", "abs", "ajg star", "ajg rating", "rating", "grade", "rank", "stars", "星级", "等级"),
    ],
    "field": ["field", "field code", "subject area", "领域", "学科"],
    "print_issn": ["print issn", "p issn", "issn print", "issn"],
    "e_issn": ["e issn", "online issn", "electronic issn", "issn online"],
    "publisher": ["publisher", "publisher name", "出版社", "出版商"],
    "is_ft50": ["is ft50", "ft50"],
    "is_utd24": ["is utd24", "utd24"],
}
_YES = ("1", "true", "yes", "y", "是", "√", "✓", "x")


class SkippedRow(Model):
    row: int
    reason: str


@dataclass(frozen=True)
class ReadList:
    journals: list[Journal]
    skipped: list[SkippedRow]
    grade_column: str


def read_list(name: str, data: bytes) -> ReadList:
    table = _graded_table(name, data)
    if len(table.records) > MAX_JOURNALS:
        raise TooLarge(f"{name} has {len(table.records)} rows; a journal list has at most {MAX_JOURNALS:,}.")
    heading = table.headers[table.columns["grade"]]
    graded = [read_grade(record.values["grade"]) for record in table.records if record.values["grade"]]
    if 2 * graded.count(None) >= len(graded):
        raise InvalidInput(
            f"{name} has no grade column: {heading!r} does not hold the grades {', '.join(GRADES)}.",
            zh=f"“{heading}”一列不是 AJG 等级（1、2、3、4、4*）。",
        )
    journals: dict[object, Journal] = {}
    skipped = []
    for record in table.records:
        journal = _journal(record)
        if not words(journal.title) or not journal.grade:
            cause = f"{record.values['grade']!r} is not a grade" if journal.title else "it has no title"
            skipped.append(SkippedRow(row=record.number, reason=cause))
        elif (
            first := journals.setdefault((words(journal.title), journal.print_issn), journal)
        ) is not journal:
            reason = f"{journal.title} is listed above, with the grade {first.grade}"
            skipped.append(SkippedRow(row=record.number, reason=reason))
    if not journals:
        raise InvalidInput(
            f"No row of {name} has both a title and a grade.", zh="没有哪一行同时有刊名和等级。"
        )
    return ReadList(list(journals.values()), skipped, heading)


def _graded_table(name: str, data: bytes) -> Table:
    tables = [table for sheet in read_sheets(name, data) if (table := find_table(sheet, _COLUMNS, {"title"}))]
    if graded := [table for table in tables if "grade" in table.columns]:
        return max(graded, key=lambda table: len(table.records))
    if tables:
        raise InvalidInput(
            f"{name} has no grade column, such as 'AJG 2024', among: {', '.join(tables[0].headers)}.",
            zh="表中没有等级列（如“AJG 2024”）。",
        )
    raise InvalidInput(f"{name} has no title column, such as 'Journal Title'.", zh="表中没有刊名列。")


def _journal(record: Record) -> Journal:
    values = {key: " ".join(value.split()) for key, value in record.values.items()}
    printed, online = read_issns(values["print_issn"]), read_issns(values["e_issn"])
    return Journal(
        title=_repaired(values["title"]),
        grade=read_grade(values["grade"]) or "",
        field=values["field"].upper(),
        print_issn=next(iter(printed), None),
        e_issn=next(iter(online or printed[1:]), None),
        publisher=values["publisher"],
        is_ft50=values["is_ft50"].lower() in _YES,
        is_utd24=values["is_utd24"].lower() in _YES,
    )


def _repaired(title: str) -> str:
    """One widespread copy of the list was once opened as Mac Roman, and has Finan√ßas for Finanças."""
    if re.search("[√‚¬]", title):
        with suppress(UnicodeError):
            return title.encode("mac_roman").decode()
    return title
