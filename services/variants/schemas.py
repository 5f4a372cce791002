"""Threads and variants as callers see them."""

from typing import Annotated, Literal

from pydantic import Field

from services.bank.fields import Analysis, Answer, Kind, Level, Options, Stem
from services.bank.schemas import Option
from services.core.schemas import Id, Model
from services.maths.schemas import Check, Figure

MAX_VARIANTS = 20
ThreadId = Annotated[Id, Field(description="From make_variants.")]
ItemId = Annotated[Id, Field(description="From generate_variants.")]
GivenCheck = Annotated[
    Check | None,
    Field(
        description="The computation behind a worded question. Ignored when the stem is read as it stands."
    ),
]
GivenFigure = Annotated[Figure | None, Field(description="A figure to draw exactly as specified.")]


class GivenItem(Model):
    stem: Stem
    answer: Answer
    options: Options = []  # noqa: RUF012
    analysis: Analysis = ""
    type: Kind = None
    difficulty: Level = None
    check: GivenCheck = None
    figure: GivenFigure = None


class Verdict(Model):
    verdict: Literal["pass", "fail", "degrade"] = Field(description="`degrade` is undecided, not wrong.")
    reason: str
    computed: str | None = Field(description="The true result, when it could be computed.")
    basis: Literal["stem", "check"] | None = Field(
        description="`check` proves that the answer fits the check, not that the check fits the wording."
    )


class Checked(Verdict):
    parts: list[Verdict] = Field(description="For several parts or blanks, the verdict on each, in order.")


class Variant(Verdict):
    item_id: str
    stem: str
    options: list[Option]
    answer: str
    analysis: str
    method: Literal["agent", "template", "number_swap"]
    content_hash: str
    figure_url: str | None
    needs_figure: bool
    rejected: bool = Field(description="The teacher turned it down on the thread's page.")
    question_id: str | None


class Mother(Model):
    question_id: str | None
    stem: str
    options: list[Option]
    answer: str
    type: str
    difficulty: int
    knowledge_id: str | None
    can_swap_numbers: bool
