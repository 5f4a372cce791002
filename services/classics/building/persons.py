"""People: those of our table, joined with those whose biographies the rules find."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from services.classics.building.appraisals import Verdict
from services.classics.building.listed_lives import with_listed
from services.classics.building.lives import leading_part, life_from, whole_chapter
from services.classics.building.openings import HISTORIES, Opening, find_openings, known_surnames, surname_of
from services.classics.building.places import years_of
from services.classics.building.relations import find_relations
from services.classics.building.slugs import new_slug
from services.classics.building.text import Shelf
from services.classics.folding import fold, opening_of, sentences
from services.classics.variants import variants_of
from storage.classics.corpus import Paragraph
from storage.classics.writing import CorpusWriter

_ERAS = {"shiji": "先秦至西汉", "hanshu": "西汉", "houhanshu": "东汉", "sanguozhi": "汉末三国"}
_MOST_OF_A_CHAPTER = 0.7
_MUCH_FULLER = 2  # times the characters


@dataclass(eq=False)
class Person:
    id: int
    name: str
    era: str
    status: str
    home: Paragraph
    profile: str
    aliases: list[str] = field(default_factory=list)
    is_famous: bool = False  # in the table of persons
    style: str | None = None
    disputed: set[str] = field(default_factory=set)  # names that find the person, but are not asserted
    openings: list[Paragraph] = field(default_factory=list)
    offsets: dict[int, int] = field(default_factory=dict)  # of openings inside a paragraph
    # Where a table gives them.
    stretches: dict[int, tuple[tuple[int, int], ...]] = field(default_factory=dict)
    asides: set[int] = field(default_factory=set)  # openings that do not end the life around them
    biographies: list[list[Paragraph]] = field(default_factory=list)

    @property
    def keys(self) -> set[str]:
        return {fold(name) for name in (self.name, *self.aliases, *self.disputed)}

    @property
    def mentioned_as(self) -> set[str]:
        """Within a biography, the given name or the title alone will do, and so will 陆生 for 陆贾."""
        name = fold(self.name)
        short = name[-2:] if name[-1] in "王公帝子" else name.removeprefix(surname_of(name))
        return self.keys | {short or name, f"{surname_of(name)}生"}

    def is_of_the_time(self, paragraph: Paragraph) -> bool:
        (first, last), (start, end) = years_of(self.home), years_of(paragraph)
        return start <= last and first <= end

    def may_appear_in(self, paragraph: Paragraph) -> bool:
        """In another age, the name of anybody but the well-known is a namesake's."""
        return self.is_famous or self.is_of_the_time(paragraph)


def find_persons(shelf: Shelf, rows: list[dict[str, Any]], lives: list[dict[str, str]]) -> list[Person]:
    persons = [_from_table(shelf, number, row) for number, row in enumerate(rows, 1)]
    by_key = defaultdict(list)
    for person in persons:
        for key in person.keys:
            by_key[key].append(person)
    surnames = known_surnames(shelf.paragraphs)
    found = (opening for chapter in shelf.chapters for opening in find_openings(chapter, surnames))
    for opening in with_listed(shelf, found, lives):
        paragraph, known = opening.paragraph, by_key[fold(opening.name)]
        same = [p for p in persons[: len(rows)] if p.offsets.get(paragraph.id) == opening.offset == 0][:1]
        same = same or [p for p in known if _is_same(p, opening)]
        if not same:
            profile = opening_of(paragraph.text[opening.offset :], 160)
            status = "model_drafted" if opening.stretches else "rule_derived"
            same = [Person(len(persons) + 1, opening.name, _ERAS[paragraph.book], status, paragraph, profile)]
            persons += same
            known += same
        _absorb(same[0], opening)
    _bound_biographies(shelf, persons)
    for person in persons[len(rows) :]:
        _settle(person)
    return persons


def _settle(person: Person) -> None:
    """The oldest life is the home one, unless it is a mere notice beside another book's."""
    told: Counter[str] = Counter()
    for life in person.biographies:
        told[life[0].book] += sum(len(paragraph.key) for paragraph in life)
    fullest = max(person.openings, key=lambda opening: told[opening.book])
    if told[fullest.book] > _MUCH_FULLER * told[person.home.book]:
        person.home, person.era = fullest, _ERAS[fullest.book]
        person.profile = opening_of(fullest.text[person.offsets[fullest.id] :], 160)


def _from_table(shelf: Shelf, number: int, row: dict[str, Any]) -> Person:
    anchored = [shelf.anchored(anchor) for anchor in row["anchors"]]
    person = Person(
        number, row["name"], row["era"], "model_drafted", *anchored[0], list(row["aliases"]), is_famous=True
    )
    for (paragraph, _), anchor in zip(anchored, row["anchors"], strict=True):
        named_first = any(paragraph.key.startswith(key) for key in person.keys)
        at_start = paragraph.text.index(anchor["quote"]) < 12
        if anchor.get("opens") or (
            paragraph.book in HISTORIES and at_start and (paragraph.para == 1 or named_first)
        ):
            person.offsets[paragraph.id] = 0 if at_start else paragraph.text.index(anchor["quote"])
            if "through" in anchor:
                person.stretches[paragraph.id] = ((paragraph.para, anchor["through"]),)
            person.openings.append(paragraph)
    if person.home in person.openings:
        person.profile = opening_of(person.home.text[person.offsets[person.home.id] :], 160)
    return person


