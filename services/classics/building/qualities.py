"""Evidence for each quality: our table's examples, then the words that historians use for it."""

import re
from collections import defaultdict
from typing import Any

from services.classics.building.events import Event
from services.classics.building.openings import surname_of
from services.classics.building.persons import Person
from services.classics.building.text import Shelf
from services.classics.folding import around, fold, key_list, simplify
from storage.classics.corpus import Paragraph
from storage.classics.writing import CorpusWriter

_SCORES = {"model_drafted": 0.9, "rule_derived": 0.75, "draft": 0.4}
# 性, 为人 or 少 (in youth) shortly before a cue, with no negation between, describes a character.
_DESCRIBES = re.compile(
    r"(?:(?<!人)性(?![，命])|为人(?![臣君主子父所])|(?<![多不])少(?![卿府傅保师帝主君]))[^不无非。；！？]{0,4}$"
)
_NEGATED = re.compile(r"[不无非未]$")
_RUNS_ON = re.compile("[足可难所]以")  # the cue's last character begins the next word
_SOMEONE_ELSE = re.compile("[父母兄弟妻]|子[^，]?，|曰")


def store_qualities(
    writer: CorpusWriter, shelf: Shelf, rows: list[dict[str, Any]], persons: list[Person], events: list[Event]
) -> None:
    event_ids = {name: event.id for event in events for name in (*event.aliases, event.title)}
    called = defaultdict(list)
    for person in persons:
        for key in person.keys:
            called[key].append(person)
    for row in rows:
        facts = {key: row[key] for key in ("slug", "name", "polarity", "category", "gloss", "antonym_slug")}
        writer.add("qualities", **facts, name_keys=key_list([row["name"], row["slug"], *row["aliases"]]))
        for example in row["examples"]:
            paragraph, quote = shelf.anchored(example)
            writer.add(
                "evidence",
                quality=row["slug"],
                paragraph_id=paragraph.id,
                person=example["person"],
                person_id=_identify(called[fold(example["person"] or "")], paragraph),
                event_id=event_ids.get(example["event"]),
                quote=quote,
                status="model_drafted",
                score=_SCORES["model_drafted"],
            )
    _store_cues(writer, shelf, rows, persons)


def _identify(namesakes: list[Person], paragraph: Paragraph) -> int | None:
    for person in namesakes:
        if any(paragraph in biography for biography in person.biographies):
            return person.id
    namesakes = [person for person in namesakes if person.may_appear_in(paragraph)]
    return next((person.id for person in namesakes if len(namesakes) == 1 or person.is_famous), None)


def _store_cues(
    writer: CorpusWriter, shelf: Shelf, rows: list[dict[str, Any]], persons: list[Person]
) -> None:
    meanings = defaultdict(list)
    for row in rows:
        for cue in row["cues"]:
            meanings[fold(cue)].append(row["slug"])
    cues = re.compile("|".join(sorted(meanings, key=len, reverse=True)))
    subjects = {p.id: person for person in persons for biography in person.biographies for p in biography}
    for paragraph in shelf.paragraphs:
        text = simplify(paragraph.text)
        for found in cues.finditer(text):
            floor = max(0, found.start() - 8)
            if _NEGATED.search(text, floor, found.start()) or _RUNS_ON.match(text, found.end() - 1):
                continue
            described = _DESCRIBES.search(text, floor, found.start())
            person = subjects.get(paragraph.id)
            if not (described and person and _is_about(person, paragraph, text[: described.start()])):
                person = None
            status = "rule_derived" if described else "draft"
            for quality in meanings[found[0]]:
                writer.add(
                    "evidence",
                    quality=quality,
                    paragraph_id=paragraph.id,
                    person=person and person.name,
                    person_id=person and person.id,
                    quote=around(paragraph.text, *found.span(), reach=30),
                    cue=paragraph.text[found.start() : found.end()],
                    status=status,
                    score=_SCORES[status] + (0.05 if person else 0),
                )


def _is_about(person: Person, paragraph: Paragraph, before: str) -> bool:
    """The clause names the biography's subject, or nobody else has come up since the opening."""
    clause = re.split("[。，；]", before)[-1]
    name = fold(person.name)
    if clause:
        return clause.removesuffix("天") in {*person.keys, name.removeprefix(surname_of(name))}
    since_first_sentence = before.partition("。")[2]
    return (
        paragraph in person.openings
        and not person.offsets.get(paragraph.id)
        and len(before) < 60
        and not _SOMEONE_ELSE.search(since_first_sentence)
    )
