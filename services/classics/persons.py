"""Asking by person."""

import json
import re
from typing import Annotated

from pydantic import Field

from services.classics import library
from services.classics.books import cite
from services.classics.folding import fold
from services.classics.forms import same_words
from services.classics.mentions import find_mentions
from services.classics.pinyin import pinyin_of
from services.classics.schemas import Citation, Excerpt, Reply, Status, Strength, Words, strength
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Model
from storage.classics import catalogue
from storage.classics.catalogue import Who
from storage.classics.corpus import Corpus, Row

_MOST_EVENTS, _MOST_RELATIONS, _MOST_APPRAISALS, _MOST_MENTIONS = 30, 50, 12, 10
_NO_LIFE = "No biography is indexed under this name; one may stand under another, or within somebody else's."
# Every dynasty had rulers so called, most of whom have no biography here.
_RULERS_TITLE = re.compile("[太高世中肃显代德宪穆敬文武宣][宗祖]|孝?[文武明元成哀平章和安顺桓灵惠景昭宣]帝")


class Candidate(Model):
    name: str
    slug: str
    era: str | None
    aliases: list[str]
    home_biography: Citation | None


class Appraisal(Excerpt):
    gist: str
    aspect: str
    speaker: str


class Trait(Model):
    slug: str
    name: str
    polarity: str
    review_status: Status
    strength: Strength
    evidence_quote: str
    citation: Citation


class EventName(Model):
    slug: str
    title: str


class Relation(Model):
    other: str = Field(description="As the book writes it: often a given name, or a title and one.")
    relation: str = Field(description="What the other is to this person.")
    description: str
    confidence: float
    review_status: Status
    citation: Citation


class Person(Candidate):
    disambiguation_note: str | None = None
    review_status: Status
    profile: str
    biographies: list[Citation] = Field(default_factory=list)
    mentions: list[Excerpt] = Field(default_factory=list)
    appraisals_by_others: list[Appraisal] = Field(default_factory=list)
    qualities: list[Trait] = Field(default_factory=list)
    events_mentioning: list[EventName] = Field(default_factory=list)
    relations: list[Relation] = Field(default_factory=list)
    biographies_note: str = "Rules or a model found where each ends; it may take in kin or associates."
    profile_note: str = "A verbatim excerpt of the biography's opening, not a summary."
    qualities_note: str = "From model-drafted examples and cue words; an absent quality says nothing."
    events_note: str = "Listed events and idioms whose row or excerpt names the person; not a full life."
    relations_note: str = "Read by rules from the biography's first sentences; incomplete. Check the quote."


class PersonReply(Reply):
    person: Person | None = None
    disambiguation: list[Candidate] = Field(default_factory=list)
    mentions: list[Excerpt] = Field(default=[], description="Where the words occur, if no person is known.")


@operation(access="teacher", manual=True)
def get_person(
    ctx: Context,
    *,
    name: Annotated[Words, Field(description="A whole name, 字, title or slug, such as 孔明.")],
) -> PersonReply:
    """Look a person up in the classical books: biography, historians' verdicts, qualities, events, relatives.

    For a shared name (武帝), `person` is null: choose from `disambiguation` and call again with its `slug`.
    Somebody without a biography gets cited mentions.
    """
    reply = PersonReply(axis="person", query={"name": name})
    with library.opened(ctx) as corpus:
        key = fold(name)
        called = catalogue.persons_called(corpus, key) or _called_in_other_forms(corpus, key)
        best = [row for row in called if row["is_alias"] == called[0]["is_alias"]]
        reply.corpus_note = library.note_on(corpus)
        if best and _RULERS_TITLE.fullmatch(key):
            reply.disambiguation = [_candidate(ctx, corpus, row) for row in called]
            reply.message = (
                f"Rulers of several dynasties are called {name}, not only these. Ask which, and call again "
                "with the slug, or with the dynasty before the title."
            )
        elif len(best) == 1:
            reply.person = _person(ctx, corpus, best[0], called[1:])
        elif best:
            reply.disambiguation = [_candidate(ctx, corpus, row) for row in called]
            reply.message = f"Several people are called {name}. Ask which, and call again with the slug."
        else:
            _add_mentions(ctx, corpus, name, reply)
    return reply


def _called_in_other_forms(corpus: Corpus, key: str) -> list[Row]:
    """The books write 钟繇 as 锺繇."""
    written = next((name for name in catalogue.names_near(corpus, key) if same_words(name, key)), None)
    return catalogue.persons_called(corpus, written) if written else []


def _candidate(ctx: Context, corpus: Corpus, row: Row) -> Candidate:
    home = cite(ctx, corpus.paragraph(row["paragraph_id"]), quoting=row["profile"])
    aliases = json.loads(row["aliases"])
    return Candidate(name=row["name"], slug=row["slug"], era=row["era"], aliases=aliases, home_biography=home)


