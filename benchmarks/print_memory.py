"""The memory of the server and all its workers, while 26 papers with 12-megapixel photos are printed.

    python -m benchmarks.print_memory [BASELINE]

Each paper has three photos of its own, saved as a phone saves them, and is printed as PDF and as Word. The
figure is the highest sum of the processes' resident memory, read 20 times a second; shared libraries count in
each process. BASELINE is the folder of another checkout, which is measured in the same way.
"""

import io
import sys
import threading
import time
from contextlib import suppress

import psutil
from PIL import Image, ImageFilter

from benchmarks.served import serving
from tests.support.desk import ROOT

PAPERS, PHOTOS, PIXELS = 26, 3, (4000, 3000)


def photos():
    bands = [Image.effect_noise((500, 375), 60).filter(ImageFilter.SMOOTH) for _ in "RGB"]
    scene, exif = Image.merge("RGB", bands).resize(PIXELS), Image.Exif()
    exif[0x0110] = "Phone"
    for number in range(PAPERS * PHOTOS):
        scene.paste("white", (number * 40, 0, number * 40 + 30, 30))
        file = io.BytesIO()
        scene.save(file, "JPEG", quality=90, exif=exif)
        yield file.getvalue()


def resident(server):
    total = 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 2**20


def print_papers(wire):
    supply = photos()
    for paper in range(PAPERS):
        files = [wire.upload("照片.jpg", next(supply)) for _ in range(PHOTOS)]
        figures = [wire.call("upload_image", file=file)["markdown"] for file in files]
        items = [{"stem": f"描述第 {paper}-{n} 张照片。\n\n{figure}"} for n, figure in enumerate(figures)]
        paper_id = wire.call("ingest_items", items=items, paper_name=f"试卷{paper}")["paper_id"]
        for format in ("pdf", "docx"):
            warnings = wire.call("export_paper", paper_id=paper_id, format=format)["warnings"]
            assert "picture_missing" not in [warning["code"] for warning in warnings]


def measure(checkout):
    readings, done = [], threading.Event()
    with serving(checkout) as (wire, server):

        def watch():
            while not done.wait(0.05):
                readings.append(resident(server))

        watcher, began = threading.Thread(target=watch, daemon=True), time.monotonic()
        watcher.start()
        print_papers(wire)
        done.set()
        watcher.join()
    print(f"{checkout}: at most {max(readings):.0f} MB, in {time.monotonic() - began:.0f} s", flush=True)
    return max(readings)


def main(baseline=None):
    most = measure(ROOT)
    if baseline:
        print(f"{most / measure(baseline):.2f} of the baseline's memory")


if __name__ == "__main__":
    main(*sys.argv[1:])
