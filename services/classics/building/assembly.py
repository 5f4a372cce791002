"""The whole build, in order."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from services.classics.building import events, places
from services.classics.building.appraisals import find_verdicts
from services.classics.building.collation import collate
from services.classics.building.involvement import store_involvement
from services.classics.building.persons import find_persons, store_appraisals, store_persons
from services.classics.building.pieces import store_pieces
from services.classics.building.qualities import store_qualities
from services.classics.building.sources import pinned_files, read_tsv
from services.classics.building.text import read_books
from services.classics.building.translations import store_translations
from services.classics.building.witnesses import indented_verdicts
from storage.classics.writing import drafting


def assemble(recipe: Path, folder: Path, layers: Collection[str], target: Path) -> dict[str, int]:
    """Write `target` from the tables in `recipe` and the source files in `folder`."""
    files = pinned_files(recipe, layers)
    data = {file.path: file.read(folder) for file in files}
    path_of = {file.layer: file.path for file in files}

    def text_of(path: str) -> str:
        return data[path].decode("utf-8-sig")

    def table(name: str) -> Any:
        return json.loads((recipe / f"{name}.json").read_bytes())["rows"]

    transcribed = read_books(read_tsv(recipe / "chapters.tsv"), text_of)
    collation = collate(transcribed, files, read_tsv(recipe / "corrections.tsv"), text_of)
    shelf = collation.shelf
    annals = (text_of(file.path) for file in files if (file.layer, file.book) == ("witness", "zizhitongjian"))
    verdicts = find_verdicts(shelf, (verdict for file in annals for verdict in indented_verdicts(file)))
    named = events.table_events(shelf, table("events"))
    idioms = events.idiom_events(shelf, text_of(path_of["idioms"]))
    persons = find_persons(shelf, table("persons"), read_tsv(recipe / "lives.tsv"))
    sites = places.read_divisions(json.loads(text_of(path_of["divisions"])))
    ancient = places.table_places(table("places"))
    if "gazetteer" in layers:
        ancient += places.gazetteer_places(data[path_of["gazetteer"]], sites)

    with drafting(target) as writer:
        for layer in set(layers):
            writer.add("layers", name=layer)
        shelf.store(writer)
        collation.store(writer)
        store_pieces(writer, shelf, table("pieces"))
        all_events = [*named, *idioms, *events.verdict_events(verdicts)]
        events.store_events(writer, all_events)
        store_persons(writer, persons)
        store_involvement(writer, all_events, persons, store_appraisals(writer, persons, verdicts))
        store_qualities(writer, shelf, table("qualities"), persons, named)
        places.store_places(writer, shelf, sites, ancient, named)
        store_translations(writer, shelf, {f.path for f in files if f.layer == "translation"}, text_of)
    return {
        "chapters": len(shelf.chapters),
        "paragraphs": len(shelf.paragraphs),
        "paragraphs in a second edition": len(collation.seconds),
        "corrections": collation.corrections,
        "events": len(named),
        "idioms": len(idioms),
        "appraisals": len(verdicts),
        "people": len(persons),
        "ancient places": len(ancient),
    }
