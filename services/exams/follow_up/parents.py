"""What each parent is told of an exam: a message, and a report of one page. Neither names another child."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.dates import day_in_words
from services.core.names import number_key
from services.core.operation import operation
from services.core.problems import Problem
from services.core.schemas import Id, Written
from services.exams.analysis.cautions import key_doubts, limits
from services.exams.analysis.pending import pending_of
from services.exams.analysis.pupils import by_class, student_figures
from services.exams.analysis.questions import topic_figures
from services.exams.analysis.reporting import page_of
from services.exams.analysis.results import ExamId, OneClass, Results, load_results
from services.exams.analysis.schemas import Earlier, StudentFigures, TopicFigures
from services.exams.entry.recording import some_of
from services.exams.entry.schemas import Pupil
from services.exams.files.headings import Column
from services.exams.wording import table
from services.files import store
from services.prep.handouts import PrintFormat
from services.prep.messages import Occasion
from services.prep.reviewing import ParentMessage
from services.printing import MEDIA_TYPES, Block, Heading, Printout, PrintWarning, Text, print_out
from services.richtext import escape
from services.sheets import Share
from storage.errors import InvalidInput, NotFound, TooLarge

MOST_REPORTS = 500
_IN_A_MESSAGE, _ON_A_PAGE = 3, 6
# A smaller change against the class, as a share of full marks, is noise.
_A_CHANGE = 0.03
Ranks = Annotated[bool, Field(description="Tell the child's rank. Only if the teacher asks for it.")]


@dataclass(frozen=True)
class Standing:
    """One child's result, with nothing that their parent may not read."""

    student: StudentFigures
    trend: list[Earlier]
    rank: str
    # The most marks lost first.
    topics: list[TopicFigures]
    # Each question that lost marks, the most first: its number on the child's paper, score and full mark.
    losses: list[tuple[str, float, float]]

    @property
    def now(self) -> Earlier:
        return self.trend[-1]

    @property
    def weak(self) -> list[TopicFigures]:
        return [topic for topic in self.topics if topic.score_rate < 1]


@dataclass(frozen=True)
class Messages:
    title: str
    report_url: str
    items: list[ParentMessage]
    without_marks: list[str]
    doubts: list[str]


class ParentReports(Written):
    messages: list[ParentMessage] = Field(description="Hand each to that child's parent alone.")
    without_marks: list[Pupil] = Field(description="Absent, or not wholly marked: they get none.")
    url: str = Field(description="All the reports in one file, a page each.")
    file: str
    path: str | None = None
    pages: int | None
    warnings: list[PrintWarning]


@operation(access="teacher", write=True, slow=True, destructive=False)
def build_parent_reports(
    ctx: Context,
    *,
    exam_id: ExamId,
    class_id: OneClass = None,
    student_id: Annotated[Id | None, Field(description="Only this student.")] = None,
    ranks: Ranks = False,
    duplex: Annotated[
        bool, Field(description="Leave each back blank, for a printer that prints both sides.")
    ] = False,
    format: PrintFormat = "pdf",
) -> ParentReports:
    """Write each parent's message and one-page report of an exam: the score, the class's mean, the trend, and
    the topics on which most marks were lost. Neither names another child.
    """
    with ctx.transaction() as tx:
        results = load_results(tx, exam_id, class_id)
        standings = _standings(tx, results, student_id, ranks=ranks)
        doubts = [PrintWarning.of(doubt) for doubt in _doubts(tx, results)]
    outs = [
        Printout(
            f"{s.student.name}的成绩报告",
            list(_blocks(s)),
            f"{s.now.name}　　{day_in_words(results.day)}",
            own_sheet=duplex,
        )
        for s in standings
    ]
    printed, whose = (
        print_out(ctx, outs, format),
        standings[0].student.name if student_id else results.class_name,
    )
    with ctx.transaction(write=True) as tx:
        tx.audit(f"made {len(standings)} parents' reports of {exam_id}")
        name = f"{results.exam.title}{whose}家长报告.{format}"
        exported = store.export(tx, printed.data, name=name, media_type=MEDIA_TYPES[format])
    return ParentReports(
        messages=list(map(_message, standings)),
        without_marks=[] if student_id else _without_marks(results),
        **dict(exported),
        pages=printed.pages,
        warnings=doubts + printed.warnings,
        view_url=page_of(ctx, results, "/parents") + ("&" if class_id else "?") * ranks + "ranks=1" * ranks,
    )


@operation(access="teacher")
def load_messages(
    ctx: Context, *, exam_id: ExamId, class_id: OneClass = None, ranks: Ranks = False
) -> Messages:
    """For the page from which they are copied."""
    results = load_results(ctx, exam_id, class_id)
    return Messages(
        results.exam.title + results.class_name,
        page_of(ctx, results),
        list(map(_message, _standings(ctx, results, None, ranks=ranks))),
        [pupil.name for pupil in _without_marks(results)],
        [doubt.zh for doubt in _doubts(ctx, results)],
    )


def _doubts(ctx: Context, results: Results) -> list[Problem]:
    """What would make a message untrue."""
    found = list(pending_of(ctx, results.exam.id).unfinished(results.class_id))
    found += [doubt for unit in results.units for doubt in key_doubts(unit, results.everyone)]
    found += [limit for limit in limits(results) if limit.code in ("right_and_wrong", "questions_unmarked")]
    if numbers := some_of(unit.label for unit in results.units if not unit.topics):
        message = f"Questions {numbers} have no topic, so the topics told to parents leave their marks out."
        zh = f"第 {numbers} 题没有知识点，所以告诉家长的知识点里不含这些题的失分。"
        found.append(Problem("topics_missing", message, zh))
    return found


