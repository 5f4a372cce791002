"""The two charts of an exam's report."""

import io
from collections.abc import Sequence
from typing import Literal

from services.core.context import Context
from services.core.operation import operation
from services.core.workers import PRINTING
from services.exams.analysis.reporting import get_exam_report
from services.exams.analysis.results import ExamId, OneClass
from services.exams.analysis.schemas import Band, ExamReport, QuestionFigures
from services.printing.axes import AMBER, GREEN, GRID, RED, axes_for

Chart = Literal["bands", "questions"]
_MOST_LABELS = 30


@operation(access="teacher", slow=True)
def draw_exam_chart(ctx: Context, *, exam_id: ExamId, class_id: OneClass = None, chart: Chart) -> bytes:
    """As PNG."""
    with ctx.transaction() as tx:
        report = get_exam_report(tx, exam_id=exam_id, class_id=class_id)
    return drawn(report, chart)


def drawn(report: ExamReport, chart: Chart) -> bytes:
    if chart == "bands":
        return PRINTING.run(draw_bands, report.summary.bands)
    return PRINTING.run(draw_questions, report.questions)


def draw_bands(bands: Sequence[Band]) -> bytes:
    picture = io.BytesIO()
    with axes_for(picture, 2.4, 5.6) as axes:
        bars = axes.bar(range(len(bands)), [band.count for band in bands], 0.92, align="edge", color=GREEN)
        axes.bar_label(bars, [f"{band.count} 人" * bool(band.count) for band in bands], fontsize=9)
        edges = [*(band.low for band in bands), *(band.high for band in bands[-1:])]
        axes.set_xticks([at - 0.04 for at in range(len(edges))], [f"{edge:g}" for edge in edges])
        axes.set_yticks([])
        axes.axhline(0, color=GRID)
    return picture.getvalue()


def draw_questions(questions: Sequence[QuestionFigures]) -> bytes:
    picture, rates = io.BytesIO(), [100 * question.score_rate for question in questions]
    with axes_for(picture, 2.4, 5.6) as axes:
        colours = [RED if rate < 40 else AMBER if rate < 70 else GREEN for rate in rates]
        axes.bar(range(len(rates)), rates, 0.7, color=colours, zorder=2)
        labelled = range(0, len(rates), len(rates) // _MOST_LABELS + 1)
        axes.set_xticks(labelled, [questions[at].number for at in labelled], fontsize=7.5)
        axes.set_yticks(range(0, 101, 25), [f"{share}%" for share in range(0, 101, 25)])
        axes.margins(x=0.01)
        axes.grid(axis="y", color=GRID)
    return picture.getvalue()
