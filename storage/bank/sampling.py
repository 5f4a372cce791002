"""A seeded sample of the questions that match, at a cost that does not grow with the bank.

Fingerprints are hashes, so their index is a shuffled list of the bank, and a seed names a place in it.
"""

from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, and_, exists, select
from sqlalchemy.orm import Session

from storage.bank.knowledge import subtree
from storage.bank.questions import Filters, matching
from storage.bank.tables import Question, QuestionKnowledge

_WINDOW = 3000


class Candidate(NamedTuple):
    id: str
    serial: int
    fingerprint: str
    type: str
    difficulty: int
    passage: str
    stem: str
    options: list[dict[str, str]]
    mother_id: str | None
    subject: str
    stage: str | None

    @classmethod
    def of(cls, question: Question) -> "Candidate":
        return cls(*(getattr(question, name) for name in cls._fields))


def sample(
    db: Session, filters: Filters, start: str, wanted: int, without: Select[str] | None
) -> list[Candidate]:
    """The first `wanted` matches in fingerprint order, going round from `start`."""
    rows = select(*(getattr(Question, name) for name in Candidate._fields))
    if without is not None:
        rows = rows.where(Question.id.not_in(without))
    onward = Question.fingerprint >= start
    # Common questions turn up within a short walk, and rare ones are few enough to fetch by their indexes.
    end = db.scalar(
        select(Question.fingerprint).where(onward).order_by(Question.fingerprint).offset(_WINDOW).limit(1)
    )
    near = rows.where(onward, Question.fingerprint < (end or "g"), _checked_row_by_row(db, filters))
    found = _fetch(db, near.order_by(Question.fingerprint, Question.serial).limit(wanted))
    if len(found) == wanted:
        return found
    everywhere = rows.where(matching(db, filters))
    return _fetch(db, everywhere.order_by(~onward, Question.fingerprint, Question.serial).limit(wanted))


def _fetch(db: Session, query: Select[*tuple[Any, ...]]) -> list[Candidate]:
    return [Candidate(*row) for row in db.execute(query)]


def _checked_row_by_row(db: Session, filters: Filters) -> ColumnElement[bool]:
    """The same test as `matching`, in a form that does not first list every match."""
    conditions = [matching(db, replace(filters, terms=(), knowledge_id=None))]
    conditions += [Question.search_text.contains(term, autoescape=True) for term in filters.terms]
    if filters.knowledge_id:
        topics = select(subtree(filters.knowledge_id).c.id)
        # The concatenation keeps SQLite from probing the index once for every topic of the subtree.
        on_topic = (QuestionKnowledge.knowledge_id + "").in_(topics)
        conditions.append(exists().where(QuestionKnowledge.question_id == Question.id, on_topic))
    return and_(*conditions)
