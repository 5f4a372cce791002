"""A teacher going through an imported paper: correcting its questions and ticking off its warnings."""

from services.bank.editing import Change, update_question
from services.bank.reading import may_edit, viewer_id
from services.bank.saving import BANK_LOCK
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Written
from storage import papers
from storage.bank import questions
from storage.errors import NotFound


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
    return Written(view_url=ctx.url(f"/papers/{paper.id}#q{placed[0].position}"))


@operation(access="teacher", write=True)
def dismiss_warnings(ctx: Context, *, paper_id: Id, position: int | None = None) -> Written:
    """The teacher has checked what was doubtful about one question, or about the paper as a whole."""
    paper = papers.get_paper(ctx.db, paper_id, viewer_id(ctx))
    paper.warnings = [warning for warning in paper.warnings if warning.position != position]
    return Written(view_url=ctx.url(f"/papers/{paper.id}" + (f"#q{position}" if position else "")))
