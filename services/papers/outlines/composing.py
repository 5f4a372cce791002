"""Making a paper from an outline."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import Field

from services.bank.origin import STAGE_NAMES, Origin, origin_of
from services.bank.placing import add_paper
from services.bank.schemas import TYPE_NAMES
from services.core.context import Context
from services.core.operation import Spread, operation
from services.core.problems import Problem
from services.core.retries import KEYLESS_WINDOW
from services.core.schemas import Id, Model
from services.papers.contents import arranging
from services.papers.contents.arranging import Entry, digest
from services.papers.given import record_given
from services.papers.outlines.choosing import OutlineRow, choose
from services.papers.schemas import MAX_QUESTIONS, Name, PaperView, TotalScore
from services.papers.viewing import view
from services.schedule.access import get_target
from storage import papers
from storage.bank import Question, questions
from storage.errors import InvalidInput, TooLarge


class Shortfall(Model):
    row: int = Field(description="The outline's row, from 1.")
    wanted: int
    found: int
    missing: int
    message: str


class Composed(PaperView):
    shortfalls: list[Shortfall]


@operation(access="teacher", write=True, slow=True, destructive=False)
def compose_paper(
    ctx: Context,
    *,
    outline: Annotated[
        list[OutlineRow], Field(min_length=1, description="What to ask, a row for each kind.")
    ],
    name: Annotated[Name | None, Field(description="The title to print.")] = None,
    total_score: TotalScore = None,
    origin: Spread[Origin],
    for_target_id: Annotated[
        Id | None,
        Field(description="A student or class: leaves out what they have had, and records this paper."),
    ] = None,
    seed: Annotated[int, Field(description="The same seed gives the same paper; change it for another.")] = 0,
) -> Composed:
    """Make a paper from an outline, with no repeats and no near-duplicates.

    Rows are filled together, so rows that overlap do not starve each other. A row that the bank cannot fill
    is in `shortfalls` and is never padded: tell the teacher, or loosen the row. If no question at all is
    found, nothing is stored and paper_id is null. Print the paper with export_paper. `subject`, `stage`,
    `year` and `source` (any part of it) narrow every row that names none of its own.
    """
    outline = [row.model_copy(update=origin_of(origin) | origin_of(row)) for row in outline]
    if sum(row.count for row in outline) > MAX_QUESTIONS:
        raise TooLarge(f"A paper has at most {MAX_QUESTIONS} questions. Ask for fewer.")
    title = name or f"{ctx.today().month}月{ctx.today().day}日练习"
    request = digest(outline, name, total_score, seed, for_target_id) if for_target_id else None
    with ctx.transaction() as tx:
        if for_target_id:
            get_target(tx, for_target_id)
        rows, warnings = choose(tx, outline, seed, for_target_id, _retried(tx, request))
    shortfalls = _shortfalls(outline, rows)
    if not any(rows):
        return _nothing(ctx, title, shortfalls)
    with ctx.transaction(write=True) as tx:
        entries = _arranged(tx, outline, rows)
        warnings += _mixtures(outline, entries)
        try:
            arranging.settle_scores(entries, total_score)
        except InvalidInput as error:
            if not shortfalls:
                raise
            arranging.settle_scores(entries, None)
            unapplied = f"total_score was not applied. {error.message}"
            warnings.append(Problem("total_not_applied", unapplied, "题目不够，没有按总分分配。"))
        if for_target_id and request:
            paper_id = _store_for_target(tx, title, entries, for_target_id, request)
        else:
            paper_id = arranging.store_paper(tx, title, entries).id
        tx.audit(f"composed paper {paper_id}")
        return Composed(**dict(view(tx, paper_id, warnings)), shortfalls=shortfalls)


def _nothing(ctx: Context, name: str, shortfalls: list[Shortfall]) -> Composed:
    return Composed(
        paper_id=None,
        name=name,
        question_count=0,
        question_ids=[],
        total_score=None,
        sections=[],
        blueprint=[],
        shortfalls=shortfalls,
        view_url=ctx.url("/questions"),
    )


def _retried(ctx: Context, request: str | None) -> str | None:
    """The paper that the same call made for this target a moment ago."""
    earlier = papers.find_by_fingerprint(ctx.db, ctx.actor.id, request) if request else None
    return earlier.id if earlier and ctx.now() - earlier.created_at < KEYLESS_WINDOW else None


def _store_for_target(ctx: Context, name: str, entries: list[Entry], target_id: str, request: str) -> str:
    ctx.lock("papers")
    if paper_id := _retried(ctx, request):
        return paper_id
    if old := papers.find_by_fingerprint(ctx.db, ctx.actor.id, request):
        old.fingerprint = None
    paper = add_paper(ctx, name, arranging.placements(ctx, entries))
    paper.fingerprint = request
    arranging.keep_figures(ctx, paper)
    record_given(ctx, paper.id, [target_id], [entry.question.id for entry in entries])
    return paper.id


def _arranged(ctx: Context, outline: Sequence[OutlineRow], rows: list[list[str]]) -> list[Entry]:
    """Types in the order that the outline first has them, and within a type the outline's order."""
    found = questions.by_id(ctx.db, [question_id for row in rows for question_id in row])
    entries = [
        Entry(question, row.score, fixed=row.score is not None)
        for row, ids in zip(outline, rows, strict=True)
        for question in sorted((found[question_id] for question_id in ids), key=_customary_place)
    ]
    kinds = [_kind(entry.question) for entry in entries]
    entries.sort(key=lambda entry: (kinds.index(_kind(entry.question)), _place_on_passage(entry.question)))
    entries = arranging.with_passages_together(entries)
    arranging.name_sections(entries)
    return entries


def _mixtures(outline: Sequence[OutlineRow], entries: list[Entry]) -> Iterator[Problem]:
    """A mixture is meant only when every row asks for its own part of it."""
    for name in ("subject", "stage"):
        counts = Counter(getattr(entry.question, name) for entry in entries)
        if name == "stage":
            del counts[None]
        if len(counts) > 1 and not all(getattr(row, name) for row in outline):
            parts = (
                f"{STAGE_NAMES.get(value, value) or 'unknown'} ({count})" for value, count in counts.items()
            )
            message = f"The paper mixes {name}s: {', '.join(parts)}. Give `{name}` to keep to one."
            yield Problem("mixture", message, "卷中混有不同学科或学段的题。")


def _kind(question: Question) -> str:
    return "passage" if question.passage else question.type


def _place_on_passage(question: Question) -> int:
    """An import numbers its questions downwards."""
    return -question.serial if question.passage else 0


def _customary_place(question: Question) -> tuple[int, int]:
    return list(TYPE_NAMES).index(question.type), question.difficulty


def _shortfalls(outline: Sequence[OutlineRow], rows: list[list[str]]) -> list[Shortfall]:
    return [
        Shortfall(
            row=number,
            wanted=row.count,
            found=len(ids),
            missing=row.count - len(ids),
            message=f"Row {number} {row.model_dump_json(exclude_defaults=True)} got {len(ids)} of "
            f"{row.count}: no other question fits that is unused, unlike the rest, and new to the target.",
        )
        for number, (row, ids) in enumerate(zip(outline, rows, strict=True), 1)
        if len(ids) < row.count
    ]
