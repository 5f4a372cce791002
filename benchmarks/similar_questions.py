"""How often a question found by its wording alone shares the publisher's topic, beside a random pick.

    python -m benchmarks.similar_questions QUESTIONS.jsonl [development]

TAL-SCQ5K's questions go into a bank without their topics. Those at even places chose the threshold. By
default the others are measured: each against the rest of its half, then in a small bank.
"""

import json
import random
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.bank_ingest import ingest, item, routes
from services.prep.practice import Practice
from storage.bank import questions
from tests.support.desk import in_process

SMALL_BANK = 500
CHAPTER_LEVELS = 4


def measure(records):
    with tempfile.TemporaryDirectory() as home, in_process({"home": home}, over_mcp=False) as desk:
        stored = ingest(desk, [item(record, {}) for record in records])
        topics = {each["question_id"]: routes(record) for each, record in zip(stored, records, strict=True)}
        with desk.context().transaction() as tx:
            practice, asked = Practice(), questions.by_id(tx.db, topics)
            found = {key: practice.follow(tx, asked[key], 1, ()) for key in topics}
    pairs = [(key, own[0].question_id) for key, own in found.items() if own]
    draw, ids = random.Random(0), list(topics)
    at_random = [(key, other) for key, _ in pairs for other in draw.sample(ids, 20) if other != key]

    def sharing(picks, levels=None):
        cut = {key: {tuple(route.split("->")[:levels]) for route in own} for key, own in topics.items()}
        return f"{fmean(bool(cut[key] & cut[other]) for key, other in picks):.1%}"

    print(
        f"{len(topics)} questions: {len(pairs) / len(topics):.1%} get one. "
        f"It shares the topic {sharing(pairs)} (at random {sharing(at_random)}), and the first "
        f"{CHAPTER_LEVELS} levels {sharing(pairs, CHAPTER_LEVELS)} ({sharing(at_random, CHAPTER_LEVELS)})"
    )


def main(file, development=False):
    records = [json.loads(line) for line in Path(file).read_text(encoding="utf-8").splitlines()]
    half = [record for record in records[0 if development else 1 :: 2] if routes(record)]
    measure(half)
    measure(random.Random(0).sample(half, SMALL_BANK))


if __name__ == "__main__":
    main(*sys.argv[1:])
