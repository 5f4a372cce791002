"""Which journal list a caller's searches use, and importing one."""

import hashlib
from dataclasses import asdict, dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import Field
from pydantic_core import to_json

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Written
from services.files import store
from services.files.schemas import FileRef
from services.literature.journals.list_file import SkippedRow, read_list
from services.literature.journals.matching import Matcher
from services.literature.journals.model import GRADES, Journal
from storage import literature
from storage.errors import InvalidInput
from storage.literature import JournalList
from storage.resources import data_path

_SHOWN_SKIPS = 100


@dataclass(frozen=True)
class ActiveList:
    name: str
    matcher: Matcher
    is_core: bool = False

    @property
    def label(self) -> str:
        return f"{self.name} ({len(self.matcher.journals)} journals)"


class ImportedList(Written):
    count: int
    by_grade: dict[str, int]
    grade_column: str
    skipped: list[SkippedRow] = Field(description=f"The first {_SHOWN_SKIPS}.")
    skipped_count: int
    warnings: list[str]


@operation(access="teacher", write=True, slow=True, destructive=True)
def import_journals(
    ctx: Context,
    *,
    file: FileRef,
    dry_run: Annotated[bool, Field(description="Report what would be imported, and store nothing.")] = False,
) -> ImportedList:
    """Store a graded journal list (AJG), from CSV or Excel, in place of your earlier one.

    It needs a title column and a grade column; field, ISSNs and publisher are used when there. An admin's
    list also serves teachers who have none. The AJG may not be redistributed, so the user supplies the file.
    """
    source = store.read_input(ctx, file)
    read = read_list(source.name, source.data)
    if not dry_run:
        with ctx.transaction(write=True) as tx:
            rows = [asdict(journal) for journal in read.journals]
            digest = hashlib.sha256(to_json(rows)).hexdigest()
            tx.db.merge(
                JournalList(
                    owner_id=tx.actor.id, name=source.name, digest=digest, imported_at=tx.now(), journals=rows
                )
            )
            tx.audit(f"imported {len(rows)} journals")
    notices = {
        "AJG_DATA_PATH is set, and searches use that file instead.": ctx.settings.ajg_data_path,
        "The list has no ISSNs, so journals are matched by title alone.": not any(
            j.issns for j in read.journals
        ),
        f"The grades come from the column {read.grade_column!r}; check that they are AJG 2024's.": "2024"
        not in read.grade_column,
    }
    return ImportedList(
        count=len(read.journals),
        by_grade={grade: sum(journal.grade == grade for journal in read.journals) for grade in GRADES},
        grade_column=read.grade_column,
        skipped=read.skipped[:_SHOWN_SKIPS],
        skipped_count=len(read.skipped),
        warnings=[notice for notice, applies in notices.items() if applies],
        view_url=ctx.url("/literature/journals"),
    )


def active_list(ctx: Context) -> ActiveList:
    if path := ctx.settings.ajg_data_path:
        try:
            return ActiveList(f"AJG_DATA_PATH: {path.name}", _from_file(path, path.stat().st_mtime_ns))
        except OSError as error:
            raise InvalidInput(
                f"AJG_DATA_PATH names {path.name}, which cannot be read: {error.strerror}."
            ) from error
    with ctx.transaction() as tx:
        stored = literature.find_list(tx.db, ctx.actor.id)
        if stored is None:
            return ActiveList("built-in core list", _core(), is_core=True)
        return ActiveList(f"imported: {stored.name}", _from_rows(_Stored(stored.digest, stored)))


@dataclass(frozen=True)
class _Stored:
    """A cache key that loads the rows only on a miss."""

    digest: str
    row: JournalList = field(compare=False)


@lru_cache(maxsize=8)
def _from_rows(stored: _Stored) -> Matcher:
    return _completed([Journal(**row) for row in stored.row.journals])


@lru_cache(maxsize=2)
def _from_file(path: Path, _modified: int) -> Matcher:
    return _completed(read_list(path.name, path.read_bytes()).journals)


@cache
def _core() -> Matcher:
    return Matcher(read_list("the core list", data_path("core-journals.tsv").read_bytes()).journals)


def _completed(journals: list[Journal]) -> Matcher:
    """Most copies omit FT50 and UTD24, and some the ISSNs. The core list knows both."""

    def completed(journal: Journal) -> Journal:
        found = _core().match(journal.title, issns=journal.issns)
        core = found.journal if found.basis in ("its ISSN", "its title") else None
        if core is None:
            return journal
        numbers = journal if journal.issns else core
        return replace(
            journal,
            print_issn=numbers.print_issn,
            e_issn=numbers.e_issn,
            publisher=journal.publisher or core.publisher,
            is_ft50=journal.is_ft50 if states_ft50 else core.is_ft50,
            is_utd24=journal.is_utd24 if states_utd24 else core.is_utd24,
        )

    states_ft50, states_utd24 = any(j.is_ft50 for j in journals), any(j.is_utd24 for j in journals)
    return Matcher([completed(journal) for journal in journals])
