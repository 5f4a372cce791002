"""The journal matcher on venues-dev.json and journal_venues.json, beside exact and fuzzy matching."""

import csv
import json
import time
from itertools import product
from pathlib import Path

from rapidfuzz import fuzz, process

from services.literature.journals.matching import Matcher
from services.literature.journals.model import Journal
from services.literature.journals.titles import words

DATA = Path(__file__).parents[2] / "shared" / "data" / "literature"
FRESH = json.loads(Path(__file__).with_name("journal_venues.json").read_text(encoding="utf-8"))


def load(folder):
    with (folder / "journal-titles.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        journals = [Journal(grade="1", **row) for row in rows]
    return journals, json.loads((folder / "venues-dev.json").read_text(encoding="utf-8"))


def score(cases, find):
    """How many listed journals were found, of how many, and the false matches."""
    answers = [(case, find(case)) for case in cases]
    found = sum(title == case["expect"] for case, title in answers if title)
    false = [(case["venue"], title) for case, title in answers if title and title != case["expect"]]
    return found, sum(bool(case["expect"]) for case in cases), false


def by_matcher(matcher):
    return lambda case: getattr(matcher.match(case["venue"], case.get("host", "")).journal, "title", None)


def main():
    journals, development = load(DATA)
    folded = {" ".join(words(journal.title)): journal.title for journal in journals}

    def fuzzy(case):
        best = process.extractOne(
            " ".join(words(case["venue"])), list(folded), scorer=fuzz.WRatio, score_cutoff=90
        )
        return best and folded[best[0]]

    ways = {
        "teachdesk": by_matcher(Matcher(journals)),
        "exact": lambda c: folded.get(" ".join(words(c["venue"]))),
        "fuzzy": fuzzy,
    }
    for (name, find), cases in product(ways.items(), (development, FRESH)):
        start = time.perf_counter()
        found, listed, false = score(cases, find)
        seconds = (time.perf_counter() - start) * 1000 / len(cases)
        print(f"{name}: {found} of {listed} found, {len(false)} false; {seconds:.3f} s for 1,000 venues")


if __name__ == "__main__":
    main()
