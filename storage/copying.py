"""Copies every table from one database to another of the same schema, whichever kind each is."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, Table, cast, delete, func, insert, select, text
from sqlalchemy.dialects.postgresql import REGCLASS

from storage.files import Blob
from storage.schema import all_tables

_ROWS_AT_ONCE = 1000
_FOREIGN_KEYS = text(
    "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) FROM pg_constraint "
    "WHERE contype = 'f' AND conrelid::regclass::text = ANY(:tables)"
)


def replace_all(source: Connection, target: Connection) -> int:
    """Replace the target's rows with the source's, inside the target's transaction. Returns how many."""
    tables = list(all_tables().tables.values())
    with _references_checked_last(target, tables):
        for table in tables:
            target.execute(delete(table))
        return sum(_copy(table, source, target) for table in tables)


def _copy(table: Table, source: Connection, target: Connection) -> int:
    copied = 0
    at_once = 4 if table is Blob.__table__ else _ROWS_AT_ONCE  # a file may be 50 MB
    for rows in source.execute(select(table).execution_options(yield_per=at_once)).mappings().partitions():
        target.execute(insert(table), [dict(row) for row in rows])
        copied += len(rows)
    counter = table.autoincrement_column
    if counter is not None and target.dialect.name == "postgresql":
        sequence = cast(func.pg_get_serial_sequence(table.name, counter.name), REGCLASS)
        target.execute(select(func.setval(sequence, func.coalesce(func.max(counter), 0) + 1, False)))
    return copied


@contextmanager
def _references_checked_last(target: Connection, tables: list[Table]) -> Iterator[None]:
    """Rows refer to rows of their own table, so no order of writing satisfies every key on the way."""
    if target.dialect.name == "sqlite":
        target.exec_driver_sql("PRAGMA defer_foreign_keys=ON")
        yield
        return
    keys = target.execute(_FOREIGN_KEYS, {"tables": [table.name for table in tables]}).all()
    for table, name, _ in keys:
        target.exec_driver_sql(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
    yield
    for table, name, definition in keys:
        target.exec_driver_sql(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")
