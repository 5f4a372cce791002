"""The order in which release ea52b73 printed a version. It kept no record, so this must never change."""

import random
from collections.abc import Iterator, Sequence
from itertools import groupby

from services.papers.loading import Item, Section
from services.papers.versions import ties
from services.papers.versions.ordering import Place


def inherited_order(paper_id: str, sections: Sequence[Section], version: str) -> list[Place]:
    seed = f"{paper_id} {version}"
    return [
        Place(item.position, _option_order(item, seed))
        for section in sections
        for item in _reordered(section.items, seed)
    ]


def _reordered(items: list[Item], seed: str) -> Iterator[Item]:
    units = ties.units_of(items)
    for pinned, run in groupby(range(len(units)), lambda index: ties.must_stay(units, index)):
        places = list(run)
        if not pinned:
            random.Random(f"{seed} {items[0].position} {places[0]}").shuffle(places)
        yield from (item for index in places for item in units[index])


def _option_order(item: Item, seed: str) -> str:
    if not ties.options_may_move(item.question):
        return ""
    labels = [option.label for option in item.question.options]
    return "".join(random.Random(f"{seed} {item.question.id}").sample(labels, len(labels)))
