"""Queries on the knowledge tree."""

from collections.abc import Collection

from sqlalchemy import CTE, select
from sqlalchemy.orm import Session

from storage.bank.tables import KnowledgeNode
from storage.errors import NotFound


def get_node(db: Session, knowledge_id: str) -> KnowledgeNode:
    node = db.get(KnowledgeNode, knowledge_id)
    if node is None:
        raise NotFound(
            f"No knowledge node has the id {knowledge_id!r}. Leave knowledge_id out, or give a node's id.",
            zh="找不到这个知识点。",
        )
    return node


def names(db: Session, ids: Collection[str]) -> dict[str, str]:
    nodes = db.scalars(select(KnowledgeNode).where(KnowledgeNode.id.in_(ids)))
    return {node.id: node.name for node in nodes}


def subtree(knowledge_id: str) -> CTE:
    """The ids of a node and of everything below it."""
    found = select(KnowledgeNode.id).where(KnowledgeNode.id == knowledge_id).cte(recursive=True)
    return found.union(select(KnowledgeNode.id).where(KnowledgeNode.parent_id == found.c.id))
