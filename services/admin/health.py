"""The state of each part of the service."""

from typing import Literal

from services.admin.checks import CHECKS, Check, Part
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Model
from services.core.version import VERSION
from storage.errors import AppError


class Health(Model):
    status: Literal["ok", "degraded", "down"]
    version: str
    parts: dict[str, Part]


@operation(access="teacher", slow=True)
def health_check(ctx: Context) -> Health:
    """Report the state of the database and of each optional part, with what to do about any that is not `ok`.

    Call it when other tools fail. It never fails itself.
    """
    parts = {name: _checked(ctx, check) for name, check in CHECKS.items()}
    failed = {name for name, part in parts.items() if part.status == "failed"}
    return Health(
        status="down" if "database" in failed else "degraded" if failed else "ok",
        version=VERSION,
        parts=parts,
    )


def without_database(error: AppError) -> Health:
    """The report when not even the caller can be looked up."""
    return Health(
        status="down", version=VERSION, parts={"database": Part(status="failed", detail=error.message)}
    )


def _checked(ctx: Context, check: Check) -> Part:
    try:
        return check(ctx)
    except Exception as error:
        return Part(status="failed", detail=str(error) or type(error).__name__)
