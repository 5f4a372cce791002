"""Inserts many rows in one statement. As objects of a session they would cost several times as much."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import insert
from sqlalchemy.orm import Session

from storage.base import Base


def insert_rows(db: Session, model: type[Base], rows: Sequence[Mapping[str, Any]]) -> None:
    """The rows name the same columns, and may refer to objects that are not flushed yet."""
    db.flush()
    if rows:
        db.connection().execute(insert(model), rows)
