"""The convert_doc call, against pandoc's own reader on the same files.

python -m benchmarks.read_word FOLDER [--growth]

It needs `pip install pypandoc-binary`. --growth also times each paper at ten times its length, and refusals.
"""

import io
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from functools import partial
from pathlib import Path

import pypandoc

from benchmarks.served import Wire
from services.documents.formats import read_document
from services.documents.word import read_word
from storage.errors import AppError
from tests.support.desk import in_subprocess

ROUNDS = 5


def pandoc(data):
    command = [pypandoc.get_pandoc_path(), "--from=docx", "--to=markdown"]
    subprocess.run(command, input=data, capture_output=True, check=True)


def processor_time(pid):
    """Of a running process and those below it. It needs Linux's /proc."""
    tasks = list(Path(f"/proc/{pid}/task").iterdir())
    below = [child for task in tasks for child in (task / "children").read_text().split()]
    own = sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9
    return own + sum(map(processor_time, below))


def ended_children_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def best_times(*jobs):
    """For each job (function, argument, processor clock): its least elapsed and processor time."""
    times = [[] for _ in jobs]
    for _ in range(ROUNDS):
        for taken, (job, argument, clock) in zip(times, jobs, strict=True):
            used, began = clock(), time.perf_counter()
            job(argument)
            taken.append((time.perf_counter() - began, clock() - used))
    return [min(column) for taken in times for column in zip(*taken, strict=True)]


def compared(own, own_used, peer, peer_used):
    return (
        f"elapsed {own:.2f} s / {peer:.2f} s = {own / peer:.2f}, "
        f"processor {own_used:.2f} s / {peer_used:.2f} s = {own_used / peer_used:.2f}"
    )


def rewritten(data, change):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(data)) as source,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        for name in source.namelist():
            copy.writestr(
                name, change(source.read(name)) if name == "word/document.xml" else source.read(name)
            )
    return file.getvalue()


def tenfold(xml):
    begin, end = xml.index(b"<w:body>") + len(b"<w:body>"), xml.rindex(b"<w:sectPr")
    return xml[:begin] + xml[begin:end] * 10 + xml[end:]


def growth(paths):
    for path in paths:
        data = path.read_bytes()
        jobs = [(read_word, file, time.process_time) for file in (data, rewritten(data, tenfold))]
        _, once, _, ten_times = best_times(*jobs)
        print(f"{path.name}, ten times as long: {ten_times / once:.1f} times the time")


def refusals(paper):
    files = {
        "zip bomb": rewritten(paper, lambda xml: xml + bytes(400 * 2**20)),
        "encrypted": b"\xd0\xcf\x11\xe0" + bytes(2**20) + "EncryptedPackage".encode("utf-16-le"),
        "renamed": b"\xff\xd8\xff" + bytes(2**20),
        "empty": b"",
    }
    for name, data in files.items():
        began, outcome = time.perf_counter(), "NOT refused"
        try:
            read_document("paper.docx", data)
        except AppError as error:
            outcome = error.message
        print(f"{name}: {time.perf_counter() - began:.3f} s, {outcome}")


def against_pandoc(paths, desk):
    wire, rows = Wire(desk.url), []
    for path in paths:
        data = path.read_bytes()
        file, clock = desk.upload(path.name, data), partial(processor_time, desk.process.pid)
        try:
            ours = (lambda file: wire.call("convert_doc", file=file), file, clock)
            rows.append(best_times(ours, (pandoc, data, ended_children_time)))
            print(f"{path.name}: {compared(*rows[-1])}")
        except subprocess.CalledProcessError:
            print(f"{path.name}: pandoc refuses it; left out of the total")
    print(f"total: {compared(*map(sum, zip(*rows, strict=True)))}")


def main(folder):
    papers = sorted(Path(folder).glob("*.docx"))
    with tempfile.TemporaryDirectory() as home, in_subprocess({"home": home}, log=subprocess.DEVNULL) as desk:
        against_pandoc(papers, desk)
    if "--growth" in sys.argv:
        growth(papers)
        refusals(papers[0].read_bytes())


if __name__ == "__main__":
    main(sys.argv[1])
