"""What the two ways of entering marks share."""

from typing import Annotated

from pydantic import Field, StringConstraints

from services.core.dates import Day
from services.core.problems import Warnings
from services.core.schemas import Id, Model, Written
from services.papers.printings.recording import Code, Version

MOST_PUPILS = 10_000

PaperId = Annotated[Id | None, Field(description="The paper that was sat, from get_paper or import_paper.")]
ExamToCorrect = Annotated[
    Id | None,
    Field(description="The exam to correct or add to. By default the paper's that fits `name` and `date`."),
]
ExamName = Annotated[
    Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)] | None,
    Field(description="Such as 期中考试. By default the paper's title."),
]
ExamDay = Annotated[Day | None, Field(description="When it was sat. By default today.")]
SatVersion = Annotated[Version | None, Field(description="A, B, …, if pupils held that printed version.")]
SatPrinting = Annotated[
    Code | None, Field(description="The code in the paper's footer. By default the last one handed out.")
]


class Pupil(Model):
    student_id: str
    name: str


class MarkedPupil(Pupil):
    score: float


class Recorded(Written):
    exam_id: str | None = Field(description="Null in a dry run of a new exam, or if nobody was matched.")
    name: str
    matched: list[MarkedPupil]
    absent: list[Pupil]
    corrected: int = Field(description="Students whose earlier marks changed.")
    warnings: Warnings
