"""What a teacher must know before trusting an exam's figures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from services.core.context import Context
from services.core.problems import Problem
from services.exams.analysis import statistics
from services.exams.analysis.pending import pending_of
from services.exams.analysis.questions import answered
from services.exams.analysis.results import Paper, Results, Unit
from services.exams.entry.recording import some_of
from storage import marks

ENOUGH_PUPILS = 30
# Fewer strong pupils than this who agree on another option are no evidence.
_ENOUGH_TO_DOUBT = 2


def cautions(ctx: Context, results: Results) -> list[Problem]:
    keys = [doubt for unit in results.units for doubt in key_doubts(unit, results.everyone)]
    return [
        *pending_of(ctx, results.exam.id).warnings(results.class_id),
        *keys,
        *limits(results),
        *_notes(ctx, results),
    ]


def key_doubts(unit: Unit, papers: Sequence[Paper]) -> Iterator[Problem]:
    if not unit.answer:
        return
    own, given = answered(unit, papers)
    label, key, about = unit.label, unit.answer, f"question {unit.label}"
    chosen = {choice: unit.printed(choice) for choice in {mark.choice for mark in given} if choice}
    if any((chosen[m.choice] == key) != (m.outcome == "right") for m in given if m.choice):
        yield Problem(
            "marks_against_key",
            f"Question {label}'s marks do not follow its key, {key}. If the key was corrected since, "
            "import them again.",
            f"第 {label} 题的分数与现在的答案 {key} 不一致。如果答案是后来改的，请重新导入成绩。",
            about=about,
        )
    strong: dict[str, float] = defaultdict(float)
    for mark, weight in zip(given, statistics.top_weights([paper.total for paper in own]), strict=True):
        # A 多选 answer that only leaves options out is caution, not disagreement.
        if mark.choice and not set(chosen[mark.choice]) < set(key):
            strong[chosen[mark.choice]] += weight
    rival = max(sorted(strong), key=strong.__getitem__, default=key)
    if strong[rival] > strong[key] and strong[rival] >= _ENOUGH_TO_DOUBT:
        yield Problem(
            "doubtful_key",
            f"In question {label} the best pupils prefer {rival} to the key, {key}. If the key is wrong, "
            "correct it with update_question, and import the marks again.",
            f"第 {label} 题的答案是 {key}，但高分学生更多选 {rival}。若答案有误，请改正后重新导入成绩。",
            about=about,
        )


def limits(results: Results) -> Iterator[Problem]:
    count, (printed, marked) = len(results.papers), results.coverage
    if 0 < count < ENOUGH_PUPILS:
        yield Problem(
            "small_class",
            f"Only {count} pupils sat it. With fewer than {ENOUGH_PUPILS}, discrimination, "
            "item_rest_correlation and alpha mean little: one pupil can turn them.",
            f"只有 {count} 人参加。不足 {ENOUGH_PUPILS} 人时，区分度、相关和信度都不可靠。",
        )
    if count and not results.papers[0].head.marked_by:
        message = "Only right and wrong were recorded, so each question counts as one mark."
        yield Problem("right_and_wrong", message, "只登记了对错，所以每题按 1 分计。")
    if 0 < marked < printed:
        yield Problem(
            "questions_unmarked",
            f"Only {marked} of the paper's {printed} questions have marks. Full marks: {results.full:g}.",
            f"试卷有 {printed} 题，其中 {marked} 题有分数。总分只算这些题，满分 {results.full:g}。",
        )
    if blocks := some_of(unit.label for unit in results.units if unit.is_block):
        yield Problem(
            "blocks",
            f"Questions {blocks} have one mark together. Which of them a pupil missed is unknown, so they "
            "are in no review lesson, and in a mistake sheet only if all were missed.",
            f"第 {blocks} 题只有合计分，不知道错的是哪一题，所以不进讲评；除非全错，也不进错题本。",
        )
    if aside := [head for head in results.set_aside if results.holds(head)]:
        names = some_of(head.name for head in aside if head.seen)
        yield Problem(
            "set_aside",
            f"{len(aside)} pupils have marks for other questions than most, and are in no figure. {names}",
            f"有 {len(aside)} 人登记的题目与其他人不一样（多半是没登完），没有计入统计。{names}",
        )


def _notes(ctx: Context, results: Results) -> Iterator[Problem]:
    """An import's doubts are for whoever made it, and for those who see the student concerned."""
    heads = {head.student_id: head for head in results.heads}
    for note in marks.list_notes(ctx.db, results.exam.id):
        head, is_own = heads.get(note.about), ctx.actor.is_admin or note.owner_id == ctx.actor.id
        if (head.seen and results.holds(head)) if head else is_own:
            yield Problem("from_import", note.message, note.zh)
