"""Queries on the knowledge tree."""

from collections.abc import Collection

from sqlalchemy import CTE, delete, func, select
from sqlalchemy.orm import Session

from storage.bank.tables import KnowledgeNode, Question, QuestionKnowledge
from storage.errors import NotFound

_SHIPPED_LATER = ("sm", "jp", "sp", "jc", "sc")


def get_node(db: Session, knowledge_id: str) -> KnowledgeNode:
    node = db.get(KnowledgeNode, knowledge_id)
    if node is None:
        raise NotFound(
            f"No knowledge node has the id {knowledge_id!r}. Find ids with resolve_kg or list_kg_tree.",
            zh="找不到这个知识点。",
        )
    return node


def names(db: Session, ids: Collection[str]) -> dict[str, str]:
    nodes = db.scalars(select(KnowledgeNode).where(KnowledgeNode.id.in_(ids)))
    return {node.id: node.name for node in nodes}


def ids_by_name(db: Session, wanted: Collection[str]) -> dict[str, str]:
    """Only the names that exactly one node has. The trees that were shipped later give way to the others."""
    nodes = select(KnowledgeNode.name, func.min(KnowledgeNode.id)).where(KnowledgeNode.name.in_(wanted))
    unique = nodes.group_by(KnowledgeNode.name).having(func.count() == 1)
    earlier = unique.where(KnowledgeNode.root_id.not_in(_SHIPPED_LATER))
    return dict(db.execute(unique).all()) | dict(db.execute(earlier).all())


def list_nodes(db: Session, root_id: str | None = None) -> list[KnowledgeNode]:
    """Every node of one tree or of all, siblings in their order."""
    nodes = select(KnowledgeNode).order_by(KnowledgeNode.position, KnowledgeNode.id)
    return list(db.scalars(nodes.where(KnowledgeNode.root_id == root_id) if root_id else nodes))


def list_roots(db: Session) -> list[KnowledgeNode]:
    return list(db.scalars(select(KnowledgeNode).where(KnowledgeNode.parent_id.is_(None))))


def in_use(db: Session, root_id: str) -> set[str]:
    """The nodes of a tree that some question has, whoever owns it."""
    links = select(QuestionKnowledge.knowledge_id).join(KnowledgeNode).where(KnowledgeNode.root_id == root_id)
    return set(db.scalars(links.distinct()))


def unlabel_deleted(db: Session, ids: Collection[str]) -> None:
    """Take these topics off the questions that have been deleted."""
    deleted = select(Question.id).where(Question.deleted_at.is_not(None))
    links = (QuestionKnowledge.knowledge_id.in_(ids), QuestionKnowledge.question_id.in_(deleted))
    db.execute(delete(QuestionKnowledge).where(*links))


def remove(db: Session, ids: Collection[str]) -> None:
    # By default the session would compare every node that it holds with every id.
    db.execute(
        delete(KnowledgeNode).where(KnowledgeNode.id.in_(ids)).execution_options(synchronize_session="fetch")
    )


def subtree(knowledge_id: str) -> CTE:
    """The ids of a node and of everything below it."""
    found = select(KnowledgeNode.id).where(KnowledgeNode.id == knowledge_id).cte(recursive=True)
    return found.union(select(KnowledgeNode.id).where(KnowledgeNode.parent_id == found.c.id))
