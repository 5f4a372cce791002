"""Choosing unseen questions to follow a mistake."""

from services.bank.questions import viewer_id
from services.core.context import Context
from services.papers.outlines.likeness import Likeness, near_duplicates
from storage.bank import Question, questions
from storage.bank.questions import Filters
from storage.bank.sampling import Candidate, sample
from storage.given import Had
from storage.prep import list_verified_variants

_SPARE = 20


def followers(ctx: Context, missed: Question, wanted: int, had: Had, taken: set[str]) -> list[Question]:
    """Its verified variants, then others on its topics: those of its type and difficulty first."""
    variants = list_verified_variants(ctx.db, missed.id, Filters(viewer_id(ctx)), had)
    chosen = [variant for variant in variants if variant.id not in taken][:wanted]
    present = [_likeness(question) for question in (missed, *chosen)]
    for link in missed.knowledge:
        if len(chosen) == wanted:
            break
        on_topic = Filters(viewer_id(ctx), knowledge_id=link.knowledge_id)
        pool = sample(ctx.db, on_topic, missed.fingerprint, wanted + len(taken) + _SPARE, had)
        pool.sort(key=lambda other: (other.type != missed.type, abs(other.difficulty - missed.difficulty)))
        for candidate in (other for other in pool if other.id not in taken):
            likeness = Likeness.of(candidate)
            if not any(near_duplicates(likeness, other) for other in present):
                chosen += questions.by_id(ctx.db, [candidate.id]).values()
                present.append(likeness)
            if len(chosen) == wanted:
                break
    return chosen


def _likeness(question: Question) -> Likeness:
    return Likeness.of(Candidate(*(getattr(question, name) for name in Candidate._fields)))