def _is_same(person: Person, opening: Opening) -> bool:
    here, home = opening.paragraph, person.home
    if person.style and opening.style:
        one, other = fold(person.style), fold(opening.style)
        # Across two books, one differing character is a copyist's: 仲颖, 仲颍.
        return one == other or (home.book != here.book and bool(set(one) & set(other)))
    if home.book == here.book and len(opening.name) > 2 and opening.name[-1] not in "王公侯人后姬":
        return True  # a name of three characters is seldom borne twice
    books = {home.book, here.book}
    if books == {"houhanshu", "sanguozhi"}:  # they share only their last and first decades
        return person.is_famous
    return books == {"shiji", "hanshu"} or (home.book, home.seq) == (here.book, here.seq)


def _absorb(person: Person, opening: Opening) -> None:
    names = [opening.name, *opening.titles]
    if opening.style:
        person.style = opening.style
        styles = [opening.style] + [surname_of(opening.name) + opening.style] * ("帝" not in opening.name)
        if any(variant.second_edition for variant in variants_of(opening.paragraph, f"字{opening.style}")):
            person.disputed.update(styles)
        else:
            names += styles
    for name in names:
        if len(name) > 1 and fold(name) not in map(fold, (person.name, *person.aliases)):
            person.aliases.append(name)
    if opening.stretches:
        person.stretches[opening.paragraph.id] = opening.stretches
    if opening.paragraph not in person.openings:
        person.openings.append(opening.paragraph)
        person.offsets[opening.paragraph.id] = opening.offset
        if opening.is_aside:
            person.asides.add(opening.paragraph.id)


def _bound_biographies(shelf: Shelf, persons: list[Person]) -> None:
    subjects = {
        p.id: person.mentioned_as for person in persons for p in person.openings if p.id not in person.asides
    }
    openings = sorted(
        ((p, person) for person in persons for p in person.openings), key=lambda pair: pair[0].id
    )
    # A life that opens inside a paragraph shares it with the end of the one before.
    run_on = subjects.keys() - {p.id for p, person in openings if not person.offsets[p.id]}
    reached = 0  # the last paragraph of the lives so far
    for opening, person in openings:
        if opening.id in person.asides:
            life = [[opening]]
        elif stretches := person.stretches.get(opening.id):
            before = opening.id - opening.para
            life = [shelf.paragraphs[before + first - 1 : before + last] for first, last in stretches]
        else:
            life = life_from(shelf, opening, subjects, person.mentioned_as)
            if opening.id < reached:
                life = [leading_part(life[0], person.mentioned_as)]
            elif (last := life[-1][-1]).id + 1 in run_on:
                life[-1].append(shelf.paragraphs[last.id])
        reached = max(reached, life[0][-1].id)
        person.biographies += life


def store_persons(writer: CorpusWriter, persons: list[Person]) -> None:
    taken: set[str] = set()
    for person in persons:
        slug = new_slug(person.name, taken)
        writer.add(
            "persons",
            id=person.id,
            slug=slug,
            name=person.name,
            era=person.era,
            aliases=json.dumps(person.aliases, ensure_ascii=False),
            status=person.status,
            paragraph_id=person.home.id,
            profile=person.profile,
        )
        for key in person.keys | {fold(slug)}:
            writer.add(
                "person_names",
                key=key,
                person_id=person.id,
                is_alias=key not in (fold(person.name), fold(slug)),
            )
        for biography in person.biographies:
            writer.add("biographies", person_id=person.id, first=biography[0].id, last=biography[-1].id)
        for opening in person.openings:
            for relation in find_relations(opening.text[person.offsets.get(opening.id, 0) :]):
                writer.add("relations", person_id=person.id, paragraph_id=opening.id, **relation._asdict())


def store_appraisals(
    writer: CorpusWriter, persons: list[Person], verdicts: list[Verdict]
) -> dict[int, set[int]]:
    """Returns whom the verdicts of each paragraph are about."""
    appraised = defaultdict(set)
    subjects = defaultdict(list)
    for person in persons:
        for chapter in {(life[0].book, whole_chapter(life[0])) for life in person.biographies}:
            subjects[chapter].append(person)
    famous = [person for person in persons if person.is_famous and len(person.name) > 1]
    for paragraph, _, speaker, text in verdicts:
        own = subjects[paragraph.book, whole_chapter(paragraph)]
        said = [(sentence, fold(sentence)) for sentence in sentences(text)]
        # Annals have no biographies to tell namesakes apart by, so only the well-known are looked for.
        for person in own if paragraph.book in HISTORIES else famous:
            if person.name == speaker:
                continue
            keys = person.keys.difference(*(other.keys for other in own if other is not person))
            names = [key for key in (keys if own else [fold(person.name)]) if len(key) > 1]
            names += person.mentioned_as if own == [person] else ()
            if own == [person] and _fills_the_chapter(person, paragraph):
                aspect, excerpts = "篇末总评", [opening_of(text, 300)]
            else:
                aspect, excerpts = "提及此人", [s for s, key in said if any(name in key for name in names)]
            for excerpt in excerpts[:3]:
                appraised[paragraph.id].add(person.id)
                writer.add(
                    "appraisals",
                    person_id=person.id,
                    paragraph_id=paragraph.id,
                    speaker=speaker,
                    excerpt=excerpt,
                    aspect=aspect,
                )
    return appraised


def _fills_the_chapter(person: Person, verdict: Paragraph) -> bool:
    """Only then is the whole verdict about this person. A chapter may hold lives that the rules missed."""
    told = sum(
        len(life) for life in person.biographies if (life[0].book, life[0].seq) == (verdict.book, verdict.seq)
    )
    return told >= _MOST_OF_A_CHAPTER * (verdict.para - 1)
