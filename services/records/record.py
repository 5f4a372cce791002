"""What each kind of record must say and do to be renamed or deleted."""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal

from services.core.context import Context
from storage.errors import InvalidInput

Kind = Literal["paper", "tree", "review", "upload"]


class Record(ABC):
    """Making one finds it, or raises NotFound if the caller may not see it."""

    kind: ClassVar[Kind]
    # Taken in this order before it is changed.
    locks: ClassVar[tuple[str, ...]]

    name: str
    owner_id: str | None
    # Its questions, topics, students or bytes.
    size: int
    path: str
    # The page that shows that it is gone.
    path_after: str
    deleted = False

    def __init__(self, ctx: Context, record_id: str) -> None:
        self.ctx, self.id = ctx, record_id

    @property
    def may_change(self) -> bool:
        return self.ctx.actor.is_admin or self.owner_id == self.ctx.actor.id

    @abstractmethod
    def rename(self, name: str) -> None:
        """Sets `name` to what was stored."""

    @abstractmethod
    def delete(self) -> None:
        """Raises Conflict if that would harm another record."""

    def restore(self) -> None:
        raise InvalidInput(f"Only a paper can be restored, and this is a {self.kind}.")
