"""A stored variant: its content, the hash that its verdict is tied to, and its pictures."""

import hashlib
import json
from collections.abc import Iterable, Mapping

from services.bank.checks import figure_problems
from services.bank.fields import Options
from services.bank.intake import QuestionInput, draft_from
from services.bank.questions import viewer_id
from services.bank.saving import NewQuestion
from services.bank.schemas import Content, Option
from services.core.context import Context
from services.files import store
from services.maths.schemas import Check, Exercise, Finding
from services.maths.verifying.labels import without_labels
from services.richtext import asset_ids
from services.variants.schemas import Variant
from storage import variants
from storage.bank import questions
from storage.variants import VariantItem, VariantThread


def open_thread(ctx: Context, thread_id: str) -> VariantThread:
    return variants.get_thread(ctx.db, thread_id, viewer_id(ctx))


def thread_lock(thread_id: str) -> str:
    return f"variants:{thread_id}"


def lock_thread(ctx: Context, thread_id: str) -> VariantThread:
    ctx.lock(thread_lock(thread_id))
    thread = open_thread(ctx, thread_id)
    thread.updated_at = ctx.now()
    return thread


def thread_url(ctx: Context, thread_id: str) -> str:
    return ctx.url(f"/variants/{thread_id}")


def in_bank(ctx: Context, items: Iterable[VariantItem]) -> set[str]:
    """The questions that these variants were saved as, without those deleted since."""
    saved = [item.question_id for item in items if item.question_id]
    return {key for key, question in questions.by_id(ctx.db, saved).items() if not question.deleted_at}


def deletion(item: VariantItem) -> tuple[str, str]:
    """What to say, in English and Chinese, of a variant whose question was deleted."""
    return (
        f"It was saved as question {item.question_id}, which has been deleted from the bank. If the teacher "
        "wants it back, call update_question with `restore`.",
        "这道题已从题库删除，可以到题库中恢复。",
    )


def tidy_exercise(stem: str, answer: str, options: Options, check: Check | None = None) -> Exercise:
    """What a caller typed, spelled as the bank will store it, so that what is verified is what is saved."""
    return as_exercise(draft_from(QuestionInput(stem=stem, answer=answer, options=options)), check)


def as_exercise(draft: NewQuestion, check: Check | None = None) -> Exercise:
    """What the bank took for a source goes back into the stem, unless it provably says nothing else."""
    options = {option.label: option.text for option in draft.options}
    stem = without_labels(f"（{draft.source}）") + draft.stem if draft.source else draft.stem
    return Exercise(stem, draft.answer, options, check, draft.analysis)


def by_letter(options: Iterable[Mapping[str, str]]) -> dict[str, str]:
    return {option["label"]: option["text"] for option in options}


def as_options(options: Mapping[str, str]) -> list[Option]:
    return [Option(label=label, text=text) for label, text in options.items()]


def exercise_of(item: VariantItem) -> Exercise:
    check = Check.model_validate(item.check) if item.check else None
    options = by_letter(item.options)
    return Exercise(item.stem, item.answer, options, check, item.analysis, from_template=item.from_template)


def content_hash(exercise: Exercise) -> str:
    check = exercise.check.model_dump(exclude_defaults=True) if exercise.check else None
    content = json.dumps([exercise.stem, list(exercise.options.items()), exercise.answer, check])
    return hashlib.sha256(content.encode()).hexdigest()


def record(item: VariantItem, exercise: Exercise, finding: Finding) -> None:
    """The one place where content or a verdict is written, so that neither changes without the other."""
    item.stem, item.answer, item.analysis = exercise.stem, exercise.answer, exercise.analysis
    item.options = [option.model_dump() for option in as_options(exercise.options)]
    item.check = exercise.check.model_dump(exclude_defaults=True) if exercise.check else None
    item.from_template, item.verified_hash = exercise.from_template, content_hash(exercise)
    item.verdict, item.reason, item.reason_zh = finding.verdict, finding.reason, finding.zh
    item.computed, item.basis = finding.computed, finding.basis


def content_of(item: VariantItem) -> Content:
    """As it goes into the bank, with its figure under the stem."""
    return Content(
        type=item.type,
        stem=item.stem + (f"\n![](asset:{item.image})" if item.image else ""),
        options=as_options(by_letter(item.options)),
        answer=item.answer,
        analysis=item.analysis,
        passage="",
    )


def needs_figure(item: VariantItem) -> bool:
    if item.image or "图" not in item.stem:
        return bool(item.figure) and not item.image
    return any(figure_problems(content_of(item)))


def keep_figure(ctx: Context, png: bytes) -> str:
    return store.put(ctx, png, name="figure.png", media_type="image/png")


def attach_pictures(ctx: Context, thread: VariantThread) -> None:
    texts = [thread.stem, *by_letter(thread.options).values()]
    texts += [text for item in thread.items for text in content_of(item).texts()]
    pictures = {asset for text in texts for asset in asset_ids(text)} | set(filter(None, [thread.image]))
    store.attach(ctx, "variant_thread", thread.id, pictures, owner_id=thread.owner_id)


def variant_of(ctx: Context, item: VariantItem) -> Variant:
    copied = ("stem", "options", "answer", "analysis", "method", "verdict", "reason", "computed", "basis")
    return Variant(
        **{name: getattr(item, name) for name in copied},
        item_id=item.id,
        content_hash=item.verified_hash,
        figure_url=store.url_of(ctx, item.image) if item.image else None,
        needs_figure=needs_figure(item),
        rejected=item.rejected,
        question_id=item.question_id,
    )
