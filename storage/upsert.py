"""INSERT ... ON CONFLICT, which both databases spell alike but SQLAlchemy keeps per dialect."""

from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from storage.base import Base


def upsert(db: Session, model: type[Base]) -> sqlite.Insert | postgresql.Insert:
    return sqlite.insert(model) if db.get_bind().dialect.name == "sqlite" else postgresql.insert(model)
