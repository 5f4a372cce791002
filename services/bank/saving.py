"""Putting questions into the bank, each only once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from services.bank import matching
from services.bank.reading import figures
from services.bank.schemas import Content
from services.core.context import Context
from services.core.names import fold
from services.files import store
from storage import search
from storage.bank import Question, QuestionKnowledge, QuestionTag, QuestionVersion, questions
from storage.base import new_id

# Held by whoever adds questions, so that two imports of one paper cannot both find it new.
BANK_LOCK = "bank"


class Draft(Content):
    """A question on its way in. Its pictures are stored already and its topics exist."""

    score: float | None = None
    difficulty: int = 2
    source: str = ""
    year: int | None = None
    knowledge_ids: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()

    def fingerprint(self) -> str:
        return matching.fingerprint(self.passage, self.stem, (option.text for option in self.options))


@dataclass
class Match:
    """What a draft is to the bank. Drafts that repeat each other share one `question`."""

    draft: Draft
    question: Question
    is_new: bool
    # The answer and analysis that the draft brings to a question that had none.
    fills: dict[str, str] = field(default_factory=dict)
    # The answer that stays, when the draft gives another.
    kept_answer: str | None = None


def match_drafts(ctx: Context, drafts: Sequence[Draft], known: Sequence[Question] = ()) -> list[Match]:
    """Pair each draft with the caller's equal question or with a new one. Stores nothing.

    `known` are the questions that these same drafts became before; they match even if edited since.
    """
    prints = [draft.fingerprint() for draft in drafts]
    bank = questions.by_fingerprint(ctx.db, ctx.actor.id, prints) | dict(zip(prints, known, strict=False))
    filled: dict[str, dict[str, str]] = {}
    matches = []
    for fingerprint, draft in zip(prints, drafts, strict=True):
        is_new = fingerprint not in bank
        if is_new:
            bank[fingerprint] = _new_question(ctx, draft, fingerprint)
        match = Match(draft, bank[fingerprint], is_new)
        # The answer to a question as it was is no answer to what it has been edited into.
        if not is_new and match.question.fingerprint == fingerprint:
            _compare(match, filled.setdefault(fingerprint, {}))
        matches.append(match)
    return matches


def save_matches(ctx: Context, matches: Sequence[Match]) -> None:
    """Store what `match_drafts` found, in the transaction and under the `BANK_LOCK` that it ran in."""
    new = [match for match in matches if match.is_new]
    # Lists run from the highest serial down, so this shows the batch in its own order.
    for serial, match in enumerate(reversed(new), questions.next_serial(ctx.db)):
        match.question.serial = serial
    ctx.db.add_all(match.question for match in new)
    ctx.db.flush()
    search.put(ctx.db, {match.question.serial: match.question.search_text for match in new})
    for match in matches:
        if match.is_new:
            _attach_figures(ctx, match.question, figures(match.draft))
        else:
            _reuse(ctx, match)
    ctx.db.flush()


def _new_question(ctx: Context, draft: Draft, fingerprint: str) -> Question:
    searched = [draft.passage, draft.stem, *(option.text for option in draft.options), draft.source]
    tags = {fold(tag): tag.strip() for tag in draft.tags}
    return Question(
        **draft.model_dump(exclude={"knowledge_ids", "tags"}),
        id=new_id("q"),
        owner_id=ctx.actor.id,
        created_at=ctx.now(),
        updated_at=ctx.now(),
        fingerprint=fingerprint,
        search_text=matching.search_text(searched),
        knowledge=_topics(draft),
        tags=[QuestionTag(tag=tag, folded=folded) for folded, tag in tags.items() if folded],
    )


def _topics(draft: Draft) -> list[QuestionKnowledge]:
    topics = dict.fromkeys(draft.knowledge_ids)
    return [QuestionKnowledge(knowledge_id=topic, position=index) for index, topic in enumerate(topics)]


def _compare(match: Match, filled: dict[str, str]) -> None:
    """`filled` is what earlier drafts of this batch bring to the same question."""
    draft, question = match.draft, match.question
    answer = question.answer or filled.get("answer", "")
    if answer and draft.answer and matching.fold_layout(answer) != matching.fold_layout(draft.answer):
        # Its analysis argues for the other answer, so that stays out too.
        match.kept_answer = answer
        return
    for name in ("answer", "analysis"):
        if getattr(draft, name) and not getattr(question, name) and name not in filled:
            match.fills[name] = filled[name] = getattr(draft, name)


def _reuse(ctx: Context, match: Match) -> None:
    question = match.question
    question.deleted_at = None
    if not question.knowledge:
        question.knowledge = _topics(match.draft)
    if not match.fills:
        return
    earlier = Content.of(question).model_dump()
    ctx.db.add(
        QuestionVersion(
            question_id=question.id,
            version=question.version,
            content=earlier,
            replaced_at=ctx.now(),
            replaced_by=ctx.actor.id,
        )
    )
    for name, text in match.fills.items():
        setattr(question, name, text)
    question.version += 1
    question.updated_at = ctx.now()
    question.verification = None
    # A paper may still print an earlier version, so that version's figures stay attached.
    versions = [Content(**content) for content in questions.earlier_contents(ctx.db, question.id)]
    _attach_figures(ctx, question, [a for c in (*versions, Content.of(question)) for a in figures(c)])


def _attach_figures(ctx: Context, question: Question, assets: list[str]) -> None:
    if assets:
        unique = list(dict.fromkeys(assets))
        store.attach(ctx, "question", question.id, unique, owner_id=question.owner_id, shared=question.shared)
