"""An exam's report as a workbook, or in print."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from pydantic import Field

from services.core.context import Context
from services.core.dates import day_in_words
from services.core.operation import operation
from services.core.schemas import Written, labelled
from services.exams.analysis.charts import Chart, drawn
from services.exams.analysis.reporting import ExcellenceLine, Lines, PassLine, report_of
from services.exams.analysis.results import ExamId, OneClass, Results, load_results
from services.exams.analysis.schemas import ExamReport, Figures, QuestionFigures
from services.exams.wording import Rows, table
from services.files import store
from services.files.schemas import Exported
from services.printing import MEDIA_TYPES, Block, Heading, Note, Printout, PrintWarning, Text, print_out
from services.richtext import escape
from services.sheets import XLSX, Share, write_workbook

_CHART_POINTS = "403x173"
_MOST_PRINTED = 500


class ExportedReport(Written, Exported):
    pages: int | None = Field(None, description="For a PDF.")
    warnings: list[PrintWarning] = Field(default_factory=list)


@operation(access="teacher", write=True, slow=True, destructive=False)
def export_exam_report(
    ctx: Context,
    *,
    exam_id: ExamId,
    class_id: OneClass = None,
    format: Annotated[
        Literal["xlsx", "pdf", "docx"],
        labelled({"excel": "xlsx", "word": "docx"}),
        Field(description="xlsx also has every pupil's mark for each question."),
    ] = "xlsx",
    pass_line: PassLine = Lines.passing,
    excellence_line: ExcellenceLine = Lines.excellent,
) -> ExportedReport:
    """Write an exam's report (成绩分析) as Excel, PDF or Word, and give the teacher `url`.

    It names pupils and ranks, so it is not for parents: build_parent_reports makes theirs.
    """
    with ctx.transaction() as tx:
        results = load_results(tx, exam_id, class_id)
        report = report_of(tx, results, Lines(pass_line, excellence_line))
    title = f"{report.name}{report.class_name}成绩分析"
    if format == "xlsx":
        data, media_type, made = write_workbook(_workbook(report, results)), XLSX, {}
    else:
        printed = print_out(
            ctx, [Printout(title, list(_blocks(ctx, report)), day_in_words(report.date))], format
        )
        data, media_type = printed.data, MEDIA_TYPES[format]
        made = {"pages": printed.pages, "warnings": printed.warnings}
    with ctx.transaction(write=True) as tx:
        tx.audit(f"exported the report of {exam_id}")
        exported = store.export(tx, data, name=f"{title}.{format}", media_type=media_type)
    return ExportedReport(**dict(exported), **made, view_url=report.view_url)


def _workbook(report: ExamReport, results: Results) -> dict[str, Rows]:
    names = {student.student_id: student.name for student in report.students}
    header, *questions = _questions(report)
    losers = [
        "、".join(names[key] for key in question.lost_marks[:_MOST_PRINTED])
        + f"等 {len(question.lost_marks)} 人" * (len(question.lost_marks) > _MOST_PRINTED)
        for question in report.questions
    ]
    wholes = [row for row in questions if row[0] in {question.number for question in report.questions}]
    for row, who in zip(wholes, losers, strict=True):
        row.append(who)
    return {
        "概况": [
            ["项目", "数值"],
            *zip(*_summary(report), strict=True),
            *(["提示", w.zh] for w in report.warnings),
        ],
        "班级": _classes(report),
        "分数段": [
            ["分数段", "人数"],
            *([f"{b.low:g}～{b.high:g}", b.count] for b in reversed(report.summary.bands)),
        ],
        "题目": [[*header, "失分学生"], *questions],
        "知识点": _topics(report),
        "小题分": _marks(report, results),
    }


def _blocks(ctx: Context, report: ExamReport) -> Iterator[Block]:
    def chart(name: Chart) -> Text:
        stored = store.put(ctx, drawn(report, name), name=f"{name}.png", media_type="image/png")
        return Text(f'![](asset:{stored} "{_CHART_POINTS}")', prose=True)

    yield from (Note("提示", escape(warning.zh)) for warning in report.warnings)
    yield from (Heading("总体情况"), table(_summary(report)), chart("bands"))
    if len(report.summary.classes) > 1:
        yield from (Heading("各班情况"), table(_classes(report)))
    yield from (Heading("各题情况"), chart("questions"), table(_questions(report)))
    if report.topics:
        yield from (Heading("知识点（失分多的在前）"), table(_topics(report)))
    yield Heading("学生成绩")
    if len(report.students) > _MOST_PRINTED:
        yield Text(f"学生超过 {_MOST_PRINTED} 人，名单请按班级导出，或用 Excel。")
    elif report.students:
        yield table(_students(report))
    if report.absent:
        yield Text("缺考：" + escape("、".join(pupil.name for pupil in report.absent)))


def _summary(report: ExamReport) -> Rows:
    s = report.summary
    return [
        ["满分", *_FIGURES, "最高", "最低", "信度 α"],
        [s.full_score, *_figures(s), s.highest, s.lowest, s.alpha],
    ]


_FIGURES = ("实考", "缺考", "平均分", "中位数", "标准差", "及格率", "优秀率")


def _figures(f: Figures) -> list[object]:
    return [f.count, f.absent, f.mean, f.median, f.stdev, _share(f.pass_rate), _share(f.excellence_rate)]


def _share(rate: float | None) -> Share | None:
    return None if rate is None else Share(rate)


def _classes(report: ExamReport) -> Rows:
    return [["班级", *_FIGURES], *([each.name, *_figures(each)] for each in report.summary.classes)]


def _questions(report: ExamReport) -> list[list[object]]:
    rows: list[list[object]] = [
        ["题号", "满分", "平均分", "得分率", "区分度", "相关系数", "失分人数", "答案", "各选项人数"]
    ]
    for q in report.questions:
        figures = [q.full_score, q.mean, Share(q.score_rate), q.discrimination, q.item_rest_correlation]
        rows.append([q.number, *figures, q.lost_count, q.key, _options(q)])
        rows += [[p.number, p.full_score, p.mean, _share(p.score_rate), *[""] * 5] for p in q.parts]
    return rows


def _options(question: QuestionFigures) -> str:
    return " ".join(f"{letter}:{count}" for letter, count in question.options.items())


def _topics(report: ExamReport) -> Rows:
    rows = [[t.name, "、".join(t.numbers), t.full_score, t.mean, Share(t.score_rate)] for t in report.topics]
    return [["知识点", "题号", "满分", "平均分", "得分率"], *rows]


def _students(report: ExamReport) -> Rows:
    rows: list[Sequence[object]] = [["名次", "姓名", "班级", "班内名次", "总分", "上次"]]
    for s in report.students:
        last = f"{s.trend[-2].score:g} / {s.trend[-2].full_score:g}" if len(s.trend) > 1 else None
        rows.append([s.rank, s.name, s.class_name, s.class_rank, s.score, last])
    return rows


def _marks(report: ExamReport, results: Results) -> Rows:
    papers = {paper.head.student_id: paper.marks for paper in results.papers}
    fulls = {question.number: question.full_score for question in report.questions}
    units = [unit for unit in results.units if unit.label in fulls]
    rows: list[Sequence[object]] = [
        [
            "学号",
            "姓名",
            "班级",
            "总分",
            "名次",
            "班内名次",
            *(f"第{u.label}题（{fulls[u.label]:g}分）" for u in units),
        ]
    ]
    for s in report.students:
        own = [mark.score if (mark := papers[s.student_id].get(unit.key)) else None for unit in units]
        rows.append([s.student_no, s.name, s.class_name, s.score, s.rank, s.class_rank, *own])
    return [*rows, *(["", pupil.name, "", "缺考"] for pupil in report.absent)]
