"""Substring search for Chinese: an index in which every character is a token.

Word tokenisers make a Chinese sentence one word, and trigrams cannot find words of one or two characters.
The index is a table outside the models (FTS5 on SQLite, a GIN-indexed tsvector on PostgreSQL). Backups leave
it out, and `storage.bank.questions.rebuild_index` fills it again.
"""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import (
    ColumnElement,
    Integer,
    SQLColumnExpression,
    and_,
    cast,
    column,
    delete,
    select,
    table,
    text,
)
from sqlalchemy.dialects.postgresql import TSQUERY
from sqlalchemy.orm import Session

# SQLite adds tables of its own whose names begin with this one.
INDEX_TABLE = "question_search"

_INDEX = table(INDEX_TABLE, column("rowid", Integer), column("tokens"))


def put(db: Session, texts: Mapping[int, str]) -> None:
    """Index each text under its key, in place of what was there."""
    if not texts:
        return
    postgres = _on_postgres(db)
    db.execute(delete(_INDEX).where(_INDEX.c.rowid.in_(texts)))
    value = "CAST(:tokens AS tsvector)" if postgres else ":tokens"
    db.execute(
        text(f"INSERT INTO {INDEX_TABLE} (rowid, tokens) VALUES (:key, {value})"),
        [
            {"key": key, "tokens": " ".join(_tokens(set(body) if postgres else body))}
            for key, body in texts.items()
        ],
    )


def clear(db: Session) -> None:
    db.execute(delete(_INDEX))


def contains(
    db: Session, key: SQLColumnExpression[int], body: SQLColumnExpression[str], terms: Sequence[str]
) -> ColumnElement[bool]:
    """True for the rows whose `body`, indexed under `key`, holds every one of the terms."""
    if not _on_postgres(db):
        phrases = " ".join('"' + " ".join(_tokens(term)) + '"' for term in terms)
        return key.in_(select(_INDEX.c.rowid).where(_INDEX.c.tokens.op("MATCH")(phrases)))
    # A tsvector keeps only 256 positions of a token, so phrases would be missed in a long passage.
    # Here the index finds the rows that have the characters, and the text itself settles their order.
    characters = cast(" & ".join(_tokens(set("".join(terms)))), TSQUERY)
    candidates = select(_INDEX.c.rowid).where(_INDEX.c.tokens.op("@@")(characters))
    return and_(key.in_(candidates), *(body.contains(term, autoescape=True) for term in terms))


def _tokens(characters: Iterable[str]) -> list[str]:
    """Signs and spaces are spelled by number, so they are searchable and never query syntax."""
    return [character if character.isalnum() else f"u{ord(character):x}" for character in characters]


def _on_postgres(db: Session) -> bool:
    return db.get_bind().dialect.name == "postgresql"