def _person(ctx: Context, corpus: Corpus, row: Row, namesakes: list[Row]) -> Person:
    number = row["id"]

    def place(found: Row, words: str) -> Citation:
        return cite(ctx, corpus.paragraph(found["paragraph_id"]), quoting=found[words])

    person = Person(**dict(_candidate(ctx, corpus, row)), review_status=row["status"], profile=row["profile"])
    if namesakes:
        others = ", ".join(f"{other['name']} ({other['slug']})" for other in namesakes)
        person.disambiguation_note = f"The books also use this name for {others}."
    for first, last in catalogue.biographies(corpus, number):
        opening = corpus.paragraph(first)
        person.biographies.append(cite(ctx, opening, opening.para + last - first))
    if not person.biographies:
        person.profile_note = (
            f"{_NO_LIFE} The profile is a verbatim excerpt of a typical passage, "
            "which a language model chose; `home_biography` cites it."
        )
        person.mentions = [
            Excerpt(excerpt=mention.excerpt, citation=cite(ctx, mention.paragraph, quoting=mention.excerpt))
            for mention in find_mentions(corpus, fold(person.name))[:_MOST_MENTIONS]
        ]
    person.appraisals_by_others = [
        Appraisal(
            excerpt=a["excerpt"],
            gist=a["excerpt"][:40],
            aspect=a["aspect"],
            speaker=a["speaker"],
            citation=place(a, "excerpt"),
        )
        for a in catalogue.appraisals(corpus, number, _MOST_APPRAISALS)
    ]
    person.qualities = [
        Trait(
            slug=q["slug"],
            name=q["name"],
            polarity=q["polarity"],
            review_status=q["status"],
            strength=strength(q["score"]),
            evidence_quote=q["quote"],
            citation=place(q, "quote"),
        )
        for q in catalogue.qualities_of(corpus, number)
    ]
    person.relations = [
        Relation(
            other=r["other"],
            relation=r["relation"],
            description=r["quote"],
            confidence=_confidence(r),
            review_status="rule_derived",
            citation=place(r, "quote"),
        )
        for r in catalogue.relations(corpus, number, _MOST_RELATIONS)
    ]
    names = [key for key in catalogue.unshared_names(corpus, number) if len(key) > 1 or key == person.name]
    person.events_mentioning = _events(corpus, Who([number], names))
    return person


def _confidence(relation: Row) -> float:
    """Words with two senses earn least; a later sentence may speak of the father's kin, not the subject's."""
    if "或" in relation["relation"]:
        return 0.5
    return 0.9 if relation["quote"].endswith("也") else 0.7


def _events(corpus: Corpus, who: Who) -> list[EventName]:
    rows = catalogue.list_events(corpus, "", who, "", "")[:_MOST_EVENTS]
    return [EventName(slug=row["slug"], title=row["title"]) for row in rows]


def _add_mentions(ctx: Context, corpus: Corpus, name: str, reply: PersonReply) -> None:
    key = fold(name)
    found = find_mentions(corpus, key)[:_MOST_MENTIONS] if len(key) > 1 else []
    mentions = [
        Excerpt(excerpt=mention.excerpt, citation=cite(ctx, mention.paragraph, quoting=mention.excerpt))
        for mention in found
    ]
    fuller = [row["name"] for row in catalogue.persons_with_part(corpus, key)] if key else []
    is_part = any(fold(whole).startswith(key) for whole in fuller)
    if any(mention.as_person for mention in found) and not is_part:
        reply.message = f"{_NO_LIFE} These passages use the name; namesakes are mixed."
        reply.person = Person(
            name=name,
            slug=key,
            era=None,
            aliases=[],
            home_biography=None,
            review_status="rule_derived",
            profile=mentions[0].excerpt,
            profile_note=f"{_NO_LIFE} The profile is the first mention, verbatim.",
            mentions=mentions,
            events_mentioning=_events(corpus, Who([], [key])),
        )
    else:
        reply.message = _NO_LIFE
        reply.mentions = mentions
    if fuller:
        reply.message += f" Names that hold these characters: {'、'.join(fuller)}."
    if alike := _sounding_like(corpus, key):
        reply.message += (
            f" Names that sound alike, of other people or in another spelling: {'、'.join(alike)}."
        )


def _sounding_like(corpus: Corpus, key: str) -> list[str]:
    """A slug is its name in pinyin."""
    rows = catalogue.persons_spelled(corpus, pinyin_of(key)) if key[1:] else []
    return list(dict.fromkeys(row["name"] for row in rows if set(fold(row["name"])) & set(key)))
