"""Connections, transactions and locks, alike on SQLite and PostgreSQL."""

import json
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import partial
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, make_url, select
from sqlalchemy.orm import Session

from storage.errors import AppError, Conflict, InvalidInput, StorageFull, Unavailable

LOCK_SECONDS = 30
_COMMON: dict[str, Any] = {
    "hide_parameters": True,  # they hold phone numbers, and errors are logged
    "json_serializer": partial(json.dumps, ensure_ascii=False),
}


class Database:
    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = _sqlite(self.url) if self.is_sqlite else _postgres(self.url)
        self.write_engine = self.engine.execution_options(write=True)
        # SQLite polls for its write lock; within one process a queue is faster and fairer.
        self._writer = threading.Lock()

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Session]:
        """A session that commits if it may write and nothing was raised."""
        turn: AbstractContextManager[None] = self._turn() if write and self.is_sqlite else nullcontext()
        engine = self.write_engine if write else self.engine
        with translated_errors(), turn, Session(engine, expire_on_commit=False) as session:
            yield session
            if write:
                session.commit()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if not self._writer.acquire(timeout=LOCK_SECONDS):
            raise Unavailable(f"Another write held the database for {LOCK_SECONDS} seconds. Try again.")
        try:
            yield
        finally:
            self._writer.release()

    def empty_log(self) -> None:
        """SQLite's write-ahead log keeps removed rows until it is overwritten. A busy one is left alone."""
        if self.is_sqlite:
            with suppress(sqlite3.Error), closing(sqlite3.connect(self.url.database or "", timeout=1)) as own:
                own.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()


def lock(connection: Connection, name: str) -> None:
    """Hold a named lock until the write transaction ends. On SQLite, BEGIN IMMEDIATE already does."""
    if not connection.get_execution_options().get("write"):
        raise RuntimeError(f"the lock {name!r} needs a write transaction")
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(name.encode()))))


@contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
        raise _outage(getattr(error, "orig", None) or error) from error
    except exc.IntegrityError as error:
        raise Conflict(
            "This clashes with a stored record, perhaps one written at the same moment. "
            "Nothing was changed; read the record again."
        ) from error
    except (exc.DataError, OverflowError) as error:
        raise InvalidInput("A value is too large or too long to store. Nothing was changed.") from error


def _outage(cause: BaseException) -> AppError:
    sqlite_full = getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    if sqlite_full or getattr(cause, "sqlstate", None) == "53100":
        return StorageFull("The database's disk is full. Nothing was changed; free some space and try again.")
    reason = str(cause).partition("\n")[0]
    if getattr(cause, "sqlite_errorname", "").startswith("SQLITE_IOERR"):
        reason += "; its disk may be full"
    return Unavailable(f"The database did not answer ({reason}). Try again shortly.")


def _parse(text: str) -> URL:
    advice = "TEACHDESK_DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE."
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError) as error:
        raise InvalidInput(advice) from error
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise InvalidInput(advice)
    return url


def _postgres(url: URL) -> Engine:
    # Four workers at most fit PostgreSQL's default of 100 connections; further calls queue here.
    return create_engine(
        url,
        pool_size=10,
        max_overflow=10,
        pool_pre_ping=True,
        connect_args={"connect_timeout": 5, "options": f"-c lock_timeout={LOCK_SECONDS}s"},
        **_COMMON,
    )


def _sqlite(url: URL) -> Engine:
    engine = create_engine(
        url,
        pool_size=10,
        max_overflow=-1,
        pool_use_lifo=True,
        connect_args={"timeout": LOCK_SECONDS},
        **_COMMON,
    )
    event.listen(engine, "connect", _prepare_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # we issue BEGIN ourselves
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except sqlite3.OperationalError as error:
            # On a new file this pragma does not wait for a busy database as other statements do.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA secure_delete=ON")  # a removed roster must not linger in free pages


def _begin_sqlite(connection: Connection) -> None:
    writes = connection.get_execution_options().get("write")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
