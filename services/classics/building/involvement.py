"""Which person a name in an event means. Titles, 字 and even whole names are borne more than once."""

from collections import defaultdict
from collections.abc import Iterator

from services.classics.books import TITLES
from services.classics.building.events import Event
from services.classics.building.persons import Person
from services.classics.folding import fold
from storage.classics.corpus import Paragraph
from storage.classics.writing import CorpusWriter

_LONGEST_NAME = 5
# The oldest book that can know somebody first met in a later one.
_KNOWN_FROM = {
    "hanshu": "shiji",
    "houhanshu": "houhanshu",
    "sanguozhi": "houhanshu",
    "zizhitongjian": "houhanshu",
}
_ORDER = {book: place for place, book in enumerate(TITLES)}


def store_involvement(
    writer: CorpusWriter, events: list[Event], persons: list[Person], appraised: dict[int, set[int]]
) -> None:
    """`appraised` has the people whom each verdict's paragraph is about."""
    called = defaultdict(list)
    for person in persons:
        for key in person.keys:
            called[key].append(person)
    for event in events:
        told_in = event.sources[0][0]
        involved = {
            _bearer([p for p in called[name] if p.may_appear_in(told_in)], name, told_in)
            for name in map(fold, event.persons)
        }
        for paragraph, excerpt in event.sources:
            involved |= set(_named_in(fold(f"{event.title}{excerpt}"), paragraph, called))
            involved |= appraised.get(paragraph.id, set()) if event.kind == "评价" else set()
        for person_id in sorted(filter(None, involved)):
            writer.add("involvement", person_id=person_id, event_id=event.id)


def _named_in(key: str, paragraph: Paragraph, called: dict[str, list[Person]]) -> Iterator[int | None]:
    """The longest name at each place: 孝文皇帝 does not name 文皇帝."""
    at = 0
    while at < len(key):
        name = next((n for size in range(_LONGEST_NAME, 1, -1) if called.get(n := key[at : at + size])), "")
        at += len(name) or 1
        bearers = [person for person in called.get(name, ()) if _may_be_meant(person, name, paragraph)]
        yield _bearer(bearers, name, paragraph)


def _may_be_meant(person: Person, name: str, paragraph: Paragraph) -> bool:
    if _is_at_home(person, paragraph):
        return True
    if _ORDER[paragraph.book] < _ORDER[_KNOWN_FROM.get(person.home.book, "lunyu")]:
        return False
    if name == fold(person.name):
        return person.may_appear_in(paragraph)
    return person.is_famous and len(name) > 2 and person.is_of_the_time(paragraph)


def _is_at_home(person: Person, paragraph: Paragraph) -> bool:
    return any((p.book, p.seq) == (paragraph.book, paragraph.seq) for p in (person.home, *person.openings))


def _bearer(bearers: list[Person], name: str, paragraph: Paragraph) -> int | None:
    """The subject of the chapter, else the one well-known or only bearer."""
    at_home = [person for person in bearers if _is_at_home(person, paragraph)]
    famous = [p for p in bearers if p.is_famous and fold(p.name) == name]
    found = at_home or famous or bearers
    return found[0].id if len(found) == 1 else None
