"""Verifying, editing and illustrating one variant, and checking any question."""

import re
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from services.bank.fields import Analysis, Answer, GivenOption, Options, Stem
from services.bank.schemas import CHOICE_TYPES
from services.bank.tidying import infer_type, tidy_text
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Illustrated, Picture, Written
from services.maths import figures, worker
from services.maths.schemas import Exercise, Figure
from services.variants import items
from services.variants.rejections import rejections_of
from services.variants.schemas import Checked, GivenCheck, GivenFigure, ItemId, ThreadId, Variant, Verdict
from storage.errors import Conflict
from storage.variants import VariantItem, VariantThread, get_item


class Revised(Variant, Written):
    pass


class Composed(Written, Illustrated):
    figure_url: str | None
    needs_figure: bool = Field(description="The stem refers to a figure, and there is none yet.")


@operation(access="teacher", slow=True)
def check_answer(
    ctx: Context,
    *,
    stem: Stem,
    answer: Answer,
    options: Annotated[Options | None, Field(description="The options in order, as plain strings.")] = None,
    check: GivenCheck = None,
) -> Checked:
    """Verify the answer to a maths, physics or chemistry question by computing it. Stores nothing.

    Give the stem as printed; for a choice question `answer` is the letter. A stem in a usual wording is
    computed as it stands. Any other needs a `check`; the variant manual lists its functions. `pass` and
    `fail` are proved; `degrade` means that it could not be decided, never that the answer is wrong.
    """
    finding = worker.verify(items.tidy_exercise(stem, answer, options or [], check))
    parts = [Verdict.model_validate(part, from_attributes=True) for part in finding.parts]
    return Checked(**dict(Verdict.model_validate(finding, from_attributes=True)), parts=parts)


@operation(access="teacher", write=True, slow=True)
def verify_variant(ctx: Context, *, thread_id: ThreadId, item_id: ItemId) -> Revised:
    """Verify a variant again, as after a time-out. Also shows whether the teacher saved or rejected it."""
    exercise = _read(ctx, thread_id, item_id)
    finding = worker.verify(exercise)
    with ctx.transaction(write=True) as tx:
        thread, item = _unchanged(tx, thread_id, item_id, exercise)
        if not item.question_id:
            items.record(item, exercise, finding)
        tx.audit(f"verified variant {item.id} of thread {thread.id}")
        return _revised(tx, item)


@operation(access="teacher", write=True, slow=True)
def edit_variant(
    ctx: Context,
    *,
    thread_id: ThreadId,
    item_id: ItemId,
    stem: Annotated[Stem | None, Field(description="The new stem.")] = None,
    options: Annotated[Options | None, Field(description="The new options; [] removes them.")] = None,
    answer: Annotated[Answer | None, Field(description="The new answer.")] = None,
    analysis: Annotated[Analysis | None, Field(description="The new worked solution.")] = None,
    check: GivenCheck = None,
) -> Revised:
    """Change a variant that is not yet saved. Its old verdict is dropped and it is verified again.

    What you leave out stays. When the stem's numbers change, send a new `check` and `analysis` too; its
    figure is then withdrawn until you call compose_variant_figure. `analysis` is never verified.
    """
    before = _read(ctx, thread_id, item_id)
    kept = [GivenOption(label=label, text=text) for label, text in before.options.items()]
    after = items.tidy_exercise(
        before.stem if stem is None else stem,
        before.answer if answer is None else answer,
        kept if options is None else options,
        check or before.check,
    )
    same = items.content_hash(after) == items.content_hash(before)
    explained = before.analysis if analysis is None else tidy_text(analysis)
    after = replace(after, analysis=explained, from_template=before.from_template and same)
    finding = worker.verify(after)
    with ctx.transaction(write=True) as tx:
        thread, item = _unchanged(tx, thread_id, item_id, before)
        _refuse_saved(tx, item)
        item.rejected = bool(rejections_of(thread, after, finding))
        items.record(item, after, finding)
        if bool(after.options) != (item.type in CHOICE_TYPES):
            item.type = infer_type(after.stem, items.as_options(after.options), after.answer)
        if re.findall(r"-?\d+", after.stem) != re.findall(r"-?\d+", before.stem):
            item.image = None
        items.attach_pictures(tx, thread)
        tx.audit(f"edited variant {item.id} of thread {thread.id}")
        return _revised(tx, item)


@operation(access="teacher", write=True, slow=True)
def compose_variant_figure(
    ctx: Context, *, thread_id: ThreadId, item_id: ItemId, figure: GivenFigure = None
) -> Composed:
    """Draw a variant's figure: the one you give, or else the one stored with it. Look at the result.

    A variant whose stem says 如图 cannot be saved without one. Nothing checks that it fits the stem.
    """
    with ctx.transaction() as tx:
        item = get_item(items.open_thread(tx, thread_id), item_id)
        exercise = items.exercise_of(item)
        if figure:
            _refuse_saved(tx, item)
        figure = figure or (Figure.model_validate(item.figure) if item.figure else None)
    (png,) = figures.draw_figures([figure])
    with ctx.transaction(write=True) as tx:
        thread, item = _unchanged(tx, thread_id, item_id, exercise)
        if figure and png and not item.question_id:
            item.figure, item.image = figure.model_dump(exclude_defaults=True), items.keep_figure(tx, png)
            items.attach_pictures(tx, thread)
        tx.audit(f"drew the figure of variant {item.id} of thread {thread.id}")
        shown = _revised(tx, item)
    return Composed(
        figure_url=shown.figure_url,
        needs_figure=shown.needs_figure,
        view_url=shown.view_url,
        pictures=[Picture(png)] if png else [],
    )


def _read(ctx: Context, thread_id: str, item_id: str) -> Exercise:
    with ctx.transaction() as tx:
        return items.exercise_of(get_item(items.open_thread(tx, thread_id), item_id))


def _unchanged(
    ctx: Context, thread_id: str, item_id: str, read: Exercise
) -> tuple[VariantThread, VariantItem]:
    """The slow work ran outside any transaction, so another call may have come between."""
    thread = items.lock_thread(ctx, thread_id)
    item = get_item(thread, item_id)
    if items.exercise_of(item) != read:
        raise Conflict(
            "Another call changed this variant meanwhile. Call again.", zh="这道题刚被改动，请重试。"
        )
    return thread, item


def _refuse_saved(ctx: Context, item: VariantItem) -> None:
    if items.in_bank(ctx, [item]):
        raise Conflict(
            f"This variant is already saved as question {item.question_id}. Use update_question.",
            zh="这道题已存入题库，请到题库中修改。",
        )
    if item.question_id:
        reason, zh = items.deletion(item)
        raise Conflict(reason, zh=zh)


def _revised(ctx: Context, item: VariantItem) -> Revised:
    variant = items.variant_of(ctx, item)
    saved_as = item.question_id if items.in_bank(ctx, [item]) else None
    return Revised(**dict(variant, question_id=saved_as), view_url=items.thread_url(ctx, item.thread_id))
