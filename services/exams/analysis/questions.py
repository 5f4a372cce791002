"""How each question and each topic went."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import fsum
from statistics import fmean

from services.bank.schemas import BRIEF_LENGTH
from services.core.context import Context
from services.exams.analysis import statistics
from services.exams.analysis.results import Paper, Unit, most_common
from services.exams.analysis.schemas import PartFigures, QuestionFigures, TopicFigures
from services.richtext import brief
from storage.bank import knowledge
from storage.marks import Mark


def rounded(figure: float | None) -> float | None:
    return None if figure is None else round(figure, 4) + 0.0


def answered(unit: Unit, papers: Sequence[Paper]) -> tuple[list[Paper], list[Mark]]:
    """An elective, or a question of one printing, is not everyone's."""
    own = [paper for paper in papers if unit.key in paper.marks]
    return own, [paper.marks[unit.key] for paper in own]


def question_figures(unit: Unit, papers: Sequence[Paper]) -> QuestionFigures | None:
    own, marks = answered(unit, papers)
    if not own:
        return None
    totals, scores = [paper.total for paper in own], [mark.score for mark in marks]
    shares = [mark.score / mark.full for mark in marks]
    choices = Counter({unit.printed(c): n for c, n in Counter(m.choice for m in marks if m.choice).items()})
    wrong = Counter(unit.printed(mark.choice) for mark in marks if mark.choice and mark.outcome != "right")
    lost = [
        (mark.score, paper.head) for paper, mark in zip(own, marks, strict=True) if mark.outcome != "right"
    ]
    return QuestionFigures(
        number=unit.label,
        question_id=None if unit.is_block else unit.questions[0].id,
        stem_brief="" if unit.is_block else brief(unit.questions[0].stem, BRIEF_LENGTH),
        count=len(own),
        full_score=most_common(mark.full for mark in marks),
        mean=round(fmean(scores), 4),
        score_rate=round(fmean(shares), 4),
        discrimination=rounded(statistics.discrimination(shares, totals)),
        item_rest_correlation=rounded(statistics.item_rest_correlation(scores, totals)),
        key=unit.answer,
        options={x: sum(n for c, n in choices.items() if x in c) for x in unit.letters} if choices else {},
        common_wrong=max(sorted(wrong), key=wrong.__getitem__, default=""),
        parts=_parts(unit, marks),
        lost_count=len(lost),
        lost_marks=[head.student_id for _, head in sorted(lost, key=lambda each: each[0]) if head.seen],
    )


def topic_figures(ctx: Context, units: Sequence[Unit], papers: Sequence[Paper]) -> list[TopicFigures]:
    """A question's marks count for each of its topics, by today's labels. The most marks lost first."""
    under: dict[str, list[tuple[str, float, float]]] = defaultdict(list)
    for unit in units:
        if unit.topics and (marks := answered(unit, papers)[1]):
            sums = unit.label, fsum(mark.score for mark in marks), fsum(mark.full for mark in marks)
            for topic in sorted(unit.topics):
                under[topic].append(sums)
    names, found = knowledge.names(ctx.db, under), []
    for topic, rows in under.items():
        labels, scores, fulls = zip(*rows, strict=True)
        figures = TopicFigures(
            knowledge_id=topic,
            name=names[topic],
            numbers=list(labels),
            full_score=round(fsum(fulls) / len(papers), 4),
            mean=round(fsum(scores) / len(papers), 4),
            score_rate=round(fsum(scores) / fsum(fulls), 4),
        )
        found.append(figures)
    return sorted(found, key=lambda topic: topic.mean - topic.full_score)


def _parts(unit: Unit, marks: Sequence[Mark]) -> list[PartFigures]:
    """Whoever left the whole question unanswered has 0 in each part."""
    scores: dict[str, list[float]] = defaultdict(list)
    fulls: dict[str, float] = {}
    for name, score, full in (part for mark in marks for part in mark.parts or ()):
        scores[name].append(score)
        fulls |= {name: full} if full else {}
    zeros = [0.0] * sum(not mark.parts and not mark.score for mark in marks)
    return [
        PartFigures(
            number=unit.label + name,
            full_score=fulls.get(name),
            mean=round(fmean(own + zeros), 4),
            score_rate=round(fmean(own + zeros) / fulls[name], 4) if name in fulls else None,
        )
        for name, own in scores.items()
    ]
