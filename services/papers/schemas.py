"""A paper as agents see it."""

from datetime import datetime
from typing import Annotated

from pydantic import Field, StringConstraints

from services.core.problems import Warnings
from services.core.schemas import Id, Model
from services.papers.printings.listing import ListedPrinting

MAX_QUESTIONS = 300
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Score = Annotated[float, Field(gt=0, le=1000)]
PaperId = Annotated[Id, Field(description="From compose_paper, create_paper, import_paper or get_paper.")]
TotalScore = Annotated[
    Score | None,
    Field(description="Make the scores add up to exactly this, equal for objective questions of one type."),
]


class PlacedQuestion(Model):
    number: int = Field(description="As printed.")
    question_id: str
    type: str
    difficulty: int
    score: float | None
    knowledge_ids: list[str]
    stem_brief: str


class PaperSection(Model):
    title: str
    heading: str = Field(description="The title as it prints, with its number and scores.")
    score: float | None
    question_ids: list[str]
    questions: list[PlacedQuestion]


class BlueprintRow(Model):
    """The questions of one difficulty on one main topic."""

    knowledge_id: str | None
    knowledge: str
    difficulty: int
    numbers: list[int]
    score: float | None


class PaperView(Model):
    paper_id: str | None
    name: str
    question_count: int
    question_ids: list[str]
    total_score: float | None = Field(description="Null unless every question has a score.")
    minutes: int | None = None
    sections: list[PaperSection]
    blueprint: list[BlueprintRow]
    printings: list[ListedPrinting] = Field(default_factory=list)
    warnings: Warnings = Field(default_factory=list)
    view_url: str


class ListedPaper(Model):
    paper_id: str
    name: str
    question_count: int
    total_score: float | None
    updated_at: datetime
