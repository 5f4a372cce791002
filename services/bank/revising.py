"""Changing a stored question, with all that follows from it: versions, the index, rights to its figures."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from services.bank import matching
from services.bank.originals import part_of
from services.bank.questions import figures
from services.bank.schemas import Content, Pictured
from services.core.context import Context
from services.core.names import fold
from services.files import store
from services.richtext import asset_ids
from storage import search
from storage.bank import Question, QuestionKnowledge, QuestionTag, QuestionVersion, questions
from storage.files import Use


class Changes:
    """Stored questions that one call changes. The index and their figures follow for all of them at once."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._texts: dict[int, str] = {}
        self._illustrated: dict[str, Question] = {}

    def revise(self, question: Question, content: Content) -> None:
        """Make `content` the next version. A part that changes prints as text, once all of it is checked."""
        before = Pictured.of(question)
        changed = {name for name in Content.model_fields if getattr(before, name) != getattr(content, name)}
        unchecked = [name for name in question.unchecked.split() if name not in changed]
        retyped = set(map(part_of, changed)) - set(map(part_of, unchecked))
        question.unchecked = " ".join(unchecked)
        question.pictured = {part: text for part, text in before.pictured.items() if part not in retyped}
        self._ctx.db.add(
            QuestionVersion(
                question_id=question.id,
                version=question.version,
                content=before.model_dump(),
                replaced_at=self._ctx.now(),
                replaced_by=self._ctx.actor.id,
            )
        )
        for name, value in content.model_dump().items():
            setattr(question, name, value)
        question.version += 1
        question.updated_at = self._ctx.now()
        question.verification = None
        options = (option.text for option in content.options)
        question.fingerprint = matching.fingerprint(content.passage, content.stem, options)
        self.reindex(question)
        self.attach_figures(question)

    def picture(self, question: Question, pictured: dict[str, str], *, is_new: bool = False) -> None:
        """Say what prints as a picture. That makes a version, unless this call has just made one."""
        if pictured != question.pictured:
            if not is_new:
                self.revise(question, Content.of(question))
            question.pictured = pictured
            self.attach_figures(question)

    def reindex(self, question: Question) -> None:
        text = searched_text(Content.of(question), question.source)
        if text != question.search_text:
            question.search_text = self._texts[question.serial] = text

    def attach_figures(self, question: Question) -> None:
        self._illustrated[question.id] = question

    def save(self) -> None:
        search.put(self._ctx.db, self._texts)
        if self._illustrated:
            earlier = questions.earlier_contents(self._ctx.db, self._illustrated)
            uses = [_use(question, earlier[key]) for key, question in self._illustrated.items()]
            store.attach_all(self._ctx, "question", uses)


@contextmanager
def changing(ctx: Context) -> Iterator[Changes]:
    """The caller holds the bank's lock."""
    changes = Changes(ctx)
    yield changes
    changes.save()


def searched_text(content: Content, source: str) -> str:
    options = (option.text for option in content.options)
    return matching.search_text([content.passage, content.stem, *options], source)


def _use(question: Question, earlier: Iterable[dict[str, Any]]) -> Use:
    """A paper may still print an earlier version, so the figures of every version stay attached."""
    versions = (*(Pictured(**content) for content in earlier), Pictured.of(question))
    assets = {asset for content in versions for asset in figures(content)}
    assets.update(asset_ids(question.solution_outline or ""))
    offered = question.shared and question.status == "published" and question.deleted_at is None
    return Use(question.id, assets, question.owner_id, offered)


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
