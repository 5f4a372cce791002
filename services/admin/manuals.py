"""The manuals that walk an agent through each view's jobs."""

from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.schemas import Model
from storage.errors import InvalidInput
from storage.resources import data_path

VIEW_ALIASES = {"ingest": "data", "lecture": "data"}


class Manual(Model):
    role: str
    manual: str = Field(description="Markdown.")


def manual_names() -> list[str]:
    return sorted(path.stem for path in data_path("manuals").glob("*.md"))


def read_manual(name: str) -> str:
    return data_path("manuals", f"{name}.md").read_text(encoding="utf-8")


@operation(access="teacher", manual=True)
def get_role_manual(
    ctx: Context,
    *,
    role: Annotated[
        str, Field(description="A view, such as office, data, prep or variant. Empty: the view you are in.")
    ] = "",
) -> Manual:
    """Read how to do a view's jobs, step by step, with example calls. Call it before your first job."""
    asked = fold(role) or ctx.view
    name = VIEW_ALIASES.get(asked, asked)
    if name not in manual_names():
        raise InvalidInput(f"There is no manual {role!r}. The manuals are: {', '.join(manual_names())}.")
    return Manual(role=name, manual=read_manual(name))
