"""A paper's outline and its blueprint (双向细目表)."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Model, Page, PageSize
from services.papers.loading import Item, PaperDetail, load_paper, load_papers
from services.papers.schemas import BlueprintRow, ListedPaper, PaperSection, PaperView, PlacedQuestion
from services.richtext import brief
from storage.bank import knowledge

_BRIEF_LENGTH = 40
_DELETED = "This paper is deleted. rename_or_delete with the action restore brings it back."
NO_TOPIC = "未标注知识点"


class PaperOrList(Model):
    """One paper's keys, or for the list `total` and `items`."""

    paper_id: str | None = None
    name: str | None = None
    question_count: int | None = None
    question_ids: list[str] | None = None
    total_score: float | None = None
    minutes: int | None = None
    sections: list[PaperSection] | None = None
    blueprint: list[BlueprintRow] | None = None
    warnings: list[str] = Field(default_factory=list)
    total: int | None = None
    items: list[ListedPaper] | None = None
    view_url: str


@operation(access="teacher")
def get_paper(
    ctx: Context,
    *,
    paper_id: Annotated[Id | None, Field(description="Leave it out to list your papers.")] = None,
    page: Page = 1,
    page_size: PageSize = 20,
) -> PaperOrList:
    """Read one paper's sections, scores and blueprint (topic × difficulty × score), or list the papers.

    get_question reads its questions in full, and export_paper prints it.
    """
    if paper_id:
        return PaperOrList(**dict(view(ctx, paper_id)))
    found = load_papers(ctx, page=page, page_size=page_size)
    items = [ListedPaper(**paper.model_dump(include=set(ListedPaper.model_fields))) for paper in found.items]
    return PaperOrList(total=found.total, items=items, view_url=ctx.url("/papers"))


def view(ctx: Context, paper_id: str, warnings: Iterable[str] = ()) -> PaperView:
    paper = load_paper(ctx, paper_id=paper_id)
    return PaperView(
        paper_id=paper.paper_id,
        name=paper.name,
        question_count=paper.question_count,
        question_ids=[item.question.id for item in items_of(paper)],
        total_score=paper.total_score,
        minutes=paper.minutes,
        sections=[
            PaperSection(
                title=section.title,
                score=score_of(section.items),
                question_ids=[item.question.id for item in section.items],
                questions=[_placed(item) for item in section.items],
            )
            for section in paper.sections
        ],
        blueprint=blueprint(ctx, paper),
        warnings=[*warnings, *filter(None, [outdated_notice(paper)]), *[_DELETED] * paper.deleted],
        view_url=ctx.url(f"/papers/{paper.paper_id}"),
    )


def items_of(paper: PaperDetail) -> list[Item]:
    return [item for section in paper.sections for item in section.items]


def score_of(items: list[Item]) -> float | None:
    scores = [item.score for item in items if item.score is not None]
    return round(sum(scores), 2) if len(scores) == len(items) else None


def outdated_notice(paper: PaperDetail) -> str | None:
    numbers = ", ".join(str(item.position) for item in items_of(paper) if item.outdated)
    return numbers and (
        f"Questions edited since this paper was first exported still print as they were: {numbers}. "
        "update_paper with refresh=true takes the edits."
    )


def blueprint(ctx: Context, paper: PaperDetail) -> list[BlueprintRow]:
    """A question counts under its main topic only, so that the rows add up to the total."""
    cells: dict[str | None, dict[int, list[Item]]] = {}
    for item in items_of(paper):
        topic = next(iter(item.question.knowledge_ids), None)
        cells.setdefault(topic, {}).setdefault(item.question.difficulty, []).append(item)
    names = knowledge.names(ctx.db, [topic for topic in cells if topic])
    return [
        BlueprintRow(
            knowledge_id=topic,
            knowledge=names[topic] if topic else NO_TOPIC,
            difficulty=difficulty,
            numbers=[item.position for item in items],
            score=score_of(items),
        )
        for topic, levels in cells.items()
        for difficulty, items in sorted(levels.items())
    ]


def _placed(item: Item) -> PlacedQuestion:
    return PlacedQuestion(
        number=item.position,
        question_id=item.question.id,
        type=item.question.type,
        difficulty=item.question.difficulty,
        score=item.score,
        knowledge_ids=item.question.knowledge_ids,
        stem_brief=brief(item.question.stem, _BRIEF_LENGTH),
    )
