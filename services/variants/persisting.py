"""The gate between a thread and the bank."""

from collections.abc import Collection
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from services.bank.saving import BANK_LOCK, NewQuestion, match_drafts, save_matches
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Model, Written
from services.variants import items
from services.variants.schemas import ThreadId
from storage.accounts import Account
from storage.bank import Question
from storage.errors import NeedInput
from storage.variants import VariantItem, VariantThread, get_item

_VERIFICATIONS = {"stem": "proved", "check": "model_checked"}


class Saved(Model):
    item_id: str
    question_id: str


class Blocked(Model):
    item_id: str
    reason: str
    zh: str = Field(description="The reason in Chinese, for the teacher.")


class Persisted(Written):
    results: list[Saved]
    blocked: list[Blocked]


@operation(access="teacher", write=True, destructive=False)
def persist_variants(
    ctx: Context,
    *,
    thread_id: ThreadId,
    item_ids: Annotated[list[Id] | None, Field(description="Which variants; by default all.")] = None,
    accept_degraded: Annotated[
        list[Id] | None,
        Field(description="The `content_hash` of each undecided variant that the teacher accepts."),
    ] = None,
) -> Persisted:
    """Save a thread's variants into the bank, linked to their mother and topic. Repeating adds nothing.

    `pass` is saved and `fail` never is. `degrade` is saved, labelled doubtful, only after the teacher has
    reviewed it: they accept it on the page at `view_url`, or tell you to list it in `accept_degraded`.
    """
    thread = items.lock_thread(ctx, thread_id)
    chosen = thread.items if item_ids is None else [get_item(thread, key) for key in dict.fromkeys(item_ids)]
    if not thread.items:
        raise NeedInput("The thread has no variants yet. Call generate_variants.", zh="还没有变式题。")
    if not thread.knowledge_id:
        raise NeedInput("The thread has no topic. Call confirm_variant_chapter first.", zh="请先选定知识点。")
    ctx.lock(BANK_LOCK)
    owner = _as_owner(ctx, thread)
    refusals = {
        item.id: _obstacle(item, accept_degraded or []) or _save(owner, thread, item)
        for item in chosen
        if not item.question_id
    }
    in_bank = items.in_bank(ctx, chosen)
    results, blocked = [], []
    for item in chosen:
        if item.question_id in in_bank:
            results.append(Saved(item_id=item.id, question_id=item.question_id))
        else:
            reason, zh = refusals.get(item.id) or items.deletion(item)
            blocked.append(Blocked(item_id=item.id, reason=reason, zh=zh))
    ctx.audit(f"saved {len(results)} variants of thread {thread.id}; {len(blocked)} blocked")
    return Persisted(results=results, blocked=blocked, view_url=items.thread_url(ctx, thread.id))


def _as_owner(ctx: Context, thread: VariantThread) -> Context:
    """When an admin saves a teacher's thread, the questions are still the teacher's."""
    if thread.owner_id == ctx.actor.id:
        return ctx
    owner = ctx.db.get_one(Account, thread.owner_id)
    return replace(ctx, actor=replace(ctx.actor, id=owner.id, name=owner.name))


def _obstacle(item: VariantItem, accepted: Collection[str]) -> tuple[str, str] | None:
    if item.verified_hash != items.content_hash(items.exercise_of(item)):
        return "It has changed since it was verified. Call verify_variant.", "题目改动后尚未验算。"
    if item.verdict == "fail":
        return f"Its verdict is fail. {item.reason} Mend it with edit_variant.", "验算未通过，不能入库。"
    if item.rejected:
        return "The teacher rejected it on the thread's page.", "这道题已被弃用。"
    if items.needs_figure(item):
        return "It needs a figure (如图) and has none. Call compose_variant_figure.", "题目缺图。"
    if item.verdict != "pass" and item.verified_hash not in accepted:
        return (
            "Its verdict is degrade. Once the teacher has reviewed it as it now reads, list its content_hash "
            "in accept_degraded.",
            "这道题未能验算，或在您查看之后有改动，请核对后再确认。",
        )
    return None


def _save(ctx: Context, thread: VariantThread, item: VariantItem) -> tuple[str, str] | None:
    proved = item.verdict == "pass"
    mother = ctx.db.get(Question, thread.mother_id) if thread.mother_id else None
    rated = item.difficulty != thread.difficulty or (mother is not None and mother.has_difficulty)
    draft = NewQuestion(
        **dict(items.content_of(item)),
        subject=mother.subject if mother else "",
        stage=mother.stage if mother else None,
        difficulty=item.difficulty if rated else None,
        knowledge_ids=_topics(thread),
        verification=_VERIFICATIONS[item.basis or ""] if proved else None,
        label_status="agent" if proved else "doubtful",
    )
    (match,) = match_drafts(ctx, [draft])
    question = match.question
    if match.kept_answer is not None:
        return (
            f"It is a duplicate of question {question.id}, which has another answer: {match.kept_answer}",
            "题库里已有同一道题，但答案不同。",
        )
    if draft.fingerprint() != thread.fingerprint:
        question.mother_id = question.mother_id or _mother_id(ctx, thread)
    takes_standing = "answer" in match.fills or question.status == "draft"
    save_matches(ctx, [match])
    if takes_standing:  # a draft, or a question without an answer, is now as sure as this variant
        question.verification, question.label_status = draft.verification, draft.label_status
    item.question_id = question.id
    return None


def _mother_id(ctx: Context, thread: VariantThread) -> str:
    """A typed mother joins the bank as a draft when a variant first needs it to link to."""
    if thread.mother_id is None:
        draft = NewQuestion(
            type=thread.type,
            stem=thread.stem,
            options=items.as_options(items.by_letter(thread.options)),
            answer=thread.answer,
            analysis="",
            passage="",
            knowledge_ids=_topics(thread),
            status="draft",
        )
        matches = match_drafts(ctx, [draft])
        save_matches(ctx, matches)
        thread.mother_id = matches[0].question.id
    return thread.mother_id


def _topics(thread: VariantThread) -> tuple[str, ...]:
    return (thread.knowledge_id,) if thread.knowledge_id else ()
