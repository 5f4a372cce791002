"""Asking by quality of character."""

from typing import Annotated, Any

from pydantic import Field

from services.classics import library
from services.classics.books import cite, passage_slug
from services.classics.folding import fold
from services.classics.schemas import Citation, Reply, Source, Status, Strength, Words, clamped, strength
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Model
from storage.classics import catalogue
from storage.classics.corpus import Corpus, Row

_RATIONALES = {
    "model_drafted": "A language model chose this passage as an example.",
    "rule_derived": "The text describes somebody's character with {cue}.",
    "draft": "The word {cue} occurs; it may describe nobody.",
}


class Quality(Model):
    slug: str
    name: str
    polarity: str
    category: str
    gloss: str
    antonym_slug: str | None


class Evidence(Model):
    evidence_quote: str
    citation: Citation
    rationale: str
    review_status: Status
    strength: Strength


class EventEvidence(Evidence):
    event_slug: str
    title: str
    sources: list[Source]


class PersonEvidence(Evidence):
    name: str
    person_slug: str | None


class StoryEvidence(Evidence):
    story_slug: str
    title: str


class QualityReply(Reply):
    resolved: Quality | None = None
    include_draft: bool
    events: list[EventEvidence] = Field(default_factory=list)
    persons: list[PersonEvidence] = Field(default_factory=list)
    stories: list[StoryEvidence] = Field(default_factory=list)


@operation(access="teacher", manual=True)
def query_by_quality(
    ctx: Context,
    *,
    quality: Annotated[Words, Field(description="A virtue or fault, such as 诚信 or 刚愎自用, or its slug.")],
    limit: Annotated[int, clamped(10, 30), Field(description="How many in each list, 1 to 30.")] = 10,
    include_draft: Annotated[bool, Field(description="Also list passages that only use a cue word.")] = False,
) -> QualityReply:
    """Find events, people and passages in the classical books that show a quality, each with its quote.

    There are 55 qualities, with modern aliases. An unknown one is answered with the list.
    """
    query = {"quality": quality, "limit": limit, "include_draft": include_draft}
    reply = QualityReply(axis="quality", query=query, include_draft=include_draft)
    with library.opened(ctx) as corpus:
        terms, key = catalogue.list_qualities(corpus), fold(quality)
        named = [term for term in terms if f"|{key}|" in term["name_keys"]]
        if not named:
            reply.message = (
                f"{quality} is not a listed quality. They are: {' '.join(t['name'] for t in terms)}."
            )
            return reply
        term = min(named, key=lambda term: fold(term["name"]) != key)
        reply.resolved = Quality(**{field: term[field] for field in Quality.model_fields})
        rows = catalogue.evidence_for(corpus, term["slug"], drafts=include_draft)
        reply.events = [_event(ctx, corpus, row) for row in _first_of_each(rows, "event_id")[:limit]]
        reply.persons = [
            PersonEvidence(name=row["person"], person_slug=row["person_slug"], **_evidence(ctx, corpus, row))
            for row in _first_of_each(rows, "person_id", "person")[:limit]
        ]
        others = _first_of_each([row for row in rows if not row["event_id"]], "paragraph_id")
        reply.stories = [_story(ctx, corpus, row) for row in others[:limit]]
    return reply


def _first_of_each(rows: list[Row], *columns: str) -> list[Row]:
    """Rows are told apart by the first of `columns` that they fill; one that fills none is left out."""
    firsts: dict[object, Row] = {}
    for row in rows:
        if identity := next((row[column] for column in columns if row[column]), None):
            firsts.setdefault(identity, row)
    return list(firsts.values())


def _evidence(ctx: Context, corpus: Corpus, row: Row) -> dict[str, Any]:
    return {
        "evidence_quote": row["quote"],
        "citation": cite(ctx, corpus.paragraph(row["paragraph_id"]), quoting=row["quote"]),
        "rationale": _RATIONALES[row["status"]].format(cue=row["cue"]),
        "review_status": row["status"],
        "strength": strength(row["score"]),
    }


def _event(ctx: Context, corpus: Corpus, row: Row) -> EventEvidence:
    event, paragraph = catalogue.get_event(corpus, row["event_id"]), corpus.paragraph(row["paragraph_id"])
    source = Source(
        role="主叙",
        excerpt=row["quote"],
        citation=cite(ctx, paragraph, quoting=row["quote"]),
        book_slug=paragraph.book,
    )
    return EventEvidence(
        event_slug=event["slug"], title=event["title"], sources=[source], **_evidence(ctx, corpus, row)
    )


def _story(ctx: Context, corpus: Corpus, row: Row) -> StoryEvidence:
    paragraph = corpus.paragraph(row["paragraph_id"])
    title = f"{row['person']}（{paragraph.chapter}）" if row["person"] else paragraph.chapter
    return StoryEvidence(story_slug=passage_slug(paragraph), title=title, **_evidence(ctx, corpus, row))
