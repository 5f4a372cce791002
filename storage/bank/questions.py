"""Queries on questions. `viewer_id` is whose rights apply; None sees every owner's."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, and_, func, or_, select, true
from sqlalchemy.orm import Session

from storage import search
from storage.bank.knowledge import subtree
from storage.bank.tables import Question, QuestionKey, QuestionKnowledge, QuestionTag, QuestionVersion
from storage.papers import Paper, PaperItem

_LACKS = {
    "topic": ~Question.knowledge.any(),
    "difficulty": ~Question.has_difficulty,
    "answer": Question.answer == "",
    "subject": Question.subject == "",
    "transcription": Question.unchecked != "",
}


@dataclass(frozen=True)
class Filters:
    viewer_id: str | None
    terms: tuple[str, ...] = ()
    owner_id: str | None = None
    knowledge_id: str | None = None
    type: str | None = None
    difficulty: int | None = None
    folded_tag: str | None = None
    # Values by the name of their column. A source need only contain its value.
    origin: Mapping[str, Any] = field(default_factory=dict)
    # What a question must lack: a key of `_LACKS`.
    missing: Collection[str] = ()
    paper_id: str | None = None
    # The least and the most score rate.
    rates: tuple[float | None, float | None] = (None, None)
    # published, draft or deleted
    status: str = "published"


def next_serial(db: Session) -> int:
    """Free only for as long as the caller holds the bank's lock."""
    return (db.scalar(select(func.max(Question.serial))) or 0) + 1


def by_id(db: Session, ids: Collection[str]) -> dict[str, Question]:
    """Whoever owns them, and deleted ones too: for a record that is known to use them."""
    return {question.id: question for question in db.scalars(select(Question).where(Question.id.in_(ids)))}


def visible_by_id(db: Session, ids: Collection[str], viewer_id: str | None) -> dict[str, Question]:
    rows = db.scalars(select(Question).where(Question.id.in_(ids), _visible(viewer_id)))
    return {question.id: question for question in rows}


def by_fingerprint(db: Session, owner_id: str, fingerprints: Collection[str]) -> dict[str, Question]:
    """Of several equal questions, the oldest that is not deleted."""
    rows = db.scalars(
        select(Question)
        .where(Question.owner_id == owner_id, Question.fingerprint.in_(fingerprints))
        .order_by(Question.deleted_at.is_(None), Question.serial.desc())
    )
    return {question.fingerprint: question for question in rows}


def on_passage(db: Session, owner_id: str, passage: str) -> list[Question]:
    same = (Question.owner_id == owner_id, Question.passage == passage, Question.deleted_at.is_(None))
    return list(db.scalars(select(Question).where(*same).order_by(Question.serial.desc())))


def created_between(db: Session, owner_id: str, start: datetime, end: datetime) -> list[Question]:
    made = (Question.owner_id == owner_id, Question.created_at.between(start, end))
    return list(db.scalars(select(Question).where(*made)))


def keys(db: Session, owner_id: str, external_keys: Collection[str]) -> dict[str, QuestionKey]:
    known = select(QuestionKey).where(QuestionKey.owner_id == owner_id)
    return {
        key.external_key: key for key in db.scalars(known.where(QuestionKey.external_key.in_(external_keys)))
    }


def topic_links(db: Session, viewer_id: str | None) -> list[tuple[int, str]]:
    """Each published question's serial, once with each of its topics."""
    links = select(Question.serial, QuestionKnowledge.knowledge_id).join(QuestionKnowledge)
    return [(serial, topic) for serial, topic in db.execute(links.where(matching(db, Filters(viewer_id))))]


def list_tags(db: Session, viewer_id: str | None, limit: int) -> list[str]:
    """The most used first."""
    tags = select(QuestionTag.tag).join(Question).where(_visible(viewer_id)).group_by(QuestionTag.tag)
    return list(db.scalars(tags.order_by(func.count().desc(), QuestionTag.tag).limit(limit)))


def list_subjects(db: Session, viewer_id: str | None) -> list[str]:
    subjects = select(Question.subject).where(_visible(viewer_id), Question.subject != "")
    return list(db.scalars(subjects.distinct().order_by(Question.subject)))


def appearances(db: Session, ids: Collection[str], viewer_id: str | None) -> list[tuple[PaperItem, Paper]]:
    """Where the viewer's papers hold these questions: imported papers first, and of those the oldest."""
    owned = true() if viewer_id is None else Paper.owner_id == viewer_id
    places = (
        select(PaperItem, Paper)
        .join(Paper)
        .where(PaperItem.question_id.in_(ids), owned, Paper.deleted_at.is_(None))
    )
    in_order = places.order_by(Paper.source_name.is_(None), Paper.created_at, Paper.id, PaperItem.position)
    return [(item, paper) for item, paper in db.execute(in_order)]


