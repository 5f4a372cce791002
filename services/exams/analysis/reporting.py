"""An exam's report, and the list of exams."""

import datetime
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum, sqrt
from statistics import fmean, median
from typing import Annotated, Any

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Listing, Model, Page, PageSize
from services.exams.analysis import statistics
from services.exams.analysis.cautions import cautions
from services.exams.analysis.pupils import SMALLEST_GROUP, by_class, student_figures
from services.exams.analysis.questions import question_figures, rounded, topic_figures
from services.exams.analysis.results import ExamId, OneClass, Paper, Results, load_results
from services.exams.analysis.schemas import Band, ClassFigures, ExamReport, Summary
from services.exams.entry.schemas import Pupil
from services.schedule import access
from storage import marks

_BANDS = 10
PassLine = Annotated[float, Field(gt=0, le=1, description="The share of full marks that passes (及格).")]
ExcellenceLine = Annotated[float, Field(gt=0, le=1, description="The share that is excellent (优秀).")]


@dataclass(frozen=True)
class Lines:
    passing: float = 0.6
    excellent: float = 0.85


class ListedExam(Model):
    exam_id: str
    paper_id: str | None
    name: str
    date: datetime.date | None
    count: int


@operation(access="teacher")
def list_exams(ctx: Context, *, page: Page = 1, page_size: PageSize = 20) -> Listing[ListedExam]:
    """List the exams that you entered or that your classes sat, the latest first."""
    total, found = marks.list_exams(ctx.db, access.teacher_scope(ctx), (page - 1) * page_size, page_size)
    counts = marks.count_sheets(ctx.db, [exam.id for exam in found])
    items = [
        ListedExam(exam_id=e.id, paper_id=e.paper_id, name=e.title, date=e.held_on, count=counts.get(e.id, 0))
        for e in found
    ]
    return Listing[ListedExam](total=total, items=items)


@operation(access="teacher")
def get_exam_report(
    ctx: Context,
    *,
    exam_id: ExamId,
    class_id: OneClass = None,
    pass_line: PassLine = Lines.passing,
    excellence_line: ExcellenceLine = Lines.excellent,
) -> ExamReport:
    """Analyse an exam: its spread and reliability, classes side by side, each question, topic and pupil.

    Tell the teacher `warnings` first: one may say that a key is wrong. `view_url` has the charts, and
    export_exam_report the files. Next: build_review_lesson, build_mistake_paper, build_parent_reports.
    """
    return report_of(ctx, load_results(ctx, exam_id, class_id), Lines(pass_line, excellence_line))


def report_of(ctx: Context, results: Results, lines: Lines) -> ExamReport:
    exam, papers = results.exam, results.papers
    asked = [(unit, figures) for unit in results.units if (figures := question_figures(unit, papers))]
    unlabelled = fsum(figures.full_score * figures.count for unit, figures in asked if not unit.topics)
    return ExamReport(
        exam_id=exam.id,
        paper_id=exam.paper_id,
        name=exam.title,
        date=results.day,
        class_name=results.class_name,
        warnings=cautions(ctx, results),
        summary=_summary(results, lines),
        questions=[figures for _, figures in asked],
        topics=topic_figures(ctx, results.units, papers),
        unlabelled_score=round(unlabelled / max(len(papers), 1), 2),
        students=student_figures(ctx, results),
        absent=[
            Pupil(student_id=head.student_id, name=head.name)
            for head in results.heads
            if head.absent and head.seen and results.holds(head)
        ],
        view_url=page_of(ctx, results),
    )


def page_of(ctx: Context, results: Results, below: str = "") -> str:
    return ctx.url(
        f"/exams/{results.exam.id}{below}" + f"?class_id={results.class_id}" * bool(results.class_id)
    )


def _summary(results: Results, lines: Lines) -> Summary:
    papers, full = results.papers, results.full
    totals = [paper.total for paper in papers]
    tenths = Counter(min(int(round(_BANDS * paper.total / paper.full, 6)), _BANDS - 1) for paper in papers)
    return Summary(
        **_figures(papers, lines),
        absent=sum(head.absent for head in results.heads if results.holds(head)),
        full_score=round(full, 2),
        highest=rounded(max(totals, default=None)),
        lowest=rounded(min(totals, default=None)),
        alpha=rounded(statistics.alpha(_items(results))) if papers else None,
        pass_score=round(lines.passing * full, 2),
        excellence_score=round(lines.excellent * full, 2),
        bands=[
            Band(low=round(full * at / _BANDS, 2), high=round(full * (at + 1) / _BANDS, 2), count=tenths[at])
            for at in range(_BANDS * bool(papers))
        ],
        classes=_classes(results, lines),
    )


def _figures(papers: Sequence[Paper], lines: Lines) -> dict[str, Any]:
    if not (totals := [paper.total for paper in papers]):
        return {"count": 0}

    def reaching(line: float) -> float:
        return round(fmean(paper.total >= round(line * paper.full, 6) for paper in papers), 4)

    return {
        "count": len(totals),
        "mean": round(fmean(totals), 4),
        "median": round(median(totals), 4),
        "stdev": round(sqrt(statistics.variance(totals)), 4),
        "pass_rate": reaching(lines.passing),
        "excellence_rate": reaching(lines.excellent),
    }


def _items(results: Results) -> list[list[float]]:
    """What not everyone answered, such as the electives, is one item together."""
    papers = results.papers
    shared = [unit.key for unit in results.units if all(unit.key in paper.marks for paper in papers)]
    items = [[paper.marks[key].score for paper in papers] for key in shared]
    if all(len(paper.marks) == len(shared) for paper in papers):
        return items
    rest = [round(paper.total - fsum(paper.marks[key].score for key in shared), 6) for paper in papers]
    return [*items, rest]


def _classes(results: Results, lines: Lines) -> list[ClassFigures]:
    names = {head.class_id: head.class_name or "未分班" for head in results.heads}
    own = {head.class_id for head in results.heads if head.seen}
    absent, groups = (
        Counter(head.class_id for head in results.heads if head.absent),
        by_class(results.everyone),
    )
    return [
        ClassFigures(
            class_id=key if key in own else None,
            name=name,
            absent=absent[key],
            **_figures(groups[key], lines)
            if key in own or len(groups[key]) >= SMALLEST_GROUP
            else {"count": len(groups[key])},
        )
        for key, name in sorted(names.items(), key=lambda named: (len(named[1]), named[1]))
    ]
