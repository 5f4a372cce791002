"""Storing questions that an agent has split or written itself."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from services.bank import fields
from services.bank.checks import Caution
from services.bank.editing import page_of, require_sharer
from services.bank.intake import ExternalKey, QuestionInput, draft_from, problems_of
from services.bank.origin import Origin, Stage, Subject, read_origin
from services.bank.placing import Placement, add_paper
from services.bank.questions import figures
from services.bank.saving import BANK_LOCK, NewQuestion, duplicate_problems, match_drafts, save_matches
from services.core.arguments import explain
from services.core.context import Context
from services.core.operation import Spread, operation
from services.core.problems import Problem
from services.core.schemas import Id, Model, Written
from services.files import store
from storage import papers
from storage.bank import QuestionKey, knowledge, questions
from storage.errors import AppError, Conflict, InvalidInput, NotFound
from storage.papers import PaperWarning

_PROGRESS_STEP = 200


class Failure(Model):
    code: str
    message: str
    retryable: bool


class ItemResult(Model):
    position: int = Field(description="The item's place in the list sent, from 1.")
    question_id: str | None
    created: bool
    warnings: list[Caution]
    error: Failure | None


class Ingested(Written):
    results: list[ItemResult]
    created: int
    reused: int
    failed: int
    paper_id: str | None


class IngestedQuestion(Written):
    question_id: str
    created: bool
    warnings: list[Caution]


@dataclass
class _Entry:
    """An item that is fit to store so far."""

    position: int
    item: QuestionInput
    draft: NewQuestion
    fingerprint: str
    problems: list[Problem]
    question_id: str = ""
    created: bool = False


@dataclass
class _Batch:
    entries: list[_Entry] = field(default_factory=list)
    failures: dict[int, AppError] = field(default_factory=dict)
    paper_id: str | None = None


def _fail_alone(given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """An item of the wrong shape becomes its own error, where pydantic would refuse the whole call."""
    try:
        return validate(given)
    except ValidationError as error:
        return InvalidInput(explain(error))


@operation(access="teacher", write=True, slow=True, destructive=False)
def ingest_items(
    ctx: Context,
    *,
    items: Annotated[
        list[Annotated[QuestionInput, WrapValidator(_fail_alone)]],
        Field(min_length=1, description="Up to 2,000 questions, in order."),
    ],
    knowledge_id: Annotated[Id | None, Field(description="A topic for the items that name none.")] = None,
    paper_name: Annotated[
        str, Field(max_length=200, description="Also keep the questions together, as a paper of this name.")
    ] = "",
    subject: Subject = "",
    stage: Stage = None,
) -> Ingested:
    """Store questions that you have split, transcribed or written, such as those from parse_paper_text.

    A question that you already have is reused, so sending again is safe. A bad item fails alone: read each
    result's `error` and `warnings`. For a whole Word or PDF paper, import_paper does the splitting too.
    `subject` and `stage`, and what `paper_name` says of them, go to the items that name none.
    """
    origin = Origin(subject=subject, stage=stage).within(read_origin(paper_name))
    batch = _ingest(ctx, _prepare(ctx, items, knowledge_id, origin), knowledge_id, paper_name.strip())
    results = [
        ItemResult(
            position=entry.position,
            question_id=entry.question_id,
            created=entry.created,
            warnings=list(map(Caution.of, entry.problems)),
            error=None,
        )
        for entry in batch.entries
    ] + [
        ItemResult(position=at, question_id=None, created=False, warnings=[], error=Failure(**error.body))
        for at, error in batch.failures.items()
    ]
    created = sum(entry.created for entry in batch.entries)
    stored = {entry.question_id for entry in batch.entries}
    return Ingested(
        results=sorted(results, key=lambda result: result.position),
        created=created,
        reused=len(batch.entries) - created,
        failed=len(batch.failures),
        paper_id=batch.paper_id,
        view_url=ctx.url(f"/papers/{batch.paper_id}") if batch.paper_id else page_of(ctx, stored),
    )


@operation(access="teacher", write=True, slow=True, destructive=False)
def ingest_question(
    ctx: Context,
    *,
    stem: fields.Stem,
    options: fields.Options | None = None,
    type: fields.Kind = None,
    answer: fields.Answer = "",
    analysis: fields.Analysis = "",
    passage: fields.Passage = "",
    score: fields.Score = None,
    difficulty: fields.Level = None,
    knowledge_ids: fields.Topics | None = None,
    knowledge_id: Annotated[Id | None, Field(description="Short for `knowledge_ids` with one id.")] = None,
    tags: fields.Tags | None = None,
    origin: Spread[Origin],
    status: fields.Status = "published",
    shared: fields.Shared = False,
    external_key: ExternalKey = None,
) -> IngestedQuestion:
    """Store one question, or reuse the equal one that you already have. For several, use ingest_items."""
    given = {name: value for name, value in locals().items() if name not in ("ctx", "origin")} | dict(origin)
    batch = _ingest(ctx, _prepare(ctx, [QuestionInput.model_validate(given)], None, Origin()), None, "")
    if batch.failures:
        raise batch.failures[1]
    (entry,) = batch.entries
    return IngestedQuestion(
        question_id=entry.question_id,
        created=entry.created,
        warnings=list(map(Caution.of, entry.problems)),
        view_url=page_of(ctx, [entry.question_id]),
    )


def _ingest(ctx: Context, batch: _Batch, knowledge_id: str | None, name: str) -> _Batch:
    count = len(batch.entries) + len(batch.failures)
    with ctx.transaction(write=True) as tx:
        tx.lock(BANK_LOCK)
        if knowledge_id:
            knowledge.get_node(tx.db, knowledge_id)
        _check_references(tx, batch)
        _save(tx, batch)
        if name and batch.entries:
            batch.paper_id = _keep_as_paper(tx, batch, name)
        created = sum(entry.created for entry in batch.entries)
        tx.audit(f"ingested {count} items: {created} new, {len(batch.failures)} failed")
    return batch


def _prepare(
    ctx: Context, items: Sequence[QuestionInput | AppError], knowledge_id: str | None, origin: Origin
) -> _Batch:
    """The slow part, which needs no database."""
    batch = _Batch()
    for position, item in enumerate(items, 1):
        if position % _PROGRESS_STEP == 0:
            ctx.progress(position, len(items), "Checking the questions")
        try:
            if isinstance(item, AppError):
                raise item
            if item.shared:
                require_sharer(ctx)
            draft = draft_from(item, knowledge_id).within(origin)
        except AppError as error:
            batch.failures[position] = error
        else:
            batch.entries.append(_Entry(position, item, draft, draft.fingerprint(), problems_of(draft)))
    return batch


def _check_references(ctx: Context, batch: _Batch) -> None:
    """Fail the entries that name an unknown topic or picture, or a key that means another question."""
    topics = knowledge.names(ctx.db, {key for entry in batch.entries for key in entry.draft.knowledge_ids})
    pictures = store.readable(ctx, {asset for entry in batch.entries for asset in figures(entry.draft)})
    meanings = {key: known.fingerprint for key, known in _known_keys(ctx, batch).items()}
    for entry in batch.entries:
        key, error = entry.item.external_key, None
        if unknown := [topic for topic in entry.draft.knowledge_ids if topic not in topics]:
            error = NotFound(f"No knowledge node has the id {unknown[0]!r}. Find ids with resolve_kg.")
        elif unknown := [asset for asset in figures(entry.draft) if asset not in pictures]:
            error = NotFound(f"There is no picture asset:{unknown[0]}. Store it with upload_image first.")
        elif key and meanings.setdefault(key, entry.fingerprint) != entry.fingerprint:
            batch.failures[entry.position] = Conflict(
                f"The external_key {key!r} already names a question with other content. "
                "Change that one with update_question, or use another key."
            )
        if error:
            batch.failures[entry.position] = error
    batch.entries = [entry for entry in batch.entries if entry.position not in batch.failures]


def _known_keys(ctx: Context, batch: _Batch) -> dict[str, QuestionKey]:
    sent = {entry.item.external_key for entry in batch.entries if entry.item.external_key}
    return questions.keys(ctx.db, ctx.actor.id, sent)


def _save(ctx: Context, batch: _Batch) -> None:
    keys = _known_keys(ctx, batch)
    keyed = questions.by_id(ctx.db, {key.question_id for key in keys.values()})
    known = {key.fingerprint: keyed[key.question_id] for key in keys.values()}
    matches = match_drafts(ctx, [entry.draft for entry in batch.entries], known)
    save_matches(ctx, matches)
    for entry, match in zip(batch.entries, matches, strict=True):
        entry.question_id, entry.created = match.question.id, match.is_new
        entry.problems += duplicate_problems([match])
        if (key := entry.item.external_key) and key not in keys:
            keys[key] = QuestionKey(
                owner_id=ctx.actor.id,
                external_key=key,
                question_id=entry.question_id,
                fingerprint=entry.fingerprint,
            )
            ctx.db.add(keys[key])


def _keep_as_paper(ctx: Context, batch: _Batch, name: str) -> str:
    """A repeated call finds the paper that it made before."""
    placements = [
        Placement(entry.question_id, entry.item.number or str(at), entry.item.section, entry.draft.score)
        for at, entry in enumerate(batch.entries, 1)
    ]
    fingerprint = hashlib.sha256(json.dumps([name, *map(asdict, placements)]).encode()).hexdigest()
    if earlier := papers.find_by_fingerprint(ctx.db, ctx.actor.id, fingerprint):
        return earlier.id
    paper = add_paper(ctx, name, placements)
    paper.fingerprint, paper.source_name = fingerprint, name
    found: list[tuple[int | None, Problem]] = [
        (None, Problem("item_failed", error.message, f"提交的第 {at} 道题有误，没有导入。"))
        for at, error in sorted(batch.failures.items())
    ]
    found += [(at, problem) for at, entry in enumerate(batch.entries, 1) for problem in entry.problems]
    paper.warnings = [
        PaperWarning(ordinal=ordinal, position=at, code=problem.code, message=problem.message, zh=problem.zh)
        for ordinal, (at, problem) in enumerate(found)
    ]
    return paper.id
