"""A paper's outline and its blueprint (双向细目表)."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.problems import Problem, Warnings
from services.core.schemas import Id, Model, Page, PageSize
from services.papers.doubts import doubts_about
from services.papers.headings import Marks
from services.papers.loading import Item, PaperDetail, items_of, load_paper, load_papers
from services.papers.printings.listing import ListedPrinting, changed_notice, list_printings
from services.papers.schemas import BlueprintRow, ListedPaper, PaperSection, PaperView, PlacedQuestion
from services.richtext import brief
from storage.bank import knowledge

_BRIEF_LENGTH = 40
_DELETED = Problem(
    "deleted",
    "This paper is deleted. rename_or_delete with the action restore brings it back.",
    "这份试卷已删除。",
)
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
    printings: list[ListedPrinting] | None = None
    warnings: Warnings = Field(default_factory=list)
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
    """Read one paper's sections, scores, blueprint (topic × difficulty × score) and printings, or list them.

    get_question reads its questions in full, and export_paper prints it.
    """
    if paper_id:
        return PaperOrList(**dict(view(ctx, paper_id)))
    found = load_papers(ctx, page=page, page_size=page_size)
    items = [ListedPaper(**paper.model_dump(include=set(ListedPaper.model_fields))) for paper in found.items]
    return PaperOrList(total=found.total, items=items, view_url=ctx.url("/papers"))


def view(ctx: Context, paper_id: str, warnings: Iterable[Problem] = ()) -> PaperView:
    paper = load_paper(ctx, paper_id=paper_id)
    printings = list_printings(ctx, paper)
    standing = [*outdated_notice(paper), *changed_notice(printings), *doubts_about(paper.sections)]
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
                heading=section.heading,
                score=score_of(section.items),
                question_ids=[item.question.id for item in section.items],
                questions=[_placed(item) for item in section.items],
            )
            for section in paper.sections
        ],
        blueprint=blueprint(ctx, paper),
        printings=printings,
        warnings=[*warnings, *standing, *[_DELETED] * paper.deleted],
        view_url=ctx.url(f"/papers/{paper.paper_id}"),
    )


def score_of(items: list[Item]) -> float | None:
    return Marks([item.score for item in items], [item.counted for item in items]).total


def outdated_notice(paper: PaperDetail) -> list[Problem]:
    numbers = [str(item.position) for item in items_of(paper) if item.outdated]
    message = (
        f"Questions edited since this paper was exported still print as they were: {', '.join(numbers)}. "
        "update_paper with refresh=true takes the edits."
    )
    zh = f"第 {'、'.join(numbers)} 题在本卷导出后修改过，本卷仍用原来的。"
    return [Problem("outdated", message, zh)] if numbers else []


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
