"""Acronyms, former titles and subtitles that lists leave out. The table is model-drafted."""

import csv
import re
from dataclasses import dataclass
from functools import cache

from services.literature.journals.titles import Words, main_name, whole_names, words
from storage.resources import data_path


@dataclass(frozen=True)
class OtherNames:
    titles: tuple[Words, ...] = ()
    acronyms: tuple[str, ...] = ()
    former_titles: tuple[Words, ...] = ()
    subtitles: tuple[Words, ...] = ()


def acronym_key(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def other_names(title: str) -> OtherNames:
    """A list may have a journal under any of its titles."""
    table = _by_title()
    return next(
        (table[name] for name in (*whole_names(title), main_name(title)) if name in table), OtherNames()
    )


@cache
def _by_title() -> dict[Words, OtherNames]:
    table: dict[Words, OtherNames] = {}
    lines = data_path("journal-names.tsv").read_text(encoding="utf-8").splitlines()
    for row in csv.DictReader(lines, delimiter="\t", restval=""):
        cells = {column: [name for name in cell.split(";") if name] for column, cell in row.items()}
        names = OtherNames(
            titles=tuple(map(words, cells["titles"])),
            acronyms=tuple(dict.fromkeys(map(acronym_key, cells["acronyms"]))),
            former_titles=tuple(map(words, cells["former_titles"])),
            subtitles=tuple(map(words, cells["subtitles"])),
        )
        table |= dict.fromkeys((*names.titles, *names.former_titles), names)
    return table
