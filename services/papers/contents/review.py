"""A teacher going through an imported paper: correcting its questions and ticking off its warnings."""

from typing import Annotated

from pydantic import Field

from services.bank import fields
from services.bank.editing import Change, UpdatedQuestions, update_question
from services.bank.questions import get_visible, may_edit, viewer_id
from services.bank.saving import BANK_LOCK
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Written
from services.papers.loading import mark_of, path_to
from storage import papers
from storage.bank import questions
from storage.errors import InvalidInput, NotFound


@operation(access="teacher", write=True)
def correct_item(ctx: Context, *, paper_id: Id, change: Change) -> Written:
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
    update_question(ctx, items=[change, *sharing])
    placed = [item for item in paper.items if item.question_id == change.question_id]
    if change.score is not None:
        for item in placed:
            item.score = change.score
    return Written(view_url=ctx.url(path_to(paper.id, placed[0].position)))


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
