"""The lives of `lives.tsv`, which the rules miss, misname or bound wrongly."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from services.classics.building.openings import Opening
from services.classics.building.text import Shelf

_STYLE = re.compile(r"[^。，]{1,9}?(?:者?，)?字(\w{1,2})[，。、]")


def with_listed(shelf: Shelf, found: Iterable[Opening], rows: Iterable[Mapping[str, str]]) -> list[Opening]:
    """In reading order. A row replaces what the rules found there; one without a name only strikes it out."""
    openings = {(one.paragraph.id, one.offset): one for one in found}
    for row in rows:
        listed = _opening(shelf, row)
        place = (listed.paragraph.id, listed.offset)
        if (ruled := openings.get(place)) and ruled.name == listed.name:
            listed = replace(ruled, titles=ruled.titles + listed.titles, stretches=listed.stretches)
        openings[place] = listed
    return [one for _, one in sorted(openings.items()) if one.name]


def _opening(shelf: Shelf, row: Mapping[str, str]) -> Opening:
    ranges = [stretch.split("-") for stretch in row["paragraphs"].split()]
    stretches = tuple((int(ends[0]), int(ends[-1])) for ends in ranges)
    paragraph, _ = shelf.anchored({**row, "para": stretches[0][0], "quote": row["opens_with"]})
    offset = paragraph.text.index(row["opens_with"])
    styled = _STYLE.match(paragraph.text, offset)
    style = styled[1] if styled else None
    return Opening(paragraph, row["name"], style, tuple(row["aliases"].split()), offset, stretches=stretches)
