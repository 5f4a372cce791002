"""Whether formulas survive the way from Word to PDF and back. It needs no labels.

    python -m benchmarks.pdf_formulas PDF_FOLDER ../shared/data/papers ../shared/data/more-papers [--misses]

Each Word paper is printed by LibreOffice and by teachdesk, unless the first folder has those PDFs already.
Both texts are spelled alike (`richtext.notation`) and aligned; fonts and spacing are not compared. A formula
is equal when the PDF's text has exactly its characters and structure at that place, within one formula or as
plain text. It is parted when it is right but in several pieces, as where it holds Chinese words.
"""

import hashlib
import re
import sys
from bisect import bisect
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from rapidfuzz.distance import Indel

from benchmarks.made_pdfs import by_libreoffice, by_teachdesk
from services.documents.formats import read_document
from services.importing.splitting import paper_lines, split_lines
from services.richtext import parse
from services.richtext.notation import CLOSE, OPEN, SAME_SIGNS, script, spell

MAKERS = {"LibreOffice": by_libreoffice, "teachdesk": by_teachdesk}
SLACK = 12
_IDLE = re.compile(r"[\s&]")
_ALIKE = str.maketrans("∼﹣―—", "~---")


@dataclass
class Spelled:
    text: str = ""
    formulas: list[tuple[int, int, str]] = field(default_factory=list)
    warned: list[range] = field(default_factory=list)

    def add(self, rich_text, *, is_warned=False):
        start = len(self.text)
        self._add(parse(rich_text))
        self.warned += [range(start, len(self.text) + 1)] * is_warned

    def _add(self, node):
        start = len(self.text)
        if node.kind in ("math", "display_math"):
            self._write(spell(node.text))
            self.formulas.append((start, len(self.text), node.text))
        elif node.kind in ("sup", "sub"):
            self._write(script("^" if node.kind == "sup" else "_", "".join(n.text for n in node.walk())))
        else:
            self._write("▣" if node.kind == "picture" else node.text)
            for child in node.children:
                self._add(child)

    def _write(self, text):
        self.text += (
            _IDLE.sub("", text.translate(SAME_SIGNS).translate(_ALIKE)).replace("//", "∥").replace("...", "…")
        )


def of_pdf(data):
    document, spelled = read_document("paper.pdf", data), Spelled()
    warned = {warning.line for warning in document.warnings}
    for line in document.lines:
        spelled.add(line.text, is_warned=line.number in warned)
    return spelled


def of_word(paper, maker):
    """teachdesk prints the questions; LibreOffice the whole file."""
    document, spelled = read_document(paper.name, paper.read_bytes()), Spelled()
    texts, passage = [document.text], ""
    if maker == "teachdesk":
        texts = []
        for q in split_lines(paper_lines(document)).questions:
            texts += [q.passage * (q.passage != passage), q.stem, *(f"{o.label}.{o.text}" for o in q.options)]
            texts += [f"【答案】{q.answer}", f"【解析】{q.analysis}" * bool(q.analysis)]
            passage = q.passage
    for text in texts:
        spelled.add(text)
    return spelled


def verdicts(source, read):
    """For each formula of the source: its verdict, its LaTeX, and what was read there."""
    blocks = [b for b in Indel.opcodes(source.text, read.text).as_matching_blocks() if b.size > 1]
    starts = [block.a for block in blocks]
    for start, end, latex in (formula for formula in source.formulas if formula[1] > formula[0]):
        before, after = max(bisect(starts, start) - 1, 0), min(bisect(starts, end), len(blocks) - 1)
        low = blocks[before].b + min(start - blocks[before].a, blocks[before].size) if blocks else 0
        high = min(blocks[after].b, low + 2 * (end - start) + SLACK) if blocks else 0
        window = range(max(low - SLACK, 0), max(high, low + end - start) + SLACK)
        there = read.text[window.start : window.stop]
        is_warned = any(line.start < window.stop and window.start < line.stop for line in read.warned)
        if places := [at for at in window if _is_equal(source, start, end, read, at)]:
            edges = [edge for formula in read.formulas for edge in formula[:2]]
            is_whole = any(not any(at < edge < at + end - start for edge in edges) for at in places)
            yield "equal" if is_whole else "parted", latex, there
        else:
            yield ("pictured" if "▣" in there else "warned") if is_warned else "silent", latex, there


def _is_equal(source, start, end, read, at):
    stop = at + end - start
    if read.text[at:stop] != source.text[start:end]:
        return False
    gains_script = read.text[stop : stop + 1] in ("^", "_") and read.text[stop] != source.text[end : end + 1]
    is_nested = read.text.count(OPEN, 0, at) != read.text.count(CLOSE, 0, at)
    return not (gains_script or is_nested)


def has_equation_objects(paper):
    """LibreOffice prints these as bitmaps, which hold no characters."""
    return paper.suffix == ".doc" or b"word/embeddings/" in paper.read_bytes()


def summary(counts):
    total = counts.total()
    return f"{total} formulas; " + ", ".join(
        f"{counts[name]} {name} ({counts[name] / total:.1%})"
        for name in ("equal", "parted", "pictured", "warned", "silent")
    )


def main(pdfs, folders, *, shows_misses=False, wanted=lambda name, is_held_out: True):
    papers = (paper for folder in folders for paper in folder.glob("*.doc*"))
    totals = {}
    # Every third paper was held out while the rules were written.
    for at, paper in enumerate(
        sorted(papers, key=lambda paper: hashlib.sha256(paper.name.encode()).digest())
    ):
        for maker, make in MAKERS.items():
            pdf = pdfs / f"{paper.stem}.{maker}.pdf"
            if not wanted(pdf.name, at % 3 == 2) or not (source := of_word(paper, maker)).formulas:
                continue
            try:
                pdf.exists() or pdf.write_bytes(make(paper))
            except FileNotFoundError:
                print(f"{pdf.name}: {maker} does not open the file")
                continue
            found = list(verdicts(source, of_pdf(pdf.read_bytes())))
            counts = Counter(verdict for verdict, _, _ in found)
            print(f"{pdf.name}: {summary(counts)}")
            as_bitmaps = maker == "LibreOffice" and has_equation_objects(paper)
            for verdict, latex, there in found if shows_misses else ():
                if verdict not in ("equal", "parted") and not (as_bitmaps and verdict == "pictured"):
                    print(f"    {verdict}: {latex}    read: {there.translate({2: '{', 3: '}'})}")
            group = maker + ", papers with equation objects" * as_bitmaps
            for name in (group, "all", *[f"{group}, held out"] * (at % 3 == 2)):
                totals.setdefault(name, Counter()).update(counts)
    for name, counts in sorted(totals.items()):
        print(f"{name}: {summary(counts)}")


if __name__ == "__main__":
    pdfs, *folders = (Path(name) for name in sys.argv[1:] if name != "--misses")
    pdfs.mkdir(exist_ok=True)
    main(pdfs, folders, shows_misses="--misses" in sys.argv)
