"""Processor time to read and split text PDFs, against another checkout, and for ten times the pages.

python -m benchmarks.pdf_speed OTHER_CHECKOUT ../shared/data/papers ../shared/data/more-papers
"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import pypdfium2

_TIMER = """
import sys, time
from pathlib import Path
from services.documents.formats import read_document
from services.importing.splitting import paper_lines, split_lines

def seconds(data):
    start = time.process_time()
    split_lines(paper_lines(read_document("paper.pdf", data)))
    return time.process_time() - start

print(min(seconds(Path(sys.argv[1]).read_bytes()) for _ in range(3)))
"""


def seconds(checkout, paper):
    command = [sys.executable, "-c", f"import sys; sys.path.insert(0, '.'){_TIMER}", paper.resolve()]
    return float(subprocess.run(command, cwd=checkout, check=True, capture_output=True).stdout)


def repeated(paper, times):
    longer, file = pypdfium2.PdfDocument.new(), io.BytesIO()
    for _ in range(times):
        longer.import_pages(pypdfium2.PdfDocument(paper))
    longer.save(file)
    return file.getvalue()


def main(other, folders):
    here = Path(__file__).parents[1]
    papers = sorted(p for folder in folders for p in folder.glob("*.pdf") if "image_only" not in p.name)
    times = {paper: (seconds(here, paper), seconds(other, paper)) for paper in papers}
    for paper, (ours, theirs) in times.items():
        print(f"{paper.name}: {ours:.2f} s, {ours / theirs:.2f} times the other's")
    print(f"All: {sum(t for t, _ in times.values()) / sum(t for _, t in times.values()):.2f} times")
    with tempfile.TemporaryDirectory() as folder:
        for paper in (paper for paper in papers if paper.name.startswith("math_202")):
            (longer := Path(folder) / paper.name).write_bytes(repeated(paper, 10))
            print(f"{paper.name}, ten times the pages: {seconds(here, longer) / times[paper][0]:.1f} times")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
