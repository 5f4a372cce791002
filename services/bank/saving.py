"""Putting questions into the bank, each only once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from services.bank import matching
from services.bank.origin import Origin, origin_of
from services.bank.questions import figures
from services.bank.revising import (
    Changes,
    changing,
    searched_text,
    set_difficulty,
    set_tags,
    set_topics,
)
from services.bank.schemas import Content
from services.core.context import Context
from services.core.problems import Problem
from services.richtext import brief
from storage import search
from storage.bank import Question, knowledge, questions
from storage.base import new_id

# Held by whoever adds questions, so that two imports of one paper cannot both find it new.
BANK_LOCK = "bank"


class NewQuestion(Origin, Content):
    """A question on its way in. Its pictures are stored already and its topics exist."""

    score: float | None = None
    difficulty: int | None = None
    knowledge_ids: tuple[str, ...] = ()
    topic_names: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    status: str = "published"
    shared: bool = False
    label_status: str = "none"
    verification: str | None = None
    mother_id: str | None = None

    def fingerprint(self) -> str:
        return matching.fingerprint(self.passage, self.stem, (option.text for option in self.options))


@dataclass
class Match:
    """What a draft is to the bank. Drafts that repeat each other share one `question`."""

    draft: NewQuestion
    question: Question
    is_new: bool
    # The answer and analysis that the draft brings to a question that had none.
    fills: dict[str, str] = field(default_factory=dict)
    # The answer that stays, when the draft gives another.
    kept_answer: str | None = None


def save_question(ctx: Context, draft: NewQuestion) -> Match:
    """Store one question in the open write transaction, or reuse the caller's equal one.

    A reused question keeps its own labels, verification and mother. To refuse a duplicate that has another
    answer, look at `kept_answer` from `match_drafts` first.
    """
    ctx.lock(BANK_LOCK)
    matches = match_drafts(ctx, [draft])
    save_matches(ctx, matches)
    return matches[0]


def match_drafts(
    ctx: Context, drafts: Sequence[NewQuestion], known: Mapping[str, Question] | None = None
) -> list[Match]:
    """Pair each draft with the caller's equal question or with a new one. Stores nothing.

    `known` maps fingerprints to the questions that they became before; those match even if edited since.
    """
    drafts = _with_named_topics(ctx, drafts)
    prints = [draft.fingerprint() for draft in drafts]
    bank = questions.by_fingerprint(ctx.db, ctx.actor.id, prints) | dict(known or {})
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
    with changing(ctx) as changes:
        for match in matches:
            if not match.is_new:
                _reuse(changes, match)
            elif figures(match.draft):
                changes.attach_figures(match.question)
    ctx.db.flush()


def duplicate_problems(matches: Sequence[Match]) -> Iterator[Problem]:
    """A position is a place in `matches`, from 1."""
    first_position: dict[str, int] = {}
    for position, match in enumerate(matches, 1):
        first = first_position.setdefault(match.question.id, position)
        if first != position:
            yield Problem(
                "repeated_question",
                f"This repeats the question at position {first}; the bank holds it once.",
                f"与本卷从头数第 {first} 道题相同，题库中只存一份。",
                position=position,
            )
        if match.kept_answer is not None:
            kept, given = (f"“{brief(answer, 200)}”" for answer in (match.kept_answer, match.draft.answer))
            yield Problem(
                "different_answer",
                f"The bank has this question with the answer {kept}, which stays. This paper gives {given}.",
                f"题库中已有此题，答案 {kept} 保持不变；本卷给出的答案是 {given}，请核对。",
                position=position,
            )


def _with_named_topics(ctx: Context, drafts: Sequence[NewQuestion]) -> Sequence[NewQuestion]:
    names = {name for draft in drafts for name in draft.topic_names}
    if not names:
        return drafts
    ids = knowledge.ids_by_name(ctx.db, names)
    return [
        draft.model_copy(
            update={
                "knowledge_ids": (*(ids[n] for n in draft.topic_names if n in ids), *draft.knowledge_ids),
                "tags": (*draft.tags, *(name for name in draft.topic_names if name not in ids)),
            }
        )
        for draft in drafts
    ]


def _new_question(ctx: Context, draft: NewQuestion, fingerprint: str) -> Question:
    question = Question(
        **draft.model_dump(exclude={"knowledge_ids", "topic_names", "tags", "difficulty"}),
        difficulty=draft.difficulty or 2,
        has_difficulty=draft.difficulty is not None,
        id=new_id("q"),
        owner_id=ctx.actor.id,
        created_at=ctx.now(),
        updated_at=ctx.now(),
        fingerprint=fingerprint,
        search_text=searched_text(draft, draft.source),
    )
    set_topics(question, draft.knowledge_ids)
    set_tags(question, draft.tags)
    return question


def _compare(match: Match, filled: dict[str, str]) -> None:
    """`filled` is what earlier drafts of this batch bring to the same question."""
    draft, question = match.draft, match.question
    answer = question.answer or filled.get("answer", "")
    if answer and draft.answer and not matching.same_answer(answer, draft.answer):
        # Its analysis argues for the other answer, so that stays out too.
        match.kept_answer = answer
        return
    for name in ("answer", "analysis"):
        if getattr(draft, name) and not getattr(question, name) and name not in filled:
            match.fills[name] = filled[name] = getattr(draft, name)


def _reuse(changes: Changes, match: Match) -> None:
    question = match.question
    question.deleted_at = None
    if question.status == "draft":
        question.status = match.draft.status
    if not question.knowledge:
        set_topics(question, match.draft.knowledge_ids)
    if not question.has_difficulty:
        set_difficulty(question, match.draft.difficulty)
    if origin_of(match.draft).keys() - origin_of(question).keys():
        for name, value in Origin(**origin_of(question)).within(match.draft):
            setattr(question, name, value)
        changes.reindex(question)
    if match.fills:
        changes.revise(question, Content.of(question).model_copy(update=match.fills))
