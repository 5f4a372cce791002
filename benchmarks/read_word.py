"""Reading and splitting Word papers, against pandoc's own reader on the same files.

python -m benchmarks.read_word FOLDER
"""

import io
import resource
import statistics
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pypandoc

from services.documents.reading import read_document
from services.documents.word import read_word
from services.importing.splitting import split_paper
from storage.errors import AppError

ROUNDS = 3


def ours(data):
    split_paper(read_word(data).text)


def pandoc(data):
    command = [pypandoc.get_pandoc_path(), "--from=docx", "--to=markdown"]
    subprocess.run(command, input=data, capture_output=True, check=True)


def cpu_time():
    """Of this process and the pandoc runs that it waited for, so other work on the machine counts less."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(job, data):
    began = cpu_time()
    job(data)
    return cpu_time() - began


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
        longer = rewritten(data, tenfold)
        rounds = [(seconds(ours, data), seconds(ours, longer)) for _ in range(ROUNDS)]
        once, ten_times = map(statistics.median, zip(*rounds, strict=True))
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


def main(folder):
    totals = [0.0, 0.0]
    for path in sorted(Path(folder).glob("*.docx")):
        data = path.read_bytes()
        try:
            rounds = [(seconds(ours, data), seconds(pandoc, data)) for _ in range(ROUNDS)]
        except subprocess.CalledProcessError:
            print(f"{path.name}: pandoc refuses it; left out of the total")
            continue
        own, peer = map(statistics.median, zip(*rounds, strict=True))
        totals = [totals[0] + own, totals[1] + peer]
        document = read_word(data)
        formulas = f"{document.formulas_converted}/{document.formulas_found} formulas"
        print(f"{path.name}: {own:.2f} s, pandoc {peer:.2f} s, {peer / own:.1f}x, {formulas}")
    print(f"total: {totals[0]:.2f} s, pandoc {totals[1]:.2f} s, {totals[1] / totals[0]:.1f}x")
    papers = sorted(Path(folder).glob("*.docx"))
    growth(papers)
    refusals(papers[0].read_bytes())


if __name__ == "__main__":
    main(sys.argv[1])
