"""Imports a school file, all or nothing."""

from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Written
from services.files.schemas import FileRef
from services.files.store import read_input
from services.schedule.deadlines import lock_calendar
from services.schedule.exchange import school_file
from services.schedule.exchange.school_file import SchoolFile
from services.schedule.exchange.school_merge import SchoolMerge

WARNINGS_SHOWN = 50


class SchoolImported(Written):
    dry_run: bool
    created: dict[str, int]
    warnings: list[str]


@operation(access="admin", write=True, slow=True)
def import_school(
    ctx: Context,
    *,
    file: FileRef,
    dry_run: Annotated[bool, Field(description="Check and count, but store nothing.")] = False,
) -> SchoolImported:
    """Add a school file's students, sessions, seats and requests to the calendar. What is already stored
    stays as it is, so importing a file again changes nothing."""
    return load(ctx, school_file.parse(read_input(ctx, file).data), dry_run=dry_run)


def load(ctx: Context, file: SchoolFile, *, dry_run: bool = False) -> SchoolImported:
    with ctx.transaction(write=True, rehearsed=dry_run) as tx:
        lock_calendar(tx)
        merge = SchoolMerge(tx, file)
        merge.run()
        tx.audit("school file: " + ", ".join(f"{count} {kind}" for kind, count in merge.created.items()))
    warnings = merge.warnings[:WARNINGS_SHOWN]
    if (more := len(merge.warnings) - WARNINGS_SHOWN) > 0:
        warnings.append(f"And {more} more warnings.")
    return SchoolImported(dry_run=dry_run, created=merge.created, warnings=warnings, view_url=ctx.url("/"))
