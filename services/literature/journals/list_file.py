"""Reads a journal list as users have it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

from services.core.names import fold
from services.core.schemas import Model
from services.literature.journals.model import Journal, read_issns
from services.literature.journals.scales import (
    AJG,
    AJG_SCALE,
    LISTED,
    Scale,
    grade_key,
    grade_on,
    known_scale,
)
from services.literature.journals.titles import words
from services.sheets import Record, Table, find_table, read_sheets
from storage.errors import InvalidInput, NeedInput, TooLarge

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
        *(f"{year} rating" for year in (2025, 2022, 2019)),
        *("abdc", "abdc rating", "quartile", "级别", "期刊等级", "期刊级别", "分级", "分区", "评级"),
    ],
    "field": ["field", "field code", "subject area", "领域", "学科", "学科名称", "学科分类", "for"],
    "print_issn": ["print issn", "p issn", "issn print", "issn"],
    "e_issn": ["e issn", "online issn", "electronic issn", "issn online"],
    "publisher": ["publisher", "publisher name", "出版社", "出版商"],
    "is_ft50": ["is ft50", "ft50"],
    "is_utd24": ["is utd24", "utd24"],
}
_WELL_KNOWN = re.compile(r"(?i)(?<![a-z])(abdc|cssci|cscd|fms|ccf|jcr|vhb)(?![a-z])|北大核心")
_YES = ("1", "true", "yes", "y", "是", "√", "✓", "x")


class SkippedRow(Model):
    row: int
    reason: str


@dataclass(frozen=True)
class ReadList:
    journals: list[Journal]
    skipped: list[SkippedRow]
    grade_column: str
    list_name: str
    scale: Scale


def read_list(
    name: str, data: bytes, list_name: str = "", grades: Sequence[str] = (), grade_column: str = ""
) -> ReadList:
    """`grades` has the highest first."""
    table = _table(name, data, grade_column)
    if not table.records:
        raise InvalidInput(f"No row of {name} has a journal: it holds only headings.", zh="表中只有表头。")
    if len(table.records) > MAX_JOURNALS:
        raise TooLarge(f"{name} has {len(table.records)} rows; a journal list has at most {MAX_JOURNALS:,}.")
    heading = table.headers[table.columns["grade"]] if "grade" in table.columns else ""
    cells = [record.values["grade"] for record in table.records if record.values["grade"]]
    list_name = list_name or _name_of(name, heading, table, cells, grades)
    list_name = AJG if fold(list_name) in ("ajg", "abs") else list_name
    if not heading and (list_name == AJG or grades or grade_column):
        raise InvalidInput(
            f"{name} has no grade column, such as {grade_column or 'AJG 2024'!r}, among: "
            f"{', '.join(table.headers)}. Pass grade_column; or list_name alone, for a list without grades.",
            zh="表中没有等级列（如“AJG 2024”）。",
        )
    scale = _scale(list_name, cells, grades) if heading else (LISTED,)
    if heading and 2 * sum(grade_on(scale, cell) is None for cell in cells) >= len(cells):
        raise InvalidInput(
            f"{name} has no grade column: {heading!r} does not hold the grades {', '.join(scale)}. "
            "For another list than the AJG, pass list_name and grades.",
            zh=f"“{heading}”一列不是 {list_name} 的等级（{'、'.join(scale)}）。",
        )
    journals: dict[object, Journal] = {}
    skipped = []
    for record in table.records:
        journal = _journal(record, scale)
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
    return ReadList(list(journals.values()), skipped, heading, list_name, scale)


def _table(name: str, data: bytes, grade_column: str) -> Table:
    columns = _COLUMNS | ({"grade": [grade_column]} if grade_column else {})
    tables = [table for sheet in read_sheets(name, data) if (table := find_table(sheet, columns, {"title"}))]
    if not tables:
        raise InvalidInput(f"{name} has no title column, such as 'Journal Title'.", zh="表中没有刊名列。")
    return max(tables, key=lambda table: ("grade" in table.columns, len(table.records)))


def _name_of(file: str, heading: str, table: Table, cells: list[str], grades: Sequence[str]) -> str:
    """A list is taken for the AJG unless its name, language or grades say otherwise."""
    if re.match(r"(?i)ajg|abs", heading) and not grades:
        return AJG
    if known := _WELL_KNOWN.search(f"{heading} {file}"):
        return known[0].upper()
    chinese = sum(bool(re.search("[一-鿿]", record.values["title"])) for record in table.records)
    is_another = grades or known_scale(cells) or 2 * chinese > len(table.records)
    return PurePath(file).stem[:40] if is_another else AJG


def _scale(list_name: str, cells: list[str], grades: Sequence[str]) -> Scale:
    given = tuple(grade.strip() for grade in reversed(grades))
    if len(set(map(grade_key, given))) < len(given):
        raise InvalidInput("grades names a grade twice.")
    if list_name == AJG:
        if given and given != AJG_SCALE:
            raise InvalidInput("The AJG's grades are 4*, 4, 3, 2, 1. Give this list another list_name.")
        return AJG_SCALE
    if scale := given or known_scale(cells):
        return scale
    raise NeedInput(
        f"The order of the grades of {list_name} is not known: {', '.join(list(dict.fromkeys(cells))[:30])}. "
        "Ask the user, and pass them as grades, the highest first. If this is the AJG, pass list_name='AJG'."
    )


def _journal(record: Record, scale: Scale) -> Journal:
    values = {key: " ".join(value.split()) for key, value in record.values.items()}
    printed, online = read_issns(values["print_issn"]), read_issns(values["e_issn"])
    return Journal(
        title=_repaired(values["title"]),
        grade=LISTED if scale == (LISTED,) else grade_on(scale, values["grade"]) or "",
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
