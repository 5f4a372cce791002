"""The list of exams, and the ways to enter marks: a file with a preview, a blank sheet, and the grid."""

from collections import defaultdict
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import BaseModel

from routers.pages.bank_forms import upload
from routers.pages.notes import Note
from routers.pages.office_parts import BadField
from routers.pages.visit import Shown, TeacherVisit, Visit
from services.exams.analysis.reporting import list_exams
from services.exams.entry.grid import Grid, export_marks_sheet, load_grid
from services.exams.entry.typing_in import record_marks
from services.exams.files.importing import import_marks
from services.papers.loading import load_paper, load_papers
from services.schedule.choices import load_choices
from services.schedule.deadlines import CALENDAR_LOCK

router = APIRouter()
_PAPERS_OFFERED = 200
_EXAMS_A_PAGE = 20


class Occasion(BaseModel):
    """Which exam, as a form or an address says it."""

    paper_id: str = ""
    exam_id: str = ""
    class_id: str = ""
    name: str = ""
    date: str = ""

    def given(self) -> dict[str, Any]:
        return {name: text.strip() for name, text in self if text.strip()}


class Import(Occasion):
    handle: str = ""
    version: str = ""
    printing: str = ""
    partial_credit: str = ""

    def run(self, visit: Visit, *, dry_run: bool) -> Any:
        """The pages that follow draw its warnings themselves."""
        given = self.given()
        return visit.call_quietly(import_marks, file=given.pop("handle", ""), **given, dry_run=dry_run)


def _sent(visit: Visit) -> Import:
    return Import.model_validate({name: values[0] for name, values in visit.sent.values.items() if values})


@router.get("/exams")
def exams(
    visit: TeacherVisit, paper_id: str = "", class_id: str = "", exam_id: str = "", page: int = 1
) -> Response:
    papers = {
        paper.paper_id: paper.name for paper in visit.call(load_papers, page_size=_PAPERS_OFFERED).items
    }
    if paper_id and paper_id not in papers:
        papers[paper_id] = visit.call(load_paper, paper_id=paper_id).name
    return visit.render(
        "exams/list.html",
        exams=visit.call(list_exams, page=page, page_size=_EXAMS_A_PAGE),
        papers=papers,
        classes=visit.call(load_choices).classes,
        chosen=Occasion(paper_id=paper_id, class_id=class_id, exam_id=exam_id),
        today=visit.ctx.today(),
        page=page,
        page_size=_EXAMS_A_PAGE,
    )


@router.post("/marks/start")
def start(visit: TeacherVisit, file: UploadFile | None = None, act: Annotated[str, Form()] = "") -> Response:
    sent = _sent(visit)
    if act not in ("grid", "blank"):
        if file is None or not file.filename:
            raise BadField("file", "请选择成绩文件。")
        sent.handle = upload(visit, file)
        # A file that cannot be read is refused here, at its form.
        sent.run(visit, dry_run=True)
        return visit.redirect("/marks/preview?" + urlencode(sent.given()))
    if not sent.class_id:
        raise BadField("class_id", "请选择班级。")
    if act == "blank":
        made = visit.call(export_marks_sheet, paper_id=sent.paper_id, class_id=sent.class_id)
        return visit.offer({"下载": made.url}, page=made.view_url)
    occasion = Occasion(**dict(sent)).given()
    visit.call(load_grid, **occasion)
    return visit.redirect("/marks?" + urlencode(occasion))


@router.get("/marks/preview")
def preview(visit: TeacherVisit, asked: Annotated[Import, Query()]) -> Response:
    result = asked.run(visit, dry_run=True)
    return visit.render("exams/preview.html", result=result, given=asked.given())


@router.post("/marks/confirm")
def confirm(visit: TeacherVisit) -> Response:
    result = _sent(visit).run(visit, dry_run=False)
    return visit.done(
        f"已导入 {len(result.matched)} 人的成绩，缺考 {len(result.absent)} 人。", result.view_url
    )


@router.get("/marks")
def grid(visit: TeacherVisit, asked: Annotated[Occasion, Query()]) -> Response:
    return visit.render("exams/grid.html", grid=visit.call(load_grid, **asked.given()), given=asked.given())


@router.post("/marks")
def save_grid(visit: TeacherVisit) -> Response:
    occasion = Occasion(**dict(_sent(visit))).given()
    if not (students := _changed_rows(visit, visit.call(load_grid, **occasion))):
        visit.notes.append(Note("没有改动。", at_top=True))
        return visit.redirect("/marks?" + urlencode(occasion))
    shown = Shown(CALENDAR_LOCK, lambda now: now.call(load_grid, **occasion).rows)
    result = visit.call_if_current(shown, record_marks, students=students, **occasion)
    same = {"exam_id": result.exam_id, "class_id": occasion["class_id"]}
    return visit.done(f"已保存 {len(students)} 人。", "/marks?" + urlencode(same))


def _changed_rows(visit: Visit, shown: Grid) -> list[dict[str, Any]]:
    """A field is named by its student and column. Under another version, every cell is new."""
    changed: dict[str, set[str]] = defaultdict(set)
    for name in visit.sent.changed():
        changed[name.partition(" ")[0]].add(name.partition(" ")[2])

    def typed(student_id: str, label: str) -> str:
        return next(iter(visit.sent.values.get(f"{student_id} {label}", ())), "")

    return [
        {
            "student_id": key,
            "absent": bool(typed(key, "absent")),
            "version": typed(key, "version") if shown.versions else None,
            "marks": {
                c.label: typed(key, c.label) for c in shown.columns if {c.label, "version"} & changed[key]
            },
        }
        for key in (row.student_id for row in shown.rows)
        if changed[key]
    ]
