"""What a paper's own words contradict: marks inside a stem, and numbers in a heading."""

import re
from collections.abc import Iterator, Sequence

from services.core.problems import Problem
from services.papers import headings
from services.papers.loading import Item, Section, structure_of
from services.papers.structure import Span
from services.richtext import BLANK

_POINTS = r"(\d+(?:\.\d+)?)\s*分"
_MARK = re.compile(rf"[（(]\s*(?:本小?题)?(?:满分|共)?\s*{_POINTS}\s*[）)]")
_EACH_BLANK = re.compile(rf"[（(]\s*每空\s*{_POINTS}\s*[）)]")
_FULL_MARKS = re.compile(rf"全部?选对的?得\s*{_POINTS}")


def doubts_about(sections: Sequence[Section]) -> list[Problem]:
    """`position` is the question's number in the order of `sections`."""
    items, structure = [item for section in sections for item in section.items], structure_of(sections)
    found = [doubt for span in structure.spans for doubt in _in_heading(span, items)]
    return found + [doubt for number, item in enumerate(items, 1) for doubt in _in_stem(item, number)]


def _in_stem(item: Item, number: int) -> Iterator[Problem]:
    stem = item.question.stem
    marks = [float(mark) for mark in _MARK.findall(stem)]
    if not marks and len(each := _EACH_BLANK.findall(stem)) == 1:
        marks = [float(each[0])] * stem.count(BLANK)
    # The first may be the whole question's, and a part's may be followed by those of its own parts.
    if item.score is None or not marks or item.score in _totals(marks):
        return
    yield Problem(
        "marks_in_stem",
        f"Question {number} scores {item.score:g}, but the marks in its stem add up to {sum(marks):g}. "
        "Change the score, or correct the stem with update_question.",
        f"本题 {item.score:g} 分，但题干里标的分数合计 {sum(marks):g} 分。",
        position=number,
        about=item.question.id,
    )


def _totals(marks: list[float]) -> set[float]:
    """The sum of them all, and the sum without each mark that the next ones add up to."""
    subtotals = [
        mark
        for at, mark in enumerate(marks)
        if any(sum(marks[at + 1 : end]) == mark for end in range(at + 3, len(marks) + 1))
    ]
    return {round(sum(marks), 2), round(sum(marks) - sum(subtotals), 2)}


def _in_heading(span: Span, items: list[Item]) -> Iterator[Problem]:
    words, first = headings.without_arithmetic(span.words), span.rows.start + 1
    named, about = headings.numbers_named(words), items[first - 1].question.id
    if any(number - 1 not in span.rows for number in named):
        printed = f"{first}–{span.rows.stop}" if len(span.rows) > 1 else str(first)
        yield Problem(
            "numbers_in_heading",
            f"The heading {words[:60]!r} names other numbers than its questions have ({printed}). "
            "Reword it with update_paper's `sections`.",
            f"上方标题里提到的题号，与它下面的题（{printed}）对不上。",
            position=first,
            about=about,
        )
    unread = headings.unread_figures(span.words)
    if unread and any(items[at].score is not None for at in span.rows):
        yield Problem(
            "unread_heading",
            f"The heading {words[:60]!r} has figures that cannot be checked against its questions, and print "
            f"as written: {', '.join(unread)}. Check them, or reword it with update_paper's `sections`.",
            f"上方标题里的“{'、'.join(unread)}”无法自动核对，会照原样印出，请确认它与现在的题数、分值相符。",
            position=first,
            about=about,
        )
    full = _FULL_MARKS.search(words)
    several = {items[at].score for at in span.rows if items[at].question.type == "multiple_choice"}
    if full and several - {None, float(full[1])}:
        yield Problem(
            "marks_in_heading",
            f"The heading says {full[0]!r}, but its questions score otherwise. "
            "Reword it with update_paper's `sections`.",
            f"上方标题写着“{full[0]}”，与题目现在的分值不符。",
            position=first,
            about=about,
        )
