import json
import re
from collections import Counter

import pytest

from benchmarks.split_samples import labelled_papers, score, split_file
from services.documents.formats import read_document
from services.richtext import plain_text
from tests.support.splitting import lost

# Each paper, with the number of its Word equations that convert.
PAPERS = {
    "chem_2023_fujian_omml_endkey": 292,
    "math_grade9_mock_omml_tables": 301,
    "chem_2023_gaokao_malformed_xml": 161,
    "physics_handout_equation3": 78,
    "physics_2023_gaokao_mathtype_inline": 90,
    "chem_2023_fujian_mathtype_inline": 292,
    "chem_2022_guangzhou_options_in_tables": 1,
}


@pytest.mark.parametrize("folder", ["papers", "more-papers"])
def test_every_labelled_word_question_is_right_and_keeps_its_formulas_and_pictures(shared, folder):
    total = Counter()
    for path, key, labels in labelled_papers(shared / folder):
        if path.suffix != ".pdf":
            paper, lines, warnings = split_file(path, key)
            counts, misses = score(paper, warnings, labels)
            assert misses == [], path.name
            assert lost(paper, lines, re.compile(r"asset:\w{64}|\\[A-Za-z]+")) == [], path.name
            total += counts
    assert total["right"] > 100
    assert total["warned"] <= 0.15 * total["right"]


@pytest.mark.parametrize("name", PAPERS)
def test_a_real_paper_keeps_its_formulas_and_pictures(shared, name):
    truth = json.loads((shared / "papers" / "truth.json").read_text("utf-8"))["files"][f"{name}.docx"]
    document = read_document(name, (shared / "papers" / f"{name}.docx").read_bytes())
    assert document.formulas_found == truth["omml"] + truth["mathtype"]
    assert document.formulas_converted >= PAPERS[name]
    assert document.text.count("![](") >= truth["pictures"] - truth["pictures_that_are_characters"]
    assert "picture_unread" not in [warning.code for warning in document.warnings]


def test_every_formula_of_a_paper_with_an_end_key_reaches_a_question(shared):
    paper, _, warnings = split_file(shared / "papers" / "chem_2023_fujian_omml_endkey.docx")
    texts = [q.stem + q.answer + q.analysis + "".join(o.text for o in q.options) for q in paper.questions]
    assert sum(text.count("$") for text in texts) == 2 * 292
    assert all(question.answer and question.analysis for question in paper.questions)
    assert warnings == []


def test_headings_passages_and_a_separate_key(shared):
    files = [shared / "papers" / f"chinese_grade9_reading{end}.docx" for end in ("", "_key")]
    paper, lines, _ = split_file(*files)
    groups = {}
    for question in paper.questions:
        groups.setdefault(question.passage, []).append(question.position)
    del groups[""]
    reaches = [(group[0], group[-1]) for group in groups.values()]
    assert reaches == [(1, 2), (6, 9), (10, 13), (14, 17), (18, 19)]
    assert [question.answer for question in paper.questions if question.options] == ["A", "C", "C"]
    headings = [
        plain_text(line.source.text) for line in lines if line.role == "heading" and not line.in_key_file
    ]
    assert [text[0] for text in headings if text[1] == "、"] == [*"一二三四五"]


def test_a_table_at_the_end_of_a_question_is_no_passage(shared):
    paper, _, _ = split_file(shared / "papers" / "math_grade9_mock_omml_tables.docx")
    assert not any(question.passage for question in paper.questions)


def test_a_floating_figure_goes_to_the_question_that_speaks_of_it(shared):
    paper, _, _ = split_file(shared / "more-papers" / "tiny" / "floating_figure.docx")
    assert [("如图" in q.stem, "![](" in q.stem) for q in paper.questions] == [
        (False, False),
        (True, True),
        (False, False),
    ]


def test_every_labelled_pdf_question_is_right(shared):
    total = Counter()
    for path, key, labels in labelled_papers(shared / "more-papers"):
        if path.suffix == ".pdf":
            paper, _, warnings = split_file(path, key)
            counts, misses = score(paper, warnings, labels)
            assert misses == [], path.name
            total += counts
    assert total["right"] == 238
