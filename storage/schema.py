"""Every table, for what spans them all: migrations, backups and merging accounts."""

from sqlalchemy import MetaData, update
from sqlalchemy.orm import Session

from storage import (
    accounts,
    audit,
    baskets,
    cards,
    faculty,
    fetching,
    files,
    given,
    lectures,
    literature,
    marks,
    oauth,
    originals,
    papers,
    prep,
    printings,
    variants,
)
from storage.accounts import Account
from storage.bank import tables as bank
from storage.base import Base
from storage.schedule import tables as schedule

# Importing a module is what puts its tables into the metadata.
MODELS = (
    accounts,
    audit,
    bank,
    baskets,
    cards,
    faculty,
    fetching,
    files,
    given,
    lectures,
    literature,
    marks,
    oauth,
    originals,
    papers,
    prep,
    printings,
    schedule,
    variants,
)


def all_tables() -> MetaData:
    return Base.metadata


def merge_accounts(db: Session, source: Account, target: Account) -> None:
    """Point every record of one account at another, and remove the first."""
    for table in all_tables().sorted_tables:
        for key in table.foreign_keys:
            if key.column.table is Account.__table__:
                db.execute(update(table).where(key.parent == source.id).values({key.parent: target.id}))
    db.delete(source)
    db.flush()
