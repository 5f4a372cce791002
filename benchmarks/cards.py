"""Reading simulated answer cards through `read_answer_cards`.

    python -m benchmarks.cards ordinary|hostile|second [first seed] [pages]
    python -m benchmarks.cards speed

A page has 60 answers. The speed is from the processor time of the server and its workers together.
"""

import io
import sys
import tempfile
import threading
import time
from contextlib import contextmanager

import psutil
from PIL import Image

from benchmarks import cards_second
from tests.cards.papers import long_paper, print_cards
from tests.cards.simulation import simulate, tally
from tests.exams.school import enrol
from tests.support.desk import in_process

RUNS = {"ordinary": {}, "hostile": {"hostile": True}, "second": {"make": cards_second.simulate}}
PHONE = 4000  # pixels along a photo's long side


@contextmanager
def printed(pupils):
    with tempfile.TemporaryDirectory() as home, in_process({"home": home}, over_mcp=False) as desk:
        class_id, _ = enrol(desk, "一班", *((str(n), f"学生{n}") for n in range(pupils)))
        yield desk, print_cards(desk, long_paper(desk), class_id=class_id)


def accuracy(run, first=9000, pages=170):
    with printed(int(pages)) as (desk, cards):
        counts = tally(desk, cards, range(int(first), int(first) + int(pages)), **RUNS[run])
    print(dict(counts), f"{counts['right'] / counts['answers']:.2%} read without review")


def processes():
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def measured(work):
    """Its processor time, and the most memory that the server and a worker held."""
    before, peaks, done = {p.pid: sum(p.cpu_times()[:2]) for p in processes()}, {}, threading.Event()
    spent = {}

    def watch():
        while not done.wait(0.2):
            for process in processes():
                spent[process.pid] = sum(process.cpu_times()[:2]) - before.get(process.pid, 0)
                peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss >> 20)

    (watcher := threading.Thread(target=watch)).start()
    work()
    done.set()
    watcher.join()
    server = peaks.pop(psutil.Process().pid)
    return sum(spent.values()), server, max(peak for pid, peak in peaks.items() if spent[pid] > 1)


def speed():
    with printed(100) as (desk, cards):
        files, decoding = [], 0
        for seed, index in enumerate(at for at, page in enumerate(cards.pages) if page["page"] == 1):
            photo = Image.open(io.BytesIO(simulate(cards, index, seed).data))
            large = photo.resize([round(side * PHONE / max(photo.size)) for side in photo.size])
            large.save(file := io.BytesIO(), "JPEG", quality=90)
            began = time.process_time()
            Image.open(file).load()
            decoding += time.process_time() - began
            files.append(desk.upload(f"{seed}.jpg", file.getvalue()))
        for count in (10, 100, 400):
            began = time.monotonic()
            seconds, server, worker = measured(
                lambda count=count: desk.call("read_answer_cards", files=(files * 4)[:count], name=str(count))
            )
            print(
                f"{count} pages: {seconds / count:.2f} s each, {2 * 60 * count / seconds:.0f} a minute on "
                f"two cores ({60 * count / (time.monotonic() - began):.0f} by the clock), "
                f"{seconds / count / (decoding / len(files)):.1f} times decoding; "
                f"server {server} MB, worker {worker} MB"
            )


if __name__ == "__main__":
    speed() if sys.argv[1] == "speed" else accuracy(*sys.argv[1:])
