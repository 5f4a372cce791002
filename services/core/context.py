"""What an operation knows of its call: who asks, when, and in which transaction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from zoneinfo import ZoneInfo

from services.core.service import Service
from settings import Settings
from storage import engine
from storage.audit import AuditEntry
from storage.base import Db

Reporter = Callable[[float, float | None, str], None]
DEFAULT_BASE_URL = "http://127.0.0.1:8000"


@dataclass(frozen=True)
class Actor:
    id: str
    name: str
    role: str
    builtin: bool = False  # let in without credentials, in single-teacher mode

    @property
    def is_admin(self) -> bool:
        return self.role == "admin"


NOBODY = Actor(id="", name="", role="anyone")


@dataclass(frozen=True)
class Trace:
    """What the request log says of a call: its operations and their error codes."""

    request_id: str = "-"
    events: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Context:
    service: Service
    actor: Actor
    base_url: str = DEFAULT_BASE_URL
    local: bool = False  # stdio or the command line: the caller can read this machine's files anyway
    trace: Trace = field(default_factory=Trace)
    view: str = "all"
    action: str = ""
    reporter: Reporter | None = None
    # By `time.monotonic`. Work that can be taken up again stops then, so that a page can show how far it is.
    pause_at: float | None = None
    switch_account: Callable[[Actor], None] | None = None  # only a stdio session has one
    session: Db | None = None
    writing: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def db(self) -> Db:
        if self.session is None:
            raise RuntimeError("no transaction is open: use `with ctx.transaction(...) as tx`")
        return self.session

    @property
    def settings(self) -> Settings:
        return self.service.settings

    @property
    def zone(self) -> ZoneInfo:
        return self.settings.timezone

    def now(self) -> datetime:
        return self.service.clock().astimezone(self.zone)

    def today(self) -> date:
        return self.now().date()

    def url(self, path: str) -> str:
        return (self.settings.public_url or self.base_url) + path

    def progress(self, done: float, total: float | None = None, message: str = "") -> None:
        if self.reporter:
            self.reporter(done, total, message)

    def lock(self, name: str) -> None:
        """Hold a school-wide lock until this write transaction ends."""
        engine.lock(self.db.connection(), name)

    def audit(self, detail: str) -> None:
        """Say what this write did, for its row in the audit trail."""
        self.notes.append(detail)

    @contextmanager
    def transaction(
        self, *, write: bool = False, audited: bool = True, rehearsed: bool = False
    ) -> Iterator["Context"]:
        """Open a transaction, or join the open one. A write leaves an audit row unless it is housekeeping.

        What is `rehearsed` is undone at the end, and leaves no row.
        """
        if rehearsed:
            with self.transaction(write=write, audited=False) as tx:
                attempt = tx.db.begin_nested() if self.session else tx.db
                yield replace(tx, notes=[])
                attempt.rollback()
            return
        if self.session is not None:
            if write and not self.writing:
                raise RuntimeError("a read transaction cannot become a write")
            yield self
            return
        with self.service.database.transaction(write=write) as session:
            inner = replace(self, session=session, writing=write, notes=[])
            yield inner
            if write and (audited or inner.notes):
                detail = "; ".join(inner.notes)[:2000]
                actor_id = self.actor.id or None
                session.add(AuditEntry(at=self.now(), actor_id=actor_id, action=self.action, detail=detail))
