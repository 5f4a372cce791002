"""An exam's marks, lined up by question across its versions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from math import fsum
from typing import Annotated

from pydantic import Field

from services.bank.questions import detail
from services.bank.schemas import QuestionDetail
from services.core.context import Context
from services.core.schemas import Id
from services.exams.entry.sittings import day_of, key_of
from services.exams.files.headings import Column
from services.papers.printings.sheets import read_sheet
from services.prep.boards import get_review
from services.schedule import access
from storage import marks
from storage.bank import questions
from storage.errors import NotFound
from storage.marks import Head, Mark
from storage.prep import Review
from storage.printings import Printing

ExamId = Annotated[Id, Field(description="From import_marks or list_exams. A review_id will also do.")]
OneClass = Annotated[Id | None, Field(description="Only this class. By default everyone who sat it.")]
# A unit's questions, and how many times the paper had asked just those before.
Key = tuple[tuple[str, ...], int]


@dataclass(frozen=True)
class Unit:
    """What has one mark: a question, or a block. It is numbered and lettered as on most pupils' papers."""

    key: Key
    first: int
    label: str
    questions: Sequence[QuestionDetail]
    # The bank's letters in their printed order, if they were moved.
    option_order: str = ""
    # The number by which its passage knows it.
    source_number: str = ""

    @property
    def is_block(self) -> bool:
        return len(self.questions) > 1

    @property
    def letters(self) -> list[str]:
        question = self.questions[0]
        return (
            ["对", "错"] if question.type == "true_false" else [option.label for option in question.options]
        )

    @property
    def answer(self) -> str:
        return "" if self.is_block else key_of(self.questions[0].answer, self.letters)

    @property
    def topics(self) -> set[str]:
        """A block's mark says something only of what all its questions are about."""
        return set.intersection(*(set(question.knowledge_ids) for question in self.questions))

    def printed(self, choice: str) -> str:
        letters = dict(zip(self.option_order, self.letters, strict=False)) if self.option_order else {}
        return "".join(sorted(letters.get(letter, letter) for letter in choice))


@dataclass(frozen=True)
class Paper:
    """One pupil's. A block's mark stands at its first question."""

    head: Head
    marks: dict[Key, Mark]
    total: float
    full: float


@dataclass(frozen=True)
class Results:
    exam: Review
    day: date
    units: list[Unit]
    # Everyone whose total can be compared, in every class.
    everyone: list[Paper]
    heads: list[Head]
    # Their marks are for other questions than most pupils'.
    set_aside: list[Head]
    full: float
    # How many questions the paper has, and how many of them have marks.
    coverage: tuple[int, int]
    class_id: str | None = None

    @cached_property
    def papers(self) -> list[Paper]:
        return [paper for paper in self.everyone if self.holds(paper.head)]

    @property
    def class_name(self) -> str:
        return next((head.class_name or "" for head in self.heads if self.class_id and self.holds(head)), "")

    def holds(self, head: Head) -> bool:
        return self.class_id in (None, head.class_id)


def load_results(ctx: Context, exam_id: str, class_id: str | None) -> Results:
    exam = get_review(ctx, exam_id)
    heads = marks.list_heads(ctx.db, exam.id, access.teacher_scope(ctx))
    if class_id and not any(head.class_id == class_id and head.seen for head in heads):
        raise NotFound(
            f"No class of yours with the id {class_id!r} sat this exam. Leave `class_id` out.",
            zh="这场考试里没有你的这个班级。",
        )
    stored = marks.list_marks(ctx.db, [head.serial for head in heads])
    present = [head for head in heads if stored[head.serial]]
    shape = {head.serial: (bool(head.marked_by), len(stored[head.serial])) for head in present}
    shapes = Counter(shape.values())
    usual = max(shapes, key=lambda each: (each[0], shapes[each], each[1]), default=None)
    papers = [_paper(head, stored[head.serial]) for head in present if shape[head.serial] == usual]
    units, printed = _units(ctx, papers)
    return Results(
        exam=exam,
        day=day_of(ctx, exam, heads),
        units=units,
        everyone=papers,
        heads=heads,
        set_aside=[head for head in present if shape[head.serial] != usual],
        full=most_common(paper.full for paper in papers),
        coverage=(printed, len({key for unit in units for key in unit.key[0]})),
        class_id=class_id,
    )


def most_common(values: Iterable[float]) -> float:
    return next((value for value, _ in Counter(values).most_common(1)), 0)


def _paper(head: Head, own: Sequence[Mark]) -> Paper:
    by_key: dict[Key, Mark] = {}
    for run in marks.in_blocks(own):
        mark, *rest = run
        if rest:
            score, full = (
                round(fsum(values), 6) for values in zip(*((m.score, m.full) for m in run), strict=True)
            )
            mark = mark._replace(score=score, full=full)
        key = (tuple(sorted(m.question_id for m in run)), 0)
        while key in by_key:
            key = (key[0], key[1] + 1)
        by_key[key] = mark
    total, full = fsum(m.score for m in by_key.values()), fsum(m.full for m in by_key.values())
    return Paper(head, by_key, round(total, 6), round(full, 6))


def _units(ctx: Context, papers: Sequence[Paper]) -> tuple[list[Unit], int]:
    """With the number of questions on the printing that most pupils held."""
    units: dict[Key, Unit] = {}
    sizes = []
    for printing_id, _ in Counter(paper.head.printing_id for paper in papers).most_common():
        own = [paper for paper in papers if paper.head.printing_id == printing_id]
        firsts = {key: mark.number for paper in own for key, mark in paper.marks.items() if key not in units}
        printing = ctx.db.get(Printing, printing_id) if printing_id else None
        sizes.append(len(set(printing.question_ids)) if printing else 0)
        labels = {unit.label for unit in units.values()}
        for unit in _printed(ctx, printing, firsts) if printing else _unprinted(ctx, firsts):
            mark = f"（{printing.code}）" if printing and unit.label in labels else ""
            units[unit.key] = replace(unit, label=unit.label + mark)
    return sorted(units.values(), key=lambda unit: (unit.first, unit.label)), next(iter(sizes), 0)


def _printed(ctx: Context, printing: Printing, firsts: dict[Key, int]) -> Iterable[Unit]:
    items = read_sheet(ctx, printing, held={}).items if firsts else []
    for key, first in firsts.items():
        last, line = first + len(key[0]) - 1, printing.items[first - 1]
        asked = [item.question for item in items[first - 1 : last]]
        yield Unit(key, first, Column(first, last).label, asked, line.option_order, line.source_number)


def _unprinted(ctx: Context, firsts: dict[Key, int]) -> Iterable[Unit]:
    """A review from before printings were recorded."""
    asked = questions.by_id(ctx.db, [key[0][0] for key in firsts])
    return (Unit(key, first, str(first), [detail(ctx, asked[key[0][0]])]) for key, first in firsts.items())
