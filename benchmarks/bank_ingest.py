"""TAL-SCQ5K and its topic tree into an empty bank, through a real server and MCP client.

    python -m benchmarks.bank_ingest QUESTIONS.jsonl [DATABASE_URL]

The baseline is one ingest_question call for each question. A DATABASE_URL must name an empty database.
"""

import json
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from services.richtext import formulas, katex_errors
from tests.support.desk import in_subprocess

BATCH = 2000
ONE_BY_ONE = 50


def routes(record):
    return [route.removeprefix("知识标签->") for route in record["knowledge_point_routes"]]


def item(record, topics):
    return {
        "stem": record["problem"],
        "options": [option[0]["content"] for option in record["answer_option_list"]],
        "answer": record["answer_value"],
        "analysis": "\n".join(record["answer_analysis"]),
        "difficulty": max(1, int(record["difficulty"])),
        "source": "".join(record["competition_source_list"][:1]),
        "knowledge_ids": [topics[route] for route in routes(record) if route in topics],
        "external_key": record["queId"],
    }


def ingest(desk, items):
    batches = (items[at : at + BATCH] for at in range(0, len(items), BATCH))
    return [result for batch in batches for result in desk.call("ingest_items", items=batch)["results"]]


def processor_seconds(desk):
    """Of the server and this client together, as Linux counts them."""
    ticks = Path(f"/proc/{desk.process.pid}/stat").read_text().split()[13:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + time.process_time()


def main(questions, database_url=None):
    records = [json.loads(line) for line in Path(questions).read_text(encoding="utf-8").splitlines()]
    wanted = sorted({route for record in records for route in routes(record)})
    with tempfile.TemporaryDirectory() as home:
        options = {"home": Path(home)} | ({"database_url": database_url} if database_url else {})
        with in_subprocess(options, 1) as desk:
            desk.tools()
            began, spent = time.perf_counter(), processor_seconds(desk)
            root = desk.call("import_kg_tree", nodes=wanted, name="TAL")
            found = desk.call("resolve_kg", queries=wanted, root_id=root["root_id"], limit=1)["nodes"]
            topics = {node["query"]: node["id"] for node in found}
            items = [item(record, topics) for record in records]
            results = ingest(desk, items)
            seconds = time.perf_counter() - began
            print(f"{seconds:.1f} s, using {processor_seconds(desk) - spent:.1f} s of processor", flush=True)

            again = ingest(desk, items[:ONE_BY_ONE])
            began = time.perf_counter()
            for one in items[:ONE_BY_ONE]:
                desk.call("ingest_question", **one | {"stem": one["stem"] + "又", "external_key": None})
            singly = (time.perf_counter() - began) / ONE_BY_ONE * len(items)

    created, failed = sum(r["created"] for r in results), sum(bool(r["error"]) for r in results)
    print(f"{root['count']} topics, {len(topics)} of {len(wanted)} routes resolved")
    print(f"{len(items)} items in {seconds:.1f} s; a call each takes {singly / seconds:.1f} times as long")
    print(f"{created} created, {len(items) - created - failed} reused, {failed} failed")
    print(f"sent again: {sum(result['created'] for result in again)} created")
    print("warnings:", dict(Counter(w["code"] for result in results for w in result["warnings"])))
    latex = [one for record in records for one in formulas(record["problem"])]
    print(f"{katex_errors(latex).count(None)} of {len(latex)} formulas in the stems are drawn")


if __name__ == "__main__":
    main(*sys.argv[1:])
