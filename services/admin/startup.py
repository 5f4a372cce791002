"""Makes a service ready for its first call."""

import gc
from datetime import timedelta

from pydantic import ValidationError

from services.core.service import Service
from settings import Settings, variable_of
from storage.errors import InvalidInput, NotFound
from storage.migrations import is_set_up, migrate

FIRST_CLEAN_UP = timedelta(minutes=1)  # a start has better things to do


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = [(str(fault["loc"][0]), fault["msg"]) for fault in error.errors()]
        named = [
            f"{variable_of(key) if key in Settings.model_fields else key}: {what}" for key, what in faults
        ]
        raise InvalidInput(f"A setting is wrong. {'; '.join(named)}.") from None


def prepare(service: Service) -> None:
    # At Python's default of 700, collecting takes a sixth of a bulk import's time and finds next to nothing.
    gc.set_threshold(50_000)
    home = service.settings.home
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInput(
            f"Cannot make the data folder {home}: {error.strerror}. Set TEACHDESK_HOME."
        ) from error
    if service.settings.demo:
        from services.admin.demo.seeding import ensure_demo  # it loads every area

        ensure_demo(service)
    migrate(service.database)


def require_database(service: Service) -> None:
    """For commands that must not make a database where they find none. It touches nothing."""
    database = service.database
    if not is_set_up(database):
        where = database.url.database if database.is_sqlite else database.url.render_as_string()
        raise NotFound(
            f"There is no teachdesk database at {where}, and none was made. Set TEACHDESK_HOME or "
            "TEACHDESK_DATABASE_URL as the service has them; for the demo, TEACHDESK_DEMO=true."
        )
