"""Storing a journal list under a name, and deleting one."""

import hashlib
from collections import Counter
from dataclasses import asdict
from typing import Annotated

from pydantic import Field
from pydantic_core import to_json

from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.schemas import Written
from services.files import store
from services.files.schemas import FileRef
from services.literature.journals.list_file import ReadList, SkippedRow, read_list
from services.literature.journals.lists import page_of, shelf_of
from services.literature.journals.scales import AJG, LISTED
from services.literature.schemas import ListName
from storage import literature
from storage.literature import JournalList

_SHOWN_SKIPS = 100


class ImportedList(Written):
    list_name: str
    grades: list[str] = Field(description="The highest first.")
    count: int
    by_grade: dict[str, int]
    grade_column: str
    skipped: list[SkippedRow] = Field(description=f"The first {_SHOWN_SKIPS}.")
    skipped_count: int
    warnings: list[str]


class DeletedList(Written):
    list_name: str
    deleted: bool = Field(description="False for a list that is built in, set or an admin's: it stays.")


@operation(access="teacher", write=True, slow=True, destructive=True)
def import_journals(
    ctx: Context,
    *,
    file: FileRef,
    list_name: Annotated[
        ListName, Field(description="AJG, ABDC, CSSCI or any other. By default it is read from the file.")
    ] = "",
    grades: Annotated[
        list[Annotated[str, Field(min_length=1, max_length=30)]] | None,
        Field(max_length=30, description='The grades, the highest first, such as ["权威", "一级", "核心"].'),
    ] = None,
    grade_column: Annotated[
        str, Field(max_length=100, description="The heading of the grades, if it is not found by itself.")
    ] = "",
    dry_run: Annotated[bool, Field(description="Report what would be imported, and store nothing.")] = False,
) -> ImportedList:
    """Store a journal list from CSV or Excel, in place of your earlier one of the same name.

    It needs a title column; grades, field, ISSNs and publisher are used when there. An admin's list also
    serves teachers who have none of that name. The lists may not be redistributed, so the user supplies them.
    """
    source = store.read_input(ctx, file)
    read = read_list(source.name, source.data, list_name, grades or (), grade_column)
    rows = [asdict(journal) for journal in read.journals]
    with ctx.transaction(write=not dry_run) as tx:
        if not dry_run:
            tx.lock(f"journal lists of {tx.actor.id}")
        earlier = _own(tx, read.list_name)
        name = earlier.list_name if earlier else read.list_name
        warnings = _warnings(tx, read, earlier, is_named=bool(list_name), is_ordered=bool(grades))
        if not dry_run:
            stored = JournalList(
                owner_id=tx.actor.id,
                list_name=name,
                grades=list(read.scale),
                name=source.name,
                digest=hashlib.sha256(to_json(rows)).hexdigest(),
                imported_at=tx.now(),
                journals=rows,
            )
            tx.db.merge(stored)
            tx.audit(f"imported {len(rows)} journals")
    counts = Counter(journal.grade for journal in read.journals)
    return ImportedList(
        list_name=name,
        grades=list(reversed(read.scale)),
        count=len(read.journals),
        by_grade={grade: counts[grade] for grade in read.scale},
        grade_column=read.grade_column,
        skipped=read.skipped[:_SHOWN_SKIPS],
        skipped_count=len(read.skipped),
        warnings=warnings,
        view_url=page_of(ctx, name if earlier or not dry_run else AJG),
    )


@operation(access="teacher", write=True, destructive=True)
def delete_journal_list(
    ctx: Context,
    *,
    list_name: Annotated[ListName, Field(min_length=1, description="From list_journal_lists.")],
) -> DeletedList:
    """Delete a journal list that you imported. Saved searches keep their grades."""
    ctx.lock(f"journal lists of {ctx.actor.id}")
    name = shelf_of(ctx, list_name).chosen.list_name
    if stored := _own(ctx, list_name):
        ctx.db.delete(stored)
    return DeletedList(list_name=name, deleted=stored is not None, view_url=page_of(ctx, AJG))


def _own(ctx: Context, list_name: str) -> JournalList | None:
    own = (row for row in literature.usable_lists(ctx.db, ctx.actor.id) if row.owner_id == ctx.actor.id)
    return next((row for row in own if fold(row.list_name) == fold(list_name)), None)


def _warnings(
    ctx: Context, read: ReadList, earlier: JournalList | None, *, is_named: bool, is_ordered: bool
) -> list[str]:
    is_ajg, is_graded = read.list_name == AJG, read.scale != (LISTED,)
    order = " > ".join(reversed(read.scale))
    notices = {
        "AJG_DATA_PATH is set, and searches use that file instead.": is_ajg and ctx.settings.ajg_data_path,
        "The list has no ISSNs, so journals are matched by title alone.": not any(
            journal.issns for journal in read.journals
        ),
        f"The grades come from the column {read.grade_column!r}; check that they are AJG 2024's.": is_ajg
        and "2024" not in read.grade_column,
        f"This is not the AJG, so it is named {read.list_name!r}. Pass that as journal_list to use it.": not (
            is_ajg or is_named
        ),
        f"The grades were ordered {order}. If that is wrong, pass grades.": is_graded
        and not (is_ajg or is_ordered),
        f"Every journal is {LISTED}. If the file has grades, pass grade_column.": not is_graded,
        f"It takes the place of your {read.list_name} list from {earlier and earlier.name}.": earlier,
    }
    return [notice for notice, applies in notices.items() if applies]
