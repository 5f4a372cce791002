"""The convert_doc call, against pandoc's own reader on the same files.

python -m benchmarks.read_word FOLDER [--growth]

It needs `pip install pypandoc-binary`. --growth also times each paper at ten times its length, and refusals.
"""

import io
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import pypandoc

from benchmarks.served import Wire
from services.documents.reading import read_document
from services.documents.word import read_word
from storage.errors import AppError
from tests.support.desk import in_subprocess

ROUNDS = 5


def pandoc(data):
    command = [pypandoc.get_pandoc_path(), "--from=docx", "--to=markdown"]
    subprocess.run(command, input=data, capture_output=True, check=True)


def best_times(*jobs):
    """Each job is a function and its argument. They take turns, so a busy machine slows them alike."""
    times = [[] for _ in jobs]
    for _ in range(ROUNDS):
        for taken, (job, argument) in zip(times, jobs, strict=True):
            began = time.perf_counter()
            job(argument)
            taken.append(time.perf_counter() - began)
    return [min(taken) for taken in times]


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
        once, ten_times = best_times((read_word, data), (read_word, rewritten(data, tenfold)))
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
    wire, totals = Wire(desk.url), [0.0, 0.0]
    for path in paths:
        data = path.read_bytes()
        ours = (lambda file: wire.call("convert_doc", file=file), desk.upload(path.name, data))
        try:
            own, peer = best_times(ours, (pandoc, data))
        except subprocess.CalledProcessError:
            print(f"{path.name}: pandoc refuses it; left out of the total")
            continue
        totals = [totals[0] + own, totals[1] + peer]
        print(f"{path.name}: {own:.2f} s, pandoc {peer:.2f} s, {own / peer:.2f} of its time")
    print(f"total: {totals[0]:.2f} s, pandoc {totals[1]:.2f} s, {totals[0] / totals[1]:.2f} of its time")


def main(folder):
    papers = sorted(Path(folder).glob("*.docx"))
    with tempfile.TemporaryDirectory() as home, in_subprocess({"home": home}, log=subprocess.DEVNULL) as desk:
        against_pandoc(papers, desk)
    if "--growth" in sys.argv:
        growth(papers)
        refusals(papers[0].read_bytes())


if __name__ == "__main__":
    main(sys.argv[1])
