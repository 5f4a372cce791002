import json
import re

import pytest

from services.documents.reading import read_document
from services.importing.splitting.lines import plain
from tests.support.splitting import split_paper

# Each paper, with the number of its Word equations that convert.
PAPERS = {
    "chem_2023_fujian_omml_endkey": 292,
    "math_grade9_mock_omml_tables": 301,
    "chem_2023_gaokao_malformed_xml": 161,
    "physics_handout_equation3": 78,
    "physics_2023_gaokao_mathtype_inline": 90,
    "chem_2023_fujian_mathtype_inline": 292,
    "bio_2024_mock_autonumbered": 0,
    "chem_2022_guangzhou_options_in_tables": 1,
    "chinese_grade9_reading": 0,
    "english_short_quiz": 0,
}


def read(shared, name):
    return read_document(name, (shared / "papers" / f"{name}.docx").read_bytes())


def squeezed(text):
    return re.sub(r"\s", "", plain(text))


@pytest.mark.parametrize("name", PAPERS)
def test_a_real_paper_splits_as_labelled(shared, name):
    truth = json.loads((shared / "papers" / "truth.json").read_text("utf-8"))["files"][f"{name}.docx"]
    document = read(shared, name)
    assert document.formulas_found == truth["omml"] + truth["mathtype"]
    assert document.formulas_converted >= PAPERS[name]
    assert document.text.count("![](") >= truth["pictures"] - truth["pictures_that_are_characters"]
    assert "picture_unread" not in [warning.code for warning in document.warnings]
    questions = split_paper(document.text).questions
    for question, labelled in zip(questions, truth["every_question"], strict=True):
        assert squeezed(labelled["stem_fragment"] or "") in squeezed(question.stem)
        assert len(question.options) == labelled["options"]
        assert labelled["choice_answer"] in (None, question.answer)


def test_every_formula_of_a_paper_with_an_end_key_reaches_a_question(shared):
    document = read(shared, "chem_2023_fujian_omml_endkey")
    paper = split_paper(document.text)
    texts = [
        text for q in paper.questions for text in (q.stem, q.answer, q.analysis, *dict(q.options).values())
    ]
    assert sum(text.count("$") for text in texts) == 2 * 292
    assert all(question.answer and question.analysis for question in paper.questions)
    assert document.warnings + paper.warnings == []


def test_passages_and_a_separate_key(shared):
    paper = split_paper(
        read(shared, "chinese_grade9_reading").text, read(shared, "chinese_grade9_reading_key").text
    )
    groups = {}
    for question in paper.questions:
        groups.setdefault(question.passage, []).append(question.position)
    del groups[""]
    assert [(group[0], group[-1]) for group in groups.values()] == [
        (1, 2),
        (6, 9),
        (10, 13),
        (14, 17),
        (18, 19),
    ]
    assert [question.answer for question in paper.questions if question.options] == ["A", "C", "C"]
