"""The arguments that the lecture tools share."""

from typing import Annotated

from pydantic import Field, StringConstraints

from services.core.context import Context
from services.core.schemas import Id
from storage.accounts import Account
from storage.errors import NotFound

DEFAULT_BOOK = "default"

BookName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Book = Annotated[BookName, Field(description="The name of a set of lectures, such as 暑假班.")]
KnowledgeId = Annotated[Id, Field(description="A topic from resolve_kg or list_kg_tree.")]
OwnerId = Annotated[
    Id | None,
    Field(description="For an admin: the teacher whose lectures are meant, from list_lecture_docs."),
]


def acting_for(ctx: Context, owner_id: str | None) -> str:
    """Whose lectures a call is about. Only an admin can name someone else."""
    if owner_id in (None, ctx.actor.id):
        return ctx.actor.id
    owner = ctx.db.get(Account, owner_id) if ctx.actor.is_admin else None
    if owner is None:
        raise NotFound(f"You see no lectures of {owner_id!r}. Leave owner_id out.", zh="找不到这份讲义。")
    return owner.id
