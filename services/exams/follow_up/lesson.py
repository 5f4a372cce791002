"""The review lesson (讲评): the questions that cost most, each with a fresh one like it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from services.bank.questions import detail
from services.bank.schemas import QuestionDetail
from services.core.context import Context
from services.core.dates import day_in_words
from services.core.operation import operation
from services.core.problems import Problem
from services.core.schemas import Model, Written
from services.exams.analysis.cautions import key_doubts
from services.exams.analysis.pending import pending_of
from services.exams.analysis.questions import question_figures
from services.exams.analysis.reporting import page_of
from services.exams.analysis.results import ExamId, OneClass, Results, Unit, load_results
from services.exams.analysis.schemas import QuestionFigures
from services.papers.exports.typesetting import EDITION_SUFFIXES, question_block, several_lead
from services.papers.gaps import gap_lead, gap_numbers
from services.papers.given import record_given
from services.prep import practice
from services.prep.handouts import PrintedCopy, PrintFormat, printed_copy
from services.prep.practice import BASIS_NAMES, Basis, Practice, Similar
from services.printing import Block, Note, Printout, PrintWarning, Text, print_out
from services.richtext import escape
from services.schedule.deadlines import CALENDAR_LOCK
from storage import given
from storage.bank import questions
from storage.errors import InvalidInput, NotFound
from storage.marks import ReviewLesson

_MOST_NAMED = 60


@dataclass(frozen=True)
class Follower:
    question: QuestionDetail
    basis: Basis
    # Which gap of its passage it asks for, if any.
    lead: str


@dataclass(frozen=True)
class Step:
    unit: Unit
    figures: QuestionFigures
    followers: list[Follower]
    names: list[str]
    doubts: list[Problem]

    @property
    def question(self) -> QuestionDetail:
        return self.unit.questions[0]

    @property
    def lead(self) -> str:
        gap = gap_lead(self.question.passage, self.unit.source_number, self.unit.first)
        return gap + several_lead(self.question)

    @property
    def facts(self) -> str:
        f = self.figures
        parts = "，".join(f"{p.number} 平均 {p.mean:.1f} 分" for p in f.parts)
        wrong = f"，最常见的错选是 {f.common_wrong}" * bool(f.common_wrong)
        rate = f"满分 {f.full_score:g} 分，得分率 {f.score_rate:.0%}，{f.lost_count} 人失分{wrong}。"
        return rate + f"{parts}。" * bool(parts)


@dataclass(frozen=True)
class Lesson:
    title: str
    report_url: str
    steps: list[Step]


class LessonQuestion(Model):
    number: str
    question_id: str
    score_rate: float
    common_wrong: str
    similar: list[Similar]


class BuiltLesson(Written):
    questions: list[LessonQuestion] = Field(description="In the paper's order.")
    student: PrintedCopy = Field(description="The handout: the questions, with room to redo them.")
    teacher: PrintedCopy = Field(description="With rates, common errors, who lost marks, and solutions.")
    warnings: list[PrintWarning]


@operation(access="teacher", write=True, slow=True)
def build_review_lesson(
    ctx: Context,
    *,
    exam_id: ExamId,
    class_id: OneClass = None,
    count: Annotated[int, Field(ge=1, le=40, description="How many questions to go over.")] = 8,
    similar: Annotated[int, Field(ge=0, le=3, description="Unseen questions to follow each.")] = 1,
    format: PrintFormat = "pdf",
) -> BuiltLesson:
    """Make the review lesson (讲评) of an exam: the questions on which most marks were lost, under their own
    numbers, each with its rate, common wrong option, solution and a fresh similar question.

    Give the teacher both files, and `view_url` to project. Building again replaces your lesson of that exam.
    """
    record_id = f"{exam_id} lesson {ctx.actor.id} {class_id or ''}"
    with ctx.transaction() as tx:
        results = load_results(tx, exam_id, class_id)
        picks = _pick(tx, results, count, similar, record_id)
    found = [each for own in picks.values() for each in own]
    with ctx.transaction(write=True) as tx:
        tx.lock(CALENDAR_LOCK)
        stored = [{"number": label, "similar": [s.model_dump() for s in own]} for label, own in picks.items()]
        tx.db.merge(
            ReviewLesson(review_id=exam_id, owner_id=tx.actor.id, class_id=class_id or "", picks=stored)
        )
        taught = [head for head in results.heads if head.seen and results.holds(head)]
        targets = {key for head in taught for key in (head.student_id, head.class_id) if key}
        record_given(tx, record_id, targets, [each.question_id for each in found])
        lesson = _lesson(tx, results, picks)
        pending = list(pending_of(tx, exam_id).unfinished(class_id))
        tx.audit(f"made the review lesson of {exam_id}")
    copies, warnings = {}, []
    for edition in ("student", "teacher"):
        out = Printout(
            lesson.title + EDITION_SUFFIXES[edition],
            list(_blocks(lesson, edition)),
            day_in_words(results.day),
        )
        printed = print_out(ctx, [replace(out, name_line=edition == "student")], format)
        copies[edition], warnings = printed_copy(ctx, out, printed, format), printed.warnings
    return BuiltLesson(
        questions=[
            LessonQuestion(
                number=step.unit.label,
                question_id=step.question.id,
                score_rate=step.figures.score_rate,
                common_wrong=step.figures.common_wrong,
                similar=picks[step.unit.label],
            )
            for step in lesson.steps
        ],
        **copies,
        warnings=[
            *map(PrintWarning.of, pending),
            *(PrintWarning.of(doubt) for step in lesson.steps for doubt in step.doubts),
            *practice.cautions(found, similar * len(picks) - len(found)),
            *warnings,
        ],
        view_url=page_of(ctx, results, "/lesson"),
    )


@operation(access="teacher")
def load_lesson(ctx: Context, *, exam_id: ExamId, class_id: OneClass = None) -> Lesson:
    """The caller's lesson as it was built, with today's figures."""
    results = load_results(ctx, exam_id, class_id)
    if (stored := ctx.db.get(ReviewLesson, (exam_id, ctx.actor.id, class_id or ""))) is None:
        raise NotFound("Call build_review_lesson first.", zh="还没有这场考试的讲评，请先在成绩分析页生成。")
    picks = {pick["number"]: list(map(Similar.model_validate, pick["similar"])) for pick in stored.picks}
    return _lesson(ctx, results, picks)


@operation(access="teacher")
def has_lesson(ctx: Context, *, exam_id: ExamId, class_id: OneClass = None) -> bool:
    """Whether there is one to project."""
    return ctx.db.get(ReviewLesson, (exam_id, ctx.actor.id, class_id or "")) is not None


def _pick(
    ctx: Context, results: Results, count: int, similar: int, record_id: str
) -> dict[str, list[Similar]]:
    papers = results.papers
    marked = [
        (unit, f) for unit in results.units if not unit.is_block and (f := question_figures(unit, papers))
    ]
    losses = {unit.label: (f.full_score - f.mean) * f.count for unit, f in marked if f.lost_count}
    if not losses:
        raise InvalidInput(
            "No mark was lost on any single question, so there is nothing to go over.",
            zh="没有失分的题，不需要讲评。",
        )
    costly = sorted(losses, key=lambda label: -losses[label])[:count]
    units = [unit for unit, _ in marked if unit.label in costly]
    asked, finder = questions.by_id(ctx.db, [unit.questions[0].id for unit in units]), Practice()
    without = {key for unit in results.units for key in unit.key[0]}
    for target in {paper.head.class_id or paper.head.student_id for paper in papers if paper.head.seen}:
        without |= given.list_given(ctx.db, target, but_for=record_id)
    picks = {}
    for unit in units:
        picks[unit.label] = finder.follow(ctx, asked[unit.questions[0].id], similar, without)
        without.update(each.question_id for each in picks[unit.label])
    return picks


def _lesson(ctx: Context, results: Results, picks: dict[str, list[Similar]]) -> Lesson:
    fresh = questions.by_id(ctx.db, [each.question_id for own in picks.values() for each in own])
    gaps = gap_numbers(ctx, {key: question.passage for key, question in fresh.items()})
    names, steps = {head.student_id: head.name for head in results.heads}, []
    for unit in results.units:
        if unit.label in picks and (figures := question_figures(unit, results.papers)):
            followers = []
            for each in picks[unit.label]:
                question = detail(ctx, fresh[each.question_id])
                lead = gap_lead(question.passage, gaps.get(question.id, "0"), 0) + several_lead(question)
                followers.append(Follower(question, each.basis, lead))
            doubts = list(key_doubts(unit, results.everyone))
            steps.append(Step(unit, figures, followers, [names[key] for key in figures.lost_marks], doubts))
    return Lesson(f"{results.exam.title}{results.class_name}讲评", page_of(ctx, results), steps)


def _blocks(lesson: Lesson, edition: str) -> Iterator[Block]:
    passage = ""
    for step in lesson.steps:
        lead = f"（得分率 {step.figures.score_rate:.0%}）{step.lead}"
        names = escape("、".join(step.names[:_MOST_NAMED])) + "等" * (len(step.names) > _MOST_NAMED)
        notes = [
            *(Note("注意", doubt.zh) for doubt in step.doubts),
            Note("作答", step.facts),
            Note("失分", names),
        ]
        shown = [(f"{step.unit.label}.", step.question, lead, notes)]
        for each in step.followers:
            shown.append(("练", each.question, each.lead, [Note("选题依据", BASIS_NAMES[each.basis])]))
        for number, question, words, remarks in shown:
            if question.passage and question.passage != passage:
                yield Text(question.printed("passage"))
            passage = question.passage
            block = question_block(question, 0, edition, step.figures.full_score, words)
            yield replace(
                block, number=number, notes=[*remarks, *block.notes] if edition == "teacher" else ()
            )
