"""What both searches take and return."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from services.core.schemas import Model
from services.literature.journals.model import Journal
from services.literature.journals.scales import AJG, AJG_SCALE, grade_on

Query = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=2000),
    Field(description="A topic, question or keywords, in English.", examples=["audit quality and analysts"]),
]
MinStars = Annotated[
    Annotated[
        Literal["1", "2", "3", "4", "4*"],
        BeforeValidator(lambda grade: grade_on(AJG_SCALE, str(grade)) or grade),
    ]
    | None,
    Field(description="The lowest AJG grade to keep: 1 < 2 < 3 < 4 < 4*. By default 2."),
]
MinGrade = Annotated[
    str,
    Field(max_length=30, description="The lowest grade of journal_list to keep, such as A. By default any."),
]
ListName = Annotated[str, StringConstraints(strip_whitespace=True, max_length=40)]
ListChoice = Annotated[ListName, Field(description="A name from list_journal_lists. By default the AJG.")]
Fields = Annotated[
    list[str] | None, Field(description='Fields of the list to keep, such as ["ACCOUNT", "FINANCE"].')
]
Status = Literal["ok", "blocked", "no_results", "error"]
Reason = Literal["unmatched_venue", "ambiguous_venue", "below_min_stars", "field_mismatch", "retracted"]


class AjgInfo(Model):
    official_title: str
    ajg_star: str
    field: str
    is_ft50: bool
    is_utd24: bool
    print_issn: str | None

    @classmethod
    def of(cls, journal: Journal) -> Self:
        return cls(
            official_title=journal.title,
            ajg_star=journal.grade,
            field=journal.field,
            is_ft50=journal.is_ft50,
            is_utd24=journal.is_utd24,
            print_issn=journal.print_issn,
        )


class ListGrade(Model):
    """What one list says of a journal."""

    list_name: str
    grade: str
    official_title: str
    field: str
    print_issn: str | None
    is_ft50: bool
    is_utd24: bool

    @classmethod
    def of(cls, list_name: str, journal: Journal) -> Self:
        described = AjgInfo.of(journal).model_dump(exclude={"ajg_star"})
        return cls(list_name=list_name, grade=journal.grade, **described)


class Graded(Model):
    ajg_info: AjgInfo | None = Field(description="Only ever from the AJG.")
    grades: list[ListGrade] = Field(
        default_factory=list,
        description="From each of your lists that has the journal; journal_list's first.",
    )

    @model_validator(mode="after")
    def _saved_before_lists_had_names(self) -> Self:
        if self.ajg_info and not self.grades:
            described = self.ajg_info.model_dump(exclude={"ajg_star"})
            self.grades = [ListGrade(list_name=AJG, grade=self.ajg_info.ajg_star, **described)]
        return self


class Found(Model):
    """A paper as its source describes it."""

    position: int
    title: str
    authors: str = ""
    author_list: list[str] = Field(default_factory=list, description='Each as "Family, Given" where known.')
    authors_truncated: bool = False
    year: int | None = None
    venue: str = ""
    host: str = ""
    issns: list[str] = Field(default_factory=list)
    scholar_url: str | None = Field(None, description="The paper's link.")
    annotation: str = Field(
        "", description="From Scholar Labs this is written by its AI, and is no abstract."
    )
    cited_by: int | None = None
    raw_text: str = ""
    doi: str | None = None
    is_retracted: bool | None = Field(None, description="Null when the source does not say.")
    volume: str | None = None
    issue: str | None = None
    pages: str | None = None


class Paper(Graded, Found):
    citation_signal: str | None
    rank_score: float
    matched_by: str


class Exclusion(Graded):
    title: str
    venue: str
    reason: Reason
    details: str
    position: int
    scholar_url: str | None
    candidates: list[str]
    doubt_zh: str | None = Field(None, description="Why the venue is ambiguous, in Chinese.")


class SearchResult(Model):
    status: Status
    message: str
    query: str
    source: str
    list_name: str = AJG
    min_stars: str = Field(description="The lowest grade kept, on the scale of `list_name`.")
    fields_filter: list[str] | None
    journal_list: str
    core_list_only: bool
    total_candidates_found: int
    qualified_count: int
    exclusion_count: int
    qualified_papers: list[Paper]
    exclusions: list[Exclusion]
    partial: bool = Field(False, description="The source stopped before it had finished.")
    handoff_required: bool = False
    handoff_url: str | None = None
    total: int | None = Field(None, description="How many results the source has on all pages.")
    has_next: bool = False
    page: int | None = None
    year_from: int | None = None
    year_to: int | None = None
    search_id: str | None = None
    view_url: str | None = None
