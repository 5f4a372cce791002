"""What the office's pages share."""

import secrets
from typing import Annotated, Any

from fastapi import Form, Response

from routers.pages.visit import Visit
from services.schedule.boards import TargetPage
from services.schedule.timetable import wording
from services.schedule.timetable.scheduling import UNLIMITED
from storage.errors import InvalidInput

Field = Annotated[str | None, Form()]
Fields = Annotated[list[str] | None, Form()]


class BadField(InvalidInput):
    """Its cause stands beside the field."""

    def __init__(self, field: str, zh: str) -> None:
        super().__init__(f"The form's {field} is missing or wrong.", zh=zh)
        self.field = field


def render(visit: Visit, name: str, /, **values: Any) -> Response:
    """A form sends `key` with what it adds, so that a second tap adds nothing."""
    shared = {"words": wording, "unlimited": UNLIMITED, "now": visit.ctx.now(), "key": secrets.token_hex(12)}
    return visit.render(f"office/{name}.html", **shared, **values)


def changes(visit: Visit, *names: str) -> dict[str, str]:
    """Those of these fields that the person changed."""
    changed = visit.sent.changed()
    return {name: changed[name][0] for name in names if changed.get(name)}


def makeups_owed(page: TargetPage) -> object:
    """What the form that books a make-up shows."""
    return (
        [(each.course_name, each.makeups_owed) for each in page.statement.balances] if page.statement else []
    )
