"""Makes a service ready for its first call."""

import gc

from filelock import FileLock
from pydantic import ValidationError

from services.accounts.identity import BUILT_IN_ADMIN
from services.admin import demo
from services.core.context import Context
from services.core.service import Service
from settings import Settings, variable_of
from storage.errors import InvalidInput
from storage.migrations import head_revision, migrate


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
        _prepare_demo(service)
    else:
        migrate(service.database)


def _prepare_demo(service: Service) -> None:
    """The demo's dates count from today, so the first start of each day makes it anew."""
    home = service.settings.home
    ctx = Context(service, BUILT_IN_ADMIN, action="demo")
    stamp, fresh = home / "demo.stamp", f"{ctx.today()} {head_revision()}"
    with FileLock(home / "demo.lock"):
        if (home / "demo.db").exists() and stamp.exists() and stamp.read_text() == fresh:
            return
        for stale in (stamp, *home.glob("demo.db*")):
            stale.unlink(missing_ok=True)
        migrate(service.database)
        demo.seed(ctx)
        stamp.write_text(fresh)