def earlier_contents(db: Session, ids: Collection[str]) -> dict[str, list[dict[str, Any]]]:
    """Of each question, oldest first."""
    found: dict[str, list[dict[str, Any]]] = {key: [] for key in ids}
    versions = select(QuestionVersion.question_id, QuestionVersion.content).where(
        QuestionVersion.question_id.in_(ids)
    )
    for key, content in db.execute(versions.order_by(QuestionVersion.version)):
        found[key].append(content)
    return found


def list_matching(db: Session, filters: Filters, offset: int, limit: int) -> tuple[int, list[Question]]:
    """The total and one page: newest first, or in the paper's order when filtered by a paper."""
    matches = matching(db, filters)
    total = db.scalar(select(func.count()).select_from(Question).where(matches)) or 0
    if offset >= total:
        return total, []
    page = select(Question).where(matches).offset(offset).limit(limit)
    if filters.paper_id:
        in_paper = and_(PaperItem.paper_id == filters.paper_id, PaperItem.question_id == Question.id)
        page = page.order_by(select(func.min(PaperItem.position)).where(in_paper).scalar_subquery())
    return total, list(db.scalars(page.order_by(Question.serial.desc())))


def search_texts(db: Session, filters: Filters, limit: int) -> dict[str, str]:
    """The searched text of the newest matches, by id."""
    texts = select(Question.id, Question.search_text).where(matching(db, filters))
    rows = db.execute(texts.order_by(Question.serial.desc()).limit(limit))
    return {row.id: row.search_text for row in rows}


def list_wordings(db: Session, filters: Filters, limit: int) -> dict[str, str]:
    """By id, the searched text of the newest matches that have no passage."""
    alone = select(Question.id, Question.search_text).where(matching(db, filters), Question.passage == "")
    return dict(db.execute(alone.order_by(Question.serial.desc()).limit(limit)).all())


def rebuild_index(db: Session) -> None:
    """Index every question afresh, as is needed after a restore."""
    search.clear(db)
    rows = db.execute(select(Question.serial, Question.search_text).execution_options(yield_per=2000))
    for batch in rows.partitions():
        search.put(db, {row.serial: row.search_text for row in batch})


def _visible(viewer_id: str | None) -> ColumnElement[bool]:
    offered = and_(Question.shared, Question.status == "published")
    allowed = true() if viewer_id is None else or_(Question.owner_id == viewer_id, offered)
    return and_(Question.deleted_at.is_(None), allowed)


def matching(db: Session, filters: Filters) -> ColumnElement[bool]:
    exact = [
        (Question.owner_id, filters.owner_id),
        (Question.type, filters.type),
        (Question.difficulty, filters.difficulty),
        *((getattr(Question, name), value) for name, value in filters.origin.items() if name != "source"),
    ]
    if filters.status == "deleted":
        owned = true() if filters.viewer_id is None else Question.owner_id == filters.viewer_id
        conditions = [owned, Question.deleted_at.is_not(None)]
    else:
        conditions = [_visible(filters.viewer_id), Question.status == filters.status]
    conditions += [column == value for column, value in exact if value is not None]
    conditions += [_LACKS[name] for name in filters.missing]
    least, most = filters.rates
    conditions += [] if least is None else [Question.score_rate >= least]
    conditions += [] if most is None else [Question.score_rate <= most]
    if source := filters.origin.get("source"):
        conditions.append(Question.source.icontains(source.strip(), autoescape=True))
    if filters.terms:
        conditions.append(search.contains(db, Question.serial, Question.search_text, filters.terms))
    if filters.knowledge_id:
        in_subtree = QuestionKnowledge.knowledge_id.in_(select(subtree(filters.knowledge_id).c.id))
        conditions.append(Question.id.in_(select(QuestionKnowledge.question_id).where(in_subtree)))
    if filters.folded_tag:
        tagged = select(QuestionTag.question_id).where(QuestionTag.folded == filters.folded_tag)
        conditions.append(Question.id.in_(tagged))
    if filters.paper_id:
        in_paper = select(PaperItem.question_id).where(PaperItem.paper_id == filters.paper_id)
        conditions.append(Question.id.in_(in_paper))
    return and_(*conditions)
