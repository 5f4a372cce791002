"""One question as a caller wrote it: how it would be stored, and what is wrong with it."""

import re
from typing import Annotated

from pydantic import Field

from services.bank import fields, tidying
from services.bank.checks import Caution, Problem, content_problems
from services.bank.reading import viewer_id
from services.bank.saving import Draft
from services.bank.schemas import Content
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Ids, Model
from services.importing.splitting import stems
from services.importing.splitting.lines import Line
from services.importing.splitting.options import find_options
from storage import papers
from storage.bank import Question, questions
from storage.errors import InvalidInput, NotFound

_YEAR = re.compile(r"(?<!\d)(?:19[5-9]|20[0-4])\d(?!\d)")
_SECOND_LABEL = re.compile(r"B\s?[.．、:：)）]")
_NO_ANSWER = Problem("no_answer", "The question has no answer.", "本题没有答案。")

ExternalKey = Annotated[
    Id | None, Field(description="Your own id for it. Sending other content under a known key is an error.")
]


class Item(Model):
    stem: fields.Stem
    options: fields.Options = Field(default_factory=list)
    type: fields.Kind = None
    answer: fields.Answer = ""
    analysis: fields.Analysis = ""
    passage: fields.Passage = ""
    score: fields.Score = None
    difficulty: fields.Level = None
    knowledge_ids: fields.Topics = Field(default_factory=list)
    knowledge_id: Annotated[Id | None, Field(description="Short for `knowledge_ids` with one id.")] = None
    tags: fields.Tags = Field(default_factory=list)
    source: fields.Source = ""
    year: fields.Year = None
    status: fields.Status = "published"
    shared: fields.Shared = False
    external_key: ExternalKey = None
    number: Annotated[str, Field(max_length=20, description="Its printed number in the paper.")] = ""
    section: Annotated[str, Field(max_length=1000, description="The heading above it in the paper.")] = ""
    position: Annotated[
        int | None, Field(description="Not used: order is the list's. Lets parsed questions pass unchanged.")
    ] = None


class FormattedQuestion(Content):
    score: float | None
    source: str
    year: int | None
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

    Formulas get `$…$`, options get letters, and a leading source or score moves to its own field. Warnings
    include an unbalanced `$`, LaTeX that will not print, and options left in the stem.
    """
    draft = draft_from(
        Item(stem=stem, options=options or [], type=type, answer=answer, analysis=analysis, passage=passage)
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


def draft_from(item: Item, knowledge_id: str | None = None) -> Draft:
    """`knowledge_id` is the topic for an item that names none."""
    stem, score = stems.take_leading_score(tidying.tidy_text(item.stem))
    bare, source, year = stems.take_source(stem)
    # A source in the stem stays there when the item names another, so that neither is lost.
    if bare and item.source.strip() in ("", source):
        stem = bare
    tidying.require_stem(stem)
    source = item.source.strip() or source
    dated = _YEAR.search(source)
    options = tidying.tidy_options(item.options)
    answer = tidying.tidy_answer(item.answer, options)
    topics = tuple(filter(None, (item.knowledge_id, *item.knowledge_ids)))
    return Draft(
        type=item.type or tidying.infer_type(stem, options, answer),
        stem=stem,
        options=options,
        answer=answer,
        analysis=tidying.tidy_text(item.analysis),
        passage=tidying.tidy_text(item.passage),
        score=score if item.score is None else item.score,
        difficulty=item.difficulty or 2,
        source=source,
        year=item.year or (int(dated[0]) if dated else year),
        knowledge_ids=topics or ((knowledge_id,) if knowledge_id else ()),
        tags=tuple(item.tags),
        status=item.status,
        shared=item.shared,
    )


def problems_of(content: Content) -> list[Problem]:
    problems = content_problems(content)
    if source := stems.take_source(content.stem)[1]:
        message = f"The stem opens with its source, {source}. Move that to `source`."
        problems.append(Problem("source_in_stem", message, f"题干开头留有来源“{source}”。"))
    lines = [Line(number, text) for number, text in enumerate(content.stem.split("\n"))]
    if _SECOND_LABEL.search(content.stem) and find_options(lines):
        message = "The stem holds lettered options. If they are the question's own, move them to `options`."
        problems.append(Problem("options_in_stem", message, "题干中似乎留有选项。"))
    return problems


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
