"""Where each pupil stands, and stood."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from services.core.context import Context
from services.exams.analysis import statistics
from services.exams.analysis.results import Paper, Results, most_common
from services.exams.analysis.schemas import Earlier, StudentFigures
from services.schedule import access
from storage import marks
from storage.marks import Total

# With fewer, a mean would tell one pupil another's marks.
SMALLEST_GROUP = 3
_EARLIER_EXAMS = 5


def student_figures(ctx: Context, results: Results) -> list[StudentFigures]:
    """Only those whom the caller may see, by rank."""
    shown = sorted((p for p in results.papers if p.head.seen), key=lambda p: (-p.total, p.head.serial))
    classes = by_class(results.everyone)
    overall = statistics.ranks([paper.total for paper in results.everyone])
    in_class = {key: statistics.ranks([paper.total for paper in own]) for key, own in classes.items()}
    means = {key: _mean([paper.total for paper in own]) for key, own in classes.items()}
    earlier, exam = _earlier(ctx, results, [paper.head.student_id for paper in shown]), results.exam
    return [
        StudentFigures(
            student_id=paper.head.student_id,
            name=paper.head.name,
            student_no=paper.head.student_no,
            class_name=paper.head.class_name or "",
            score=round(paper.total, 2),
            rank=overall[paper.total],
            class_rank=in_class[paper.head.class_id][paper.total],
            trend=[
                *earlier[paper.head.student_id],
                Earlier(
                    exam_id=exam.id,
                    name=exam.title,
                    date=results.day,
                    score=round(paper.total, 2),
                    full_score=round(paper.full, 2),
                    class_mean=means[paper.head.class_id],
                ),
            ],
        )
        for paper in shown
    ]


def by_class(papers: Sequence[Paper]) -> dict[str | None, list[Paper]]:
    classes: dict[str | None, list[Paper]] = defaultdict(list)
    for paper in papers:
        classes[paper.head.class_id].append(paper)
    return classes


def _mean(totals: Sequence[float]) -> float | None:
    return round(fmean(totals), 2) if len(totals) >= SMALLEST_GROUP else None


def _earlier(ctx: Context, results: Results, student_ids: list[str]) -> dict[str, list[Earlier]]:
    """A total that lacks some of its exam's questions is no point of a trend."""
    groups: dict[tuple[str, str | None], list[Total]] = defaultdict(list)
    if results.exam.held_on:
        scope = access.teacher_scope(ctx)
        for total in marks.list_earlier(ctx.db, results.exam, student_ids, scope, _EARLIER_EXAMS):
            groups[total.review_id, total.class_id].append(total)
    found: dict[str, list[Earlier]] = defaultdict(list)
    for totals in groups.values():
        full = most_common(round(total.full, 2) for total in totals)
        whole = [total for total in totals if round(total.full, 2) == full]
        mean = _mean([total.score for total in whole])
        for t in whole:
            point = {"exam_id": t.review_id, "name": t.title, "date": t.held_on, "score": round(t.score, 2)}
            found[t.student_id].append(Earlier(**point, full_score=full, class_mean=mean))
    return found
