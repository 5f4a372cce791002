"""The classics: the build's time and memory, each tool's median, and search against a scan of the text.

python -m benchmarks.classics SOURCES [GOLD.json] [--with translation,gazetteer] [--facts REPLIES.json]

--facts writes the replies to classics_facts.json, which have to be read: no program scores them.
"""

import argparse
import json
import random
import resource
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from routers.classics import router
from services.classics import library
from services.core.context import Actor, Context
from services.core.operation import invoke
from services.core.service import Service
from tests.classics.gold import passes
from tests.support.desk import command, environment, settings_of

OPERATIONS = {binding.op.name: binding.op for binding in router}
SAMPLE = 60


def median_ms(function, inputs):
    def once(given):
        start = time.perf_counter()
        function(given)
        return 1000 * (time.perf_counter() - start)

    once(inputs[0])
    return statistics.median(map(once, inputs))


def questions(corpus):
    """Drawn at random from the corpus; half of the events are in no table, and every quotation has a slip."""
    chance = random.Random(1)

    def some(query, count=SAMPLE):
        return chance.choices([row[0] for row in corpus.rows(query)], k=count)

    texts = some("SELECT key FROM paragraphs WHERE length(key) > 60")
    battles = [f"{name}之战" for name in some("SELECT ancient FROM places", SAMPLE // 2)]
    events = some("SELECT title FROM events WHERE kind != '评价'", SAMPLE // 2) + battles
    chapters = some("SELECT title FROM chapters WHERE book = 'shiji'")
    return {
        "search_events": [{"keyword": keyword} for keyword in events],
        "get_person": [{"name": name} for name in some("SELECT name FROM persons")],
        "query_by_place": [{"place": city} for city in some("SELECT city FROM places WHERE city > ''")],
        "query_by_quality": [{"quality": name} for name in some("SELECT name FROM qualities")],
        "find_quotation": [{"text": f"{text[20:26]}兮{text[27:34]}"} for text in texts],
        "search_passages": [{"query": text[20 : 20 + chance.randint(2, 6)]} for text in texts],
        "read_passage": [{"book": "shiji", "chapter": title} for title in chapters],
    }


def measure(ctx, gold, facts):
    def ask(tool, **arguments):
        return invoke(OPERATIONS[tool], ctx, arguments).model_dump(mode="json")

    with library.opened(ctx) as corpus:
        asked = questions(corpus)
        medians = {
            tool: median_ms(lambda a, tool=tool: ask(tool, **a), inputs) for tool, inputs in asked.items()
        }
        words = [arguments["query"] for arguments in asked["search_passages"]]
        scan = median_ms(lambda w: corpus.rows("SELECT id FROM paragraphs WHERE instr(key, ?)", w), words)
        index = median_ms(corpus.containing, words)
    for tool, median in medians.items():
        print(f"{tool}: median {median:.1f} ms")
    print(f"scan {scan:.1f} ms: {scan / index:.0f}x index, {scan / medians['search_passages']:.0f}x tool")
    if facts:
        cases = json.loads(Path(__file__).with_name("classics_facts.json").read_bytes())
        replies = [ask(case["tool"], **case["args"]) for case in cases]
        facts.write_text(json.dumps(replies, ensure_ascii=False, indent=1), encoding="utf-8")
    if gold:
        cases = json.loads(gold.read_bytes())
        passed = Counter(case["basis"] for case in cases if passes(ask, case))
        for basis, count in Counter(case["basis"] for case in cases).items():
            print(f"gold, {basis}: {passed[basis]}/{count}")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("sources", type=Path)
    parser.add_argument("gold", type=Path, nargs="?")
    parser.add_argument("--with", dest="layers", default="")
    parser.add_argument("--facts", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        start = time.perf_counter()
        build = command("corpus", "build", "--from", given.sources, "--with", given.layers)
        subprocess.run(build, env=environment({"home": home}), check=True)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(f"build: {time.perf_counter() - start:.0f} s, {peak:.0f} MB")
        service = Service.of(settings_of({"home": home}))
        measure(Context(service, Actor("benchmark", "benchmark", "admin")), given.gold, given.facts)


if __name__ == "__main__":
    main()
