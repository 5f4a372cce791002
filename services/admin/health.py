"""The state of each part of the service."""

from types import ModuleType
from typing import Literal

from services.admin.checks import Part
from services.core.context import Context
from services.core.discovery import modules_with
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
    modules = modules_with("check", "services.admin.checks")
    parts = {module.__name__.rpartition(".")[2]: _checked(ctx, module) for module in modules}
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


def _checked(ctx: Context, module: ModuleType) -> Part:
    try:
        part: Part = module.check(ctx)
    except Exception as error:
        return Part(status="failed", detail=str(error) or type(error).__name__)
    return part
