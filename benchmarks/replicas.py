"""Two replicas on one PostgreSQL: `python -m benchmarks.replicas EMPTY_DATABASE_URL`."""

import random
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

from benchmarks.served import Wire, day, make_school, slot_query
from tests.support.desk import in_subprocess

CLIENTS, SECONDS, STUDENTS = 100, 120, 500
PAPER = Path(__file__).parents[2] / "shared" / "data" / "papers" / "chem_2023_fujian_omml_endkey.docx"


def p95(times):
    return quantiles(times, n=20)[-1] * 1000


def client(url, number, until):
    """Seven calls in ten read; the rest write."""
    wire, dice, times, faults = Wire(url), random.Random(number), [], Counter()
    while time.monotonic() < until:
        roll, start = dice.randrange(10), time.perf_counter()
        try:
            if roll < 5:
                wire.call("query_available_slots", **slot_query(dice.randrange(1000)))
            elif roll < 7:
                wire.call("search_questions", keyword="计算", page_size=5)
            elif roll < 9:
                wire.call(
                    "submit_schedule_change",
                    student_name=f"学生{dice.randrange(STUDENTS)}",
                    target_date=day(dice.randrange(2, 60)),
                )
            else:
                wire.call("ingest_question", stem=f"计算 ${number}+{len(times)}$")
        except (RuntimeError, OSError) as error:
            faults[str(error)[:100]] += 1
            wire = Wire(url)
        times.append(time.perf_counter() - start)
    return times, faults


def slot_times(url, seconds):
    wire, times, until = Wire(url), [], time.monotonic() + seconds
    while time.monotonic() < until:
        start = time.perf_counter()
        wire.call("query_available_slots", **slot_query(len(times)))
        times.append(time.perf_counter() - start)
        time.sleep(0.01)
    return times


def while_importing(desk, file):
    stop = threading.Event()

    def work():
        wire, rounds = Wire(desk.url), 0
        while not stop.is_set():
            wire.call(
                "export_paper", paper_id=wire.call("import_paper", file=file)["paper_id"], edition="teacher"
            )
            rounds += 1
        return rounds

    idle = p95(slot_times(desk.url, 10))
    with ThreadPoolExecutor() as pool:
        working = pool.submit(work)
        busy = p95(slot_times(desk.url, 20))
        stop.set()
    print(
        f"slot query p95: idle {idle:.1f} ms, during {working.result()} imports and prints {busy:.1f} ms; "
        f"ratio {busy / idle:.1f}"
    )


def main(database_url):
    options = make_school(2000, STUDENTS, database_url=database_url)
    quiet = {"log": subprocess.DEVNULL}
    with (
        in_subprocess(options, **quiet) as one,
        in_subprocess(options | {"home": options["home"] / "2"}, **quiet) as two,
    ):
        file = one.upload(PAPER.name, PAPER.read_bytes())
        count = two.call("import_paper", file=file)["count"]
        print(f"uploaded to one replica, imported on the other: {count} questions")
        while_importing(two, file)
        until = time.monotonic() + SECONDS
        with ThreadPoolExecutor(CLIENTS) as pool:
            runs = list(pool.map(lambda n: client((one, two)[n % 2].url, n, until), range(CLIENTS)))
    times, faults = [t for own, _ in runs for t in own], sum((own for _, own in runs), Counter())
    print(f"median {median(times) * 1000:.0f} ms, p95 {p95(times):.0f} ms")
    print(f"{len(times)} calls in {SECONDS} s; failures: {dict(faults)}")


if __name__ == "__main__":
    main(sys.argv[1])
