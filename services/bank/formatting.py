"""One question as a caller wrote it: how it would be stored, and what is wrong with it."""

from typing import Annotated

from pydantic import Field

from services.bank import fields
from services.bank.checks import Caution
from services.bank.intake import QuestionInput, draft_from, problems_of
from services.bank.origin import Origin
from services.bank.questions import viewer_id
from services.bank.schemas import Content
from services.core.context import Context
from services.core.operation import operation
from services.core.problems import Problem
from services.core.schemas import Id, Ids, Model
from storage import papers
from storage.bank import Question, questions
from storage.errors import InvalidInput, NotFound

_NO_ANSWER = Problem("no_answer", "The question has no answer.", "本题没有答案。")


class FormattedQuestion(Origin, Content):
    score: float | None
    warnings: list[Caution]


class QuestionProblem(Caution):
    question_id: str


class Verified(Model):
    checked: int
    problems: list[QuestionProblem]


@operation(access="teacher", slow=True)
def format_question(
    ctx: Context,
    *,
    stem: fields.Stem,
    options: fields.Options | None = None,
    type: fields.Kind = None,
    answer: fields.Answer = "",
    analysis: fields.Analysis = "",
    passage: fields.Passage = "",
) -> FormattedQuestion:
    """Show a question as ingest_question would store it, with what is wrong. Stores nothing.

    Formulas get `$…$`, options get letters, and a leading type tag, score or source, or an answer
    typed in the bracket, moves to its own field. Warnings
    include an unbalanced `$`, LaTeX that will not print, and options left in the stem.
    """
    draft = draft_from(
        QuestionInput(
            stem=stem, options=options or [], type=type, answer=answer, analysis=analysis, passage=passage
        )
    )
    shown = draft.model_dump(include=set(FormattedQuestion.model_fields))
    return FormattedQuestion(**shown, warnings=list(map(Caution.of, problems_of(draft))))


@operation(access="teacher", slow=True)
def verify_ingest(
    ctx: Context,
    *,
    paper_id: Annotated[Id | None, Field(description="Check every question of this paper.")] = None,
    question_ids: Annotated[Ids | None, Field(description="Check these questions.")] = None,
) -> Verified:
    """Check stored questions for what would spoil a printed paper; mend them with update_question.

    Finds a source or options left in the stem, 如图 without a picture, no answer, an answer that is not among
    the options, and formulas that will not print. It does not check that an answer is correct.
    """
    if not paper_id and not question_ids:
        raise InvalidInput("Give paper_id or question_ids.")
    with ctx.transaction() as tx:
        contents = {row.id: Content.of(row) for row in _chosen(tx, paper_id, question_ids or [])}
    problems = [
        QuestionProblem(question_id=key, code=problem.code, message=problem.message)
        for key, content in contents.items()
        for problem in [*problems_of(content), *([_NO_ANSWER] if _lacks_answer(content) else [])]
    ]
    return Verified(checked=len(contents), problems=problems)


def _lacks_answer(content: Content) -> bool:
    """The answer to a proof or a drawing is its worked solution."""
    return not content.answer and not (content.analysis and content.type in ("proof", "drawing", "open"))


def _chosen(ctx: Context, paper_id: str | None, question_ids: list[str]) -> list[Question]:
    items = papers.get_paper(ctx.db, paper_id, viewer_id(ctx)).items if paper_id else []
    in_paper = [item.question_id for item in items]
    found = questions.by_id(ctx.db, in_paper) | questions.visible_by_id(ctx.db, question_ids, viewer_id(ctx))
    if missing := [key for key in question_ids if key not in found]:
        raise NotFound(f"No question that you may see has the id {missing[0]!r}.", zh="找不到这道题。")
    return [found[key] for key in (*in_paper, *question_ids)]
