"""A knowledge tree, or one of its branches. It is erased, and only while nothing is filed under it."""

from services.bank.topics.finding import load_places
from services.bank.topics.storing import TREE_LOCK
from services.core.context import Context
from services.core.names import fold
from services.records.record import Record
from storage import usage
from storage.bank import knowledge
from storage.errors import Conflict

_USERS = {
    "questions": "道题",
    "lectures": "节讲义",
    "lessons": "个课次",
    "packs": "个备课包",
    "variant threads": "组变式题",
}


class TreeRecord(Record):
    kind, locks = "tree", (TREE_LOCK,)

    def __init__(self, ctx: Context, record_id: str) -> None:
        super().__init__(ctx, record_id)
        self.node = node = knowledge.get_node(ctx.db, record_id)
        self.ids = {place.id for place in load_places(ctx)[node.id].walk()}
        self.name, self.size = node.name, len(self.ids) - 1
        self.owner_id = knowledge.get_node(ctx.db, node.root_id).owner_id
        self.path = f"/knowledge/{node.id}"
        self.path_after = f"/knowledge/{node.parent_id}" if node.parent_id else "/knowledge"

    def rename(self, name: str) -> None:
        """An import finds a tree by its name, so no two have the same."""
        roots = [] if self.node.parent_id else knowledge.list_roots(self.ctx.db)
        if any(root is not self.node and fold(root.name) == fold(name) for root in roots):
            raise Conflict(
                f"Another tree is called {name!r}.", zh=f"已有一棵知识树叫“{name}”，请换一个名称。"
            )
        self.name = self.node.name = name

    def delete(self) -> None:
        if users := usage.count_filed_under(self.ctx.db, self.ids):
            english = ", ".join(f"{kind}: {count}" for kind, count in users.items())
            chinese = "、".join(f"{count} {_USERS[kind]}" for kind, count in users.items())
            raise Conflict(
                f"Nothing was deleted, since records of the school are filed under it ({english}). "
                "Give them other topics first, or delete only the branches that are unused.",
                zh=f"全校还有 {chinese}用到它，所以没有删除。可以先给它们换知识点，或只删除没有用到的分支。",
            )
        knowledge.unlabel_deleted(self.ctx.db, self.ids)
        knowledge.remove(self.ctx.db, self.ids)