def _without_marks(results: Results) -> list[Pupil]:
    heads = [*(head for head in results.heads if head.absent), *results.set_aside]
    return [Pupil(student_id=h.student_id, name=h.name) for h in heads if h.seen and results.holds(h)]


def _standings(ctx: Context, results: Results, student_id: str | None, *, ranks: bool) -> list[Standing]:
    """By class and student number: the order of a pile of reports must not be a ranking."""
    students = [s for s in student_figures(ctx, results) if student_id in (None, s.student_id)]
    if student_id and not students:
        raise NotFound(f"No student of yours with the id {student_id!r} has marks in this exam.")
    if not students:
        raise InvalidInput("None of your students has marks in this exam.", zh="还没有学生的成绩。")
    if len(students) > MOST_REPORTS:
        raise TooLarge(
            f"At most {MOST_REPORTS} reports at once. Give `class_id`.", zh="人数太多，请按班级生成。"
        )
    papers, sizes = {p.head.student_id: p for p in results.papers}, by_class(results.everyone)
    occasion = Occasion(
        results.exam.title, "", results.exam.teacher_note, {h.name for h in results.heads}, {}
    )
    found = []
    for student in sorted(students, key=lambda s: (s.class_name, number_key(s.student_no), s.name)):
        paper, child = papers[student.student_id], student.name
        trend = [
            p.model_copy(update={"name": "考试"}) if occasion.objection(p.name, child) else p
            for p in student.trend
        ]
        rank = f"班内第 {student.class_rank} 名（共 {len(sizes[paper.head.class_id])} 人）"
        rank += f"，全体第 {student.rank} 名（共 {len(results.everyone)} 人）" * (len(sizes) > 1)
        topics = [
            t for t in topic_figures(ctx, results.units, [paper]) if not occasion.objection(t.name, child)
        ]
        lost = sorted(paper.marks.items(), key=lambda each: each[1].score - each[1].full)
        losses = [
            (Column(mark.number, mark.number + len(key[0]) - 1).label, mark.score, mark.full)
            for key, mark in lost
            if mark.outcome != "right"
        ]
        found.append(Standing(student, trend, rank * ranks, topics, losses))
    return found


def _message(standing: Standing) -> ParentMessage:
    student, now = standing.student, standing.now
    title = f"「{now.name}」" if now.name != "考试" else "考试"
    lines = [
        f"{student.name}家长您好，跟您反馈一下孩子{now.date.month}月{now.date.day}日{title}的情况。",
        _score(standing),
        _change(standing.trend),
    ]
    if strong := [topic.name for topic in standing.topics if topic.score_rate == 1][:_IN_A_MESSAGE]:
        lines.append(f"{'、'.join(strong)}的题都拿了满分。")
    if weak := standing.weak[:_IN_A_MESSAGE]:
        named = "、".join(
            f"{topic.name}（失 {round(topic.full_score - topic.mean, 2):g} 分）" for topic in weak
        )
        lines.append(f"失分较多的知识点：{named}。")
    if losses := standing.losses[:_IN_A_MESSAGE]:
        named = "、".join(number for number, _, _ in losses)
        lines.append(f"请让孩子先订正第 {named} 题，谢谢您的配合！")
    else:
        lines.append("全部做对，值得表扬！")
    return ParentMessage(
        student_id=student.student_id, student_name=student.name, message="\n".join(filter(None, lines))
    )


def _score(standing: Standing) -> str:
    now = standing.now
    mean = f"，班级平均 {now.class_mean:.1f} 分" if now.class_mean is not None else ""
    return (
        f"这次得 {now.score:g} 分（满分 {now.full_score:g} 分）{mean}"
        + f"，{standing.rank}" * bool(standing.rank)
        + "。"
    )


def _change(trend: list[Earlier]) -> str:
    """Papers differ in difficulty, so only the distance from the class's mean can show a change."""
    if len(trend) < 2:
        return ""
    last, now = trend[-2:]
    said = f"上次得 {last.score:g} 分（满分 {last.full_score:g} 分）"
    if last.class_mean is None or now.class_mean is None:
        return said + "。"
    gain = (now.score - now.class_mean) / now.full_score - (last.score - last.class_mean) / last.full_score
    verdict = "有进步" if gain >= _A_CHANGE else "有所回落" if gain <= -_A_CHANGE else "保持稳定"
    return f"{said}，班级平均 {last.class_mean:.1f} 分。以班级平均分作参照，这次{verdict}。"


def _blocks(standing: Standing) -> Iterator[Block]:
    yield Heading("成绩")
    yield Text(escape(_score(standing) + _change(standing.trend)), prose=True)
    if len(standing.trend) > 1:
        rows = [
            [p.date.isoformat(), p.name[:20], p.score, p.full_score, p.class_mean] for p in standing.trend
        ]
        yield table([["日期", "考试", "得分", "满分", "班级平均"], *rows])
    if weak := standing.weak[:_ON_A_PAGE]:
        yield Heading("需要巩固的知识点（失分多的在前）")
        topics = [
            [t.name[:20], t.full_score, t.mean, t.full_score - t.mean, Share(t.score_rate)] for t in weak
        ]
        yield table([["知识点", "满分", "得分", "失分", "得分率"], *topics])
    if standing.losses:
        shown = standing.losses[: 2 * _ON_A_PAGE]
        yield Heading("需要订正的题（失分多的在前）")
        numbers, scores, fulls = zip(*shown, strict=True)
        yield table([["题号", *numbers], ["得分", *scores], ["满分", *fulls]])
        if more := len(standing.losses) - len(shown):
            yield Text(f"另有 {more} 题也有失分，见试卷。", prose=True)
    yield Heading("家长签字：____________")
