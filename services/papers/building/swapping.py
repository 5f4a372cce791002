"""Questions that could take the place of one in a paper."""

from dataclasses import replace
from typing import Literal

from services.bank.finding import rank_similar
from services.bank.questions import detail, viewer_id
from services.bank.schemas import QuestionDetail
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Model
from services.papers.outlines.likeness import Likeness, near_duplicates
from storage import papers
from storage.bank import Question, questions
from storage.bank.questions import Filters
from storage.bank.sampling import Candidate, sample
from storage.errors import NotFound

_POOL = 100
_OFFERED = 6
Reason = Literal["topic", "wording", "type"]


class Substitute(Model):
    question: QuestionDetail
    # What it has in common with the one that it would replace. `type` is no more than that.
    reason: Reason


@operation(access="teacher")
def load_substitutes(ctx: Context, *, paper_id: Id, question_id: Id) -> list[Substitute]:
    """Of the same type and passage, and no near-duplicate of anything in the paper. The closest first."""
    paper = papers.get_paper(ctx.db, paper_id, viewer_id(ctx))
    used = questions.by_id(ctx.db, [item.question_id for item in paper.items])
    if question_id not in used:
        raise NotFound(f"The paper has no question {question_id!r}.", zh="试卷中没有这道题。")
    old, reasons = used[question_id], _pool(ctx, used[question_id])
    found = questions.by_id(ctx.db, reasons.keys() - used.keys()).values()
    likeness = {question.id: Likeness.of(Candidate.of(question)) for question in (*used.values(), *found)}
    order: list[Reason] = ["topic", "wording", "type"]

    def distance(question: Question) -> tuple[int, int, float, str]:
        shared = likeness[old.id].shared_with(likeness[question.id])
        harder = abs(question.difficulty - old.difficulty)
        return order.index(reasons[question.id]), harder, -shared, question.id

    fitting = [
        question
        for question in sorted(found, key=distance)
        if question.passage == old.passage
        and not any(near_duplicates(likeness[question.id], likeness[key]) for key in used)
    ]
    return [Substitute(question=detail(ctx, q), reason=reasons[q.id]) for q in fitting[:_OFFERED]]


def _pool(ctx: Context, old: Question) -> dict[str, Reason]:
    origin = {name: value for name in ("subject", "stage") if (value := getattr(old, name))}
    alike = Filters(viewer_id(ctx), (), type=old.type)

    def sampled(filters: Filters) -> list[str]:
        return [candidate.id for candidate in sample(ctx.db, filters, old.fingerprint, _POOL, None)]

    reasons: dict[str, Reason] = dict.fromkeys(sampled(replace(alike, origin=origin)), "type")
    reasons.update((key, "wording") for key, _ in rank_similar(ctx, old, alike)[:_POOL])
    for link in old.knowledge[:1]:
        reasons.update((key, "topic") for key in sampled(replace(alike, knowledge_id=link.knowledge_id)))
    return reasons
