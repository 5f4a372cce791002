"""What both searches take and return."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints

from services.core.schemas import Model
from services.literature.journals.model import Journal, read_grade

Query = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=2000),
    Field(description="A topic, question or keywords, in English.", examples=["audit quality and analysts"]),
]
MinStars = Annotated[
    Literal["1", "2", "3", "4", "4*"],
    BeforeValidator(lambda grade: read_grade(str(grade)) or grade),
    Field(description="The lowest AJG grade to keep: 1 < 2 < 3 < 4 < 4*."),
]
Fields = Annotated[
    list[str] | None, Field(description='AJG field codes to keep, such as ["ACCOUNT", "FINANCE"].')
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


class Paper(Found):
    citation_signal: str | None
    rank_score: float
    ajg_info: AjgInfo
    matched_by: str


class Exclusion(Model):
    title: str
    venue: str
    reason: Reason
    details: str
    position: int
    scholar_url: str | None
    ajg_info: AjgInfo | None
    candidates: list[str]


class SearchResult(Model):
    status: Status
    message: str
    query: str
    source: str
    min_stars: str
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
    search_id: str | None = None
    view_url: str | None = None
