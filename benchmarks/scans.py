"""How many questions of a scan are cut right, against the import of the Word file that it was made from.

    python -m benchmarks.scans ../shared/data/papers ../shared/data/more-papers [--misses] [--home FOLDER]

Each Word paper becomes a PDF twice: by LibreOffice, as it is, and by our own printer, as a pupil's edition on
A4 or on A3 in two columns. Each is worn into a scan (`tests/support/scans.py`) and imported. `--home` keeps
the PDFs and the pages that were read, so a second run needs no OCR. LibreOffice needs a Chinese font.

A question is cut right if it has as many options as the Word import's, and nine tenths of the Chinese
characters and English words of either's stem and options are in the other's. Formulas are not compared.
"""

import argparse
import hashlib
import re
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import pypdfium2

from benchmarks.made_pdfs import by_libreoffice
from services.richtext import Skeleton
from tests.support.desk import ToolFailed, in_process
from tests.support.scans import as_scan

WORD = re.compile("[\u4e00-\u9fff]|(?<![A-Za-z])(?!sin|cos|tan|log)[A-Za-z][a-z]{2,}")
FORMULA = re.compile(r"\$[^$]*[\\^_][^$]*\$|<su[bp]>")


def word_papers(folders):
    """Each with its printer's layout, and whether it was held out: every third, by its name's SHA-256."""
    found = [path for folder in folders for path in sorted(folder.glob("*.doc*")) if "_key" not in path.name]
    held_out = sorted(found, key=lambda path: hashlib.sha256(path.stem.encode()).hexdigest())[2::3]
    return [(path, ("a4", "a3")[at % 2], path in held_out) for at, path in enumerate(sorted(found))]


def asked(question):
    return "\n".join([question["stem"], *(option["text"] for option in question["options"])])


def words_of(question):
    text = re.sub(r"</?t[a-z]+[^>]*>", " ", asked(question))
    # The Chinese in a formula is printed too. A score is left out, since the printer writes it anew.
    formulas = "".join(re.findall("[\u4e00-\u9fff]", "".join(re.findall(r"\$[^$]+\$", text))))
    return Counter(WORD.findall(re.sub(r"\(\s*[\d.]+\s*分\s*\)", "", Skeleton(text).words) + formulas))


def likeness(one, other):
    """The share of the longer's words that both have. One word may always differ."""
    most = max(one.total(), other.total())
    return min(1, ((one & other).total() + 1) / most) if most else 1


def paired(wanted, found):
    """For each wanted question, its likeness and its partner. The pairs keep the order of both."""
    theirs, best = list(map(words_of, found)), [(0, ())] * (len(found) + 1)
    for question in wanted:
        ours, row = words_of(question), [(best[0][0], (*best[0][1], (0, None)))]
        for at, other in enumerate(found):
            alike = likeness(ours, theirs[at])
            gain = alike + (len(question["options"]) == len(other["options"])) / 10
            ways = (
                (best[at][0] + gain, (*best[at][1], (alike, other))),
                (best[at + 1][0], (*best[at + 1][1], (0, None))),
            )
            row.append(max(*ways, row[-1], key=lambda way: way[0]))
        best = row
    return best[-1][1]


def score(wanted, found, *, has_answers):
    """The counts, and a line for each miss."""
    counts, misses = Counter(questions=len(wanted), extra=max(0, len(found) - len(wanted))), []
    for position, (question, (alike, other)) in enumerate(zip(wanted, paired(wanted, found), strict=True), 1):
        if not (other and alike >= 0.9 and len(question["options"]) == len(other["options"])):
            counts["silent"] += bool(other) and not other["flagged"]
            misses.append(
                f"{position}: {alike:.2f} {asked(question)[:150]!r}\n      {other and asked(other)[:150]!r}"
            )
            continue
        is_unchecked = bool({"stem", "options"}.intersection(other.get("unchecked", ())))
        kind = "formula" if FORMULA.search(asked(question)) else "prose"
        counts.update({"right": 1, kind: 1, f"{kind} unchecked": is_unchecked})
        misses += [f"{position}: not unchecked {asked(question)[:200]!r}"] * (
            kind == "formula" and not is_unchecked
        )
        if has_answers and question["options"] and question["answer"]:
            counts.update(keyed=1, answered=question["answer"] == other["answer"])
            counts["misanswered"] += other["answer"] not in ("", question["answer"])
    return counts, misses


def summary(counts):
    share = counts["right"] / max(counts["questions"], 1)
    return (
        f"{counts['right']} of {counts['questions']} cut right ({share:.1%}), "
        f"{counts['silent']} wrong with no warning, {counts['extra']} too many; unchecked: "
        f"{counts['formula unchecked']} of {counts['formula']} with a formula, "
        f"{counts['prose unchecked']} of {counts['prose']} without; "
        f"choices' answers: {counts['answered']} of {counts['keyed']}, "
        f"{counts['misanswered']} wrong; {counts['pages']} pages"
    )


def imported(desk, path):
    """The paper's id, and its questions."""
    for earlier in desk.call("get_paper")["items"]:  # of the last run, whose lines would be kept
        desk.call("rename_or_delete", id=earlier["paper_id"], action="delete", with_questions=True)
    try:
        paper = desk.call("import_paper", file=desk.upload(path.name, path.read_bytes()))
    except ToolFailed as error:
        print(f"{path.name}: {error}")
        return None, []
    return paper["paper_id"], questions_of(desk, paper)


def questions_of(desk, paper):
    ids, warned = paper["question_ids"], {warning["position"] for warning in paper["warnings"]}
    items = [
        q
        for at in range(0, len(ids), 100)
        for q in desk.call("get_question", ids=ids[at : at + 100])["items"]
    ]
    return [item | {"flagged": at in warned} for at, item in enumerate(items, 1)]


def main(folders, home, *, shows_misses):
    totals = defaultdict(Counter)
    for path, layout, is_held_out in sorted(word_papers(folders), key=lambda paper: not paper[2]):
        (folder := home / path.stem).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as own, in_process({"home": own}, over_mcp=False) as desk:
            paper_id, wanted = imported(desk, path)
            printed = desk.call("export_paper", paper_id=paper_id, layout=layout, answer_space=False)
            pdfs = {"teachdesk": desk.http.get(printed["url"]).content}
        with suppress(FileNotFoundError, subprocess.CalledProcessError):  # it cannot open a malformed file
            pdfs["LibreOffice"] = by_libreoffice(path)
        for maker, pdf in pdfs.items():
            if not (scan := folder / f"{maker}-scan.pdf").exists():
                scan.write_bytes(as_scan(pdf, path.stem))
            started = time.monotonic()
            with in_process({"home": folder / maker}, over_mcp=False) as desk:
                counts, misses = score(wanted, imported(desk, scan)[1], has_answers=maker == "LibreOffice")
            counts["pages"] = len(pypdfium2.PdfDocument(scan))
            print(
                f"{path.name}, {maker}: {summary(counts)}, {time.monotonic() - started:.0f} s",
                *misses * shows_misses,
                sep="\n    ",
                flush=True,
            )
            for group in ("all", maker, "held out" if is_held_out else "not held out"):
                totals[group].update(counts)
    for group, counts in sorted(totals.items()):
        print(f"{group}: {summary(counts)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--home", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(given.folders, (given.home or Path(scratch)).resolve(), shows_misses=given.misses)
