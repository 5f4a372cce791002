"""What a running service holds: its settings, its database and its clock."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from settings import Settings
from storage.engine import Database

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Service:
    settings: Settings
    database: Database
    clock: Clock

    @classmethod
    def of(cls, settings: Settings, clock: Clock = system_clock) -> "Service":
        """Touches neither disk nor database; `services.admin.startup.prepare` does."""
        return cls(settings, Database(settings.active_database_url), clock)
