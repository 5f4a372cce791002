"""The order of a version. Questions change places only with neighbours that are as hard and worth as much."""

import random
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from services.papers import headings
from services.papers.contents.scoring import OBJECTIVE
from services.papers.loading import Item, Section, structure_of
from services.papers.versions import options, ties
from services.papers.versions.ties import Unit

T = TypeVar("T")
# Without difficulty labels, a paper's own order is all that says which questions are easy.
_OBJECTIVE_NEIGHBOURS = 3
_WRITTEN_NEIGHBOURS = 2


class Place(NamedTuple):
    position: int  # in the paper
    option_order: str = ""


def order_of(paper_id: str, sections: Sequence[Section], version: str) -> list[Place]:
    if not version:
        return [Place(item.position) for section in sections for item in section.items]
    turn, named = ord(version) - ord("A"), _named_by_headings(sections)
    return [
        Place(item.position, _option_order(item, paper_id, turn))
        for section in sections
        for group in _interchangeable(ties.units_of(section.items), named)
        for unit in _turned(group, f"{paper_id} {group[0][0].question.id}", turn)
        for item in unit
    ]


def _named_by_headings(sections: Sequence[Section]) -> set[int]:
    """The positions that an instruction relies on, as in 如果多做，则按第 11 题计分."""
    structure, named = structure_of(sections), set[int]()
    for span in structure.spans:
        if span.in_passage or headings.numbers_named(headings.without_arithmetic(span.words)):
            named.update(at + 1 for at in span.rows)
    return named | {at + 1 for choice in structure.choices for at in choice.rows}


def _interchangeable(units: list[Unit], named: set[int]) -> Iterator[list[Unit]]:
    def likeness(index: int) -> object:
        if ties.must_stay(units, index) or units[index][0].position in named:
            return index
        return [
            (item.question.type, item.score, item.question.has_difficulty, item.question.difficulty)
            for item in units[index]
        ]

    for _, indexes in groupby(range(len(units)), likeness):
        run = [units[index] for index in indexes]
        first = run[0][0].question
        near = _OBJECTIVE_NEIGHBOURS if first.type in OBJECTIVE and not first.passage else _WRITTEN_NEIGHBOURS
        size = len(run) if first.has_difficulty else near
        yield from (run[start : start + size] for start in range(0, len(run), size))


def _option_order(item: Item, paper_id: str, turn: int) -> str:
    movable = options.movable(item.question)
    if len(movable) < 2:
        return ""
    moved = iter(_turned(movable, f"{paper_id} {item.question.id} options", turn))
    return "".join(next(moved) if o.label in movable else o.label for o in item.question.options)


def _turned(things: Sequence[T], seed: str, turn: int) -> list[T]:
    """One shuffle, rotated once for each version, so that A and B have nothing in the same place."""
    count = len(things)
    chance, places = random.Random(f"{seed} {turn // count}"), list(range(count))
    # A rotation of the paper's own order would give that very order to one version.
    while count > 2 and all((place - places[0]) % count == at for at, place in enumerate(places)):
        chance.shuffle(places)
    start = turn + (chance.randrange(2) if count == 2 else 0)
    return [things[places[(start + at) % count]] for at in range(count)]
