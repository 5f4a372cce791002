"""What every table shares."""

from datetime import UTC, datetime
from os import urandom
from struct import Struct
from typing import Any, ClassVar

from sqlalchemy import ColumnElement, DateTime, Dialect, MetaData, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Session

# Services pass these on, and leave their use to `storage`.
Db = Session
Condition = ColumnElement[bool]

_ID_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"  # none that look alike
_DRAWS = Struct("12I")  # one for each letter of an id, from one call to the system


class Moment(TypeDecorator[datetime]):
    """An instant: stored as UTC and read back with its zone, which SQLite would drop."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        if value.tzinfo is None:
            raise ValueError("a stored time needs a zone")
        return value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    # SQLite can only alter a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {datetime: Moment}


def new_id(prefix: str) -> str:
    draws = _DRAWS.unpack(urandom(_DRAWS.size))
    return prefix + "_" + "".join([_ID_LETTERS[draw % len(_ID_LETTERS)] for draw in draws])
