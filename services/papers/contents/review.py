"""A teacher going through an imported paper: correcting its questions and ticking off its warnings."""

from typing import Annotated

from pydantic import Field

from services.bank import fields
from services.bank.editing import Change, UpdatedQuestions, update_question
from services.bank.questions import get_visible, may_edit, viewer_id
from services.bank.saving import BANK_LOCK
from services.core.context import Context
from services.core.operation import operation
from services.core.problems import Warnings
from services.core.schemas import Id, Written
from services.papers.contents.arranging import keep_figures
from services.papers.contents.rewriting import true_headings
from services.papers.loading import load_paper, mark_of, path_to
from services.papers.printings.listing import changed_notice, list_printings
from storage import papers
from storage.bank import questions
from storage.errors import InvalidInput, NotFound
from storage.papers import Paper


class Corrected(Written):
    warnings: Warnings


@operation(access="teacher", write=True)
def correct_item(ctx: Context, *, paper_id: Id, change: Change) -> Corrected:
    """Edit a question where it stands. Its score and its passage change throughout this paper."""
    ctx.lock(BANK_LOCK)
    paper = papers.get_paper(ctx.db, paper_id, viewer_id(ctx))
    used = questions.by_id(ctx.db, {item.question_id for item in paper.items})
    if change.question_id not in used:
        raise NotFound(f"The paper has no question {change.question_id!r}.", zh="试卷中没有这道题。")
    passage = used[change.question_id].passage
    sharing = [
        Change(question_id=key, passage=change.passage)
        for key, other in used.items()
        if key != change.question_id and other.deleted_at is None and may_edit(ctx, other)
        if passage and change.passage and other.passage == passage
    ]
    score = change.score
    if paper.source_name is None:  # only the paper that a question came from says what it is usually worth
        change = Change(**change.model_dump(exclude_unset=True, exclude={"score"}))
    update_question(ctx, items=[change, *sharing])
    with true_headings(paper):
        for item in paper.items:
            if item.question_id == change.question_id and score is not None:
                item.score = score
    return _taken(ctx, paper, [change.question_id, *(other.question_id for other in sharing)])


@operation(access="teacher", write=True)
def correct_passage(
    ctx: Context, *, paper_id: Id, question_id: Id, passage: fields.Passage, version: int | None = None
) -> Corrected:
    """update_passage, where the passage stands in a paper."""
    updated = update_passage(ctx, question_id=question_id, passage=passage, version=version)
    paper = papers.get_paper(ctx.db, paper_id, viewer_id(ctx))
    return _taken(ctx, paper, [question_id, *(result.question_id for result in updated.results)])


@operation(access="teacher", write=True)
def take_edit(ctx: Context, *, paper_id: Id, question_id: Id) -> Corrected:
    """update_paper's `refresh`, for one question and those that share its passage."""
    paper = papers.get_paper(ctx.db, paper_id, viewer_id(ctx))
    used = questions.by_id(ctx.db, {item.question_id for item in paper.items})
    passage = used[question_id].passage if question_id in used else ""
    return _taken(
        ctx, paper, [question_id, *(k for k, q in used.items() if passage and q.passage == passage)]
    )


def _taken(ctx: Context, paper: Paper, question_ids: list[str]) -> Corrected:
    """The paper takes these questions as they are now. The result points to the first."""
    ctx.lock("papers")
    position = next((item.position for item in paper.items if item.question_id == question_ids[0]), None)
    if position is None:
        raise NotFound(f"The paper has no question {question_ids[0]!r}.", zh="试卷中没有这道题。")
    for item in paper.items:
        if item.question_id in question_ids:
            item.pinned_version = None
    keep_figures(ctx, paper)
    printings = list_printings(ctx, load_paper(ctx, paper_id=paper.id))
    return Corrected(
        warnings=changed_notice(printings, about=question_ids[0]),
        view_url=ctx.url(path_to(paper.id, position)),
    )


@operation(access="teacher", write=True)
def update_passage(
    ctx: Context,
    *,
    question_id: Annotated[Id, Field(description="Any one of the questions that share the passage.")],
    passage: fields.Passage,
    version: Annotated[
        int | None, Field(description="That question's version; the edit is refused if there is a newer one.")
    ] = None,
) -> UpdatedQuestions:
    """Correct a reading passage once, for all of your questions that share it.

    To change which questions share it, use resplit_paper; to change it for one alone, update_question.
    """
    ctx.lock(BANK_LOCK)
    question = get_visible(ctx, question_id)
    if not question.passage:
        raise InvalidInput(
            f"Question {question_id} has no passage. Give it one with update_question.",
            zh="这道题没有阅读材料。",
        )
    changes = [
        Change(question_id=other.id, passage=passage, version=version if other is question else None)
        for other in questions.on_passage(ctx.db, question.owner_id, question.passage)
    ]
    return update_question(ctx, items=changes)


@operation(access="teacher", write=True)
def dismiss_warnings(
    ctx: Context, *, paper_id: Id, position: int | None = None, marks: list[str] | None = None
) -> Written:
    """The teacher has checked the warnings with these marks, or else all that stand at a position.

    They do not come back when the paper is split or imported again.
    """
    ctx.lock("papers")
    paper = papers.get_paper(ctx.db, paper_id, viewer_id(ctx))
    checked = [w for w in paper.warnings if (mark_of(paper, w) in marks if marks else w.position == position)]
    paper.checked = sorted({*paper.checked, *(mark_of(paper, warning) for warning in checked)})
    paper.warnings = [warning for warning in paper.warnings if warning not in checked]
    return Written(view_url=ctx.url(path_to(paper.id, position)))
