"""Chooses the questions for each row of an outline."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated

from pydantic import Field

from services.bank.matching import search_terms
from services.bank.origin import Origin, origin_of
from services.bank.questions import viewer_id
from services.bank.schemas import Difficulty, QuestionType
from services.bank.score_rates import LeastRate, MostRate
from services.core.context import Context
from services.core.problems import Problem
from services.core.schemas import Id
from services.papers.contents.arranging import digest
from services.papers.outlines.filling import fill
from services.papers.outlines.likeness import Likeness, near_duplicates, twins
from services.papers.schemas import Score
from storage import given
from storage.bank import knowledge
from storage.bank.questions import Filters
from storage.bank.sampling import Candidate, sample
from storage.given import Had

_SPARE = 20
_MOST_CANDIDATES = 4000  # a row; only a bank full of near-duplicates makes a row look this far


class OutlineRow(Origin):
    knowledge_id: Annotated[Id | None, Field(description="A topic from resolve_kg, with all below it.")] = (
        None
    )
    keyword: Annotated[str, Field(max_length=200, description="Words that must occur.")] = ""
    type: Annotated[QuestionType | None, Field(description="The question type.")] = None
    difficulty: Annotated[Difficulty | None, Field(description="1 基础, 2 中等, 3 较难, 4 压轴.")] = None
    min_score_rate: LeastRate = None
    max_score_rate: MostRate = None
    count: Annotated[int, Field(ge=1, description="How many questions.")]
    score: Annotated[Score | None, Field(description="The score of each.")] = None


def choose(
    ctx: Context, outline: Sequence[OutlineRow], seed: int, target_id: str | None, retried: str | None
) -> tuple[list[list[str]], list[Problem]]:
    """Each row's question ids, and warnings. Twins are taken only when a row would otherwise fall short."""
    counts = [row.count for row in outline]
    had = given.given_to(target_id, but_for=retried) if target_id else None
    known: dict[str, Candidate] = {}
    likeness = cache(lambda question_id: Likeness.of(known[question_id]))

    def pools(wanted: int) -> list[list[str]]:
        found = [_candidates(ctx, row, digest(seed, index), wanted, had) for index, row in enumerate(outline)]
        known.update((candidate.id, candidate) for pool in found for candidate in pool)
        return [[candidate.id for candidate in pool] for pool in found]

    def filled(offered: list[list[str]], alike: Callable[[Likeness, Likeness], bool]) -> list[list[str]]:
        return fill(offered, counts, cache(lambda first, second: alike(likeness(first), likeness(second))))

    def size(rows: list[list[str]]) -> int:
        return sum(map(len, rows))

    wanted = sum(counts) + _SPARE
    offered = pools(wanted)
    varied = rows = filled(offered, twins)
    if size(varied) < sum(counts):
        rows = filled(offered, near_duplicates)
    while size(rows) < sum(counts) and max(map(len, offered)) == wanted < _MOST_CANDIDATES:
        wanted *= 4
        offered = pools(wanted)
        rows = filled(offered, near_duplicates)
        if all(
            len(row) == count or len(pool) < wanted
            for row, count, pool in zip(rows, counts, offered, strict=True)
        ):
            break
    if size(rows) <= size(varied):
        return varied, []
    message = "The bank had too few different questions, so some differ only in their numbers."
    return rows, [Problem("twins", message, "题库中不同的题不够，有的题只是数字不同。")]


def _candidates(ctx: Context, row: OutlineRow, seed: str, wanted: int, had: Had | None) -> list[Candidate]:
    if row.knowledge_id:
        knowledge.get_node(ctx.db, row.knowledge_id)
    terms = search_terms(row.keyword)
    filters = Filters(
        viewer_id(ctx),
        terms,
        knowledge_id=row.knowledge_id,
        type=row.type,
        difficulty=row.difficulty,
        origin=origin_of(row),
        rates=(row.min_score_rate, row.max_score_rate),
    )
    found = sample(ctx.db, filters, seed, wanted, had)
    # Shuffled by passage, so that a row takes a passage's questions together.
    return sorted(
        found, key=lambda question: (digest(seed, question.passage or question.fingerprint), question.serial)
    )
