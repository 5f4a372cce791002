"""Filling a thread with variants, each verified at once."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from services.bank.intake import QuestionInput, draft_from
from services.bank.tidying import infer_type, tidy_text
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Written
from services.maths import figures, worker
from services.maths.schemas import Exercise, Finding, Template
from services.variants import items as stored
from services.variants.library import SAMPLE, resolve_template, shipped_templates
from services.variants.rejections import rejections_of
from services.variants.schemas import MAX_VARIANTS, GivenItem, ThreadId, Variant
from storage import variants
from storage.errors import NeedInput
from storage.variants import VariantItem, VariantThread


class Generated(Written):
    thread_id: str
    variants: list[Variant]
    shortfall: int = Field(description="How many fewer there are than the thread's `count`.")


@dataclass(frozen=True)
class Candidate:
    exercise: Exercise
    method: str
    type: str | None = None
    difficulty: int | None = None


def _read_name(given: Any) -> Any:
    return ({"name": given} if given.strip() else None) if isinstance(given, str) else given


@operation(access="teacher", write=True, slow=True)
def generate_variants(
    ctx: Context,
    *,
    thread_id: ThreadId,
    items: Annotated[
        list[GivenItem] | None,
        Field(max_length=MAX_VARIANTS, description="Variants that you wrote yourself."),
    ] = None,
    template: Annotated[
        Template | None,
        BeforeValidator(_read_name),
        Field(description='A whole template, or a shipped one by name: {"name": "linear_equation"}.'),
    ] = None,
    seed: Annotated[int, Field(description="Another seed draws other numbers.")] = 0,
) -> Generated:
    """Make a thread's variants and verify each. They replace those that are neither saved nor rejected.

    The first that applies is used: `items`; a `template`, or the one last used on this mother; swapping the
    mother's numbers. Give a worded item a `check`, or it is `degrade`. Mend a `fail` with
    edit_variant, then call persist_variants. The manual lists the shipped templates.
    """
    started = time.monotonic()
    with ctx.transaction() as tx:
        thread = stored.open_thread(tx, thread_id)
        mother = Exercise(thread.stem, thread.answer, stored.by_letter(thread.options))
        taken = [thread.stem, *(item.stem for item in thread.items if item.question_id or item.rejected)]
        count, can_swap = thread.count, thread.can_swap_numbers
        remembered = thread.template or variants.find_template(tx.db, thread.owner_id, thread.fingerprint)
    used = None
    if items:
        candidates = list(map(_written, items))
    elif template or remembered:
        used = resolve_template(template or Template.model_validate(remembered))
        candidates = [
            Candidate(_tidied(drawn), "template") for drawn in worker.draw(used, count, seed, taken)
        ]
    elif can_swap:
        candidates = [Candidate(drawn, "number_swap") for drawn in worker.swap(mother, count, seed, taken)]
    else:
        sample = shipped_templates()[SAMPLE].model_dump_json(exclude_defaults=True, exclude={"name"})
        raise NeedInput(
            "The mother's numbers cannot be swapped: it is worded, or its answer does not verify. Send "
            f"`items`, a shipped template's name from the manual, or a `template` such as {sample}"
        )
    findings = worker.verify_all([candidate.exercise for candidate in candidates], started)
    pictures = figures.draw_figures([candidate.exercise.figure for candidate in candidates])
    with ctx.transaction(write=True) as tx:
        thread = stored.lock_thread(tx, thread_id)
        if used and candidates:
            thread.template = used.model_dump(exclude_defaults=True)
        made = replace_unsaved(tx, thread, candidates, findings, pictures)
        tx.audit(f"generated {len(made)} variants in thread {thread.id}")
        return Generated(
            thread_id=thread.id,
            variants=[stored.variant_of(tx, item) for item in made],
            shortfall=max(0, count - len(made)),
            view_url=stored.thread_url(tx, thread.id),
        )


def replace_unsaved(
    ctx: Context,
    thread: VariantThread,
    candidates: Sequence[Candidate],
    findings: Sequence[Finding],
    pictures: Sequence[bytes | None],
) -> list[VariantItem]:
    """What the teacher rejected stays in the thread, so that it is never drawn or saved again unnoticed."""
    rejections = [
        rejections_of(thread, candidate.exercise, finding)
        for candidate, finding in zip(candidates, findings, strict=True)
    ]
    resent = {item.id for rejected in rejections for item in rejected}
    thread.items = [
        item for item in thread.items if item.question_id or (item.rejected and item.id not in resent)
    ]
    ctx.db.flush()
    made = []
    for candidate, finding, picture, rejected in zip(candidates, findings, pictures, rejections, strict=True):
        exercise = candidate.exercise
        item = VariantItem(
            id=_free_id(thread, stored.content_hash(exercise)),
            position=max((other.position for other in thread.items), default=0) + 1,
            method=candidate.method,
            type=candidate.type
            or infer_type(exercise.stem, stored.as_options(exercise.options), exercise.answer),
            difficulty=candidate.difficulty or thread.difficulty,
            figure=exercise.figure.model_dump(exclude_defaults=True) if exercise.figure else None,
            image=stored.keep_figure(ctx, picture) if picture else None,
            rejected=bool(rejected),
        )
        stored.record(item, exercise, finding)
        thread.items.append(item)
        made.append(item)
    stored.attach_pictures(ctx, thread)
    return made


def _free_id(thread: VariantThread, digest: str) -> str:
    """Taken from the content, so that a retry gives the same ids and a replaced item's id names no other."""
    base = f"v_{digest[:10]}"
    used = {item.id for item in thread.items}
    return next(
        name for name in [base, *(f"{base}_{n}" for n in range(2, len(used) + 2))] if name not in used
    )


def _written(item: GivenItem) -> Candidate:
    draft = draft_from(QuestionInput(**item.model_dump(include=set(QuestionInput.model_fields))))
    exercise = replace(stored.as_exercise(draft, item.check), figure=item.figure)
    return Candidate(exercise, "agent", draft.type, draft.difficulty)


def _tidied(drawn: Exercise) -> Exercise:
    return replace(drawn, stem=tidy_text(drawn.stem), analysis=tidy_text(drawn.analysis))
