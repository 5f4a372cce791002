"""What the faculty tools take and return."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from services.core.schemas import Model, labelled

TeacherRef = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=500),
    Field(description="From search_teachers, or a homepage's address.", examples=["example"]),
]
Query = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Freshness = Annotated[
    Literal["live", "cached"], labelled({}), Field(description="live reads the site; cached never does.")
]
AllowStale = Annotated[bool, Field(description="If the site fails, give the saved copy, marked stale.")]
MaxChars = Annotated[int, Field(ge=500, le=100_000, description="The most body text in one reply.")]
Cursor = Annotated[
    str | None,
    Field(max_length=300, description="pagination.next_cursor, with the other arguments unchanged."),
]
Origin = Literal["live", "cached", "mixed"]


class Failure(Model):
    code: str
    message: str
    retryable: bool


class Provenance(Model):
    source_url: str
    source_updated_at: str | None = Field(description="The date that the page gives for itself as a whole.")
    fetched_at: datetime = Field(description="When this content was read from the site.")
    checked_at: datetime = Field(description="When the site was last asked, even in vain.")
    content_hash: str
    freshness: Origin | Literal["snapshot"]
    snapshot_origin_freshness: Origin | None = None
    stale: bool = False
    refresh_error: Failure | None = None


class Teacher(Model):
    """Null or empty means that the page does not list it."""

    uid: str
    name: str
    degree: str | None
    title: str | None
    supervisor_status: str | None
    department: str | None
    position: str | None
    subject: str | None
    phone: str | None
    email: str | None
    address: str | None
    research_areas: list[str]


class SectionName(Model):
    section_id: str
    title: str


class Evidence(Model):
    field: str
    text: str = Field(description="The page's own words.")


class Homepage(Model):
    teacher: Teacher
    sections: list[SectionName]
    evidence: list[Evidence]
    updated: str | None


class Block(Model):
    block_id: str
    kind: Literal["paragraph", "heading", "list", "table", "image"]
    markdown: str
    start_offset: int = 0
    end_offset: int
    total_chars: int
    complete: bool = True


class Blocks(Model):
    blocks: list[Block]


class Section(SectionName):
    status: Literal["ok", "empty", "not_requested", "fetch_failed", "parse_failed"]
    blocks: list[Block] = Field(default_factory=list, description="Those on this page of the reply.")
    changed: bool | None = Field(None, description="Since the saved copy; null with nothing to compare.")
    provenance: Provenance | None = None
    error: Failure | None = None


class Pagination(Model):
    truncated: bool = False
    next_cursor: str | None = None
    returned_chars: int = 0
    total_chars: int = 0


class Read(Model):
    teacher_ref: str
    teacher: Teacher
    evidence: list[Evidence]
    provenance: Provenance
    stale: bool
    refresh_error: Failure | None
    profile_changed: bool | None = Field(description="The basic facts, since the saved copy.")
    changed_sections: list[str] = Field(
        description="Ids of those added, renamed, removed, or read and different."
    )
    view_url: str


class Profile(Read):
    sections: list[SectionName]


class Content(Read):
    status: Literal["ok", "partial"]
    sections: list[Section]
    pagination: Pagination = Field(default_factory=Pagination)


class ListedTeacher(Model):
    teacher_ref: str | None = Field(description="Null when the site gives no homepage.")
    name: str
    department: str | None
    title: str | None


class Directory(Model):
    items: list[ListedTeacher]
    total_elements: int | None
    total_pages: int | None
    has_next: bool
