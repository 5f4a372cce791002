"""Reading and splitting Word papers, against pandoc's own reader on the same files.

python -m benchmarks.read_word FOLDER
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import pypandoc

from services.documents.word import read_word
from services.importing.splitting import split_paper

ROUNDS = 3


def ours(data):
    split_paper(read_word(data).text)


def pandoc(data):
    command = [pypandoc.get_pandoc_path(), "--from=docx", "--to=markdown"]
    subprocess.run(command, input=data, capture_output=True, check=True)


def seconds(job, data):
    began = time.perf_counter()
    job(data)
    return time.perf_counter() - began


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


if __name__ == "__main__":
    main(sys.argv[1])
