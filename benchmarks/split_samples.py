"""How many questions of the labelled sample papers are split right, and whether the wrong ones warn.

    python -m benchmarks.split_samples ../shared/data/papers ../shared/data/more-papers [--misses]

Found and labelled questions are aligned first, so that one miss costs one. A question is right when its stem
holds the labelled fragment, and its option count and choice answer are the labelled ones. A question that
is missing counts as warned if the one that took its place has a warning; one too many counts as wrong.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

from services.documents.formats import read_document
from services.importing.splitting import paper_lines, split_lines
from services.richtext import plain_text

# A third of more-papers, by the order of their names' SHA-256, which was not opened before its first score.
HELD_OUT = {
    "english_g5_midterm.docx", "math_g5_tagged.docx", "physics_g12_handout.docx", "math_g9_final.docx",
    "uni_ai_truefalse.docx", "math_puzzles_unnumbered.docx", "bio_2024_mock.docx",
    "physics_2023_beijing.pdf", "chinese_2023_beijing.pdf", "math_g5_final.pdf",
}  # fmt: skip


def labelled_papers(folder):
    """Each paper that has a label for every question, with its key's file if it has one."""
    for name, truth in json.loads((folder / "truth.json").read_text("utf-8"))["files"].items():
        if truth.get("every_question"):
            key = re.search(r"separate file (\S+)", truth["answers"])
            yield folder / name, key and folder / key[1], truth["every_question"]


def split_file(path, key=None):
    """The split paper and its lines, with the reader's warnings at their questions."""
    documents = [read_document(file.name, file.read_bytes()) for file in (path, key) if file]
    lines = paper_lines(*documents)
    paper = split_lines(lines)
    at = {(line.in_key_file, line.source.number): line.position for line in lines if line.position}
    read = [
        (at.get((k > 0, w.line)), w.code) for k, document in enumerate(documents) for w in document.warnings
    ]
    return paper, lines, [(w.position, w.code) for w in paper.warnings] + read


def squeezed(text):
    """Labels give a blank as the spaces that it is typed with."""
    return re.sub(r"\s|_", "", plain_text(text))


def fault_of(question, stem, label):
    if re.sub(r"\s|_", "", label["stem_fragment"] or "") not in stem:
        return "stem"
    if len(question.options) != label["options"]:
        return "options"
    return "" if label["choice_answer"] in (None, question.answer) else "answer"


def aligned(questions, labels):
    """(question, label, fault) in order, with None for a missing partner; the most right pairs win."""
    stems = [squeezed(question.stem) for question in questions]
    best = {(0, j): (0, [(None, label, "missing") for label in labels[:j]]) for j in range(len(labels) + 1)}
    for i, question in enumerate(questions, 1):
        for j in range(len(labels) + 1):
            ways = [(*best[i - 1, j], (question, None, "extra"))]
            if j:
                fault = fault_of(question, stems[i - 1], labels[j - 1])
                gain = {"": 3 + bool(labels[j - 1]["stem_fragment"]), "stem": 0.1}.get(fault, 2)
                ways.append((*best[i, j - 1], (None, labels[j - 1], "missing")))
                score, pairs = best[i - 1, j - 1]
                ways.append((score + gain, pairs, (question, labels[j - 1], fault)))
            score, pairs, pair = max(ways, key=lambda way: way[0])
            best[i, j] = score, [*pairs, pair]
    return best[len(questions), len(labels)][1]


def score(paper, warnings, labels):
    """The counts, and a line for each wrong question."""
    warned = {position for position, _ in warnings}
    counts, misses, position = Counter(labelled=len(labels)), [], 1
    for question, label, fault in aligned(paper.questions, labels):
        position = question.position if question else position
        counts["wrong" if fault else "right"] += 1
        counts["silent" if fault else "warned"] += (position in warned) != bool(fault)
        if fault:
            misses.append(f"{fault} at {position}{'' if position in warned else ', silent'}: {label}")
    return counts, misses


def summary(counts):
    right, judged = counts["right"], counts["right"] + counts["wrong"]
    return (
        f"{right} of {judged} right ({right / judged:.1%}), {counts['silent']} wrong without a warning "
        f"({counts['silent'] / judged:.1%}), warnings on {counts['warned'] / max(right, 1):.1%} of the right"
    )


def main(folders, *, shows_misses=False, wanted=lambda name: True):
    totals = {}
    for path, key, labels in (paper for folder in folders for paper in labelled_papers(folder)):
        if not wanted(path.name):
            continue
        paper, _, warnings = split_file(path, key)
        counts, misses = score(paper, warnings, labels)
        print(f"{path.name}: {summary(counts)}", *(misses if shows_misses else []), sep="\n    ")
        kind = "PDF" if path.suffix == ".pdf" else "Word"
        for group in (kind, *([f"{kind}, held out"] if path.name in HELD_OUT else [])):
            totals.setdefault(group, Counter()).update(counts)
    for group, counts in sorted(totals.items()):
        print(f"{group}: {summary(counts)}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:] if name != "--misses"], shows_misses="--misses" in sys.argv)
