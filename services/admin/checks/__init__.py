"""One module for each part that `health_check` reports: it defines `check(ctx) -> Part`."""

from typing import Literal

from pydantic import Field

from services.core.schemas import Model


class Part(Model):
    status: Literal["ok", "missing", "failed"] = Field(
        description="`missing` is an optional part that is not installed."
    )
    detail: str
