"""What else depends on a question, for whoever would rewrite it or take it out of the bank."""

from collections.abc import Collection

from sqlalchemy import select, union
from sqlalchemy.orm import Session

from storage.bank import Question, QuestionKey
from storage.lectures import LectureFragment
from storage.papers import PaperItem
from storage.prep import PrepPack, ReviewAnswer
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
