"""Asking by place."""

from typing import Annotated, Literal

from pydantic import Field

from services.classics import library
from services.classics.books import cite
from services.classics.folding import fold
from services.classics.schemas import Citation, Reply, Status, Words, absent, clamped
from services.classics.sites import REGIONS, Meaning, meanings
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Model
from storage.classics import catalogue
from storage.classics.catalogue import Site
from storage.classics.corpus import Corpus, Row

_MAKERS = {
    "model_drafted": "teachdesk's table of places, written by a language model",
    "third_party": "China Historical GIS (cga-harvard/tgaz), CC BY-NC 4.0",
}


class ModernPlace(Model):
    modern_name: str
    province: str
    admin_level: Literal["province", "city", "county"]
    full_name: str = Field(description="Pass it as `place` to mean this one.")


class PlaceChoice(ModernPlace):
    story_count: int


class PlaceMapping(Model):
    ancient_name: str
    confidence_tier: Literal["high", "medium", "doubtful"]
    review_status: Status
    source: str
    approved_by: str | None = Field(description="Null: nobody has approved a mapping.")
    uncertainty_note: str | None
    multiple_candidates: list[str] | None = Field(default=None, exclude_if=absent)


class Story(Model):
    title: str
    gist: str
    story_type: Literal["event", "mention"]
    reality_status: Literal["recorded"] = Field(description="The book says so; that does not prove it true.")
    citation: Citation
    mention_context: str
    place_mapping: PlaceMapping


class PlaceReply(Reply):
    resolved: ModernPlace | None = None
    disambiguation: list[PlaceChoice] = Field(default_factory=list)
    total_stories: int = 0
    returned: int = 0
    stories: list[Story] = Field(default_factory=list)


@operation(access="teacher", manual=True)
def query_by_place(
    ctx: Context,
    *,
    place: Annotated[Words, Field(description="A province, city or county of today, or an ancient name.")],
    limit: Annotated[int, clamped(15, 50), Field(description="How many to return, 1 to 50.")] = 15,
) -> PlaceReply:
    """Find what the classical books record at a place of today: named events first, then other mentions.

    Pass on each `place_mapping`'s doubts. If `resolved` is null, choose from `disambiguation` and call again
    with its `full_name`.
    """
    key, reply = fold(place), PlaceReply(axis="place", query={"place": place, "limit": limit})
    with library.opened(ctx) as corpus:
        reply.corpus_note = library.note_on(corpus)
        if key in REGIONS:
            reply.message = f"{place} is a region with no fixed border. Ask for a city: {REGIONS[key]}."
        elif not (found := meanings(corpus, key)):
            reply.message = f"{place} is no known place. `search_passages` finds the word itself."
        elif len(found) > 1:
            reply.message = f"{place} may mean several places. Call again with one's `full_name`."
            reply.disambiguation = [
                PlaceChoice(**dict(_modern(m.site)), story_count=catalogue.count_stories(corpus, *m))
                for m in found
            ]
        else:
            reply.resolved = _modern(found[0].site)
            reply.total_stories = catalogue.count_stories(corpus, *found[0])
            reply.stories = [
                _story(ctx, corpus, row) for row in catalogue.list_stories(corpus, *found[0], limit)
            ]
            reply.returned = len(reply.stories)
            reply.message = None if reply.stories else _nothing_at(corpus, found[0])
    return reply


def _full_name(site: Site) -> str:
    return "".join(dict.fromkeys(site.parts))


def _modern(site: Site) -> ModernPlace:
    return ModernPlace(
        modern_name=site.parts[-1],
        province=site.province,
        admin_level="county" if site.county else "city" if site.city else "province",
        full_name=_full_name(site),
    )


def _nothing_at(corpus: Corpus, meaning: Meaning) -> str:
    site = meaning.site
    message = f"No passage is mapped to {site.parts[-1]}; the books may still speak of it under an old name."
    if len(site.parts) > 1:
        message += f" Try {site.parts[-2]}."
    if "gazetteer" not in corpus.layers():
        message += " `teachdesk corpus build --with gazetteer` adds thousands of ancient names."
    return message


def _story(ctx: Context, corpus: Corpus, row: Row) -> Story:
    citation = cite(ctx, corpus.paragraph(row["paragraph_id"]), quoting=row["excerpt"])
    event = catalogue.get_event(corpus, row["event_id"]) if row["event_id"] else None
    return Story(
        title=event["title"] if event else f"{row['ancient']}（{citation.book}·{citation.chapter}）",
        gist=row["excerpt"],
        story_type="event" if event else "mention",
        reality_status="recorded",
        citation=citation,
        mention_context=row["excerpt"],
        place_mapping=_mapping(corpus, row),
    )


def _mapping(corpus: Corpus, row: Row) -> PlaceMapping:
    namesakes = catalogue.places_called(corpus, row["key"])
    here = Site.of(row)
    elsewhere = [site for site in map(Site.of, namesakes) if site[:2] != here[:2]]
    confirmed = any(
        other["status"] != row["status"] and Site.of(other)[:2] == here[:2] for other in namesakes
    )
    note = None
    if row["doubtful"]:
        note = "The site is disputed, the name moved over time, or it is that of a region governed from here."
    elif elsewhere:
        note = "Other places bore this name, and the passage may mean one of them."
    elif row["status"] == "third_party" and not confirmed:
        note = "Only the name and the period agree with the gazetteer, which does not list every namesake."
    return PlaceMapping(
        ancient_name=row["ancient"],
        confidence_tier="doubtful" if note else "high" if confirmed else "medium",
        review_status=row["status"],
        source=_MAKERS[row["status"]],
        approved_by=None,
        uncertainty_note=note,
        multiple_candidates=list(dict.fromkeys(map(_full_name, [here, *elsewhere]))) if elsewhere else None,
    )
