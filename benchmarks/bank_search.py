"""Keyword search with filters in a bank of 100,000, against the same query with LIKE in place of the index.

    python -m benchmarks.bank_search QUESTIONS.jsonl [DATABASE_URL]

The bank is TAL-SCQ5K, repeated with other numbers. A DATABASE_URL must name a scratch database: it is filled
on the first run and used again on later ones.
"""

import hashlib
import json
import random
import re
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

from sqlalchemy import and_, insert

from services.bank import matching
from storage import search
from storage.accounts import FIRST_ADMIN
from storage.bank import Question, questions
from storage.bank.questions import Filters
from storage.engine import Database
from storage.migrations import migrate

SIZE = 100_000
QUERIES = 40
PAGE = 20


def fill(database, records, size=SIZE):
    chance, now = random.Random(1), datetime.now(UTC)
    options = [[option[0]["content"] for option in record["answer_option_list"]] for record in records]
    texts = [matching.search_text([r["problem"], *own]) for r, own in zip(records, options, strict=True)]

    def row(serial):
        at = serial % len(records)
        digits = str.maketrans("0123456789", "".join(chance.sample("0123456789", 10)))
        return {
            "id": f"q_{serial}",
            "serial": serial,
            "owner_id": FIRST_ADMIN,
            "type": chance.choice(["single_choice", "fill_blank", "open"]),
            "difficulty": chance.randint(1, 4),
            "year": chance.randint(2015, 2024),
            "created_at": now,
            "updated_at": now,
            "stem": records[at]["problem"].translate(digits),
            "analysis": "\n".join(records[at]["answer_analysis"]),
            "fingerprint": hashlib.sha256(str(serial).encode()).hexdigest(),
            "search_text": texts[at].translate(digits),
        }

    with database.transaction(write=True) as db:
        for start in range(1, size, 5000):
            db.execute(insert(Question), [row(serial) for serial in range(start, start + 5000)])
        questions.rebuild_index(db)
    if not database.is_sqlite:
        with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")


def searches(records):
    """Two to four Chinese characters cut from a random stem, so that common words come up often."""
    chance = random.Random(2)
    while True:
        words = re.findall(f"[\u4e00-\u9fff]{{{chance.randint(2, 4)}}}", chance.choice(records)["problem"])
        narrowed = chance.choice([{"difficulty": 2}, {"type": "open", "difficulty": 3}, {"year": 2020}])
        if words:
            yield Filters(FIRST_ADMIN, terms=(chance.choice(words),), **narrowed)


def like(db, key, body, terms):
    return and_(*(body.contains(term, autoescape=True) for term in terms))


def measure(database, filters):
    """The seconds for the total and the first page, and every hit. Listing the hits warms the cache."""
    with database.transaction(write=False) as db:
        hits = list(questions.search_texts(db, filters, SIZE))
        began = time.perf_counter()
        questions.list_matching(db, filters, 0, PAGE)
        return time.perf_counter() - began, hits


def main(path, url):
    records = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    database = Database(url)
    migrate(database)
    with database.transaction(write=False) as db:
        empty = questions.next_serial(db) == 1
    if empty:
        fill(database, records)
    indexed, scanned, hits = [], [], []
    for _, filters in zip(range(QUERIES), searches(records), strict=False):
        ours, found = measure(database, filters)
        with patch.object(search, "contains", like):
            theirs, expected = measure(database, filters)
        assert found == expected, filters
        indexed.append(ours * 1000)
        scanned.append(theirs * 1000)
        hits.append(len(found))
    ours, theirs = statistics.median(indexed), statistics.median(scanned)
    print(
        f"{QUERIES} searches, the same hits in each (median {statistics.median(hits):.0f}, most {max(hits)})"
    )
    print(f"index: median {ours:.1f} ms, slowest {max(indexed):.0f} ms")
    print(f"LIKE:  median {theirs:.1f} ms, slowest {max(scanned):.0f} ms; {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], sys.argv[2] if len(sys.argv) > 2 else f"sqlite:///{folder}/bank.db")
