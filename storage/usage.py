"""What else depends on a question, a topic or a paper, for whoever would rewrite or remove it."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

from sqlalchemy import select, union
from sqlalchemy.orm import Session

from storage.bank import Question, QuestionKey
from storage.bank.tables import QuestionKnowledge
from storage.lectures import LectureFragment
from storage.papers import Paper, PaperItem
from storage.prep import PrepPack, Review, ReviewAnswer
from storage.schedule.tables import PlanLesson
from storage.variants import VariantItem, VariantThread


def items_elsewhere(db: Session, question_ids: Collection[str], paper_id: str) -> list[PaperItem]:
    """The places of these questions in every other paper, whoever owns it."""
    others = select(PaperItem).where(PaperItem.question_id.in_(question_ids), PaperItem.paper_id != paper_id)
    return list(db.scalars(others))


def taught(db: Session, question_ids: Collection[str]) -> set[str]:
    """Those that a pack, a review or a lecture shows. Only a paper can hold an earlier version."""
    if not question_ids:
        return set()
    found = set(
        db.scalars(select(ReviewAnswer.question_id).where(ReviewAnswer.question_id.in_(question_ids)))
    )
    for segments in db.scalars(select(PrepPack.segments)):
        found.update(key for segment in segments for key in segment["question_ids"])
    embedding = select(LectureFragment.content).where(LectureFragment.content.contains("{{"))
    for content in db.scalars(embedding):
        found.update(key for key in question_ids if key in content)
    return found & set(question_ids)


def referred_to(db: Session, question_ids: Collection[str]) -> set[str]:
    """Those that have or are variants, or that a caller's own key names."""
    columns = (Question.mother_id, VariantThread.mother_id, VariantItem.question_id, QuestionKey.question_id)
    return set(db.scalars(union(*(select(column).where(column.in_(question_ids)) for column in columns))))


def topics_in_use(db: Session, knowledge_ids: Collection[str]) -> set[str]:
    return {topic for records in _filed(db, knowledge_ids).values() for _, topic in records}


def count_filed_under(db: Session, knowledge_ids: Collection[str]) -> dict[str, int]:
    """By kind, how many records of anyone's have one of these topics."""
    return {kind: len(dict(records)) for kind, records in _filed(db, knowledge_ids).items() if records}


def _filed(db: Session, knowledge_ids: Collection[str]) -> dict[str, list[tuple[str, str]]]:
    """By kind, pairs of a record and its topic. A removed lecture counts, since it can be restored."""
    link = QuestionKnowledge
    labels = select(link.question_id, link.knowledge_id).join(Question).where(Question.deleted_at.is_(None))
    lessons = db.execute(select(PlanLesson.id, PlanLesson.knowledge_ids))
    packs = db.execute(select(PrepPack.id, PrepPack.segments))
    every: dict[str, Iterable[Any]] = {
        "questions": db.execute(labels.where(link.knowledge_id.in_(knowledge_ids))),
        "lectures": db.execute(select(LectureFragment.id, LectureFragment.knowledge_id)),
        "lessons": ((key, topic) for key, topics in lessons for topic in topics),
        "packs": ((key, part.get("lecture_knowledge_id")) for key, parts in packs for part in parts),
        "variant threads": db.execute(select(VariantThread.id, VariantThread.knowledge_id)),
    }
    return {
        kind: [(key, topic) for key, topic in pairs if topic in knowledge_ids]
        for kind, pairs in every.items()
    }


def unreviewed_papers(db: Session, deleted_before: datetime) -> list[Paper]:
    reviewed = select(Review.id).where(Review.paper_id == Paper.id).exists()
    return list(db.scalars(select(Paper).where(Paper.deleted_at < deleted_before, ~reviewed)))
