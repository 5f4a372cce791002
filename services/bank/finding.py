"""Searching the bank."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from services.bank import matching
from services.bank.origin import Origin, origin_of
from services.bank.questions import get_visible, summary, viewer_id
from services.bank.schemas import Difficulty, QuestionSummary, QuestionType
from services.bank.score_rates import LeastRate, MostRate
from services.core.context import Context
from services.core.names import fold
from services.core.operation import Spread, operation
from services.core.schemas import Id, Listing, Page, PageSize, labelled
from storage import papers
from storage.bank import Question, knowledge, questions
from storage.bank.questions import Filters

# Near-duplicates are looked for among the questions that share one of a few short runs of the text.
_PROBES = 24
_PROBE_LENGTH = 4
_CANDIDATES_A_PROBE = 200
_MIN_SIMILARITY = 0.5

LACK_NAMES = {
    "topic": "知识点",
    "difficulty": "难度",
    "answer": "答案",
    "subject": "学科",
    "transcription": "校对",
}
Lack = Annotated[
    Literal["topic", "difficulty", "answer", "subject", "transcription"],
    labelled({name: lack for lack, name in LACK_NAMES.items()}),
]


class SoughtOrigin(Origin):
    source: Annotated[str, Field(max_length=200, description="Only sources that contain this.")] = ""


@operation(access="teacher")
def search_questions(
    ctx: Context,
    *,
    keyword: Annotated[
        str,
        Field(
            max_length=200,
            description="Text to find in the stem, options, passage or source. "
            "Words separated by spaces must all occur.",
            examples=["方程"],
        ),
    ] = "",
    knowledge_id: Annotated[Id | None, Field(description="Only this topic and those below it.")] = None,
    type: Annotated[QuestionType | None, Field(description="Only this type of question.")] = None,
    difficulty: Annotated[Difficulty | None, Field(description="1 基础, 2 中等, 3 较难 or 4 压轴.")] = None,
    min_score_rate: LeastRate = None,
    max_score_rate: MostRate = None,
    tag: Annotated[str, Field(description="Only questions with this tag.")] = "",
    origin: Spread[SoughtOrigin],
    missing: Annotated[list[Lack] | None, Field(description="Only questions that lack all of these.")] = None,
    paper_id: Annotated[Id | None, Field(description="Only this paper's questions, in its order.")] = None,
    similar_to: Annotated[
        Id | None, Field(description="A question id: list its near-duplicates, the closest first.")
    ] = None,
    mine: Annotated[bool, Field(description="Leave out what others have shared.")] = False,
    status: Annotated[
        Literal["published", "draft", "deleted"],
        labelled({"已发布": "published", "草稿": "draft", "已删除": "deleted"}),
        Field(description="`draft` or `deleted` lists those of your own instead."),
    ] = "published",
    page: Page = 1,
    page_size: PageSize = 20,
) -> Listing[QuestionSummary]:
    """Find published questions among your own and those the school shares, the latest import first.

    Every filter is optional, and they combine. Items carry only the start of the stem: pass their ids to
    get_question for the whole text and the answer.
    """
    if knowledge_id:
        knowledge.get_node(ctx.db, knowledge_id)
    if paper_id:
        papers.get_paper(ctx.db, paper_id, viewer_id(ctx))
    filters = Filters(
        viewer_id=viewer_id(ctx),
        terms=matching.search_terms(keyword),
        owner_id=ctx.actor.id if mine else None,
        knowledge_id=knowledge_id,
        type=type,
        difficulty=difficulty,
        folded_tag=fold(tag),
        origin=origin_of(origin),
        missing=missing or (),
        paper_id=paper_id,
        rates=(min_score_rate, max_score_rate),
        status=status,
    )
    offset = (page - 1) * page_size
    if similar_to:
        ranked = rank_similar(ctx, get_visible(ctx, similar_to), filters)
        shown = dict(ranked[offset : offset + page_size])
        rows = questions.by_id(ctx.db, shown)
        items = [summary(rows[question_id], round(score, 2)) for question_id, score in shown.items()]
        return Listing[QuestionSummary](total=len(ranked), items=items)
    total, found = questions.list_matching(ctx.db, filters, offset, page_size)
    return Listing[QuestionSummary](total=total, items=[summary(question) for question in found])


def rank_similar(ctx: Context, question: Question, filters: Filters) -> list[tuple[str, float]]:
    wording = matching.wording(question.search_text)
    candidates: dict[str, str] = {}
    for start in range(0, max(len(wording) - _PROBE_LENGTH, 0) + 1, len(wording) // _PROBES + 1):
        if probe := wording[start : start + _PROBE_LENGTH]:
            probed = replace(filters, terms=(*filters.terms, probe))
            candidates |= questions.search_texts(ctx.db, probed, _CANDIDATES_A_PROBE)
    candidates.pop(question.id, None)
    scores = {key: matching.similarity(wording, matching.wording(text)) for key, text in candidates.items()}
    close = [(key, score) for key, score in scores.items() if score >= _MIN_SIMILARITY]
    return sorted(close, key=lambda pair: (-pair[1], pair[0]))
