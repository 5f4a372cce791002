"""The basket (试题篮): questions picked from searches, until they become a paper."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from services.bank.questions import detail, viewer_id
from services.bank.schemas import TYPE_NAMES, QuestionDetail
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Ids, Model, Written
from services.papers.contents.editing import create_paper, update_paper
from services.papers.loading import items_of, load_paper
from services.papers.schemas import MAX_QUESTIONS, Name
from storage import baskets
from storage.bank import Question, questions
from storage.errors import InvalidInput, NotFound, TooLarge

BASKET_LOCK = "baskets"


class Basket(Model):
    question_ids: list[str]
    # How many there are of each type, by its name.
    counts: dict[str, int]


@operation(access="teacher")
def load_basket(ctx: Context) -> Basket:
    """What the caller has picked, without what has since been deleted or withdrawn."""
    picked = _picked(ctx)
    counts = {name: sum(question.type == kind for question in picked) for kind, name in TYPE_NAMES.items()}
    return Basket(
        question_ids=[question.id for question in picked],
        counts={name: count for name, count in counts.items() if count},
    )


@operation(access="teacher")
def load_basket_questions(ctx: Context) -> list[QuestionDetail]:
    """In the order that a paper made of them will have."""
    return [detail(ctx, question) for question in _in_paper_order(_picked(ctx))]


@operation(access="teacher", write=True, manual=True)
def change_basket(
    ctx: Context,
    *,
    add: Annotated[Ids, Field(default_factory=list)],
    remove: Annotated[Ids, Field(default_factory=list)],
) -> Basket:
    """Picking is a part of browsing, so it leaves no row in the audit trail."""
    with ctx.transaction(write=True, audited=False) as tx:
        tx.lock(BASKET_LOCK)
        if missing := set(add) - questions.visible_by_id(tx.db, add, viewer_id(tx)).keys():
            raise NotFound(f"No question that you may see has the id {min(missing)!r}.", zh="找不到这道题。")
        kept = [key for key in dict.fromkeys([*(q.id for q in _picked(tx)), *add]) if key not in remove]
        if len(kept) > MAX_QUESTIONS:
            raise TooLarge(
                f"A basket holds at most {MAX_QUESTIONS} questions.",
                zh=f"试题篮最多放 {MAX_QUESTIONS} 道题。",
            )
        baskets.replace(tx.db, tx.actor.id, kept)
        return load_basket(tx)


@operation(access="teacher", write=True)
def make_basket_paper(ctx: Context, *, name: Name | None = None, paper_id: Id | None = None) -> Written:
    """Empty the basket into a new paper, or into the one with `paper_id`, each question among its type."""
    ctx.lock(BASKET_LOCK)
    picked = _in_paper_order(_picked(ctx))
    if not picked:
        raise InvalidInput("The basket is empty.", zh="试题篮是空的，请先到题库里选题。")
    if paper_id:
        made = update_paper(ctx, paper_id=paper_id, question_ids=_among_their_types(ctx, paper_id, picked))
    else:
        title = name or f"{ctx.today().month}月{ctx.today().day}日练习"
        made = create_paper(ctx, name=title, question_ids=[question.id for question in picked])
    baskets.replace(ctx.db, ctx.actor.id, [])
    return Written(view_url=ctx.url(f"/papers/{made.paper_id}/arrange"))


def _picked(ctx: Context) -> list[Question]:
    ids = baskets.list_ids(ctx.db, ctx.actor.id)
    found = questions.visible_by_id(ctx.db, ids, viewer_id(ctx))
    return [found[key] for key in ids if key in found]


def _rank(kind: str, passage: str) -> float:
    """Reading comes between the objective questions and the written ones."""
    return list(TYPE_NAMES).index("fill_blank") + 0.5 if passage else list(TYPE_NAMES).index(kind)


def _in_paper_order(picked: Sequence[Question]) -> list[Question]:
    """By type, the easy ones first. The questions on one passage keep the order of their source."""
    passages = list(dict.fromkeys(question.passage for question in picked))

    def place(question: Question) -> tuple[float, int, int]:
        within = (passages.index(question.passage), -question.serial) if question.passage else None
        return _rank(question.type, question.passage), *(within or (question.difficulty, 0))

    return sorted(picked, key=place)


def _among_their_types(ctx: Context, paper_id: str, picked: Sequence[Question]) -> list[str]:
    present = (item.question for item in items_of(load_paper(ctx, paper_id=paper_id)))
    order = [(question.id, _rank(question.type, question.passage)) for question in present]
    for question in picked:
        if question.id not in dict(order):
            rank = _rank(question.type, question.passage)
            alike = [at for at, (_, other) in enumerate(order, 1) if other == rank]
            earlier = [at for at, (_, other) in enumerate(order, 1) if other < rank]
            order.insert(max(alike or earlier, default=0), (question.id, rank))
    return [key for key, _ in order]
