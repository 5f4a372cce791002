"""Whole papers in other subjects' and publishers' layouts, made up for these tests.

Below a row of equals signs, each file lists its questions: number, option count and, if checked, answer.
"""

from pathlib import Path

import pytest

from tests.support.splitting import split_paper

PAPERS = Path(__file__).parent / "papers"


def read(name):
    text, _, labels = (PAPERS / f"{name}.txt").read_text("utf-8").partition("=====\n")
    return split_paper(text), [label.split(" ", 2) for label in labels.strip().split("|")]


@pytest.mark.parametrize("name", sorted(path.stem for path in PAPERS.glob("*.txt")))
def test_a_paper_splits_as_listed(name):
    paper, labels = read(name)
    found = [[q.number, str(len(q.options)), q.answer] for q in paper.questions]
    assert len(found) == len(labels)
    assert [question[: len(label)] for question, label in zip(found, labels, strict=True)] == labels
