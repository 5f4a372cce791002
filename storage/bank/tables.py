"""The tables of questions, their labels and earlier versions, and the knowledge tree."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, Text, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from storage.base import Base


def _same_table(column: str) -> ForeignKey:
    """Checked at commit, so that a restore may write the rows in any order."""
    return ForeignKey(column, deferrable=True, initially="DEFERRED")


class KnowledgeNode(Base):
    """A topic. A node without a parent is a whole tree, and carries the tree's name."""

    __tablename__ = "knowledge_nodes"
    __table_args__ = (UniqueConstraint("root_id", "external_key"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    root_id: Mapped[str] = mapped_column(_same_table("knowledge_nodes.id"))
    parent_id: Mapped[str | None] = mapped_column(_same_table("knowledge_nodes.id"), index=True)
    # Who imported the tree; every teacher may use it.
    owner_id: Mapped[str | None] = mapped_column(ForeignKey("accounts.id"))
    name: Mapped[str] = mapped_column(Text)
    # The section number that a textbook prints, such as 2.5.
    number: Mapped[str] = mapped_column(default="")
    position: Mapped[int] = mapped_column(default=0)
    # The node's id in the file it came from, by which a second import finds it.
    external_key: Mapped[str | None]


class Question(Base):
    """The current version of a question."""

    __tablename__ = "questions"
    __table_args__ = (Index("ix_questions_owner_fingerprint", "owner_id", "fingerprint"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    # The key of the search index and the order of lists, highest first.
    serial: Mapped[int] = mapped_column(unique=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    version: Mapped[int] = mapped_column(default=1)
    type: Mapped[str]
    difficulty: Mapped[int] = mapped_column(default=2)
    # False while `difficulty` is only the default.
    has_difficulty: Mapped[bool] = mapped_column(default=False, server_default=false())
    subject: Mapped[str] = mapped_column(default="", server_default="")
    stage: Mapped[str | None]
    year: Mapped[int | None]
    score: Mapped[float | None]
    status: Mapped[str] = mapped_column(default="published")
    shared: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime]
    updated_at: Mapped[datetime]
    deleted_at: Mapped[datetime | None]

    passage: Mapped[str] = mapped_column(Text, default="")
    stem: Mapped[str] = mapped_column(Text)
    options: Mapped[list[dict[str, str]]] = mapped_column(JSON, default=list)
    answer: Mapped[str] = mapped_column(Text, default="")
    analysis: Mapped[str] = mapped_column(Text, default="")
    source: Mapped[str] = mapped_column(Text, default="")

    # By part, the picture of the original that prints in its place, as rich text.
    pictured: Mapped[dict[str, str]] = mapped_column(JSON, default=dict, server_default="{}")
    # OCR read it, and nobody has compared it with the original.
    ocr: Mapped[bool] = mapped_column(default=False, server_default=false())
    # The names of the fields in which OCR may have misread a formula, with spaces between.
    unchecked: Mapped[str] = mapped_column(default="", server_default="")

    label_status: Mapped[str] = mapped_column(default="none")
    label_confidence: Mapped[float | None]
    error_kinds: Mapped[list[str]] = mapped_column(JSON, default=list)
    solution_outline: Mapped[str] = mapped_column(Text, default="")
    verification: Mapped[str | None]
    mother_id: Mapped[str | None] = mapped_column(_same_table("questions.id"), index=True)

    # The share of its marks that was earned in exams, and by how many answers.
    score_rate: Mapped[float | None]
    times_marked: Mapped[int] = mapped_column(default=0, server_default="0")

    # Equal for duplicates. Not unique: an edit may make one question equal to another.
    fingerprint: Mapped[str] = mapped_column(index=True)
    # What keywords are matched against; the search index can be rebuilt from it alone.
    search_text: Mapped[str] = mapped_column(Text)

    knowledge: Mapped[list["QuestionKnowledge"]] = relationship(
        lazy="selectin", cascade="all, delete-orphan", order_by="QuestionKnowledge.position"
    )
    tags: Mapped[list["QuestionTag"]] = relationship(
        lazy="selectin", cascade="all, delete-orphan", order_by="QuestionTag.tag"
    )


class QuestionVersion(Base):
    """What a question said before an edit."""

    __tablename__ = "question_versions"

    question_id: Mapped[str] = mapped_column(ForeignKey("questions.id"), primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[dict[str, Any]] = mapped_column(JSON)
    replaced_at: Mapped[datetime]
    replaced_by: Mapped[str] = mapped_column(ForeignKey("accounts.id"))


class QuestionKey(Base):
    """A caller's own name for a question. Duplicates give one question several."""

    __tablename__ = "question_keys"

    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"), primary_key=True)
    external_key: Mapped[str] = mapped_column(primary_key=True)
    question_id: Mapped[str] = mapped_column(ForeignKey("questions.id"))
    # Of what was sent under the key; the question may have been edited since.
    fingerprint: Mapped[str]


class QuestionKnowledge(Base):
    """A topic of a question; the one at position 0 is its main topic."""

    __tablename__ = "question_knowledge"

    question_id: Mapped[str] = mapped_column(ForeignKey("questions.id"), primary_key=True)
    knowledge_id: Mapped[str] = mapped_column(ForeignKey("knowledge_nodes.id"), primary_key=True, index=True)
    position: Mapped[int] = mapped_column(default=0)


class QuestionTag(Base):
    __tablename__ = "question_tags"

    question_id: Mapped[str] = mapped_column(ForeignKey("questions.id"), primary_key=True)
    tag: Mapped[str] = mapped_column(primary_key=True)
    # The tag as it is matched: trimmed, and folded in width and case.
    folded: Mapped[str] = mapped_column(index=True)
