"""A class's marks as a grid: on the page, and as a blank sheet to fill in."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.names import number_key
from services.core.operation import operation
from services.core.schemas import Id, Model
from services.exams.entry import schemas
from services.exams.entry.recording import stored_fulls
from services.exams.entry.sittings import Script, Sitting, lock_marks, open_sitting
from services.exams.files.headings import Column
from services.files import store
from services.files.schemas import Exported
from services.schedule import access
from services.schedule.people.enrolment import members
from services.sheets import XLSX, write_workbook
from storage import marks, printings
from storage.marks import Mark

ClassId = Annotated[Id, Field(description="From list_teach_targets.")]


class GridColumn(Model):
    label: str
    full: float | None
    is_choice: bool


class GridRow(Model):
    student_id: str
    name: str
    student_no: str
    version: str
    absent: bool
    # As they would be typed, by column.
    cells: dict[str, str]
    total: float | None


class Grid(Model):
    exam_id: str | None
    name: str
    class_name: str
    # Those that were handed out.
    versions: list[str]
    columns: list[GridColumn]
    rows: list[GridRow]


class BlankSheet(Exported):
    view_url: str = Field(description="Where the teacher uploads it when it is filled in.")


@operation(access="teacher", manual=True)
def load_grid(
    ctx: Context,
    *,
    class_id: ClassId,
    paper_id: schemas.PaperId = None,
    exam_id: schemas.ExamToCorrect = None,
    name: schemas.ExamName = None,
    date: schemas.ExamDay = None,
) -> Grid:
    """A class's members, with the marks that they have. Looking records no printing."""
    with ctx.transaction(write=True, rehearsed=True) as tx:
        lock_marks(tx)
        group = access.get_target(tx, class_id, "class")
        students = sorted(members(tx, group), key=lambda student: number_key(student.student_no))
        ids = {student.id for student in students}
        sitting = open_sitting(tx, paper_id=paper_id, exam_id=exam_id, name=name, day=date, student_ids=ids)
        heads = {
            key: head for key, head in sitting.heads.items() if key in ids and head.marked_by and head.seen
        }
        stored = marks.list_marks(tx.db, [head.serial for head in heads.values()])
        handed_out = {p.version for p in printings.list_of_paper(tx.db, sitting.paper_id) if p.issued_at}
        usual = min(handed_out, default="")
        rows = []
        for student in (s for s in students if s.id not in sitting.heads or sitting.heads[s.id].seen):
            head = heads.get(student.id)
            script, own = (
                sitting.script(student.id, None if head else usual),
                stored[head.serial] if head else [],
            )
            rows.append(
                GridRow(
                    student_id=student.id,
                    name=student.name,
                    student_no=student.student_no,
                    version=script.printing.version,
                    absent=bool(head and head.absent),
                    cells={label: _typed(run, script) for label, run in _by_label(own)},
                    total=round(sum(mark.score for mark in own), 2) if own else None,
                )
            )
        exam = sitting.exam
        return Grid(
            exam_id=exam.id if exam in tx.db else None,
            name=exam.title if exam in tx.db else name or exam.title,
            class_name=group.name,
            versions=sorted(handed_out) if any(handed_out) else [],
            columns=_columns(sitting, usual, list(stored.values())),
            rows=rows,
        )


@operation(access="teacher", write=True, slow=True, destructive=False)
def export_marks_sheet(
    ctx: Context, *, paper_id: Annotated[Id, Field(description="From get_paper.")], class_id: ClassId
) -> BlankSheet:
    """Make an Excel sheet with a class's names and a paper's questions, for the teacher to fill in.

    Give the teacher `url`. When it is filled in, import_marks reads it.
    """
    grid = load_grid(ctx, class_id=class_id, paper_id=paper_id)
    marks_of = [f"第{c.label}题" + (f"（{c.full:g}分）" if c.full else "") for c in grid.columns]
    header = ["学号", "姓名", "班级", *["卷别"] * bool(grid.versions), *marks_of]
    rows = [[row.student_no, row.name, grid.class_name] for row in grid.rows]
    with ctx.transaction(write=True) as tx:
        tx.audit(f"made a blank sheet of {paper_id} for {class_id}")
        data, name = write_workbook({"小题分": [header, *rows]}), f"{grid.class_name}{grid.name}登分表.xlsx"
        exported = store.export(tx, data, name=name, media_type=XLSX)
    return BlankSheet(**dict(exported), view_url=ctx.url(f"/exams?paper_id={paper_id}&class_id={class_id}"))


def _by_label(own: Sequence[Mark]) -> list[tuple[str, list[Mark]]]:
    return [(Column(run[0].number, run[-1].number).label, run) for run in marks.in_blocks(own)]


def _typed(run: Sequence[Mark], script: Script) -> str:
    mark = run[0]
    printed = {bank: letter for letter, bank in script.asked[mark.number].letters.items()}
    if mark.choice:
        return "".join(sorted(printed.get(letter, letter) for letter in mark.choice))
    if mark.parts:
        return "+".join(f"{part[1]:g}" for part in mark.parts)
    return "-" if mark.outcome == "stuck" else f"{round(sum(each.score for each in run), 2):g}"


def _columns(sitting: Sitting, version: str, stored: Sequence[Sequence[Mark]]) -> list[GridColumn]:
    """A column for each question, or for a block where most of the class was marked so."""
    script, fulls = (
        next(iter(sitting.scripts.values()), None) or sitting.script("", version),
        stored_fulls(sitting),
    )
    shapes = Counter(
        tuple(
            (run[0].number, run[-1].number, sum(m.full for m in run))
            for run in marks.in_blocks(own)
            if run[0].block
        )
        for own in stored
        if own
    )
    blocks = max(shapes, key=shapes.__getitem__, default=())
    columns = {
        first: GridColumn(label=Column(first, last).label, full=round(full, 2), is_choice=False)
        for first, last, full in blocks
    }
    for number, asked in script.asked.items():
        if not any(first <= number <= last for first, last, _ in blocks):
            full = fulls.get(asked.question_id) or asked.full
            columns[number] = GridColumn(label=str(number), full=full, is_choice=bool(asked.letters))
    return [columns[number] for number in sorted(columns)]
