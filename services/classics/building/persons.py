"""People: those of our table, joined with those whose biographies the rules find."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from services.classics.building.appraisals import Verdict
from services.classics.building.openings import HISTORIES, Opening, find_openings, known_surnames, surname_of
from services.classics.building.relations import find_relations
from services.classics.building.slugs import new_slug
from services.classics.building.text import Shelf
from services.classics.folding import fold, opening_of, sentences
from storage.classics.corpus import Paragraph
from storage.classics.writing import CorpusWriter

_ERAS = {"shiji": "先秦至西汉", "hanshu": "西汉", "houhanshu": "东汉", "sanguozhi": "汉末三国"}
# Two books that cover the same years: one name in both is one person, unless the 字 differ.
_OVERLAPPING = ({"shiji", "hanshu"}, {"houhanshu", "sanguozhi"})


@dataclass(eq=False)
class Person:
    id: int
    name: str
    era: str
    status: str
    home: Paragraph
    profile: str
    aliases: list[str] = field(default_factory=list)
    style: str | None = None
    openings: list[Paragraph] = field(default_factory=list)
    offsets: dict[int, int] = field(default_factory=dict)  # of openings inside a paragraph
    biographies: list[list[Paragraph]] = field(default_factory=list)

    @property
    def keys(self) -> set[str]:
        return {fold(name) for name in (self.name, *self.aliases)}


def find_persons(shelf: Shelf, rows: list[dict[str, Any]]) -> list[Person]:
    persons = [_from_table(shelf, number, row) for number, row in enumerate(rows, 1)]
    by_key = defaultdict(list)
    for person in persons:
        for key in person.keys:
            by_key[key].append(person)
    surnames = known_surnames(shelf.paragraphs)
    for opening in (opening for chapter in shelf.chapters for opening in find_openings(chapter, surnames)):
        paragraph, known = opening.paragraph, by_key[fold(opening.name)]
        same = [p for p in persons[: len(rows)] if paragraph in p.openings and not opening.offset][:1]
        same = same or [p for p in known if _is_same(p, opening)]
        if not same:
            profile = opening_of(paragraph.text[opening.offset :], 160)
            same = [
                Person(
                    len(persons) + 1, opening.name, _ERAS[paragraph.book], "rule_derived", paragraph, profile
                )
            ]
            persons += same
            known += same
        _absorb(same[0], opening)
    _bound_biographies(shelf, persons)
    return persons


def _from_table(shelf: Shelf, number: int, row: dict[str, Any]) -> Person:
    anchored = [shelf.anchored(anchor) for anchor in row["anchors"]]
    person = Person(number, row["name"], row["era"], "model_drafted", *anchored[0], list(row["aliases"]))
    for (paragraph, _), anchor in zip(anchored, row["anchors"], strict=True):
        named_first = any(paragraph.key.startswith(key) for key in person.keys)
        at_start = paragraph.text.index(anchor["quote"]) < 12
        if paragraph.book in HISTORIES and at_start and (paragraph.para == 1 or named_first):
            person.openings.append(paragraph)
    if person.home in person.openings:
        person.profile = opening_of(person.home.text, 160)
    return person


def _is_same(person: Person, opening: Opening) -> bool:
    here, home = opening.paragraph, person.home
    if person.style and opening.style:
        one, other = fold(person.style), fold(opening.style)
        # Across two books, one differing character is a copyist's: 仲颖, 仲颍.
        return one == other or (home.book != here.book and bool(set(one) & set(other)))
    return {home.book, here.book} in _OVERLAPPING or (home.book, home.seq) == (here.book, here.seq)


def _absorb(person: Person, opening: Opening) -> None:
    names = [opening.name, *opening.titles]
    if opening.style:
        person.style = opening.style
        names.append(opening.style)
        if "帝" not in opening.name:
            names.append(surname_of(opening.name) + opening.style)
    for name in names:
        if len(name) > 1 and fold(name) not in person.keys:
            person.aliases.append(name)
    if opening.paragraph not in person.openings:
        person.openings.append(opening.paragraph)
        person.offsets[opening.paragraph.id] = opening.offset


def _bound_biographies(shelf: Shelf, persons: list[Person]) -> None:
    """A biography runs to the next opening, or to the end of its chapter."""
    starts = {paragraph.id for person in persons for paragraph in person.openings}
    for person in persons:
        for opening in person.openings:
            biography = [opening]
            for paragraph in shelf.paragraphs[opening.id : opening.id + 1000]:
                if paragraph.id in starts or paragraph.para == 1:
                    break
                biography.append(paragraph)
            person.biographies.append(biography)


def store_persons(writer: CorpusWriter, persons: list[Person], verdicts: list[Verdict]) -> None:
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
    _store_appraisals(writer, persons, verdicts)


def _store_appraisals(writer: CorpusWriter, persons: list[Person], verdicts: list[Verdict]) -> None:
    subjects = defaultdict(list)
    for person in persons:
        for chapter in {(opening.book, opening.seq) for opening in person.openings}:
            subjects[chapter].append(person)
    famous = [person for person in persons if person.status == "model_drafted" and len(person.name) > 1]
    for paragraph, _, speaker, text in verdicts:
        own = subjects[paragraph.book, paragraph.seq]
        said = [(sentence, fold(sentence)) for sentence in sentences(text)]
        # Annals have no biographies to tell namesakes apart by, so only the well-known are looked for.
        for person in own if paragraph.book in HISTORIES else famous:
            names = [key for key in (person.keys if own else [fold(person.name)]) if len(key) > 1]
            if own == [person] and person.biographies and min(p.para for p in person.openings) == 1:
                aspect, excerpts = "篇末总评", [opening_of(text, 300)]
            else:
                aspect, excerpts = "提及此人", [s for s, key in said if any(name in key for name in names)]
            for excerpt in excerpts[:3]:
                writer.add(
                    "appraisals",
                    person_id=person.id,
                    paragraph_id=paragraph.id,
                    speaker=speaker,
                    excerpt=excerpt,
                    aspect=aspect,
                )
