"""Changing a stored question, with all that follows from it: versions, the index, rights to its figures."""

from collections.abc import Iterable

from services.bank import matching
from services.bank.questions import figures
from services.bank.schemas import Content
from services.core.context import Context
from services.core.names import fold
from services.files import store
from services.richtext import asset_ids
from storage import search
from storage.bank import Question, QuestionKnowledge, QuestionTag, QuestionVersion, questions


def revise(ctx: Context, question: Question, content: Content) -> None:
    """Make `content` the next version. The caller holds the bank's lock."""
    ctx.db.add(
        QuestionVersion(
            question_id=question.id,
            version=question.version,
            content=Content.of(question).model_dump(),
            replaced_at=ctx.now(),
            replaced_by=ctx.actor.id,
        )
    )
    for name, value in content.model_dump().items():
        setattr(question, name, value)
    question.version += 1
    question.updated_at = ctx.now()
    question.verification = None
    options = (option.text for option in content.options)
    question.fingerprint = matching.fingerprint(content.passage, content.stem, options)
    reindex(ctx, question)
    attach_figures(ctx, question)


def searched_text(content: Content, source: str) -> str:
    options = (option.text for option in content.options)
    return matching.search_text([content.passage, content.stem, *options], source)


def reindex(ctx: Context, question: Question) -> None:
    text = searched_text(Content.of(question), question.source)
    if text != question.search_text:
        question.search_text = text
        search.put(ctx.db, {question.serial: text})


def attach_figures(ctx: Context, question: Question, *, had_some: bool = False) -> None:
    """A paper may still print an earlier version, so the figures of every version stay attached.

    The solution outline has no versions, so a question that `had_some` may now have none.
    """
    earlier = [Content(**content) for content in questions.earlier_contents(ctx.db, question.id)]
    assets = {asset for content in (*earlier, Content.of(question)) for asset in figures(content)}
    assets.update(asset_ids(question.solution_outline or ""))
    if assets or had_some:
        offered = question.shared and question.status == "published" and question.deleted_at is None
        store.attach(ctx, "question", question.id, assets, owner_id=question.owner_id, shared=offered)


def set_difficulty(question: Question, difficulty: int | None) -> None:
    if difficulty:
        question.difficulty, question.has_difficulty = difficulty, True


def set_topics(question: Question, knowledge_ids: Iterable[str]) -> None:
    links = {link.knowledge_id: link for link in question.knowledge}
    wanted = dict.fromkeys(knowledge_ids)
    question.knowledge = [links.get(topic) or QuestionKnowledge(knowledge_id=topic) for topic in wanted]
    for position, link in enumerate(question.knowledge):
        link.position = position


def set_tags(question: Question, tags: Iterable[str]) -> None:
    links = {link.tag: link for link in question.tags}
    wanted = {fold(tag): tag.strip() for tag in tags if fold(tag)}
    question.tags = [links.get(tag) or QuestionTag(tag=tag, folded=folded) for folded, tag in wanted.items()]
