"""What the thread's page shows, and the teacher's decisions on it."""

from dataclasses import dataclass

from services.bank.questions import viewer_id
from services.bank.schemas import BRIEF_LENGTH, Content
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Page, PageSize
from services.richtext import brief
from services.variants import items
from services.variants.chapters import Chapter, offered_chapters
from services.variants.persisting import persist_variants
from services.variants.schemas import ItemId, Mother, ThreadId, Variant
from services.variants.threads import mother_of
from storage import variants
from storage.bank import knowledge
from storage.errors import Conflict


@dataclass(frozen=True)
class ShownVariant:
    variant: Variant
    content: Content
    reason: str
    check: list[str]
    # It was saved, and its question has since been deleted from the bank.
    is_deleted: bool


@dataclass(frozen=True)
class ThreadPage:
    id: str
    mother: Mother
    photo: str | None
    topic: str | None
    candidates: list[Chapter]
    variants: list[ShownVariant]


@dataclass(frozen=True)
class ThreadRow:
    id: str
    stem_brief: str
    count: int
    saved: int
    undecided: int


@operation(access="teacher")
def load_threads(ctx: Context, *, page: Page, page_size: PageSize) -> tuple[int, list[ThreadRow]]:
    """The total, and one page of threads, the latest first."""
    total, threads = variants.list_threads(ctx.db, viewer_id(ctx), (page - 1) * page_size, page_size)
    in_bank = items.in_bank(ctx, (item for thread in threads for item in thread.items))
    return total, [
        ThreadRow(
            thread.id,
            brief(thread.stem, BRIEF_LENGTH),
            count=len(thread.items),
            saved=sum(item.question_id in in_bank for item in thread.items),
            undecided=sum(i.verdict == "degrade" and not (i.question_id or i.rejected) for i in thread.items),
        )
        for thread in threads
    ]


@operation(access="teacher")
def load_thread(ctx: Context, *, thread_id: ThreadId, topic_words: str = "") -> ThreadPage:
    """A mother and its variants, with the topics that it may have or that `topic_words` find."""
    thread = items.open_thread(ctx, thread_id)
    shown, in_bank = [], items.in_bank(ctx, thread.items)
    for item in thread.items:
        check = item.check if item.check and item.basis == "check" else {}
        formulas = [*check.get("exprs", []), *check.get("assume", [])]
        variant, is_deleted = items.variant_of(ctx, item), item.question_id not in (None, *in_bank)
        shown.append(ShownVariant(variant, items.content_of(item), item.reason_zh, formulas, is_deleted))
    return ThreadPage(
        id=thread.id,
        mother=mother_of(thread),
        photo=None if thread.rendered_stem else thread.image,
        topic=knowledge.get_node(ctx.db, thread.knowledge_id).name if thread.knowledge_id else None,
        candidates=[] if thread.knowledge_id else offered_chapters(ctx, thread.stem, topic_words),
        variants=shown,
    )


@operation(access="teacher", write=True)
def decide_variant(
    ctx: Context, *, thread_id: ThreadId, item_id: ItemId, content_hash: str, accept: bool
) -> None:
    """Save or reject a variant, provided that it still reads as the teacher saw it."""
    item = variants.get_item(items.lock_thread(ctx, thread_id), item_id)
    if item.verified_hash != content_hash:
        raise Conflict(
            "The variant has changed since it was shown.", zh="这道题在您查看之后有改动，请重新核对。"
        )
    if item.question_id and not accept:
        raise Conflict("The variant is already saved.", zh="这道题已存入题库，请到题库中删除。")
    item.rejected = not accept
    if accept:
        outcome = persist_variants(
            ctx, thread_id=thread_id, item_ids=[item_id], accept_degraded=[content_hash]
        )
        if outcome.blocked:
            raise Conflict(outcome.blocked[0].reason, zh=outcome.blocked[0].zh)
    ctx.audit(f"{'accepted' if accept else 'rejected'} variant {item_id} of thread {thread_id}")
