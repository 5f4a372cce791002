"""What the classics tools' arguments and replies share."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from services.core.schemas import Model

Status = Annotated[
    Literal["rule_derived", "model_drafted", "third_party", "draft"],
    Field(description="Who or what made the claim. No person has reviewed any."),
]
Strength = Literal["typical", "strong", "weak", "unknown"]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Filter = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)]
BookFilter = Annotated[Filter, Field(description="One book only: a slug such as `shiji`, or its title.")]

HONESTY = (
    "Excerpts are verbatim from web transcriptions, which have typos and are not critical editions; "
    "a citation's `variants` say where a second edition differs. "
    "段 numbers are this service's own. No person has reviewed the claims: model_drafted ones come from "
    "tables that a language model wrote, rule_derived ones from text patterns, third_party ones from the "
    "dataset named. A miss means only that it was not found in these nine books."
)


def absent(value: object) -> bool:
    return value is None


def empty(value: list[Any]) -> bool:
    return not value


def clamped(default: int, most: int) -> BeforeValidator:
    def clamp(given: Any) -> int:
        try:
            return int(max(1, min(float(given), most))) if float(given) == float(given) else default
        except (TypeError, ValueError, OverflowError):
            return default

    return BeforeValidator(clamp)


def strength(score: float) -> Strength:
    return "typical" if score >= 0.85 else "strong" if score >= 0.7 else "weak"


class Variant(Model):
    """A place where the second edition differs, or where our text was corrected."""

    offset: int = Field(description="In the excerpt or paragraph.")
    here: str
    context: str
    second_edition: str | None = Field(default=None, exclude_if=absent)
    corrected_from: str | None = Field(default=None, exclude_if=absent)
    evidence: str | None = Field(default=None, exclude_if=absent)


class Difference(Model):
    given: str
    source: str
    second_edition_agrees: bool | None = Field(
        default=None, exclude_if=absent, description="With what was given: then it is no slip."
    )


class Citation(Model):
    book: str
    chapter: str
    para_start: int | None = Field(default=None, exclude_if=absent)
    para_end: int | None = Field(default=None, exclude_if=absent)
    text: str
    view_url: str
    variants: list[Variant] = Field(
        default_factory=list, exclude_if=empty, description="In the words quoted."
    )


class Excerpt(Model):
    excerpt: str
    citation: Citation


class Source(Excerpt):
    role: str
    book_slug: str


class Reply(Model):
    axis: str
    query: dict[str, Any]
    honesty: str = HONESTY
    message: str | None = Field(default=None, exclude_if=absent)
    corpus_note: str | None = Field(default=None, exclude_if=absent, description="What a rebuild would add.")
